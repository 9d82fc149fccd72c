"""Generated from codegen/sql by `cargo run -p stillso-codegen`. Do not edit."""

CREATE_TABLES = (
    "CREATE TABLE IF NOT EXISTS stillso_spaces (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, head BLOB NOT NULL, due INTEGER)",
    "CREATE TABLE IF NOT EXISTS stillso_log (space INTEGER NOT NULL, position INTEGER NOT NULL, envelope BLOB NOT NULL, payload BLOB, UNIQUE (space, position))",
    "CREATE TABLE IF NOT EXISTS stillso_side (space INTEGER NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, UNIQUE (space, key))",
)
READ = "SELECT CAST(s.head AS BLOB), l.position, CAST(l.envelope AS BLOB), CAST(l.payload AS BLOB) FROM stillso_spaces s LEFT JOIN stillso_log l ON l.space = s.id AND l.position > ? AND l.position <= ? WHERE s.name = ? ORDER BY l.position"
GET = "SELECT key, CAST(value AS BLOB) FROM stillso_side WHERE space = (SELECT id FROM stillso_spaces WHERE name = ?) AND key BETWEEN ? AND ? ORDER BY key LIMIT ?"
GET_VALUES = "SELECT key, CAST(value AS BLOB) FROM stillso_side WHERE space = (SELECT id FROM stillso_spaces WHERE name = ?) AND key IN (SELECT wanted.value FROM json_each(?) wanted)"
GET_ROWS = "SELECT position, CAST(envelope AS BLOB), CAST(payload AS BLOB) FROM stillso_log WHERE space = (SELECT id FROM stillso_spaces WHERE name = ?) AND position IN (SELECT value FROM json_each(?))"
SPACES = "SELECT name, CAST(head AS BLOB) FROM stillso_spaces WHERE name > ? AND (? IS NULL OR due <= ?) ORDER BY name LIMIT ?"
FIND_HEAD = "SELECT id, CAST(head AS BLOB) FROM stillso_spaces WHERE name = ?"
CREATE_HEAD = "INSERT INTO stillso_spaces (name, head, due) VALUES (?, ?, ?)"
SET_HEAD = "UPDATE stillso_spaces SET head = ?, due = ? WHERE id = ?"
CLEAR = (
    "UPDATE stillso_side SET value = CAST(CAST(value AS INTEGER) + coalesce( (SELECT sum(length(envelope) + coalesce(length(payload), 0)) FROM stillso_log WHERE space = ?), 0) AS BLOB) WHERE space = 0 AND key = 'zeroed'",
    "UPDATE stillso_log SET envelope = zeroblob(length(CAST(envelope AS BLOB))), payload = zeroblob(length(CAST(payload AS BLOB))) WHERE space = ?",
    "DELETE FROM stillso_side WHERE space = ?",
    "DELETE FROM stillso_spaces WHERE id = ?",
)
APPEND = "INSERT INTO stillso_log (space, position, envelope, payload) VALUES (?, ?, ?, ?)"
COUNT_ERASED = "UPDATE stillso_side SET value = CAST(CAST(value AS INTEGER) + coalesce( (SELECT length(payload) FROM stillso_log WHERE space = ? AND position = ?), 0) AS BLOB) WHERE space = 0 AND key = 'zeroed'"
ERASE = "UPDATE stillso_log SET payload = zeroblob(length(CAST(payload AS BLOB))) WHERE space = ? AND position = ? AND payload IS NOT NULL"
REMOVE = "DELETE FROM stillso_side WHERE space = ? AND key BETWEEN ? AND ?"
PUT = "INSERT OR REPLACE INTO stillso_side (space, key, value) VALUES (?, ?, ?)"
ZEROED_BYTES = "SELECT CAST(value AS INTEGER) FROM stillso_side WHERE space = 0 AND key = 'zeroed'"
START_COUNT = "INSERT OR REPLACE INTO stillso_side SELECT 0, 'zeroed', CAST(coalesce(sum( CASE WHEN space NOT IN (SELECT id FROM stillso_spaces) THEN length(envelope) + coalesce(length(payload), 0) ELSE length(payload) END), 0) AS BLOB) FROM stillso_log WHERE space NOT IN (SELECT id FROM stillso_spaces) OR payload = zeroblob(length(payload))"
REWRITE_LOG = (
    "ALTER TABLE stillso_log RENAME TO stillso_old_log",
    "CREATE TABLE stillso_log (space INTEGER NOT NULL, position INTEGER NOT NULL, envelope BLOB NOT NULL, payload BLOB, UNIQUE (space, position))",
    "INSERT INTO stillso_log SELECT space, position, envelope, CASE WHEN payload = zeroblob(length(payload)) THEN NULL ELSE payload END FROM stillso_old_log WHERE EXISTS (SELECT 1 FROM stillso_spaces WHERE id = space) ORDER BY rowid",
    "DROP TABLE stillso_old_log",
    "UPDATE stillso_side SET value = CAST(0 AS BLOB) WHERE space = 0 AND key = 'zeroed'",
)
