// The OpenAI-compatible embedder against a local server, and what a failing embedder does to a memory.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { OpenAIEmbedder } from "../src/embedders.ts";
import { InMemoryStore, Memory } from "../src/index.ts";

const vectorOf = (text) => (/dog|puppy/.test(text) ? [1, 0, 0, 0] : [0, 1, 0, 0]);

async function startEndpoint(t) {
  const endpoint = { status: 200, requests: [] };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    endpoint.requests.push({ url: request.url, key: request.headers.authorization, body });
    if (!endpoint.status) return;
    const data = body.input.map((text, index) => ({ index, embedding: vectorOf(text) })).reverse();
    response.writeHead(endpoint.status, { location: "/elsewhere" }).end(JSON.stringify({ data }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return Object.assign(endpoint, { baseUrl: `http://127.0.0.1:${server.address().port}/v1/?version=2` });
}

test("it sends the model, the key and the prefixed texts, and returns the vectors in order", async (t) => {
  const { baseUrl, requests } = await startEndpoint(t);
  const embedder = new OpenAIEmbedder("small", { baseUrl, apiKey: "key", dimensions: 4, queryPrefix: "q: " });
  assert.deepEqual(await embedder.embed(["dog", "日本"], "query"), [vectorOf("dog"), vectorOf("日本")]);
  const body = { model: "small", input: ["q: dog", "q: 日本"], dimensions: 4 };
  assert.deepEqual(requests, [{ url: "/v1/embeddings?version=2", key: "Bearer key", body }]);
  assert.equal(embedder.name, "small@4");
});

test("long texts are cut between characters, and many go in several requests", async (t) => {
  const endpoint = await startEndpoint(t);
  const vectors = await new OpenAIEmbedder("small", { baseUrl: endpoint.baseUrl }).embed(
    Array(40).fill("日".repeat(5000)),
    "document",
  );
  const sent = endpoint.requests.map(({ body }) => body.input);
  assert.deepEqual([vectors.length, sent.length, sent[1][0]], [40, 2, "日".repeat(2666)]);
});

test("no key is taken from the environment, a redirect is not followed, and silence times out", async (t) => {
  const endpoint = await startEndpoint(t);
  process.env.OPENAI_API_KEY = "key";
  endpoint.status = 307;
  await assert.rejects(
    new OpenAIEmbedder("small", { baseUrl: endpoint.baseUrl }).embed(["dog"], "query"),
    /answered 307/,
  );
  assert.deepEqual(
    endpoint.requests.map(({ key }) => key),
    [undefined],
  );
  endpoint.status = 0;
  await assert.rejects(
    new OpenAIEmbedder("small", { baseUrl: endpoint.baseUrl, timeoutMs: 50 }).embed(["dog"], "query"),
    /timeout/,
  );
});

test("while the endpoint fails, writes are kept and recall is degraded, until resume", async (t) => {
  const endpoint = await startEndpoint(t);
  const store = new InMemoryStore();
  await using memory = await Memory.open(store, {
    embedder: new OpenAIEmbedder("small", { baseUrl: endpoint.baseUrl }),
  });
  endpoint.status = 503;
  await memory.rememberMany([{ id: "puppy", text: "Our puppy is ill" }, { text: "Rent is due" }]);
  await memory.remember("The dog has a private diagnosis", { sensitive: true });
  assert((await memory.recall("puppy")).warnings.some(({ code }) => code === "degraded"));
  endpoint.status = 200;
  assert.equal((await memory.resume()).embedded, 2);
  assert((await memory.recall("dog")).evidence.some(({ id }) => id === "puppy"));
  assert.doesNotMatch(JSON.stringify(endpoint.requests), /diagnosis/);

  await using changed = await Memory.open(store, {
    embedder: new OpenAIEmbedder("large", { baseUrl: endpoint.baseUrl }),
  });
  await assert.rejects(changed.recall("dog"), { code: "embedder_mismatch" });
  await changed.reembed();
  assert.deepEqual((await changed.recall("dog")).warnings, []);
});
