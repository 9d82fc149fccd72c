// The spans that the real OpenTelemetry SDK receives.

import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { Memory } from "../src/index.ts";

// It is opened first, since an application may set up its tracing later.
const memory = await Memory.open(undefined, { space: "ana" });
const exporter = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
const tracer = trace.getTracer("application");
beforeEach(() => exporter.reset());

const span = (name) => exporter.getFinishedSpans().find((it) => it.name === name);
const isUnder = (child, parent) => span(child).parentSpanContext?.spanId === span(parent).spanContext().spanId;
const everything = () =>
  JSON.stringify(exporter.getFinishedSpans().map((it) => [it.name, it.attributes, it.events, it.status]));

test("a call has a span under the application's, and each round trip has one under that", async () => {
  await tracer.startActiveSpan("turn", async (turn) => {
    await memory.remember("Allergic to walnuts");
    await memory.recall("walnuts");
    turn.end();
  });
  assert(isUnder("upsert_memory", "turn") && isUnder("search_memory", "turn"));
  assert(isUnder("stillso.store.commit", "upsert_memory"));
  const { "stillso.tokens": tokens, "stillso.position": position, ...rest } = span("search_memory").attributes;
  assert(tokens > 0 && position > 0);
  assert.deepEqual(rest, {
    "gen_ai.operation.name": "search_memory",
    "gen_ai.memory.store.id": "ana",
    "gen_ai.memory.record.count": 1,
    "stillso.operation": "recall",
  });
  assert.doesNotMatch(everything(), /walnuts/);
});

test("models and embedders have spans, with their own under them and no text in a failure", async () => {
  const embedder = { name: "tiny", embed: (texts) => texts.map(() => [1, 0]) };
  async function model(prompt) {
    await null;
    tracer.startSpan("provider").end();
    throw new RangeError(prompt);
  }
  const other = await Memory.open(undefined, { embedder });
  await other.ingest([{ role: "user", content: "I moved to Ghent" }], { thread: "t", model });
  assert(
    isUnder("chat", "upsert_memory") && isUnder("provider", "chat") && isUnder("embeddings tiny", "upsert_memory"),
  );
  assert.deepEqual([span("chat").kind, span("chat").attributes["error.type"]], [SpanKind.CLIENT, "RangeError"]);
  assert.doesNotMatch(everything(), /Ghent/);
});

test("a refusal gives its code alone, and an export has a span", async () => {
  await assert.rejects(memory.inspect("walnuts"));
  assert.equal(span("search_memory").attributes["error.type"], "not_found");
  assert.equal(span("search_memory").status.code, SpanStatusCode.ERROR);
  for await (const line of memory.exportLines()) assert(line);
  assert.equal(span("export").status.code, SpanStatusCode.UNSET);
  assert.doesNotMatch(everything(), /walnuts/);
});

test("the query goes in only when that is asked for", async () => {
  process.env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT = "true";
  await memory.recall("walnuts");
  assert.equal(span("search_memory").attributes["gen_ai.memory.query.text"], "walnuts");
});
