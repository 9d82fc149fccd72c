// What the host adds to the core: opening and closing, typed values, spaces and streams.

import assert from "node:assert/strict";
import { createReadStream, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Readable } from "node:stream";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { core } from "../src/host/core.ts";
import { InMemoryStore, Memory } from "../src/index.ts";
import { VERSION } from "../src/version.ts";
import { scratchFile } from "./support/scratch.ts";

const texts = async (memory) => (await memory.list()).records.map(({ text }) => text).sort();

test("the package and the core have one version", () => {
  const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
  assert.equal(JSON.parse(read("../package.json")).version, VERSION);
  assert(read("../../Cargo.toml").includes(`\nversion = "${VERSION}"`));
});

test("dates go in and come out as Dates, and the caller's keys stay as they are", async () => {
  await using memory = await Memory.open();
  const given = { validFrom: new Date("2020-03-01T10:00:00.123Z"), metadata: { camelCase: { snake_case: [1] } } };
  const { id } = await memory.remember("a note", { ...given, when: { userTier: "gold" } });
  const { record } = await memory.inspect(id);
  assert.deepEqual([record.validFrom, record.metadata], [given.validFrom, given.metadata]);
  assert.deepEqual(Object.keys(record.when), ["userTier"]);
  assert.equal((await memory.call("inspect", { id })).record.valid_from, "2020-03-01T10:00:00.123Z");
});

test("require gives only a value that is safe to act on", async () => {
  let now = new Date("2026-01-01");
  await using memory = await Memory.open(null, { clock: () => now });
  const value = async (subject) => (await memory.check(subject, "open")).require();
  await memory.remember({ subject: "shop", attribute: "open", value: false });
  assert.equal(await value("shop"), false);
  await assert.rejects(value("cafe"), { code: "not_found" });
  now = new Date("2027-01-01");
  await assert.rejects(value("shop"), { code: "outdated" });
});

test("what JSON would change or drop is refused by its path, and nothing is written", async () => {
  await using memory = await Memory.open();
  const cycle = {};
  cycle.self = cycle;
  for (const bad of [Number.NaN, Infinity, 1n, () => 1, Symbol("s"), new Map(), new Set(), new Date("never")]) {
    await assert.rejects(memory.remember("x", { metadata: { a: [bad] } }), { code: "invalid", path: "metadata.a[0]" });
  }
  await assert.rejects(memory.remember("x", { metadata: cycle }), { code: "invalid", path: "metadata.self" });
  const deep = Array.from({ length: 100_000 }).reduce((inner) => [inner], []);
  await assert.rejects(memory.remember("x", { metadata: { deep } }), { code: "too_large" });
  await assert.rejects(memory.remember("x", { validFrm: "2026" }), { code: "invalid", help: /valid_from/ });
  await assert.rejects(memory.remember("x", JSON.parse('{"__proto__": {}}')), { code: "invalid" });
  for (const args of [[7], [null], ["x", 7], ["\ud800"]])
    await assert.rejects(memory.remember(...args), { code: "invalid" });
  for (const op of [7, "toString", "export"]) await assert.rejects(memory.call(op), { code: "invalid" });
  assert.deepEqual(await texts(memory), []);
});

test("no argument is silently dropped", async () => {
  await using memory = await Memory.open();
  await assert.rejects(memory.remember("x", { text: "y" }), { code: "invalid", path: "text" });
  await assert.rejects(memory.remember("x", { validTo: "2030", valid_to: "2031" }), { path: "valid_to" });
  await assert.rejects(memory.remember("x", {}, { sensitive: true }), /too many arguments/);
  await assert.rejects(memory.check({ subject: "a", attribute: "b" }), /pass subject and attribute by position/);
  assert.deepEqual(await texts(memory), []);
});

test("open names a bad target or option", async () => {
  const cases = [
    ["target", [""]],
    ["target", ["mysql://localhost/db"]],
    ["target", ["postgres://user:hunter2@[bad/db"]],
    ["target", ["file://elsewhere/a%2Fb.db"]],
    ["space", [null, { space: "\ud800" }]],
    ["target", [{ space: "a" }]],
    ["clok", [null, { clok: () => new Date() }]],
    ["clock", [null, { clock: Date.now }]],
    ["embedder", [null, { embedder: () => [] }]],
    ["memoryLimit", [null, { memoryLimit: "1GB" }]],
  ];
  for (const [path, args] of cases) {
    const error = await Memory.open(...args).catch((thrown) => thrown);
    assert.equal(error.code, "invalid", String(error));
    assert.match(String(error), new RegExp(`^StillsoError: ${path}|PostgreSQL URL`));
    assert.doesNotMatch(String(error), /hunter2/);
  }
});

test("close waits for the writes in flight, which land in order, and then refuses every handle", async (t) => {
  const path = scratchFile(t);
  const memory = await Memory.open(pathToFileURL(path));
  const [view, closedView] = [memory.view({ actor: "person:iris" }), memory.view()];
  await closedView.close();
  await assert.rejects(closedView.list(), { code: "closed" });
  const writes = Array.from({ length: 50 }, (_, count) => view.remember(`note ${count}`));
  await Promise.all([memory.close(), memory.close()]);
  const positions = (await Promise.all(writes)).map(({ position }) => position);
  assert.deepEqual(
    positions,
    positions.toSorted((a, b) => a - b),
  );
  await assert.rejects(view.list(), { code: "closed" });
  assert.deepEqual(readdirSync(dirname(path)), ["memory.db"]);
  await using again = await Memory.open(path);
  assert.equal((await texts(again)).length, 50);
});

