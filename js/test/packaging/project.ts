// A project outside the checkout that has installed the packed tarball, and ways to run things in it.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { cpSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { promisify } from "node:util";

const here = import.meta.dirname;
export const tarball = process.env.STILLSO_TEST_TARBALL;
assert(tarball, "run these tests with `./dev test packaging`");

/** The Node that the rest of the tests use. These ones run on 22 or later, which the tools need. */
export const usualNode = process.env.STILLSO_TEST_NODE;

// No tool may call home.
const env = {
  ...process.env,
  DENO_NO_UPDATE_CHECK: "1",
  DO_NOT_TRACK: "1",
  NEXT_TELEMETRY_DISABLED: "1",
  NO_COLOR: "1",
  WRANGLER_HIDE_BANNER: "true",
  WRANGLER_SEND_METRICS: "false",
};

export const tool = (name) => join(here, "node_modules/.bin", name);
export const installed = (path) => join(here, "node_modules", path);

export class Project {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "stillso-project-")));

  /** Installs the tarball alone: no optional dependency and no peer. */
  static async install() {
    const project = new Project();
    after(() => rmSync(project.folder, { recursive: true, force: true }));
    cpSync(join(here, "programs"), project.folder, { recursive: true });
    writeFileSync(project.path("package.json"), '{ "private": true }');
    await project.run("npm", "install", "--omit=optional", "--prefer-offline", "--no-audit", "--no-fund", tarball);
    return project;
  }

  path(name) {
    return join(this.folder, name);
  }

  /** Adds the checkout's better-sqlite3, which is compiled already. */
  addBetterSqlite() {
    for (const name of ["better-sqlite3", "bindings", "file-uri-to-path"]) {
      const source = dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
      cpSync(source, this.path(`node_modules/${name}`), { recursive: true });
    }
  }

  async run(program, ...args) {
    const done = promisify(execFile)(program, args, { cwd: this.folder, env });
    const { stdout, stderr } = await done.catch((error) => assert.fail(`${error.message}\n${error.stdout}`));
    return { stdout: stdout.trim(), stderr };
  }

  /** Starts a server for the length of a test, and returns the first group of `ready` once it prints that. */
  serve(t, ready, program, ...args) {
    const server = spawn(program, args, { cwd: this.folder, env });
    t.after(() => server.kill("SIGKILL"));
    let printed = "";
    return new Promise((resolve, reject) => {
      for (const stream of [server.stdout, server.stderr]) {
        stream.on("data", (chunk) => {
          printed += chunk;
          const found = ready.exec(printed);
          if (found) resolve(found[1]);
        });
      }
      server.on("exit", () => reject(new Error(printed)));
    });
  }
}
