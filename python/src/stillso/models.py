"""The model adapter for any endpoint that speaks OpenAI's chat completions API."""

from collections.abc import Mapping
from typing import Any

from ._http import OPENAI, authorised, endpoint, post_json

__all__ = ["OpenAIModel"]

# The reasons for which OpenAI, OpenRouter, Mistral, vLLM and DeepSeek stop a model before it has answered.
_UNFINISHED = ("length", "error", "content_filter", "model_length", "abort", "insufficient_system_resource")


class OpenAIModel:
    """Asks OpenAI, Ollama, llama.cpp, vLLM or the like. It does not retry: work that fails waits for `resume`.

    Args:
        model: The name by which the endpoint knows it.
        base_url: Such as ``http://localhost:11434/v1``.
        api_key: By default ``OPENAI_API_KEY``, but only for OpenAI's own endpoint.
        headers: More headers for each request.
        body: More fields for each request, such as ``temperature``. They win over the adapter's own.
        timeout: The seconds to wait for the server.
    """

    def __init__(
        self,
        model: str,
        *,
        base_url: str = OPENAI,
        api_key: str | None = None,
        headers: Mapping[str, str] | None = None,
        body: Mapping[str, Any] | None = None,
        timeout: float = 120,
    ) -> None:
        self.model_name = model
        self.provider_name = "openai"
        self._url = endpoint(base_url, "chat/completions")
        self._headers = authorised(base_url, api_key, headers)
        self._body = {"model": model, **(body or {})}
        self._timeout = timeout

    def __call__(self, prompt: str, schema: dict[str, Any]) -> object:
        body = {
            "messages": [{"role": "user", "content": prompt}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
            **self._body,
        }
        match post_json(self._url, body, self._headers, self._timeout):
            case {"choices": [{"finish_reason": reason}, *_]} if reason in _UNFINISHED:
                # An exception defers the work, where half an answer would count as the model's last word.
                advice = ": allow it more tokens, in `body` or on the server" if "length" in reason else ""
                raise ValueError(f"the answer was cut short, with finish_reason {reason}{advice}")
            case {"choices": [{"message": dict(message)}, *_]}:
                # The core reads the JSON in this text, and reports it if there is none.
                return _text_of(message.get("content")) or message.get("refusal")
        raise ValueError("the endpoint's answer has no message")


def _text_of(content: object) -> object:
    """Some endpoints give a list of parts, of which some may be reasoning."""
    if not isinstance(content, list):
        return content
    texts = []
    for part in content:
        match part:
            case str(text) | {"type": "text" | "output_text", "text": str(text)}:
                texts.append(text)
            case {"text": str(text)} if "type" not in part:
                texts.append(text)
    return "".join(texts)
