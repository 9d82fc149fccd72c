// The package as Cloudflare Workers see it. They refuse to compile WASM from bytes, so it is imported as a module.

import { invalid } from "./errors.ts";
import { setPlatform } from "./host/platform.ts";
// @ts-expect-error The worker's bundler turns this import into a `WebAssembly.Module`.
import compiled from "./wasm/stillso_bg.wasm";

export * from "./public.ts";

setPlatform({
  compile: async () => compiled,
  openNamed() {
    const help = "pass a DurableObjectStore from stillso/durable-object, or a PostgresStore from stillso/postgres";
    throw invalid("target", "a worker cannot open a store by name", help);
  },
  memoryLimit: 48 * 2 ** 20,
});
