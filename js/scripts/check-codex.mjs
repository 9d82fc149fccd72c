// Runs the real Codex CLI through `stillso setup codex`, two sessions, an import of its log, and the undo.
//
//     node js/scripts/check-codex.mjs PATH_TO_CODEX
//
// Codex gets an empty home, a clean environment, and a scripted model on loopback. Its package is 400 MB, so this is
// not part of `./dev test`.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const CODEX = resolve(process.argv[2] ?? assert.fail("name the codex program"));
const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "stillso-codex-"));
const [home, shop] = [join(folder, "home"), join(folder, "shop")];
const config = join(home, ".codex", "config.toml");
const options = { cwd: shop, env: { HOME: home, PATH: "/usr/bin:/bin" }, timeout: 120_000 };

async function run(program, ...args) {
  const running = promisify(execFile)(program, args, options);
  running.child.stdin.end();
  return (await running).stdout;
}
const stillso = (...args) => run(process.execPath, MAIN, ...args);

/** What the model will answer, in turn, and the requests that it got. */
const script = [];
const requests = [];
let answer;
const say = (text) => ({ type: "message", role: "assistant", content: [{ type: "output_text", text }] });
const use = (name, args) => ({
  type: "function_call",
  namespace: "mcp__stillso",
  name,
  arguments: JSON.stringify(args),
});

const model = createServer(async (request, response) => {
  if (request.method !== "POST") return response.writeHead(404).end();
  requests.push(await json(request));
  // Codex does not wait for a server to start, so on a busy machine the first call may come too soon.
  if (String(requests.at(-1).input.at(-1).output).startsWith("unsupported call")) await setTimeout(1000);
  else answer = script.shift() ?? say("Nothing is scripted.");
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
  const events = [
    { type: "response.created", response: { id: "r" } },
    { type: "response.output_item.done", item: { ...answer, call_id: answer.name && `call-${requests.length}` } },
    { type: "response.completed", response: { id: "r", usage } },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
});

/** Does what a user does under /hooks: reads the hooks that Codex found, and records each as trusted. */
async function trustHooks() {
  const server = spawn(CODEX, ["app-server"], { ...options, stdio: ["pipe", "pipe", "ignore"] });
  const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "check", version: "1" } } });
  let hooks = [];
  for await (const line of createInterface({ input: server.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id === 1) {
      send({ method: "initialized" });
      send({ id: 2, method: "hooks/list", params: { cwds: [shop] } });
    } else if (id === 2) {
      hooks = result.data[0].hooks;
      break;
    }
  }
  server.kill();
  assert.equal(hooks.length, 3);
  for (const { key, currentHash } of hooks) {
    appendFileSync(config, `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`);
  }
}

/** Returns what the model was sent in the session's last request, after Codex's own instructions. */
async function session(prompt, ...answers) {
  script.push(...answers);
  await run(CODEX, "exec", prompt);
  assert.deepEqual(script, []);
  return JSON.stringify(requests.at(-1).input.slice(1));
}

try {
  await once(model.listen(0, "127.0.0.1"), "listening");
  mkdirSync(join(home, ".codex"), { recursive: true });
  mkdirSync(shop);
  await run("git", "init", "--quiet");
  writeFileSync(join(shop, "package.json"), '{\n  "scripts": {\n    "test": "vitest run"\n  }\n}\n');
  const own = `model = "stand-in"
model_provider = "local"
check_for_update_on_startup = false

[model_providers.local]
name = "local"
base_url = "http://127.0.0.1:${model.address().port}/v1"

[analytics]
enabled = false

[feedback]
enabled = false

[otel]
exporter = "none"
metrics_exporter = "none"

[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
`;
  writeFileSync(config, own);
  await stillso("setup", "codex");
  await trustHooks();
  await stillso("remember", "Never push to main", "--kind", "instruction", "--preset", "coding");

  const note = { text: "The tests run with vitest", source: "file:package.json", quote: '"test": "vitest run"' };
  const first = await session(
    "Find out how the tests run",
    use("remember", note),
    use("task", { text: "Add a test for refunds" }),
    say("They run with vitest. Refunds have no test yet."),
  );
  assert.match(first, /Never push to main.*Saved as \[.*The task is pending/);

  writeFileSync(join(shop, "package.json"), '{\n  "scripts": {\n    "test": "node --test"\n  }\n}\n');
  const second = await session("How do I run the tests?", say("With node --test."));
  assert.match(second, /Open tasks.*Add a test for refunds.*Refunds have no test yet/);
  assert.match(second, /The tests run with vitest.*may be out of date.*now says.*node --test/);

  const logs = join(home, ".codex", "sessions");
  const [log] = readdirSync(logs, { recursive: true })
    .filter((name) => name.endsWith(".jsonl"))
    .sort();
  const copy = ["--db", join(folder, "copy.db"), "--json"];
  await stillso("import", join(logs, log), ...copy);
  const turns = JSON.parse(await stillso("list", ...copy)).records.map(({ text }) => text);
  assert.deepEqual(turns, ["Find out how the tests run", "They run with vitest. Refunds have no test yet."]);

  await stillso("setup", "codex", "--undo");
  assert(readFileSync(config, "utf8").startsWith(own));
  assert.doesNotMatch(await session("How do I run the tests?", say("I do not know.")), /vitest|Never push/);
  console.log(`Passed with ${(await run(CODEX, "--version")).trim()}.`);
} finally {
  model.close();
  rmSync(folder, { recursive: true, force: true });
}
