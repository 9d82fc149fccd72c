// The store kit on this runtime's SQLite, and an erasure read back from the file's bytes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Memory } from "stillso";
import { SqliteStore } from "stillso/sqlite";
import { checkStore } from "stillso/testing";

const path = process.argv[2];
await checkStore(() => new SqliteStore(path));

const memory = await Memory.open(path);
const { id } = await memory.remember("The gate code is marzipan");
const onDisk = () => [path, `${path}-wal`].some((file) => readFileSync(file).includes("marzipan"));
assert(onDisk());
await memory.erase({ ids: [id] });
assert(!onDisk());
// That reading dropped SQLite's locks, which must cost no write.
await memory.remember("A later note", { id: "later" });
await memory.backup(`${path}.copy`);
const copy = await Memory.open(`${path}.copy`);
assert.equal((await copy.inspect("later")).record.text, "A later note");
await copy.close();
await memory.close();
await assert.rejects(Memory.open("package.json"), { code: "corrupt" });
console.log("ok");
