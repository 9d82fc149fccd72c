// Reads and writes export files, where the runtime has a file system.

import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { messageOf, StillsoError } from "../errors.ts";

export function read(path: string | URL): AsyncIterable<Uint8Array> {
  return {
    [Symbol.asyncIterator]: () => createReadStream(path, { highWaterMark: 1 << 20 })[Symbol.asyncIterator](),
  };
}

export async function write(path: string | URL, text: AsyncIterable<string>): Promise<void> {
  const target = typeof path === "string" ? path : fileURLToPath(path);
  const partial = `${target}.${randomUUID()}.partial`;
  try {
    await writeFile(partial, text, { flush: true });
    await rename(partial, target);
  } catch (cause) {
    await rm(partial, { force: true }).catch(() => undefined);
    if (cause instanceof StillsoError) throw cause;
    throw new StillsoError("storage", messageOf(cause).replace(partial, target), { cause });
  }
}
