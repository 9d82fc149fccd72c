"""The model's work that `ingest` did not wait for. It is in the store already, so a failure here loses nothing."""

import asyncio
import contextlib
import threading
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any, TypeVar

from ._fork import ForkAware, watch_forks

T = TypeVar("T")
_IN_TURN = ContextVar("in_turn", default=False)
"""Whether queued work is running here. What it calls, such as `on_forget`, must not wait for it."""


class Threads(ForkAware):
    """Runs one piece of work at a time for each space, so that no job is done twice and turns are read in order."""

    def __init__(self) -> None:
        self._last: dict[str, threading.Event] = {}
        self._lock = threading.Lock()
        watch_forks(self)

    def start(self, space: str, work: Callable[[], object]) -> None:
        """Does `work` in a thread, after what was queued for the space. What fails is left for the next `resume`."""

        def run() -> None:
            with contextlib.suppress(Exception):
                self._in_turn(space, before, done, work)

        before, done = self._queue(space)
        threading.Thread(target=run, name="stillso-extraction").start()

    def run(self, space: str, work: Callable[[], T]) -> T:
        """Does `work` in this thread, after what was queued for the space."""
        return work() if _IN_TURN.get() else self._in_turn(space, *self._queue(space), work)

    def wait(self) -> None:
        """Waits for all that was queued."""
        with self._lock:
            queued = [] if _IN_TURN.get() else list(self._last.values())
        for done in queued:
            done.wait()

    def _queue(self, space: str) -> tuple[threading.Event | None, threading.Event]:
        done = threading.Event()
        with self._lock:
            before = self._last.get(space)
            self._last[space] = done
        return before, done

    def _in_turn(self, space: str, before: threading.Event | None, done: threading.Event, work: Callable[[], T]) -> T:
        token = _IN_TURN.set(True)
        try:
            if before:
                before.wait()
            return work()
        finally:
            _IN_TURN.reset(token)
            with self._lock:
                if self._last.get(space) is done:
                    del self._last[space]
            done.set()

    def _after_fork(self, *, in_child: bool) -> None:
        if in_child:
            self._last, self._lock = {}, threading.Lock()


class Tasks:
    """As `Threads`, on an event loop."""

    def __init__(self) -> None:
        self._last: dict[str, asyncio.Task[Any]] = {}

    def start(self, space: str, work: Callable[[], Awaitable[T]]) -> "asyncio.Task[T]":
        before = self._last.get(space)

        async def run() -> T:
            _IN_TURN.set(True)
            if before and before.get_loop() is asyncio.get_running_loop():
                await asyncio.wait([before])
            return await work()

        def finished(task: "asyncio.Task[T]") -> None:
            if self._last.get(space) is task:
                del self._last[space]
            if not task.cancelled():
                task.exception()

        task = self._last[space] = asyncio.create_task(run())
        task.add_done_callback(finished)
        return task

    async def run(self, space: str, work: Callable[[], Awaitable[T]]) -> T:
        return await (work() if _IN_TURN.get() else self.start(space, work))

    async def wait(self) -> None:
        loop = asyncio.get_running_loop()
        if queued := [task for task in self._last.values() if task.get_loop() is loop and not _IN_TURN.get()]:
            await asyncio.wait(queued)
