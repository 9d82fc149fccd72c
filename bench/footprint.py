"""What a store costs to open and to hold, and how that grows."""

from __future__ import annotations

import gzip
import statistics
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from . import workload
from .peers import Fts5WithVectors
from .report import Row, median_ms
from .stores import Setup, Shape, in_new_process, load, recall, resident_megabytes

WASM = Path(__file__).parents[1] / "js/src/wasm/stillso_bg.wasm"
REOPENINGS = 3


def _reopen_ms(path: Path, shape: Shape) -> float:
    query, start = workload.first_query(), time.perf_counter()
    with shape.open(path) as memory:
        recall(memory, query)
        return (time.perf_counter() - start) * 1000


def _python_reopen_ms(path: Path, shape: Shape) -> float:
    return statistics.median(in_new_process(_reopen_ms, path, shape) for _ in range(REOPENINGS))


def reopen(setup: Setup) -> Iterator[Row]:
    """Reopening, up to the first answer"""
    shape, saved = Shape(setup.records), setup.folder / "minisearch.json"
    path = setup.loaded(shape).path
    setup.node("saveMinisearch", saved)
    ours, theirs = (
        statistics.median(setup.node(job, file) for _ in range(REOPENINGS))
        for job, file in (("reopen", path), ("restoreMinisearch", saved))
    )
    yield Row("Node", "ms", ours, "MiniSearch's restore", theirs, 1 / 8)
    yield Row("Python", "ms", _python_reopen_ms(path, shape), "MiniSearch's restore", theirs, 1 / 8)


def _peer_megabytes(count: int) -> float:
    records, query = workload.records(count), workload.first_query()
    before, peer = resident_megabytes(), Fts5WithVectors(":memory:")
    load(peer.add, records)
    peer.search(query)
    return resident_megabytes() - before


def memory(setup: Setup) -> Iterator[Row]:
    """Memory added, with vectors"""
    loaded = setup.loaded(Shape(setup.records, threads=True, vectors=True))
    theirs = in_new_process(_peer_megabytes, setup.records)
    yield Row("Python, after loading", "MB", loaded.megabytes_added, "FTS5 + sqlite-vec", theirs, 1 / 2)
    yield Row("Node, after reopening", "MB", setup.node("memory", loaded.path), "FTS5 + sqlite-vec", theirs, 1 / 2)


def size(_: Setup) -> Iterator[Row]:
    """Size"""
    yield Row("WASM, gzipped", "KB", len(gzip.compress(WASM.read_bytes())) / 1000, "its budget", 700, 1)


def _costs(setup: Setup, shape: Shape) -> dict[tuple[str, str], float]:
    loaded, text_only = setup.loaded(shape), shape._replace(vectors=False)
    costs = {
        ("bulk load", "s"): loaded.seconds,
        ("memory added", "MB"): loaded.megabytes_added,
        ("reopening", "ms"): _python_reopen_ms(loaded.path, shape),
    }
    for name, opened_as in (("recall, text", text_only), ("recall, text and vectors", shape)):
        with opened_as.open(loaded.path) as opened:
            costs[name, "ms"] = median_ms(partial(recall, opened), workload.queries()["common words"])
    return costs


def growth(setup: Setup) -> Iterator[Row]:
    """Ten times the records, in threads and with vectors (Python)"""
    small, large = (_costs(setup, Shape(setup.records * times, threads=True, vectors=True)) for times in (1, 10))
    for (name, unit), cost in large.items():
        yield Row(name, unit, cost, f"{setup.records:,} records", small[name, unit], 12)
