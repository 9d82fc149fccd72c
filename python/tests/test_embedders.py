"""Search by meaning: the two ready embedders, and what becomes of a write when an embedder fails."""

from types import SimpleNamespace

import pytest
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType

from endpoint import serving
from stillso import AsyncMemory, Memory
from stillso.embedders import FastEmbedEmbedder, OpenAIEmbedder
from support import ids, refused

TOPICS = [("dog", "pet"), ("invoice", "bill"), ("東京",)]


def vector(text):
    return [float(any(word in text for word in words)) for words in TOPICS] + [0.01]


def embeddings(body):
    """Backwards, since the order of `data` is not promised."""
    return {"data": [{"index": n, "embedding": vector(text)} for n, text in enumerate(body["input"])][::-1]}


def fill(memory):
    return memory.remember_many([{"id": "dog", "text": "Ana has a dog"}, {"id": "invoice", "text": "An invoice came"}])


def best(memory, query):
    return memory.recall(query, limit=1).evidence[0].id


def test_a_local_model_finds_a_record_that_shares_no_word_with_the_query():
    model = "Xenova/all-MiniLM-L6-v2"
    TextEmbedding.add_custom_model(model, PoolingType.MEAN, True, ModelSource(hf=model), dim=384)
    with Memory.open(embedder=FastEmbedEmbedder(model)) as memory:
        fill(memory)
        assert [best(memory, query) for query in ("puppy owner", "unpaid bills")] == ["dog", "invoice"]


def test_an_endpoint_is_sent_each_record_once_and_its_vectors_are_kept(path):
    with serving(embeddings) as server:
        embedder = OpenAIEmbedder("m", base_url=server.url, api_key="k", query_prefix="query: ", dimensions=4)
        with Memory.open(path, embedder=embedder) as memory:
            memory.remember_many([{"text": f"note {number}"} for number in range(70)])
            fill(memory)
        assert sum(len(request.body["input"]) for request in server.requests) == 72
        server.requests.clear()
        with Memory.open(path, embedder=embedder) as memory:
            assert best(memory, "pet") == "dog"
    (request,) = server.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/embeddings", "Bearer k")
    assert request.body == {"model": "m", "dimensions": 4, "input": ["query: pet"]}


def test_another_endpoint_gets_plain_text_no_sensitive_record_and_not_openais_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai-only")
    with serving(embeddings) as server, Memory.open(embedder=OpenAIEmbedder("m", base_url=server.url)) as memory:
        memory.remember_many([{"text": "東京" * 5000}, {"text": "a diagnosis", "sensitive": True}])
    (request,) = server.requests
    assert request.body["input"] == ["東京" * 1333]
    assert "東京".encode() in request.raw
    assert "Authorization" not in request.headers


def test_a_redirect_is_not_followed():
    with serving(embeddings) as other, serving(lambda _: (302, {"Location": other.url})) as server:
        with pytest.raises(Exception, match="answered 302"):
            OpenAIEmbedder("m", base_url=server.url, api_key="k").embed(["text"], "query")
        assert other.requests == []


@pytest.mark.parametrize(
    "fault",
    [(429, {}), (500, {}), {"data": []}, {"oops": 1}, {"data": [{"embedding": "text"}] * 2}],
    ids=["rate limit", "server error", "too few", "no data", "not numbers"],
)
def test_when_the_endpoint_fails_the_write_is_kept_and_resume_embeds_it(fault):
    faults = [fault]
    with serving(lambda body: faults[0] if faults else embeddings(body)) as server:
        memory = Memory.open(embedder=OpenAIEmbedder("m", base_url=server.url))
        fill(memory)
        bundle = memory.recall("dog")
        assert ([item.id for item in bundle.evidence], [each.code for each in bundle.warnings]) == (
            ["dog"],
            ["degraded"],
        )
        faults.clear()
        resumed = memory.resume()
        assert (resumed.embedded, resumed.pending) == (2, 0)
        assert best(memory, "bill") == "invoice"


def test_a_change_of_embedder_is_refused_until_reembed(path):
    def embedder(name, order):
        return SimpleNamespace(name=name, embed=lambda texts, _: [vector(text)[::order] for text in texts])

    with Memory.open(path, embedder=embedder("one", 1)) as memory:
        fill(memory)
    with Memory.open(path, embedder=embedder("two", -1)) as memory:
        with refused("embedder_mismatch", "reembed"):
            memory.recall("pet")
        assert memory.reembed().embedded == 2
        assert (ids(memory), best(memory, "pet")) == (["dog", "invoice"], "dog")


@pytest.mark.anyio
async def test_an_embedder_may_be_a_coroutine():
    async def embed(texts, role):
        return map(vector, texts)

    async with AsyncMemory.open(embedder=SimpleNamespace(name="m", embed=embed)) as memory:
        await fill(memory)
        assert (await memory.recall("bill", limit=1)).evidence[0].id == "invoice"


def test_dimensions_are_part_of_the_name_as_in_the_npm_package():
    assert [OpenAIEmbedder("small", dimensions=size).name for size in (None, 4)] == ["small", "small@4"]


def test_a_filter_comes_before_the_nearest_vectors_are_picked():
    def embed(texts, role):
        return [[1.0, 1.0 if "cat" in text else 0.0] for text in texts]

    with Memory.open(embedder=SimpleNamespace(name="m", embed=embed)) as memory:
        memory.remember("Has a cat", id="far", metadata={"team": "a"})
        memory.remember_many([{"text": f"Dog {n}", "metadata": {"team": "b"}} for n in range(600)])
        assert best(memory, "zzz") != "far"
        assert [item.id for item in memory.recall("zzz", metadata={"team": "a"}).evidence] == ["far"]
