"""`AsyncMemory`: the handle whose calls are coroutines."""

from __future__ import annotations

import asyncio
import inspect
import json
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Coroutine,
    Generator,
    Iterable,
    Mapping,
    Sequence,
)
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._call import AsyncCall, Model
from ._convert import from_wire, given
from ._generated.operations import AsyncOperations
from ._generated.types import (
    ExportArgs,
    Exported,
    FeedEntry,
    ImportArgs,
    Imported,
    KnownAt,
    OptionsArgs,
    Preset,
    SetPolicyArgs,
)
from ._handle import MAY_FORGET, Handle
from ._host import DEFAULT_MEMORY_LIMIT, AsyncEmbedder, Clock, Embedder, Host, OnForget
from ._stores.contract import AsyncStore, Store
from ._streams import (
    Line,
    Path,
    Progress,
    async_counted,
    async_line_chunks,
    file_chunks,
    line_chunks,
    name_of,
    off_loop,
    replacing_async,
    write_lines,
)
from .sources import AsyncSources, Sources

if TYPE_CHECKING:
    from typing_extensions import Unpack


class AsyncMemory(Handle, AsyncOperations):
    """A `Memory` for asyncio. The core, and any store or embedder that blocks, run in worker threads.

    A write that is cancelled is either applied whole or not at all; give it an `id` to make a retry harmless.
    """

    @classmethod
    def open(
        cls,
        target: Path | Store | AsyncStore | None = None,
        *,
        preset: Preset | None = None,
        model: Model | None = None,
        options: OptionsArgs | None = None,
        on_forget: OnForget | None = None,
        space: str = "default",
        clock: Clock | None = None,
        embedder: Embedder | AsyncEmbedder | Literal["local"] | None = None,
        sources: Sources | AsyncSources | Sequence[Sources | AsyncSources] | None = None,
        defaults: SetPolicyArgs | None = None,
        expect: str | None = None,
        memory_limit: int = DEFAULT_MEMORY_LIMIT,
    ) -> _Opening:
        """Opens a store, as `Memory.open` does. Use it with ``await`` or with ``async with``."""

        async def opened() -> AsyncMemory:
            # Making the host may import a database driver.
            settings = {"preset": preset, "options": options, "defaults": defaults}
            arguments = (space, clock, embedder, model, sources, on_forget, settings, expect, memory_limit)
            host = await asyncio.to_thread(Host, target, *arguments, blocking=False)
            memory = cls(host, space, _native.root_handle(), owns_store=True)
            try:
                await memory._opening(AsyncCall).finish()
            except BaseException:
                await memory._close_store()
                raise
            return memory

        return _Opening(opened())

    async def close(self) -> None:
        """Closes this handle. The one that `open` returned waits for the calls in flight, and closes the store too."""
        if self._owns_store:
            await self._host.tasks.wait()
        if self._stop():
            try:
                await AsyncCall.wait_for_others(self._host)
                for closing in self._closings(AsyncCall):
                    await closing.finish()
            finally:
                await self._close_store()

    async def __aenter__(self) -> AsyncMemory:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def call(self, op: str, args: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Runs an operation by name, taking and returning the wire form."""
        return await (self._run(op, args) if op in MAY_FORGET else self._start(AsyncCall, op, args).finish())

    def subscribe(
        self,
        *,
        since: KnownAt | None = None,
        scopes: Sequence[str] | None = None,
        session: str | None = None,
        poll_seconds: float = 1,
    ) -> AsyncGenerator[FeedEntry, None]:
        """Gives each change after `since`, as `changes` does, and then waits for more, until the handle is closed.

        This process's own writes arrive at once. It looks for those of others every `poll_seconds`.
        """
        args = given({}, since=since, scopes=scopes, session=session)
        return self._subscription(args, poll_seconds).follow_async(self.call)

    async def export_lines(self, **options: Unpack[ExportArgs]) -> AsyncIterator[str]:
        """Streams the whole space as JSON Lines, without the line ends.

        With a `scope`, `subject`, `source` or `actor`, it gives all that `erase` would take for that, in a form to hand
        to the person concerned: see `stillso.types.ExportArgs`.
        """
        with (call := self._start(AsyncCall, "export", options)):
            while (effect := await call.next())["type"] == "push":
                for line in effect["lines"]:
                    yield line

    async def export_file(self, path: Path, **options: Unpack[ExportArgs]) -> Exported:
        """Writes what `export_lines` gives to a file, which appears only once it is complete."""
        with (call := self._start(AsyncCall, "export", options)):
            async with replacing_async(path, self._host.store) as file:
                while (effect := await call.next())["type"] == "push":
                    await asyncio.to_thread(write_lines, file, effect["lines"])
        return from_wire(Exported, json.loads(effect["answer"]))

    async def backup(self, path: Path) -> None:
        """Copies the whole SQLite store, with all its spaces, to a file that `open` takes. It may be in use meanwhile.

        An earlier file is replaced only once the copy is complete.
        """
        await asyncio.to_thread(self._backup, path)

    async def import_lines(
        self,
        lines: Iterable[Line] | AsyncIterable[Line],
        *,
        model: Model | None = None,
        on_progress: Progress | None = None,
        **options: Unpack[ImportArgs],
    ) -> Imported:
        """Reads an export, a rule table, a chat log or another memory's records into this space: all, or nothing.

        Args:
            lines: Text or bytes, one line each.
            model: Extracts facts and preferences from a chat log.
            on_progress: Called with the number of bytes that have been read so far.
            options: Such as `dry_run`, `format` and `scope`: see `stillso.types.ImportArgs`.
        """
        source = async_line_chunks(lines) if isinstance(lines, AsyncIterable) else off_loop(line_chunks(lines))
        chunks = async_counted(source, on_progress)
        return from_wire(Imported, await self._run("import", options, model=model, chunks=chunks))

    async def import_file(
        self,
        path: Path,
        *,
        model: Model | None = None,
        on_progress: Progress | None = None,
        **options: Unpack[ImportArgs],
    ) -> Imported:
        """As `import_lines`, from a file."""
        args = {"file_name": self._host.cited_name(name_of(path)), **options}
        chunks = async_counted(off_loop(file_chunks(path, self._host.store)), on_progress)
        return from_wire(Imported, await self._run("import", args, model=model, chunks=chunks))

    async def _run(
        self,
        op: str,
        args: Mapping[str, Any] | None,
        *,
        model: Model | None = None,
        chunks: AsyncIterator[bytes] | None = None,
    ) -> dict[str, Any]:
        """Runs an operation that needs the caller's model or input."""

        async def finish(memory: AsyncMemory, op: str, args: Mapping[str, Any] | None) -> dict[str, Any]:
            answer = await memory._start(AsyncCall, op, args, model).finish(chunks)
            if root := self._resumer(op, args, answer):
                self._host.tasks.start(self._space, lambda: finish(root, "resume", None))
            if self._host.on_forget and answer.get("forgotten"):
                told = self._host.on_forget(answer["forgotten"], self._space)
                if inspect.isawaitable(told):
                    await told
            return answer

        if op == "resume":
            return await self._host.tasks.run(self._space, lambda: finish(self, op, args))
        return await finish(self, op, args)

    async def _close_store(self) -> None:
        if inspect.isawaitable(closing := await asyncio.to_thread(self._host.store.close)):
            await closing


class _Opening(Coroutine[Any, Any, AsyncMemory]):
    """The coroutine of `open`, which is also a context manager."""

    def __init__(self, opening: Coroutine[Any, Any, AsyncMemory]) -> None:
        self._opening = opening

    def __await__(self) -> Generator[Any, Any, AsyncMemory]:
        return self._opening.__await__()

    def send(self, value: Any, /) -> Any:
        return self._opening.send(value)

    def throw(self, *thrown: Any) -> Any:
        return self._opening.throw(*thrown)

    def close(self) -> None:
        self._opening.close()

    async def __aenter__(self) -> AsyncMemory:
        self._memory = await self._opening
        return self._memory

    async def __aexit__(self, *_: object) -> None:
        await self._memory.close()
