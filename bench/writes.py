"""The cost of writing and of reviewing."""

from __future__ import annotations

import shutil
import sqlite3
import statistics
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path

from stillso import Memory

from . import workload
from .peers import DURABLE, Fts5
from .report import Row, each_seconds, median_ms
from .stores import Setup, Shape, load
from .workload import Record

SINGLE_WRITES = 400
VERSIONS = 10_000
OBSERVATIONS = 10_000
KEYS = 100


def _copy_of_store(setup: Setup, name: str) -> Path:
    return Path(shutil.copy(setup.loaded(Shape(setup.records)).path, setup.folder / name))


def _taking_turns(*writers: Callable[[Record], object]) -> list[float]:
    """Each writer's median in milliseconds. They alternate, since a disk's speed drifts."""
    times: list[list[float]] = [[] for _ in writers]
    for record in workload.records(SINGLE_WRITES, seed=4):
        for own, write in zip(times, writers, strict=True):
            own += each_seconds(write, [record])
    return [statistics.median(own) * 1000 for own in times]


def write(setup: Setup) -> Iterator[Row]:
    """Writing"""
    ours, fts5 = setup.loaded(Shape(setup.records)), Fts5(setup.folder / "fts5.db")
    theirs = load(fts5.add, workload.records(setup.records))
    yield Row("bulk load", "a second", setup.records / ours.seconds, "FTS5", setup.records / theirs, 0.5, True)

    bare = sqlite3.connect(setup.folder / "bare.db", isolation_level=None)
    with closing(bare), Memory.open(_copy_of_store(setup, "write.db")) as memory:
        bare.executescript(f"{DURABLE}; CREATE TABLE texts (text)")
        one, commit = _taking_turns(
            lambda record: memory.remember(record.text, scope=record.scope),
            lambda record: bare.execute("INSERT INTO texts VALUES (?)", (record.text,)),
        )
        yield Row("one durable remember", "ms", one, "a bare SQLite commit", commit, 2.5)

        start = datetime(2020, 1, 1, tzinfo=timezone.utc)
        hours = (start + timedelta(hours=hour) for hour in range(VERSIONS + SINGLE_WRITES))
        memory.remember_many(
            [{"subject": "busy", "attribute": "level", "value": n, "valid_from": next(hours)} for n in range(VERSIONS)]
        )
        busy, new = _taking_turns(
            lambda r: memory.remember(subject="busy", attribute="level", value=r.text, valid_from=next(hours)),
            lambda r: memory.remember(
                subject=r.thread + r.text[:40], attribute="level", value=r.text, valid_from=start
            ),
        )
        yield Row(f"one on a key with {VERSIONS:,} versions", "ms", busy, "one on a new key", new, 3)


def inbox(setup: Setup) -> Iterator[Row]:
    """The inbox"""
    with Memory.open(setup.folder / "inbox.db") as memory:
        memory.set_policy(scope="ops", owners=["person:iris"])
        iris, agent = (memory.view(actor=actor, scopes=["ops"]) for actor in ("person:iris", "agent:watcher"))
        iris.remember_many([{"subject": f"queue {key}", "attribute": "threshold", "value": 0} for key in range(KEYS)])
        agent.remember_many(
            [
                {"subject": f"queue {n % KEYS}", "attribute": "threshold", "value": 1 + n % 3, "source": "monitor"}
                for n in range(OBSERVATIONS)
            ]
        )
        items = len(iris.inbox(limit=2 * KEYS).items)
        if items != KEYS:
            raise RuntimeError(f"the inbox has {items} items for {KEYS} keys")
        listing = median_ms(lambda limit: iris.inbox(limit=limit), [KEYS] * 5)
        plain = median_ms(iris.recall, [f"threshold of queue {key}" for key in range(0, KEYS, 10)])
    yield Row(f"{items} items from {OBSERVATIONS:,} observations", "ms", listing, "a plain recall there", plain, 10)
