import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { Command } from "commander";
import { addFields, dashed } from "../../src/cli/fields.ts";
import { operations } from "../../src/generated/schemas.ts";
import { scratchFile } from "../support/scratch.ts";

function read(op, ...typed) {
  const command = new Command().exitOverride().configureOutput({ outputError() {} });
  const { input, positional } = operations[op];
  const readArguments = addFields(command, input.properties, positional);
  command.action(() => {}).parse(typed, { from: "user" });
  return readArguments();
}

test("every field of every operation has a flag, and none is sent unasked", () => {
  for (const [op, { input }] of Object.entries(operations)) {
    assert.deepEqual(read(op), {}, op);
    for (const [name, { type }] of Object.entries(input.properties)) {
      const typed = type === "boolean" ? [] : [type === "object" ? "{}" : "[]"];
      assert.deepEqual(Object.keys(read(op, `--${dashed(name)}`, ...typed)), [name], op);
    }
  }
});

test("a value is a number or a boolean only if it reads back as typed", () => {
  const cases = { 16: 16, "-3": -3, 5.5: 5.5, 0: 0, true: true, false: false, '"16"': "16", '"true"': "true" };
  const texts = [
    "007",
    "1e5",
    "+49",
    "0x10",
    "1,5",
    "1.2.3",
    "9007199254740993",
    "null",
    "NaN",
    "Infinity",
    "True",
    "",
  ];
  for (const [typed, value] of [...Object.entries(cases), ...texts.map((text) => [text, text])]) {
    assert.deepEqual(read("remember", "--value", typed), { value }, typed);
  }
  assert.throws(() => read("remember", "--value", "3.10"), { path: "value", help: /3\.1 for the number, '"3\.10"'/ });
});

test("text fields stay text", () => {
  assert.deepEqual(read("check", "16", "true", "--valid-at", "2020"), {
    subject: "16",
    attribute: "true",
    valid_at: "2020",
  });
  assert.deepEqual(read("remember", "@iris, [urgent]"), { text: "@iris, [urgent]" });
  assert.deepEqual(read("remember", "--confidence", "0.90"), { confidence: 0.9 });
});

test("known-at is a position or a time", () => {
  assert.equal(read("check", "--known-at", "12").known_at, 12);
  assert.equal(read("check", "--known-at", "2026-03-01").known_at, "2026-03-01");
});

test("a list is separated by commas, repeated, or JSON", () => {
  assert.deepEqual(read("erase", "--ids", "a, 7", "--ids", '["c,d"]').ids, ["a", "7", "c,d"]);
  assert.deepEqual(read("set_policy", "--owners", ""), { owners: [] });
  assert.deepEqual(read("recall", "--scope", "acme"), { scopes: ["acme"] });
});

test("a map is pairs or JSON, and its names are kept", () => {
  const when = read("remember", "--when", "my-env=prod", "--when", "tier=1", "--when", "tier=2").when;
  assert.deepEqual(when, { "my-env": "prod", tier: [1, 2] });
  assert.deepEqual(read("recall", "--context", "url=a=b").context, { url: "a=b" });
  assert.deepEqual(read("recall", "--context", '{"tier": "1"}').context, { tier: "1" });
  assert.deepEqual(read("set_policy", "--fresh-for", "fact=30d").fresh_for, { fact: "30d" });
  assert.throws(() => read("recall", "--context", "prod"), { path: "context", message: /NAME=VALUE/ });
});

test("the changes of a correction are typed as the fields of remember", () => {
  const { changes } = read("correct", "a", "value=17", "valid-from=2020", "many=true", "text=18");
  assert.deepEqual(changes, { value: 17, valid_from: "2020", many: true, text: "18" });
});

test("JSON is read from a file", (t) => {
  const file = scratchFile(t, "records.json");
  writeFileSync(file, '\ufeff[{"text": "a"}]');
  assert.deepEqual(read("remember_many", `@${file}`), { records: [{ text: "a" }] });
  assert.throws(() => read("remember_many", "[{"), { path: "records", message: /not JSON/ });
  writeFileSync(file, '[{"text": "Jörg"}]', "latin1");
  assert.throws(() => read("remember_many", `@${file}`), { path: "records", message: /not UTF-8/ });
});

test("a switch can be turned off, and a single field is not given twice", () => {
  assert.deepEqual(read("erase", "--no-marker", "--dry-run"), { marker: false, dry_run: true });
  assert.throws(() => read("remember", "--value", "1", "--value", "2"), { path: "value" });
  assert.throws(() => read("remember", "a", "--text", "b"), { path: "text" });
});
