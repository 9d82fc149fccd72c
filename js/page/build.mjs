// Builds the review page: `node page/build.mjs` for the two packages, `node page/build.mjs FOLDER` for the playground.

import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import served from "./served.json" with { type: "json" };

/** The committed build. It lives in the Python package, which must install where there is no Node. */
export const BUILT = new URL("../../python/src/stillso/_page.json", import.meta.url);

const ICON = `<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'><circle cx='12' cy='12' r='12' fill='#17685a'/>
<path d='m7 12.5 3.5 3.5 6.5-7.5' fill='none' stroke='#fff' stroke-width='2.5'/></svg>`;

/** Bundles an entry point into one document, with the policy that lets just its own script and style run. */
function bundle(entry, { scriptSources = "", connect }) {
  const { outputFiles } = buildSync({
    absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
    entryPoints: [entry],
    bundle: true,
    minify: true,
    format: "esm",
    target: ["es2022", "safari16"],
    outdir: "out",
    write: false,
    banner: { js: "/* Includes Preact: MIT licence, copyright (c) 2015-present Jason Miller. */" },
  });
  const [script, style] = [".js", ".css"].map((end) => outputFiles.find((file) => file.path.endsWith(end)).text);
  const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const policy = [
    "default-src 'none'",
    `script-src ${hash(script)}${scriptSources}`,
    `style-src ${hash(style)}`,
    `connect-src ${connect}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
  const html = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta http-equiv="content-security-policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>stillso</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}"><style>${style}</style></head>
<body><noscript>This page needs JavaScript.</noscript><script type="module">${script}</script></body></html>`;
  return { html, policy };
}

/** What both servers need, as JSON: the document, its headers, and what it may ask of them. */
export function buildPage() {
  const { html, policy } = bundle("main.tsx", { connect: "'self'" });
  const headers = { ...served.headers, "content-security-policy": `${policy}; frame-ancestors 'none'` };
  return `${JSON.stringify({ ...served, headers, html }, null, 2)}\n`;
}

/** The playground: the same page with the engine inside it, as one file. */
export function buildPlayground() {
  return bundle("playground/main.tsx", { scriptSources: " 'wasm-unsafe-eval'", connect: "'none'" }).html;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const folder = process.argv[2];
  if (folder) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "index.html"), buildPlayground());
  } else {
    writeFileSync(BUILT, buildPage());
  }
}
