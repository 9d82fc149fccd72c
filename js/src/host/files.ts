// Checks paths, and reads and writes export files, where the runtime has a file system.

import { randomUUID } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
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
  // Even to read one of these would drop this process's locks on it.
  if (sqlitePath && file && ["", "-wal", "-shm"].some((suffix) => identity(sqlitePath + suffix) === file)) {
    throw invalid("path", "that is the store's own file", "name another, such as memory.jsonl");
  }
  return path;
}

export function read(path: string): AsyncIterable<Uint8Array> {
  return {
    [Symbol.asyncIterator]: () => createReadStream(path, { highWaterMark: 1 << 20 })[Symbol.asyncIterator](),
  };
}

/** An earlier file keeps its permissions, and the links that lead to it. */
export async function write(path: string, text: AsyncIterable<string>): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const earlier = await stat(target).catch(() => undefined);
  if (earlier && !earlier.isFile()) throw invalid("path", `${path} is not a plain file`, "name a file");
  const partial = `${target}.${randomUUID()}.partial`;
  try {
    await writeFile(partial, text, { flush: true, mode: earlier?.mode });
    await rename(partial, target);
  } catch (cause) {
    await rm(partial, { force: true }).catch(() => undefined);
    if (cause instanceof StillsoError) throw cause;
    throw new StillsoError("storage", messageOf(cause).replace(partial, path), { path: "path", cause });
  }
}
