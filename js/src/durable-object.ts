// `stillso/durable-object`: the store on a Cloudflare Durable Object's SQLite database.

import { CREATE_TABLES } from "./generated/sqlite.ts";
import type { Row, Store, StoreChange } from "./stores/contract.ts";
import * as tables from "./stores/sqlite-tables.ts";
import { refuseUnknown } from "./unknown-options.ts";

/** The part of a SQLite-backed Durable Object's `ctx.storage` that the store uses. */
export interface DurableStorage {
  sql: { exec(query: string, ...bindings: unknown[]): { raw(): Iterable<unknown[]> }; readonly databaseSize?: number };
  transactionSync<T>(closure: () => T): T;
  sync(): Promise<void>;
}

/** Keeps spaces in three tables of a Durable Object, beside the object's own. */
export class DurableObjectStore implements Store {
  readonly #storage: DurableStorage;

  constructor(storage: DurableStorage);
  constructor(storage: DurableStorage, options?: unknown) {
    refuseUnknown(options, []);
    this.#storage = storage;
    for (const statement of CREATE_TABLES) this.#sql(statement);
  }

  readonly #sql: tables.Sql = (statement, ...values) =>
    Array.from(this.#storage.sql.exec(statement, ...values).raw(), (row) =>
      row.map((value) => (value instanceof ArrayBuffer ? new Uint8Array(value) : (value as tables.SqlValue))),
    );

  read(space: string, after: number, until: number): [Uint8Array | null, Row[]] {
    return tables.read(this.#sql, space, after, until);
  }

  get(space: string, first: string, last: string, limit: number): [string, Uint8Array][] {
    return tables.get(this.#sql, space, first, last, limit);
  }

  getMany(space: string, keys: string[], positions: number[]): [[string, Uint8Array][], Row[]] {
    return tables.getMany(this.#sql, space, keys, positions);
  }

  async commit(space: string, change: StoreChange): Promise<boolean> {
    const applied = this.#storage.transactionSync(() => tables.commit(this.#sql, space, change));
    await this.#storage.sync();
    return applied;
  }

  spaces(after: string, due: number | null, limit: number): [string, Uint8Array][] {
    return tables.spaces(this.#sql, after, due, limit);
  }

  scrub(): boolean {
    const usedBytes = this.#storage.sql.databaseSize ?? 0;
    try {
      this.#storage.transactionSync(() => tables.removeZeros(this.#sql, usedBytes));
    } catch {
      // An erasure is complete without this, which needs room in the database.
    }
    return true;
  }

  close(): void {}
}
