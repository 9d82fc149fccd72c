// How much one caller may ask of one server. A caller is an actor in a space, however many tokens it has.

import type { Memory } from "../public.ts";
import { Failure, type Incoming } from "./messages.ts";

const RATE = 1000;
const MAX_BODY_BYTES = 32 * 2 ** 20;
/** The bodies of a caller's unanswered requests may add up to this many of the largest. */
const BODIES_IN_FLIGHT = 4;
/** Event streams and exports. */
const OPEN_STREAMS = 100;

/** Counts what each caller holds, and forgets one that holds nothing. */
class Held {
  readonly #amounts = new Map<string, number>();

  add(caller: string, amount: number): number {
    const total = (this.#amounts.get(caller) ?? 0) + amount;
    if (total === 0) this.#amounts.delete(caller);
    else this.#amounts.set(caller, total);
    return total;
  }
}

function callerOf({ actor, spaceId }: Memory): string {
  return `${actor.length} ${actor} ${spaceId}`;
}

export class Limits {
  readonly #rate: number;
  readonly #maxBodyBytes: number;
  readonly #bodyBytes = new Held();
  readonly #streams = new Held();
  #requests = new Held();
  #second = 0;

  constructor(rate = RATE, maxBodyBytes = MAX_BODY_BYTES) {
    this.#rate = rate;
    this.#maxBodyBytes = maxBodyBytes;
  }

  countRequest(memory: Memory): void {
    const second = Math.floor(Date.now() / 1000);
    if (second !== this.#second) {
      this.#second = second;
      this.#requests = new Held();
    }
    if (this.#requests.add(callerOf(memory), 1) > this.#rate) {
      throw new Failure("rate_limited", `a caller may make ${this.#rate} requests a second`, {
        help: "wait a second; `batch` and `remember_many` do several writes in one request",
      });
    }
  }

  /** Reads the whole body before `use` starts, so that a slow sender never holds up a space's other writers. */
  async withBody<T>(memory: Memory, request: Incoming, use: (chunks: Uint8Array[]) => Promise<T>): Promise<T> {
    this.#checkSize(Number(request.header("content-length") ?? 0));
    const caller = callerOf(memory);
    const chunks: Uint8Array[] = [];
    let size = 0;
    try {
      await request.readBody((chunk) => {
        size += chunk.length;
        const inFlight = this.#bodyBytes.add(caller, chunk.length);
        this.#checkSize(size);
        if (inFlight > BODIES_IN_FLIGHT * this.#maxBodyBytes) {
          throw new Failure("rate_limited", "this caller has too many large requests unanswered");
        }
        chunks.push(chunk);
      });
      return await use(chunks);
    } finally {
      this.#bodyBytes.add(caller, -size);
    }
  }

  /** Takes one of the caller's streams, and returns what gives it back. That may be called more than once. */
  openStream(memory: Memory): () => void {
    const caller = callerOf(memory);
    let isOpen = true;
    const close = (): void => {
      if (isOpen) this.#streams.add(caller, -1);
      isOpen = false;
    };
    if (this.#streams.add(caller, 1) <= OPEN_STREAMS) return close;
    close();
    throw new Failure("rate_limited", `a caller may have ${OPEN_STREAMS} streams open`);
  }

  #checkSize(bytes: number): void {
    if (bytes > this.#maxBodyBytes) {
      throw new Failure("too_large", `a request's body may have ${this.#maxBodyBytes} bytes at most`, {
        help: "split it, or raise the server's limit",
      });
    }
  }
}
