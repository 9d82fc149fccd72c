// The files of an open SQLite store: reading them, copying them, backing them up, and giving disk back.

import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import Database from "better-sqlite3";
import { Memory } from "../src/index.ts";
import { onStore } from "./support/command.ts";
import { scratchFile } from "./support/scratch.ts";

const WRITER = fileURLToPath(new URL("support/writer.mjs", import.meta.url));
const BUILT = JSON.stringify(new URL("../dist/index.js", import.meta.url));

const filesOf = (path) => readdirSync(dirname(path)).map((name) => join(dirname(path), name));
const rawBytes = (path) => Buffer.concat(filesOf(path).map((file) => readFileSync(file)));
const diskBytes = (path) => filesOf(path).reduce((sum, file) => sum + statSync(file).size, 0);
const idsOf = async (memory) => (await memory.list({ limit: 10_000 })).records.map(({ id }) => id);

function elsewhere(path, code = "") {
  const program = `const { Memory } = await import(${BUILT}); const memory = await Memory.open(process.argv[1]);
    ${code}; console.log(JSON.stringify((await memory.list()).records.map(({ id }) => id))); await memory.close();`;
  const { stdout, stderr } = spawnSync("node", ["--input-type=module", "-e", program, path], { encoding: "utf8" });
  assert.equal(stderr, "");
  return stdout && JSON.parse(stdout);
}

test("after the open files are read and another process has closed them, every handle goes on", async (t) => {
  const path = scratchFile(t);
  await using memory = await Memory.open(path);
  await using second = await Memory.open(path);
  await memory.remember("before", { id: "a" });
  rawBytes(path);
  elsewhere(path);
  assert(!existsSync(`${path}-wal`));
  elsewhere(path, "await memory.remember('by one that was killed', { id: 'b' }); process.kill(process.pid, 'SIGKILL')");
  assert.deepEqual(await idsOf(memory), ["a", "b"]);
  await memory.remember("after", { id: "c" });
  await second.remember("after", { id: "d" });
  assert.deepEqual(elsewhere(path), ["a", "b", "c", "d"]);
});

test("a write takes the locks again before another process can miss them", async (t) => {
  const path = scratchFile(t);
  await using memory = await Memory.open(path);
  rawBytes(path);
  await memory.remember("a note");
  elsewhere(path);
  assert(existsSync(`${path}-wal`));
});

test("a write during which the locks were dropped is confirmed on a new connection, and applied once", async (t) => {
  const path = scratchFile(t);
  await using memory = await Memory.open(path);
  const statement = Object.getPrototypeOf(new Database(":memory:").prepare("SELECT 1"));
  const { run } = statement;
  let dropped = false;
  t.mock.method(statement, "run", function (...values) {
    if (this.source === "COMMIT" && !dropped) dropped = Boolean(readFileSync(path));
    return run.apply(this, values);
  });
  const { id, effect } = await memory.remember("a note");
  assert.deepEqual([dropped, effect, elsewhere(path), existsSync(`${path}-wal`)], [true, "added", [id], true]);
});

test("a write is refused while a worker thread keeps this process on a deleted WAL", async (t) => {
  const path = scratchFile(t);
  await using memory = await Memory.open(path);
  await memory.remember("before", { id: "a" });
  const code = `import(${BUILT}).then(async ({ Memory }) => {
    const { parentPort } = require("node:worker_threads");
    const memory = await Memory.open(${JSON.stringify(path)});
    parentPort.once("message", () => memory.close()).postMessage("open");
  })`;
  const worker = new Worker(code, { eval: true, execArgv: [] });
  t.after(() => worker.terminate());
  await once(worker, "message");
  rawBytes(path);
  elsewhere(path);
  await assert.rejects(memory.remember("refused"), { code: "storage", message: /-wal was removed.*backup/ });
  worker.postMessage("close");
  await once(worker, "exit");
  await memory.remember("after", { id: "b" });
  assert.deepEqual(elsewhere(path), ["a", "b"]);
});

test("a WAL that is removed by hand takes no more writes, and closing saves what it held", async (t) => {
  const path = scratchFile(t);
  const memory = await Memory.open(path);
  await memory.remember("before", { id: "a" });
  rmSync(`${path}-wal`);
  await assert.rejects(memory.remember("refused"), { code: "storage", message: /-wal was removed/ });
  await memory.close();
  assert.deepEqual(elsewhere(path), ["a"]);
});

