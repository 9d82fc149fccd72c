// A store's work on the SQLite tables, for a file and a Durable Object. The statements are in codegen/sql/sqlite.sql.

import * as statements from "../generated/sqlite.ts";
import { type Row, type StoreChange, sameHead } from "./contract.ts";

export type SqlValue = string | number | Uint8Array | null;

/** Runs one statement, and returns its rows as lists of values. */
export type Sql = (statement: string, ...values: SqlValue[]) => SqlValue[][];

// A rewrite takes time in step with the database, so it waits until it frees a fixed share of it.
const WORTHWHILE_SHARE = 1 / 8;
const WORTHWHILE_BYTES = 64 * 1024;

export function read(sql: Sql, space: string, after: number, until: number): [Uint8Array | null, Row[]] {
  const found = sql(statements.READ, after, until, space);
  const rows = found.filter((row) => row[1] !== null).map((row) => row.slice(1));
  return [(found[0]?.[0] ?? null) as Uint8Array | null, rows as Row[]];
}

export function get(sql: Sql, space: string, first: string, last: string, limit: number): [string, Uint8Array][] {
  return sql(statements.GET, space, first, last, limit) as [string, Uint8Array][];
}

export function getMany(sql: Sql, space: string, keys: string[], positions: number[]): [[string, Uint8Array][], Row[]] {
  const values = keys.length ? sql(statements.GET_VALUES, space, JSON.stringify(keys)) : [];
  const rows = positions.length ? sql(statements.GET_ROWS, space, JSON.stringify(positions)) : [];
  return [values as [string, Uint8Array][], rows as Row[]];
}

export function spaces(sql: Sql, after: string, due: number | null, limit: number): [string, Uint8Array][] {
  return sql(statements.SPACES, after, due, due, limit) as [string, Uint8Array][];
}

/** Applies a change, inside the caller's transaction. */
export function commit(sql: Sql, space: string, change: StoreChange): boolean {
  const [found] = sql(statements.FIND_HEAD, space);
  let [id, head] = (found ?? [null, null]) as [number | null, Uint8Array | null];
  if (!sameHead(head, change.expected)) return false;
  if (found && change.clear) for (const statement of statements.CLEAR) sql(statement, id);
  if (found && !change.clear) {
    sql(statements.SET_HEAD, change.head, change.due, id);
  } else {
    sql(statements.CREATE_HEAD, space, change.head, change.due);
    id = sql(statements.FIND_HEAD, space)[0]?.[0] as number;
  }
  for (const row of change.rows) sql(statements.APPEND, id, ...row);
  for (const position of change.erase) {
    sql(statements.COUNT_ERASED, id, position);
    sql(statements.ERASE, id, position);
  }
  for (const range of change.remove) {
    sql(statements.REMOVE, id, ...range);
  }
  for (const entry of change.put) sql(statements.PUT, id, ...entry);
  return true;
}

/** Rewrites the log, inside the caller's transaction, if erasures have zeroed enough of it. Says whether it did. */
export function removeZeros(sql: Sql, usedBytes: number): boolean {
  if (sql(statements.ZEROED_BYTES).length === 0) sql(statements.START_COUNT);
  const zeroedBytes = Number(sql(statements.ZEROED_BYTES)[0]?.[0]);
  if (zeroedBytes < Math.max(usedBytes * WORTHWHILE_SHARE, WORTHWHILE_BYTES)) return false;
  for (const statement of statements.REWRITE_LOG) sql(statement);
  return true;
}
