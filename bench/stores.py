"""The loaded stores that sections share, and ways to measure in a process of its own."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import psutil

from stillso import Memory
from stillso.types import Bundle

from . import workload
from .report import each_seconds, seconds
from .workload import LIMIT, Query, RandomEmbedder, Record

T = TypeVar("T")


class Shape(NamedTuple):
    """What a store holds: plain facts, or the turns of threads; with vectors or without."""

    records: int
    threads: bool = False
    vectors: bool = False

    def open(self, path: Path) -> Memory:
        return Memory.open(path, embedder=RandomEmbedder() if self.vectors else None)


class Loaded(NamedTuple):
    path: Path
    seconds: float
    megabytes_added: float


@dataclass
class Setup:
    """One run's options, and what it has loaded so far."""

    folder: Path
    records: int
    locomo: Path | None
    histories: Path | None = None
    _loaded: dict[Shape, Loaded] = field(default_factory=dict)

    def loaded(self, shape: Shape) -> Loaded:
        if shape not in self._loaded:
            self._loaded[shape] = in_new_process(_load, self.folder / f"store-{len(self._loaded)}.db", shape)
        return self._loaded[shape]

    @cached_property
    def _workload_file(self) -> Path:
        path, records = self.folder / "workload.json", self.folder / "records.json"
        records.write_text(json.dumps(list(workload.records(self.records))))
        path.write_text(json.dumps({"recordsFile": str(records), "queries": workload.queries()}))
        return path

    def node(self, job: str, *arguments: Path | str) -> Any:
        """Runs a job of node.mjs, and returns its answer."""
        script = Path(__file__).with_name("node.mjs")
        command = ["node", "--expose-gc", "--max-old-space-size=4096", script, job, self._workload_file, *arguments]
        return json.loads(subprocess.check_output([str(part) for part in command]))


def in_new_process(work: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def resident_megabytes() -> float:
    return float(psutil.Process().memory_info().rss) / 1e6


def recall(memory: Memory, query: Query) -> Bundle:
    return memory.recall(query.text, scopes=[query.scope] if query.scope else None, limit=LIMIT)


def load(add: Callable[[list[Record]], object], records: Iterable[Record]) -> float:
    """The seconds that `add` takes over all batches, without the time to make them."""
    return sum(each_seconds(add, workload.batches(records)))


def _load(path: Path, shape: Shape) -> Loaded:
    def add(batch: list[Record]) -> None:
        if shape.threads:
            memory.remember_many(
                [{"kind": "episode", "text": r.text, "scope": r.scope, "thread": r.thread} for r in batch]
            )
        else:
            memory.remember_many([{"text": record.text, "scope": record.scope} for record in batch])

    records, query = workload.records(shape.records), workload.first_query()
    before = resident_megabytes()
    memory = shape.open(path)
    taken = load(add, records)
    if len(recall(memory, query).evidence) < LIMIT:
        raise RuntimeError("the loaded store does not answer")
    added = resident_megabytes() - before
    return Loaded(path, taken + seconds(memory.close), added)
