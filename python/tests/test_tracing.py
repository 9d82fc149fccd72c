"""The spans that the real OpenTelemetry SDK receives."""

import asyncio
import subprocess
import sys

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from stillso import AsyncMemory, Memory
from support import refused

MESSAGES = [{"role": "user", "content": "I moved to Ghent"}]


class Spans:
    def __init__(self):
        self.exporter, self.provider = InMemorySpanExporter(), TracerProvider()
        self.provider.add_span_processor(SimpleSpanProcessor(self.exporter))
        self.tracer = self.provider.get_tracer("application")

    def __getitem__(self, name):
        return next(span for span in self.exporter.get_finished_spans() if span.name == name)

    def is_under(self, child, parent):
        return self[child].parent.span_id == self[parent].context.span_id

    def __str__(self):
        return "".join(span.to_json() for span in self.exporter.get_finished_spans())


class Tiny:
    name = "tiny"

    def embed(self, texts, role):
        return [[1.0, 0.0] for _ in texts]


@pytest.fixture
def spans(monkeypatch):
    """A process may register a provider only once, so this one is put in its place for one test."""
    spans = Spans()
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", spans.provider)
    return spans


def test_a_call_has_a_span_under_the_applications_and_each_round_trip_has_one_under_that(spans):
    memory = Memory.open(space="ana")
    with spans.tracer.start_as_current_span("turn"):
        memory.remember("Allergic to walnuts")
        bundle = memory.recall("walnuts")
    assert spans.is_under("upsert_memory", "turn") and spans.is_under("search_memory", "turn")
    assert spans.is_under("stillso.store.commit", "upsert_memory")
    assert dict(spans["search_memory"].attributes) == {
        "gen_ai.operation.name": "search_memory",
        "gen_ai.memory.store.id": "ana",
        "gen_ai.memory.record.count": 1,
        "stillso.operation": "recall",
        "stillso.position": bundle.position,
        "stillso.tokens": bundle.tokens,
    }
    assert "walnuts" not in str(spans)


@pytest.mark.parametrize("awaited", [False, True])
def test_models_and_embedders_have_spans_with_their_own_under_them_and_no_text_in_a_failure(spans, awaited):
    def model(prompt, schema):
        spans.tracer.start_span("provider").end()
        raise ValueError(prompt)

    async def async_model(prompt, schema):
        await asyncio.sleep(0)
        model(prompt, schema)

    async def ingest():
        async with AsyncMemory.open(embedder=Tiny()) as memory:
            await memory.ingest(MESSAGES, thread="t", model=async_model)

    if awaited:
        asyncio.run(ingest())
    else:
        Memory.open(embedder=Tiny()).ingest(MESSAGES, thread="t", model=model)
    assert spans.is_under("chat", "upsert_memory") and spans.is_under("provider", "chat")
    assert spans.is_under("embeddings tiny", "upsert_memory")
    assert (spans["chat"].kind, spans["chat"].attributes["error.type"]) == (trace.SpanKind.CLIENT, "ValueError")
    assert "Ghent" not in str(spans)


def test_a_refusal_gives_its_code_alone_and_an_export_has_a_span(spans):
    memory = Memory.open()
    with refused("not_found"):
        memory.inspect("walnuts")
    assert spans["search_memory"].attributes["error.type"] == "not_found"
    assert not spans["search_memory"].status.is_ok
    assert list(memory.export_lines()) and spans["export"].status.is_ok
    assert "walnuts" not in str(spans)


def test_a_cancelled_call_ends_its_spans(spans):
    async def cancel():
        asked = asyncio.Event()

        async def model(prompt, schema):
            asked.set()
            await asyncio.sleep(60)

        async with AsyncMemory.open() as memory:
            task = asyncio.create_task(memory.ingest(MESSAGES, thread="t", model=model))
            await asked.wait()
            task.cancel()

    asyncio.run(cancel())
    assert spans["chat"].attributes["error.type"] == spans["upsert_memory"].attributes["error.type"] == "CancelledError"


def test_the_query_goes_in_only_when_that_is_asked_for(spans, monkeypatch):
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true")
    Memory.open().recall("walnuts")
    assert spans["search_memory"].attributes["gen_ai.memory.query.text"] == "walnuts"


def test_an_application_with_no_tracing_loads_none():
    program = "import sys, stillso; stillso.Memory.open().recall('tea'); assert 'opentelemetry' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)
