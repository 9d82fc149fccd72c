// One JSON request to an endpoint that the user configured.

import { invalid, messageOf } from "./errors.ts";

const QUOTED_LENGTH = 500;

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
    if (apiKey) all.set("authorization", `Bearer ${apiKey}`);
    for (const [name, value] of Object.entries(headers ?? {})) all.set(name, value);
    return all;
  } catch {
    // The runtime's own error would repeat the key.
    throw invalid("apiKey", "the API key or a header holds a character that HTTP does not allow");
  }
}

/** Returns the decoded answer. Throws `HttpError` for an error status. */
export async function postJson(url: string, body: object, options: RequestOptions): Promise<unknown> {
  const response = await fetch(url, {
    method: "POST",
    headers: headersOf(options),
    body: JSON.stringify(body),
    // A redirect would carry the text to a host that the user did not name.
    redirect: "manual",
    signal: AbortSignal.timeout(options.timeoutMs ?? 60_000),
  }).catch((cause: Error) => {
    throw new Error(`no answer from ${new URL(url).origin}: ${messageOf(cause.cause ?? cause)}`, { cause });
  });
  if (!response.ok) throw new HttpError(response.status, await response.text());
  return response.json();
}
