// OpenTelemetry spans for a call and its effects. docs/monitoring.md lists them; the pip package makes the same ones.

import { spanNames } from "../generated/spans.ts";
import { VERSION } from "../version.ts";
import type { Request, World } from "./effects.ts";

type Attributes = Record<string, string | number | undefined>;

/** The parts of `@opentelemetry/api` that are used here. */
interface Span {
  isRecording(): boolean;
  setAttributes(attributes: Attributes): void;
  setStatus(status: { code: number }): void;
  end(): void;
}

interface Tracer {
  startActiveSpan<T>(name: string, options: object, context: unknown, work: (span: Span) => T): T;
}

interface Registered {
  trace?: { getTracer(name: string, version: string): Tracer };
  context?: { active(): unknown };
}

/**
 * Where every 1.x copy of `@opentelemetry/api` keeps the provider that the application registered. Reading it there
 * needs no import, so a bundler has nothing to find, and an application with no tracing loads nothing.
 */
const API = Symbol.for("opentelemetry.js.api.1");
const INTERNAL = 0;
const CLIENT = 2;
const ERROR = 2;
const CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";

function capturesText(): boolean {
  try {
    return /^(true|span_only|span_and_event)$/i.test(globalThis.process?.env[CAPTURE] ?? "");
  } catch {
    // Deno may not have been allowed to read it.
    return false;
  }
}

/** An error's message may quote a user's text, so only its kind is kept. */
function fail(span: Span, error: unknown): void {
  const { code, name } = Object(error);
  span.setAttributes({ "error.type": [code, name].find((kind) => typeof kind === "string") ?? "_OTHER" });
  span.setStatus({ code: ERROR });
}

function modelSpan(operation: string, model: string | undefined, more: Attributes): [string, Attributes] {
  const attributes = { "gen_ai.operation.name": operation, "gen_ai.request.model": model, ...more };
  return [model ? `${operation} ${model}` : operation, attributes];
}

/** The name and the attributes of an effect's span. Waiting, and reading the caller's input, have none. */
function describe(request: Request, { embedder, model }: World): [string, Attributes] | undefined {
  switch (request.type) {
    case "embed":
      return modelSpan("embeddings", embedder?.name, { "stillso.texts": request.texts.length });
    case "model": {
      const { modelName, providerName } = Object(model);
      return modelSpan("chat", modelName, { "gen_ai.provider.name": providerName, "gen_ai.output.type": "json" });
    }
    case "read":
    case "get":
    case "get_many":
    case "commit":
      return [`stillso.store.${request.type}`, { "gen_ai.memory.store.id": request.space }];
    case "spaces":
    case "scrub":
      return [`stillso.store.${request.type}`, {}];
    default:
      return undefined;
  }
}

function countOf(answer: Record<string, unknown>): number | undefined {
  const lists = [answer.directives, answer.evidence, answer.records].filter(Array.isArray);
  return lists.length > 0 ? lists.reduce((sum, list) => sum + list.length, 0) : undefined;
}

export class CallTrace {
  readonly #tracer: Tracer;
  readonly #span: Span;
  readonly #context: unknown;
  readonly #searches: boolean;

  /** Returns nothing if the application has no tracing. `args` are JSON text. */
  static start(op: string, space: string, args: string): CallTrace | undefined {
    const api = (globalThis as Record<symbol, Registered | undefined>)[API];
    if (!api?.trace || !Object.hasOwn(spanNames, op)) return undefined;
    return new CallTrace(api.trace.getTracer("stillso", VERSION), api, op, space, args);
  }

  private constructor(tracer: Tracer, api: Registered, op: string, space: string, args: string) {
    const name = spanNames[op] as string;
    const attributes = { "gen_ai.operation.name": name, "gen_ai.memory.store.id": space, "stillso.operation": op };
    const options = { kind: INTERNAL, attributes };
    const started = tracer.startActiveSpan(name, options, undefined, (span) => ({
      span,
      inside: api.context?.active(),
    }));
    this.#tracer = tracer;
    this.#span = started.span;
    this.#context = started.inside;
    this.#searches = name === "search_memory";
    if (op === "recall" && capturesText()) this.#noteQuery(args);
  }

  /** Runs `perform` in a span of its own, so that the spans of a driver or a model's SDK come under that. */
  around(request: Request, world: World, perform: () => unknown): unknown {
    const [name, attributes] = describe(request, world) ?? [];
    if (!name) return perform();
    return this.#tracer.startActiveSpan(name, { kind: CLIENT, attributes }, this.#context, async (span) => {
      try {
        return await perform();
      } catch (error) {
        fail(span, error);
        throw error;
      } finally {
        span.end();
      }
    });
  }

  /** Ends the span when the call has answered or failed. */
  async until(call: Promise<string>): Promise<string> {
    try {
      const answer = await call;
      if (this.#span.isRecording()) this.#noteAnswer(JSON.parse(answer));
      return answer;
    } catch (error) {
      this.failed(error);
      throw error;
    } finally {
      this.end();
    }
  }

  failed(error: unknown): void {
    fail(this.#span, error);
  }

  end(): void {
    this.#span.end();
  }

  #noteAnswer(answer: { position?: number; tokens?: number }): void {
    this.#span.setAttributes({
      "gen_ai.memory.record.count": this.#searches ? countOf(answer) : undefined,
      "stillso.position": answer.position ?? undefined,
      "stillso.tokens": answer.tokens ?? undefined,
    });
  }

  #noteQuery(args: string): void {
    try {
      const { query } = JSON.parse(args);
      if (typeof query === "string") this.#span.setAttributes({ "gen_ai.memory.query.text": query });
    } catch {
      // The core refuses these arguments.
    }
  }
}
