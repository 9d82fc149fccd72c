// `stillso/sqlite`: the store on one SQLite file, for Node, Bun and Deno.

import { resolve } from "node:path";
import { localPath } from "./host/files.ts";
import type { Row, Store, StoreChange } from "./stores/contract.ts";
import { copyInDeno } from "./stores/sqlite-drivers.ts";
import { SqliteFile } from "./stores/sqlite-file.ts";
import * as tables from "./stores/sqlite-tables.ts";
import * as wal from "./stores/sqlite-wal.ts";
import { refuseUnknown } from "./unknown-options.ts";

const USED_BYTES = `
  SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`;

function scrub(file: wal.WalFile): boolean {
  const { sql } = file;
  if (!wal.empty(file)) return false;
  try {
    if (!wal.transaction(sql, () => tables.removeZeros(sql, Number(sql(USED_BYTES)[0]?.[0])))) return true;
    // So that the WAL need not hold the rewritten log twice.
    wal.empty(file);
    sql("VACUUM");
  } catch {
    // An erasure is complete without this, which needs room on the disk.
  }
  return wal.empty(file);
}

/** Keeps spaces in one SQLite file, which many processes may share, Python's too. It is opened on first use. */
export class SqliteStore implements Store {
  /** @internal */
  readonly sqlitePath: string;
  readonly #file: SqliteFile;

  constructor(path: string | URL);
  constructor(path: string | URL, options?: unknown) {
    refuseUnknown(options, []);
    this.sqlitePath = resolve(/* turbopackIgnore: true */ localPath(path, "target"));
    this.#file = new SqliteFile(this.sqlitePath);
  }

  read(space: string, after: number, until: number): Promise<[Uint8Array | null, Row[]]> {
    return this.#file.use((sql) => tables.read(sql, space, after, until));
  }

  get(space: string, first: string, last: string, limit: number): Promise<[string, Uint8Array][]> {
    return this.#file.use((sql) => tables.get(sql, space, first, last, limit));
  }

  getMany(space: string, keys: string[], positions: number[]): Promise<[[string, Uint8Array][], Row[]]> {
    return this.#file.use((sql) => tables.getMany(sql, space, keys, positions));
  }

  commit(space: string, change: StoreChange): Promise<boolean> {
    return this.#file.write((file) => {
      const applied = wal.transaction(file.sql, () => tables.commit(file.sql, space, change));
      wal.checkpointIfLong(file);
      return applied;
    });
  }

  spaces(after: string, due: number | null, limit: number): Promise<[string, Uint8Array][]> {
    return this.#file.use((sql) => tables.spaces(sql, after, due, limit));
  }

  scrub(): Promise<boolean> {
    return this.#file.write(scrub);
  }

  /** @internal Fills an empty file with the database as of one instant. Other processes' writes go on meanwhile. */
  async copyTo(path: string): Promise<void> {
    await this.#file.use((sql) =>
      process.versions.deno ? copyInDeno(this.sqlitePath, path) : sql("VACUUM INTO ?", path),
    );
  }

  close(): void {
    this.#file.close();
  }
}
