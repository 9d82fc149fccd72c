// The package as browsers see it: a target names an IndexedDB database.

import { invalid } from "./errors.ts";
import { schemeOf, setPlatform } from "./host/platform.ts";
import { IndexedDbStore } from "./indexeddb.ts";

export * from "./public.ts";

setPlatform({
  async compile() {
    const { gzipped } = await import("./wasm/inline.ts");
    const bytes = Uint8Array.from(atob(gzipped), (character) => character.charCodeAt(0));
    const unzipped = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return WebAssembly.compile(await new Response(unzipped).arrayBuffer());
  },
  openNamed(target) {
    if (schemeOf(target)) throw invalid("target", "a browser cannot open a URL", "name an IndexedDB database");
    return new IndexedDbStore(String(target));
  },
  memoryLimit: 256 * 2 ** 20,
});
