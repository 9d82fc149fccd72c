// Which tokens the API takes, and how far each one reaches.

import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { UnsecuredJWT } from "jose";
import { operations } from "../../src/generated/schemas.ts";
import { Memory } from "../../src/index.ts";
import { httpApi } from "../../src/server.ts";
import { run } from "../support/command.ts";
import { HOST, SECRET, served, sign, started, WITH_SECRET } from "../support/http.ts";
import { scratchFile } from "../support/scratch.ts";

const ANA = { actor: "person:ana", space: "ana" };
const now = () => Math.floor(Date.now() / 1000);

test("every operation needs a token", async (t) => {
  const { url } = await served(t);
  for (const route of [...Object.keys(operations).map((op) => `/v1/${op}`), "/mcp", "/v1/events"]) {
    const response = await fetch(url + route, { method: route === "/v1/events" ? "GET" : "POST" });
    assert.deepEqual([response.status, response.headers.get("www-authenticate")], [401, "Bearer"], route);
    assert.equal((await response.json()).error.code, "unauthorized");
  }
});

test("a token that is not valid is refused, with the reason", async (t) => {
  const api = await served(t, { issuer: "us", audience: "memory" });
  const good = { stillso: ANA, iss: "us", aud: "memory" };
  await api.call(await sign(good), "list");
  const cases = [
    ["nonsense", /not valid/],
    [await sign(good, new TextEncoder().encode(`${SECRET}!`)), /signature/],
    [new UnsecuredJWT({ ...good, exp: now() + 60 }).encode(), /not valid/],
    [await sign({ ...good, exp: now() - 1 }), /expired/],
    [await sign({ ...good, exp: undefined }), /exp/],
    [await sign({ ...good, nbf: now() + 60 }), /nbf/],
    [await sign({ ...good, iss: "them" }), /iss/],
    [await sign({ ...good, aud: "billing" }), /aud/],
    [await sign({ ...good, stillso: undefined, sub: "host" }), /no access/],
    [await sign({ ...good, stillso: {} }), /no actor/],
    [await sign({ ...good, stillso: { actor: "agent:a" } }), /no space/],
    [await sign({ ...good, stillso: { actor: "host:job" } }), /no space/],
    [await sign({ ...good, stillso: { ...ANA, scope: "shop" } }), /unknown option `scope`/],
    [await sign({ ...good, stillso: { ...ANA, actor: "ana" } }), /claims/],
  ];
  for (const [token, reason] of cases) assert.match((await api.refusal(401, token, "list")).message, reason);
});

test("a token that was taken before is refused once it expires", async (t) => {
  const api = await served(t);
  const exp = now() + 2;
  const token = await sign({ stillso: ANA, exp });
  await api.call(token, "list");
  await setTimeout(exp * 1000 - Date.now() + 20);
  await api.refusal(401, token, "list");
});

test("a token fixes the actor, the space and the scopes", async (t) => {
  const api = await served(t);
  const bot = { actor: "agent:bot", space: "ana", scopes: ["shop"] };
  await api.call(ANA, "remember", { text: "Prefers tea", scope: "home" });
  const { id } = await api.call(bot, "remember", { text: "Ordered tea", source: "chat" });
  const { record } = await api.memory.space("ana").inspect(id);
  assert.deepEqual([record.writer, record.scope], ["agent:bot", "shop"]);
  assert.doesNotMatch((await api.call(bot, "recall", { query: "tea" })).text, /Prefers/);
  await api.refusal(403, bot, "remember", { text: "Prefers coffee", scope: "home" });
  await api.refusal(400, bot, "remember", { text: "Prefers coffee", actor: "host" });
});

test("only the host's token with no space reaches other spaces", async (t) => {
  const api = await served(t);
  await api.call(HOST, "remember?space=bo", { text: "Lives in Ghent", id: "home" });
  for (const actor of ["agent:a", "person:ana", "host:job", "host"]) {
    const access = { actor, space: "ana" };
    await api.call(access, "list?space=ana");
    await api.refusal(403, access, "list?space=bo");
    await api.refusal(400, access, "list?space=ana&space=bo");
    for (const op of ["inspect", "why"]) assert(!(await api.send(access, `/v1/${op}`, { id: "home", space: "bo" })).ok);
    await api.refusal(403, access, "spaces");
    await api.refusal(403, access, "drop_space", { id: "bo" });
    await api.refusal(400, access, "batch", { calls: [{ op: "drop_space", args: { id: "bo" } }] });
  }
  assert.equal((await api.call(HOST, "list?space=bo")).records.length, 1);
  assert((await api.call(HOST, "spaces")).spaces.some(({ id }) => id === "bo"));
});

