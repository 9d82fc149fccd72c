// The HTTP API: finds a request's route, and applies its token and the limits. It keeps nothing that a call depends on.

import { openapi } from "../generated/openapi.ts";
import type { Memory } from "../public.ts";
import { queryArguments } from "./arguments.ts";
import { OpenStreams, serveEvents } from "./events.ts";
import { Health } from "./health.ts";
import { Limits } from "./limits.ts";
import { Failure, type Incoming, json, type Reply } from "./messages.ts";
import { serveOperation } from "./operations.ts";
import { checkOptions, type HttpApiOptions } from "./options.ts";
import { type Caller, Tokens } from "./tokens.ts";

const METHODS = new Map([
  ["/health", ["GET", "HEAD"]],
  ["/openapi.json", ["GET", "HEAD"]],
  ["/v1/events", ["GET"]],
  ["/mcp", ["POST"]],
]);
const OPERATION_PREFIX = "/v1/";
const PREFLIGHT_SECONDS = "600";

function methodsOf(route: string): string[] {
  const methods = METHODS.get(route) ?? (route.startsWith(OPERATION_PREFIX) ? ["POST"] : undefined);
  if (methods) return methods;
  const help = "an operation is `POST /v1/NAME`, as in /v1/remember_many; /openapi.json lists them";
  throw new Failure("not_found", "there is no such route", { help });
}

function preflight(request: Incoming, methods: string[]): Reply {
  const headers = {
    "access-control-allow-methods": methods.join(", "),
    "access-control-allow-headers": request.header("access-control-request-headers") ?? "",
    "access-control-max-age": PREFLIGHT_SECONDS,
  };
  return { status: 204, headers, body: null };
}

export class Api {
  readonly #options: HttpApiOptions;
  readonly #origins: string[];
  readonly #tokens: Tokens;
  readonly #limits: Limits;
  readonly #health: Health;
  readonly #streams = new OpenStreams();
  #document: { prefix: string; text: string } | undefined;
  readonly onError: (error: unknown) => void;

  constructor(host: Memory, options: HttpApiOptions) {
    checkOptions(options);
    // A handle that cannot reach other spaces is refused now, and not at each request.
    host.space(host.spaceId);
    this.onError = options.onError ?? console.error;
    this.#options = options;
    this.#origins = (options.origins ?? []).map((origin) => new URL(origin).origin);
    this.#tokens = new Tokens(host, options);
    this.#limits = new Limits(options.rate, options.maxBodyBytes);
    this.#health = new Health(host, this.onError);
  }

  get isDraining(): boolean {
    return this.#streams.stopped;
  }

  drain(): void {
    this.#streams.stopAll();
  }

  async answer(request: Incoming): Promise<Reply> {
    const origin = request.header("origin");
    const isListed = origin !== undefined && this.#origins.includes(origin);
    const reply = await this.#route(request, isListed);
    if (this.#origins.length > 0) reply.headers.vary = "origin";
    if (isListed) {
      reply.headers["access-control-allow-origin"] = origin;
      reply.headers["access-control-expose-headers"] = "retry-after";
    }
    return reply;
  }

  async #route(request: Incoming, fromListedOrigin: boolean): Promise<Reply> {
    const { route, method } = request;
    let caller: Caller | undefined;
    try {
      const methods = methodsOf(route);
      if (method === "OPTIONS" && fromListedOrigin) return preflight(request, methods);
      if (!methods.includes(method)) {
        const allow = methods.join(", ");
        throw new Failure("invalid", `this route takes ${allow}`, { status: 405, headers: { allow } });
      }
      if (route === "/health") return await this.#serveHealth();
      if (route === "/openapi.json") return this.#serveDocument(request.prefix);
      // MCP requires this of its servers.
      if (route === "/mcp" && request.header("origin") !== undefined && !fromListedOrigin) {
        throw new Failure("forbidden", "requests from this origin are refused", { help: "list it in `origins`" });
      }
      caller = await this.#tokens.caller(request.header("authorization"), request.query.get("space"));
      this.#limits.countRequest(caller.memory);
      return await this.#serve(request, caller);
    } catch (error) {
      const failure = Failure.from(error, caller?.reachesAllSpaces ?? false);
      if (failure.status >= 500 && !(error instanceof Failure)) this.onError(error);
      return failure.reply();
    }
  }

  async #serve(request: Incoming, caller: Caller): Promise<Reply> {
    if (request.route === "/v1/events") return serveEvents(request, caller, this.#limits, this.#streams);
    if (request.route === "/mcp") {
      queryArguments(request.query, {});
      const { serveMcp } = await import("./mcp.ts");
      return this.#limits.withBody(caller.memory, request, (chunks) => serveMcp(request, caller.memory, chunks));
    }
    const op = request.route.slice(OPERATION_PREFIX.length);
    return serveOperation(op, request, caller, this.#limits, this.#options.model);
  }

  async #serveHealth(): Promise<Reply> {
    if (this.isDraining) throw new Failure("closed", "the server is stopping");
    if (!(await this.#health.storeAnswers())) throw new Failure("storage", "the store does not answer");
    return json('{"status":"ok"}');
  }

  #serveDocument(prefix: string): Reply {
    if (this.#document?.prefix !== prefix) {
      this.#document = { prefix, text: JSON.stringify({ ...openapi, servers: [{ url: prefix || "/" }] }) };
    }
    return json(this.#document.text);
  }
}
