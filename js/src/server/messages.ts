// Requests, replies and failures, as the API sees them. A fetch `Request` and `Response` take longer to make than most
// calls take to answer, so Node's own server goes without them.

import { type ErrorCode, StillsoError } from "../public.ts";

export interface Incoming {
  method: string;
  /** Where the API is mounted, such as `/memory`. */
  prefix: string;
  /** The rest of the path, such as `/v1/recall`. */
  route: string;
  query: URLSearchParams;
  header(name: string): string | undefined;
  /** Gives each chunk of the body to `take`, and stops at its first error. */
  readBody(take: (chunk: Uint8Array) => void): Promise<void>;
  /** For a library that needs a fetch `Request`: its address and headers, and a signal that the client has left. */
  details(): { url: string; headers: Headers; signal: AbortSignal };
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string | AsyncIterable<string | Uint8Array> | null;
}

type Code = ErrorCode | "unauthorized" | "rate_limited" | "internal";

const STATUS: Record<Code, number> = {
  invalid: 400,
  secret: 400,
  budget_too_small: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  id_taken: 409,
  outdated: 409,
  erased: 410,
  too_large: 413,
  rate_limited: 429,
  embedder_mismatch: 500,
  corrupt: 500,
  newer_format: 500,
  internal: 500,
  storage: 503,
  closed: 503,
};

interface Details {
  path?: string | null;
  help?: string | null;
  /** By default, the code's. */
  status?: number;
  headers?: Record<string, string>;
}

/** A request that was not served, with its status. */
export class Failure extends Error {
  readonly status: number;
  readonly #code: Code;
  readonly #details: Details;

  constructor(code: Code, message: string, details: Details = {}) {
    super(message);
    this.status = details.status ?? STATUS[code];
    this.#code = code;
    this.#details = details;
  }

  /** The cause of a fault may name a host or a file of the operator's, so not every caller is shown it. */
  static from(error: unknown, showsFaults: boolean): Failure {
    if (error instanceof Failure) return error;
    if (error instanceof StillsoError && (showsFaults || STATUS[error.code] < 500)) {
      return new Failure(error.code, error.message, { path: error.path, help: error.help });
    }
    const code = error instanceof StillsoError ? error.code : "internal";
    return new Failure(code, "the server could not finish this call", { help: "its log has the cause" });
  }

  reply(): Reply {
    const { path = null, help = null, headers } = this.#details;
    const reply = json(JSON.stringify({ error: { code: this.#code, message: this.message, path, help } }), this.status);
    if (this.status === 401) reply.headers["www-authenticate"] = "Bearer";
    if (this.status === 429 || this.status === 503) reply.headers["retry-after"] = "1";
    Object.assign(reply.headers, headers);
    return reply;
  }
}

export function reply(type: string, body: Reply["body"], status = 200): Reply {
  const headers = { "content-type": type, "cache-control": "no-store", "x-content-type-options": "nosniff" };
  return { status, headers, body };
}

export function json(text: string, status = 200): Reply {
  return reply("application/json", text, status);
}
