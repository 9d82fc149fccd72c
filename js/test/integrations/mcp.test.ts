import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Memory } from "../../src/index.ts";
import { MAIN, run } from "../support/command.ts";
import { scratchFile } from "../support/scratch.ts";

const PNPM = { text: "Always use pnpm", kind: "instruction", source: "user" };

/** With `answers`, the client can ask its user, who gives them in turn. */
async function connect(t, version, db, { answers, flags = [] } = {}) {
  const client = new Client(
    { name: "test", version: "1" },
    {
      capabilities: answers ? { elicitation: { form: {} } } : {},
      versionNegotiation: { mode: version === "2025-11-25" ? "legacy" : { pin: version } },
    },
  );
  const questions = [];
  if (answers) {
    client.setRequestHandler("elicitation/create", ({ params }) => {
      questions.push(params.message);
      return answers.shift();
    });
  }
  const args = [MAIN, "mcp", "--db", db, "--person", "person:ana", ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }));
  t.after(() => client.close());
  assert.equal(client.getNegotiatedProtocolVersion(), version);
  const { tools } = await client.listTools();
  const raw = (name, args) => client.callTool({ name, arguments: args });
  async function call(name, args) {
    const result = await raw(name, args);
    assert(!result.isError, result.content[0].text);
    return result.structuredContent;
  }
  return { client, tools, raw, call, questions };
}

async function store(t) {
  const db = scratchFile(t);
  const memory = await Memory.open(db);
  t.after(() => memory.close());
  const governing = async () => (await memory.recall()).directives.map((one) => [one.text, one.authorisedBy]);
  return { db, memory, governing };
}

for (const version of ["2025-11-25", "2026-07-28"]) {
  describe(version, () => {
    test("every tool answers in its schema, within the server's scopes", async (t) => {
      const { db, memory } = await store(t);
      await memory.remember("The other team's limit is secret", { scope: "other" });
      const { tools, call, raw } = await connect(t, version, db, {
        flags: ["--scopes", "shop", "--as", "agent:coder"],
      });
      const reads = tools.filter((tool) => tool.annotations.readOnlyHint).map((tool) => tool.name);
      assert.deepEqual(reads, ["recall", "check", "why", "report"]);
      assert.equal(tools.length, 9);

      const key = { subject: "orders", attribute: "limit" };
      const { id } = await call("remember", { ...key, value: 500, source: "erp" });
      assert.equal((await memory.inspect(id)).record.writer, "agent:coder");
      assert.equal((await call("check", key)).value, 500);
      const recalled = await raw("recall", { query: "limit" });
      assert.match(recalled.content[0].text, /500/);
      assert.doesNotMatch(JSON.stringify(recalled), /secret/);
      assert.equal((await call("why", { id, query: "limit" })).included, true);
      assert.equal((await call("report", {})).counts.facts, 1);
      await call("propose", { calls: [{ op: "end", args: { id } }] });
      assert.equal((await call("check", key)).value, 500);
      const decision = (await call("decide", { text: "Raise the limit", prediction: { refusals: 0 } })).id;
      await call("record_outcome", { decision, result: { refusals: 9 }, outcome: "failure" });
      assert.equal((await call("reflect", { decision })).deltas[0].missed, true);

      const refused = await raw("recall", { scopes: ["other"] });
      assert.deepEqual([refused.isError, JSON.parse(refused.content[0].text).error.code], [true, "forbidden"]);
    });

    test("a directive holds tomorrow only if the user confirms it", async (t) => {
      const { db, memory, governing } = await store(t);
      await memory.view({ actor: "person:ana" }).remember("Use npm only", { kind: "instruction", id: "npm" });
      // What a client sends when it asks nobody, or the user closes the form.
      const unanswered = [{ action: "decline" }, { action: "cancel" }, { action: "accept", content: {} }];
      const [no, yes] = [false, true].map((confirm) => ({ action: "accept", content: { confirm } }));
      const answers = [no, ...unanswered, yes];
      const { call, questions, client } = await connect(t, version, db, { answers });
      const pnpm = { ...PNPM, replaces: ["npm"] };

      assert.match((await call("remember", pnpm)).message, /declined/);
      assert.equal((await memory.inbox()).total, 0);
      for (const _ of unanswered) {
        assert.match((await call("remember", pnpm)).message, /not active yet.*stillso approve/);
        assert((await memory.inbox()).total > 0);
      }
      assert.deepEqual(await governing(), [["Use npm only", "person:ana"]]);

      assert.match((await call("remember", pnpm)).message, /active from now on/);
      assert.match(questions.at(-1), /"Always use pnpm".*may replace +Use npm only/s);
      assert.deepEqual(await governing(), [["Always use pnpm", "person:ana"]]);
      assert.equal((await memory.inbox()).total, 0);
      assert.match((await client.readResource({ uri: "stillso://directives" })).contents[0].text, /Always use pnpm/);

      await call("remember", { text: "The build is slow", source: "user" });
      assert.equal(questions.length, 5);
      const instructions = (await connect(t, version, db)).client.getInstructions();
      assert.match(instructions, /Always use pnpm/);
      assert.doesNotMatch(instructions, /npm only|slow/);
    });

    test("a client that cannot ask is given the command that approves", async (t) => {
      const { db, governing } = await store(t);
      const { message } = await (await connect(t, version, db)).call("remember", PNPM);
      assert.match(message, /not active yet/);
      assert.deepEqual(await governing(), []);
      assert.equal(run(/npx stillso (approve .*person:ana)/.exec(message)[1].split(" ")).status, 0);
      assert.deepEqual(await governing(), [["Always use pnpm", "person:ana"]]);
    });
  });
}

