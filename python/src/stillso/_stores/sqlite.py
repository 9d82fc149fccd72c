"""The store on one SQLite file."""

import os
import sqlite3
from contextlib import suppress

from . import sqlite_tables as tables
from . import sqlite_wal as wal
from .contract import Found, Row, StoreChange
from .sqlite_file import SqliteFile

_USED_BYTES = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)


class SqliteStore:
    """Keeps spaces in one SQLite file, which many threads and processes may share. It is opened on first use."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._file = SqliteFile(os.path.abspath(os.path.expanduser(path)))

    def __repr__(self) -> str:
        return f"SqliteStore({self._file.path!r})"

    def read(self, space: str, after: int, until: int) -> tuple[bytes | None, list[Row]]:
        return self._file.use(lambda db: tables.read(db, space, after, until))

    def get(self, space: str, first: str, last: str, limit: int) -> list[tuple[str, bytes]]:
        return self._file.use(lambda db: tables.get(db, space, first, last, limit))

    def get_many(self, space: str, keys: list[str], positions: list[int]) -> Found:
        return self._file.use(lambda db: tables.get_many(db, space, keys, positions))

    def commit(self, space: str, change: StoreChange) -> bool:
        def apply(db: sqlite3.Connection) -> bool:
            applied = wal.transaction(db, lambda: tables.commit(db, space, change))
            wal.checkpoint_if_long(db, self._file.real_path)
            return applied

        return self._file.write(apply)

    def spaces(self, after: str, due: int | None, limit: int) -> list[tuple[str, bytes]]:
        return self._file.use(lambda db: tables.spaces(db, after, due, limit))

    def scrub(self) -> bool:
        return self._file.write(self._scrub)

    def close(self) -> None:
        self._file.close()

    def _scrub(self, db: sqlite3.Connection) -> bool:
        path = self._file.real_path
        if not wal.empty(db, path):
            return False
        # An erasure is complete without this, which needs room on the disk.
        with suppress(sqlite3.OperationalError):
            if not wal.transaction(db, lambda: tables.remove_zeros(db, db.execute(_USED_BYTES).fetchone()[0])):
                return True
            # So that the WAL need not hold the rewritten log twice.
            wal.empty(db, path)
            db.execute("VACUUM")
        return wal.empty(db, path)

    def _copy_to(self, path: str) -> None:
        """Fills an empty file with the database as of one instant. Writers go on meanwhile."""
        self._file.use(lambda db: db.execute("VACUUM INTO ?", (path,)).fetchall())