test("every checkpoint holds the write lock, and the WAL stays short", async (t) => {
  const path = scratchFile(t);
  const { prepare } = Database.prototype;
  const checkpoints = new Set();
  let first = null;
  t.mock.method(Database.prototype, "prepare", function (text) {
    first ??= this;
    if (text.includes("wal_checkpoint")) checkpoints.add(`${text} ${first.inTransaction}`);
    return prepare.call(this, text);
  });
  await using memory = await Memory.open(path);
  for (let batch = 0; batch < 12; batch++) {
    await memory.rememberMany(
      Array.from({ length: 20 }, (_, n) => ({ text: `${batch} ${n} ${"filler ".repeat(7000)}` })),
    );
    assert(statSync(`${path}-wal`).size < 6_000_000);
  }
  assert((await memory.erase({ ids: (await idsOf(memory)).slice(0, 1) })).complete);
  assert.deepEqual([...checkpoints], ["PRAGMA wal_checkpoint(PASSIVE) true"]);
  const settings = ["wal_autocheckpoint", "fullfsync"].map((name) => first.pragma(name, { simple: true }));
  assert.deepEqual(settings, [0, 1]);
});

const REMOVALS = {
  dropSpace: (memory) => memory.dropSpace("user"),
  erase: (memory) => memory.space("user").erase({ source: "crm" }),
  sweep: (memory) => memory.space("user").sweep(),
};

for (const [name, remove] of Object.entries(REMOVALS)) {
  test(`${name} gives disk back, and later erasures still leave no trace`, async (t) => {
    const path = scratchFile(t);
    const note = (word, n) => ({ id: `${word}${n}`, text: `${word}-${n}. ${"filler ".repeat(100 + (n % 300))}` });
    const numbers = Array.from({ length: 400 }, (_, n) => n);
    const filling = await Memory.open(path, { clock: () => new Date("2026-01-01") });
    await filling
      .space("user")
      .rememberMany(numbers.map((n) => ({ ...note("gone", n), source: "crm", keepFor: "1d" })));
    await filling.rememberMany(numbers.map((n) => note("kept", n)));
    await filling.close();
    const before = diskBytes(path);
    await using memory = await Memory.open(path, { clock: () => new Date("2026-01-03") });
    assert((await remove(memory)).complete);
    assert(diskBytes(path) < 0.8 * before);
    assert((await memory.erase({ ids: numbers.filter((n) => n % 10 === 0).map((n) => `kept${n}`) })).complete);
    const left = new Set(
      rawBytes(path)
        .toString("latin1")
        .match(/(gone|kept)-\d+\./g),
    );
    assert.deepEqual(left, new Set(numbers.filter((n) => n % 10).map((n) => `kept-${n}.`)));
    assert((await memory.verifyStore()).ok);
  });
}

test("a backup holds every space as of one instant, while another process writes", async (t) => {
  const path = scratchFile(t);
  const copy = join(dirname(path), "it's a copy?.db");
  await using memory = await Memory.open(path);
  await memory.space("user").remember("private", { id: "a", sensitive: true });
  const writing = promisify(execFile)("node", [WRITER, path, "it", "200"]);
  await once(writing.child.stdout, "data");
  for (let round = 0; round < 3; round++) {
    const acknowledged = await idsOf(memory);
    await memory.backup(copy);
    await using restored = await Memory.open(copy);
    assert.deepEqual((await idsOf(restored)).slice(0, acknowledged.length), acknowledged);
    assert.deepEqual([await idsOf(restored.space("user")), (await restored.verifyStore()).ok], [["a"], true]);
  }
  assert.equal((await writing).stderr, "");
  assert.equal(statSync(copy).mode & 0o077, 0);
});

test("what a backup refuses", async (t) => {
  const path = scratchFile(t);
  const copy = join(dirname(path), "copy.db");
  const memory = await Memory.open(path);
  for (const view of [{ actor: "agent:ops" }, { actor: "person:ana" }, { scopes: ["shop"] }]) {
    await assert.rejects(memory.view(view).backup(copy), { code: "forbidden", message: /`backup` is for the host/ });
  }
  for (const suffix of ["", "-wal", "-shm"]) await assert.rejects(memory.backup(path + suffix), /the store's own file/);
  await assert.rejects(memory.backup(copy, { space: "user" }), { code: "invalid", path: "space" });
  await assert.rejects(memory.backup(join(dirname(path), "missing/copy.db")), { code: "storage", message: /missing/ });
  const other = await Memory.open(copy);
  await assert.rejects(memory.backup(copy), /is a database that is open/);
  await assert.rejects((await Memory.open()).backup(copy), /only a SQLite store/);
  await Promise.all([memory.close(), other.close()]);
  await assert.rejects(memory.backup(copy), { code: "closed" });
  assert.deepEqual(filesOf(path), [copy, path]);
});

test("stillso backup", (t) => {
  const { db, raw, text, json } = onStore(t);
  const copy = join(dirname(db), "copy.db");
  assert.equal(raw("backup", copy).status, 3);
  text("remember", "A note", "--id", "a");
  assert.match(text("backup", copy), /^Backed up to .*copy\.db: \d+ bytes/);
  assert.deepEqual(json("backup", copy), { path: copy, bytes: statSync(copy).size });
  assert.deepEqual(elsewhere(copy), ["a"]);
  const refused = [[db], [copy, "--space", "user"], [copy, "--as", "agent:ops"]];
  assert.deepEqual(
    refused.map((args) => raw("backup", ...args).status),
    [2, 2, 3],
  );
});
