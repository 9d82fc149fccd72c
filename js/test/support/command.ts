// Runs the built `stillso` command, and finds the Python of the checkout.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { scratchFile } from "./scratch.ts";

export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
export const PYTHON = fileURLToPath(new URL("../../../.venv/bin/python", import.meta.url));

export function run(args, options = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [MAIN, ...args], { encoding: "utf8", ...options });
  return { status, stdout, stderr };
}

/** The command on one store: `raw` gives the outcome, and `text` and `json` the output of a run that must succeed. */
export function onStore(t, db = scratchFile(t)) {
  const raw = (...args) => run([...args, "--db", db]);
  const text = (...args) => {
    const { status, stdout, stderr } = raw(...args);
    assert.equal(status, 0, stderr);
    return stdout;
  };
  return { db, raw, text, json: (...args) => JSON.parse(text(...args, "--json")) };
}
