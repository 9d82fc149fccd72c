"""OpenTelemetry spans for a call and its effects. docs/monitoring.md lists them; the npm package makes the same."""

import json
import os
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ._generated.spans import SPAN_NAMES
from ._native import VERSION

_CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
_STORE_EFFECTS = ("read", "get", "get_many", "commit", "spaces", "scrub")


class CallTrace:
    """The span of one call, and that of the effect in flight. A call may move between threads, so neither is left as
    the current span."""

    def __init__(self, api: Any, op: str, space: str, args: object) -> None:
        name = SPAN_NAMES[op]
        attributes = {"gen_ai.operation.name": name, "gen_ai.memory.store.id": space, "stillso.operation": op}
        query = args.get("query") if op == "recall" and isinstance(args, Mapping) else None
        if isinstance(query, str) and os.environ.get(_CAPTURE, "").lower() in ("true", "span_only", "span_and_event"):
            attributes["gen_ai.memory.query.text"] = query
        self._api = api
        self._tracer = api.get_tracer("stillso", VERSION)
        self._searches = name == "search_memory"
        self._span = self._tracer.start_span(name, kind=api.SpanKind.INTERNAL, attributes=attributes)
        self._effect_span: Any = None

    def start_effect(self, effect: Mapping[str, Any], embedder: object, model: object) -> None:
        if (described := _describe(effect, embedder, model)) and self._span:
            name, attributes = described
            parent = self._api.set_span_in_context(self._span)
            kind = self._api.SpanKind.CLIENT
            self._effect_span = self._tracer.start_span(name, parent, kind=kind, attributes=_given(attributes))

    def in_effect(self) -> AbstractContextManager[object]:
        """Makes the effect's span the current one, so that those of a driver or a model's SDK come under it."""
        if self._effect_span is None:
            return nullcontext()
        current: AbstractContextManager[object] = self._api.use_span(
            self._effect_span, record_exception=False, set_status_on_exception=False
        )
        return current

    def end_effect(self, error: BaseException | None) -> None:
        span, self._effect_span = self._effect_span, None
        self._end(span, error)

    def answered(self, text: str) -> None:
        if self._span and self._span.is_recording():
            answer = json.loads(text)
            lists = [answer[key] for key in ("directives", "evidence", "records") if isinstance(answer.get(key), list)]
            attributes = {
                "gen_ai.memory.record.count": sum(map(len, lists)) if self._searches and lists else None,
                "stillso.position": answer.get("position"),
                "stillso.tokens": answer.get("tokens"),
            }
            self._span.set_attributes(_given(attributes))
        self.end(None)

    def end(self, error: BaseException | None) -> None:
        """Ends whatever is still open. It may be called more than once."""
        self.end_effect(error)
        span, self._span = self._span, None
        self._end(span, error)

    def _end(self, span: Any, error: BaseException | None) -> None:
        if span is None:
            return
        if error is not None:
            # An error's message may quote a user's text, so only its kind is kept.
            code = getattr(error, "code", None)
            span.set_attribute("error.type", code if isinstance(code, str) else type(error).__name__)
            span.set_status(self._api.StatusCode.ERROR)
        span.end()


def start_trace(op: str, space: str, args: object) -> CallTrace | None:
    """Returns None if the application has no tracing. One that has must have imported the API, so this never does."""
    api = sys.modules.get("opentelemetry.trace")
    # Another thread may be half way through importing it.
    if api is None or not hasattr(api, "use_span") or op not in SPAN_NAMES:
        return None
    if isinstance(api.get_tracer_provider(), api.ProxyTracerProvider | api.NoOpTracerProvider):
        return None
    return CallTrace(api, op, space, args)


def _describe(effect: Mapping[str, Any], embedder: object, model: object) -> tuple[str, dict[str, object]] | None:
    """The name and the attributes of an effect's span."""
    if effect["type"] in _STORE_EFFECTS:
        return f"stillso.store.{effect['type']}", {"gen_ai.memory.store.id": effect.get("space")}
    if effect["type"] == "embed":
        return _model_span("embeddings", getattr(embedder, "name", None), {"stillso.texts": len(effect["texts"])})
    if effect["type"] == "model":
        more = {"gen_ai.provider.name": getattr(model, "provider_name", None), "gen_ai.output.type": "json"}
        return _model_span("chat", getattr(model, "model_name", None), more)
    return None


def _model_span(operation: str, model: object, more: Mapping[str, object]) -> tuple[str, dict[str, object]]:
    attributes = {"gen_ai.operation.name": operation, "gen_ai.request.model": model, **more}
    return f"{operation} {model}" if model else operation, attributes


def _given(attributes: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in attributes.items() if value is not None}
