// The SQLite tables and their statements, the same for a file, a Durable Object and the pip package.

import { type Row, type StoreChange, sameHead } from "./contract.ts";

export type SqlValue = string | number | Uint8Array | null;

/** Runs one statement, and returns its rows as lists of values. */
export type Sql = (statement: string, ...values: SqlValue[]) => SqlValue[][];

export const TABLES = [
  "stillso_spaces (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, head BLOB NOT NULL, due INTEGER)",
  "stillso_log (space INTEGER NOT NULL, position INTEGER NOT NULL, envelope BLOB NOT NULL, payload BLOB," +
    " UNIQUE (space, position))",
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

// A log row is only ever overwritten in place. Deleting or resizing one makes SQLite move its neighbours, which leaves
// copies of them in the free part of a page, out of reach of a later erasure.
const ZERO_PAYLOAD = "payload = zeroblob(length(CAST(payload AS BLOB)))";
const ERASE = `UPDATE stillso_log SET ${ZERO_PAYLOAD} WHERE space = ? AND position = ? AND payload IS NOT NULL`;
const CLEAR = [
  `UPDATE stillso_log SET envelope = zeroblob(length(CAST(envelope AS BLOB))), ${ZERO_PAYLOAD} WHERE space = ?`,
  "DELETE FROM stillso_side WHERE space = ?",
  "DELETE FROM stillso_spaces WHERE id = ?",
];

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
  for (const position of change.erase) sql(ERASE, id, position);
  for (const range of change.remove) {
    sql("DELETE FROM stillso_side WHERE space = ? AND key BETWEEN ? AND ?", id, ...range);
  }
  for (const entry of change.put) sql("INSERT OR REPLACE INTO stillso_side VALUES (?, ?, ?)", id, ...entry);
  return true;
}
