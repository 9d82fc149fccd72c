// The package as Node, Bun and Deno see it: a target is a SQLite file or a PostgreSQL URL.

import { Buffer } from "node:buffer";
import { gunzipSync } from "node:zlib";
import { invalid } from "./errors.ts";
import * as files from "./host/files.ts";
import { localEmbedder } from "./host/local-embedder.ts";
import { schemeOf, setPlatform } from "./host/platform.ts";
import { PostgresStore } from "./postgres.ts";
import { SqliteStore } from "./sqlite.ts";

export * from "./public.ts";

setPlatform({
  async compile() {
    const { gzipped } = await import("./wasm/inline.ts");
    // Compiled at once, because a pending compilation does not keep every runtime's event loop alive.
    return new WebAssembly.Module(new Uint8Array(gunzipSync(Buffer.from(gzipped, "base64"))));
  },
  openNamed(target) {
    const scheme = schemeOf(target);
    if (scheme === "postgres" || scheme === "postgresql") return new PostgresStore(String(target));
    if (scheme === undefined || scheme === "file") return new SqliteStore(target);
    throw invalid("target", `no store reads ${scheme}:// URLs`, "give a file's path, a postgres:// URL or a store");
  },
  memoryLimit: 512 * 2 ** 20,
  localEmbedder,
  files,
});
