import assert from "node:assert/strict";
import { test } from "node:test";
import { generateText, wrapLanguageModel } from "ai";
import * as mocks from "ai/test";
import { memoryMiddleware } from "../../src/ai-sdk.ts";
import { Memory } from "../../src/index.ts";

const Mock = mocks.MockLanguageModelV4 ?? mocks.MockLanguageModelV3;
const reply = {
  content: [{ type: "text", text: "Noted." }],
  finishReason: { unified: "stop" },
  usage: { inputTokens: {}, outputTokens: {} },
  warnings: [],
};

function chatWith(memory, options = {}) {
  const chat = new Mock({ doGenerate: async () => reply });
  const model = wrapLanguageModel({ model: chat, middleware: memoryMiddleware(memory, { thread: "t", ...options }) });
  return { chat, say: (prompt) => generateText({ model, system: "Be brief.", prompt }) };
}

test("the reply does not wait for the model of open, and resume does", async () => {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const works = { quote: "Orbit", action: "add", text: "User works at Orbit", attribute: "job", value: "Orbit" };
  let asked = 0;
  async function model() {
    asked += 1;
    await released;
    return { records: [works] };
  }
  const memory = await Memory.open(undefined, { preset: "assistant", model });
  await chatWith(memory).say("I work at Orbit");
  assert.equal((await memory.check("user", "job")).status, "unknown");
  release();
  assert.equal((await memory.resume()).pending, 0);
  assert.deepEqual([(await memory.check("user", "job")).value, asked], ["Orbit", 1]);
});

test("placed last, the evidence leaves the system message the same, and is not stored", async () => {
  const memory = await Memory.open(undefined, { preset: "assistant" });
  await memory.remember("I am allergic to peanuts");
  await memory.ingest([{ role: "user", content: "The shed key is under the pot" }], { thread: "earlier" });
  const { chat, say } = chatWith(memory, { placement: "last" });
  await say("Where is the shed key?");
  await say("Order a pad thai");
  const [first, second] = chat.doGenerateCalls.map((call) => call.prompt);
  assert.match(first[0].content, /peanuts/);
  assert.equal(first[0].content, second[0].content);
  assert.match(first[1].content[0].text, /under the pot/);
  assert.equal((await memory.list({ contains: "under the pot" })).records.length, 1);
});

test("the application is told of what was forgotten through the middleware", async () => {
  const told: string[] = [];
  const memory = await Memory.open(undefined, { preset: "assistant", onForget: (ids) => told.push(...ids) });
  const { say } = chatWith(memory);
  await say("My address is 7 Larch Grove");
  await say("Forget my address");
  await memory.erase({ ids: told });
  assert.deepEqual((await memory.list()).records, []);
});

test("the local embedder names the package that it lacks", async () => {
  await assert.rejects(Memory.open(undefined, { embedder: "local" }), { help: /@huggingface\/transformers/ });
});
