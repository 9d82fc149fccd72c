// Notices when the program has read or copied the store's files, and so dropped SQLite's locks on them.
//
// Those are POSIX locks, which a process loses as soon as it closes any descriptor of the file. Another process then
// takes itself for the last user, and deletes the WAL that this one still writes to. JavaScript cannot lock a file, so
// the cure is to connect again. Linux shows a descriptor's locks; elsewhere only the missing WAL gives the loss away.

import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { StoreError } from "../errors.ts";
import type { Connect, Connection } from "./sqlite-drivers.ts";
import type { Sql } from "./sqlite-tables.ts";

// A program can load this package twice, by `import` and by `require`, and both copies use one SQLite library.
const shared = globalThis as Record<symbol, Set<WeakRef<WatchedConnection>> | undefined>;
const CONNECTIONS = Symbol.for("stillso.sqliteConnections");
const connections = shared[CONNECTIONS] ?? new Set();
shared[CONNECTIONS] = connections;

export function inodeOf(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.ino;
}

function orElse<T>(look: () => T, otherwise: T): T {
  try {
    return look();
  } catch {
    return otherwise;
  }
}

/** If that cannot be read, the check of the WAL is left. */
function holdsLock(descriptor: string): boolean {
  return orElse(() => readFileSync(`/proc/self/fdinfo/${descriptor}`, "latin1").includes("\nlock:"), true);
}

function walRemoved(path: string): StoreError {
  return new StoreError(
    `${path}-wal was removed while it was open, by hand or because this process read the store's files. ` +
      "Close every handle on the store and open it again, and copy it only with `backup`",
  );
}

/** Each descriptor of this process, with the path that it leads to. Deno would ask its user for leave to look. */
function descriptors(): Map<string, string> {
  const found = new Map<string, string>();
  if (process.platform !== "linux" || process.versions.deno) return found;
  for (const descriptor of orElse(() => readdirSync("/proc/self/fd"), [])) {
    // It may have been closed since it was listed.
    const path = orElse(() => readlinkSync(`/proc/self/fd/${descriptor}`), "");
    found.set(descriptor, path);
  }
  return found;
}

/** The open connections to the file that is now at this path. SQLite takes its locks once for all of them. */
function connectionsTo(path: string): WatchedConnection[] {
  const inode = inodeOf(path);
  const found = [];
  for (const reference of connections) {
    const connection = reference.deref();
    if (!connection) connections.delete(reference);
    else if (connection.path === path && connection.inode === inode) found.push(connection);
  }
  return found;
}

export class WatchedConnection {
  readonly sql: Sql;
  /** With links followed. */
  readonly path: string;
  readonly inode: number | undefined;
  readonly walInode: number | undefined;
  readonly shmInode: number | undefined;
  isClosed = false;
  readonly #connection: Connection;
  readonly #connect: Connect;
  /** Those through which SQLite held its locks when it connected. */
  readonly #descriptors: string[] = [];
  readonly #reference = new WeakRef(this);

  constructor(connection: Connection, path: string, connect: Connect) {
    this.sql = connection.sql;
    this.path = path;
    this.inode = inodeOf(path);
    this.walInode = inodeOf(`${path}-wal`);
    this.shmInode = inodeOf(`${path}-shm`);
    this.#connection = connection;
    this.#connect = connect;
    const open = descriptors();
    const paths = new Set(open.values());
    // A connection that is out of reach, such as a worker thread's, has kept this process on a deleted index.
    const keptOldIndex = paths.has(`${path}-shm (deleted)`) && !paths.has(`${path}-shm`);
    if (this.walInode !== undefined && (this.shmInode === undefined || keptOldIndex)) throw walRemoved(path);
    for (const [descriptor, leadsTo] of open) {
      const isOurs = leadsTo === path || leadsTo === `${path}-shm`;
      if (isOurs && holdsLock(descriptor)) this.#descriptors.push(descriptor);
    }
    connections.add(this.#reference);
  }

  /** Comes before a new connection, which would otherwise read a new WAL by this process's index of the old one. */
  static closeAllIfWalIsLost(path: string): void {
    const all = connectionsTo(path);
    const lost = all.find((connection) => connection.hasLostWal());
    if (!lost) return;
    // SQLite deletes that index first. Since it is still there, other processes may be using it too.
    if (lost.shmInode === inodeOf(`${path}-shm`)) throw walRemoved(path);
    for (const connection of all) connection.close();
  }

  closeAllIfUnlocked(): void {
    if (this.isClosed || this.hasLostWal() || !this.isUnlocked()) return;
    for (const connection of connectionsTo(this.path)) connection.close();
  }

  isUnlocked(): boolean {
    return !this.#descriptors.every(holdsLock);
  }

  hasLostWal(): boolean {
    return this.walInode !== undefined && inodeOf(`${this.path}-wal`) !== this.walInode;
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    connections.delete(this.#reference);
    // The last connection to close deletes the WAL by its name, which may now be another's. One that may only read
    // deletes nothing, so such a one is made the last.
    let reader: Connection | undefined;
    try {
      if (this.hasLostWal() && inodeOf(`${this.path}-wal`) !== undefined) {
        reader = this.#connect(this.path, true);
        reader.sql("PRAGMA user_version");
      }
    } catch {
      // Even a read that fails leaves the reader attached to the file.
    }
    this.#connection.close();
    reader?.close();
  }
}
