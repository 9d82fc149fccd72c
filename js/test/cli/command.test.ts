import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import Database from "better-sqlite3";
import { operations } from "../../src/generated/schemas.ts";
import { Memory } from "../../src/index.ts";
import { VERSION } from "../../src/version.ts";
import { MAIN, onStore, run } from "../support/command.ts";
import { scratchPostgres } from "../support/scratch.ts";

const key = { subject: "payments", attribute: "write path" };

async function filled(t, fill) {
  const stillso = onStore(t);
  const memory = await Memory.open(stillso.db);
  t.after(() => memory.close());
  await fill(memory);
  return { ...stillso, memory };
}

test("the help names every operation, and each command's flags", () => {
  const { status, stdout } = run(["--help"]);
  assert.equal(status, 0);
  for (const op of Object.keys(operations)) assert.match(stdout, new RegExp(`^  ${op.replaceAll("_", "-")} `, "m"));
  assert.match(run(["check", "--help"]).stdout, /check <subject> <attribute>.*--valid-at.*--db/s);
  assert.match(run(["help", "recall"]).stdout, /--valid-at <time>/);
  assert.equal(run(["--version"]).stdout.trim(), VERSION);
  assert.equal(run([]).status, 2);
});

test("--json gives the library's wire form, and history a timeline", async (t) => {
  const { json, text, raw, memory } = await filled(t, async (memory) => {
    await memory.remember({ ...key, value: "B", validFrom: "2025-03-01", source: "iris" });
    await memory.remember({ ...key, value: "C", validFrom: "2025-06-01", validTo: "2025-09-01", source: "deploys" });
  });
  const check = ["check", "payments", "write path"];
  assert.deepEqual(
    json(...check, "--valid-at", "2025-04-01"),
    await memory.call("check", { ...key, valid_at: "2025-04-01" }),
  );
  assert.match(text(...check, "--valid-at", "2025-04-01", "--require"), /^current: B\n/);
  assert.equal(raw(...check, "--require").status, 1);
  assert.match(
    text("history", "payments", "write path"),
    /2025-03-01 +2025-06-01 +held +B +iris\n +2025-06-01 +2025-09-01 +held +C +deploys\n +2025-09-01 +open +ended/,
  );
});

test("an owner rules on an agent's report", (t) => {
  const { json, text, raw } = onStore(t);
  const rule = ["remember", "--subject", "orders", "--attribute", "limit", "--source", "erp"];
  assert.deepEqual(json("set_policy", "--owners", "person:ana").owners, ["person:ana"]);
  text(...rule, "--value", "500", "--as", "person:ana");
  assert.match(text(...rule, "--value", "750", "--id", "seen", "--as", "agent:ops"), /^proposed: seen/);
  assert.match(text("inbox"), /750 +proposed.*stillso approve seen/s);
  assert.equal(raw("report", "--check").status, 1);
  assert.equal(raw("approve", "seen", "--as", "agent:ops").status, 3);
  text(...rule, "--value", "800", "--as", "agent:audit");
  assert.match(text("inbox"), /stillso approve ID, .* --as person:ana/);
  text("approve", "seen", "--as", "person:ana", "--version", String(json("inbox").items[0].version));
  assert.match(text("report", "--check"), /current .* orders \/ limit +750/);
});

test("an error names its cause, in JSON too, and the exit code gives its kind", async (t) => {
  const { raw } = await filled(t, (memory) => memory.remember("x"));
  const failure = (...args) => {
    const { status, stdout, stderr } = raw(...args, "--json");
    const { error } = JSON.parse(stdout);
    assert(stderr.includes(error.message));
    return [status, error.code, error.path];
  };
  assert.deepEqual(failure("check", "a", "b", "--valid-at", "soon"), [2, "invalid", "valid_at"]);
  assert.deepEqual(failure("check", "a"), [2, "invalid", "attribute"]);
  assert.deepEqual(failure("chek"), [2, "invalid", null]);
  assert.deepEqual(failure("inspect", "nothing"), [3, "not_found", "id"]);
  assert.match(raw("check", "a", "b", "--validat", "2020").stderr, /Did you mean --valid-at/);
  assert.match(run(["list"], { env: {} }).stderr, /--db/);
});

test("a mistyped path makes no file", (t) => {
  const { db, raw, json } = onStore(t);
  for (const args of [["recall", "x"], ["verify-store"], ["export"], ["erase", "--subject", "iris"]]) {
    const { status, stderr } = raw(...args);
    assert.deepEqual([status, stderr.includes(`no store at ${db}`)], [3, true]);
  }
  assert.equal(json("sync", "sheet", JSON.stringify([{ ...key, value: 1 }]), "--dry-run").added, 1);
  assert(!existsSync(db));
});

test("a file that is not a store is refused untouched", (t) => {
  const { db, raw } = onStore(t);
  writeFileSync(db, "my notes\n".repeat(200));
  assert.equal(raw("remember", "x").status, 4);
  assert.equal(readFileSync(db, "utf8"), "my notes\n".repeat(200));
});

test("stored text can neither steer the terminal nor pose as a line of output", async (t) => {
  const hostile = "path\x1b]0;title\x07\x9b2J\u202e\r\nforged line";
  const { text, json } = await filled(t, async (memory) => {
    await memory.remember(hostile, { ...key, id: "a", value: hostile, source: hostile });
    await memory.view({ actor: "agent:x" }).remember(hostile);
  });
  const reads = [["check", ...Object.values(key)], ["history", ...Object.values(key)], ["inspect", "a"], ["list"]];
  for (const args of [...reads, ["report"], ["inbox"], ["recall", "path"]]) {
    const output = text(...args);
    assert.match(output, /forged line/, args[0]);
    assert.doesNotMatch(output, /(?!\n)[\p{Cc}\u202e]|^ *forged/mu, args[0]);
  }
  assert.doesNotMatch(text("list", "--json"), /[\x9b\u202e]/);
  assert.equal(json("inspect", "a").record.text, hostile);
});

test("verify-store fails on a damaged log, and passes after repair", async (t) => {
  const { db, raw, text, memory } = await filled(t, async (memory) => {
    for (const word of ["one", "two", "three"]) await memory.remember(word);
  });
  await memory.close();
  text("verify-store");
  new Database(db).exec("DELETE FROM stillso_log WHERE position = 2").close();
  const { status, stdout } = raw("verify-store");
  assert.equal(status, 1);
  assert.match(stdout, /2 +missing/);
  text("repair");
  text("verify_store");
});

test("spaces of a PostgreSQL store stay apart", async (t) => {
  const { json } = onStore(t, await scratchPostgres());
  json("remember", "Ana takes oat milk", "--space", "ana");
  assert.match(json("recall", "milk", "--space", "ana").text, /oat milk/);
  assert.deepEqual(json("recall", "milk").evidence, []);
});

test("serve needs a person, prints its address, and stops on a signal", async (t) => {
  const { db, raw } = onStore(t);
  assert.match(raw("serve").stderr, /--as person:NAME/);
  const server = spawn(process.execPath, [MAIN, "serve", "--db", db, "--as", "person:ana", "--port", "0"]);
  t.after(() => server.kill("SIGKILL"));
  const url = new URL(String((await once(server.stdout, "data"))[0]));
  assert.equal((await fetch(url)).status, 200);
  assert.match(raw("serve", "--as", "person:ana", "--port", url.port).stderr, /^error \(invalid\).*already in use/m);
  server.kill("SIGTERM");
  assert.deepEqual(await once(server, "exit"), [0, null]);
});
