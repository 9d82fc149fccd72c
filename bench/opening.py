"""What a new process pays for its first answer from a large store."""

from __future__ import annotations

import shutil
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from stillso import Memory

from . import workload
from .peers import Fts5WithVectors, Tantivy
from .report import Row, seconds
from .stores import Setup, Shape, in_new_process, load, recall, resident_megabytes
from .workload import Query

PROCESSES = 5
ERASURES = 7
MEGABYTES_ALLOWED = 40


class Cost(NamedTuple):
    ms: float
    megabytes: float


def _cost(answer: Callable[[Query], object], query: Query) -> Cost:
    """`answer` opens a store and searches it. What it returns is kept alive until the memory has been measured."""
    before, start = resident_megabytes(), time.perf_counter()
    _kept = answer(query)
    return Cost((time.perf_counter() - start) * 1000, resident_megabytes() - before)


def _median_cost(answer: Callable[[Query], object]) -> Cost:
    costs = [in_new_process(_cost, answer, query) for query in workload.queries()["common words"][:PROCESSES]]
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def _ours(path: Path, shape: Shape, query: Query) -> object:
    memory = shape.open(path)
    return memory, recall(memory, query)


def _tantivy(folder: Path, query: Query) -> object:
    peer = Tantivy(folder)
    return peer, peer.search(query)


def _sqlite_vec(path: Path, query: Query) -> object:
    peer = Fts5WithVectors(path)
    return peer, peer.search(query)


def first_recall(path: Path, shape: Shape) -> Cost:
    return _median_cost(partial(_ours, path, shape))


def opening(setup: Setup) -> Iterator[Row]:
    """A new process's first recall"""
    for count in (3 * setup.records, 10 * setup.records):
        shape, folder = Shape(count, threads=True), setup.folder / f"tantivy-{count}"
        path = setup.loaded(shape).path
        Tantivy(folder, workload.records(count))
        ours, theirs = first_recall(path, shape), _median_cost(partial(_tantivy, folder))
        yield Row(f"Python, {count:,} turns", "ms", ours.ms, "tantivy on disk", theirs.ms, 10)
        yield Row(f"memory that it adds, {count:,}", "MB", ours.megabytes, "its budget", MEGABYTES_ALLOWED, 1)
        node = statistics.median(setup.node("firstRecall", path, str(number)) for number in range(PROCESSES))
        yield Row(f"Node, less the core's start, {count:,}", "ms", node, "Python", ours.ms, 2)

    shape, file = Shape(setup.records, threads=True, vectors=True), setup.folder / "cold-vectors.db"
    load(Fts5WithVectors(file).add, workload.records(setup.records))
    ours, theirs = first_recall(setup.loaded(shape).path, shape), _median_cost(partial(_sqlite_vec, file))
    peer = "FTS5 + sqlite-vec on disk"
    yield Row(f"Python, {setup.records:,} turns with vectors", "ms", ours.ms, peer, theirs.ms, 1)
    yield Row("memory that it adds, with vectors", "MB", ours.megabytes, peer, theirs.megabytes, 1)


def _erase_and_recall_ms(path: Path, query: Query) -> float:
    with Memory.open(path) as memory:
        first = recall(memory, query).evidence[0].id
        taken = seconds(lambda: memory.erase(ids=[first]))
    start = time.perf_counter()
    with Memory.open(path) as memory:
        if first in [item.id for item in recall(memory, query).evidence]:
            raise RuntimeError("the record was not erased")
        return (taken + time.perf_counter() - start) * 1000


def erase(setup: Setup) -> Iterator[Row]:
    """Erasing one record, then opening again and recalling"""
    small, large, taken = setup.records // 10, 3 * setup.records, {}
    for count in (small, large):
        path = Path(shutil.copy(setup.loaded(Shape(count, threads=True)).path, setup.folder / f"erase-{count}.db"))
        queries = workload.queries()["common words"][:ERASURES]
        taken[count] = statistics.median(_erase_and_recall_ms(path, query) for query in queries)
    yield Row(f"{large:,} turns", "ms", taken[large], f"{small:,} turns", taken[small], 4)
