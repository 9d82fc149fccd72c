"""What the handles of one `open` share: the store, the embedder, the model, the clock and the loaded spaces."""

import inspect
import os
import re
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from datetime import datetime, timedelta, timezone
from typing import Any, Literal, Protocol

from . import _native
from ._background import Tasks, Threads
from ._errors import StillsoError
from ._spaces import Spaces
from ._stores.contract import get_many_of
from ._stores.in_memory import InMemoryStore
from ._stores.sqlite import SqliteStore
from ._subscription import Commits
from ._wire import name

DEFAULT_MEMORY_LIMIT = 512 * 1024 * 1024

Clock = Callable[[], datetime]
Model = Callable[[str, dict[str, Any]], Any]
OnForget = Callable[[list[str], str], object]
Role = Literal["query", "document"]

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_STORE_METHODS = ("read", "get", "commit", "spaces", "scrub", "close")


class Embedder(Protocol):
    """Turns texts into vectors. It is given no sensitive record, unless it has an attribute ``sensitive = True``."""

    @property
    def name(self) -> str:
        """Names the model. A space refuses vectors under another name until `reembed` is called."""

    def embed(self, texts: list[str], role: Role, /) -> Iterable[Any]:
        """Returns a vector for each text, as a list of floats or a NumPy row."""


class AsyncEmbedder(Protocol):
    """An `Embedder` whose `embed` is a coroutine, for `AsyncMemory`."""

    @property
    def name(self) -> str: ...

    def embed(self, texts: list[str], role: Role, /) -> Awaitable[Iterable[Any]]: ...


class Host:
    def __init__(
        self,
        target: object,
        space: str,
        clock: Clock | None,
        embedder: Embedder | AsyncEmbedder | Literal["local"] | None,
        model: Model | None,
        sources: object,
        on_forget: OnForget | None,
        settings: Mapping[str, object],
        expect: str | None,
        memory_limit: int,
        *,
        blocking: bool,
    ) -> None:
        if clock is not None and not callable(clock):
            raise StillsoError("invalid", "expected a function that returns a datetime", "clock")
        if not isinstance(memory_limit, int) or memory_limit < 0:
            raise StillsoError("invalid", "expected a number of bytes", "memory_limit")
        check_model(model, blocking=blocking)
        if on_forget is not None and (not callable(on_forget) or (blocking and inspect.iscoroutinefunction(on_forget))):
            raise StillsoError("invalid", "expected a function, which only `AsyncMemory` can await", "on_forget")
        if isinstance(embedder, str):
            embedder = _named_embedder(embedder)
        self.sources = _readers(sources, blocking)
        self.preset = settings.get("preset")
        settings = {**settings, "sources": [reader.prefix for reader in self.sources], "memory_limit": memory_limit}
        check_space(_native.root_handle(), space, "space")
        try:
            self.spaces = Spaces(space, {**settings, "embedder": _describe(embedder)}, expect, memory_limit)
        except _native.Refusal as refusal:
            raise StillsoError(*refusal.args) from None
        self.store = _store(target, blocking)
        self.get_many = get_many_of(self.store)
        self.embedder: Any = embedder
        self.model = model
        self.on_forget = on_forget
        self.threads, self.tasks = Threads(), Tasks()
        self.closed = False
        self.commits = Commits()
        self.running: dict[object, Any] = {}
        """The calls in flight, each with its thread or asyncio task."""
        self._clock = clock
        if blocking:
            for path, method in ("target", self.store.read), ("embedder", embedder and embedder.embed):
                if inspect.iscoroutinefunction(method):
                    raise StillsoError("invalid", "its methods are coroutines", path, "open an AsyncMemory")

    def now(self) -> int:
        """Reads the clock, in milliseconds since 1970. Like any time without an offset, a naive one is UTC."""
        if self._clock is None:
            return time.time_ns() // 1_000_000
        now = self._clock()
        if not isinstance(now, datetime):
            raise StillsoError("invalid", f"the clock returned a {type(now).__name__}", "clock", "return a datetime")
        return (now.replace(tzinfo=now.tzinfo or timezone.utc) - _EPOCH) // timedelta(milliseconds=1)

    def cited_name(self, path: str) -> str:
        """The name by which a file is cited: its path from the root of the sources that hold it."""
        names = (reader.path_of(path) for reader in self.sources if hasattr(reader, "path_of"))
        return next(filter(None, names), path)

    def seed(self) -> bytes:
        return os.urandom(16)


def check_space(handle: str, space: object, path: str) -> None:
    """Refuses a bad name for a space, or a handle that may not leave its own."""
    try:
        _native.check_space(handle, name(space, path))
    except _native.Refusal as refusal:
        code, message, at, advice = refusal.args
        raise StillsoError(code, message, at and path, advice) from None


def check_model(model: object, *, blocking: bool) -> None:
    if model is not None and not callable(model):
        raise StillsoError("invalid", "a model is a function", "model", "see `stillso.models`")
    if blocking and inspect.iscoroutinefunction(model):
        raise StillsoError("invalid", "`Memory` cannot await a model", "model", "use `AsyncMemory`")


def _readers(sources: Any, blocking: bool) -> list[Any]:
    readers = [] if sources is None else list(sources) if isinstance(sources, list | tuple) else [sources]
    for reader in readers:
        if not (isinstance(getattr(reader, "prefix", None), str) and callable(getattr(reader, "read", None))):
            advice = "see FileSources in stillso.sources"
            raise StillsoError("invalid", "sources have a `prefix` and `read(source)`", "sources", advice)
        if blocking and inspect.iscoroutinefunction(reader.read):
            raise StillsoError("invalid", "its methods are coroutines", "sources", "open an AsyncMemory")
    return readers


def _named_embedder(word: str) -> Embedder:
    from .embedders import FastEmbedEmbedder

    if word != "local":
        raise StillsoError("invalid", 'the only embedder with a name is "local"', "embedder", "see stillso.embedders")
    try:
        return FastEmbedEmbedder()
    except ImportError as error:
        advice = 'run `pip install "stillso[fastembed]"`'
        raise StillsoError("invalid", "the local embedder needs fastembed", "embedder", advice) from error


def _describe(embedder: Embedder | AsyncEmbedder | None) -> dict[str, object] | None:
    if embedder is None:
        return None
    if not (hasattr(embedder, "name") and callable(getattr(embedder, "embed", None))):
        advice = "see stillso.embedders for ready ones"
        raise StillsoError("invalid", "an embedder has a `name` and `embed(texts, role)`", "embedder", advice)
    return {"name": embedder.name, "sensitive": getattr(embedder, "sensitive", None)}


def _store(target: Any, blocking: bool) -> Any:
    if target is None or target == ":memory:":
        return InMemoryStore()
    if isinstance(target, str) and target.startswith(("postgres://", "postgresql://")):
        try:
            from .postgres import AsyncPostgresStore, PostgresStore
        except ImportError as error:
            raise StillsoError("storage", str(error), "target") from error
        return PostgresStore(target) if blocking else AsyncPostgresStore(target)
    advice = "pass the path of a SQLite file, a postgres:// URL or a store"
    if isinstance(target, str | os.PathLike):
        path = os.fsdecode(target)
        if not path or "\0" in path or re.match(r"[\w+.-]{2,}://", path):
            raise StillsoError("invalid", "not a path or a PostgreSQL URL", "target", advice)
        return SqliteStore(path)
    if missing := [method for method in _STORE_METHODS if not callable(getattr(target, method, None))]:
        raise StillsoError("invalid", f"a {type(target).__name__} has no method `{missing[0]}`", "target", advice)
    return target
