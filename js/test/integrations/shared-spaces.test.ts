// A company's rules in a customer's prompt, and no customer's words in another's.

import assert from "node:assert/strict";
import { test } from "node:test";
import { generateText, wrapLanguageModel } from "ai";
import * as mocks from "ai/test";
import { memoryMiddleware, memoryTools } from "../../src/ai-sdk.ts";
import { Memory } from "../../src/index.ts";
import { StillsoStore } from "../../src/langgraph.ts";

const Mock = mocks.MockLanguageModelV4 ?? mocks.MockLanguageModelV3;
const usage = { inputTokens: {}, outputTokens: {} };
const reply = { content: [{ type: "text", text: "Noted." }], finishReason: { unified: "stop" }, usage, warnings: [] };

async function shop(options = {}) {
  const memory = await Memory.open(undefined, options);
  const company = memory.space("company");
  await company.remember("Never promise a delivery date", { kind: "constraint" });
  await company.remember({ subject: "returns", attribute: "window", value: 30 });
  return { memory, company, stored: async () => (await company.list()).records.length };
}

/** The system message that the model gets. */
async function ask(middleware, prompt) {
  const model = new Mock({ doGenerate: async () => reply });
  await generateText({ model: wrapLanguageModel({ model, middleware }), prompt });
  return model.doGenerateCalls[0].prompt[0].content;
}

for (const memoryLimit of [undefined, 0]) {
  test(`one middleware gives one bundle from both spaces, with a memory limit of ${memoryLimit}`, async () => {
    const { memory, stored } = await shop({ memoryLimit });
    const of = (name) => memoryMiddleware(memory.space(name, { shared: ["company"] }), { thread: name });
    await ask(of("hanna"), "I want to return order 5512");
    const [hanna, bo] = await Promise.all(["hanna", "bo"].map((name) => ask(of(name), "Can I return my order?")));
    assert.match(hanna, /^<directives>.*delivery date.*<evidence>.*5512/s);
    assert.match(bo, /delivery date.*returns window: 30/s);
    assert.doesNotMatch(bo, /5512/);
    assert.equal(await stored(), 2);
  });
}

test("two middlewares that both store get one warning, and a read-only one stores nothing", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const { memory, company, stored } = await shop();
  const both = (name, first = {}, second = {}) => [
    memoryMiddleware(company, { thread: name, ...first }),
    memoryMiddleware(memory.space(name), { thread: name, ...second }),
  ];
  await ask(both("hanna", { readOnly: true }), "I want to return order 5512");
  await ask(both("hanna", { readOnly: true }).reverse(), "It is order 5512");
  assert.doesNotMatch(await ask(both("bo", { readOnly: true }), "Can I return my order?"), /5512/);
  assert.equal(await stored(), 2);
  await ask(both("ann", { readOnly: false }, { readOnly: false }), "Keep this twice");
  assert.equal(await stored(), 4);
  assert.equal(warn.mock.callCount(), 0);
  await ask(both("cy"), "Keep this by mistake");
  await ask(both("di"), "And this");
  assert.equal(await stored(), 8);
  assert.equal(warn.mock.callCount(), 1);
  assert.match(warn.mock.calls[0].arguments[0], /two middlewares.*readOnly: true/);
});

test("the tools keep the shared spaces, and read-only ones cannot write", async () => {
  const { memory } = await shop();
  const hanna = memory.space("hanna", { shared: ["company"] });
  const call = async (tools, name, args) => JSON.parse(await tools[name].execute(args, {}));
  const window = { subject: "returns", attribute: "window" };
  await call(memoryTools(hanna), "remember", { ...window, value: 90, source: "user" });
  const readers = memoryTools(hanna, { readOnly: true });
  const { status, value, space } = await call(readers, "check", window);
  assert.deepEqual([status, value, space], ["challenged", 30, "company"]);
  assert.equal((await hanna.list({ challenges: true })).records[0].challenges.value, 30);
  assert.deepEqual(Object.keys(readers), ["recall", "check", "why", "report"]);
  assert.equal((await call(readers, "recall", { log: true })).error.code, "forbidden");
  await assert.rejects(new StillsoStore(hanna, { readOnly: true }).put(["a"], "b", {}), { code: "forbidden" });
  assert.throws(() => memory.space("hanna", { shared: "company" }), { code: "invalid", path: "shared" });
});
