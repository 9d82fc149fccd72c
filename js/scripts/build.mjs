// Builds dist/ from src/: ES modules with their types, and a CommonJS copy of the library in dist/cjs.

import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
await import("./page.mjs");

rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--noCheck"], { stdio: "inherit" });
for (const name of ["stillso.js", "stillso.d.ts", "stillso_bg.wasm"]) cpSync(`src/wasm/${name}`, `dist/wasm/${name}`);
chmodSync("dist/cli/main.js", 0o755);

// A hook starts on every prompt, and one file loads sooner than forty. It reads the plain WASM, not the packed copy.
buildSync({
  absWorkingDir: process.cwd(),
  entryPoints: ["./dist/cli/coding/hook.js"],
  outfile: "dist/cli/coding/hook.js",
  allowOverwrite: true,
  bundle: true,
  packages: "external",
  external: ["*/wasm/inline.js"],
  format: "esm",
  platform: "node",
});

// `stillso/server` uses the command's MCP server, so the modules that it reaches are part of the library.
const { metafile } = buildSync({
  absWorkingDir: process.cwd(),
  entryPoints: ["./dist/server.js"],
  bundle: true,
  packages: "external",
  platform: "node",
  metafile: true,
  write: false,
});
const isServed = (file) => `dist/${file.replaceAll("\\", "/")}` in metafile.inputs;
const library = readdirSync("dist", { recursive: true }).filter(
  (file) => !/^(cli|workerd)\b/.test(file) || isServed(file),
);
for (const file of library.filter((file) => file.endsWith(".d.ts"))) cpSync(`dist/${file}`, `dist/cjs/${file}`);
buildSync({
  absWorkingDir: process.cwd(),
  entryPoints: library.filter((file) => file.endsWith(".js")).map((file) => `./dist/${file}`),
  outdir: "dist/cjs",
  format: "cjs",
  platform: "node",
  // Jest, for one, cannot run `import()` in CommonJS.
  supported: { "dynamic-import": false },
});
writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');
