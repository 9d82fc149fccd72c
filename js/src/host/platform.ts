// What differs between runtimes. Each entry point of the package sets it, and imports only what its runtime has.

import { invalid } from "../errors.ts";
import type { Store } from "../stores/contract.ts";
import type { Embedder } from "./effects.ts";

export interface Platform {
  compile(): Promise<WebAssembly.Module>;
  /** The store that a path or a name stands for. */
  openNamed(target: string | URL): Store;
  /** The default for the option of that name. */
  memoryLimit: number;
  /** What `embedder: "local"` stands for. */
  localEmbedder?(): Promise<Embedder>;
  files?: {
    /** Checks a caller's path, which must not be one of the store's own files. */
    pathOf(given: string | URL, store: Store): string;
    read(path: string): AsyncIterable<Uint8Array>;
    /** Replaces the file only once all of the text is on disk. */
    write(path: string, text: AsyncIterable<string>): Promise<void>;
    backUp(given: string | URL, store: Store): Promise<void>;
  };
}

export let platform: Platform;

export function setPlatform(chosen: Platform): void {
  platform = chosen;
}

export function files(): NonNullable<Platform["files"]> {
  if (!platform.files) throw invalid("path", "this runtime has no files", "use `exportLines` or `importLines`");
  return platform.files;
}

/** The scheme of a target that is written as a URL. */
export function schemeOf(target: string | URL): string | undefined {
  return /^([a-z][a-z\d+.-]+):\/\//i.exec(String(target))?.[1]?.toLowerCase();
}
