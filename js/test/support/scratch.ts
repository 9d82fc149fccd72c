// Scratch files and databases, which go when the test ends.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import pg from "pg";

export function scratchFile(t: TestContext, name = "memory.db") {
  const folder = mkdtempSync(join(tmpdir(), "stillso-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, name);
}

/** The URL of an empty schema on the throwaway server, which takes the schema with it. */
export async function scratchPostgres() {
  const server = process.env.STILLSO_TEST_POSTGRES;
  assert(server, "this test needs PostgreSQL: run it through scripts/postgres.sh");
  const schema = `test_${randomUUID().replaceAll("-", "")}`;
  const client = new pg.Client(server);
  await client.connect();
  await client.query(`CREATE SCHEMA ${schema}`);
  await client.end();
  return `${server}?options=-c%20search_path%3D${schema}`;
}
