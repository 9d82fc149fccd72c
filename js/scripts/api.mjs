// Writes api.txt: the declarations that the package's entry points reach, without their comments.
// With --check, it fails if that file is out of date. The wire types are listed in src/generated/types.ts.

import { readFileSync, writeFileSync } from "node:fs";
import { posix } from "node:path";

const at = (path) => new URL(`../${path}`, import.meta.url);
const { exports } = JSON.parse(readFileSync(at("package.json"), "utf8"));
const entries = Object.entries(exports)
  .map(([name, target]) => [posix.join("stillso", name), (target.node ?? target).import])
  .filter(([, file]) => file);

const modules = new Set(entries.map(([, file]) => posix.normalize(file.replace(/\.js$/, ""))));
const sections = [entries.map(([name, file]) => `${name} is ${file}`).join("\n")];
for (const module of modules) {
  if (module === "dist/generated/types") continue;
  const text = readFileSync(at(`${module}.d.ts`), "utf8").replace(/\/\*\*.*?\*\//gs, "");
  for (const [, path] of text.matchAll(/"(\.\.?\/[^"]+)\.[jt]s"/g)) modules.add(posix.join(module, "..", path));
  const lines = text.split("\n").filter((line) => !/^\s*($|import |#private|private )/.test(line));
  sections.push(`# ${module}\n${lines.join("\n")}`);
}
const wanted = `${sections.join("\n\n")}\n`;

if (!process.argv.includes("--check")) writeFileSync(at("api.txt"), wanted);
else if (readFileSync(at("api.txt"), "utf8") !== wanted) {
  console.error("The public API has changed. If that is meant, run `node js/scripts/api.mjs` and review js/api.txt");
  process.exitCode = 1;
}
