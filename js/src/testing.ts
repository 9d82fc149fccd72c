// `stillso/testing`: checks that a store keeps the contract. It needs no test framework, and runs in any runtime.

import { messageOf } from "./errors.ts";
import type { Awaitable, Row, Store, StoreChange } from "./stores/contract.ts";
import { refuseUnknown } from "./unknown-options.ts";

const END = 2 ** 32 - 1;

const bytes = (text: string): Uint8Array => new TextEncoder().encode(text);
const row = (position: number): Row => [position, bytes(`envelope ${position}`), bytes(`payload ${position}`)];
const side = (...keys: string[]): StoreChange["put"] => keys.map((key) => [key, bytes(`value ${key}`)]);

/** A change from the head `from` to the head `to`. */
function change(from: string | null, to: string, parts: Partial<StoreChange> = {}): StoreChange {
  const nothing = { due: null, clear: false, rows: [], erase: [], remove: [], put: [] };
  return { expected: from === null ? null : bytes(from), head: bytes(to), ...nothing, ...parts };
}

function show(value: unknown): string {
  if (value instanceof Uint8Array) return `<${new TextDecoder("latin1").decode(value)}>`;
  return Array.isArray(value) ? `[${value.map(show).join(", ")}]` : String(JSON.stringify(value));
}

async function expect(what: string, found: Awaitable<unknown>, wanted: unknown): Promise<void> {
  const [got, want] = [show(await found), show(wanted)];
  if (got !== want) throw new Error(`${what}: expected ${want.slice(0, 300)}, got ${got.slice(0, 300)}`);
}

/** `other` is a second store on the same storage, and `space` a name that is not in use. */
type Check = (store: Store, space: string, other: Store) => Promise<void>;

