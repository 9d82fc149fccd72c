"""Runs every operation on each awkward shape of store, at one size and at ten times that.

A call about one small thing should cost the same at both sizes, and work on a whole shape ten times as much.
"""

from __future__ import annotations

import gc
import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from stillso import Memory

from .report import Row
from .shapes import SHAPES, Args, Shape, World, chat

if TYPE_CHECKING:
    from .stores import Setup

SMALL = 1000
FACTOR = 10
LARGE = SMALL * FACTOR
# Each allows three times the ideal, for caches and noise. The next order of growth is ten times the ideal.
FLAT, LINEAR = 3, 3 * FACTOR
# Less CPU than this is mostly the cost of the call, and is counted as this much.
FLOOR_MS = 0.3
ROUNDS = 4
SCHEMA = Path(__file__).parent.parent / "schema" / "stillso.schema.json"

WHOLE_SPACE = {"report", "inbox", "export_csv", "export", "verify_store", "repair", "rebuild", "resume"}
# These do nothing but hand the space to the store or to an embedder.
LEFT_OUT = {"drop_space", "reembed", "backup"}


def cpu_ms(work: Callable[[], object]) -> float:
    gc.disable()
    start = time.process_time()
    work()
    taken = time.process_time() - start
    gc.enable()
    return max(taken * 1000, FLOOR_MS)


def one_of_each(world: World, tag: str) -> Iterator[tuple[str, Callable[[], object]]]:
    """Each operation once, on a few records of its own that lie in the shape's scope."""
    host, owner, agent = world.host, world.owner, world.agent
    key: Args = {"subject": f"ferry{tag}", "attribute": "pier"}
    fact, rival, guess, other, plan, turn = (f"{name}-{tag}" for name in ("f", "r", "g", "o", "p", "t"))
    position = host.get_policy().position
    calls: list[tuple[Memory, str, Args]] = [
        (host, "remember", {**key, "value": "north", "id": fact, "source": f"wiki{tag}"}),
        (host, "remember_many", {"records": [{**key, "value": "south", "id": rival}]}),
        (
            agent,
            "batch",
            {"calls": [{"op": "remember", "args": {"text": each, "id": each}} for each in (guess, other)]},
        ),
        (agent, "check", {**key, "subject": f"boat{tag}"}),
        (agent, "recall", {"query": f"ferry{tag}"}),
        (agent, "why", {"id": fact, "query": f"ferry{tag}"}),
        (agent, "history", key),
        (agent, "inspect", {"id": fact}),
        (agent, "list", {**key, "scope": "default"}),
        (agent, "get_policy", {}),
        (agent, "changes", {"since": position}),
        (owner, "report", {"limit": 1}),
        (owner, "inbox", {"limit": 1}),
        (owner, "resolve", {"id": fact}),
        (owner, "confirm", {"id": fact}),
        (owner, "approve", {"id": guess}),
        (owner, "add_exception", {"id": guess, "exception": fact}),
        (owner, "revoke", {"id": guess}),
        (owner, "reject", {"id": other}),
        (agent, "propose", {"calls": [{"op": "end", "args": {"id": fact}}]}),
        (owner, "set_availability", {"id": rival, "state": "archived"}),
        (owner, "alias", {"subject": f"ferry{tag}", "same_as": f"boat{tag}"}),
        (owner, "source_changed", {"source": f"wiki{tag}", "version": "2"}),
        (owner, "end", {"id": fact}),
        (owner, "correct", {"id": rival, "changes": {"value": "east"}}),
        (owner, "retract", {"id": fact, "reason": "a slip"}),
        (host, "sync", {"source": f"table{tag}", "records": [{**key, "attribute": "fare", "value": 2}]}),
        (host, "set_task", {"text": f"paint{tag}"}),
        (host, "set_policy", {"scope": f"yard{tag}", "share": True}),
        (host, "end_session", {"session": tag}),
        (agent, "decide", {"id": plan, "text": f"sail{tag}", "prediction": {"late": 1}}),
        (agent, "record_outcome", {"decision": plan, "result": {"late": 5}}),
        (agent, "reflect", {"decision": plan}),
        (host, "ingest", {"messages": chat([f"hello{tag}", f"ahoy{tag}"]), "thread": turn}),
        (host, "erase", {"subject": f"ferry{tag}"}),
        *((host, op, {}) for op in ("sweep", "resume", "spaces", "export_csv", "verify_store", "repair")),
    ]
    for who, op, args in calls:
        yield op, partial(who.call, op, args)

    def model(prompt: str, schema: object) -> object:
        return {"edits": [], "patterns": [], "summary": ""}

    yield "import", lambda: host.import_lines([json.dumps({"text": f"moored{tag}"})])
    yield "export", lambda: list(host.export_lines())
    yield "draft", lambda: host.draft(f"ferry{tag} moved", scope=f"yard{tag}", model=model)
    yield "summarise", lambda: host.summarise(turn, model=model)
    yield "consolidate", lambda: host.consolidate(f"yard{tag}", model=model)
    yield "rebuild", lambda: host.rebuild(model=model)


def measure(shape: Shape, size: int) -> tuple[dict[str, float], dict[str, float]]:
    """The best time of each single operation, and the time of each job on the whole shape."""
    world, singles = World(size), dict[str, float]()
    jobs = {"building it": cpu_ms(partial(shape.build, world))}
    for attempt in range(ROUNDS):
        for op, work in one_of_each(world, "abcd"[attempt] * 3):
            singles[op] = min(cpu_ms(work), singles.get(op, float("inf")))
    jobs |= {name: cpu_ms(partial(job, world)) for name, job in shape.jobs.items()}
    world.host.close()
    return singles, jobs


def job_rows(shape: Shape, size: int, small: dict[str, float], large: dict[str, float]) -> list[Row]:
    return [Row(f"{shape.name}: {job}", "ms", large[job], f"at {size:,}", ms, LINEAR) for job, ms in small.items()]


def scaling(setup: Setup) -> Iterator[Row]:
    """Ten times the size"""
    operations = set(json.loads(SCHEMA.read_text())["operations"])
    for shape in SHAPES:
        (singles, jobs), (large_singles, large_jobs) = measure(shape, SMALL), measure(shape, LARGE)
        if missing := operations - singles.keys() - LEFT_OUT:
            raise RuntimeError(f"no shape is tried with {', '.join(sorted(missing))}")
        yardstick = f"at {SMALL:,}"
        rows = [
            Row(f"{shape.name}: {op}", "ms", large_singles[op], yardstick, ms, LINEAR if op in WHOLE_SPACE else FLAT)
            for op, ms in singles.items()
        ]
        # Of the single operations, only the worst and those that miss are shown.
        rows.sort(key=lambda row: row.headroom)
        yield from (row for place, row in enumerate(rows) if place == 0 or row.headroom < 1)

        rows = job_rows(shape, SMALL, jobs, large_jobs)
        # Between these sizes a space starts to be kept in segments. That costs one step, where growth would go on.
        if any(row.headroom < 1 for row in rows):
            rows = job_rows(shape, LARGE, large_jobs, measure(shape, LARGE * FACTOR)[1])
        yield from rows
