// Server-sent events, read by a standard client.

import assert from "node:assert/strict";
import { on } from "node:events";
import { test } from "node:test";
import { EventSource } from "eventsource";
import { Memory } from "../../src/index.ts";
import { HOST, served, sign } from "../support/http.ts";
import { scratchFile } from "../support/scratch.ts";

const OWNER = { actor: "person:ana", space: "default" };

/** Returns what gives the next event's data. `tokenFor` is asked at each connection. */
function listenTo(t, url, tokenFor) {
  const source = new EventSource(url, {
    fetch: async (to, init) =>
      fetch(to, { ...init, headers: { ...init.headers, authorization: `Bearer ${await tokenFor()}` } }),
  });
  t.after(() => source.close());
  const events = on(source, "message");
  return async () => JSON.parse((await events.next()).value[0].data);
}

test("an owner hears that a question waits, in the form that `changes` gives", async (t) => {
  const api = await served(t);
  const next = listenTo(t, `${api.url}/v1/events`, () => sign({ stillso: OWNER }));
  const agent = { actor: "agent:bot", space: "default" };
  const { id } = await api.call(agent, "remember", { text: "Always offer a refund", kind: "instruction" });
  const change = await next();
  assert.deepEqual([change.ids, change.question], [[id], "proposal"]);
  assert.deepEqual([change], (await api.call(OWNER, "changes")).changes);
});

test("a stream shows only what its token may read, including another process's writes", async (t) => {
  const path = scratchFile(t);
  const api = await served(t, {}, await Memory.open(path));
  const other = await Memory.open(path);
  const next = listenTo(t, `${api.url}/v1/events`, () => sign({ stillso: { ...OWNER, scopes: ["shop"] } }));
  await other.remember("Opens at nine", { scope: "shop", id: "first" });
  assert.deepEqual((await next()).ids, ["first"]);
  await other.remember("Earns little", { scope: "payroll" });
  await other.space("bo").remember("Lives in Ghent", { scope: "shop" });
  await other.remember("Closes at five", { scope: "shop", id: "second" });
  assert.deepEqual((await next()).ids, ["second"]);
  await other.close();
});

test("a stream ends with its token, and the client resumes with nothing missed or repeated", async (t) => {
  const api = await served(t);
  let connections = 0;
  const next = listenTo(t, `${api.url}/v1/events?since=0`, async () => {
    connections += 1;
    if (connections === 2) await api.memory.remember("Written while it was away", { id: "second" });
    return sign({ stillso: OWNER, exp: Math.floor(Date.now() / 1000) + 2 });
  });
  await api.memory.remember("Written at the start", { id: "first" });
  assert.deepEqual([(await next()).ids, (await next()).ids], [["first"], ["second"]]);
});

test("bad arguments get a status, and a caller's streams are counted until they close", async (t) => {
  const api = await served(t);
  const open = (query = "", headers = {}) =>
    api.send(HOST, `/v1/events${query}`, {}, { method: "GET", body: null, headers });
  assert.equal((await open("?since=soon")).status, 400);
  assert.equal((await open("?sinse=1")).status, 400);
  assert.equal((await open("", { "last-event-id": "x" })).status, 400);
  const streams = await Promise.all(Array.from({ length: 100 }, () => open()));
  assert.equal((await open()).status, 429);
  await Promise.all(streams.map((stream) => stream.body.cancel()));
  await api.call(HOST, "list");
  assert.equal((await open()).status, 200);
});
