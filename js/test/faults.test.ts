// Faults around real stores. Each gives a clear error or none, and loses no acknowledged write.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import Database from "better-sqlite3";
import { InMemoryStore, Memory, StoreError } from "../src/index.ts";
import { scratchFile, scratchPostgres } from "./support/scratch.ts";

const run = promisify(execFile);
const WRITER = fileURLToPath(new URL("support/writer.mjs", import.meta.url));
const lines = (text) => text.split("\n").slice(0, -1);

async function storedIds(target) {
  await using memory = await Memory.open(target);
  assert.deepEqual((await memory.verifyStore()).problems, []);
  return (await memory.list({ limit: 10_000 })).records.map(({ id }) => id).sort();
}

function edit(path, statements) {
  new Database(path).exec(statements).close();
}

for (const [name, scratch] of Object.entries({ SQLite: scratchFile, PostgreSQL: scratchPostgres })) {
  test(`processes that create and write one ${name} store at once lose nothing`, async (t) => {
    const target = await scratch(t);
    const done = await Promise.all(["a", "b", "c"].map((writer) => run("node", [WRITER, target, writer, "60"])));
    assert.equal(done.map(({ stderr }) => stderr).join(""), "");
    assert.equal((await storedIds(target)).length, 180);
  });
}

test("threads that write one SQLite file at once lose nothing", async (t) => {
  const path = scratchFile(t);
  const code = `import(${JSON.stringify(new URL("../dist/index.js", import.meta.url))}).then(async ({ Memory }) => {
    const memory = await Memory.open(${JSON.stringify(path)});
    for (let count = 0; count < 40; count++) await memory.remember("a note");
    await memory.close();
  })`;
  await Promise.all([1, 2, 3].map(() => once(new Worker(code, { eval: true, execArgv: [] }), "exit")));
  assert.equal((await storedIds(path)).length, 120);
});

test("kill -9 in mid-write", async (t) => {
  const path = scratchFile(t);
  let printed = "";
  for (const name of ["a", "b", "c"]) {
    const writer = spawn("node", [WRITER, path, name, "3000"]);
    writer.stdout.on("data", (chunk) => {
      printed += chunk;
      if (printed.includes(`${name}-20\n`)) writer.kill("SIGKILL");
    });
    assert.deepEqual(await once(writer, "close"), [null, "SIGKILL"]);
  }
  const stored = await storedIds(path);
  for (const id of lines(printed)) assert(stored.includes(id), id);
});

test("a disk that takes no more", async (t) => {
  const path = scratchFile(t);
  const { stdout, stderr } = await run("bash", ["-c", 'ulimit -f 300; exec node "$@"', "-", WRITER, path, "a", "3000"]);
  assert.match(stderr, /^storage: .*(disk I\/O error|full)/);
  assert(lines(stdout).length > 0);
  assert.deepEqual(await storedIds(path), lines(stdout).sort());
});

test("a read-only file", async (t) => {
  const path = scratchFile(t);
  await run("node", [WRITER, path, "a", "1"]);
  chmodSync(path, 0o444);
  chmodSync(dirname(path), 0o777);
  // Root may write to any file.
  const user = process.getuid() === 0 ? ["65534"] : [];
  assert.match((await run("node", [WRITER, path, "b", "1", ...user])).stderr, /^storage: .*readonly/);
  assert.deepEqual(await storedIds(path), ["a-0"]);
});

test("a file that is not ours, or is newer, is refused untouched", async (t) => {
  const makers = [
    ["corrupt", (path) => writeFileSync(path, "x")],
    ["corrupt", (path) => writeFileSync(path, "name,price\n".repeat(100))],
    ["corrupt", (path) => edit(path, "CREATE TABLE todos (text)")],
    ["corrupt", (path) => edit(path, "PRAGMA journal_mode = WAL; CREATE TABLE todos (text)")],
    ["newer_format", (path) => storedIds(path).then(() => edit(path, "PRAGMA user_version = 2"))],
  ];
  for (const [code, make] of makers) {
    const path = scratchFile(t);
    await make(path);
    const before = readFileSync(path);
    await assert.rejects(Memory.open(path), { code, message: /memory\.db/ });
    assert.deepEqual([readFileSync(path), readdirSync(dirname(path))], [before, ["memory.db"]]);
  }
});

test("a path that cannot be a file is named", async (t) => {
  const path = scratchFile(t);
  await assert.rejects(Memory.open(dirname(path)), { code: "storage", message: /is a folder/ });
  await assert.rejects(Memory.open(`${path}/inner.db`), { code: "storage", message: /does not exist/ });
});

test("a file that is removed while open takes no more writes", async (t) => {
  const path = scratchFile(t);
  await using memory = await Memory.open(path);
  rmSync(path);
  await assert.rejects(memory.remember("a note"), { code: "corrupt" });
});

