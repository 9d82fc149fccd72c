// Writes the WASM core as a JavaScript module, because server bundlers often lose a .wasm file beside the code.

import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const folder = new URL("../src/wasm/", import.meta.url);
const gzipped = gzipSync(readFileSync(new URL("stillso_bg.wasm", folder)), { level: 9 });
writeFileSync(new URL("inline.ts", folder), `export const gzipped: string = "${gzipped.toString("base64")}";\n`);
