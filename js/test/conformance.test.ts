// Plays the conformance scenarios on a SQLite file: through the typed methods, and over HTTP.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { operations } from "../src/generated/schemas.ts";
import { shapes, signatures } from "../src/generated/shapes.ts";
import { Memory, StillsoError } from "../src/index.ts";
import { served } from "./support/http.ts";
import { fill, isObject, matches, scenarios } from "./support/scenarios.ts";
import { scratchFile } from "./support/scratch.ts";

const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

function typedInput(type, value) {
  if (Array.isArray(value)) return value.map((item) => typedInput(type, item));
  if (!type || !isObject(value)) return value;
  const inner = (key) => (type === "WriteCallArgs" && key === "args" ? signatures[value.op][0] : shapes[type]?.[key]);
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [camel(key), typedInput(inner(key), field)]));
}

function wireResult(type, value) {
  if (!type || value === null) return value;
  if (type === "Timestamp") return value.toISOString();
  if (Array.isArray(value)) return value.map((item) => wireResult(type, item));
  for (const key of Object.keys(value)) assert.doesNotMatch(key, /_/);
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [snake(key), wireResult(shapes[type]?.[snake(key)], field)]),
  );
}

async function callTyped(memory, op, args) {
  const options = typedInput(signatures[op][0], args);
  const positional = operations[op].positional.map(camel).map((name) => {
    const value = options[name];
    delete options[name];
    return value;
  });
  const result = wireResult(signatures[op][1], await memory[camel(op)](...positional, options));
  if (op === "batch")
    result.results = result.results.map((each, at) => wireResult(signatures[args.calls[at].op][1], each));
  return result;
}

async function outcome(memory, step, args, error) {
  try {
    const { as: actor, scopes, sensitive } = step;
    const handle = [actor, scopes, sensitive].some((part) => part !== undefined)
      ? memory.view({ actor, scopes, sensitive })
      : memory;
    const isMalformed = ["invalid", "too_large"].includes(error?.code);
    return { ok: await (isMalformed ? handle.call(step.op, args) : callTyped(handle, step.op, args)) };
  } catch (thrown) {
    if (!(thrown instanceof StillsoError)) throw thrown;
    return { error: thrown.toJSON() };
  }
}

/** As `outcome`, with a token in place of the view. Each opening of the store gets a server. */
function overHttp(t) {
  const servers = new Map();
  return async (memory, { op, as: actor = "host", scopes, sensitive }, args) => {
    if (!servers.has(memory)) servers.set(memory, await served(t, { rate: 1e6 }, memory));
    const space = actor === "host" ? undefined : memory.spaceId;
    const response = await servers
      .get(memory)
      .send({ actor, space, scopes, sensitive }, `/v1/${op}`, JSON.stringify(args));
    return response.ok ? { ok: await response.json() } : response.json();
  };
}

function isStored(path, text) {
  const files = readdirSync(dirname(path)).filter((name) => !name.endsWith("-shm"));
  return files.some((name) =>
    readFileSync(join(dirname(path), name), "latin1")
      .toLowerCase()
      .includes(text.toLowerCase()),
  );
}

async function play(path, steps, call) {
  let now = new Date("2026-01-01");
  const open = () => Memory.open(path, { clock: () => now });
  const kept = {};
  let memory = await open();
  for (const step of steps) {
    if (step.at) now = new Date(step.at);
    if (step.reopen) {
      await memory.close();
      memory = await open();
    } else if (step.not_stored) {
      assert(!isStored(path, step.not_stored), `${step.where}: still stored`);
    } else {
      const error = typeof step.error === "string" ? { code: step.error } : step.error;
      const want = fill(error ? { error } : { ok: step.expect ?? {} }, kept);
      const got = await call(memory, step, fill(step.args ?? {}, kept), error);
      if (Object.keys(want)[0] !== Object.keys(got)[0] || !matches(want, got)) {
        assert.fail(`${step.where}\nwant ${JSON.stringify(want)}\ngot  ${JSON.stringify(got).slice(0, 2000)}`);
      }
      if (step.keep) kept[step.keep] = got.ok;
    }
  }
  await memory.close();
}

for (const [file, found] of scenarios()) {
  describe(file, () => {
    for (const { name, steps } of found) {
      test(name, (t) => play(scratchFile(t), steps, outcome));
      test(`${name}, over HTTP`, (t) => play(scratchFile(t), steps, overHttp(t)));
    }
  });
}
