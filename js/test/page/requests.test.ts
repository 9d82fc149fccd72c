// What the page's two servers refuse. Every request goes to a server that the test started.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { test } from "node:test";
import { Memory } from "../../src/index.ts";
import { reviewPage } from "../../src/page.ts";
import { SERVERS, sampleStore } from "./servers.ts";

const JSON_TYPE = { "content-type": "application/json" };
const APPROVE = JSON.stringify({ op: "approve", args: { id: "early" } });

/** Unlike `fetch`, this can set the Host header. */
async function send(url, { method = "POST", headers = {}, body } = {}) {
  const sent = request(url, { method, headers: { ...JSON_TYPE, ...headers }, agent: false });
  const [response] = await once(sent.end(body), "response");
  const text = Buffer.concat(await response.toArray()).toString();
  return { status: response.statusCode, headers: response.headers, text };
}

for (const [name, start] of Object.entries(SERVERS)) {
  test(`${name} acts only on the page's own requests, as the person whom the app chose`, async (t) => {
    const { db, memory } = await sampleStore(t);
    const url = await start(t, db);
    const { position } = await memory.inbox();
    const status = async (options, to = url) => (await send(to, { body: APPROVE, ...options })).status;
    const call = (body) => status({ body: JSON.stringify(body) });

    const page = await send(url, { method: "GET" });
    assert.match(page.headers["content-security-policy"], /default-src 'none'.*frame-ancestors 'none'/);
    assert.doesNotMatch(page.text, /Dana/);
    for (const other of [url.split("?")[0], `${url}x`]) {
      assert.equal(await status({}, other), 401);
      assert.equal(await status({ method: "GET", body: undefined }, other), 401);
    }
    for (const origin of ["https://elsewhere.example", "http://127.0.0.1", "null"]) {
      assert.equal(await status({ headers: { origin } }), 403);
    }
    assert.equal(await status({ headers: { host: "elsewhere.example" } }), 403);
    assert.equal(await status({ headers: { "content-type": "text/plain" } }), 415);
    assert.equal(await status({ method: "PUT" }), 405);
    for (const body of ["", "{", "[]", '{"op": "list"}']) assert.equal(await status({ body }), 400, body);
    assert.equal(await status({ body: " ".repeat(2 ** 20 + 1) }), 413);

    assert.equal(await call({ op: "approve", args: { id: "early" }, actor: "person:omar" }), 400);
    assert.equal(await call({ op: "approve", args: { id: "early", actor: "person:omar" } }), 400);
    assert.equal(await call({ op: "draft", args: {} }), 400);
    for (const op of ["set_policy", "drop_space", "export"]) assert.equal(await call({ op, args: {} }), 403);
    const takeOver = { op: "set_policy", args: { scope: "deliveries", owners: ["person:omar"] } };
    const drafted = { op: "propose", args: { calls: [takeOver] } };
    for (const calls of [[takeOver], [drafted]]) assert.equal(await call({ op: "batch", args: { calls } }), 403);
    assert.equal(await call(drafted), 403);
    assert.equal(await call({ op: "page", args: takeOver }), 403);
    assert.equal(await call({ op: "approve", args: { id: "early" }, viewer: "person:omar" }), 409);
    assert.equal((await memory.inbox()).position, position);

    assert.equal(await status({ headers: { origin: new URL(url).origin } }), 200);
    assert.equal((await memory.inspect("early")).approvedBy, "person:iris");
  });
}

test("a mounted handler serves the origins that it is given, with each request's own handle", async () => {
  const memory = await Memory.open();
  await memory.remember("Vans leave at six", { scope: "deliveries" });
  const handleFor = (request) => memory.view({ actor: "person:ana", scopes: [request.headers.get("x-team")] });
  const handler = reviewPage(handleFor, { origins: ["https://app.example"] });
  const list = (origin, team) => {
    const init = { method: "POST", headers: { ...JSON_TYPE, origin, "x-team": team }, body: '{"op":"list","args":{}}' };
    return handler(new Request(`${origin}/any/path`, init));
  };
  assert.equal((await (await list("https://app.example", "deliveries")).json()).records.length, 1);
  assert.equal((await (await list("https://app.example", "invoices")).json()).records.length, 0);
  for (const origin of ["http://app.example", "https://other.example"]) {
    assert.equal((await list(origin, "deliveries")).status, 403);
  }
  assert.throws(() => reviewPage(handleFor, { origins: ["app.example"] }), { path: "origins" });
});
