// Writes the repository's root package.json, which lets `npm install git+…` work, from the real one in js/.
// With --check, it fails if that file is out of date.

import { readFileSync, writeFileSync } from "node:fs";

const root = new URL("../../package.json", import.meta.url);
const text = readFileSync(new URL("../package.json", import.meta.url), "utf8");
const { devDependencies: _, ...manifest } = JSON.parse(text.replace(/"(\.\/)?(dist|src)\b/g, '"$1js/$2'));
const wanted = `${JSON.stringify({ ...manifest, private: true, scripts: { prepare: "./dev prepare" } }, null, 2)}\n`;

if (!process.argv.includes("--check")) writeFileSync(root, wanted);
else if (readFileSync(root, "utf8") !== wanted) {
  console.error("package.json is out of date: run `node js/scripts/root-package.mjs`");
  process.exitCode = 1;
}
