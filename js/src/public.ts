// What `stillso` exports in every runtime.

export { StillsoError, StoreError } from "./errors.ts";
export type * from "./generated/types.ts";
export type { Embedder, Model } from "./host/effects.ts";
export type { OpenOptions } from "./host/options.ts";
export type { Source } from "./host/source.ts";
export { type ImportOptions, Memory, type SpaceOptions } from "./memory.ts";
export type { Row, Store, StoreChange } from "./stores/contract.ts";
export { InMemoryStore } from "./stores/in-memory.ts";
export type { SubscribeOptions } from "./subscription.ts";