test("spaces are apart, take the defaults, and can be listed and dropped", async () => {
  await using memory = await Memory.open(null, { defaults: { acceptQuoted: true } });
  await Promise.all(["ann", "bo"].map((name) => memory.space(name).remember(`${name} likes tea`)));
  assert.equal((await memory.space("bo").getPolicy()).acceptQuoted, true);
  assert.throws(() => memory.view({ actor: "agent:a" }).space("ann"), { code: "forbidden" });
  const ann = memory.space("ann");
  await memory.dropSpace("ann");
  assert.deepEqual([await texts(ann), await texts(memory.space("bo"))], [[], ["bo likes tea"]]);
  assert.deepEqual(
    (await memory.spaces()).spaces.map(({ id }) => id),
    ["bo"],
  );
});

test("idle spaces leave RAM past the limit, least recently used first, and come back whole", async (t) => {
  const store = new InMemoryStore();
  await using memory = await Memory.open(store, { memoryLimit: 500_000 });
  const names = Array.from({ length: 300 }, (_, count) => `user ${count}`);
  await Promise.all(names.map((name) => memory.space(name).remember(name)));
  const read = t.mock.method(store, "read");
  const isLoadedAnew = async (name) => {
    read.mock.resetCalls();
    assert.deepEqual(await texts(memory.space(name)), [name]);
    return read.mock.calls.some(
      (call) => call.arguments[0] === name && call.arguments[1] === 0 && call.arguments[2] > 0,
    );
  };
  for (const name of names) await isLoadedAnew(name);
  assert.deepEqual([await isLoadedAnew("user 299"), await isLoadedAnew("user 0")], [false, true]);
});

test("after a trap the core starts afresh, and every memory reloads from its log", async (t) => {
  await using first = await Memory.open();
  await using second = await Memory.open();
  await Promise.all([first.remember("one"), second.remember("two")]);
  const inFlight = assert.rejects(second.list(), { code: "storage" });
  t.mock.method(core.Task.prototype, "step").mock.mockImplementationOnce(() => {
    throw new WebAssembly.RuntimeError("unreachable");
  });
  await assert.rejects(first.remember("lost"), { code: "storage" });
  await inFlight;
  await first.remember("three");
  assert.deepEqual([await texts(first), await texts(second)], [["one", "three"], ["two"]]);
});

test("an export comes back from any kind of source", async (t) => {
  const path = scratchFile(t, "export.jsonl");
  await using memory = await Memory.open();
  await memory.rememberMany([{ text: "naïve 日本語 😀" }, { text: "two\nlines" }]);
  assert.equal((await memory.exportFile(path)).records, 2);
  const bytes = readFileSync(path);
  const sources = [
    memory.exportLines(),
    String(bytes),
    bytes,
    String(bytes).trim().split("\n"),
    new Blob([bytes]),
    Readable.toWeb(createReadStream(path)),
    createReadStream(path, { highWaterMark: 7 }),
    createReadStream(path, { highWaterMark: 7, encoding: "utf8" }),
  ];
  for (const [index, source] of sources.entries()) {
    assert.equal((await memory.space(`copy ${index}`).importLines(source)).added, 2);
    assert.deepEqual(await texts(memory.space(`copy ${index}`)), await texts(memory));
  }
  for (const source of [undefined, 7, [7]]) await assert.rejects(memory.importLines(source), { code: "invalid" });
  await assert.rejects(memory.importFile(`${path}.missing`), /no such file/);
});

test("a failed export leaves the earlier file, and an unfinished one holds up nothing", async (t) => {
  const path = scratchFile(t, "export.jsonl");
  writeFileSync(path, "earlier");
  const memory = await Memory.open();
  await memory.remember("a note");
  await assert.rejects(memory.view({ actor: "agent:a" }).exportFile(path), { code: "forbidden" });
  assert.deepEqual([readdirSync(dirname(path)), readFileSync(path, "utf8")], [["export.jsonl"], "earlier"]);
  await memory.exportLines().next();
  await memory.remember("another");
  await memory.close();
});

test("an export spares the store's own files, and keeps a file's links and permissions", async (t) => {
  const path = scratchFile(t);
  await using memory = await Memory.open(path);
  await memory.remember("a note");
  symlinkSync(path, `${path}.link`);
  for (const bad of [path, `${path}-wal`, `${path}.link`, dirname(path), "", undefined]) {
    await assert.rejects(memory.exportFile(bad), { code: "invalid", path: "path" });
  }
  await assert.rejects(memory.importFile(path), /the store's own file/);
  assert.deepEqual(await texts(memory), ["a note"]);

  writeFileSync(`${path}.jsonl`, "", { mode: 0o600 });
  symlinkSync(`${path}.jsonl`, `${path}.latest`);
  await memory.exportFile(`${path}.latest`);
  assert.match(readFileSync(`${path}.jsonl`, "utf8"), /a note/);
  assert.equal(statSync(`${path}.jsonl`).mode & 0o777, 0o600);
});
