// The API on Node's own HTTP server, for `stillso serve --api`.

import { Buffer } from "node:buffer";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream/promises";
import { setTimeout } from "node:timers/promises";
import type { Api } from "./api.ts";
import { Failure, type Incoming } from "./messages.ts";

export interface Listening {
  url: string;
  /** Takes no new connections, and waits for the calls in flight. */
  close(): Promise<void>;
}

/** Longer than a balancer's usual 60 s, so that it never sends a request down a connection that is being closed. */
const KEEP_ALIVE_MS = 65_000;
/** Kubernetes kills a process 30 s after SIGTERM. */
const GRACE_MS = 25_000;
const STOP_CHECK_MS = 10;

function readBody(request: IncomingMessage, take: (chunk: Uint8Array) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    const onData = (chunk: Buffer): void => {
      try {
        take(chunk);
      } catch (error) {
        // The rest flows by unread, so that a client which is still sending gets the refusal and not a reset.
        request.off("data", onData);
        reject(error);
      }
    };
    const onError = (): void => reject(new Failure("invalid", "the body was cut short"));
    if (request.destroyed) onError();
    request.on("data", onData).on("end", resolve).on("error", onError);
  });
}

function incoming(request: IncomingMessage, response: ServerResponse): Incoming {
  const { url = "/", method = "GET", headers } = request;
  const [route = ""] = url.split("?", 1);
  return {
    method,
    prefix: "",
    route,
    query: new URLSearchParams(url.slice(route.length)),
    header: (name) => headers[name]?.toString(),
    readBody: (take) => readBody(request, take),
    details() {
      const clientLeft = new AbortController();
      if (response.destroyed) clientLeft.abort();
      response.once("close", () => clientLeft.abort());
      const all = new Headers(Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]));
      return { url: `http://localhost${url}`, headers: all, signal: clientLeft.signal };
    },
  };
}

async function relay(api: Api, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { status, headers, body } = await api.answer(incoming(request, response));
  if (api.isDraining) headers.connection = "close";
  if (typeof body === "string") headers["content-length"] = String(Buffer.byteLength(body));
  response.writeHead(status, headers);
  // A fault in mid-stream breaks the connection, so that half an export never passes for a whole one.
  if (body !== null && typeof body !== "string") await pipeline(body, response);
  else response.end(body);
}

export async function listen(api: Api, host: string, port: number): Promise<Listening> {
  let inFlight = 0;
  const onAnswered = (): void => {
    inFlight -= 1;
  };
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    inFlight += 1;
    response.on("close", onAnswered);
    relay(api, request, response).catch((error: NodeJS.ErrnoException) => {
      response.destroy();
      const clientLeft = error.code?.startsWith("ERR_STREAM_");
      if (!clientLeft) api.onError(error);
    });
  });
  await once(server.listen(port, host), "listening");
  const bound = server.address() as AddressInfo;
  return {
    url: `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`,
    async close() {
      api.drain();
      const closed = once(server.close(), "close");
      const deadline = Date.now() + GRACE_MS;
      // `close` alone would wait for a connection that has sent nothing yet, and for one whose stream has just ended.
      do await setTimeout(STOP_CHECK_MS);
      while (inFlight > 0 && Date.now() < deadline);
      server.closeAllConnections();
      await closed;
    },
  };
}
