"""Timing, and the rows of results with their targets."""

from __future__ import annotations

import math
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")

WARM_UPS = 3
SECONDS_PER_MEDIAN = 0.7


class Row(NamedTuple):
    """Our figure and a yardstick's. Their ratio should be at most `target`, or at least that if `more_is_better`."""

    what: str
    unit: str
    ours: float
    yardstick: str
    theirs: float
    target: float
    more_is_better: bool = False

    @property
    def headroom(self) -> float:
        """How many times better than the target our figure is. Below 1 is a miss."""
        limit = self.theirs * self.target
        if self.more_is_better:
            return self.ours / limit
        return limit / self.ours if self.ours else math.inf


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_ms(work: Callable[[T], object], items: Sequence[T]) -> float:
    """The median time of `work` on an item, over as many whole passes as fit a short while, and at least one."""
    for item in items[:WARM_UPS]:
        work(item)
    times: list[float] = []
    while sum(times) < SECONDS_PER_MEDIAN:
        times += each_seconds(work, items)
    return statistics.median(times) * 1000


def each_seconds(work: Callable[[T], object], items: Iterable[T]) -> list[float]:
    times = []
    for item in items:
        start = time.perf_counter()
        work(item)
        times.append(time.perf_counter() - start)
    return times


def print_table(title: str, rows: Iterable[Row]) -> list[Row]:
    """Prints Markdown, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| | stillso | against | | ratio | target | |\n|---|--:|---|--:|--:|--:|---|", flush=True)
    printed = []
    for row in rows:
        cells = (
            row.what,
            f"{_number(row.ours)} {row.unit}".strip(),
            row.yardstick,
            f"{_number(row.theirs)} {row.unit}".strip(),
            _ratio(row.ours / row.theirs),
            f"{'≥' if row.more_is_better else '≤'} {_ratio(row.target)}",
            "met" if row.headroom >= 1 else "**missed**",
        )
        print("|", " | ".join(cells), "|", flush=True)
        printed.append(row)
    return printed


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _ratio(value: float) -> str:
    return f"1/{_number(1 / value)}" if 0 < value < 0.25 else _number(value)
