// The API behind the fetch standard's `Request` and `Response`.

import type { Api } from "./api.ts";
import { Failure, type Incoming } from "./messages.ts";

/** The route is the end of the path, and whatever comes before is where the handler was mounted. */
const ROUTE = /\/(v1\/[^/]+|mcp|health|openapi\.json)$/;

async function readBody(request: Request, take: (chunk: Uint8Array) => void): Promise<void> {
  const reader = request.body?.getReader();
  if (!reader) return;
  try {
    for (;;) {
      const { done, value } = await reader.read().catch(() => {
        throw new Failure("invalid", "the body was cut short");
      });
      if (done) return;
      take(value);
    }
  } finally {
    reader.releaseLock();
  }
}

function incoming(request: Request, clientLeft: AbortController): Incoming {
  const { pathname, searchParams } = new URL(request.url);
  const start = ROUTE.exec(pathname)?.index ?? 0;
  return {
    method: request.method,
    prefix: pathname.slice(0, start),
    route: pathname.slice(start),
    query: searchParams,
    header: (name) => request.headers.get(name) ?? undefined,
    readBody: (take) => readBody(request, take),
    details() {
      // Some servers abort the request when the client leaves, and others only cancel the response's body.
      request.signal.addEventListener("abort", () => clientLeft.abort());
      if (request.signal.aborted) clientLeft.abort();
      return { url: request.url, headers: request.headers, signal: clientLeft.signal };
    },
  };
}

function streamOf(api: Api, body: AsyncIterable<string | Uint8Array>, clientLeft: AbortController): ReadableStream {
  const chunks = body[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(stream) {
      const { done, value } = await chunks.next().catch((error: unknown) => {
        api.onError(error);
        throw error;
      });
      if (done) stream.close();
      else stream.enqueue(typeof value === "string" ? new TextEncoder().encode(value) : value);
    },
    async cancel() {
      clientLeft.abort();
      await chunks.return?.();
    },
  });
}

export function fetchHandler(api: Api): (request: Request) => Promise<Response> {
  return async (request) => {
    const clientLeft = new AbortController();
    const { status, headers, body } = await api.answer(incoming(request, clientLeft));
    if (body === null || request.method === "HEAD") return new Response(null, { status, headers });
    return new Response(typeof body === "string" ? body : streamOf(api, body, clientLeft), { status, headers });
  };
}
