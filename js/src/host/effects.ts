// What the core asks of its host, and how each request that needs the outside world is met.

import { type Awaitable, hasGetMany, type Store, type StoreChange } from "../stores/contract.ts";
import type { Commits } from "./commits.ts";
import type { Source } from "./source.ts";
import { readSource, type Sources } from "./sources.ts";
import type { CallTrace } from "./tracing.ts";

export type { Source };

/** Turns texts into vectors, so that recall can match by meaning. */
export interface Embedder {
  /** Stored with the vectors, so that those of two models are never mixed. */
  readonly name: string;
  /** Whether it may be given the text of sensitive records. By default it may not. */
  readonly sensitive?: boolean | undefined;
  /** Returns one vector for each text, in order. */
  embed(texts: string[], role: "query" | "document"): Awaitable<readonly ArrayLike<number>[]>;
}

/** A language model: from a prompt and a JSON Schema to JSON data that fits it. */
export type Model = (prompt: string, schema: Record<string, unknown>) => Awaitable<unknown>;

/** What some operations need from their caller, beside the arguments. */
export interface Extras {
  model?: Model | undefined;
  input?: Source | undefined;
  /** The other spaces that the handle reads. */
  shared?: readonly string[] | undefined;
  /** Told how many bytes of `input` have been read. */
  onProgress?: ((bytes: number) => void) | undefined;
}

/** @internal */
export type Request =
  | { type: "read"; space: string; after: number; until: number }
  | { type: "get"; space: string; first: string; last: string; limit: number }
  | { type: "get_many"; space: string; keys: string[]; positions: number[] }
  | { type: "commit"; space: string; change: StoreChange }
  | { type: "spaces"; after: string; due: number | null; limit: number }
  | { type: "scrub" }
  | { type: "sleep"; ms: number }
  | { type: "embed"; texts: string[]; role: "query" | "document" }
  | { type: "model"; prompt: string; schema: string }
  | { type: "source"; reader: number; source: string }
  | { type: "pull" };

/** @internal */
export interface World {
  store: Store;
  embedder?: Embedder | undefined;
  model?: Model | undefined;
  sources: readonly Sources[];
  input?: AsyncGenerator<Uint8Array> | undefined;
  commits: Commits;
  trace?: CallTrace | undefined;
}

/** @internal */
export function perform(request: Request, { store, embedder, model, sources, input }: World): Awaitable<unknown> {
  switch (request.type) {
    case "read":
      return store.read(request.space, request.after, request.until);
    case "get":
      return store.get(request.space, request.first, request.last, request.limit);
    case "get_many":
      return hasGetMany(store) ? store.getMany?.(request.space, request.keys, request.positions) : null;
    case "commit":
      return store.commit(request.space, request.change);
    case "spaces":
      return store.spaces(request.after, request.due, request.limit);
    case "scrub":
      return store.scrub();
    case "sleep":
      return new Promise((resolve) => setTimeout(resolve, request.ms));
    case "embed":
      return Promise.resolve(embedder?.embed(request.texts, request.role)).then((vectors) =>
        Array.from(vectors ?? [], (vector) => Float32Array.from(vector)),
      );
    case "model":
      return Promise.resolve(model?.(request.prompt, JSON.parse(request.schema))).then((result) =>
        JSON.stringify(result ?? null),
      );
    case "source":
      return readSource(sources[request.reader], request.source);
    case "pull":
      return input?.next().then(({ value }) => value ?? null) ?? null;
  }
}
