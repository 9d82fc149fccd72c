/** The review page for one person on their own machine: a loopback server behind an access token. */

import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import type { Memory, Model } from "../public.ts";
import { reviewPage } from "./handler.ts";

export interface Served {
  /** The page's address. It carries the token, so whoever has it acts as the handle's actor. */
  url: string;
  close(): Promise<void>;
}

/** Serves the page for `memory` on 127.0.0.1. Port 0 picks a free one. */
export async function serve(memory: Memory, options: { port?: number; model?: Model } = {}): Promise<Served> {
  // The token stays in the address, never in a cookie: browsers send a cookie to every port of the machine.
  const token = randomBytes(24).toString("base64url");
  const holdsToken = (request: Request) =>
    timingSafeEqual(digest(new URL(request.url).searchParams.get("token") ?? ""), digest(token));
  const handler = reviewPage((request) => (holdsToken(request) ? memory : null), { model: options.model });

  const server = createServer((incoming, outgoing) => {
    relay(handler, incoming, outgoing).catch(() => outgoing.writeHead(400, { connection: "close" }).end());
  });
  await once(server.listen(options.port ?? 0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

async function relay(
  handler: (request: Request) => Promise<Response>,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
): Promise<void> {
  const { method, headers, url = "/" } = incoming;
  const body = method === "POST" ? Readable.toWeb(incoming) : null;
  const init = { method, headers, body, duplex: "half" } as RequestInit;
  const response = await handler(new Request(new URL(url, "http://127.0.0.1"), init));
  // A refusal may leave part of the body unread, so that connection cannot be used again.
  const connection = response.ok ? "keep-alive" : "close";
  const text = await response.text();
  outgoing.writeHead(response.status, { ...Object.fromEntries(response.headers), connection }).end(text);
}