test("a token reads the shared spaces that it names, and cannot enter them", async (t) => {
  const api = await served(t);
  await api.call(HOST, "remember?space=company", { text: "Never promise a date", kind: "constraint" });
  const flags = ["--as", "agent:support", "--space", "ana", "--shared", "company"];
  const token = run(["token", ...flags], { env: WITH_SECRET }).stdout.trim();
  assert.match((await api.call(token, "recall")).text, /Never promise/);
  assert.doesNotMatch((await api.call(ANA, "recall")).text, /Never promise/);
  await api.refusal(403, token, "remember?space=company", { text: "Promise anything" });
});

test("an identity provider's keys are fetched, and its outage is not blamed on the token", async (t) => {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  let status = 500;
  const keys = JSON.stringify({ keys: [publicKey.export({ format: "jwk" })] });
  const provider = createServer((_, response) => response.writeHead(status).end(keys));
  await once(provider.listen(0, "127.0.0.1"), "listening");
  t.after(() => provider.close());
  const jwksUrl = `http://127.0.0.1:${provider.address().port}/jwks`;
  const faults = [];
  const api = await served(t, { secret: undefined, jwksUrl, audience: "memory", onError: (it) => faults.push(it) });
  const token = await sign({ stillso: ANA, aud: "memory" }, privateKey, "ES256");
  await api.refusal(503, token, "list");
  assert.match(faults[0].message, /keys at/);
  status = 200;
  await api.call(token, "list");
  await api.refusal(401, await sign({ stillso: ANA, aud: "memory" }), "list");
});

test("the command takes an application's own tokens, by its public key and its claims", async (t) => {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const pem = publicKey.export({ type: "spki", format: "pem" });
  const file = scratchFile(t, "key.pem");
  writeFileSync(file, pem);
  const claims = ["--claims", "actor=person:{sub}", "--claims", "space=org-{org}"];
  const api = await started(t, scratchFile(t), "--public-key", file, ...claims);
  const token = await sign({ sub: "ana", org: 17 }, privateKey, "RS256");
  const { id } = await api.call(token, "remember?space=org-17", { text: "Prefers tea" });
  assert.equal((await api.call(token, "inspect", { id })).record.writer, "person:ana");
  await api.refusal(401, await sign({ sub: "ana" }, privateKey, "RS256"), "list");
  await api.refusal(401, await sign({ sub: "ana", org: 17 }, new TextEncoder().encode(pem)), "list");
});

test("`stillso token` makes what the server takes, and refuses what it would not", async (t) => {
  const api = await served(t);
  const make = (...flags) => run(["token", ...flags], { env: WITH_SECRET });
  const token = make("--as", "agent:bot", "--space", "ana", "--scopes", "shop").stdout.trim();
  const { id } = await api.call(token, "remember", { text: "Ordered tea" });
  assert.equal((await api.memory.space("ana").inspect(id)).record.scope, "shop");
  await api.call(make().stdout.trim(), "spaces");
  assert.equal(make("--as", "bot").status, 2);
  assert.match(make("--expires-in", "soon").stderr, /not a duration/);
});

test("the API does not start without a way to verify tokens", async (t) => {
  const serve = (secret, ...flags) =>
    run(["serve", "--db", scratchFile(t), ...flags], { env: { ...process.env, STILLSO_JWT_SECRET: secret } });
  assert.match(serve("", "--api").stderr, /never runs without tokens/);
  assert.match(serve("short", "--api").stderr, /32 bytes/);
  assert.match(serve(SECRET, "--api", "--as", "person:ana").stderr, /stillso token/);
  assert.match(serve(SECRET, "--rate", "5", "--as", "person:ana").stderr, /add --api/);
  const memory = await Memory.open();
  assert.throws(() => httpApi(memory, {}), /exactly one way/);
  assert.throws(() => httpApi(memory.view({ actor: "agent:a" }), { secret: SECRET }), { code: "forbidden" });
});
