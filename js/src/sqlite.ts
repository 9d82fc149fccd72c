// `stillso/sqlite`: the store on one SQLite file, for Node, Bun and Deno.

import { resolve } from "node:path";
import { localPath } from "./host/files.ts";
import type { Row, Store, StoreChange } from "./stores/contract.ts";
import { SqliteFile, transaction } from "./stores/sqlite-file.ts";
import * as tables from "./stores/sqlite-tables.ts";

/** Keeps spaces in one SQLite file, which many processes may share, Python's too. It is opened on first use. */
export class SqliteStore implements Store {
  /** @internal */
  readonly sqlitePath: string;
  readonly #file: SqliteFile;

  constructor(path: string | URL) {
    this.sqlitePath = resolve(/* turbopackIgnore: true */ localPath(path, "target"));
    this.#file = new SqliteFile(this.sqlitePath);
  }

  read(space: string, after: number, until: number): Promise<[Uint8Array | null, Row[]]> {
    return this.#file.use((sql) => tables.read(sql, space, after, until));
  }

  get(space: string, first: string, last: string, limit: number): Promise<[string, Uint8Array][]> {
    return this.#file.use((sql) => tables.get(sql, space, first, last, limit));
  }

  commit(space: string, change: StoreChange): Promise<boolean> {
    return this.#file.use((sql) => transaction(sql, () => tables.commit(sql, space, change)));
  }

  spaces(after: string, due: number | null, limit: number): Promise<[string, Uint8Array][]> {
    return this.#file.use((sql) => tables.spaces(sql, after, due, limit));
  }

  scrub(): Promise<boolean> {
    return this.#file.use((sql) => sql("PRAGMA wal_checkpoint(TRUNCATE)")[0]?.[0] === 0);
  }

  close(): void {
    this.#file.close();
  }
}
