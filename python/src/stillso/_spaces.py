"""The spaces that are in RAM. Those used least recently leave when the memory limit is passed."""

import threading
from collections import OrderedDict
from typing import Any

from . import _native
from ._fork import ForkAware, watch_forks
from ._wire import to_json

# What an empty space costs on top of what its engine reports.
_OVERHEAD_BYTES = 4096


class Loaded:
    """One space's engine, and the locks that put its tasks in order."""

    __slots__ = ("engine", "locks", "name", "size_bytes")

    def __init__(self, name: str, settings: str) -> None:
        self.name = name
        self.engine = _native.Engine(name, settings)
        self.locks: dict[object, Any] = {}
        self.size_bytes = 0


class Spaces(ForkAware):
    """Evicting a space is safe at any time: running calls keep its engine alive, and the next one loads it again.

    The space that was opened never leaves, since it alone knows the head that `open` was told to expect.
    """

    def __init__(self, opened: str, settings: dict[str, object], expect: str | None, limit_bytes: int) -> None:
        self.opened = Loaded(opened, to_json({**settings, "expect": expect}))
        self._settings = to_json(settings)
        self._limit_bytes = limit_bytes
        self._others: OrderedDict[str, Loaded] = OrderedDict()
        self._total_bytes = 0
        self._lock = threading.Lock()
        watch_forks(self)

    def get(self, name: str) -> Loaded:
        if name == self.opened.name:
            return self.opened
        with self._lock:
            if (space := self._others.get(name)) is None:
                space = self._others[name] = Loaded(name, self._settings)
            self._others.move_to_end(name)
            return space

    def weigh(self, space: Loaded) -> None:
        """Notes the size of a space after a call, and evicts others until the rest fit."""
        size_bytes = space.engine.footprint() + _OVERHEAD_BYTES
        if size_bytes == space.size_bytes:
            return
        with self._lock:
            if space is not self.opened:
                if self._others.get(space.name) is not space:
                    return
                self._others.move_to_end(space.name)
            self._total_bytes += size_bytes - space.size_bytes
            space.size_bytes = size_bytes
            while self._total_bytes > self._limit_bytes and len(self._others) > 1:
                self._total_bytes -= self._others.popitem(last=False)[1].size_bytes

    def take_all(self) -> list[Loaded]:
        """Returns every loaded space, and lets go of what they hold."""
        with self._lock:
            spaces = [self.opened, *self._others.values()]
            self.opened = Loaded(self.opened.name, self._settings)
            self._others.clear()
            return spaces

    def _before_fork(self) -> None:
        self._lock.acquire()

    def _after_fork(self, *, in_child: bool) -> None:
        if in_child:
            for space in (self.opened, *self._others.values()):
                space.locks.clear()
        self._lock.release()
