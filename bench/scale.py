"""Many spaces on PostgreSQL, as in a chat app that gives each user one."""

from __future__ import annotations

import os
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from typing import Any

import psycopg

from stillso import Memory
from stillso.postgres import PostgresStore

from . import workload
from .report import Row, each_seconds
from .stores import Setup, in_new_process, resident_megabytes
from .workload import LIMIT

COLD_SPACES = 30
COLD_RECORDS = 1_000
COLD_ROUND_TRIPS = 11
COLD_MEGABYTES = 5
SPACES = 10_000
RECORDS_EACH = 20
MEMORY_LIMIT = 32 * 2**20
WRITERS = 8
ROUNDS = 8
ROUND_SECONDS = 1.0


def scale(setup: Setup) -> Iterator[Row]:
    """Many spaces, on PostgreSQL"""
    url = os.environ["STILLSO_TEST_POSTGRES"]
    ours, bare = _cold_ms(url)
    what = f"open a cold space of {COLD_RECORDS:,} records, and recall"
    yield Row(what, "ms", ours, f"3 × a bare fetch of its rows ({bare:.2g} ms) + 10 ms", 3 * bare + 10, 1)

    trips, megabytes = _cold_traffic(url, setup.records)
    yield Row(f"the same with {setup.records:,} turns", "round trips", trips, "its budget", COLD_ROUND_TRIPS, 1)
    yield Row("what those fetch", "MB", megabytes, "its budget", COLD_MEGABYTES, 1)

    _fill(url, "user", SPACES, RECORDS_EACH)
    early, late = in_new_process(_megabytes_while_visiting, url)
    yield Row(f"peak memory, visiting {SPACES:,} spaces", "MB", late, "over the first quarter", early, 1.1)

    ours, bare = _writes_per_second(url)
    yield Row(f"{WRITERS} writers on different spaces", "a second", ours, "bare inserts", bare, 0.5, True)


def _fill(url: str, prefix: str, spaces: int, each: int) -> None:
    records = workload.records(spaces * each)
    with Memory.open(url, memory_limit=MEMORY_LIMIT) as memory:
        for number in range(spaces):
            memory.space(f"{prefix}-{number}").remember_many([{"text": it.text} for it in islice(records, each)])


def _cold_ms(url: str) -> tuple[float, float]:
    """The medians of ours and of the bare fetch. Each space is visited once, over connections that are open."""
    _fill(url, "cold", COLD_SPACES, COLD_RECORDS)
    names, query = [f"cold-{number}" for number in range(COLD_SPACES)], workload.queries()["common words"][0].text
    with Memory.open(url) as memory, psycopg.connect(url, autocommit=True) as connection:

        def recall(name: str) -> None:
            if len(memory.space(name).recall(query, limit=LIMIT).evidence) < LIMIT:
                raise RuntimeError("the space does not answer")

        def fetch(name: str) -> None:
            rows = "SELECT position, envelope, payload FROM stillso_log WHERE space = %s ORDER BY position"
            if len(connection.execute(rows, [name], binary=True).fetchall()) < COLD_RECORDS:
                raise RuntimeError("the fetch misses rows")

        connection.execute("VACUUM ANALYZE")
        times = [(*each_seconds(fetch, [name]), *each_seconds(recall, [name])) for name in names]
    bare, ours = (statistics.median(column) * 1000 for column in zip(*times, strict=True))
    return ours, bare


def _bytes_in(reply: object) -> int:
    if isinstance(reply, list | tuple):
        return sum(map(_bytes_in, reply))
    return len(reply) if isinstance(reply, bytes | str) else 0


class _CountingStore(PostgresStore):
    """Notes the size of each reply. Each of these methods is one round trip."""

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.replies: list[int] = []

    def _counted(self, reply: Any) -> Any:
        self.replies.append(_bytes_in(reply))
        return reply

    def read(self, space: str, after: int, until: int) -> Any:
        return self._counted(super().read(space, after, until))

    def get(self, space: str, first: str, last: str, limit: int) -> Any:
        return self._counted(super().get(space, first, last, limit))

    def get_many(self, space: str, keys: list[str], positions: list[int]) -> Any:
        return self._counted(super().get_many(space, keys, positions))


def _cold_traffic(url: str, count: int) -> tuple[float, float]:
    """The median round trips and megabytes of the first recall from one large space."""
    with Memory.open(url, space="large") as memory:
        for batch in workload.batches(workload.records(count)):
            memory.remember_many(
                [{"kind": "episode", "text": r.text, "scope": r.scope, "thread": r.thread} for r in batch]
            )
    traffic = []
    for query in workload.queries()["common words"][:9]:
        store = _CountingStore(url)
        with Memory.open(store) as memory:
            store.replies.clear()
            memory.space("large").recall(query.text, limit=LIMIT)
            traffic.append((len(store.replies), sum(store.replies) / 1e6))
    trips, megabytes = map(statistics.median, zip(*traffic, strict=True))
    return trips, megabytes


def _megabytes_while_visiting(url: str) -> tuple[float, float]:
    """The process's peak over the first quarter of the spaces, and over all of them."""
    samples = []
    with Memory.open(url, memory_limit=MEMORY_LIMIT) as memory:
        for number in range(SPACES):
            if not memory.space(f"user-{number}").recall(limit=LIMIT).evidence:
                raise RuntimeError("the space does not answer")
            samples.append(resident_megabytes())
    return max(samples[: SPACES // 4]), max(samples)


def _writes_per_second(url: str) -> tuple[float, float]:
    """Ours and the bare rate. All writers change between the two at once, each round, since a disk's speed drifts."""
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE bare (space text, position serial, text text, PRIMARY KEY (space, position))")
    context = get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(WRITERS, context) as pool:
        ready = manager.Barrier(WRITERS, timeout=120)
        writers = [pool.submit(_write, url, f"writer-{number}", ready.wait) for number in range(WRITERS)]
        rounds = [sum(rates) for rates in zip(*(writer.result() for writer in writers), strict=True)]
    return statistics.median(rounds[::2]), statistics.median(rounds[1::2])


def _write(url: str, space: str, wait_for_the_others: Callable[[], object]) -> list[float]:
    texts = [record.text for record in workload.records(1000)]

    def rate(write: Callable[[str], object]) -> float:
        wait_for_the_others()
        start, count = time.perf_counter(), 0
        while (taken := time.perf_counter() - start) < ROUND_SECONDS:
            write(f"{texts[count % len(texts)]} {start} {count}")
            count += 1
        return count / taken

    with Memory.open(url, space=space) as memory, psycopg.connect(url, autocommit=True) as connection:

        def insert(text: str) -> None:
            connection.execute("INSERT INTO bare (space, text) VALUES (%s, %s)", [space, text])

        return [rate(write) for _ in range(ROUNDS // 2) for write in (memory.remember, insert)]
