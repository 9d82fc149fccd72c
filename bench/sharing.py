"""What a shared space adds to a customer's recall."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from stillso import Memory

from . import workload
from .report import Row, median_ms
from .stores import Setup

SHARED_RECORDS = 10_000
OWN_RECORDS = 200
CONSTRAINTS = 5


def _recall(memory: Memory, limit: int | None, query: workload.Query) -> None:
    memory.recall(query.text, limit=limit)


def shared(setup: Setup) -> Iterator[Row]:
    """A shared space"""
    with Memory.open(setup.folder / "shared.db") as memory:
        company, alone = memory.space("company"), memory.space("customer")
        company.remember_many([{"text": record.text} for record in workload.records(SHARED_RECORDS)])
        company.remember_many([{"text": it.text, "kind": "constraint"} for it in workload.records(CONSTRAINTS, 2)])
        alone.remember_many([{"text": record.text} for record in workload.records(OWN_RECORDS, 3)])
        both = memory.space("customer", shared=["company"])
        for limit in workload.LIMIT, None:
            for name, queries in workload.queries().items():
                if queries[0].scope is None:
                    before, after = (median_ms(partial(_recall, it, limit), queries) for it in (alone, both))
                    what = f"{name}, {f'{limit} items' if limit else 'a full budget'}"
                    yield Row(what, "ms", after, "not shared, plus 1 ms", before + 1, 1)
