"""The store that keeps everything in this process."""

import threading
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from operator import itemgetter

from .._fork import ForkAware, watch_forks
from .contract import Row, StoreChange

_first = itemgetter(0)


@dataclass
class _Space:
    head: bytes
    due: int | None = None
    rows: list[Row] = field(default_factory=list)
    side: list[tuple[str, bytes]] = field(default_factory=list)

    def between(self, first: str, last: str) -> slice:
        return slice(bisect_left(self.side, first, key=_first), bisect_right(self.side, last, key=_first))


class InMemoryStore(ForkAware):
    """Keeps spaces in RAM for as long as the object lives. Several memories may share one, and reopen it."""

    def __init__(self) -> None:
        self._spaces: dict[str, _Space] = {}
        self._lock = threading.Lock()
        watch_forks(self)

    def __repr__(self) -> str:
        return "InMemoryStore()"

    def read(self, space: str, after: int, until: int) -> tuple[bytes | None, list[Row]]:
        with self._lock:
            if (kept := self._spaces.get(space)) is None:
                return None, []
            rows = kept.rows
            return kept.head, rows[bisect_right(rows, after, key=_first) : bisect_right(rows, until, key=_first)]

    def get(self, space: str, first: str, last: str, limit: int) -> list[tuple[str, bytes]]:
        with self._lock:
            if (kept := self._spaces.get(space)) is None:
                return []
            found = kept.between(first, last)
            return kept.side[found.start : min(found.stop, found.start + limit)]

    def commit(self, space: str, change: StoreChange) -> bool:
        with self._lock:
            kept = self._spaces.get(space)
            if (kept.head if kept else None) != change["expected"]:
                return False
            if kept is None or change["clear"]:
                kept = _Space(change["head"])
            length = len(kept.rows)
            try:
                self._apply(space, kept, length, change)
            except BaseException:
                # A KeyboardInterrupt must not leave half a change, and a change that is applied twice is applied once.
                self._apply(space, kept, length, change)
                raise
            return True

    def _apply(self, space: str, kept: _Space, length: int, change: StoreChange) -> None:
        self._spaces[space] = kept
        kept.head, kept.due = change["head"], change["due"]
        kept.rows[length:] = change["rows"]
        for position in change["erase"]:
            index = bisect_left(kept.rows, position, key=_first)
            if index < len(kept.rows) and kept.rows[index][0] == position:
                kept.rows[index] = (position, kept.rows[index][1], None)
        for first, last in change["remove"]:
            del kept.side[kept.between(first, last)]
        for key, value in change["put"]:
            kept.side[kept.between(key, key)] = [(key, value)]

    def spaces(self, after: str, due: int | None, limit: int) -> list[tuple[str, bytes]]:
        with self._lock:
            return sorted(
                (name, kept.head)
                for name, kept in self._spaces.items()
                if name > after and (due is None or (kept.due is not None and kept.due <= due))
            )[:limit]

    def scrub(self) -> bool:
        return True

    def close(self) -> None:
        pass

    def _before_fork(self) -> None:
        self._lock.acquire()

    def _after_fork(self, *, in_child: bool) -> None:
        self._lock.release()
