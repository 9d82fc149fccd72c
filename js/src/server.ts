// `stillso/server`: the HTTP API, as a fetch handler to mount in your own server.

import type { Memory } from "./public.ts";
import { Api } from "./server/api.ts";
import { fetchHandler } from "./server/fetch.ts";
import type { HttpApiOptions } from "./server/options.ts";

export type { Access, HttpApiOptions } from "./server/options.ts";

export interface HttpApi {
  (request: Request): Promise<Response>;
  /** Ends the event streams and fails the health route, so that your server can stop. Calls are still answered. */
  drain(): void;
}

/**
 * Returns a handler for every route of the HTTP API. It works under any prefix.
 *
 * @param memory The handle that `open` returned. Each request gets the narrower one that its token names.
 */
export function httpApi(memory: Memory, options: HttpApiOptions): HttpApi {
  const api = new Api(memory, options);
  return Object.assign(fetchHandler(api), { drain: () => api.drain() });
}
