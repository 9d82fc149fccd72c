// The connection to one SQLite file: made on first use, and only if the file is empty or ours.

import { realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, StoreError, storeClosed } from "../errors.ts";
import { CREATE_TABLES } from "../generated/sqlite.ts";
import { type Connect, findSqlite } from "./sqlite-drivers.ts";
import { inodeOf, WatchedConnection } from "./sqlite-locks.ts";
import type { Sql } from "./sqlite-tables.ts";
import { APPLICATION_ID, configure, transaction, type WalFile } from "./sqlite-wal.ts";

const FORMAT = 1;
const BUSY_TIMEOUT_MS = 5000;
const IDENTIFY = `
  SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
  FROM pragma_application_id, pragma_user_version`;

// The three libraries report result codes in three ways, but all pass on SQLite's words.
const BUSY = /is locked$|locking protocol$/;
const DAMAGED = /is not a database|malformed|^no such (table|column)/;

let library: Promise<Connect> | undefined;

export class SqliteFile {
  readonly #path: string;
  #connect: Connect | undefined;
  #open: WatchedConnection | undefined;
  #closed = false;

  constructor(path: string) {
    this.#path = path;
  }

  /** Runs `work`, and reports SQLite's faults as a `StoreError`. Waiting for a lock leaves the event loop free. */
  use<T>(work: (sql: Sql) => T): Promise<T> {
    return this.#patiently((connect) => work(this.#connection(connect).sql));
  }

  /** As `use`, for work that takes the write lock. It returns only if no other process can have missed that work. */
  write<T>(work: (file: WalFile) => T): Promise<T> {
    return this.#patiently((connect) => {
      this.#open?.closeAllIfUnlocked();
      const open = this.#connection(connect);
      const result = work({ sql: open.sql, path: open.path, connect });
      if (!open.isUnlocked() && !open.hasLostWal()) return result;
      // The engine asks again, on a new connection, and so finds out whether the write is there.
      throw new StoreError(`${this.#path} lost its locks during a write: copy it only with \`backup\``, {
        retry: true,
      });
    });
  }

  async #patiently<T>(attempt: (connect: Connect) => T): Promise<T> {
    library ??= findSqlite();
    this.#connect ??= await library;
    for (let waited = 0; ; ) {
      try {
        return attempt(this.#connect);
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

  #connection(connect: Connect): WatchedConnection {
    if (this.#closed) throw storeClosed();
    if (this.#open) {
      // In WAL mode SQLite would go on acknowledging writes to a file that no longer has a name.
      if (inodeOf(this.#path) !== this.#open.inode) {
        throw new StoreError(`${this.#path} was removed or replaced while it was open`, { code: "corrupt" });
      }
      if (!this.#open.isClosed && !this.#open.hasLostWal()) return this.#open;
    }
    this.#open = this.#connectAnew(connect);
    return this.#open;
  }

  #connectAnew(connect: Connect): WatchedConnection {
    const file = statSync(this.#path, { throwIfNoEntry: false });
    if (file?.isDirectory()) throw new StoreError(`${this.#path} is a folder, not a file`);
    // SQLite takes a file of one byte for an empty one.
    if (file?.size === 1) throw this.#foreign();
    const folder = dirname(this.#path);
    if (!statSync(folder, { throwIfNoEntry: false })) throw new StoreError(`the folder ${folder} does not exist`);
    if (file) WatchedConnection.closeAllIfWalIsLost(realpathSync(this.#path));
    const connection = connect(this.#path);
    try {
      this.#prepare(connection.sql);
      return new WatchedConnection(connection, realpathSync(this.#path), connect);
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  #prepare(sql: Sql): void {
    configure(sql);
    if (this.#isNew(sql)) {
      transaction(sql, () => {
        if (!this.#isNew(sql)) return;
        for (const statement of CREATE_TABLES) sql(statement);
        sql(`PRAGMA application_id = ${APPLICATION_ID}`);
        sql(`PRAGMA user_version = ${FORMAT}`);
      });
    }
    sql("PRAGMA journal_mode = WAL");
    // A new database has no WAL until it is next read.
    sql(IDENTIFY);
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
