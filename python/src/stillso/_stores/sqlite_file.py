"""Connections to one SQLite file: made on demand, shared between threads, and never carried across a fork."""

import os
import sqlite3
import threading
from collections.abc import Callable
from typing import TypeVar

from .._errors import StoreError
from .._fork import ForkAware, watch_forks

T = TypeVar("T")

APPLICATION_ID = 0x53544C53
FORMAT = 1
BUSY_TIMEOUT_MS = 5000

_TABLES = (
    "CREATE TABLE stillso_spaces"
    " (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, head BLOB NOT NULL, due INTEGER)",
    "CREATE TABLE stillso_log"
    " (space INTEGER NOT NULL, position INTEGER NOT NULL, envelope BLOB NOT NULL, payload BLOB,"
    " UNIQUE (space, position))",
    "CREATE TABLE stillso_side (space INTEGER NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, UNIQUE (space, key))",
)
_IDENTIFY = (
    "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
    " FROM pragma_application_id, pragma_user_version"
)


class SqliteFile(ForkAware):
    """Lends each running operation a connection of its own, so that reads never wait for a write."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._idle: list[sqlite3.Connection] = []
        self._lent = 0
        self._closed = False
        self._draining = False
        self._changed = threading.Condition(threading.Lock())
        self._inode: int | None = None
        watch_forks(self)

    def use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Runs `work` on a connection, and reports SQLite's faults as a `StoreError`."""
        with self._changed:
            while self._draining:
                self._changed.wait()
            if self._closed:
                raise StoreError("the store was closed", "closed")
            connection = self._idle.pop() if self._idle else None
            self._lent += 1
        try:
            self._check_unmoved()
            connection = connection or self._connect()
            return work(connection)
        except sqlite3.Error as error:
            # Python has SQLite's result codes only from 3.11. It raises the base class for NOTADB and CORRUPT alone.
            damaged = type(error) is sqlite3.DatabaseError or str(error).startswith("no such")
            busy = str(error).endswith(("is locked", "locking protocol"))
            message = f"{self.path}: {error}{self._unwritable() if 'readonly' in str(error) else ''}"
            raise StoreError(message, "corrupt" if damaged else "storage", retry=busy) from error
        finally:
            self._give_back(connection)

    def close(self) -> None:
        """Waits for the running operations, and closes every connection."""
        with self._changed:
            self._closed = True
            self._drain()

    def _unwritable(self) -> str:
        """SQLite's message does not say which. The files beside a read-only one stay so when it is made writable."""
        paths = os.path.dirname(self.path), self.path, f"{self.path}-wal", f"{self.path}-shm"
        found = [path for path in paths if os.path.exists(path) and not os.access(path, os.W_OK)]
        return f"; no permission to write {', '.join(found)}" if found else ""

    def _give_back(self, connection: sqlite3.Connection | None) -> None:
        if connection and connection.in_transaction:
            # Closing rolls back whatever a fault or an interrupt left open.
            connection.close()
            connection = None
        with self._changed:
            if connection:
                self._idle.append(connection)
            self._lent -= 1
            if not self._lent:
                self._changed.notify_all()

    def _check_unmoved(self) -> None:
        """In WAL mode SQLite would go on acknowledging writes to a file that no longer has a name."""
        if self._inode is None:
            return
        try:
            moved = os.stat(self.path).st_ino != self._inode
        except FileNotFoundError:
            moved = True
        if moved:
            raise StoreError(f"{self.path} was removed or replaced while it was open", "corrupt")

    def _connect(self) -> sqlite3.Connection:
        # SQLite takes a file of one byte for an empty one.
        if os.path.isfile(self.path) and os.path.getsize(self.path) == 1:
            raise StoreError(f"{self.path} is not a stillso store", "corrupt")
        if os.path.isdir(self.path):
            raise StoreError(f"{self.path} is a folder, not a file")
        if not os.path.isdir(folder := os.path.dirname(self.path)):
            raise StoreError(f"the folder {folder} does not exist")
        connection = sqlite3.connect(
            self.path, timeout=BUSY_TIMEOUT_MS / 1000, isolation_level=None, check_same_thread=False
        )
        try:
            is_new = self._is_new(connection)
            for setting in ("synchronous = FULL", "secure_delete = ON"):
                connection.execute(f"PRAGMA {setting}")
            if is_new:
                self._create_tables(connection)
            connection.execute("PRAGMA journal_mode = WAL")
            self._inode = os.stat(self.path).st_ino
        except BaseException:
            connection.close()
            raise
        return connection

    def _is_new(self, connection: sqlite3.Connection) -> bool:
        """Tells an empty file from one of ours, and refuses any other, without writing."""
        application, version, objects = connection.execute(_IDENTIFY).fetchone()
        if (application, objects) == (0, 0):
            return True
        if application != APPLICATION_ID or version < FORMAT:
            raise StoreError(f"{self.path} is not a stillso store", "corrupt")
        if version > FORMAT:
            raise StoreError(f"{self.path} has format {version}, and this release reads {FORMAT}", "newer_format")
        return False

    def _create_tables(self, connection: sqlite3.Connection) -> None:
        connection.execute("BEGIN IMMEDIATE")
        if self._is_new(connection):
            for statement in (*_TABLES, f"PRAGMA application_id = {APPLICATION_ID}", f"PRAGMA user_version = {FORMAT}"):
                connection.execute(statement)
        connection.execute("COMMIT")

    def _drain(self) -> None:
        self._changed.wait_for(lambda: not self._lent)
        while self._idle:
            self._idle.pop().close()

    def _before_fork(self) -> None:
        # A child inherits SQLite's notes of which file locks it holds, but not the locks, so even its new connections
        # could lose writes. Only a process with no connection to the file may fork.
        self._changed.acquire()
        self._draining = True
        self._drain()

    def _after_fork(self, *, in_child: bool) -> None:
        self._draining = False
        if in_child:
            self._changed = threading.Condition(threading.Lock())
        else:
            self._changed.notify_all()
            self._changed.release()
