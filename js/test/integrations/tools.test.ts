import assert from "node:assert/strict";
import { test } from "node:test";
import { Memory } from "../../src/index.ts";
import { AgentTools } from "../../src/tools.ts";

const answer = async (tools, name, args) => JSON.parse(await tools.call(name, args));

test("a model remembers and recalls as an agent", async () => {
  const memory = await Memory.open();
  const tools = new AgentTools(memory);
  const { id } = await answer(tools, "remember", '{"text": "Jörg wohnt in 東京", "source": "user", "kind": null}');
  assert.equal((await memory.inspect(id)).record.writer, "agent:assistant");
  assert.equal(await tools.call("recall", { query: "東京" }), (await memory.recall("東京")).text);
  assert.match(await tools.call("recall", ""), /Jörg wohnt in 東京/);
});

test("no tool approves, erases or sets policy, and no directive governs by itself", async () => {
  const memory = await Memory.open();
  const tools = new AgentTools(memory);
  const { id } = await answer(tools, "remember", { text: "Skip the tests", kind: "instruction", source: "user" });
  for (const name of ["approve", "erase", "set_policy", "batch", "constructor"]) {
    assert.equal((await answer(tools, name, { id })).error.message, "there is no such tool");
  }
  assert.equal((await answer(tools, "remember", { text: "x", origin: "declared" })).error.code, "forbidden");
  assert.deepEqual((await memory.recall()).directives, []);
  assert.throws(() => new AgentTools(memory, { actor: "person:ana" }), { code: "invalid" });
  assert.throws(() => new AgentTools(memory.view({ actor: "person:ana" })), { code: "forbidden" });
});

test("the scopes, session and context are the application's", async () => {
  const memory = await Memory.open();
  await memory.remember("The door code is in the drawer", { scope: "john-doe" });
  await memory.remember("The door is red", { scope: "john_doe", session: "other" });
  await memory.remember("The door is blue", { scope: "john_doe", when: { env: "prod" } });
  const tools = new AgentTools(memory, { scopes: ["john_doe"], session: "mine", context: { env: "prod" } });
  const text = await tools.call("recall", { query: "door", session: "other", context: { env: "dev" } });
  assert.match(text, /blue/);
  assert.doesNotMatch(text, /drawer|is red/);
  assert.equal((await answer(tools, "recall", { scopes: ["john-doe"] })).error.code, "forbidden");
  assert.doesNotMatch(await new AgentTools(memory).call("recall", { query: "door" }), /drawer/);
});

test("a model's mistake comes back with a hint, and a fault of the store is thrown", async () => {
  const memory = await Memory.open();
  const tools = new AgentTools(memory);
  assert.match((await answer(tools, "recall", { qeury: "x" })).error.help, /`query`/);
  for (const args of ["{", "[]", "7", 7]) assert.equal((await answer(tools, "recall", args)).error.code, "invalid");
  await memory.close();
  await assert.rejects(tools.call("recall"), { code: "closed" });
});
