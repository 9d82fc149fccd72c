import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { type TestContext, test } from "node:test";
import Database from "better-sqlite3";
import { machine } from "../support/checkout.ts";

const KEY = `ghp_${"a1B2".repeat(9)}`;

function client(t: TestContext) {
  const here = machine(t);
  function hook(event: object) {
    const { status, stdout, stderr } = here.raw(here.home, ["hook"], JSON.stringify(event));
    assert.deepEqual([status, stderr], [0, ""]);
    return stdout && JSON.parse(stdout);
  }
  function context(cwd: string, hook_event_name: string, fields: object): string {
    const output = hook({ hook_event_name, cwd, session_id: "today", ...fields });
    if (output) assert.equal(output.hookSpecificOutput.hookEventName, hook_event_name);
    return output ? output.hookSpecificOutput.additionalContext : "";
  }
  return { ...here, hook, context };
}

test("a session starts where the last ended, in each worktree of the project and in no other", (t) => {
  const { home, git, write, repository, stillso, context } = client(t);
  const [shop, namesake, branch] = [repository("shop"), repository("other/shop"), join(home, "branch")];
  git(shop, "worktree", "add", branch);
  write("branch/package.json", '{\n  "test": "node --test"\n}\n');
  stillso(shop, "remember", "Answer briefly", "--kind", "preference", "--scope", "default");
  stillso(shop, "remember", "Never push to main", "--kind", "instruction");
  stillso(
    shop,
    "remember",
    "The tests run with vitest",
    "--source",
    "file:package.json",
    "--quote",
    '"test": "vitest run"',
  );
  stillso(shop, "set-task", "--text", "Add refunds");
  context(shop, "UserPromptSubmit", { session_id: "past", prompt: `Deploy the cart with ${KEY}` });
  assert.equal(context(shop, "Stop", { session_id: "past", last_assistant_message: "The cart is live." }), "");

  const start = context(branch, "SessionStart", { source: "compact" });
  assert.match(start, /Never push to main.*Answer briefly.*Add refunds.*cart with \[redacted\].*The cart is live/s);
  const elsewhere = context(namesake, "SessionStart", { source: "startup" });
  assert.match(elsewhere, /Answer briefly/);
  assert.doesNotMatch(elsewhere, /main|refunds|cart|vitest/);

  const prompt = { prompt: "How do I run the tests?" };
  const deep = dirname(write("shop/src/cart/index.ts", ""));
  assert.match(context(deep, "UserPromptSubmit", prompt), /vitest.*still says so/);
  const onBranch = context(branch, "UserPromptSubmit", prompt);
  assert.match(onBranch, /vitest.*out of date.*node --test/);
  assert.doesNotMatch(onBranch, /Never push|How do I run/);
  assert.equal(context(shop, "UserPromptSubmit", { prompt: "Paint a zebra" }), "");
  context(shop, "UserPromptSubmit", { prompt: "A background task has ended", source: "system" });
  assert.doesNotMatch(stillso(shop, "list"), /background|ghp_/);
  assert.equal(statSync(join(home, ".stillso")).mode & 0o777, 0o700);
});

test("Cursor gets its own form of answer", (t) => {
  const { repository, hook } = client(t);
  const event = { conversation_id: "one", workspace_roots: [repository("shop")] };
  assert.deepEqual(hook({ ...event, hook_event_name: "beforeSubmitPrompt", prompt: "Fix it" }), { continue: true });
  assert.deepEqual(hook({ ...event, hook_event_name: "afterAgentResponse", text: "It is fixed." }), {});
  assert.match(hook({ ...event, hook_event_name: "sessionStart" }).additional_context, /Fix it.*It is fixed/s);
});

test("too many rules are cut between lines, within the clients' limit, and it says so", (t) => {
  const { repository, write, stillso, context } = client(t);
  const shop = repository("shop");
  const rules = Array.from({ length: 300 }, (_, number) => `- Keep module ${number} free of globals`);
  stillso(shop, "import", write("shop/CLAUDE.md", rules.join("\n")), "--approve");
  const start = context(shop, "SessionStart", {});
  assert(start.length < 10_000);
  assert.match(start, /module 0 .*<\/directives>\nRules that did not fit here: \d+\./s);
});

test("it never blocks or breaks the client", (t) => {
  const { home, repository, write, raw, stillso } = client(t);
  const cwd = repository("shop");
  const prompt = JSON.stringify({ hook_event_name: "UserPromptSubmit", cwd, prompt: "Where is the cart?" });
  const outcome = (input: string, ...flags: string[]) => raw(home, ["hook", ...flags], input);
  const faults = [
    outcome(""),
    outcome("null"),
    outcome('{"hook_event_name": "PreToolUse"}'),
    outcome('{"hook_event_name": "SessionStart", "cwd": "/no/such/folder"}'),
    outcome(prompt, "--db", write("notes.txt", "This is no database.")),
    outcome(prompt, "--mistyped"),
  ];
  for (const { status, stdout } of faults) assert.deepEqual([status, stdout], [0, ""]);

  stillso(cwd, "remember", "The cart is in src/cart");
  const other = new Database(join(home, ".stillso/memory.db"));
  other.exec("BEGIN IMMEDIATE");
  const { status, stdout, stderr } = outcome(prompt);
  other.close();
  assert.equal(status, 0);
  assert.match(stdout, /src\/cart/);
  assert.match(stderr, /gave up/);
});

test("report --check fails once a citation has broken", (t) => {
  const { repository, write, stillso, raw } = client(t);
  const shop = repository("shop");
  stillso(shop, "import", write("shop/CLAUDE.md", "- Deploy on Fridays only\n"), "--approve");
  stillso(shop, "report", "--check");
  write("shop/CLAUDE.md", "- Deploy on Mondays only\n");
  const { status, stdout } = raw(shop, ["report", "--check", "--db", "~/.stillso/memory.db", "--root", "."]);
  assert.equal(status, 1);
  assert.match(stdout, /citation_broken\): \[\w+\] "Deploy on Fridays only".*file:CLAUDE.md.*Mondays/);
});
