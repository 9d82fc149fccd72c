// A home folder and git repositories, in which the command runs as a coding agent's client would run it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { TestContext } from "node:test";
import { run } from "./command.ts";
import { scratchFile } from "./scratch.ts";

export function machine(t: TestContext) {
  const home = scratchFile(t, "home");
  mkdirSync(home);
  const env = { HOME: home, PATH: process.env.PATH ?? "" };
  const git = (cwd: string, ...args: string[]) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...args], {
      cwd,
      env,
      stdio: "ignore",
    });

  function write(path: string, text: string): string {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
    return join(home, path);
  }
  function repository(path: string): string {
    const root = dirname(write(`${path}/package.json`, '{\n  "test": "vitest run"\n}\n'));
    git(root, "init");
    git(root, "add", ".");
    git(root, "commit", "-m", "Start");
    return root;
  }
  const raw = (cwd: string, args: string[], input = "") => run(args, { cwd, env, input });
  function stillso(cwd: string, ...args: string[]): string {
    const { status, stdout, stderr } = raw(cwd, [...args, "--preset", "coding"]);
    assert.equal(status, 0, stderr);
    return stdout;
  }
  return { home, env, git, write, repository, raw, stillso };
}
