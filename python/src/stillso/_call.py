"""Runs one task of the core, performing its effects. `core/engine/src/host/protocol.rs` sets out what each means."""

import asyncio
import inspect
import json
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import nullcontext
from typing import Any

from . import _native
from ._errors import StillsoError, StoreError
from ._host import Host
from ._host import Model as Model
from ._spaces import Loaded
from ._tracing import CallTrace
from ._wire import to_json

Effect = dict[str, Any]

_POLL_SECONDS = 0.005


class _Call:
    """What blocking and asynchronous calls share."""

    def __init__(self, host: Host, space: Loaded, task: _native.Task, model: Model | None = None) -> None:
        self._host = host
        self._space = space
        self._task = task
        self._model = model
        self._cause: Exception | None = None
        self.trace: CallTrace | None = None
        self._shared: list[Loaded] = []

    def share(self, other: Loaded) -> None:
        """Lets the task read another space too."""
        other.engine.share_with(self._task)
        self._shared.append(other)

    def _locks(self, name: str) -> dict[object, Any]:
        return self._shared[0].locks if name == "shared" else self._space.locks

    def _advance(self, effect: Effect | None, reply: object = None, error: Exception | None = None) -> Effect:
        """Answers an effect, and performs the next ones until one is not for this thread, which it returns."""
        try:
            while True:
                effect = self._answer(effect, reply, error)
                if (perform := _PERFORMERS.get(effect["type"])) is None:
                    if self.trace and effect["type"] == "done":
                        self.trace.answered(effect["answer"])
                    return effect
                try:
                    reply, error = self._perform(perform, effect), None
                except Exception as fault:
                    reply, error = None, fault
                if self._defers(reply):
                    return effect
        except _native.Refusal as refusal:
            failure = StillsoError(*refusal.args)
            if self.trace:
                self.trace.end(failure)
            raise failure from self._cause
        finally:
            self._host.spaces.weigh(self._space, *self._shared)

    def _perform(self, perform: "Callable[[_Call, Effect], object]", effect: Effect) -> object:
        if not self.trace:
            return perform(self, effect)
        self.trace.start_effect(effect, self._host.embedder, self._model)
        with self.trace.in_effect():
            return perform(self, effect)

    def _defers(self, reply: object) -> bool:
        """Whether the reply is still to come."""
        return False

    def _answer(self, effect: Effect | None, reply: Any, error: Exception | None) -> Effect:
        if effect and not error and (shape := _SHAPERS.get(effect["type"])):
            try:
                reply = shape(reply)
            except Exception as fault:
                error = fault
        self._cause = error or self._cause
        if self.trace:
            self.trace.end_effect(error)
        if effect and effect["type"] == "commit":
            self._host.commits.announce(effect["space"])
        if error is None:
            return self._task.step(reply)
        if isinstance(error, StoreError):
            return self._task.fail({"message": _printable(str(error)), "code": error.code, "retry": error.retry})
        return self._task.fail({"message": _printable(f"{type(error).__name__}: {error}")})

    def _ask_model(self, effect: Effect) -> object:
        return self._model and self._model(effect["prompt"], json.loads(effect["schema"]))


def _printable(text: str) -> str:
    """A file's name may hold bytes that are not Unicode."""
    return text.encode(errors="backslashreplace").decode()


def _source_bytes(text: object) -> bytes | None:
    if isinstance(text, str):
        return text.encode(errors="replace")
    if text is None or isinstance(text, bytes):
        return text
    raise TypeError("`read` must return text, bytes or None")


_PERFORMERS: dict[str, Callable[[_Call, Effect], object]] = {
    "read": lambda call, it: call._host.store.read(it["space"], it["after"], it["until"]),
    "get": lambda call, it: call._host.store.get(it["space"], it["first"], it["last"], it["limit"]),
    "get_many": lambda call, it: call._host.get_many and call._host.get_many(it["space"], it["keys"], it["positions"]),
    "commit": lambda call, it: call._host.store.commit(it["space"], it["change"]),
    "spaces": lambda call, it: call._host.store.spaces(it["after"], it["due"], it["limit"]),
    "scrub": lambda call, _: call._host.store.scrub(),
    "embed": lambda call, it: call._host.embedder.embed(it["texts"], it["role"]),
    "model": _Call._ask_model,
    "source": lambda call, it: call._host.sources[it["reader"]].read(it["source"]),
}
_SHAPERS: dict[str, Callable[[Any], object]] = {"embed": list, "model": to_json, "source": _source_bytes}


