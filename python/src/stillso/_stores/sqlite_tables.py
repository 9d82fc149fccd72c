"""A store's work on the SQLite tables. The statements are in codegen/sql/sqlite.sql."""

import json
import sqlite3

from .._generated import sqlite as sql
from .contract import Found, Row, StoreChange

# A rewrite takes time in step with the database, so it waits until it frees a fixed share of it.
_WORTHWHILE_SHARE = 1 / 8
_WORTHWHILE_BYTES = 64 * 1024


def read(db: sqlite3.Connection, space: str, after: int, until: int) -> tuple[bytes | None, list[Row]]:
    found = db.execute(sql.READ, (after, until, space)).fetchall()
    return (found[0][0] if found else None), [row[1:] for row in found if row[1] is not None]


def get(db: sqlite3.Connection, space: str, first: str, last: str, limit: int) -> list[tuple[str, bytes]]:
    return db.execute(sql.GET, (space, first, last, limit)).fetchall()


def get_many(db: sqlite3.Connection, space: str, keys: list[str], positions: list[int]) -> Found:
    values = db.execute(sql.GET_VALUES, (space, json.dumps(keys))).fetchall() if keys else []
    return values, db.execute(sql.GET_ROWS, (space, json.dumps(positions))).fetchall() if positions else []


def spaces(db: sqlite3.Connection, after: str, due: int | None, limit: int) -> list[tuple[str, bytes]]:
    return db.execute(sql.SPACES, (after, due, due, limit)).fetchall()


def commit(db: sqlite3.Connection, space: str, change: StoreChange) -> bool:
    """Applies a change, inside the caller's transaction."""
    found = db.execute(sql.FIND_HEAD, (space,)).fetchone()
    number, head = found or (None, None)
    if head != change["expected"]:
        return False
    if found and change["clear"]:
        for statement in sql.CLEAR:
            db.execute(statement, (number,))
    if found and not change["clear"]:
        db.execute(sql.SET_HEAD, (change["head"], change["due"], number))
    else:
        values = (space, change["head"], change["due"])
        number = db.execute(sql.CREATE_HEAD, values).lastrowid
    erased = [(position,) for position in change["erase"]]
    for statement, items in (
        (sql.APPEND, change["rows"]),
        (sql.COUNT_ERASED, erased),
        (sql.ERASE, erased),
        (sql.REMOVE, change["remove"]),
        (sql.PUT, change["put"]),
    ):
        if items:
            db.executemany(statement, [(number, *item) for item in items])
    return True


def remove_zeros(db: sqlite3.Connection, used_bytes: int) -> bool:
    """Rewrites the log, inside the caller's transaction, if erasures have zeroed enough of it. Says whether it did."""
    if db.execute(sql.ZEROED_BYTES).fetchone() is None:
        db.execute(sql.START_COUNT)
    (zeroed_bytes,) = db.execute(sql.ZEROED_BYTES).fetchone()
    if zeroed_bytes < max(used_bytes * _WORTHWHILE_SHARE, _WORTHWHILE_BYTES):
        return False
    for statement in sql.REWRITE_LOG:
        db.execute(statement)
    return True
