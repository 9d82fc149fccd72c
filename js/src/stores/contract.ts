// What a store must do: keep bytes that it never parses, and swap one head atomically.

/** A value, or a promise of one. */
export type Awaitable<T> = T | PromiseLike<T>;

/** A log entry: its position, its envelope, and its payload unless that was erased. */
export type Row = [position: number, envelope: Uint8Array, payload: Uint8Array | null];

/** One atomic change to a space. Its parts apply in the order of these fields. */
export interface StoreChange {
  /** The head that the space must have. Null: the space must not exist yet. */
  expected: Uint8Array | null;
  head: Uint8Array;
  /** When the space next has work due, in milliseconds since 1970. */
  due: number | null;
  /** First remove all of the space's rows and side values. */
  clear: boolean;
  /** Rows to append. */
  rows: Row[];
  /** Positions whose payloads go. They then read as null, or as zeros of any length. */
  erase: number[];
  /** Inclusive ranges of side keys to remove. */
  remove: [first: string, last: string][];
  /** Side values to insert or replace. */
  put: [key: string, value: Uint8Array][];
}

/**
 * Where spaces are kept. Calls may overlap. Check one with `checkStore` from `stillso/testing`.
 *
 * A store never repeats a commit that may have been applied. It throws a `StoreError` with `retry`, and the engine
 * finds out what happened.
 */
export interface Store {
  /** Returns the head (null for no such space) and the rows with after < position <= until, as of one instant. */
  read(space: string, after: number, until: number): Awaitable<[head: Uint8Array | null, rows: Row[]]>;
  /** Returns the first `limit` side values with first <= key <= last. Keys are ASCII, and sort by their bytes. */
  get(space: string, first: string, last: string, limit: number): Awaitable<[key: string, value: Uint8Array][]>;
  /**
   * Returns the side values with these keys and the rows at these positions, in any order. A large space then takes a
   * few round trips where it would take hundreds.
   */
  getMany?(
    space: string,
    keys: string[],
    positions: number[],
  ): Awaitable<[values: [string, Uint8Array][], rows: Row[]]>;
  /** Applies a change atomically and durably. Returns false, changing nothing, if the head is not as expected. */
  commit(space: string, change: StoreChange): Awaitable<boolean>;
  /** Returns the names and heads of the first `limit` spaces after a name. With `due`, only those due by then. */
  spaces(after: string, due: number | null, limit: number): Awaitable<[name: string, head: Uint8Array][]>;
  /** Makes erased bytes leave the store's files. Returns false if another process prevents that for now. */
  scrub(): Awaitable<boolean>;
  /** Releases what the store holds. */
  close(): Awaitable<void>;
}

/** @internal Whether a store has a `getMany` that would not go round a `read` or `get` of a subclass or a wrapper. */
export function hasGetMany(store: Store): boolean {
  for (let owner: object | null = store; owner; owner = Object.getPrototypeOf(owner)) {
    if (Object.hasOwn(owner, "getMany")) return true;
    if (Object.hasOwn(owner, "read") || Object.hasOwn(owner, "get")) break;
  }
  return false;
}

/** @internal */
export function sameHead(a: Uint8Array | null | undefined, b: Uint8Array | null): boolean {
  if (!a || !b) return !a && !b;
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}
