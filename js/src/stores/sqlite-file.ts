// The connection to one SQLite file: made on first use, and only if the file is empty or ours.

import { statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, StoreError, storeClosed } from "../errors.ts";
import { type Connect, type Connection, findSqlite } from "./sqlite-drivers.ts";
import { type Sql, TABLES } from "./sqlite-tables.ts";

const APPLICATION_ID = 0x53544c53;
const FORMAT = 1;
const BUSY_TIMEOUT_MS = 5000;
const IDENTIFY = `
  SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
  FROM pragma_application_id, pragma_user_version`;

// The three libraries report result codes in three ways, but all pass on SQLite's words.
const BUSY = /is locked$|locking protocol$/;
const DAMAGED = /is not a database|malformed|^no such (table|column)/;

let library: Promise<Connect> | undefined;

/** Runs `work` holding the write lock, and keeps all of it or none. */
export function transaction<T>(sql: Sql, work: () => T): T {
  sql("BEGIN IMMEDIATE");
  try {
    const result = work();
    sql("COMMIT");
    return result;
  } catch (error) {
    try {
      sql("ROLLBACK");
    } catch {
      // After some faults, such as a full disk, SQLite has already rolled back.
    }
    throw error;
  }
}

export class SqliteFile {
  readonly #path: string;
  #connect: Connect | undefined;
  #open: (Connection & { inode: number }) | undefined;
  #closed = false;

  constructor(path: string) {
    this.#path = path;
  }

  /** Runs `work`, and reports SQLite's faults as a `StoreError`. Waiting for a lock leaves the event loop free. */
  async use<T>(work: (sql: Sql) => T): Promise<T> {
    library ??= findSqlite();
    this.#connect ??= await library;
    for (let waited = 0; ; ) {
      try {
        return work(this.#connection(this.#connect).sql);
      } catch (cause) {
        if (cause instanceof StoreError) throw cause;
        const words = messageOf(cause);
        const retry = BUSY.test(words);
        if (!retry || waited >= BUSY_TIMEOUT_MS) {
          const code = DAMAGED.test(words) ? "corrupt" : "storage";
          throw new StoreError(`${this.#path}: ${words}`, { code, retry, cause });
        }
      }
      const pause = 1 + Math.random() * Math.min(waited / 4, 20);
      await sleep(pause);
      waited += pause;
    }
  }

  close(): void {
    this.#closed = true;
    this.#open?.close();
    this.#open = undefined;
  }

  #connection(connect: Connect): Connection {
    if (this.#closed) throw storeClosed();
    const file = statSync(this.#path, { throwIfNoEntry: false });
    if (this.#open) {
      if (file?.ino === this.#open.inode) return this.#open;
      // In WAL mode SQLite would go on acknowledging writes to a file that no longer has a name.
      throw new StoreError(`${this.#path} was removed or replaced while it was open`, { code: "corrupt" });
    }
    if (file?.isDirectory()) throw new StoreError(`${this.#path} is a folder, not a file`);
    // SQLite takes a file of one byte for an empty one.
    if (file?.size === 1) throw this.#foreign();
    const folder = dirname(this.#path);
    if (!statSync(folder, { throwIfNoEntry: false })) throw new StoreError(`the folder ${folder} does not exist`);
    const connection = connect(this.#path);
    try {
      this.#prepare(connection.sql);
      this.#open = { ...connection, inode: statSync(this.#path).ino };
      return this.#open;
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  #prepare(sql: Sql): void {
    sql("PRAGMA busy_timeout = 0");
    const isNew = this.#isNew(sql);
    sql("PRAGMA synchronous = FULL");
    sql("PRAGMA secure_delete = ON");
    if (isNew) {
      transaction(sql, () => {
        if (!this.#isNew(sql)) return;
        for (const table of TABLES) sql(`CREATE TABLE ${table}`);
        sql(`PRAGMA application_id = ${APPLICATION_ID}`);
        sql(`PRAGMA user_version = ${FORMAT}`);
      });
    }
    sql("PRAGMA journal_mode = WAL");
  }

  /** Tells an empty file from one of ours, and refuses any other, without writing. */
  #isNew(sql: Sql): boolean {
    const [application, version, objects] = sql(IDENTIFY)[0] as [number, number, number];
    if (application === 0 && objects === 0) return true;
    if (application !== APPLICATION_ID || version < FORMAT) throw this.#foreign();
    if (version === FORMAT) return false;
    const message = `${this.#path} has format ${version}, and this release reads ${FORMAT}`;
    throw new StoreError(message, { code: "newer_format" });
  }

  #foreign(): StoreError {
    return new StoreError(`${this.#path} is not a stillso store`, { code: "corrupt" });
  }
}
