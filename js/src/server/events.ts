// `GET /v1/events`: the change feed as server-sent events.

import { toWire } from "../convert.ts";
import { invalid } from "../errors.ts";
import { type OperationSchema, operations } from "../generated/schemas.ts";
import type { FeedEntry } from "../public.ts";
import { queryArguments } from "./arguments.ts";
import type { Limits } from "./limits.ts";
import { type Incoming, type Reply, reply } from "./messages.ts";
import type { Caller } from "./tokens.ts";
import { within } from "./within.ts";

/** Proxies close a connection that is silent for 30 or 60 seconds. */
const HEARTBEAT_MS = 15_000;
const RECONNECT_MS = 1000;

function argumentsOf(request: Incoming): Record<string, unknown> {
  const { limit: _, ...fields } = (operations.changes as OperationSchema).input.properties;
  const args = queryArguments(request.query, fields);
  const lastId = request.header("last-event-id");
  if (!lastId) return args;
  if (!/^\d+$/.test(lastId)) throw invalid("Last-Event-ID", "expected the id of an event");
  return { ...args, since: Number(lastId) };
}

function event(change: FeedEntry): string {
  return `id: ${change.position}\ndata: ${JSON.stringify(toWire("", change))}\n\n`;
}

/** The stream ends when the client leaves, the token expires, or `open` is told to stop it. The client then resumes. */
export async function serveEvents(
  request: Incoming,
  { memory, expiresAt }: Caller,
  limits: Limits,
  open: OpenStreams,
): Promise<Reply> {
  const args = argumentsOf(request);
  // Bad arguments are refused here, while the status can still say so.
  await memory.call("changes", { ...args, limit: 1 });
  const closeStream = limits.openStream(memory);
  const stop = open.add(request.details().signal);
  stop.signal.addEventListener("abort", closeStream);
  if (stop.signal.aborted) closeStream();

  async function* events(): AsyncGenerator<string> {
    const changes = memory.subscribe({ ...args, signal: stop.signal });
    try {
      yield `retry: ${RECONNECT_MS}\n\n`;
      let next: Promise<IteratorResult<FeedEntry>> | undefined;
      for (;;) {
        next ??= changes.next();
        const result = await within(Math.min(HEARTBEAT_MS, expiresAt - Date.now()), next);
        if (result?.done || Date.now() >= expiresAt) return;
        if (result) next = undefined;
        yield result ? event(result.value) : ":\n\n";
      }
    } finally {
      stop.abort();
      changes.return().catch(() => {});
    }
  }
  const answer = reply("text/event-stream", events());
  // Otherwise nginx holds events back until its buffer is full.
  answer.headers["x-accel-buffering"] = "no";
  return answer;
}

/** The streams that have no end of their own, so that a server which is stopping can end them. */
export class OpenStreams {
  readonly #open = new Set<AbortController>();
  #stopped = false;

  get stopped(): boolean {
    return this.#stopped;
  }

  /** Returns a controller that aborts when the client leaves, or at `stopAll`. */
  add(clientLeft: AbortSignal): AbortController {
    const stop = new AbortController();
    this.#open.add(stop);
    stop.signal.addEventListener("abort", () => this.#open.delete(stop));
    clientLeft.addEventListener("abort", () => stop.abort());
    if (this.#stopped || clientLeft.aborted) stop.abort();
    return stop;
  }

  stopAll(): void {
    this.#stopped = true;
    for (const stop of this.#open) stop.abort();
  }
}
