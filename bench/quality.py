"""How much of the evidence for LoCoMo's questions a recall finds, and how true its token count is."""

from __future__ import annotations

import json
import statistics
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType

from stillso import Memory
from stillso.embedders import FastEmbedEmbedder
from stillso.types import Bundle

from .peers import Tantivy
from .report import Row
from .stores import Setup
from .workload import DIMENSIONS, LIMIT, Query, Record

MODEL = "Xenova/all-MiniLM-L6-v2"


class RecordingModel:
    """all-MiniLM-L6-v2, keeping every vector that it makes."""

    name = MODEL

    def __init__(self) -> None:
        source = ModelSource(hf=MODEL)
        TextEmbedding.add_custom_model(MODEL, PoolingType.MEAN, True, source, DIMENSIONS, "onnx/model.onnx")
        self._model = FastEmbedEmbedder(MODEL)
        self.made: dict[str, list[Any]] = {"query": [], "document": []}

    def embed(self, texts: list[str], role: Any) -> list[Any]:
        # One at a time, since a batch is padded to its longest text.
        vectors = [vector for text in texts for vector in self._model.embed([text], role)]
        self.made[role] += vectors
        return vectors


class Replay:
    """Gives the text "query7" the recorded vector of query 7, and likewise for documents."""

    name = "replay"

    def __init__(self, made: dict[str, list[Any]]) -> None:
        self.made = made

    def embed(self, texts: list[str], role: str) -> list[Any]:
        return [self.made[role][int(text.removeprefix(role))] for text in texts]


def _bundles(conversations: Sequence[Any], embedder: RecordingModel | None) -> list[Bundle]:
    bundles = []
    for conversation in conversations:
        with Memory.open(embedder=embedder) as memory:
            memory.remember_many(conversation["episodes"])
            bundles += [memory.recall(question["question"], limit=LIMIT) for question in conversation["questions"]]
    return bundles


def _found_by_tantivy(setup: Setup, conversations: Sequence[Any]) -> Iterator[list[str]]:
    for number, conversation in enumerate(conversations):
        ids = {f"{turn['source']}: {turn['text']}": turn["id"] for turn in conversation["episodes"]}
        index = Tantivy(setup.folder / f"conversation-{number}", (Record("all", "", text) for text in ids))
        for question in conversation["questions"]:
            words = "".join(c if c.isalnum() else " " for c in question["question"].lower())
            yield [ids[text] for text in index.search(Query(words, None))]


def _share_of_nearest_kept(made: dict[str, list[Any]]) -> float:
    """Searches every turn by its vector alone: no record shares a word with a query."""
    documents, shares = np.array(made["document"]), []
    with Memory.open(embedder=Replay(made)) as memory:
        memory.remember_many([{"text": f"document{n}"} for n in range(len(documents))])
        for number, vector in enumerate(made["query"]):
            exact = {f"document{n}" for n in np.argsort(-documents @ vector)[:LIMIT]}
            found = {item.text for item in memory.recall(f"query{number}", limit=LIMIT).evidence}
            shares.append(len(exact & found) / LIMIT)
    return statistics.mean(shares)


def quality(setup: Setup) -> Iterator[Row]:
    """Quality on LoCoMo"""
    conversations = json.loads(setup.locomo.read_text(encoding="utf-8")) if setup.locomo else []
    wanted = [set(question["evidence"]) for conversation in conversations for question in conversation["questions"]]

    def share_found(found: Iterator[list[str]]) -> float:
        return statistics.mean(len(ids.intersection(got)) / len(ids) for ids, got in zip(wanted, found, strict=True))

    bm25 = share_found(_found_by_tantivy(setup, conversations))
    model = RecordingModel()
    for name, embedder, goal in (("no model", None, 0.79), ("with MiniLM", model, 0.82)):
        bundles = _bundles(conversations, embedder)
        ours = share_found([item.id for item in bundle.evidence] for bundle in bundles)
        yield Row(f"recall@10, {name} (goal: {goal})", "", ours, "tantivy's stemmed BM25", bm25, goal / bm25, True)
    yield Row("nearest ten vectors kept", "", _share_of_nearest_kept(model.made), "an exact scan", 1, 0.95, True)

    texts = setup.folder / "bundles.json"
    texts.write_text(json.dumps([bundle.text for bundle in bundles]))
    pairs = list(zip((bundle.tokens for bundle in bundles), setup.node("countTokens", texts), strict=True))
    closest = min(pairs, key=lambda pair: pair[0] / pair[1])
    yield Row("token estimate, closest bundle", "", closest[0], "o200k", closest[1], 1, True)
    estimate, real = (statistics.mean(column) for column in zip(*pairs, strict=True))
    yield Row("token estimate, mean", "", estimate, "o200k", real, 4 / 3)
