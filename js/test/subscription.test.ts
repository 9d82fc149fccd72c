// `subscribe`: each change arrives once, from this process and from another.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Memory } from "../src/index.ts";
import { scratchFile } from "./support/scratch.ts";

const NEVER = 86_400;
const nextIds = async (changes) => (await changes.next()).value.ids;

test("a write of this process arrives without a poll, and closing ends the loop", async () => {
  const memory = await Memory.open();
  await memory.remember("Before", { id: "before" });
  const changes = memory.subscribe({ pollSeconds: NEVER });
  assert.deepEqual(await nextIds(changes), ["before"]);
  const waiting = changes.next();
  await memory.space("other").remember("Elsewhere");
  await memory.view({ actor: "agent:a" }).remember("Always sign off", { id: "wish", kind: "instruction" });
  const { ids, question, recordedAt } = (await waiting).value;
  assert.deepEqual([ids, question, recordedAt instanceof Date], [["wish"], "proposal", true]);
  const last = changes.next();
  await memory.close();
  assert.equal((await last).done, true);
});

test("resuming from any change misses nothing that another process wrote", async (t) => {
  const path = scratchFile(t);
  const [reader, writer] = [await Memory.open(path), await Memory.open(path)];
  const ids = Array.from({ length: 40 }, (_, index) => `r${index}`);
  const writing = (async () => {
    for (const id of ids) await writer.remember(`Record ${id}`, { id });
  })();
  const seen = [];
  let since = 0;
  while (seen.length < ids.length) {
    for await (const change of reader.subscribe({ since, pollSeconds: 0.005 })) {
      seen.push(...change.ids);
      since = change.position;
      if (seen.length % 4 === 0) break;
    }
  }
  await writing;
  assert.deepEqual(seen, ids);
  await Promise.all([reader.close(), writer.close()]);
});

test("a signal ends it, a dropped space starts it again, and bad options are refused", async () => {
  await using memory = await Memory.open();
  const stop = new AbortController();
  await memory.rememberMany([{ text: "One" }, { text: "Two" }]);
  const changes = memory.subscribe({ pollSeconds: NEVER, signal: stop.signal });
  await changes.next();
  await changes.next();
  await memory.dropSpace("default");
  await memory.remember("Anew", { id: "anew" });
  assert.deepEqual(await nextIds(changes), ["anew"]);
  const last = changes.next();
  stop.abort();
  assert.equal((await last).done, true);
  assert.throws(() => memory.subscribe({ pollSeconds: 0 }), { code: "invalid" });
  await assert.rejects(memory.subscribe({ since: 999 }).next(), { code: "invalid", path: "since" });
});
