// `stillso/indexeddb`: the store for browsers, which any number of tabs and workers may share.

import { StoreError, storeClosed } from "./errors.ts";
import { type Row, type Store, type StoreChange, sameHead } from "./stores/contract.ts";
import { refuseUnknown } from "./unknown-options.ts";

const FORMAT = 1;
const TABLES = ["stillso_spaces", "stillso_log", "stillso_side"];

type Tables = [spaces: IDBObjectStore, log: IDBObjectStore, side: IDBObjectStore];
type Head = [name: string, head: Uint8Array, due: number | null];

function result<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

function range(space: string, first: string | number, last: string | number): IDBKeyRange {
  return IDBKeyRange.bound([space, first], [space, last]);
}

/** Opens with no version, so that someone else's database is never upgraded. */
async function open(name: string): Promise<IDBDatabase> {
  const request = indexedDB.open(name);
  request.onupgradeneeded = () => {
    for (const table of TABLES) request.result.createObjectStore(table);
  };
  const database = await result(request);
  const isOurs = TABLES.every((table) => database.objectStoreNames.contains(table));
  if (isOurs && database.version === FORMAT) return database;
  database.close();
  if (!isOurs) throw new StoreError(`the database ${name} is not a stillso store`, { code: "corrupt" });
  const message = `the database ${name} has format ${database.version}, and this release reads ${FORMAT}`;
  throw new StoreError(message, { code: "newer_format" });
}

async function apply([spaces, log, side]: Tables, space: string, change: StoreChange): Promise<boolean> {
  const before: Head | undefined = await result(spaces.get(space));
  if (!sameHead(before?.[1], change.expected)) return false;
  // Storing a view would store the whole buffer behind it, so each is copied.
  spaces.put([space, change.head.slice(), change.due], space);
  // Every key of a space sorts between these two.
  if (change.clear) for (const table of [log, side]) table.delete(IDBKeyRange.bound([space], [space, []]));
  for (const [position, envelope, payload] of change.rows) {
    log.add([position, envelope.slice(), payload?.slice() ?? null], [space, position]);
  }
  const erased = await Promise.all(change.erase.map((at) => result<Row | undefined>(log.get([space, at]))));
  for (const row of erased) if (row) log.put([row[0], row[1], null], [space, row[0]]);
  for (const [first, last] of change.remove) side.delete(range(space, first, last));
  for (const [key, value] of change.put) side.put([key, value.slice()], [space, key]);
  return true;
}

/** Keeps spaces in an IndexedDB database of its own. It is opened on first use. */
export class IndexedDbStore implements Store {
  readonly #name: string;
  #database: Promise<IDBDatabase> | undefined;
  #closed = false;

  constructor(name: string);
  constructor(name: string, options?: unknown) {
    refuseUnknown(options, []);
    this.#name = name;
  }

  read(space: string, after: number, until: number): Promise<[Uint8Array | null, Row[]]> {
    return this.#transact("readonly", async ([spaces, log]) => {
      const [found, rows] = await Promise.all([
        result<Head | undefined>(spaces.get(space)),
        after < until ? result<Row[]>(log.getAll(range(space, after + 1, until))) : [],
      ]);
      return [found?.[1] ?? null, rows];
    });
  }

  async get(space: string, first: string, last: string, limit: number): Promise<[string, Uint8Array][]> {
    if (first > last || limit === 0) return [];
    return this.#transact("readonly", ([, , side]) => result(side.getAll(range(space, first, last), limit)));
  }

  commit(space: string, change: StoreChange): Promise<boolean> {
    return this.#transact("readwrite", (tables) => apply(tables, space, change));
  }

  async spaces(after: string, due: number | null, limit: number): Promise<[string, Uint8Array][]> {
    const later = IDBKeyRange.lowerBound(after, true);
    const found = await this.#transact("readonly", ([spaces]) =>
      result<Head[]>(spaces.getAll(later, due === null ? limit : undefined)),
    );
    return found
      .filter(([, , next]) => due === null || (next !== null && next <= due))
      .slice(0, limit)
      .map(([name, head]) => [name, head]);
  }

  scrub(): boolean {
    return true;
  }

  async close(): Promise<void> {
    this.#closed = true;
    (await this.#database?.catch(() => undefined))?.close();
  }

  /** Resolves once the transaction is on disk. */
  async #transact<T>(mode: IDBTransactionMode, work: (tables: Tables) => Promise<T>): Promise<T> {
    if (this.#closed) throw storeClosed();
    this.#database ??= this.#connect();
    const transaction = (await this.#database).transaction(TABLES, mode, { durability: "strict" });
    const done = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(new StoreError(String(transaction.error), { cause: transaction.error }));
    });
    const working = work(TABLES.map((table) => transaction.objectStore(table)) as Tables).catch((error: unknown) => {
      if (!transaction.error) transaction.abort();
      throw error;
    });
    return (await Promise.all([working, done]))[0];
  }

  async #connect(): Promise<IDBDatabase> {
    try {
      const database = await open(this.#name);
      // Another tab that deletes the database waits until this one lets go. The next call then notices the reset.
      database.onversionchange = database.onclose = () => {
        database.close();
        this.#database = undefined;
      };
      return database;
    } catch (error) {
      this.#database = undefined;
      throw error;
    }
  }
}
