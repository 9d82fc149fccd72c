/**
 * Serves the review page, and passes its calls to the handle that the app chose.
 *
 * GET gives the page, which is one document, and the page POSTs to its own address. So no path is ever read, and the
 * handler works wherever it is mounted. python/src/stillso/page.py is its twin.
 */

import { type Memory, type Model, StillsoError } from "../public.ts";
import { refuseUnknown } from "../unknown-options.ts";
import { page } from "./document.ts";

/** Gives the handle of whoever sent the request, or nothing if they are not signed in. */
export type HandleFor = (request: Request) => Memory | null | undefined | Promise<Memory | null | undefined>;

export interface ReviewPageOptions {
  /** Where browsers reach the page, such as `https://app.example.com`. Without it, only loopback names are served. */
  origins?: readonly string[];
  /** Drafts a change from an owner's sentence. Without it the page offers a form. */
  model?: Model;
}

const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

/** Returns a fetch-style handler for the review page. Route both GET and POST to it. */
export function reviewPage(
  handleFor: HandleFor,
  options: ReviewPageOptions = {},
): (request: Request) => Promise<Response> {
  refuseUnknown(options, ["origins", "model"]);
  const origins = (options.origins ?? []).map(parseOrigin);
  return async (request) => {
    const refusal = screen(request, origins);
    if (refusal) return refusal;
    const memory = await handleFor(request);
    if (!memory) return refuse(401, "You are not signed in, or this link is no longer valid.");
    if (request.method !== "POST") return respond(200, "text/html", request.method === "GET" ? page.html : null);
    try {
      return respond(200, "application/json", JSON.stringify(await perform(memory, request, options.model)));
    } catch (error) {
      if (!(error instanceof StillsoError)) throw error;
      return respond(page.statuses[error.code] ?? 500, "application/json", JSON.stringify({ error }));
    }
  };
}

function parseOrigin(origin: string): URL {
  if (/^https?:\/\//i.test(origin) && URL.canParse(origin)) return new URL(origin);
  throw new StillsoError("invalid", `\`${origin}\` is not an origin`, {
    path: "origins",
    help: "write it like https://app.example.com",
  });
}

/** Turns away what the page itself would never send, before the app's own code sees it. */
function screen(request: Request, origins: URL[]): Response | undefined {
  const { headers, method } = request;
  const host = (headers.get("host") ?? new URL(request.url).host).toLowerCase();
  const local = LOOPBACK.test(host);
  if (!local && !origins.some((url) => url.host === host)) {
    return refuse(403, "The review page is not served on this host. To serve it here, list it in `origins`.");
  }
  const origin = headers.get("origin");
  const own = [...origins.map((url) => url.origin), ...(local ? [`http://${host}`, `https://${host}`] : [])];
  if (origin !== null && !own.includes(origin)) return refuse(403, "Requests from another origin are refused.");
  if (!["GET", "HEAD", "POST"].includes(method)) return refuse(405, "Use GET or POST.");
  // No other site can make a browser send this type without asking first, and that question is refused above.
  if (method === "POST" && !/^application\/json\s*(;|$)/i.test(headers.get("content-type") ?? "")) {
    return refuse(415, "Send application/json.");
  }
}

/** The core decides what the page may ask. */
async function perform(memory: Memory, request: Request, model: Model | undefined): Promise<unknown> {
  return memory.callWith("page", parseCall(await readBody(request)), { model });
}

async function readBody(request: Request): Promise<string> {
  const chunks: BlobPart[] = [];
  const reader = request.body?.getReader();
  let size = 0;
  for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
    size += next.value.length;
    if (size > page.max_body_bytes) {
      throw new StillsoError("too_large", `a request may have ${page.max_body_bytes} bytes at most`);
    }
    chunks.push(next.value);
  }
  return new Blob(chunks).text();
}

function parseCall(body: string): object {
  try {
    const call = JSON.parse(body);
    if (call.constructor === Object) return call;
  } catch {
    // Broken JSON gets the same answer as JSON of another shape.
  }
  throw new StillsoError("invalid", "expected a JSON object with `op` and `args`");
}

function respond(status: number, type: string, body: string | null): Response {
  return new Response(body, { status, headers: { ...page.headers, "content-type": `${type}; charset=utf-8` } });
}

function refuse(status: number, message: string): Response {
  return respond(status, "text/plain", message);
}