class Call(_Call):
    """A task that runs in the caller's thread."""

    @staticmethod
    def wait_for_others(host: Host) -> None:
        me = threading.current_thread()
        while any(thread is not me and thread.is_alive() for thread in host.running.copy().values()):
            time.sleep(_POLL_SECONDS)

    def finish(self, chunks: Iterator[bytes] | None = None) -> dict[str, Any]:
        """Runs the task to its end, and returns its answer."""
        try:
            self._host.running[self] = threading.current_thread()
            answer: dict[str, Any] = json.loads(self.next(chunks)["answer"])
            return answer
        except BaseException as error:
            if self.trace:
                self.trace.end(error)
            raise
        finally:
            self._host.running.pop(self, None)

    def next(self, chunks: Iterator[bytes] | None = None) -> Effect:
        """Runs the task until it is `done`, or has lines to `push`. Within a lock, it also returns at the `unlock`."""
        reply = None
        while True:
            effect, reply = self._advance(None, reply), None
            match effect["type"]:
                case "lock":
                    locks, name = self._locks(effect["name"]), effect["name"]
                    # Re-entrant, so that the caller's own code, such as the source of an import, may write. Only the
                    # lock's own `with` is sure to release it: a KeyboardInterrupt can stop any Python code that would.
                    with locks.get(name) or locks.setdefault(name, threading.RLock()):
                        effect = self.next(chunks)
                    if effect["type"] != "unlock":
                        return effect
                case "sleep":
                    time.sleep(effect["ms"] / 1000)
                case "pull":
                    reply = next(chunks, None) if chunks else None
                case _:
                    return effect


class AsyncCall(_Call):
    """A task that waits on the event loop, and leaves all that computes or blocks to a worker thread.

    Leaving its `with` block releases the locks that it holds.
    """

    def __init__(self, host: Host, space: Loaded, task: _native.Task, model: Model | None = None) -> None:
        super().__init__(host, space, task, model)
        self._held: dict[str, asyncio.Lock] = {}
        self._waiting: Any = None
        self._ended = False

    @staticmethod
    async def wait_for_others(host: Host) -> None:
        me = asyncio.current_task()
        while any(task is not me and task.get_loop().is_running() for task in host.running.copy().values()):
            await asyncio.sleep(_POLL_SECONDS)

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self._ended = True
        if self.trace:
            self.trace.end(error)
        self._host.running.pop(self, None)
        while self._held:
            self._held.popitem()[1].release()
        self._drop_waiting()

    async def finish(self, chunks: AsyncIterator[bytes] | None = None) -> dict[str, Any]:
        with self:
            self._host.running[self] = asyncio.current_task()
            answer: dict[str, Any] = json.loads((await self.next(chunks))["answer"])
            return answer

    async def next(self, chunks: AsyncIterator[bytes] | None = None) -> Effect:
        effect, reply, error = None, None, None
        while True:
            effect = await asyncio.to_thread(self._advance, effect, reply, error)
            reply, error = None, None
            match effect["type"]:
                case "lock":
                    await self._lock(effect["name"])
                case "unlock":
                    self._held.pop(effect["name"]).release()
                case "sleep":
                    await asyncio.sleep(effect["ms"] / 1000)
                case "pull":
                    reply = await anext(chunks, None) if chunks else None
                case "done" | "push":
                    return effect
                case _:
                    waiting, self._waiting = self._waiting, None
                    try:
                        with self.trace.in_effect() if self.trace else nullcontext():
                            reply = await waiting
                    except Exception as fault:
                        error = fault

    async def _lock(self, name: str) -> None:
        # An asyncio lock serves one loop. Another loop gets a new one, which is safe: locks only save retries.
        loop = asyncio.get_running_loop()
        owner, lock = self._locks(name).get(name, (None, None))
        if owner is not loop:
            _, lock = self._locks(name)[name] = loop, asyncio.Lock()
        await lock.acquire()
        self._held[name] = lock

    def _defers(self, reply: object) -> bool:
        if inspect.isawaitable(reply):
            self._waiting = reply
        if self._ended:
            self._drop_waiting()
        return self._ended or self._waiting is not None

    def _drop_waiting(self) -> None:
        """A cancelled call may leave a coroutine that nobody will await."""
        if inspect.iscoroutine(waiting := self._waiting):
            waiting.close()