test("waiting for another connection's lock leaves the event loop free", async (t) => {
  const path = scratchFile(t);
  await using memory = await Memory.open(path);
  const other = new Database(path).exec("BEGIN IMMEDIATE");
  const writing = memory.remember("a note");
  await sleep(50);
  other.exec("COMMIT").close();
  assert.equal((await writing).effect, "added");
});

test("an edited row is found, and repaired", async (t) => {
  const path = scratchFile(t);
  await run("node", [WRITER, path, "a", "3"]);
  edit(path, "UPDATE stillso_log SET payload = replace(payload, 'note 1', 'note 9')");
  await using memory = await Memory.open(path);
  assert.equal((await memory.verifyStore()).problems[0].code, "edited");
  await memory.repair();
  assert.deepEqual(await storedIds(path), ["a-0", "a-2"]);
});

test("a log that was cut short is refused until it is repaired", async (t) => {
  const path = scratchFile(t);
  await run("node", [WRITER, path, "a", "3"]);
  edit(path, "DELETE FROM stillso_log WHERE position = (SELECT max(position) FROM stillso_log)");
  await using memory = await Memory.open(path);
  await assert.rejects(memory.list(), { code: "corrupt" });
  assert.equal((await memory.verifyStore()).problems[0].code, "truncated");
  await memory.repair();
  assert.deepEqual(await storedIds(path), ["a-0", "a-1"]);
});

test("a restored backup is noticed by the head that was kept", async (t) => {
  const path = scratchFile(t);
  await run("node", [WRITER, path, "a", "1"]);
  copyFileSync(path, `${path}.backup`);
  await using memory = await Memory.open(path);
  await memory.remember("after the backup");
  const { head } = await memory.report();
  await assert.rejects(Memory.open(`${path}.backup`, { expect: head }), { code: "corrupt", message: /restored/ });
});

test("erasing thousands of records, and dropping a space, leaves none of their text in the files", async (t) => {
  const path = scratchFile(t);
  await using memory = await Memory.open(path);
  const doomed = (count) => count % 5 < 2;
  const record = (count) => ({
    id: `r${count}`,
    text: `${doomed(count) ? "marzipan" : "nougat"} ${"x".repeat(count % 90)}`,
  });
  const counts = Array.from({ length: 20_000 }, (_, count) => count);
  await memory.rememberMany(counts.map(record));
  await memory.space("other").remember("marzipan");
  await memory.erase({ ids: counts.filter(doomed).map((count) => `r${count}`) });
  await memory.dropSpace("other");
  const bytes = Buffer.concat([readFileSync(path), readFileSync(`${path}-wal`)]);
  assert.deepEqual([bytes.includes("nougat"), bytes.includes("marzipan")], [true, false]);
});

test("a commit whose acknowledgement is lost is applied once", async (t) => {
  const store = new InMemoryStore();
  await using memory = await Memory.open(store);
  t.mock.method(store, "commit").mock.mockImplementationOnce((...args) => {
    InMemoryStore.prototype.commit.apply(store, args);
    throw new StoreError("the connection dropped", { retry: true });
  });
  const { id, effect } = await memory.remember("a note");
  assert.deepEqual([effect, await storedIds(store)], ["added", [id]]);
});

test("a store's own error is the cause of a storage error, and the next call works", async (t) => {
  const store = new InMemoryStore();
  await using memory = await Memory.open(store);
  const cause = new Error("the quota is used up");
  t.mock.method(store, "commit").mock.mockImplementationOnce(() => Promise.reject(cause));
  await assert.rejects(memory.remember("lost"), { code: "storage", message: /quota/, cause });
  await memory.remember("kept", { id: "kept" });
  assert.deepEqual(await storedIds(store), ["kept"]);
});

test("a database restart in mid-write", async () => {
  const url = await scratchPostgres();
  await using memory = await Memory.open(url);
  let restarting = true;
  const restart = run(process.env.STILLSO_TEST_POSTGRES_RESTART).finally(() => {
    restarting = false;
  });
  const acknowledged = [];
  const unsure = (error) => assert.equal(error.code, "storage");
  while (restarting) await memory.remember("a note").then(({ id }) => acknowledged.push(id), unsure);
  await restart;
  acknowledged.push((await memory.remember("the last")).id);
  const stored = await storedIds(url);
  for (const id of acknowledged) assert(stored.includes(id), id);
});

test("a wrong password is refused at once, and not repeated", async () => {
  const url = Object.assign(new URL(await scratchPostgres()), { password: "hunter2" });
  await assert.rejects(Memory.open(url), { code: "storage", message: /^(?!.*hunter2).*authentication failed/ });
});
