"""Transactions and checkpoints on a connection.

SQLite before 3.51.3 can lose committed writes if one connection resets the WAL just as another starts a checkpoint
(sqlite.org/wal.html#walresetbug). Only a writer resets it, so every checkpoint here runs under the write lock. That
rules out SQLite's automatic checkpoints, and its TRUNCATE mode, which goes on without the lock when that is busy.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TypeVar

from .sqlite_locks import BUSY_TIMEOUT_SECONDS

T = TypeVar("T")

APPLICATION_ID = 0x53544C53

# About the 1,000 pages at which SQLite would checkpoint by itself.
_WAL_LIMIT_BYTES = 4 * 1024 * 1024
_WAL_HEADER_BYTES = 32
_FRAME_HEADER_BYTES = 24

_SETTINGS = (
    "synchronous = FULL",
    # On macOS a plain fsync leaves the data in the drive's cache.
    "fullfsync = ON",
    "secure_delete = ON",
    "wal_autocheckpoint = 0",
    f"journal_size_limit = {_WAL_LIMIT_BYTES}",
)


def connect(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        for setting in _SETTINGS:
            db.execute(f"PRAGMA {setting}").fetchall()
    except BaseException:
        db.close()
        raise
    return db


def transaction(db: sqlite3.Connection, work: Callable[[], T]) -> T:
    """Runs `work` holding the write lock, and keeps all of it or none."""
    # The connection's own `with` rolls back in C, where no KeyboardInterrupt can stop it.
    with db:
        db.execute("BEGIN IMMEDIATE")
        result = work()
        db.execute("COMMIT")
    return result


def checkpoint_if_long(db: sqlite3.Connection, path: str) -> None:
    """Comes after a commit, which stands even if this fails."""
    if _wal_bytes(path) > _WAL_LIMIT_BYTES:
        with suppress(sqlite3.Error):
            _checkpoint(db, path)


def empty(db: sqlite3.Connection, path: str) -> bool:
    """Leaves no earlier page in the WAL. False if another connection still reads from it."""
    page_bytes: int = db.execute("PRAGMA page_size").fetchone()[0]
    # The commit below is one frame, which SQLite may repeat to fill a sector. Any other commit is longer.
    emptied_bytes = _WAL_HEADER_BYTES + 2 * (_FRAME_HEADER_BYTES + page_bytes)
    if not _checkpoint(db, path):
        return False
    # The first commit after a whole checkpoint starts the WAL afresh, and cuts it to the size limit.
    try:
        db.execute("PRAGMA journal_size_limit = 0").fetchall()
        transaction(db, lambda: db.execute(f"PRAGMA application_id = {APPLICATION_ID}"))
    finally:
        db.execute(f"PRAGMA journal_size_limit = {_WAL_LIMIT_BYTES}").fetchall()
    return _wal_bytes(path) <= emptied_bytes


def _checkpoint(db: sqlite3.Connection, path: str) -> bool:
    """Says whether all of the WAL is now in the database. A connection cannot checkpoint within its own transaction."""
    with closing(connect(path)) as other:
        busy, frames, copied = transaction(db, lambda: other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone())
    return bool(not busy and frames == copied)


def _wal_bytes(path: str) -> int:
    try:
        return os.path.getsize(f"{path}-wal")
    except FileNotFoundError:
        return 0