test("a user who is not an owner is not asked", async (t) => {
  const { db, memory } = await store(t);
  await memory.setPolicy({ owners: ["person:omar"] });
  const { call, questions } = await connect(t, "2026-07-28", db, { answers: [] });
  assert.match((await call("remember", PNPM)).message, /not active yet.*--as person:omar/);
  assert.deepEqual(questions, []);
});

/** Claude Code's limits are 25,000 tokens and 50,000 characters, and text of any kind has over 1.6 bytes a token. */
function assertFits({ content, structuredContent }) {
  for (const text of [content[0].text, JSON.stringify(structuredContent)]) assert(Buffer.byteLength(text) < 40_000);
}

test("the instructions keep to 2,048 characters, in whole directives, and say how to read the rest", async (t) => {
  const { db, memory } = await store(t);
  const rule = (number) => ({ text: `Rule ${number} is to ${"go on ".repeat(20)}`, kind: "instruction" });
  await memory.rememberMany([
    ...Array.from({ length: 60 }, (_, n) => rule(n)),
    { text: "No push", kind: "constraint" },
  ]);
  const { client, tools, call } = await connect(t, "2025-11-25", db);
  const instructions = client.getInstructions();
  assert(instructions.length <= 2048 && tools.every(({ description }) => description.length <= 2048));
  assert.match(instructions, /Not all of the 61 .*No push.*Rule 0 .*\)\n<\/directives>$/s);
  const budget = Number(/`budget` of (\d+)/.exec(instructions)[1]);
  assert.match((await call("recall", { budget })).text, /Rule 59 /);

  await memory.rememberMany(Array.from({ length: 400 }, (_, n) => rule(n + 60)));
  const result = await client.callTool({ name: "recall", arguments: { budget: 100_000 } });
  assertFits(result);
  assert.match(result.content[0].text, /No push.*left out.*stillso:\/\/directives/s);
  assert.match((await client.readResource({ uri: "stillso://directives" })).contents[0].text, /Rule 459 /);
});

test("every result fits a client's limit, and a report's pages still hold every fact", async (t) => {
  const { db, memory } = await store(t);
  const numbers = Array.from({ length: 600 }, (_, number) => number);
  await memory.rememberMany(numbers.map((n) => ({ id: `f${n}`, subject: `商品 ${n}`, attribute: "price", value: n })));
  await memory.rememberMany(numbers.map((n) => ({ text: `Task ${n}: ${"do it ".repeat(20)}`, kind: "task" })));
  await memory.rememberMany(numbers.map((n) => ({ subject: "a", attribute: "b", value: `${n}`, source: `s${n}` })));
  const { raw } = await connect(t, "2026-07-28", db);
  async function call(name, args) {
    const result = await raw(name, args);
    assertFits(result);
    return result.structuredContent;
  }
  const subjects = new Set();
  let cursor = null;
  do {
    const page = await call("report", { cursor });
    for (const { subject } of page.facts) subjects.add(subject);
    cursor = page.next;
  } while (cursor);
  assert.equal(subjects.size, 601);
  assert.match((await call("recall", { query: "price", budget: 100_000 })).text, /商品.*budget was lowered/s);
  const checked = await call("check", { subject: "a", attribute: "b" });
  assert.deepEqual([checked.status, checked.cut.includes("candidates")], ["conflicted", true]);
  const { id, cut } = await call("propose", { calls: numbers.map((n) => ({ op: "end", args: { id: `f${n}` } })) });
  assert.deepEqual([(await memory.inspect(id)).record.kind, Boolean(cut)], ["draft", true]);
});

test("the server acts only as an agent, and ends with its input", (t) => {
  const db = scratchFile(t);
  assert.equal(run(["mcp", "--db", db, "--as", "person:ana"]).status, 2);
  const { status, stdout } = run(["mcp", "--db", db], { input: "" });
  assert.deepEqual([status, stdout], [0, ""]);
});