const CHECKS: Record<string, Check> = {
  async "an unknown space is empty"(store, space) {
    await expect("read", store.read(space, 0, END), [null, []]);
    await expect("get", store.get(space, "", "~", 10), []);
    await expect("a commit that expects a head", store.commit(space, change("a", "b")), false);
  },

  async "rows are read by range, in order"(store, space, other) {
    const rows = Array.from({ length: 12 }, (_, index) => row(index + 1));
    await expect("the first commit", store.commit(space, change(null, "a", { rows: rows.slice(0, 2) })), true);
    await expect("the next commit", store.commit(space, change("a", "b", { rows: rows.slice(2) })), true);
    await expect("all rows", other.read(space, 0, END), [bytes("b"), rows]);
    await expect("some rows", other.read(space, 8, 11), [bytes("b"), rows.slice(8, 11)]);
    await expect("no rows", other.read(space, 12, END), [bytes("b"), []]);
    await expect("an empty range", other.read(space, 0, 0), [bytes("b"), []]);
  },

  async "any bytes survive"(store, space, other) {
    const large = Uint8Array.from({ length: 1 << 20 }, (_, index) => index % 256).subarray(256);
    const small = large.subarray(0, 256);
    const rows: Row[] = [
      [1, small, large],
      [2, small, null],
    ];
    await store.commit(space, change(null, "", { head: small, rows, put: [["k", large]] }));
    await expect("read", other.read(space, 0, END), [small, rows]);
    await expect("get", other.get(space, "k", "k", 1), [["k", large]]);
  },

  async "getMany, if there is one, finds what exists"(store, space, other) {
    const [rows, put] = [[1, 2, 3, 4, 5].map(row), side(..."abcdefghijkl")];
    await store.commit(space, change(null, "a", { rows, put }));
    await expect("many values", other.get(space, "", "~", 20), put);
    if (!other.getMany) return;
    const [values, found] = await other.getMany(space, ["c", "a", "x"], [2, 5, 9]);
    await expect("values", values.sort(), side("a", "c"));
    await expect("rows", found.sort(), [rows[1], rows[4]]);
    await expect("no keys", other.getMany(space, [], [1]), [[], [rows[0]]]);
    await expect("another space", other.getMany(`${space}x`, ["a"], [1]), [[], []]);
  },

  async "a commit on another head changes nothing"(store, space) {
    await store.commit(space, change(null, "a", { rows: [row(1)], put: side("k") }));
    for (const expected of [null, "b", "aa"]) {
      for (const parts of [{}, { erase: [1], put: side("l") }, { clear: true }]) {
        await expect("commit", store.commit(space, change(expected, "c", { rows: [row(2)], ...parts })), false);
      }
    }
    await expect("read", store.read(space, 0, END), [bytes("a"), [row(1)]]);
    await expect("get", store.get(space, "", "~", 10), side("k"));
  },

  async "of racing commits exactly one wins"(store, space, other) {
    let head: string | null = null;
    for (let position = 1; position <= 4; position++) {
      const heads = [0, 1, 2, 3].map((racer) => `${position}.${racer}`);
      const changes = heads.map((next) => change(head, next, { rows: [[position, bytes(next), null]] }));
      const won = await Promise.all(changes.map((each, racer) => (racer % 2 ? store : other).commit(space, each)));
      await expect("winners", won.filter(Boolean).length, 1);
      head = heads[won.indexOf(true)] as string;
      await expect("read", store.read(space, position - 1, END), [bytes(head), [[position, bytes(head), null]]]);
    }
  },

  async "erasure takes payloads and keeps envelopes"(store, space, other) {
    await store.commit(space, change(null, "a", { rows: [row(1), row(2)] }));
    await store.commit(space, change("a", "b", { rows: [row(3), row(4)], erase: [1, 3] }));
    await store.commit(space, change("b", "c", { erase: [1] }));
    await expect("the type of scrub's answer", typeof (await store.scrub()), "boolean");
    const [, rows] = await other.read(space, 0, END);
    const found = rows.map(([position, envelope, payload]) => [
      position,
      envelope,
      payload?.some(Boolean) ? payload : null,
    ]);
    await expect("rows", found, [[1, row(1)[1], null], row(2), [3, row(3)[1], null], row(4)]);
  },

  async "side values are read by range, in byte order"(store, space, other) {
    await store.commit(space, change(null, "a", { put: side("b/2", "a", "b/10", "B", "b_", "b%", "c") }));
    await expect("all", other.get(space, "", "~", 10), side("B", "a", "b%", "b/10", "b/2", "b_", "c"));
    await expect("a range", other.get(space, "b/10", "b_", 10), side("b/10", "b/2", "b_"));
    await expect("a limit", other.get(space, "a", "~", 2), side("a", "b%"));
  },

  async "side values are removed, then put"(store, space) {
    await store.commit(space, change(null, "a", { put: side("a", "b", "c", "d", "e") }));
    const put: StoreChange["put"] = ["c", "e"].map((key) => [key, bytes("new")]);
    await store.commit(space, change("a", "a", { remove: [["b", "d"]], put }));
    await expect("get", store.get(space, "", "~", 10), [...side("a"), ...put]);
  },

  async "clearing empties one space alone"(store, space) {
    const names = ["a_b", "a-b", "A_B", "a%", "a_b/c", "a_b ", "é'\"\\😀"].map((name) => space + name);
    const [cleared, ...others] = names as [string, ...string[]];
    for (const name of names) await store.commit(name, change(null, name, { rows: [row(1), row(2)], put: side("k") }));
    const rows: Row[] = [[1, bytes("new"), bytes("new")]];
    await store.commit(cleared, change(cleared, "b", { clear: true, rows, put: side("l") }));
    await expect("the cleared rows", store.read(cleared, 0, END), [bytes("b"), rows]);
    await expect("the cleared side values", store.get(cleared, "", "~", 10), side("l"));
    for (const name of others) {
      await expect(`the rows of ${name}`, store.read(name, 0, END), [bytes(name), [row(1), row(2)]]);
      await expect(`the side values of ${name}`, store.get(name, "", "~", 10), side("k"));
    }
  },

  async "spaces are listed by name, and by when they are due"(store, space) {
    const now = 1_800_000_000_000;
    for (const [name, due] of Object.entries({ d: now - 1, a: null, c: now + 1, b: now })) {
      await store.commit(space + name, change(null, name, { due }));
    }
    const list = async (after: string, due: number | null, limit: number): Promise<unknown> =>
      (await store.spaces(space + after, due, limit)).filter(([name]) => name.startsWith(space));
    const named = (...names: string[]): unknown => names.map((name) => [space + name, bytes(name)]);
    await expect("all", list("", null, 10), named("a", "b", "c", "d"));
    await expect("a page", list("a", null, 2), named("b", "c"));
    await expect("those due", list("", now, 2), named("b", "d"));
    await store.commit(`${space}b`, change("b", "b"));
    await expect("those still due", list("", now, 10), named("d"));
  },

  async "a large commit is kept whole"(store, space, other) {
    const rows = Array.from({ length: 2500 }, (_, index) => row(index + 1));
    await store.commit(space, change(null, "a"));
    await store.commit(space, change("a", "b", { rows }));
    await expect("read", other.read(space, 0, END), [bytes("b"), rows]);
  },
};

/**
 * Checks a store against the contract, and throws an error that names each rule that it breaks.
 *
 * @param openStore Returns a store on the same storage each time. Use scratch storage: test spaces are left in it.
 */
export function checkStore(openStore: () => Awaitable<Store>): Promise<void>;
export async function checkStore(openStore: () => Awaitable<Store>, options?: unknown): Promise<void> {
  refuseUnknown(options, []);
  const failures: Error[] = [];
  for (const [rule, check] of Object.entries(CHECKS)) {
    const space = `check-${Math.random().toString(36).slice(2)}-`;
    const stores: Store[] = [];
    const open = async (): Promise<Store> => stores[stores.push(await openStore()) - 1] as Store;
    try {
      await check(await open(), space, await open());
      const before = await stores[0]?.read(space, 0, END);
      for (const store of stores.splice(0)) await store.close();
      await expect("after reopening", (await open()).read(space, 0, END), before);
    } catch (cause) {
      failures.push(new Error(`${rule}: ${messageOf(cause)}`, { cause }));
    }
    for (const store of stores) await store.close();
  }
  if (failures.length) {
    throw new AggregateError(failures, `the store breaks the contract:\n${failures.map(messageOf).join("\n")}`);
  }
}
