// What records may cite, and how the core's request for one source is met.

import type { Awaitable } from "../stores/contract.ts";

/** Reads what records cite, so that their quotes can be checked. See `FileSources` in stillso/sources. */
export interface Sources {
  /** It reads each `source` that starts with this, such as `file:` or `https://wiki.example.com/`. */
  readonly prefix: string;
  /** The text of a source as it is now, or null if it is gone. It throws if it cannot tell. */
  read(source: string): Awaitable<string | Uint8Array | null | undefined>;
}

/** @internal */
export function listOf(sources: Sources | readonly Sources[] | null | undefined): readonly Sources[] {
  return [sources ?? []].flat();
}

/** @internal */
export function areSources(given: unknown): boolean {
  const isOne = (one: Partial<Sources>): boolean => typeof one.prefix === "string" && typeof one.read === "function";
  return [given].flat().map(Object).every(isOne);
}

/** @internal */
export async function readSource(reader: Sources | undefined, source: string): Promise<Uint8Array | null> {
  const text = (await reader?.read(source)) ?? null;
  if (typeof text === "string") return new TextEncoder().encode(text);
  if (text === null || ArrayBuffer.isView(text)) return text;
  throw new TypeError("`read` must return text, bytes or null");
}

/** @internal The name by which a file is cited: its path from the root of the sources that hold it. */
export function citedName(all: readonly Sources[], path: string): string {
  const names = all.map((one) => (one as { pathOf?(file: string): string | null }).pathOf?.(path));
  return names.find(Boolean) ?? path;
}
