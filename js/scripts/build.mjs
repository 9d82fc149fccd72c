// Builds dist/ from src/: ES modules with their types, and a CommonJS copy of the library in dist/cjs.

import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
if (existsSync("scripts/page.mjs")) await import("./page.mjs");

// Built aside, so that a program running on dist/ never sees half of it.
const out = mkdtempSync("node_modules/.dist-");
chmodSync(out, 0o755);
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--noCheck", "--outDir", out], { stdio: "inherit" });
for (const name of ["stillso.js", "stillso.d.ts", "stillso_bg.wasm"]) cpSync(`src/wasm/${name}`, `${out}/wasm/${name}`);
if (existsSync(`${out}/cli/main.js`)) chmodSync(`${out}/cli/main.js`, 0o755);

const library = readdirSync(out, { recursive: true }).filter((file) => !/^(cli|workerd)\b/.test(file));
for (const file of library.filter((file) => file.endsWith(".d.ts"))) cpSync(`${out}/${file}`, `${out}/cjs/${file}`);
buildSync({
  entryPoints: library.filter((file) => file.endsWith(".js")).map((file) => `${out}/${file}`),
  outdir: `${out}/cjs`,
  format: "cjs",
  platform: "node",
  // Jest, for one, cannot run `import()` in CommonJS.
  supported: { "dynamic-import": false },
});
writeFileSync(`${out}/cjs/package.json`, '{ "type": "commonjs" }\n');

rmSync("dist", { recursive: true, force: true });
renameSync(out, "dist");
