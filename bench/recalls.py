"""How long a recall takes, beside the search libraries."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from . import workload
from .peers import Fts5, Fts5WithVectors, Tantivy
from .report import Row, each_seconds, median_ms
from .stores import Setup, Shape, load, recall
from .workload import Query

Search = Callable[[Query], object]
NEW_QUERIES = 500


def medians(search: Search) -> dict[str, float]:
    return {name: median_ms(search, queries) for name, queries in workload.queries().items()}


def our_medians(setup: Setup, shape: Shape) -> dict[str, float]:
    with shape.open(setup.loaded(shape).path) as memory:
        return medians(partial(recall, memory))


def _two_at_once(search: Search) -> float:
    with ThreadPoolExecutor(2) as pool:
        return max(pool.map(partial(median_ms, search), [workload.queries()["common words"]] * 2))


def _each_once(search: Search) -> float:
    """A query that was asked before finds its records in RAM. These have to fetch theirs."""
    return statistics.median(each_seconds(search, workload.new_queries(NEW_QUERIES))) * 1000


def text(setup: Setup) -> Iterator[Row]:
    """Text, Python"""
    tantivy = Tantivy(setup.folder / "tantivy", workload.records(setup.records))
    theirs, facts = medians(tantivy.search), Shape(setup.records)
    ours = our_medians(setup, facts)
    for name in ours:
        yield Row(name, "ms", ours[name], "tantivy", theirs[name], 2)
    for name, ms in our_medians(setup, Shape(setup.records, threads=True)).items():
        yield Row(f"{name}, turns in threads", "ms", ms, "tantivy", theirs[name], 2)
    with facts.open(setup.loaded(facts).path) as memory:
        ms = _two_at_once(partial(recall, memory))
    yield Row("common words, two callers at once", "ms", ms, "tantivy", _two_at_once(tantivy.search), 2)
    with facts.open(setup.loaded(facts).path) as memory:
        ms = _each_once(partial(recall, memory))
    yield Row("common words, each query new", "ms", ms, "tantivy", _each_once(tantivy.search), 2)

    fts5 = Fts5(":memory:")
    load(fts5.add, workload.records(setup.records))
    for name, ms in medians(fts5.search).items():
        yield Row(name, "ms", ours[name], "FTS5", ms, 1)


def node(setup: Setup) -> Iterator[Row]:
    """Text, Node"""
    ours, theirs = setup.node("recall", setup.loaded(Shape(setup.records)).path), setup.node("minisearch")
    for name in ours:
        yield Row(name, "ms", ours[name], "MiniSearch", theirs[name], 1 / 5 if "rare" in name else 1 / 30)


def vectors(setup: Setup) -> Iterator[Row]:
    """Text and vectors"""
    peer = Fts5WithVectors(":memory:")
    load(peer.add, workload.records(setup.records))
    theirs, shape = medians(peer.search), Shape(setup.records, threads=True, vectors=True)
    by_language = {
        "Python": our_medians(setup, shape),
        "Node": setup.node("recall", setup.loaded(shape).path, "vectors"),
    }
    for language, ours in by_language.items():
        for name in ours:
            yield Row(f"{language}, {name}", "ms", ours[name], "FTS5 + sqlite-vec", theirs[name], 1 / 12)
