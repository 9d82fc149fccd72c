"""`subscribe`: reads the change feed, and waits at its end for more."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ._convert import from_wire
from ._errors import StillsoError
from ._generated.types import Feed, FeedEntry

_LONGEST_POLL_SECONDS = 86_400


class Commits:
    """Tells the subscribers of a space that this process has committed to it."""

    def __init__(self) -> None:
        self._listeners: dict[Callable[[], object], str] = {}

    @contextmanager
    def listening(self, space: str, listener: Callable[[], object]) -> Iterator[None]:
        self._listeners[listener] = space
        try:
            yield
        finally:
            del self._listeners[listener]

    def announce(self, space: str | None = None) -> None:
        """Wakes the subscribers of a space, or with none, of all."""
        for listener, own in self._listeners.copy().items():
            if space in (own, None):
                listener()


class Subscription:
    """One reader's place in the feed."""

    def __init__(
        self, commits: Commits, space: str, is_closed: Callable[[], bool], args: dict[str, Any], poll_seconds: float
    ) -> None:
        if not isinstance(poll_seconds, int | float) or not 0 < poll_seconds <= _LONGEST_POLL_SECONDS:
            raise StillsoError("invalid", "expected a number of seconds above 0, and up to a day", "poll_seconds")
        self._commits = commits
        self._space = space
        self._is_closed = is_closed
        self._args = args
        self._poll_seconds = poll_seconds
        self._has_read = False

    def follow(self, call: Callable[[str, dict[str, Any]], dict[str, Any]]) -> Generator[FeedEntry, None, None]:
        news = threading.Event()
        with self._commits.listening(self._space, news.set):
            while True:
                # It is cleared before the read, so that a commit during the read is not slept through.
                news.clear()
                if self._is_closed():
                    return
                try:
                    page = self._take(call("changes", self._args))
                except StillsoError as error:
                    self._recover(error)
                    continue
                yield from page.changes
                if not page.more:
                    news.wait(self._poll_seconds)

    async def follow_async(
        self, call: Callable[[str, dict[str, Any]], Awaitable[dict[str, Any]]]
    ) -> AsyncGenerator[FeedEntry, None]:
        news, loop = asyncio.Event(), asyncio.get_running_loop()

        def wake() -> None:
            # A subscription that was abandoned may outlive its loop, which must not fail the write.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(news.set)

        with self._commits.listening(self._space, wake):
            while True:
                news.clear()
                if self._is_closed():
                    return
                try:
                    page = self._take(await call("changes", self._args))
                except StillsoError as error:
                    self._recover(error)
                    continue
                for change in page.changes:
                    yield change
                if not page.more:
                    with suppress(asyncio.TimeoutError):
                        await asyncio.wait_for(news.wait(), self._poll_seconds)

    def _take(self, answer: dict[str, Any]) -> Feed:
        self._args["since"] = answer["position"]
        self._has_read = True
        return from_wire(Feed, answer)

    def _recover(self, error: StillsoError) -> None:
        # A position that the feed itself gave is refused only if the space was dropped since.
        if self._has_read and error.path == "since":
            self._args["since"] = 0
        elif not self._is_closed():
            raise error
