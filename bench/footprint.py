"""What a store costs to hold, and how that grows."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from . import workload
from .opening import first_recall
from .report import Row, median_ms
from .stores import Setup, Shape, recall
from .wasm_size import BUDGET_KILOBYTES, gzipped_kilobytes

WASM = Path(__file__).parents[1] / "js/src/wasm/stillso_bg.wasm"


def size(_: Setup) -> Iterator[Row]:
    """Size"""
    yield Row("WASM, gzipped", "KB", gzipped_kilobytes(WASM), "its budget", BUDGET_KILOBYTES, 1)


def _costs(setup: Setup, shape: Shape) -> dict[tuple[str, str], float]:
    loaded, text_only = setup.loaded(shape), shape._replace(vectors=False)
    costs = {
        ("bulk load", "s"): loaded.seconds,
        ("memory added", "MB"): loaded.megabytes_added,
        ("reopening", "ms"): first_recall(loaded.path, shape).ms,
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
