// Bodies, limits, faults, and the handler that an application mounts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { operations } from "../../src/generated/schemas.ts";
import { InMemoryStore, Memory } from "../../src/index.ts";
import { httpApi } from "../../src/server.ts";
import { HOST, SECRET, served, sign } from "../support/http.ts";

const ANA = { actor: "person:ana", space: "ana" };

test("the document has a route for each operation, and each route answers", async (t) => {
  const api = await served(t);
  const { paths } = await (await fetch(`${api.url}/openapi.json`)).json();
  for (const op of Object.keys(operations)) {
    assert.equal(paths[`/v1/${op}`].post.operationId, op);
    assert.match((await api.refusal(400, HOST, op, { no_such_field: 1 })).message, /./);
  }
  await api.refusal(404, HOST, "constructor");
  assert.match((await api.refusal(404, HOST, "remember-many")).help, /remember_many/);
  assert.match((await (await fetch(api.url)).json()).error.help, /openapi/);
  const wrong = await fetch(`${api.url}/v1/recall`);
  assert.deepEqual([wrong.status, wrong.headers.get("allow")], [405, "POST"]);
});

test("a body is read as it was sent, or refused with the cause", async (t) => {
  const api = await served(t);
  await api.call(ANA, "list", "");
  await api.call(ANA, "remember", '\uFEFF{"text": "Prefers tea", "id": "a"}');
  assert.match((await api.refusal(400, ANA, "remember", '{"text": ')).message, /the body is not JSON/);
  assert.match((await api.refusal(400, ANA, "remember", Buffer.from('{"text": "é"}', "latin1"))).message, /UTF-8/);
  await api.refusal(413, ANA, "remember", "[".repeat(100_000) + "]".repeat(100_000));
  await api.refusal(400, ANA, "remember", '{"subject": "a", "attribute": "b", "value": 9007199254740993}');
  await api.refusal(400, ANA, "list", "null");
  assert.equal((await api.refusal(400, ANA, "erase?dry_run=true", { ids: ["a"] })).path, "dry_run");
  await api.call(ANA, "inspect", { id: "a" });
});

test("a file goes in as the body, and an export comes out as lines that import reads", async (t) => {
  const api = await served(t);
  const table = "subject,attribute,value\nreturns,window,30\n";
  assert.equal((await api.call(HOST, "import?source=rules&dry_run=true", table)).dry_run, true);
  assert.equal((await api.call(HOST, "list")).records.length, 0);
  await api.call(HOST, "import?source=rules", table);
  const records = Array.from({ length: 600 }, (_, n) => ({ text: `Note ${n} ${"é".repeat(100)}` }));
  await api.call(HOST, "remember_many", { records });
  const lines = await (await api.send(HOST, "/v1/export")).text();
  assert.equal((await api.call(HOST, "import?space=copy", lines)).added, 601);
  assert.equal((await api.call(HOST, "check?space=copy", { subject: "returns", attribute: "window" })).value, 30);
  await api.refusal(403, { actor: "agent:a", space: "default" }, "export");
});

test("the model is used by the operations that take one", async (t) => {
  const prompts = [];
  const api = await served(t, { model: (prompt) => void prompts.push(prompt) });
  await api.call(ANA, "ingest", { messages: [{ role: "user", content: "I moved to Ghent" }], thread: "t" });
  assert.match(prompts[0], /Ghent/);
});

test("a body over the limit is refused, whether or not it states its length", async (t) => {
  const api = await served(t, { maxBodyBytes: 1000 });
  const text = JSON.stringify({ text: "tea ".repeat(500_000) });
  assert.equal((await api.refusal(413, ANA, "remember", text)).code, "too_large");
  await api.refusal(413, ANA, "remember", new Blob([text]).stream());
  for (let count = 0; count < 10; count++) await api.call(ANA, "recall", { query: "tea ".repeat(200) });
  assert.deepEqual((await api.call(ANA, "list")).records, []);
});

test("a caller over the rate is told to wait, and holds up nobody else", async (t) => {
  const api = await served(t, { rate: 3 });
  t.mock.timers.enable({ apis: ["Date"], now: Date.now() });
  for (let count = 0; count < 3; count++) await api.call(ANA, "list");
  const refused = await api.send({ ...ANA, scopes: ["another token"] }, "/v1/list");
  assert.deepEqual([refused.status, refused.headers.get("retry-after")], [429, "1"]);
  await api.call({ ...ANA, space: "bo" }, "list");
  t.mock.timers.tick(1000);
  await api.call(ANA, "list");
});

test("a fault of the store fails the health route, and its cause is shown only to the host", async (t) => {
  const store = new InMemoryStore();
  const faults = [];
  const api = await served(t, { onError: (error) => faults.push(error) }, await Memory.open(store));
  t.mock.timers.enable({ apis: ["Date"], now: Date.now() });
  assert.deepEqual(await (await fetch(`${api.url}/health`)).json(), { status: "ok" });
  store.read = () => Promise.reject(new Error("db-7 is down"));
  t.mock.timers.tick(1001);
  assert.equal((await fetch(`${api.url}/health`)).status, 503);
  assert.doesNotMatch(JSON.stringify(await api.refusal(503, ANA, "list")), /db-7/);
  assert.match((await api.refusal(503, HOST, "list")).message, /db-7/);
  assert.equal(faults.length, 3);
});

test("only the pages of listed origins may call it", async (t) => {
  const { url, send } = await served(t, { origins: ["https://app.example.com/"] });
  const ask = (origin) => fetch(`${url}/v1/recall`, { method: "OPTIONS", headers: { origin } });
  const allowed = (response) => response.headers.get("access-control-allow-origin");
  assert.equal(allowed(await ask("https://app.example.com")), "https://app.example.com");
  assert.equal(allowed(await ask("https://other.example.com")), null);
  assert.equal((await send(HOST, "/mcp", {}, { headers: { origin: "https://other.example.com" } })).status, 403);
});

test("the fetch handler works under a prefix, with an application's own claims", async () => {
  const memory = await Memory.open();
  const access = ({ sub }) => ({ actor: `person:${sub}`, space: sub });
  const handler = httpApi(memory, { secret: SECRET, access, maxBodyBytes: 100 });
  const headers = { authorization: `Bearer ${await sign({ sub: "ana" })}` };
  const ask = (route, body) =>
    handler(
      new Request(`https://app.example.com/api/memory${route}`, { method: body ? "POST" : "GET", headers, body }),
    );

  assert.deepEqual((await (await ask("/openapi.json")).json()).servers, [{ url: "/api/memory" }]);
  assert.equal((await ask("/v1/remember", '{"text": "Prefers tea"}')).status, 200);
  assert.match((await memory.space("ana").recall("tea")).text, /Prefers tea/);
  assert.equal((await ask("/v1/remember", " ".repeat(101))).status, 413);

  const left = (await ask("/v1/events")).body.getReader();
  await left.read();
  await left.cancel();
  let text = "";
  for await (const chunk of (await ask("/v1/events")).body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (text.includes("stated")) handler.drain();
  }
  assert.equal((await ask("/health")).status, 503);
  assert.equal((await ask("/v1/list", "{}")).status, 200);
});
