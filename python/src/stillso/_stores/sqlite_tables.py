"""The SQLite tables and their statements, the same as the npm package's."""

import sqlite3

from .contract import Row, StoreChange

_LOG_TABLE = (
    "CREATE TABLE stillso_log"
    " (space INTEGER NOT NULL, position INTEGER NOT NULL, envelope BLOB NOT NULL, payload BLOB,"
    " UNIQUE (space, position))"
)
TABLES = (
    "CREATE TABLE stillso_spaces"
    " (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, head BLOB NOT NULL, due INTEGER)",
    _LOG_TABLE,
    "CREATE TABLE stillso_side (space INTEGER NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, UNIQUE (space, key))",
)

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

# No space has the id 0. Its one side value counts the log's zeroed bytes, from the first scrub on.
_COUNTER = "space = 0 AND key = 'zeroed'"
_ROW_BYTES = "length(envelope) + coalesce(length(payload), 0)"
_DROPPED = "space NOT IN (SELECT id FROM stillso_spaces)"
_ZEROED = "payload = zeroblob(length(payload))"
_START_COUNT = f"""
INSERT OR REPLACE INTO stillso_side
SELECT 0, 'zeroed', CAST(coalesce(sum(CASE WHEN {_DROPPED} THEN {_ROW_BYTES} ELSE length(payload) END), 0) AS BLOB)
FROM stillso_log WHERE {_DROPPED} OR {_ZEROED}
"""
_COUNT = f"UPDATE stillso_side SET value = CAST(CAST(value AS INTEGER) + coalesce((%s), 0) AS BLOB) WHERE {_COUNTER}"

# A log row is only ever overwritten in place. Deleting or resizing one makes SQLite move its neighbours, which leaves
# copies of them in the free part of a page, out of reach of a later erasure.
_ZERO_PAYLOAD = "payload = zeroblob(length(CAST(payload AS BLOB)))"
_COUNT_ERASED = _COUNT % "SELECT length(payload) FROM stillso_log WHERE space = ? AND position = ?"
_ERASE = f"UPDATE stillso_log SET {_ZERO_PAYLOAD} WHERE space = ? AND position = ? AND payload IS NOT NULL"
_CLEAR = (
    _COUNT % f"SELECT sum({_ROW_BYTES}) FROM stillso_log WHERE space = ?",
    f"UPDATE stillso_log SET envelope = zeroblob(length(CAST(envelope AS BLOB))), {_ZERO_PAYLOAD} WHERE space = ?",
    "DELETE FROM stillso_side WHERE space = ?",
    "DELETE FROM stillso_spaces WHERE id = ?",
)

# So the zeros go by appending the rest to a new table, which moves nothing. `secure_delete` wipes the old one.
_REWRITE_LOG = (
    "ALTER TABLE stillso_log RENAME TO stillso_old_log",
    _LOG_TABLE,
    f"INSERT INTO stillso_log SELECT space, position, envelope, CASE WHEN {_ZEROED} THEN NULL ELSE payload END"
    f" FROM stillso_old_log WHERE NOT {_DROPPED} ORDER BY rowid",
    "DROP TABLE stillso_old_log",
    f"UPDATE stillso_side SET value = CAST(0 AS BLOB) WHERE {_COUNTER}",
)
# A rewrite takes time in step with the database, so it waits until it frees a fixed share of it.
_WORTHWHILE_SHARE = 1 / 8
_WORTHWHILE_BYTES = 64 * 1024


def read(db: sqlite3.Connection, space: str, after: int, until: int) -> tuple[bytes | None, list[Row]]:
    found = db.execute(_READ, (after, until, space)).fetchall()
    return (found[0][0] if found else None), [row[1:] for row in found if row[1] is not None]


def get(db: sqlite3.Connection, space: str, first: str, last: str, limit: int) -> list[tuple[str, bytes]]:
    return db.execute(_GET, (space, first, last, limit)).fetchall()


def spaces(db: sqlite3.Connection, after: str, due: int | None, limit: int) -> list[tuple[str, bytes]]:
    return db.execute(_SPACES, (after, due, due, limit)).fetchall()


def commit(db: sqlite3.Connection, space: str, change: StoreChange) -> bool:
    """Applies a change, inside the caller's transaction."""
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
    erased = [(position,) for position in change["erase"]]
    for statement, items in (
        ("INSERT INTO stillso_log (space, position, envelope, payload) VALUES (?, ?, ?, ?)", change["rows"]),
        (_COUNT_ERASED, erased),
        (_ERASE, erased),
        ("DELETE FROM stillso_side WHERE space = ? AND key BETWEEN ? AND ?", change["remove"]),
        ("INSERT OR REPLACE INTO stillso_side (space, key, value) VALUES (?, ?, ?)", change["put"]),
    ):
        if items:
            db.executemany(statement, [(number, *item) for item in items])
    return True


def remove_zeros(db: sqlite3.Connection, used_bytes: int) -> bool:
    """Rewrites the log, inside the caller's transaction, if erasures have zeroed enough of it. Says whether it did."""
    query = f"SELECT CAST(value AS INTEGER) FROM stillso_side WHERE {_COUNTER}"
    if db.execute(query).fetchone() is None:
        db.execute(_START_COUNT)
    (zeroed_bytes,) = db.execute(query).fetchone()
    if zeroed_bytes < max(used_bytes * _WORTHWHILE_SHARE, _WORTHWHILE_BYTES):
        return False
    for statement in _REWRITE_LOG:
        db.execute(statement)
    return True
