"""Connections to one SQLite file: made on demand, shared between threads, and never carried across a fork.

A KeyboardInterrupt may arrive after any call, or on entering any Python function. So whatever another thread waits for
is given up either by the `with` of a lock that is written in C, or by the first call of a `finally`.
"""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from .._errors import StoreError
from .._fork import ForkAware, watch_forks
from .._generated.sqlite import CREATE_TABLES
from . import sqlite_wal as wal
from .sqlite_locks import in_turn, open_locks

T = TypeVar("T")

FORMAT = 1
_POLL_SECONDS = 0.001
_IDENTIFY = (
    "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
    " FROM pragma_application_id, pragma_user_version"
)

_connected: dict[object, "weakref.ref[SqliteFile]"] = {}
"""Every file of this process that has a connection."""


class SqliteFile(ForkAware):
    """Lends each running operation a connection of its own, so that reads never wait for a write."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.real_path = path
        """With links followed, once it is connected. SQLite keeps the WAL beside this."""
        self._connections: list[sqlite3.Connection] = []
        self._lent: dict[object, tuple[sqlite3.Connection, int]] = {}
        """The running operations, each with its connection and its thread."""
        self._closed = False
        self._lost_wal = False
        # Re-entrant, since a signal handler may close the store in the middle of an operation.
        self._lending = threading.RLock()
        # A wait for the file's write lock sleeps for milliseconds at a time, so threads queue here.
        self._writing = threading.RLock()
        self._inode: int | None = None
        self._wal_inode: int | None = None
        self._holder = object()
        # A program that never closes its store must not leave a WAL behind.
        weakref.finalize(self, _let_go, self._holder)
        watch_forks(self)

    def use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Runs `work` on a connection, and reports SQLite's faults as a `StoreError`."""
        operation = object()
        try:
            with self._lending:
                if self._closed:
                    raise StoreError("the store was closed", "closed")
                self._check_unmoved()
                connection = self._idle_connection() or self._connect()
                self._lent[operation] = connection, threading.get_ident()
            return work(connection)
        except sqlite3.Error as error:
            raise self._fault(error) from error
        finally:
            self._lent.pop(operation, None)

    def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """As `use`, for work that takes the write lock. It returns only if the WAL that it wrote to is still there."""

        def take_turn(db: sqlite3.Connection) -> T:
            with self._writing:
                if self._wal_inode is None:
                    return work(db)
                return in_turn(f"{self.real_path}-wal", partial(work, db))

        try:
            return self.use(take_turn)
        finally:
            with self._lending:
                self._check_unmoved()

    def close(self) -> None:
        """Waits for the running operations, and closes every connection."""
        with self._lending:
            self._closed = True
            self._disconnect()

    def _idle_connection(self) -> sqlite3.Connection | None:
        lent = {connection for connection, _ in self._lent.copy().values()}
        for connection in self._connections:
            if connection not in lent:
                return connection
        return None

    def _check_unmoved(self) -> None:
        """In WAL mode SQLite would go on acknowledging writes to a file that no longer has a name."""
        if self._inode is not None and _inode_of(self.path) != self._inode:
            raise StoreError(f"{self.path} was removed or replaced while it was open", "corrupt")
        if self._wal_is_gone():
            self._lost_wal = True
            # Closing moves whatever is in that WAL alone into the database.
            self._disconnect()
        if self._lost_wal:
            raise self._wal_refusal()

    def _wal_is_gone(self) -> bool:
        return self._wal_inode is not None and _inode_of(f"{self.real_path}-wal") != self._wal_inode

    def _wal_refusal(self) -> StoreError:
        return StoreError(
            f"{self.real_path}-wal was removed while it was open, by hand or because this process read the store's"
            " files. Close every handle on the store and open it again, and copy it only with `backup`"
        )

    def _fault(self, error: sqlite3.Error) -> StoreError:
        # Python has SQLite's result codes only from 3.11. It raises the base class for NOTADB and CORRUPT alone.
        damaged = type(error) is sqlite3.DatabaseError or str(error).startswith("no such")
        busy = str(error).endswith(("is locked", "locking protocol"))
        message = f"{self.path}: {error}{self._unwritable() if 'readonly' in str(error) else ''}"
        return StoreError(message, "corrupt" if damaged else "storage", retry=busy)

    def _unwritable(self) -> str:
        """SQLite's message does not say which. The files beside a read-only one stay so when it is made writable."""
        paths = os.path.dirname(self.path), self.path, f"{self.path}-wal", f"{self.path}-shm"
        found = [path for path in paths if os.path.exists(path) and not os.access(path, os.W_OK)]
        return f"; no permission to write {', '.join(found)}" if found else ""

    def _connect(self) -> sqlite3.Connection:
        self._check_connectable()
        connection = wal.connect(self.path)
        try:
            if self._is_new(connection):
                wal.transaction(connection, partial(self._create_tables, connection))
            (mode,) = connection.execute("PRAGMA journal_mode = WAL").fetchone()
            if not self._connections:
                self._note_files(connection, mode)
            self._connections.append(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _check_connectable(self) -> None:
        # SQLite takes a file of one byte for an empty one.
        if os.path.isfile(self.path) and os.path.getsize(self.path) == 1:
            raise StoreError(f"{self.path} is not a stillso store", "corrupt")
        if os.path.isdir(self.path):
            raise StoreError(f"{self.path} is a folder, not a file")
        if not os.path.isdir(folder := os.path.dirname(self.path)):
            raise StoreError(f"the folder {folder} does not exist")
        # The connections of one process share an index of the WAL, so a new one would read a new WAL by the old index.
        inode, real_path = _inode_of(self.path), os.path.realpath(self.path)
        for reference in list(_connected.values()):
            other = reference()
            if other and (other._inode, other.real_path) == (inode, real_path) and other._wal_is_gone():
                raise other._wal_refusal()

    def _note_files(self, connection: sqlite3.Connection, journal_mode: str) -> None:
        self.real_path = os.path.realpath(self.path)
        self._inode = _inode_of(self.path)
        if journal_mode == "wal":
            # A new database has no WAL until it is next read.
            connection.execute(_IDENTIFY).fetchall()
            open_locks.hold(self.real_path, self._holder)
            self._wal_inode = _inode_of(f"{self.real_path}-wal")
            _connected[self._holder] = weakref.ref(self)

    def _is_new(self, connection: sqlite3.Connection) -> bool:
        """Tells an empty file from one of ours, and refuses any other, without writing."""
        application, version, objects = connection.execute(_IDENTIFY).fetchone()
        if (application, objects) == (0, 0):
            return True
        if application != wal.APPLICATION_ID or version < FORMAT:
            raise StoreError(f"{self.path} is not a stillso store", "corrupt")
        if version > FORMAT:
            raise StoreError(f"{self.path} has format {version}, and this release reads {FORMAT}", "newer_format")
        return False

    def _create_tables(self, connection: sqlite3.Connection) -> None:
        if self._is_new(connection):
            for statement in CREATE_TABLES:
                connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {wal.APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {FORMAT}")

    def _disconnect(self) -> None:
        """Waits for the other threads' operations, which cannot start while the caller holds `_lending`."""
        while any(thread != threading.get_ident() for _, thread in self._lent.copy().values()):
            time.sleep(_POLL_SECONDS)
        with ExitStack() as after:
            after.callback(open_locks.close_unused)
            if self._wal_is_gone() and os.path.exists(f"{self.real_path}-wal"):
                # The last connection to close deletes the WAL by its name, which is now another's. One that may only
                # read deletes nothing, so such a one is made the last.
                with suppress(sqlite3.Error):
                    reader = sqlite3.connect(f"{Path(self.real_path).as_uri()}?mode=ro", uri=True)
                    after.enter_context(closing(reader))
                    reader.execute("PRAGMA user_version").fetchall()
            _let_go(self._holder)
            self._wal_inode = None
            while self._connections:
                self._connections.pop().close()

    def _before_fork(self) -> None:
        # A child inherits SQLite's notes of which file locks it holds, but not the locks, so even its new connections
        # could lose writes. Only a process with no connection to the file may fork.
        self._lending.acquire()
        self._disconnect()

    def _after_fork(self, *, in_child: bool) -> None:
        if in_child:
            self._lending = threading.RLock()
        else:
            self._lending.release()


def _let_go(holder: object) -> None:
    _connected.pop(holder, None)
    open_locks.release(holder)


def _inode_of(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except FileNotFoundError:
        return None
