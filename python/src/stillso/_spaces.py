"""The spaces that are in RAM. The core says which of them should leave."""

import threading
from collections.abc import Sequence
from typing import Any

from . import _native
from ._fork import ForkAware, watch_forks
from ._wire import to_json


class Loaded:
    """One space's engine, and the locks that put its tasks in order."""

    __slots__ = ("engine", "locks", "name")

    def __init__(self, name: str, settings: str) -> None:
        self.name = name
        self.engine = _native.Engine(name, settings)
        self.locks: dict[object, Any] = {}


class Spaces(ForkAware):
    """Evicting a space is safe at any time: running calls keep its engine alive, and the next one loads it again."""

    def __init__(self, opened: str, settings: dict[str, object], expect: str | None, limit_bytes: int) -> None:
        self.opened = Loaded(opened, to_json({**settings, "expect": expect}))
        self._settings = to_json(settings)
        self._eviction = _native.Eviction(opened, limit_bytes)
        self._others: dict[str, Loaded] = {}
        self._lock = threading.Lock()
        watch_forks(self)

    def get(self, name: str, beside: Sequence[str] = ()) -> Loaded:
        """`beside` are the other spaces of the same call, which must not make way for this one."""
        if name == self.opened.name:
            return self.opened
        with self._lock:
            if (space := self._others.get(name)) is None:
                space = self._others[name] = Loaded(name, self._settings)
                self._note_use(space, beside)
            return space

    def weigh(self, *used: Loaded) -> None:
        """Notes the sizes of a call's spaces, and evicts others until the rest fit."""
        names = [space.name for space in used]
        with self._lock:
            for space in used:
                if space is self.opened or space is self._others.get(space.name):
                    self._note_use(space, names)

    def _note_use(self, space: Loaded, beside: Sequence[str]) -> None:
        for name in self._eviction.after_use(space.name, space.engine.footprint(), list(beside)):
            self._others.pop(name, None)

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
