import assert from "node:assert/strict";
import { Memory } from "stillso";

const memory = await Memory.open(undefined, { embedder: "local" });
const texts = ["The invoice is due on Friday", "Our puppy chewed the sofa", "Trains to Lyon leave hourly"];
await memory.rememberMany(texts.map((text) => ({ text })));
// The query shares no word with its answer.
const { evidence, warnings } = await memory.recall("dog damaged furniture");
assert.deepEqual(warnings, []);
assert.equal(evidence[0].text, texts[1]);
await memory.close();
console.log("ok");
