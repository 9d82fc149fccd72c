// Checks paths, and reads and writes exports and backups, where the runtime has a file system.

import { randomUUID } from "node:crypto";
import { createReadStream, existsSync, realpathSync, statSync } from "node:fs";
import { open, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { invalid, messageOf, StillsoError } from "../errors.ts";
import type { Store } from "../stores/contract.ts";
import { schemeOf } from "./platform.ts";

/** A path, one that starts with `~`, or a `file:` URL, as a plain path. `field` is named in a refusal. */
export function localPath(given: string | URL, field: string): string {
  if (typeof given === "string" && given && schemeOf(given) !== "file") return given.replace(/^~(?=[/\\])/, homedir);
  try {
    return fileURLToPath(given);
  } catch {
    throw invalid(field, "expected the path of a local file, or its file: URL");
  }
}

function identity(path: string): string | undefined {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return `${dev}:${ino}`;
  } catch {
    // Whoever opens the path reports what is wrong with it.
    return undefined;
  }
}

export function pathOf(given: string | URL, store: Store): string {
  const path = localPath(given, "path");
  const { sqlitePath } = store as { sqlitePath?: string };
  const file = identity(path);
  if (!file || !sqlitePath || !existsSync(sqlitePath)) return path;
  // Even to read one of these would drop this process's locks on it.
  if (["", "-wal", "-shm"].some((suffix) => identity(realpathSync(sqlitePath) + suffix) === file)) {
    throw invalid("path", "that is the store's own file", "name another");
  }
  return path;
}

export function read(path: string): AsyncIterable<Uint8Array> {
  return {
    [Symbol.asyncIterator]: () => createReadStream(path, { highWaterMark: 1 << 20 })[Symbol.asyncIterator](),
  };
}

export function write(path: string, text: AsyncIterable<string>): Promise<void> {
  return replace(path, undefined, (partial) => writeFile(partial, text));
}

export async function backUp(given: string | URL, store: Store): Promise<void> {
  const { sqlitePath, copyTo } = store as { sqlitePath?: string; copyTo?: (path: string) => Promise<void> };
  if (!sqlitePath || !copyTo) {
    const help = "export each space, or use the database's own tool, such as pg_dump";
    throw invalid(null, "only a SQLite store has a file to back up", help);
  }
  // It holds every space, so it is its owner's alone.
  await replace(pathOf(given, store), 0o600, (partial) => copyTo.call(store, partial));
}

/**
 * Has `fill` write to an empty file, and then moves that to `path`, durably. An earlier file keeps its permissions,
 * and the links that lead to it.
 */
async function replace(
  path: string,
  mode: number | undefined,
  fill: (partial: string) => Promise<void>,
): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const earlier = await stat(target).catch(() => undefined);
  if (earlier && !earlier.isFile()) throw invalid("path", `${path} is not a plain file`, "name a file");
  // SQLite would apply that WAL to the new file.
  if (existsSync(`${target}-wal`)) {
    const message = `${path} is a database that is open, or was not closed: it has a -wal file`;
    throw invalid("path", message, "close it, or name another file");
  }
  const partial = `${target}.${randomUUID()}.partial`;
  try {
    // Its owner must be able to fill it, even if the earlier one was read-only.
    await writeFile(partial, "", { mode: earlier ? earlier.mode | 0o600 : mode });
    await fill(partial);
    await flush(partial, "r+");
    await rename(partial, target);
  } catch (cause) {
    await rm(partial, { force: true }).catch(() => undefined);
    if (cause instanceof StillsoError) throw cause;
    throw new StillsoError("storage", messageOf(cause).replace(partial, path), { path: "path", cause });
  }
  // Not every system can open a folder.
  await flush(dirname(target), "r").catch(() => undefined);
}

async function flush(path: string, flags: string): Promise<void> {
  const file = await open(path, flags);
  await file.sync().finally(() => file.close());
}
