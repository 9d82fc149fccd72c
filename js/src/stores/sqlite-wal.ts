// Transactions and checkpoints on a connection.
//
// SQLite before 3.51.3 can lose committed writes if one connection resets the WAL just as another starts a checkpoint
// (sqlite.org/wal.html#walresetbug). Only a writer resets it, so every checkpoint here runs under the write lock. That
// rules out SQLite's automatic checkpoints, and its TRUNCATE mode, which goes on without the lock when that is busy.

import { statSync } from "node:fs";
import type { Connect } from "./sqlite-drivers.ts";
import type { Sql } from "./sqlite-tables.ts";

/** A connection, and the means to make a second. `path` has its links followed, as SQLite names the WAL by it. */
export interface WalFile {
  sql: Sql;
  path: string;
  connect: Connect;
}

export const APPLICATION_ID = 0x53544c53;

/** About the 1,000 pages at which SQLite would checkpoint by itself. */
const WAL_LIMIT_BYTES = 4 * 2 ** 20;
const WAL_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;

const SETTINGS = [
  // The caller waits for a lock, so that the event loop is free meanwhile.
  "busy_timeout = 0",
  "synchronous = FULL",
  // On macOS a plain fsync leaves the data in the drive's cache.
  "fullfsync = ON",
  "secure_delete = ON",
  "wal_autocheckpoint = 0",
  `journal_size_limit = ${WAL_LIMIT_BYTES}`,
];

export function configure(sql: Sql): void {
  for (const setting of SETTINGS) sql(`PRAGMA ${setting}`);
}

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

export function checkpointIfLong(file: WalFile): void {
  try {
    if (walBytes(file) > WAL_LIMIT_BYTES) checkpoint(file);
  } catch {
    // The commit before this stands, and the next one tries again.
  }
}

/** Leaves no earlier page in the WAL. False if another connection still reads from it. */
export function empty(file: WalFile): boolean {
  const { sql } = file;
  const pageBytes = Number(sql("PRAGMA page_size")[0]?.[0]);
  // The commit below is one frame, which SQLite may repeat to fill a sector. Any other commit is longer.
  const emptiedBytes = WAL_HEADER_BYTES + 2 * (FRAME_HEADER_BYTES + pageBytes);
  if (!checkpoint(file)) return false;
  // The first commit after a whole checkpoint starts the WAL afresh, and cuts it to the size limit.
  try {
    sql("PRAGMA journal_size_limit = 0");
    transaction(sql, () => sql(`PRAGMA application_id = ${APPLICATION_ID}`));
  } finally {
    sql(`PRAGMA journal_size_limit = ${WAL_LIMIT_BYTES}`);
  }
  return walBytes(file) <= emptiedBytes;
}

/** Says whether all of the WAL is now in the database. A connection cannot checkpoint within its own transaction. */
function checkpoint({ sql, path, connect }: WalFile): boolean {
  const other = connect(path);
  try {
    configure(other.sql);
    const [[busy, frames, copied] = []] = transaction(sql, () => other.sql("PRAGMA wal_checkpoint(PASSIVE)"));
    return busy === 0 && frames === copied;
  } finally {
    other.close();
  }
}

function walBytes({ path }: WalFile): number {
  return statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0;
}
