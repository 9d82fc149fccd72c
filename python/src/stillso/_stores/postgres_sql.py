"""Which statements make a commit on PostgreSQL, and what its faults mean. Their text is in codegen/sql/postgres.sql."""

from collections.abc import Iterator, Sequence
from typing import Any

import psycopg

from .._errors import StoreError
from .._generated import postgres as sql
from .contract import Found, Row, StoreChange

Statement = tuple[bytes, Sequence[object]]

_ROWS_PER_STATEMENT = 2000
# A few values may be large ones, which an array would spell out in hexadecimal.
_FEW_VALUES = 8

HAS_TABLES: Statement = (sql.HAS_TABLES, ())
CREATE_TABLES: list[Statement] = [(statement, ()) for statement in sql.CREATE_TABLES]


def head_and_rows(found: list[Any]) -> tuple[bytes | None, list[Row]]:
    """Shapes the result of `READ`."""
    if not found or found[0][0] != 0:
        return None, []
    return found[0][1], found[1:]


def values_and_rows(found: list[Any]) -> Found:
    """Shapes the result of `GET_MANY`."""
    return [(row[0], row[2]) for row in found if row[0] is not None], [row[1:] for row in found if row[0] is None]


def commit(space: str, change: StoreChange) -> list[Statement]:
    """Returns a commit's statements. The first swaps the head, and the rest run only if it returns a row."""
    rows, head = change["rows"], (space, change["head"], change["due"])
    if change["expected"] is None:
        return [(sql.CREATE_HEAD, head), *_effects(space, change)]
    swap = (*head, change["expected"])
    appends_only = not (change["clear"] or change["erase"] or change["remove"] or change["put"])
    if appends_only and len(rows) == 1:
        return [(sql.SWAP_AND_APPEND_ONE, (*swap, *rows[0]))]
    if appends_only and 1 < len(rows) <= _ROWS_PER_STATEMENT:
        return [(sql.SWAP_AND_APPEND, (*swap, *_columns(rows)))]
    return [(sql.SWAP_HEAD, swap), *_effects(space, change)]


def _effects(space: str, change: StoreChange) -> Iterator[Statement]:
    if change["clear"]:
        for statement in sql.CLEAR:
            yield statement, (space,)
    for start in range(0, len(change["rows"]), _ROWS_PER_STATEMENT):
        yield sql.APPEND, (space, *_columns(change["rows"][start : start + _ROWS_PER_STATEMENT]))
    if change["erase"]:
        yield sql.ERASE, (space, change["erase"])
    if change["remove"]:
        yield sql.REMOVE, (space, *_columns(change["remove"]))
    if len(put := change["put"]) <= _FEW_VALUES:
        for key, value in put:
            yield sql.PUT, (space, key, value)
    else:
        for start in range(0, len(put), _ROWS_PER_STATEMENT):
            yield sql.PUT_MANY, (space, *_columns(put[start : start + _ROWS_PER_STATEMENT]))


def _columns(rows: Sequence[tuple[object, ...]]) -> list[list[object]]:
    return [list(column) for column in zip(*rows, strict=True)]


def fault(error: psycopg.Error) -> StoreError:
    """Says whether a fault may pass: a lost connection, a server that is restarting or full, or a lost race."""
    if error.sqlstate:
        passing = error.sqlstate.startswith(("08", "40", "57P0", "53300"))
    else:
        # libpq gives no SQLSTATE for a failure to connect, so a refusal that will not pass is known by its words.
        refused = any(words in str(error) for words in ("authentication failed", "does not exist", "no password"))
        passing = isinstance(error, psycopg.OperationalError) and not refused
    return StoreError(str(error).strip(), retry=passing)
