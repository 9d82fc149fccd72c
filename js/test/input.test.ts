// What plain JavaScript may pass: the SDKs' messages with their bytes, and options that do not exist.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { AIMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { aiSdkModel, memoryMiddleware, memoryTools } from "../src/ai-sdk.ts";
import { DurableObjectStore } from "../src/durable-object.ts";
import { OpenAIEmbedder } from "../src/embedders.ts";
import { InMemoryStore, Memory } from "../src/index.ts";
import { IndexedDbStore } from "../src/indexeddb.ts";
import { StillsoStore } from "../src/langgraph.ts";
import { openAIModel } from "../src/models.ts";
import { reviewPage } from "../src/page.ts";
import { PostgresStore } from "../src/postgres.ts";
import { SqliteStore } from "../src/sqlite.ts";
import { checkStore } from "../src/testing.ts";
import { AgentTools } from "../src/tools.ts";
import { scratchFile } from "./support/scratch.ts";

const PNG = new Uint8Array([137, 80, 78, 71, 255, 0]);
const withImage = (image) => [
  { type: "text", text: "the words" },
  { type: "image", image },
];
const loop = {};
loop.self = loop;

const MESSAGES = {
  bytes: { role: "user", content: withImage(PNG) },
  "bytes as a part": { role: "user", parts: ["the words", PNG] },
  "a tool's bytes": { role: "user", content: ["the words", { type: "tool_result", content: PNG }] },
  "a Buffer": { role: "user", content: withImage(Buffer.from(PNG)) },
  "an ArrayBuffer": { role: "user", content: withImage(PNG.buffer) },
  "a Blob": { role: "user", content: withImage(new Blob([PNG])) },
  "a URL": { role: "user", content: withImage(new URL("https://example.com/a.png")) },
  "LangChain's bytes": new HumanMessage({ content: withImage(PNG) }),
  "an artifact": new ToolMessage({ content: "the words", tool_call_id: "1", artifact: { PNG, rows: new Map() } }),
  "LangChain's metadata": new AIMessage({ content: "the words", response_metadata: { seed: 2n ** 64n } }),
  "odd metadata": { role: "user", content: "the words", extra: [Number.NaN, loop, () => {}, Promise.resolve()] },
};

for (const [name, message] of Object.entries(MESSAGES)) {
  test(`of a message with ${name}, the words are stored once and nothing else`, async () => {
    const memory = await Memory.open();
    await memory.ingest([message], { thread: "t" });
    await memory.call("ingest", { messages: [message], thread: "t" });
    const texts = (await memory.list()).records.map(({ text }) => text);
    assert.deepEqual(texts, ["the words"]);
  });
}

test("a LangChain message is the same turn as its saved form, and its bytes are never spelt out", async (t) => {
  const memory = await Memory.open();
  const messages = [
    new HumanMessage({ contentBlocks: withImage(PNG), name: "ana", id: "1" }),
    new AIMessage("a reply"),
    new ToolMessage({ content: "a result", tool_call_id: "1", name: "search" }),
  ];
  const saved = JSON.parse(JSON.stringify(messages));
  const { mock } = t.mock.method(messages[0], "toJSON");
  await memory.ingest(messages, { thread: "t" });
  await memory.ingest(saved, { thread: "t" });
  const turns = (await memory.list()).records.map(({ source, text }) => `${source}: ${text}`);
  assert.deepEqual([turns, mock.callCount()], [["ana: the words", "assistant: a reply", "search: a result"], 0]);
});

test("what stands in place of the words is still refused", async () => {
  const memory = await Memory.open();
  for (const message of [Promise.resolve(), PNG, { role: "user", content: PNG }]) {
    await assert.rejects(memory.ingest([message]), { code: "invalid", message: /JSON cannot hold/ });
  }
});

test("an unknown option is refused, wherever it is given", async (t) => {
  const [memory, file] = [await Memory.open(), scratchFile(t)];
  const takers = [
    (options) => Memory.open(undefined, options),
    (options) => memory.exportFile(file, options),
    (options) => memory.exportLines(options).next(),
    (options) => memory.importLines("", options),
    (options) => memory.space("a", options),
    (options) => memory.view(options),
    (options) => memory.call("list", {}, options),
    (options) => memory.verifyStore(options),
    (options) => memory.dropSpace("a", options),
    (options) => memory.ingest([], options),
    (options) => new InMemoryStore(options),
    (options) => new SqliteStore(file, options),
    (options) => new PostgresStore("postgres://", options),
    (options) => new IndexedDbStore("a", options),
    (options) => new DurableObjectStore({}, options),
    (options) => new OpenAIEmbedder("small", options),
    (options) => openAIModel("small", options),
    (options) => aiSdkModel("small", options),
    (options) => new AgentTools(memory, options),
    (options) => memoryTools(memory, options),
    (options) => memoryMiddleware(memory, { thread: "t", ...options }),
    (options) => new StillsoStore(memory, options),
    (options) => reviewPage(() => memory, options),
    (options) => checkStore(() => new InMemoryStore(), options),
  ];
  for (const take of takers) {
    await assert.rejects(async () => take({ user: "ana" }), { code: "invalid", message: /`user`/ }, String(take));
  }
  assert(!existsSync(file));
  assert.equal(["a", "b"].map(memory.space, memory)[1].spaceId, "b");
  assert(memoryTools(memory, { thread: "t", budget: 800, scopes: ["ana"] }).recall);
});
