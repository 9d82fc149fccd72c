"""Counts of what happened, targets, and tables of both."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Target(NamedTuple):
    what: str
    is_met: bool


class Tally:
    """For each measure, how often it happened and how often it could have."""

    def __init__(self) -> None:
        self.counts: dict[str, float] = defaultdict(float)
        self.chances: dict[str, int] = defaultdict(int)

    def add(self, measure: str, count: float, *, of: int = 1) -> None:
        self.counts[measure] += count
        self.chances[measure] += of

    def count(self, measure: str) -> float:
        return self.counts[measure]

    def share(self, measure: str) -> float:
        return self.counts[measure] / self.chances[measure]


def print_table(title: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(head)} |\n|---|{'--:|' * (len(head) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
