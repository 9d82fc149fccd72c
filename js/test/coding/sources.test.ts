import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { Memory } from "../../src/index.ts";
import { FileSources } from "../../src/sources.ts";
import { machine } from "../support/checkout.ts";

test("FileSources reads only plain files of a limited size, within the root", async (t) => {
  const { write } = machine(t);
  const [inside, outside] = [write("shop/a.txt", "port = 80"), write("shop-2/a.txt", "port = 80")];
  const root = dirname(inside);
  write("shop/big.txt", `port = 80${" ".repeat(4 << 20)}`);
  symlinkSync(outside, join(root, "out.txt"));
  symlinkSync(dirname(outside), join(root, "out"));
  symlinkSync(inside, join(root, "in.txt"));
  execFileSync("mkfifo", [join(root, "pipe")]);
  const memory = await Memory.open(null, { sources: new FileSources(root) });
  const cite = (path: string) => memory.remember("The port is 80", { source: `file:${path}`, quote: "port = 80" });

  for (const path of ["../shop-2/a.txt", "../none.txt", outside, "out.txt", "out/a.txt"]) {
    await assert.rejects(cite(path), /outside the root/);
  }
  await assert.rejects(cite("big.txt"), /over the limit/);
  await assert.rejects(cite("pipe"), /not a plain file/);
  await assert.rejects(cite("a.txt/b"), /does not exist/);
  for (const path of [inside, "in.txt"]) await cite(path);

  const { id } = await cite("a.txt");
  rmSync(inside);
  symlinkSync(outside, inside);
  const { status, citation } = await memory.inspect(id);
  assert.deepEqual([status, citation?.state], ["stale", "unreadable"]);
});

test("a source of the user's own may answer later, and each is read once in a call", async () => {
  const [rows, reads] = [new Map([["row:7", "limit: 500, zone: eu"]]), [] as string[]];
  const read = async (source: string) => (reads.push(source) ? rows.get(source) : null);
  const memory = await Memory.open(null, { sources: [{ prefix: "row:", read }] });
  await memory.rememberMany([
    { text: "The order limit is 500", source: "row:7", quote: "limit: 500" },
    { text: "Order zone: Europe", source: "row:7", quote: "zone: eu" },
  ]);
  rows.set("row:7", "limit: 750, zone: eu");
  const { evidence } = await memory.recall("order limit");
  assert.deepEqual(Object.fromEntries(evidence.map(({ text, status, citation }) => [text, [status, citation?.now]])), {
    "The order limit is 500": ["stale", "limit: 750, zone: eu"],
    "Order zone: Europe": ["current", null],
  });
  assert.deepEqual(reads, ["row:7", "row:7"]);
  await assert.rejects(Memory.open(null, { sources: "." as never }), { code: "invalid", path: "sources" });
});
