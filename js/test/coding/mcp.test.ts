import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { machine } from "../support/checkout.ts";
import { MAIN } from "../support/command.ts";

/** A client whose user gives these answers in turn. */
async function connect(t, env, cwd, answers: boolean[], flags = ["--preset", "coding"]) {
  const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: { form: {} } } });
  const questions: string[] = [];
  client.setRequestHandler("elicitation/create", ({ params }) => {
    questions.push(params.message);
    return { action: "accept", content: { confirm: answers.shift() } };
  });
  const server = { command: process.execPath, args: [MAIN, "mcp", ...flags], env, cwd, stderr: "ignore" as const };
  await client.connect(new StdioClientTransport(server));
  t.after(() => client.close());
  const call = async (name, args = {}) => (await client.callTool({ name, arguments: args })).content[0].text;
  return { client, call, questions };
}

test("the five tools ask the user for what needs a person, and keep projects apart", async (t) => {
  const { env, repository, stillso } = machine(t);
  const [shop, blog] = [repository("shop"), repository("blog")];
  stillso(shop, "remember", "Staging is on port 8080", "--id", "port");
  const { client, call, questions } = await connect(t, env, shop, [true, true, false, true, true]);
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map(({ name }) => name),
    ["recall", "remember", "update", "forget", "task"],
  );

  assert.match(await call("remember", { text: "Refunds go through the ledger" }), /^Saved/);
  assert.match(await call("recall", { query: "refunds" }), /ledger.*your own/);
  assert.match(await call("remember", { text: "Never push to main", kind: "rule" }), /active from now on/);
  assert.match(await call("remember", { text: "Answer briefly", kind: "rule", everywhere: true }), /active from/);
  assert.match(await call("forget", { id: "port" }), /declined/);
  assert.match(await call("update", { id: "port", text: "Staging is on port 9090" }), /confirmed it/);
  const found = await call("recall", { query: "staging port" });
  assert.doesNotMatch(found, /8080/);
  assert.match(await call("forget", { id: /\[(\w+)\] "Staging is on port 9090/.exec(found)[1] }), /it is done/);
  assert.doesNotMatch(await call("recall", { query: "staging port" }), /Staging/);
  assert.equal(questions.length, 5);
  assert.match(questions[2], /Staging is on port 8080/);

  const other = await connect(t, { ...env, CURSOR_PROJECT_DIR: blog }, shop, []);
  const seen = other.client.getInstructions() + (await other.call("recall", { query: "refunds" }));
  assert.match(seen, /Answer briefly/);
  assert.doesNotMatch(seen, /ledger|Never push/);
});

test("among the nine tools too, an inference and a draft are put to the user", async (t) => {
  const { env, home } = machine(t);
  const { call, questions } = await connect(t, env, home, [true, true], ["--db", "memory.db"]);
  const { id } = JSON.parse(await call("remember", { text: "The user keeps a ferret" }));
  assert.match(await call("recall", { query: "ferret" }), /keeps a ferret/);
  assert.match(await call("propose", { calls: [{ op: "erase", args: { ids: [id] } }] }), /it is done/);
  assert.doesNotMatch(await call("recall", { query: "ferret" }), /ferret/);
  assert.equal(questions.length, 2);
});
