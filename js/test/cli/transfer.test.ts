import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { progressBar } from "../../src/cli/terminal.ts";
import { onStore, run } from "../support/command.ts";
import { scratchFile } from "../support/scratch.ts";

const RATES = [
  '{"subject": "Utopia", "attribute": "rate", "value": 19, "valid_from": "2007-01-01"}',
  '{"subject": "Utopia", "attribute": "rate", "value": 16, "valid_from": "2020-07-01"}',
].join("\n");

function saved(t, name, content) {
  const file = scratchFile(t, name);
  writeFileSync(file, content);
  return file;
}

test("imported numbers agree with typed ones, and a dry run makes no file", (t) => {
  const { db, json } = onStore(t);
  const file = saved(t, "rates.jsonl", RATES);
  assert.equal(json("import", file, "--dry-run").dry_run, true);
  assert(!existsSync(db));
  json("import", file);
  assert.equal(json("check", "Utopia", "rate", "--valid-at", "2020-08-01").value, 16);
  assert.equal(json("remember", "--subject", "Utopia", "--attribute", "rate", "--value", "16").effect, "supported");
});

test("a bad line is reported by number and nothing is imported", (t) => {
  const { db, raw, json } = onStore(t);
  assert.equal(raw("import", `${db}.jsonl`).status, 2);
  assert(!existsSync(db));
  const { status, stderr } = raw("import", saved(t, "rates.jsonl", `${RATES}\n{"txet": "x"}\n`));
  assert.equal(status, 2);
  assert.match(stderr, /line 3/);
  assert.deepEqual(json("list").records, []);
});

test("an export moves a space through a file or a pipe, and never over the store", (t) => {
  const [from, to] = [onStore(t), onStore(t)];
  const file = scratchFile(t, "backup.jsonl");
  from.json("import", saved(t, "rates.jsonl", RATES));
  assert.equal(from.raw("export", from.db).status, 2);
  assert.equal(from.json("export", file).records, 2);
  const piped = from.text("export");
  assert.equal(piped, readFileSync(file, "utf8"));
  assert.equal(run(["import", "-", "--db", to.db], { input: piped }).status, 0);
  assert.deepEqual(to.json("list").records, from.json("list").records);
});

test("a sheet that is saved again gives a diff, and is exported as CSV", (t) => {
  const { text, raw } = onStore(t);
  const sheet = saved(t, "rules.csv", "Subject;Attribute;Value;Valid From\norders;limit;500;03/04/2025\n");
  assert.match(raw("import", sheet).stderr, /--date-order/);
  text("import", sheet, "--date-order", "dmy");
  writeFileSync(sheet, "subject,attribute,value\norders,limit,750\n");
  assert.match(text("import", sheet), /revise +orders +limit +500 +750/);
  assert.match(text("export", "--format", "csv"), /orders,limit,750/);
  assert.equal(raw("export", "--source", "rules", "--format", "stillso").status, 2);
  assert.match(text("export", "--subject", "orders", "--format", "text"), /^2 records.*"orders limit: 750"/s);
});

test("the progress bar is drawn on a terminal only", (t) => {
  const written = t.mock.method(process.stderr, "write", () => true);
  const { isTTY } = process.stderr;
  for (const terminal of [false, true]) {
    process.stderr.isTTY = terminal;
    progressBar(200).draw(100);
  }
  process.stderr.isTTY = isTTY;
  assert.deepEqual(
    written.mock.calls.map((call) => call.arguments[0]),
    [`\r[${"#".repeat(15).padEnd(30)}] 50%\x1b[K`],
  );
});
