// Copies the built review page, which is committed in the Python package, into a module: edge hosts have no files.

import { readFileSync, writeFileSync } from "node:fs";

const built = readFileSync(new URL("../../python/src/stillso/_page.json", import.meta.url), "utf8");
const type = `{
  max_body_bytes: number;
  statuses: Record<string, number>;
  headers: Record<string, string>;
  html: string;
}`;
writeFileSync(new URL("../src/page/document.ts", import.meta.url), `export const page: ${type} = ${built}`);
