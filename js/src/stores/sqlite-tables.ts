// The SQLite tables and their statements, the same for a file, a Durable Object and the pip package.

import { type Row, type StoreChange, sameHead } from "./contract.ts";

export type SqlValue = string | number | Uint8Array | null;

/** Runs one statement, and returns its rows as lists of values. */
export type Sql = (statement: string, ...values: SqlValue[]) => SqlValue[][];

const LOG_TABLE =
  "stillso_log (space INTEGER NOT NULL, position INTEGER NOT NULL, envelope BLOB NOT NULL, payload BLOB," +
  " UNIQUE (space, position))";
export const TABLES = [
  "stillso_spaces (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, head BLOB NOT NULL, due INTEGER)",
  LOG_TABLE,
  "stillso_side (space INTEGER NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, UNIQUE (space, key))",
];

// The casts let the engine see, and report, a value that someone has edited into text.
const READ = `
  SELECT CAST(s.head AS BLOB), l.position, CAST(l.envelope AS BLOB), CAST(l.payload AS BLOB)
  FROM stillso_spaces s LEFT JOIN stillso_log l ON l.space = s.id AND l.position > ? AND l.position <= ?
  WHERE s.name = ? ORDER BY l.position`;
const GET = `
  SELECT key, CAST(value AS BLOB) FROM stillso_side
  WHERE space = (SELECT id FROM stillso_spaces WHERE name = ?) AND key BETWEEN ? AND ? ORDER BY key LIMIT ?`;
const SPACES = `
  SELECT name, CAST(head AS BLOB) FROM stillso_spaces WHERE name > ? AND (? IS NULL OR due <= ?) ORDER BY name LIMIT ?`;

// No space has the id 0. Its one side value counts the log's zeroed bytes, from the first scrub on.
const COUNTER = "space = 0 AND key = 'zeroed'";
const ROW_BYTES = "length(envelope) + coalesce(length(payload), 0)";
const DROPPED = "space NOT IN (SELECT id FROM stillso_spaces)";
const ZEROED = "payload = zeroblob(length(payload))";
const START_COUNT = `
  INSERT OR REPLACE INTO stillso_side
  SELECT 0, 'zeroed', CAST(coalesce(sum(CASE WHEN ${DROPPED} THEN ${ROW_BYTES} ELSE length(payload) END), 0) AS BLOB)
  FROM stillso_log WHERE ${DROPPED} OR ${ZEROED}`;

function counting(bytes: string): string {
  const sum = `CAST(value AS INTEGER) + coalesce((${bytes}), 0)`;
  return `UPDATE stillso_side SET value = CAST(${sum} AS BLOB) WHERE ${COUNTER}`;
}

// A log row is only ever overwritten in place. Deleting or resizing one makes SQLite move its neighbours, which leaves
// copies of them in the free part of a page, out of reach of a later erasure.
const ZERO_PAYLOAD = "payload = zeroblob(length(CAST(payload AS BLOB)))";
const COUNT_ERASED = counting("SELECT length(payload) FROM stillso_log WHERE space = ? AND position = ?");
const ERASE = `UPDATE stillso_log SET ${ZERO_PAYLOAD} WHERE space = ? AND position = ? AND payload IS NOT NULL`;
const CLEAR = [
  counting(`SELECT sum(${ROW_BYTES}) FROM stillso_log WHERE space = ?`),
  `UPDATE stillso_log SET envelope = zeroblob(length(CAST(envelope AS BLOB))), ${ZERO_PAYLOAD} WHERE space = ?`,
  "DELETE FROM stillso_side WHERE space = ?",
  "DELETE FROM stillso_spaces WHERE id = ?",
];

// So the zeros go by appending the rest to a new table, which moves nothing. `secure_delete` wipes the old one.
const REWRITE_LOG = [
  "ALTER TABLE stillso_log RENAME TO stillso_old_log",
  `CREATE TABLE ${LOG_TABLE}`,
  `INSERT INTO stillso_log SELECT space, position, envelope, CASE WHEN ${ZEROED} THEN NULL ELSE payload END
   FROM stillso_old_log WHERE NOT ${DROPPED} ORDER BY rowid`,
  "DROP TABLE stillso_old_log",
  `UPDATE stillso_side SET value = CAST(0 AS BLOB) WHERE ${COUNTER}`,
];
// A rewrite takes time in step with the database, so it waits until it frees a fixed share of it.
const WORTHWHILE_SHARE = 1 / 8;
const WORTHWHILE_BYTES = 64 * 1024;

export function read(sql: Sql, space: string, after: number, until: number): [Uint8Array | null, Row[]] {
  const found = sql(READ, after, until, space);
  const rows = found.filter((row) => row[1] !== null).map((row) => row.slice(1));
  return [(found[0]?.[0] ?? null) as Uint8Array | null, rows as Row[]];
}

export function get(sql: Sql, space: string, first: string, last: string, limit: number): [string, Uint8Array][] {
  return sql(GET, space, first, last, limit) as [string, Uint8Array][];
}

export function spaces(sql: Sql, after: string, due: number | null, limit: number): [string, Uint8Array][] {
  return sql(SPACES, after, due, due, limit) as [string, Uint8Array][];
}

/** Applies a change, inside the caller's transaction. */
export function commit(sql: Sql, space: string, change: StoreChange): boolean {
  const [found] = sql("SELECT id, CAST(head AS BLOB) FROM stillso_spaces WHERE name = ?", space);
  let [id, head] = (found ?? [null, null]) as [number | null, Uint8Array | null];
  if (!sameHead(head, change.expected)) return false;
  if (found && change.clear) for (const statement of CLEAR) sql(statement, id);
  if (found && !change.clear) {
    sql("UPDATE stillso_spaces SET head = ?, due = ? WHERE id = ?", change.head, change.due, id);
  } else {
    const insert = "INSERT INTO stillso_spaces (name, head, due) VALUES (?, ?, ?) RETURNING id";
    id = sql(insert, space, change.head, change.due)[0]?.[0] as number;
  }
  for (const row of change.rows) sql("INSERT INTO stillso_log VALUES (?, ?, ?, ?)", id, ...row);
  for (const position of change.erase) {
    sql(COUNT_ERASED, id, position);
    sql(ERASE, id, position);
  }
  for (const range of change.remove) {
    sql("DELETE FROM stillso_side WHERE space = ? AND key BETWEEN ? AND ?", id, ...range);
  }
  for (const entry of change.put) sql("INSERT OR REPLACE INTO stillso_side VALUES (?, ?, ?)", id, ...entry);
  return true;
}

/** Rewrites the log, inside the caller's transaction, if erasures have zeroed enough of it. Says whether it did. */
export function removeZeros(sql: Sql, usedBytes: number): boolean {
  const query = `SELECT CAST(value AS INTEGER) FROM stillso_side WHERE ${COUNTER}`;
  if (sql(query).length === 0) sql(START_COUNT);
  const zeroedBytes = Number(sql(query)[0]?.[0]);
  if (zeroedBytes < Math.max(usedBytes * WORTHWHILE_SHARE, WORTHWHILE_BYTES)) return false;
  for (const statement of REWRITE_LOG) sql(statement);
  return true;
}
