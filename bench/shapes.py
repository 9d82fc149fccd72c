"""Stores of awkward shapes, and the work that is done on each. `scaling` runs them at two sizes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from stillso import Memory

Args = dict[str, Any]
START = datetime(2026, 1, 1, tzinfo=timezone.utc)
REASON = "the customer says that this was entered by mistake"


class World:
    """A store in RAM with an owner, an agent, and a clock that stands still."""

    def __init__(self, size: int) -> None:
        self.size, self.now = size, START
        self.host = Memory.open(clock=lambda: self.now, defaults={"owners": ["person:iris"], "trusted": ["host"]})
        self.owner, self.agent = self.host.view("person:iris"), self.host.view("agent:helper")

    def write(self, who: Memory, record: Callable[[int], Args]) -> None:
        who.call("remember_many", {"records": [record(n) for n in range(self.size)]})

    def calls(self, op: str, args: Callable[[int], Args], step: int = 1) -> Args:
        return {"calls": [{"op": op, "args": args(n)} for n in range(0, self.size, step)]}

    def pages(self, op: str, **args: object) -> None:
        cursor = self.owner.call(op, {**args, "limit": 100})["next"]
        while cursor:
            cursor = self.owner.call(op, {**args, "limit": 100, "cursor": cursor})["next"]

    def draft_and_approve(self, calls: Args) -> None:
        draft = self.agent.call("propose", calls)
        self.owner.inbox(limit=1)
        self.owner.approve(draft["id"])


class Shape(NamedTuple):
    name: str
    build: Callable[[World], object]
    jobs: dict[str, Callable[[World], object]]
    """Work on all of the shape, which may grow in step with it. Each is done once, in order."""


def row(n: int) -> Args:
    return {"subject": f"sku{n}", "attribute": "price", "value": n}


def dated(n: int) -> Args:
    return {"subject": "fuel", "attribute": "price", "value": n, "valid_from": START - timedelta(hours=n + 1)}


def discount(n: int) -> Args:
    when = {"region": "eu", "customer": f"c{n}"}
    return {"id": f"r{n}", "subject": "order", "attribute": "discount", "value": n % 7, "source": "crm", "when": when}


def chat(texts: Iterable[str]) -> list[Args]:
    return [{"role": "assistant" if n % 2 else "user", "content": text} for n, text in enumerate(texts)]


def sync(world: World, record: Callable[[int], Args]) -> None:
    world.now += timedelta(days=1)
    world.host.call("sync", {"source": "erp", "records": [record(n) for n in range(world.size)]})


def daily_syncs(world: World) -> None:
    for _ in range(world.size // 10):
        world.now += timedelta(days=1)
        world.host.call("sync", {"source": "erp", "records": [row(n) for n in range(100)]})


def reasons(world: World) -> None:
    world.write(world.host, lambda n: {"id": f"k{n}", "text": f"kept fact number {n}"})
    world.host.call("batch", world.calls("retract", lambda n: {"id": f"k{n}", "reason": f"{REASON} {n}"}))
    world.write(world.host, lambda n: {"id": f"r{n}", "text": f"imported row number {n}", "source": "crm"})


def aliases(world: World) -> None:
    world.write(world.host, row)
    world.host.call("batch", world.calls("alias", lambda n: {"subject": f"sku{n}", "same_as": f"item{n}"}))


def conditions(world: World) -> None:
    world.write(world.agent, discount)
    world.owner.approve("r0", when={"channel": "web"})


def derived(world: World) -> None:
    world.write(world.owner, lambda n: {"id": f"e{n}", "kind": "episode", "text": f"said {n}", "keep_for": "1d"})
    world.write(world.agent, lambda n: {"kind": "summary", "text": f"in short {n}", "based_on": [f"e{n}"]})


def sweep_later(world: World) -> None:
    world.now += timedelta(days=2)
    world.host.sweep()


def reject_all(world: World) -> None:
    world.owner.call("batch", world.calls("reject", lambda n: {"id": f"r{n}"}))


SHAPES = [
    Shape(
        "many keys",
        lambda w: sync(w, row),
        {
            "the same table again": lambda w: sync(w, row),
            "every page of report": lambda w: w.pages("report"),
            "every page of list": lambda w: w.pages("list", source="erp"),
            "a draft of erasures": lambda w: w.draft_and_approve(w.calls("erase", lambda n: {"subject": f"sku{n}"}, 4)),
            "erasing the rest": lambda w: w.host.erase(source="erp"),
        },
    ),
    Shape(
        "many scopes with one key",
        lambda w: w.write(w.host, lambda n: {**row(0), "scope": f"users/u{n}"}),
        {
            "every page of report": lambda w: w.pages("report"),
            "a list in each": lambda w: [w.host.list(scope=f"users/u{n}", subject="sku0") for n in range(w.size)],
            "erasing every other": lambda w: w.host.call(
                "batch", w.calls("erase", lambda n: {"scope": f"users/u{n}"}, 2)
            ),
        },
    ),
    Shape(
        "one key with a long history",
        lambda w: sync(w, dated),
        {
            "the same table again": lambda w: sync(w, dated),
            "its history": lambda w: w.host.history("fuel", "price"),
            "erasing every other": lambda w: w.host.erase(
                ids=[each.id for each in w.host.list(subject="fuel", limit=w.size).records[::2]]
            ),
        },
    ),
    Shape(
        "a table synced daily",
        daily_syncs,
        {
            "the history of a row": lambda w: w.host.history("sku1", "price"),
            "erasing it": lambda w: w.host.erase(source="erp"),
        },
    ),
    Shape(
        "many sets of conditions",
        conditions,
        {
            "what is new in the inbox": lambda w: w.owner.inbox(since=1),
            "rejecting all": lambda w: w.owner.call("batch", w.calls("reject", lambda n: {"id": f"r{max(n, 1)}"})),
        },
    ),
    Shape(
        "many proposals",
        lambda w: w.write(w.agent, lambda n: {"id": f"r{n}", "text": f"guess number {n}"}),
        {
            "rejecting all": reject_all,
            "proposing them again": lambda w: w.write(w.agent, lambda n: {"text": f"guess number {n}"}),
            "approving all": lambda w: w.owner.call("batch", w.calls("approve", lambda n: {"id": f"r{n}"})),
        },
    ),
    Shape(
        "many proposals on one key",
        lambda w: w.write(w.agent, lambda n: {**row(0), "id": f"r{n}", "value": n // 2, "source": "crm"}),
        {"rejecting all": reject_all},
    ),
    Shape(
        "many drafts",
        lambda w: w.agent.call(
            "batch", w.calls("propose", lambda n: {"calls": [{"op": "erase", "args": {"subject": f"sku{n}"}}]})
        ),
        {"erasing what they name": lambda w: w.host.call("batch", w.calls("erase", lambda n: {"subject": f"sku{n}"}))},
    ),
    Shape(
        "many reasons",
        reasons,
        {
            "erasing one by one": lambda w: w.host.call("batch", w.calls("erase", lambda n: {"ids": [f"r{n}"]}, 4)),
            "erasing the rest": lambda w: w.host.erase(source="crm"),
        },
    ),
    Shape(
        "many aliases",
        aliases,
        {"a write under each": lambda w: w.write(w.host, row), "erasing all": lambda w: w.host.erase(actor="host")},
    ),
    Shape(
        "many derived records",
        derived,
        {"sweeping their sources": sweep_later, "erasing the speaker": lambda w: w.host.erase(actor="person:iris")},
    ),
    Shape(
        "a long thread that repeats itself",
        lambda w: w.host.ingest(chat(["yes", "Go on"] * (w.size // 2)), thread="long"),
        {"twice as much of it": lambda w: w.host.ingest(chat(["yes", "Go on"] * w.size), thread="long")},
    ),
]
