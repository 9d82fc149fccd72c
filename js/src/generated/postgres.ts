// Generated from codegen/sql by `cargo run -p stillso-codegen`. Do not edit.

export const HAS_TABLES = "SELECT 1 WHERE to_regclass('stillso_side') IS NOT NULL";
export const CREATE_TABLES = [
  "SELECT pg_advisory_xact_lock(1398033491)",
  "CREATE TABLE IF NOT EXISTS stillso_spaces (name text COLLATE \"C\" PRIMARY KEY, head bytea NOT NULL, due bigint)",
  "CREATE TABLE IF NOT EXISTS stillso_log (space text COLLATE \"C\" NOT NULL, position integer NOT NULL, envelope bytea NOT NULL, payload bytea, PRIMARY KEY (space, position))",
  "CREATE TABLE IF NOT EXISTS stillso_side (space text COLLATE \"C\" NOT NULL, key text COLLATE \"C\" NOT NULL, value bytea NOT NULL, PRIMARY KEY (space, key))",
] as const;
export const READ = "SELECT 0::int4 AS position, head, NULL::bytea FROM stillso_spaces WHERE name = $1 UNION ALL SELECT position::int4, envelope, payload FROM stillso_log WHERE space = $1 AND position > $2::int8 AND position <= $3::int8 ORDER BY position";
export const GET = "SELECT key, value FROM stillso_side WHERE space = $1 AND key BETWEEN $2 AND $3 ORDER BY key LIMIT $4";
export const GET_MANY = "SELECT key, NULL::int4, value, NULL::bytea FROM stillso_side WHERE space = $1 AND key = ANY($2::text[]) UNION ALL SELECT NULL, position::int4, envelope, payload FROM stillso_log WHERE space = $1 AND position = ANY($3::int4[])";
export const SPACES = "SELECT name, head FROM stillso_spaces WHERE name > $1 AND ($2::int8 IS NULL OR due <= $2::int8) ORDER BY name LIMIT $3";
export const CREATE_HEAD = "INSERT INTO stillso_spaces VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING name";
export const SWAP_HEAD = "UPDATE stillso_spaces SET head = $2, due = $3 WHERE name = $1 AND head = $4 RETURNING name";
export const SWAP_AND_APPEND_ONE = "WITH swapped AS (UPDATE stillso_spaces SET head = $2, due = $3 WHERE name = $1 AND head = $4 RETURNING name), added AS (INSERT INTO stillso_log SELECT name, $5::int4, $6::bytea, $7::bytea FROM swapped RETURNING position) SELECT 1 FROM swapped";
export const SWAP_AND_APPEND = "WITH swapped AS (UPDATE stillso_spaces SET head = $2, due = $3 WHERE name = $1 AND head = $4 RETURNING name), added AS ( INSERT INTO stillso_log SELECT name, r.position, r.envelope, r.payload FROM swapped, unnest($5::int4[], $6::bytea[], $7::bytea[]) AS r (position, envelope, payload) RETURNING position ) SELECT 1 FROM swapped";
export const CLEAR = [
  "DELETE FROM stillso_log WHERE space = $1",
  "DELETE FROM stillso_side WHERE space = $1",
] as const;
export const APPEND = "INSERT INTO stillso_log SELECT $1::text, r.position, r.envelope, r.payload FROM unnest($2::int4[], $3::bytea[], $4::bytea[]) AS r (position, envelope, payload)";
export const ERASE = "UPDATE stillso_log SET payload = NULL WHERE space = $1 AND position = ANY($2::int4[])";
export const REMOVE = "DELETE FROM stillso_side USING unnest($2::text[], $3::text[]) AS r (first_key, last_key) WHERE space = $1 AND key BETWEEN r.first_key AND r.last_key";
export const PUT = "INSERT INTO stillso_side VALUES ($1, $2, $3) ON CONFLICT (space, key) DO UPDATE SET value = excluded.value";
export const PUT_MANY = "INSERT INTO stillso_side SELECT $1, * FROM unnest($2::text[], $3::bytea[]) ON CONFLICT (space, key) DO UPDATE SET value = excluded.value";
