// The command's servers, as they are stopped, killed and used in turn.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect as connectTo } from "node:net";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Memory } from "../../src/index.ts";
import { HOST, sign, started } from "../support/http.ts";
import { scratchFile, scratchPostgres } from "../support/scratch.ts";

test("on SIGTERM it finishes its calls, ends its streams, and exits with 0", async (t) => {
  const model = createServer();
  await once(model.listen(0, "127.0.0.1"), "listening");
  t.after(() => model.close());
  const db = scratchFile(t);
  const api = await started(t, db, "--model", "slow", "--model-url", `http://127.0.0.1:${model.address().port}`);
  const stream = await api.send(HOST, "/v1/events", {}, { method: "GET", body: null });
  const call = api.call(HOST, "ingest", { messages: [{ role: "user", content: "I moved to Ghent" }], thread: "t" });
  const [, asked] = await once(model, "request");

  const silent = connectTo(Number(new URL(api.url).port), "127.0.0.1").on("error", () => {});
  await once(silent, "connect");
  api.child.kill("SIGTERM");
  await stream.text();
  await assert.rejects(async () => assert((await fetch(`${api.url}/health`)).ok));
  asked.writeHead(200, { connection: "close" }).end(JSON.stringify({ choices: [{ message: { content: "{}" } }] }));
  assert.equal((await call).episodes.length, 1);
  assert.deepEqual(await Promise.race([api.exited, setTimeout(20_000, "still running", { ref: false })]), [0, null]);
  const memory = await Memory.open(db);
  assert.match((await memory.recall("Ghent")).text, /moved to Ghent/);
  await memory.close();
});

test("of two servers on one PostgreSQL, one is killed under load, and no acknowledged write is lost", async (t) => {
  const db = await scratchPostgres();
  const [doomed, survivor] = await Promise.all([started(t, db), started(t, db)]);
  const spaces = ["a", "b", "c"];
  const acknowledged = new Map(spaces.map((space) => [space, []]));
  let byDoomed = 0;
  let retried = 0;
  let running = true;

  async function write(writer) {
    const space = spaces[writer % spaces.length];
    const token = await sign({ stillso: { actor: `person:${writer}`, space } });
    for (let turn = 0; running; turn++) {
      const record = { id: `${writer}-${turn}`, text: `Note ${turn} of writer ${writer}` };
      const server = (writer + turn) % 2 ? doomed : survivor;
      try {
        await server.call(token, "remember", record);
        if (server === doomed) byDoomed += 1;
      } catch (error) {
        if (server !== doomed || error instanceof assert.AssertionError) throw error;
        // As a balancer would. The write may have been stored, and its id keeps it from being stored twice.
        await survivor.call(token, "remember", record);
        retried += 1;
      }
      acknowledged.get(space).push(record.id);
    }
  }
  async function kill() {
    while (running && byDoomed < 150) await setTimeout(20);
    doomed.child.kill("SIGKILL");
    while (running && retried < 50) await setTimeout(20);
  }
  const stop = () => {
    running = false;
  };
  await Promise.all(
    [kill(), ...Array.from({ length: 12 }, (_, writer) => write(writer))].map((it) => it.finally(stop)),
  );

  const memory = await Memory.open(db);
  for (const [space, ids] of acknowledged) {
    const { records } = await memory.space(space).list({ limit: 10_000 });
    assert.deepEqual(records.map(({ id }) => id).sort(), ids.sort());
    assert((await memory.space(space).verifyStore()).ok);
  }
  await memory.close();
});

test("MCP clients of both protocol versions are served by whichever server gets the request", async (t) => {
  const db = scratchFile(t);
  const servers = await Promise.all([started(t, db), started(t, db)]);
  await servers[0].call(HOST, "remember?space=bo", { text: "Bo's parcel is late" });
  let turn = 0;
  async function connect(version, access) {
    const mode = version === "2025-11-25" ? "legacy" : { pin: version };
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
    const transport = new StreamableHTTPClientTransport(new URL(`${servers[0].url}/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${await sign({ stillso: access })}` } },
      fetch: (_, init) => fetch(`${servers[turn++ % 2].url}/mcp`, init),
    });
    t.after(() => client.close());
    await client.connect(transport);
    return client;
  }

  for (const version of ["2025-11-25", "2026-07-28"]) {
    const owner = { actor: "person:ana", space: version };
    await servers[0].call(owner, "remember", { text: "Never promise a date", kind: "constraint" });
    const client = await connect(version, { actor: "agent:support", space: version });
    assert.equal(client.getNegotiatedProtocolVersion(), version);
    assert.match(client.getInstructions(), /Never promise a date/);
    const call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
    await call("remember", { text: "Ana's parcel arrived", source: "courier" });
    const { text } = await call("recall", { query: "parcel" });
    assert.match(text, /Ana's parcel/);
    assert.doesNotMatch(text, /Bo's/);

    const { id } = await call("remember", { text: "Always give refunds", kind: "instruction" });
    assert((await servers[1].call(owner, "inbox")).items.some(({ ids }) => ids.includes(id)));
    await assert.rejects(connect(version, owner));
  }
});
