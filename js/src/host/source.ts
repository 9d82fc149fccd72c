// Turns the many shapes of a caller's input into chunks of bytes.

import { invalid } from "../errors.ts";

/**
 * Input to read: its whole text or bytes, a `Blob` or `File`, or any stream or iterable. The items of those are either
 * chunks of bytes, cut anywhere, or strings, which are one line each.
 */
export type Source =
  | string
  | Uint8Array
  | { stream(): ByteStream }
  | ByteStream
  | Iterable<string | Uint8Array>
  | AsyncIterable<string | Uint8Array>;

/** A web `ReadableStream`, which not every browser can iterate. */
interface ByteStream {
  getReader(): {
    read(): Promise<{ done: boolean; value?: string | Uint8Array | undefined }>;
    releaseLock(): void;
  };
}

const CHUNK_LENGTH = 1 << 20;

async function* readAll(stream: ByteStream): AsyncGenerator<unknown> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    reader.releaseLock();
  }
}

function itemsOf(source: Source | undefined): Iterable<unknown> | AsyncIterable<unknown> {
  if (typeof source === "string" || ArrayBuffer.isView(source)) return [source];
  if (typeof source === "object" && source !== null) {
    if ("getReader" in source) return readAll(source);
    if (Symbol.iterator in source || Symbol.asyncIterator in source) return source;
    if ("stream" in source) return readAll(source.stream());
  }
  throw invalid("source", "not text, bytes, a stream or an iterable");
}

/** @internal */
export function chunksOf(source: Source | undefined, onProgress?: (bytes: number) => void): AsyncGenerator<Uint8Array> {
  // A Node stream that decodes its bytes gives strings that are chunks, not lines.
  const all = chunks(itemsOf(source), Object(source).readableEncoding ? "" : "\n");
  return onProgress ? counted(all, onProgress) : all;
}

async function* counted(all: AsyncIterable<Uint8Array>, tell: (bytes: number) => void): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  for await (const chunk of all) {
    bytes += chunk.length;
    tell(bytes);
    yield chunk;
  }
}

async function* chunks(items: Iterable<unknown> | AsyncIterable<unknown>, ending: string): AsyncGenerator<Uint8Array> {
  let text = "";
  function* flush(): Generator<Uint8Array> {
    yield* cut(new TextEncoder().encode(text));
    text = "";
  }
  for await (const item of items) {
    if (typeof item === "string") {
      text += item.endsWith(ending) ? item : item + ending;
      if (text.length >= CHUNK_LENGTH) yield* flush();
    } else if (ArrayBuffer.isView(item)) {
      yield* flush();
      yield* cut(new Uint8Array(item.buffer, item.byteOffset, item.byteLength));
    } else throw invalid("source", "an item is neither a line of text nor bytes");
  }
  yield* flush();
}

function* cut(bytes: Uint8Array): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += CHUNK_LENGTH) yield bytes.subarray(start, start + CHUNK_LENGTH);
}
