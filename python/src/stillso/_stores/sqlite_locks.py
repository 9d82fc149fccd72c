"""File locks that last when the program reads or copies the store's files.

SQLite's locks are POSIX locks, which a process loses as soon as it closes any descriptor of the file. Another process
then takes itself for the last user, and deletes the WAL that this one still writes to. So the locks that say "this
file is open" are taken once more here, as open file description (OFD) locks, which belong to one descriptor.
"""

import os
import struct
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from .._errors import StoreError
from .._fork import ForkAware, watch_forks

T = TypeVar("T")

BUSY_TIMEOUT_SECONDS = 5
_POLL_SECONDS = 0.001

# The start and length of what each connection locks for as long as it is open: see sqlite.org/walformat.html.
_OPEN_RANGES = {"": (0x40000002, 510), "-shm": (128, 1)}

if sys.platform == "win32":
    # A lock on Windows already belongs to its handle.

    def _set_lock(descriptor: int, start: int, length: int, *, held: bool) -> None:
        pass

    def in_turn(wal_path: str, work: Callable[[], T]) -> T:
        return work()

else:
    import fcntl

    def _set_lock(descriptor: int, start: int, length: int, *, held: bool) -> None:
        """Where the system has no OFD locks this does nothing, and `SqliteFile` notices a WAL that was deleted."""
        if not hasattr(fcntl, "F_OFD_SETLK"):
            return
        kind = fcntl.F_RDLCK if held else fcntl.F_UNLCK
        if sys.platform == "darwin":
            request = struct.pack("qqihh", start, length, 0, kind, os.SEEK_SET)
        else:
            request = struct.pack("hhqqi0q", kind, os.SEEK_SET, start, length, 0)
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, request)

    def in_turn(wal_path: str, work: Callable[[], T]) -> T:
        """Runs a write under a `flock` of the WAL, in case another thread drops SQLite's write lock meanwhile.

        SQLite locks nothing in that file, so it is safe to open and close.
        """
        descriptor = os.open(wal_path, os.O_RDONLY)
        try:
            deadline = time.monotonic() + BUSY_TIMEOUT_SECONDS
            while not _try_flock(descriptor):
                if time.monotonic() > deadline:
                    raise StoreError(f"{wal_path.removesuffix('-wal')}: database is locked", retry=True)
                time.sleep(_POLL_SECONDS)
            return work()
        finally:
            os.close(descriptor)

    def _try_flock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            # A file system with no `flock` is left to SQLite's own lock.
            return not isinstance(error, BlockingIOError)
        return True


@dataclass
class _Kept:
    descriptor: int
    locked_range: tuple[int, int]
    wal_path: str
    holders: set[object] = field(default_factory=set)


class _OpenLocks(ForkAware):
    """One descriptor of each file for the whole process, since closing a second would drop SQLite's locks."""

    def __init__(self) -> None:
        self._kept: dict[tuple[int, int], _Kept] = {}
        # Re-entrant, because the garbage collector may call `release` at any moment.
        self._lock = threading.RLock()
        watch_forks(self)

    def hold(self, path: str, holder: object) -> None:
        """Keeps a database in WAL mode, which the holder has connected to, locked as open until `release`."""
        if sys.platform == "win32":
            return
        with self._lock:
            for suffix, locked_range in _OPEN_RANGES.items():
                status = os.stat(path + suffix)
                identity = (status.st_dev, status.st_ino)
                if identity not in self._kept:
                    self._kept[identity] = _Kept(os.open(path + suffix, os.O_RDONLY), locked_range, f"{path}-wal")
                kept = self._kept[identity]
                kept.holders.add(holder)
                _set_lock(kept.descriptor, *locked_range, held=True)
        self.close_unused()

    def release(self, holder: object) -> None:
        """Comes before the holder's connections close: the lock would keep the last of them from removing the WAL."""
        with self._lock:
            for kept in list(self._kept.values()):
                if kept.holders == {holder}:
                    _set_lock(kept.descriptor, *kept.locked_range, held=False)
                kept.holders.discard(holder)

    def close_unused(self) -> None:
        """While there is a WAL, the program may have a connection of its own, whose locks must not be dropped."""
        with self._lock:
            for identity, kept in list(self._kept.items()):
                if kept.holders:
                    continue
                if os.fstat(kept.descriptor).st_nlink == 0 or not os.path.exists(kept.wal_path):
                    del self._kept[identity]
                    os.close(kept.descriptor)

    def _after_fork(self, *, in_child: bool) -> None:
        if in_child:
            # An inherited descriptor would share its locks with the parent's.
            self._lock = threading.RLock()
            while self._kept:
                os.close(self._kept.popitem()[1].descriptor)


open_locks = _OpenLocks()
