// Which statements make a commit on PostgreSQL. Their text is in codegen/sql/postgres.sql.

import * as sql from "../generated/postgres.ts";
import type { StoreChange } from "./contract.ts";

export type Statement = [text: string, ...values: unknown[]];

const ROWS_PER_STATEMENT = 2000;
/** A few values may be large ones, which an array would spell out in hexadecimal. */
const FEW_VALUES = 8;

/** Returns a commit's statements. The first swaps the head, and the rest run only if it returns a row. */
export function commit(space: string, change: StoreChange): [Statement, ...Statement[]] {
  const { rows, expected } = change;
  const head = [space, change.head, change.due];
  if (!expected) return [[sql.CREATE_HEAD, ...head], ...effects(space, change)];
  const appendsOnly = !(change.clear || change.erase.length || change.remove.length || change.put.length);
  if (appendsOnly && rows.length === 1) return [[sql.SWAP_AND_APPEND_ONE, ...head, expected, ...rows.flat()]];
  if (appendsOnly && rows.length > 1 && rows.length <= ROWS_PER_STATEMENT) {
    return [[sql.SWAP_AND_APPEND, ...head, expected, ...columns(rows)]];
  }
  return [[sql.SWAP_HEAD, ...head, expected], ...effects(space, change)];
}

function* effects(space: string, change: StoreChange): Generator<Statement> {
  if (change.clear) for (const statement of sql.CLEAR) yield [statement, space];
  for (let start = 0; start < change.rows.length; start += ROWS_PER_STATEMENT) {
    yield [sql.APPEND, space, ...columns(change.rows.slice(start, start + ROWS_PER_STATEMENT))];
  }
  if (change.erase.length) yield [sql.ERASE, space, change.erase];
  if (change.remove.length) yield [sql.REMOVE, space, ...columns(change.remove)];
  if (change.put.length <= FEW_VALUES) {
    for (const entry of change.put) yield [sql.PUT, space, ...entry];
    return;
  }
  for (let start = 0; start < change.put.length; start += ROWS_PER_STATEMENT) {
    yield [sql.PUT_MANY, space, ...columns(change.put.slice(start, start + ROWS_PER_STATEMENT))];
  }
}

function columns(rows: unknown[][]): unknown[][] {
  return (rows[0] ?? []).map((_, column) => rows.map((row) => row[column]));
}
