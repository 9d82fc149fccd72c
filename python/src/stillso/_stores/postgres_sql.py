"""The statements of both PostgreSQL stores, on the same tables as the npm package's. None leaves session state."""

from collections.abc import Iterator, Sequence
from typing import Any

import psycopg

from .._errors import StoreError
from .contract import Row, StoreChange

Statement = tuple[bytes, Sequence[object]]

_ROWS_PER_STATEMENT = 2000

HAS_TABLES: Statement = (b"SELECT 1 WHERE to_regclass('stillso_side') IS NOT NULL", ())
CREATE_TABLES: list[Statement] = [
    (b"SELECT pg_advisory_xact_lock(1398033491)", ()),
    (
        b'CREATE TABLE IF NOT EXISTS stillso_spaces (name text COLLATE "C" PRIMARY KEY, head bytea NOT NULL,'
        b" due bigint)",
        (),
    ),
    (
        b'CREATE TABLE IF NOT EXISTS stillso_log (space text COLLATE "C" NOT NULL, position integer NOT NULL,'
        b" envelope bytea NOT NULL, payload bytea, PRIMARY KEY (space, position))",
        (),
    ),
    (
        b'CREATE TABLE IF NOT EXISTS stillso_side (space text COLLATE "C" NOT NULL, key text COLLATE "C" NOT NULL,'
        b" value bytea NOT NULL, PRIMARY KEY (space, key))",
        (),
    ),
]

READ = b"""
SELECT s.head, l.position, l.envelope, l.payload FROM stillso_spaces s
LEFT JOIN stillso_log l ON l.space = $1 AND l.position > $2 AND l.position <= $3 WHERE s.name = $1 ORDER BY l.position
"""
GET = b"SELECT key, value FROM stillso_side WHERE space = $1 AND key BETWEEN $2 AND $3 ORDER BY key LIMIT $4"
SPACES = b"""
SELECT name, head FROM stillso_spaces WHERE name > $1 AND ($2::bigint IS NULL OR due <= $2) ORDER BY name LIMIT $3
"""

_CREATE_HEAD = b"INSERT INTO stillso_spaces VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING name"
_SWAP_HEAD = b"UPDATE stillso_spaces SET head = $2, due = $3 WHERE name = $1 AND head = $4 RETURNING name"
_SWAP_AND_APPEND = (
    b"""
WITH swapped AS (%s), added AS (INSERT INTO stillso_log SELECT name, $5::int, $6::bytea, $7::bytea FROM swapped)
SELECT 1 FROM swapped
"""
    % _SWAP_HEAD
)
_SWAP_AND_APPEND_MANY = (
    b"""
WITH swapped AS (%s),
added AS (INSERT INTO stillso_log SELECT name, r.* FROM swapped, unnest($5::int[], $6::bytea[], $7::bytea[]) r)
SELECT 1 FROM swapped
"""
    % _SWAP_HEAD
)
_APPEND = b"INSERT INTO stillso_log SELECT $1, r.* FROM unnest($2::int[], $3::bytea[], $4::bytea[]) r"
_ERASE = b"UPDATE stillso_log SET payload = NULL WHERE space = $1 AND position = ANY($2::int[])"
_REMOVE = b"""
DELETE FROM stillso_side USING unnest($2::text[], $3::text[]) r (first, last)
WHERE space = $1 AND key BETWEEN r.first AND r.last
"""
_PUT = b"INSERT INTO stillso_side VALUES ($1, $2, $3) ON CONFLICT (space, key) DO UPDATE SET value = excluded.value"


def head_and_rows(found: list[Any]) -> tuple[bytes | None, list[Row]]:
    """Shapes the result of `READ`."""
    return (found[0][0] if found else None), [row[1:] for row in found if row[1] is not None]


def commit(space: str, change: StoreChange) -> list[Statement]:
    """Returns a commit's statements. The first swaps the head, and the rest run only if it returns a row."""
    rows, head = change["rows"], (space, change["head"], change["due"])
    if change["expected"] is None:
        return [(_CREATE_HEAD, head), *_effects(space, change)]
    swap = (*head, change["expected"])
    appends_only = not (change["clear"] or change["erase"] or change["remove"] or change["put"])
    if appends_only and len(rows) == 1:
        return [(_SWAP_AND_APPEND, (*swap, *rows[0]))]
    if appends_only and 1 < len(rows) <= _ROWS_PER_STATEMENT:
        return [(_SWAP_AND_APPEND_MANY, (*swap, *_columns(rows)))]
    return [(_SWAP_HEAD, swap), *_effects(space, change)]


def _effects(space: str, change: StoreChange) -> Iterator[Statement]:
    if change["clear"]:
        yield b"DELETE FROM stillso_log WHERE space = $1", (space,)
        yield b"DELETE FROM stillso_side WHERE space = $1", (space,)
    for start in range(0, len(change["rows"]), _ROWS_PER_STATEMENT):
        yield _APPEND, (space, *_columns(change["rows"][start : start + _ROWS_PER_STATEMENT]))
    if change["erase"]:
        yield _ERASE, (space, change["erase"])
    if change["remove"]:
        yield _REMOVE, (space, *_columns(change["remove"]))
    for key, value in change["put"]:
        yield _PUT, (space, key, value)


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
