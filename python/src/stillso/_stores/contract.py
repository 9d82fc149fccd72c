"""What a store must do: keep bytes that it never parses, and swap one head atomically."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypedDict

Row = tuple[int, bytes, bytes | None]
"""A log entry: its position, its envelope, and its payload unless that was erased."""


Found = tuple[Sequence[tuple[str, bytes]], Sequence[Row]]
"""What `get_many` returns: side values with their keys, and rows."""


class StoreChange(TypedDict):
    """One atomic change to a space. Its parts apply in the order of these fields."""

    expected: bytes | None
    """The head that the space must have. None: the space must not exist yet."""
    head: bytes
    due: int | None
    """When the space next has work due, in milliseconds since 1970."""
    clear: bool
    """First remove all of the space's rows and side values."""
    rows: list[Row]
    """Rows to append."""
    erase: list[int]
    """Positions whose payloads go. They then read as None, or as zeros of any length."""
    remove: list[tuple[str, str]]
    """Inclusive ranges of side keys to remove."""
    put: list[tuple[str, bytes]]
    """Side values to insert or replace."""


class Store(Protocol):
    """Where spaces are kept. Many threads may call it at once. Check one with `stillso.testing.check_store`.

    A store never repeats a commit by itself. It raises `StoreError` with ``retry=True``, and the engine finds out
    whether the commit was applied.

    It may also have ``get_many(space, keys, positions)``, which returns the side values with those keys and the rows at
    those positions, as two lists in any order. A large space then takes a few round trips where it would take hundreds.
    """

    def read(self, space: str, after: int, until: int) -> tuple[bytes | None, Sequence[Row]]:
        """Returns the head (None for no such space) and the rows with after < position <= until, as of one instant."""

    def get(self, space: str, first: str, last: str, limit: int) -> Sequence[tuple[str, bytes]]:
        """Returns the first `limit` side values with first <= key <= last. Keys are ASCII, and sort by their bytes."""

    def commit(self, space: str, change: StoreChange) -> bool:
        """Applies a change atomically and durably. Returns False, changing nothing, if the head is not as expected."""

    def spaces(self, after: str, due: int | None, limit: int) -> Sequence[tuple[str, bytes]]:
        """Returns the names and heads of the first `limit` spaces after a name. With `due`, only those due by then."""

    def scrub(self) -> bool:
        """Makes erased bytes leave the store's files. Returns False if another process prevents that for now."""

    def close(self) -> None:
        """Releases what the store holds."""


class AsyncStore(Protocol):
    """A `Store` whose methods are coroutines, for `AsyncMemory`."""

    async def read(self, space: str, after: int, until: int) -> tuple[bytes | None, Sequence[Row]]: ...

    async def get(self, space: str, first: str, last: str, limit: int) -> Sequence[tuple[str, bytes]]: ...

    async def commit(self, space: str, change: StoreChange) -> bool: ...

    async def spaces(self, after: str, due: int | None, limit: int) -> Sequence[tuple[str, bytes]]: ...

    async def scrub(self) -> bool: ...

    async def close(self) -> None: ...


def get_many_of(store: object) -> Callable[[str, list[str], list[int]], object] | None:
    """A store's `get_many`, unless it would go round a `read` or a `get` that a subclass or a wrapper has given it."""
    for owner in (store, *type(store).__mro__):
        methods = getattr(owner, "__dict__", {})
        if "get_many" in methods:
            return getattr(store, "get_many", None)
        if "read" in methods or "get" in methods:
            break
    return None
