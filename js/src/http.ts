// One JSON request to an endpoint that the user configured.

import { invalid, messageOf } from "./errors.ts";
import { VERSION } from "./version.ts";

const QUOTED_LENGTH = 500;
/** Node's `fetch` gives up after this long, whatever its `signal` says. */
const NODE_TIMEOUT_MS = 300_000;
/** A timer that is set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const ENDPOINT_OPTIONS = ["baseUrl", "apiKey", "headers", "timeoutMs"];

/** The endpoint answered with an error `status`. */
export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, said: string) {
    super(`the endpoint answered ${status}: ${said.slice(0, QUOTED_LENGTH)}`);
    this.status = status;
  }
}

export interface RequestOptions {
  apiKey?: string | undefined;
  headers?: Record<string, string> | undefined;
  timeoutMs?: number | undefined;
}

/** Joins a path to a base URL, keeping the URL's query. */
export function endpoint(baseUrl: string, path: string): string {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw invalid("baseUrl", "not an HTTP URL", "write one such as http://localhost:11434/v1");
  }
  url.pathname = `${url.pathname.replace(/\/+$/, "")}/${path}`;
  return url.href;
}

function headersOf({ apiKey, headers }: RequestOptions): Headers {
  try {
    const all = new Headers({ "content-type": "application/json" });
    // In a browser this header would need the endpoint's leave, by CORS.
    if (typeof location === "undefined") all.set("user-agent", `stillso/${VERSION}`);
    if (apiKey) all.set("authorization", `Bearer ${apiKey}`);
    for (const [name, value] of Object.entries(headers ?? {})) all.set(name, value);
    return all;
  } catch {
    // The runtime's own error would repeat the key.
    throw invalid("apiKey", "the API key or a header holds a character that HTTP does not allow");
  }
}

interface Dispatcher {
  dispatch(request: object, handler: object): boolean;
}

/** Sends through the dispatcher that Node's `fetch` would use, a proxy's too, but without its timeouts. */
const patientDispatcher: Dispatcher = {
  dispatch(request, handler) {
    const installed = globalThis as Record<symbol, Dispatcher | undefined>;
    // undici keeps one for each version of its handlers' interface.
    const newer = "onRequestStart" in handler ? installed[Symbol.for("undici.globalDispatcher.2")] : undefined;
    const dispatcher = newer ?? installed[Symbol.for("undici.globalDispatcher.1")];
    if (!dispatcher) throw new Error(`this runtime allows no \`timeoutMs\` above ${NODE_TIMEOUT_MS}`);
    return dispatcher.dispatch({ ...request, headersTimeout: 0, bodyTimeout: 0 }, handler);
  },
};

/** Returns the decoded answer. Throws `HttpError` for an error status. */
export async function postJson(url: string, body: object, options: RequestOptions): Promise<unknown> {
  const timeoutMs = Math.min(options.timeoutMs ?? 60_000, LONGEST_TIMER_MS);
  // The first is for Node and the second for Bun, which has the same limit. Other runtimes ignore both.
  const patience: object = timeoutMs > NODE_TIMEOUT_MS ? { dispatcher: patientDispatcher, timeout: false } : {};
  const response = await fetch(url, {
    ...patience,
    method: "POST",
    headers: headersOf(options),
    body: JSON.stringify(body),
    // A redirect would carry the text to a host that the user did not name.
    redirect: "manual",
    signal: AbortSignal.timeout(timeoutMs),
  }).catch((cause: Error) => {
    throw new Error(`no answer from ${new URL(url).origin}: ${messageOf(cause.cause ?? cause)}`, { cause });
  });
  if (!response.ok) throw new HttpError(response.status, await response.text());
  return response.json();
}
