"""Tells the objects that hold locks or connections when the process forks."""

import os
import threading
import weakref


class ForkAware:
    """An object that must act around a fork. It calls `watch_forks` once it is ready to."""

    def _before_fork(self) -> None:
        """Runs in the parent, while its other threads still run."""

    def _after_fork(self, *, in_child: bool) -> None:
        """Runs in both processes. In the child, no other thread is left to release what it held."""


_guard = threading.RLock()
_watchers: weakref.WeakSet[ForkAware] = weakref.WeakSet()
_forking: list[ForkAware] = []


def watch_forks(watcher: ForkAware) -> None:
    with _guard:
        _watchers.add(watcher)


def _before() -> None:
    _guard.acquire()
    for watcher in list(_watchers):
        watcher._before_fork()
        _forking.append(watcher)


def _after(*, in_child: bool) -> None:
    try:
        while _forking:
            _forking.pop()._after_fork(in_child=in_child)
    finally:
        _guard.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before,
        after_in_parent=lambda: _after(in_child=False),
        after_in_child=lambda: _after(in_child=True),
    )
