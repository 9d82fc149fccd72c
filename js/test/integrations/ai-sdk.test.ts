import assert from "node:assert/strict";
import { test } from "node:test";
import { generateText, simulateReadableStream, stepCountIs, streamText, wrapLanguageModel } from "ai";
import * as mocks from "ai/test";
import { aiSdkModel, memoryMiddleware, memoryTools } from "../../src/ai-sdk.ts";
import { Memory } from "../../src/index.ts";

const Mock = mocks.MockLanguageModelV4 ?? mocks.MockLanguageModelV3;
const usage = { inputTokens: {}, outputTokens: {} };
const finish = (unified) => ({ finishReason: { unified }, usage, warnings: [] });
const says = (text) => ({
  content: [
    { type: "reasoning", text: "thinking" },
    { type: "text", text },
  ],
  ...finish("stop"),
});
const calls = (toolName, args) => ({
  content: [{ type: "tool-call", toolCallId: toolName, toolName, input: JSON.stringify(args) }],
  ...finish("tool-calls"),
});
const scripted = (...steps) => new Mock({ doGenerate: async () => steps.shift() });
const streaming = (...chunks) => new Mock({ doStream: async () => ({ stream: simulateReadableStream({ chunks }) }) });
const deltas = (...texts) => [
  { type: "text-start", id: "1" },
  ...texts.map((delta) => ({ type: "text-delta", id: "1", delta })),
];
const wrap = (model, memory, options) => wrapLanguageModel({ model, middleware: memoryMiddleware(memory, options) });
const stored = async (memory) => (await memory.list()).records.map((record) => [record.writer, record.text]);

test("a model calls the tools, and reads the bundle as text", async () => {
  const memory = await Memory.open();
  const fact = { text: "Ana takes oat milk", source: "user" };
  const model = scripted(calls("remember", fact), calls("recall", { query: "milk" }), says("Noted."));
  await generateText({ model, tools: memoryTools(memory), stopWhen: stepCountIs(3), prompt: "I take oat milk" });

  assert.deepEqual(await stored(memory), [["agent:assistant", fact.text]]);
  const { prompt, tools } = model.doGenerateCalls[2];
  assert.deepEqual(prompt.at(-1).content[0].output, { type: "text", value: (await memory.recall("milk")).text });
  const context = tools.find((tool) => tool.name === "recall").inputSchema.properties.context;
  assert.notEqual(context.additionalProperties, false);
});

test("the middleware stores a turn, and a later conversation is told of it", async () => {
  const memory = await Memory.open();
  const model = scripted(says("Lovely city."), says("Berlin."), says("No idea."));
  const ask = (prompt, options) => generateText({ model: wrap(model, memory, options), system: "Be brief.", prompt });
  await ask("I live in Berlin", { thread: "monday", scopes: ["ana"] });
  assert.deepEqual(await stored(memory), [
    ["person:user", "I live in Berlin"],
    ["agent:assistant", "Lovely city."],
  ]);

  await ask("Where do I live?", { thread: "tuesday", scopes: ["ana"] });
  const [system, question] = model.doGenerateCalls[1].prompt;
  assert.deepEqual([system.role, question.role], ["system", "user"]);
  assert.match(system.content, /^Be brief\.\n\n.*I live in Berlin/s);
  await ask("Where do I live?", { thread: "omar's", scopes: ["omar"] });
  assert.doesNotMatch(JSON.stringify(model.doGenerateCalls[2].prompt), /Berlin/);
});

test("with a model, a move revises the city, and bad output loses no turn", async () => {
  const memory = await Memory.open();
  const city = { kind: "fact", subject: "user", attribute: "city" };
  const found = (value, quote, change) => says(JSON.stringify({ records: [{ ...city, value, quote, change }] }));
  const turns = ["I live in Lisbon", "I moved to Berlin", "It rains a lot"];
  const model = aiSdkModel(
    scripted(found("Lisbon", turns[0], "none"), found("Berlin", turns[1], "changed"), says("{")),
  );
  const chat = new Mock({ doGenerate: async () => says("ok") });
  for (const prompt of turns) await generateText({ model: wrap(chat, memory, { thread: prompt, model }), prompt });
  assert.equal((await memory.check("user", "city")).value, "Berlin");
  assert.equal((await memory.list({ kind: "episode" })).records.length, 6);
});

