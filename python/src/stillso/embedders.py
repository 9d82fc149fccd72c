"""Ready embedders, for search by meaning: a model on this machine, or an OpenAI-compatible endpoint."""

from collections.abc import Iterable, Mapping
from typing import Any

from ._host import Role
from ._http import OPENAI, authorised, endpoint, post_json

__all__ = ["FastEmbedEmbedder", "OpenAIEmbedder"]

# OpenAI takes 8,192 tokens in one text and 300,000 in one request, and a token is at least one byte.
_TEXT_BYTES = 8000
_TEXTS_PER_REQUEST = 32
_LOCAL_BATCH = 32


class FastEmbedEmbedder:
    """Runs a model on this machine, which is downloaded on first use. It needs ``pip install "stillso[fastembed]"``.

    Args:
        model: A model that `fastembed.TextEmbedding` knows.
        sensitive: Whether it may be given the text of sensitive records.
        options: Passed on to `fastembed.TextEmbedding`, such as ``cache_dir`` or ``threads``.
    """

    def __init__(
        self, model: str = "sentence-transformers/all-MiniLM-L6-v2", *, sensitive: bool = False, **options: Any
    ) -> None:
        try:
            from fastembed import TextEmbedding
        except ImportError as error:
            raise ImportError('This needs fastembed: pip install "stillso[fastembed]"') from error
        self.name = model
        self.sensitive = sensitive
        self._model = TextEmbedding(model, **options)

    def embed(self, texts: list[str], role: Role) -> Iterable[Any]:
        if role == "query":
            return list(self._model.query_embed(texts))
        return list(self._model.passage_embed(texts, batch_size=_LOCAL_BATCH))


class OpenAIEmbedder:
    """Calls ``/embeddings`` on OpenAI or a compatible server. It embeds the first 8,000 bytes of a longer text.

    Args:
        model: Such as ``text-embedding-3-small``.
        base_url: Such as ``http://localhost:11434/v1``.
        api_key: By default ``OPENAI_API_KEY``, but only for OpenAI's own endpoint.
        dimensions: Asks for shorter vectors, from a model that can give them.
        query_prefix: Put before each query, for a model that expects one, such as ``query: ``.
        document_prefix: Likewise, before each record.
        headers: More headers for each request.
        timeout: The seconds to wait for the server.
        sensitive: Whether it may be given the text of sensitive records.
    """

    def __init__(
        self,
        model: str,
        *,
        base_url: str = OPENAI,
        api_key: str | None = None,
        dimensions: int | None = None,
        query_prefix: str = "",
        document_prefix: str = "",
        headers: Mapping[str, str] | None = None,
        timeout: float = 30,
        sensitive: bool = False,
    ) -> None:
        self.name = f"{model}@{dimensions}" if dimensions else model
        self.sensitive = sensitive
        self._url = endpoint(base_url, "embeddings")
        self._body = {"model": model, **({"dimensions": dimensions} if dimensions else {})}
        self._headers = authorised(base_url, api_key, headers)
        self._prefixes = {"query": query_prefix, "document": document_prefix}
        self._timeout = timeout

    def embed(self, texts: list[str], role: Role) -> list[list[float]]:
        texts = [(self._prefixes[role] + text).encode()[:_TEXT_BYTES].decode(errors="ignore") for text in texts]
        vectors = []
        for start in range(0, len(texts), _TEXTS_PER_REQUEST):
            body = {**self._body, "input": texts[start : start + _TEXTS_PER_REQUEST]}
            data = post_json(self._url, body, self._headers, self._timeout)["data"]
            vectors += [item["embedding"] for item in sorted(data, key=lambda item: item.get("index", 0))]
        return vectors
