"""The store on one SQLite file, with the same tables as the npm package's."""

import os
import sqlite3
import threading

from .contract import Row, StoreChange
from .sqlite_file import BUSY_TIMEOUT_MS, SqliteFile

# The casts let the engine see, and report, a value that someone has edited into text.
_READ = """
SELECT CAST(s.head AS BLOB), l.position, CAST(l.envelope AS BLOB), CAST(l.payload AS BLOB) FROM stillso_spaces s
LEFT JOIN stillso_log l ON l.space = s.id AND l.position > ? AND l.position <= ? WHERE s.name = ? ORDER BY l.position
"""
_GET = """
SELECT key, CAST(value AS BLOB) FROM stillso_side
WHERE space = (SELECT id FROM stillso_spaces WHERE name = ?) AND key BETWEEN ? AND ? ORDER BY key LIMIT ?
"""
_SPACES = (
    "SELECT name, CAST(head AS BLOB) FROM stillso_spaces WHERE name > ? AND (? IS NULL OR due <= ?)"
    " ORDER BY name LIMIT ?"
)

# A log row is only ever overwritten in place. Deleting or resizing one makes SQLite move its neighbours, which leaves
# copies of them in the free part of a page, out of reach of a later erasure.
_ZERO_PAYLOAD = "payload = zeroblob(length(CAST(payload AS BLOB)))"
_ERASE = f"UPDATE stillso_log SET {_ZERO_PAYLOAD} WHERE space = ? AND position = ? AND payload IS NOT NULL"
_CLEAR = (
    f"UPDATE stillso_log SET envelope = zeroblob(length(CAST(envelope AS BLOB))), {_ZERO_PAYLOAD} WHERE space = ?",
    "DELETE FROM stillso_side WHERE space = ?",
    "DELETE FROM stillso_spaces WHERE id = ?",
)


class SqliteStore:
    """Keeps spaces in one SQLite file, which many threads and processes may share. It is opened on first use."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._file = SqliteFile(os.path.abspath(os.path.expanduser(path)))
        # SQLite's own wait for the write lock sleeps for milliseconds at a time, so threads queue here.
        self._writing = threading.Lock()

    def __repr__(self) -> str:
        return f"SqliteStore({self._file.path!r})"

    def read(self, space: str, after: int, until: int) -> tuple[bytes | None, list[Row]]:
        found = self._file.use(lambda db: db.execute(_READ, (after, until, space)).fetchall())
        return (found[0][0] if found else None), [row[1:] for row in found if row[1] is not None]

    def get(self, space: str, first: str, last: str, limit: int) -> list[tuple[str, bytes]]:
        return self._file.use(lambda db: db.execute(_GET, (space, first, last, limit)).fetchall())

    def commit(self, space: str, change: StoreChange) -> bool:
        def transaction(db: sqlite3.Connection) -> bool:
            with self._writing:
                db.execute("BEGIN IMMEDIATE")
                applied = _apply(db, space, change)
                db.execute("COMMIT")
                return applied

        return self._file.use(transaction)

    def spaces(self, after: str, due: int | None, limit: int) -> list[tuple[str, bytes]]:
        return self._file.use(lambda db: db.execute(_SPACES, (after, due, due, limit)).fetchall())

    def scrub(self) -> bool:
        def checkpoint(db: sqlite3.Connection) -> bool:
            with self._writing:
                db.execute("PRAGMA busy_timeout = 0")
                try:
                    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
                finally:
                    db.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_MS}")

        return self._file.use(checkpoint)

    def close(self) -> None:
        self._file.close()


def _apply(db: sqlite3.Connection, space: str, change: StoreChange) -> bool:
    found = db.execute("SELECT id, CAST(head AS BLOB) FROM stillso_spaces WHERE name = ?", (space,)).fetchone()
    number, head = found or (None, None)
    if head != change["expected"]:
        return False
    if found and change["clear"]:
        for statement in _CLEAR:
            db.execute(statement, (number,))
    if found and not change["clear"]:
        db.execute("UPDATE stillso_spaces SET head = ?, due = ? WHERE id = ?", (change["head"], change["due"], number))
    else:
        values = (space, change["head"], change["due"])
        number = db.execute("INSERT INTO stillso_spaces (name, head, due) VALUES (?, ?, ?)", values).lastrowid
    for statement, items in (
        ("INSERT INTO stillso_log (space, position, envelope, payload) VALUES (?, ?, ?, ?)", change["rows"]),
        (_ERASE, [(position,) for position in change["erase"]]),
        ("DELETE FROM stillso_side WHERE space = ? AND key BETWEEN ? AND ?", change["remove"]),
        ("INSERT OR REPLACE INTO stillso_side (space, key, value) VALUES (?, ?, ?)", change["put"]),
    ):
        if items:
            db.executemany(statement, [(number, *item) for item in items])
    return True
