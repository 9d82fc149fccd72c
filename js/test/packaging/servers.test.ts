// The packed tarball in the runtimes that have files, with no configuration.

import assert from "node:assert/strict";
import { cpSync, globSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { scratchPostgres } from "../support/scratch.ts";
import { installed, Project, tarball, tool, usualNode } from "./project.ts";

const bare = await Project.install();
const project = await Project.install();
project.addBetterSqlite();
const OK = { stdout: "ok", stderr: "" };

test("publint and arethetypeswrong pass", async () => {
  await project.run(tool("publint"), "run", tarball, "--strict");
  await project.run(tool("attw"), tarball, "--no-definitely-typed");
});

test("Node imports it and requires it", async () => {
  assert.deepEqual(await project.run(usualNode, "esm.mjs", "esm.db"), OK);
  assert.deepEqual(await project.run(usualNode, "--no-experimental-require-module", "required.cjs", "cjs.db"), OK);
});

test("its types check in a project with no other types, as ESM and as CommonJS", async () => {
  const tsc = fileURLToPath(new URL("../../node_modules/.bin/tsc", import.meta.url));
  for (const name of ["typed.mts", "typed.cts"]) cpSync(bare.path("typed.ts"), bare.path(name));
  await bare.run(tsc, "--noEmit", "--strict", "--module", "node16", "--target", "es2022", "typed.mts", "typed.cts");
});

test("importing it loads no command, server, page or native code", async () => {
  const hook = `import { registerHooks } from "node:module";
    registerHooks({ load(url, context, next) { console.log(url); return next(url, context); } });
    await (await import("stillso")).Memory.open();`;
  const { stdout } = await project.run(process.execPath, "--input-type=module", "-e", hook);
  assert.match(stdout, /dist\/memory\.js/);
  assert.doesNotMatch(stdout, /dist\/(cli|page|generated\/schemas)|node_modules\/(?!stillso\/)/);
});

test("a missing optional package is named", async () => {
  await assert.rejects(bare.run(process.execPath, "esm.mjs", await scratchPostgres()), /npm install pg/);
  await assert.rejects(bare.run(process.execPath, "--no-experimental-sqlite", "esm.mjs", "x.db"), /better-sqlite3@12/);
});

const RUNTIMES = {
  "Node's own SQLite": [process.execPath],
  // The shortest path is the plain build, and not the one for musl.
  Bun: [globSync(installed("@oven/*/bin/bun")).sort((a, b) => a.length - b.length)[0], "--no-install"],
  Deno: [tool("deno"), "run", "--allow-read", "--allow-write", "--allow-env"],
};

for (const [name, [program, ...flags]] of Object.entries(RUNTIMES)) {
  test(`${name} does the job and keeps the store contract`, async () => {
    assert.equal((await bare.run(program, ...flags, "esm.mjs", `${name}.db`)).stdout, "ok");
    assert.equal((await bare.run(program, ...flags, "kit.mjs", `${name} kit.db`)).stdout, "ok");
  });
}

test("a local model finds a record by its meaning", async () => {
  symlinkSync(installed("@huggingface"), project.path("node_modules/@huggingface"));
  assert.equal((await project.run(usualNode, "minilm.mjs")).stdout, "ok");
});

test("a Durable Object does the job and keeps the store contract", async (t) => {
  const flags = ["--dry-run", "--name", "test", "--compatibility-date", "2025-01-01", "--outdir", "bundled"];
  await project.run(tool("wrangler"), "deploy", "worker.mjs", ...flags);
  assert.doesNotMatch(readFileSync(project.path("bundled/worker.js"), "utf8"), /better-sqlite3|"node:/);
  const [wasm] = globSync("*.wasm", { cwd: project.path("bundled") });
  const config = project.path("worker.capnp");
  writeFileSync(config, readFileSync(config, "utf8").replaceAll("WASM_FILE", wasm));
  const [workerd] = globSync(installed("@cloudflare/workerd-*/bin/workerd"));
  const port = await project.serve(t, /"port":(\d+)/, workerd, "serve", config, "--control-fd", "1");
  for (const path of ["job", "kit", "disk"])
    assert.equal(await (await fetch(`http://127.0.0.1:${port}/${path}`)).text(), "ok");
});

test("a Next.js route does the job", async (t) => {
  const app = await Project.install();
  app.addBetterSqlite();
  // Next.js does not follow links out of its project.
  for (const name of ["next", "@next", "@swc", "react", "react-dom", "scheduler", "styled-jsx", "client-only"]) {
    cpSync(installed(name), app.path(`node_modules/${name}`), { recursive: true });
  }
  const next = [app.path("node_modules/next/dist/bin/next")];
  const inherited = `NODE_PATH=${installed("")}`;
  await app.run("env", inherited, usualNode, ...next, "build");
  const start = ["start", "--hostname", "127.0.0.1", "--port", "0"];
  const url = await app.serve(t, /(http:\/\/127\S+).*Ready/s, "env", inherited, usualNode, ...next, ...start);
  const response = await fetch(`${url}/api/job`, { method: "POST", body: app.path("next.db") });
  assert.equal(await response.text(), "ok");
});
