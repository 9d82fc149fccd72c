// `GET /health`: whether the store answers. It needs no token, so all who ask in one second share one read.

import type { Memory } from "../public.ts";
import { within } from "./within.ts";

const FRESH_MS = 1000;
/** A call tries a lost store again for much longer than a balancer waits. */
const PATIENCE_MS = 2000;

export class Health {
  readonly #host: Memory;
  readonly #onError: (error: unknown) => void;
  #answer = Promise.resolve(false);
  #askAgainAt = 0;

  constructor(host: Memory, onError: (error: unknown) => void) {
    this.#host = host;
    this.#onError = onError;
  }

  storeAnswers(): Promise<boolean> {
    if (Date.now() < this.#askAgainAt) return this.#answer;
    this.#askAgainAt = Number.POSITIVE_INFINITY;
    this.#answer = within(PATIENCE_MS, this.#read()).then(Boolean);
    return this.#answer;
  }

  async #read(): Promise<boolean> {
    try {
      await this.#host.call("get_policy");
      return true;
    } catch (error) {
      this.#onError(error);
      return false;
    } finally {
      this.#askAgainAt = Date.now() + FRESH_MS;
    }
  }
}