test("a long conversation stores each turn once, and neither the system prompt nor the bundle", async () => {
  const memory = await Memory.open();
  await memory.remember("Deliveries leave at noon");
  const mock = new Mock({ doGenerate: async () => says("ok") });
  const model = wrap(mock, memory, { thread: "long" });
  const messages = [];
  for (let turn = 0; turn < 100; turn++) {
    messages.push({ role: "user", content: `Question ${turn} about deliveries` });
    const { text } = await generateText({ model, system: "You plan deliveries.", messages });
    messages.push({ role: "assistant", content: text });
  }
  const { records } = await memory.list({ limit: 1000 });
  assert.deepEqual(
    records.slice(1).map((record) => record.text),
    messages.map((message) => message.content),
  );
  const bundle = mock.doGenerateCalls.at(-1).prompt[0].content;
  assert.match(bundle, /noon/);
  assert.doesNotMatch(bundle, /Question/);
});

test("a turn with tool calls is stored once, without them", async () => {
  const memory = await Memory.open();
  const model = wrap(scripted(calls("report", {}), says("All quiet.")), memory, { thread: "t" });
  await generateText({ model, tools: memoryTools(memory), stopWhen: stepCountIs(2), prompt: "Any news?" });
  assert.deepEqual(await stored(memory), [
    ["person:user", "Any news?"],
    ["agent:assistant", "All quiet."],
  ]);
});

test("a streamed reply is stored when it ends, unless it broke off", async () => {
  const memory = await Memory.open();
  await memory.remember("Deliveries leave at noon");
  const whole = streaming(
    ...deltas("At ", "noon."),
    { type: "text-end", id: "1" },
    { type: "finish", ...finish("stop") },
  );
  const result = streamText({ model: wrap(whole, memory, { thread: "a" }), prompt: "When are deliveries?" });
  assert.equal(await result.text, "At noon.");
  assert.match(whole.doStreamCalls[0].prompt[0].content, /leave at noon/);

  const broken = streaming(...deltas("We never"), { type: "error", error: new Error("overloaded") });
  await streamText({
    model: wrap(broken, memory, { thread: "b" }),
    prompt: "And Fridays?",
    onError() {},
  }).consumeStream();
  const texts = (await stored(memory)).map(([, text]) => text);
  assert.deepEqual(texts.slice(1), ["When are deliveries?", "At noon.", "And Fridays?"]);
});

for (const reason of ["length", "other", "content-filter", "error", undefined]) {
  test(`a reply that ends on ${reason} is not stored, and the user's turn is`, async () => {
    const memory = await Memory.open();
    const ending = reason ? [{ type: "finish", ...finish(reason) }] : [];
    const stream = streaming(...deltas("We never"), { type: "text-end", id: "1" }, ...ending);
    await streamText({ model: wrap(stream, memory, { thread: "a" }), prompt: "And Fridays?" }).consumeStream();
    const whole = scripted({ ...says("We never"), ...finish(reason ?? "other") });
    await generateText({ model: wrap(whole, memory, { thread: "b" }), prompt: "And Mondays?" });
    assert.deepEqual(await stored(memory), [
      ["person:user", "And Fridays?"],
      ["person:user", "And Mondays?"],
    ]);
  });
}

test("a system message that Anthropic is to cache stays as it is, and for others keeps its options", async () => {
  const memory = await Memory.open();
  const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
  const system = { role: "system", content: "Be brief.", providerOptions };
  async function systemMessages(provider) {
    const model = new Mock({ provider, doGenerate: async () => says("ok") });
    await generateText({ model: wrap(model, memory, { thread: provider }), system, prompt: "Hi" });
    return model.doGenerateCalls[0].prompt.filter(({ role }) => role === "system");
  }
  const [cached, bundle] = await systemMessages("anthropic.messages");
  assert.deepEqual([cached, bundle.content.includes("<evidence>")], [system, true]);
  const merged = await systemMessages("ollama");
  assert.deepEqual([merged.length, merged[0].providerOptions], [1, providerOptions]);
});

test("a turn that cannot be stored fails the call, or goes to onError", async () => {
  async function ask(options) {
    const memory = await Memory.open();
    const model = new Mock({ doGenerate: () => memory.close().then(() => says("Hello.")) });
    return generateText({ model: wrap(model, memory, { thread: "t", ...options }), prompt: "Hi" });
  }
  await assert.rejects(ask({}), { code: "closed" });
  const codes = [];
  assert.equal((await ask({ onError: (error) => codes.push(error.code) })).text, "Hello.");
  assert.deepEqual(codes, ["closed"]);
});
