"""The synthetic records, queries and vectors that every engine is given. The same on every run."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, islice
from typing import Any, NamedTuple

import numpy as np

VOCABULARY = 50_000
COMMONEST = 100
SCOPES = 100
DIMENSIONS = 384
THREAD_TURNS = 20
QUERIES = 40
BATCH = 1_000
LIMIT = 10


class Record(NamedTuple):
    """A text, and where it goes. A thread keeps to one scope, and threads are interleaved."""

    scope: str
    thread: str
    text: str


class Query(NamedTuple):
    text: str
    scope: str | None


class Words:
    """Made-up words whose frequency falls as 1 / rank. As in real text, the common ones are the shortest."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aiou"]
        spelling = random.Random(0)
        words: dict[str, None] = {}
        while len(words) < VOCABULARY:
            words["".join(spelling.choices(syllables, k=2 + (len(words) > 500) + (len(words) > 10_000)))] = None
        self.words = list(words)
        self.weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def text(self, shortest: int, longest: int) -> str:
        return " ".join(
            self.random.choices(self.words, cum_weights=self.weights, k=self.random.randint(shortest, longest))
        )

    def drop_commonest(self) -> None:
        self.words = self.words[COMMONEST:]
        self.weights = [weight - self.weights[COMMONEST - 1] for weight in self.weights[COMMONEST:]]


def records(count: int, seed: int = 1) -> Iterator[Record]:
    """Made as they are asked for, so that they add nothing to a measurement of memory."""
    words = Words(seed)
    places = (divmod(number, SCOPES) for number in range(count))
    return (Record(f"s{scope}", f"t{scope}-{turn // THREAD_TURNS}", words.text(15, 40)) for turn, scope in places)


@cache
def queries() -> dict[str, list[Query]]:
    """Four sets of queries, by name."""
    words, sets = Words(2), {}
    for name in ("common words", "rare words"):
        texts = [words.text(4, 8) for _ in range(QUERIES)]
        sets[name] = [Query(text, None) for text in texts]
        sets[f"{name}, one scope"] = [Query(text, f"s{number % SCOPES}") for number, text in enumerate(texts)]
        words.drop_commonest()
    return sets


def new_queries(count: int) -> list[Query]:
    """Queries of common words that are in none of the sets."""
    words = Words(5)
    return [Query(words.text(4, 8), None) for _ in range(count)]


def first_query() -> Query:
    return queries()["common words"][0]


def batches(items: Iterable[Record]) -> Iterator[list[Record]]:
    rest = iter(items)
    while batch := list(islice(rest, BATCH)):
        yield batch


class RandomEmbedder:
    """Stands in for a model where only speed is measured, so that no model's time is counted.

    Its vectors share a direction, which puts their cosines about where a real model's are for unrelated texts.
    """

    name = "random"

    def __init__(self) -> None:
        self.random = np.random.default_rng(3)

    def embed(self, texts: Sequence[str], role: str = "document") -> Any:
        vectors = self.random.random((len(texts), DIMENSIONS), dtype=np.float32) - np.float32(0.38)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
