// The typed model helpers and imports, and the two adapters, against a scripted endpoint.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { MockLanguageModelV3 } from "ai/test";
import { aiSdkModel } from "../src/ai-sdk.ts";
import { Memory } from "../src/index.ts";
import { openAIModel } from "../src/models.ts";
import { MAIN, onStore } from "./support/command.ts";
import { scratchFile } from "./support/scratch.ts";

const user = (content) => ({ role: "user", content });
const lives = (value) => ({
  records: [{ quote: value, subject: "user", attribute: "city", value, change: "changed" }],
});
const city = async (memory) => (await memory.check("user", "city")).value;

/** Gives each answer in turn. A number is a status, and a function gives the whole choice. */
async function startEndpoint(t, ...answers) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({
      url: request.url,
      key: request.headers.authorization,
      headers: request.headers,
      body: await json(request),
    });
    const answer = answers.shift();
    if (typeof answer === "number") response.writeHead(answer).end("{}");
    else if (typeof answer === "function") response.end(JSON.stringify({ choices: [await answer()] }));
    else response.end(JSON.stringify({ choices: [{ message: { content: JSON.stringify(answer) } }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { requests, baseUrl: `http://127.0.0.1:${server.address().port}/v1` };
}

test("a move revises the city, after a rate limit has deferred it", async (t) => {
  const { baseUrl, requests } = await startEndpoint(t, lives("Paris"), 429, lives("Berlin"));
  const model = openAIModel("small", { baseUrl, apiKey: "key", body: { temperature: 0 } });
  const memory = await Memory.open();
  await memory.ingest([user("I live in Paris")], { thread: "t", model });
  const { deferred, problems } = await memory.ingest([user("I moved to Berlin")], { thread: "t", model });
  assert.deepEqual([deferred, await city(memory), (await memory.resume()).pending], [true, "Paris", 1]);
  assert.match(problems[0], /429/);
  assert.equal((await memory.resume({ model })).finished, 1);
  assert.equal(await city(memory), "Berlin");
  const { url, key, body } = requests[0];
  assert.deepEqual([url, key, body.model, body.temperature], ["/v1/chat/completions", "Bearer key", "small", 0]);
  assert.deepEqual(body.response_format.json_schema.schema.required, ["records"]);
});

for (const reason of ["length", "error", "content_filter"]) {
  test(`an answer that ends on ${reason} is deferred, and a list of parts is read`, async (t) => {
    const whole = JSON.stringify(lives("Paris"));
    const parts = [
      { type: "thinking", thinking: [{ type: "text", text: '{"records": []}' }] },
      { type: "reasoning", text: '{"records": []}' },
      { type: "text", text: whole.slice(0, 9) },
      { type: "text", text: whole.slice(9) },
    ];
    const { baseUrl, requests } = await startEndpoint(
      t,
      () => ({ finish_reason: reason, message: { content: '{"records": [' } }),
      () => ({ finish_reason: "stop", message: { content: parts } }),
    );
    const [model, memory] = [openAIModel("small", { baseUrl }), await Memory.open()];
    const { deferred, problems } = await memory.ingest([user("I live in Paris")], { model });
    assert.deepEqual([deferred, problems[0].includes(reason)], [true, true]);
    assert.deepEqual([(await memory.resume({ model })).pending, await city(memory)], [0, "Paris"]);
    assert.match(requests[0].headers["user-agent"], /^stillso\/\d/);
  });
}

test("a timeout of more than 300 s outlasts Node's own, through the program's own dispatcher", async (t) => {
  const slow = () => sleep(1500).then(() => ({ message: { content: "late" } }));
  const { baseUrl } = await startEndpoint(t, 429, slow, slow);
  await assert.rejects(openAIModel("small", { baseUrl })("", {}), /429/);
  // Node's limit, made short enough to wait for.
  const installed = Symbol.for("undici.globalDispatcher.1");
  const usual = globalThis[installed];
  globalThis[installed] = new usual.constructor({ headersTimeout: 1 });
  t.after(() => Reflect.set(globalThis, installed, usual));
  const ask = (timeoutMs) => openAIModel("small", { baseUrl, timeoutMs })("", {});
  const [, answer] = await Promise.all([
    assert.rejects(ask(300_000), /Headers Timeout/),
    ask(Number.POSITIVE_INFINITY),
  ]);
  assert.equal(answer, "late");
});

for (const [text, reason, value, problems, deferred] of [
  [JSON.stringify(lives("Paris")), "stop", "Paris", 0, false],
  [JSON.stringify(lives("Paris")), "other", "Paris", 0, false],
  [`\`\`\`json\n${JSON.stringify(lives("Paris"))}\n\`\`\``, "stop", "Paris", 0, false],
  ["I cannot help", "stop", null, 1, false],
  ...["length", "error", "content-filter", "other"].map((reason) => ['{"records": [', reason, null, 1, true]),
]) {
  test(`an AI SDK model that says ${JSON.stringify(text.slice(0, 14))} and ends on ${reason}`, async () => {
    const usage = { inputTokens: {}, outputTokens: {} };
    const doGenerate = { content: [{ type: "text", text }], finishReason: { unified: reason }, usage, warnings: [] };
    const [mock, memory] = [new MockLanguageModelV3({ doGenerate }), await Memory.open()];
    const done = await memory.ingest([user("I live in Paris")], { model: aiSdkModel(mock) });
    assert.deepEqual([await city(memory), done.problems.length, done.deferred], [value, problems, deferred]);
    assert.deepEqual(mock.doGenerateCalls[0].responseFormat.schema.required, ["records"]);
  });
}

test("the other helpers take their options in camelCase, beside the model", async () => {
  const iris = (await Memory.open()).view({ actor: "person:iris" });
  const model = () => ({
    edits: [{ action: "change", rule: 1, value: "750" }],
    summary: "Deploys failed.",
    patterns: [{ text: "Deploys fail", supported_by: [1, 2] }],
  });
  await iris.remember({ subject: "orders", attribute: "limit", value: 500 });
  await iris.approve((await iris.draft("The limit is 750", { model })).id);
  assert.equal((await iris.check("orders", "limit")).value, 750);

  const a = await iris.ingest([user("The deploy failed today"), user("Then the next one failed too")], { thread: "a" });
  await iris.ingest([user("Another deploy failed")], { thread: "b" });
  const { ids, episodes } = await iris.summarise("a", { keepRecent: 0, model });
  assert.deepEqual(episodes, a.episodes);
  await iris.retract(a.episodes[1]);
  assert.deepEqual((await iris.rebuild({ model })).replaced, ids);
  assert.equal((await iris.consolidate({ persist: false, model })).patterns[0].supportedBy.length, 2);
});

test("a missing model, or a name in its place, is refused", async () => {
  const memory = await Memory.open();
  await assert.rejects(memory.rebuild(), { code: "invalid", path: "model" });
  await assert.rejects(memory.ingest([user("Hi")], { model: "gpt" }), { code: "invalid", path: "model" });
  assert.deepEqual((await memory.list()).records, []);
});

test("an import takes options, names a table after its file, and tells its progress", async (t) => {
  const [memory, file, read] = [await Memory.open(), scratchFile(t, "my rules.csv"), []];
  const sheet = "Subject;Attribute;Value\nsale;start;03/04/2026\n";
  writeFileSync(file, sheet);
  assert.equal((await memory.importFile(file, { dateOrder: "mdy", dryRun: true })).dryRun, true);
  await memory.importFile(pathToFileURL(file), { dateOrder: "dmy", onProgress: (bytes) => read.push(bytes) });
  const [{ source, value }] = (await memory.list()).records;
  assert.deepEqual([source, value, read], ["my rules", "2026-04-03", [sheet.length]]);
});

test("the command imports a chat log with a model, and resumes it", async (t) => {
  const { baseUrl } = await startEndpoint(t, 429, lives("Paris"));
  const [store, file] = [onStore(t), scratchFile(t, "chat.json")];
  writeFileSync(file, JSON.stringify([{ ...user("I live in Paris"), timestamp: Date.now() - 1000 }]));
  const flags = ["--db", store.db, "--model", "small", "--model-url", baseUrl];
  const run = (...args) => promisify(execFile)(process.execPath, [MAIN, ...args, ...flags]);
  assert.match((await run("import", file)).stdout, /waits for `resume`.*429/s);
  await run("resume");
  assert.equal(store.json("check", "user", "city").value, "Paris");
});
