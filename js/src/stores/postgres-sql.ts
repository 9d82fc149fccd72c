// The statements of the PostgreSQL store, on the same tables as the pip package's. None leaves session state.

import type { StoreChange } from "./contract.ts";

export type Statement = [text: string, ...values: unknown[]];

const ROWS_PER_STATEMENT = 2000;

export const HAS_TABLES: Statement = ["SELECT 1 WHERE to_regclass('stillso_side') IS NOT NULL"];
export const CREATE_TABLES: [Statement, ...Statement[]] = [
  ["SELECT pg_advisory_xact_lock(1398033491)"],
  [`CREATE TABLE IF NOT EXISTS stillso_spaces (name text COLLATE "C" PRIMARY KEY, head bytea NOT NULL, due bigint)`],
  [
    `CREATE TABLE IF NOT EXISTS stillso_log (space text COLLATE "C" NOT NULL, position integer NOT NULL,
      envelope bytea NOT NULL, payload bytea, PRIMARY KEY (space, position))`,
  ],
  [
    `CREATE TABLE IF NOT EXISTS stillso_side (space text COLLATE "C" NOT NULL, key text COLLATE "C" NOT NULL,
      value bytea NOT NULL, PRIMARY KEY (space, key))`,
  ],
];

// The head comes as a row of its own, at position 0, so that it is sent once.
export const READ = `
  SELECT 0 AS position, head, NULL FROM stillso_spaces WHERE name = $1 UNION ALL
  SELECT position, envelope, payload FROM stillso_log
  WHERE space = $1 AND position > $2::bigint AND position <= $3::bigint ORDER BY position`;
export const GET = `
  SELECT key, value FROM stillso_side WHERE space = $1 AND key BETWEEN $2 AND $3 ORDER BY key LIMIT $4`;
export const SPACES = `
  SELECT name, head FROM stillso_spaces WHERE name > $1 AND ($2::bigint IS NULL OR due <= $2) ORDER BY name LIMIT $3`;

const CREATE_HEAD = "INSERT INTO stillso_spaces VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING name";
const SWAP_HEAD = "UPDATE stillso_spaces SET head = $2, due = $3 WHERE name = $1 AND head = $4 RETURNING name";
const SWAP_AND_APPEND = `
  WITH swapped AS (${SWAP_HEAD}),
  added AS (INSERT INTO stillso_log SELECT name, r.* FROM swapped, unnest($5::int[], $6::bytea[], $7::bytea[]) r)
  SELECT 1 FROM swapped`;
const APPEND = "INSERT INTO stillso_log SELECT $1, r.* FROM unnest($2::int[], $3::bytea[], $4::bytea[]) r";
const ERASE = "UPDATE stillso_log SET payload = NULL WHERE space = $1 AND position = ANY($2::int[])";
const REMOVE = `
  DELETE FROM stillso_side USING unnest($2::text[], $3::text[]) r (first, last)
  WHERE space = $1 AND key BETWEEN r.first AND r.last`;
const PUT =
  "INSERT INTO stillso_side VALUES ($1, $2, $3) ON CONFLICT (space, key) DO UPDATE SET value = excluded.value";

/** Returns a commit's statements. The first swaps the head, and the rest run only if it returns a row. */
export function commit(space: string, change: StoreChange): [Statement, ...Statement[]] {
  const { rows, expected } = change;
  const head = [space, change.head, change.due];
  if (!expected) return [[CREATE_HEAD, ...head], ...effects(space, change)];
  const appendsOnly = !(change.clear || change.erase.length || change.remove.length || change.put.length);
  if (appendsOnly && rows.length > 0 && rows.length <= ROWS_PER_STATEMENT) {
    return [[SWAP_AND_APPEND, ...head, expected, ...columns(rows)]];
  }
  return [[SWAP_HEAD, ...head, expected], ...effects(space, change)];
}

function* effects(space: string, change: StoreChange): Generator<Statement> {
  if (change.clear) {
    yield ["DELETE FROM stillso_log WHERE space = $1", space];
    yield ["DELETE FROM stillso_side WHERE space = $1", space];
  }
  for (let start = 0; start < change.rows.length; start += ROWS_PER_STATEMENT) {
    yield [APPEND, space, ...columns(change.rows.slice(start, start + ROWS_PER_STATEMENT))];
  }
  if (change.erase.length) yield [ERASE, space, change.erase];
  if (change.remove.length) yield [REMOVE, space, ...columns(change.remove)];
  for (const entry of change.put) yield [PUT, space, ...entry];
}

function columns(rows: unknown[][]): unknown[][] {
  return (rows[0] ?? []).map((_, column) => rows.map((row) => row[column]));
}
