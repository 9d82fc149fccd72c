// The store kit on each store that runs in Node, and on stores that are broken on purpose.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import pg from "pg";
import { PostgresStore } from "../src/postgres.ts";
import { SqliteStore } from "../src/sqlite.ts";
import { InMemoryStore } from "../src/stores/in-memory.ts";
import { checkStore } from "../src/testing.ts";
import { scratchFile, scratchPostgres } from "./support/scratch.ts";

test("the in-memory store keeps the contract", async () => {
  const store = new InMemoryStore();
  await checkStore(() => store);
});

test("the SQLite store keeps the contract", async (t) => {
  const path = scratchFile(t);
  await checkStore(() => new SqliteStore(path));
});

test("the PostgreSQL store keeps the contract", async () => {
  const url = await scratchPostgres();
  await checkStore(() => new PostgresStore(url));
});

test("a caller's pool of one connection is enough, and is left open and without session state", async () => {
  const pool = new pg.Pool({ connectionString: await scratchPostgres(), max: 1 });
  await checkStore(() => new PostgresStore(pool));
  const { rows } = await pool.query(`
    SELECT name FROM pg_prepared_statements UNION ALL SELECT name FROM pg_settings WHERE source = 'session'
    UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()`);
  await pool.end();
  assert.deepEqual(rows, []);
});

test("the tables that the docs give for CockroachDB keep the contract on PostgreSQL, with its wider integers", async () => {
  const page = readFileSync(new URL("../../docs/scale.md", import.meta.url), "utf8");
  const pool = new pg.Pool({ connectionString: await scratchPostgres() });
  await pool.query(/```sql\n(CREATE TABLE.*?)```/s.exec(page)[1]);
  await checkStore(() => new PostgresStore(pool));
  await pool.end();
});

test("many workers may be the first to use a database", async () => {
  const url = await scratchPostgres();
  const stores = Array.from({ length: 6 }, () => new PostgresStore(url));
  for (const found of await Promise.all(stores.map((store) => store.read("a", 0, 1)))) {
    assert.deepEqual(found, [null, []]);
  }
  await Promise.all(stores.map((store) => store.close()));
});

const BREAKAGES = {
  "erasure takes payloads": () => ({ erase: [] }),
  "clearing empties one space": () => ({ clear: false }),
  "side values are removed": () => ({ remove: [] }),
  "by when they are due": () => ({ due: null }),
  "exactly one wins": (head) => ({ expected: head }),
};

for (const [rule, breakage] of Object.entries(BREAKAGES)) {
  test(`the kit catches a store that breaks "${rule}"`, async () => {
    const store = new InMemoryStore();
    const commit = store.commit.bind(store);
    store.commit = (space, change) => commit(space, { ...change, ...breakage(store.read(space, 0, 0)[0]) });
    await assert.rejects(
      checkStore(() => store),
      new RegExp(rule),
    );
  });
}
