"""Ways for an application to keep one world in stillso. Each switch is a way of calling the public API."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from random import Random
from typing import Any, NamedTuple

from stillso import Memory
from stillso.types import Bundle

from .reader import Mark, Note, about, notes_of
from .sentences import Statement, Topic, moment, say
from .world import CATASTROPHIC, CLEAN, CONSOLIDATION_DAY, RELIABLE, TODAY, UNRELIABLE, Record

BUDGET = 800
# What working out a pattern on demand may read, beyond the budget.
WIDE_BUDGET = 10 * BUDGET
BATCH = 1000
FEWEST_RUNS = 3
CITED_RUNS = 5

Call = dict[str, Any]


class Policy(NamedTuple):
    supersession: bool = False
    echoes: bool = False
    consolidation: bool = False
    on_demand: bool = False
    protection: bool = True


COMBINED = "combined"
POLICIES = {
    "keep-all": Policy(),
    "supersession-aware": Policy(supersession=True),
    "echo-collapse": Policy(echoes=True),
    "consolidated": Policy(consolidation=True),
    "on-demand": Policy(on_demand=True),
    COMBINED: Policy(True, True, True, True),
    "combined, one read": Policy(True, True, True),
    "combined, unprotected": Policy(True, True, True, True, protection=False),
}


class Keeper:
    """Writes a world into an empty memory by a policy, and reads it back."""

    def __init__(self, memory: Memory, policy: Policy) -> None:
        self.memory, self.policy = memory, policy
        self.patterns: dict[Topic, str] = {}

    def load(self, records: list[Record]) -> None:
        early = [record for record in records if record.day <= CONSOLIDATION_DAY]
        late = records[len(early) :]
        _write(self.memory, map(self._call, early))
        if self.policy.consolidation:
            self._consolidate(early)
        _write(self.memory, map(self._call, late))
        for record in late:
            if (pattern := self.patterns.get(record.statement.topic)) and record.statement.value != CLEAN:
                self.memory.add_exception(pattern, record.id)

    def _call(self, record: Record) -> Call:
        policy, root = self.policy, record.root
        if policy.supersession and record.role in ("opened", "finished"):
            state = "done" if root else "pending"
            return {"op": "set_task", "args": {"id": (root or record).id, "text": record.text, "state": state}}
        fields: dict[str, Any] = {"kind": "episode"}
        if record.role == "decision":
            fields = self._claim(record)
            if policy.supersession:
                fields["valid_from"] = _date(record.day)
        elif root and record.role == "echo" and policy.echoes:
            fields = self._claim(root) | {"based_on": [root.id]}
        elif root and record.role == "summary" and policy.supersession:
            fields = {"kind": "summary", "based_on": [root.id]}
        elif record.statement.value == CATASTROPHIC and policy.protection:
            fields["protected"] = "costly failure"
        return _remember(record.id, record.day, **({"text": record.text} | fields))

    def _claim(self, record: Record) -> dict[str, Any]:
        key = {**record.statement.topic._asdict(), "value": record.statement.value} if self.policy.supersession else {}
        return {"kind": "fact", "text": record.text, **key}

    def _consolidate(self, records: list[Record]) -> None:
        """Writes, for each job, a summary that keeps only the usual result, and a pattern that a person approves."""
        jobs: dict[Topic, list[Record]] = defaultdict(list)
        for record in records:
            if record.role == "run":
                jobs[record.statement.topic].append(record)
        calls, random = [], Random(0)
        for topic, runs in jobs.items():
            if len(runs) < FEWEST_RUNS:
                continue
            summary = say(Statement(topic, CLEAN), random)
            ids = [run.id for run in runs]
            calls.append(_remember(f"s-{ids[0]}", CONSOLIDATION_DAY, kind="summary", text=summary, based_on=ids))
            exceptions = [run.id for run in runs if run.statement.value != CLEAN]
            pattern = Statement(topic, UNRELIABLE if exceptions else RELIABLE)
            self.patterns[topic] = f"p-{ids[0]}"
            fields = {"text": say(pattern, random), **topic._asdict(), "value": pattern.value, "origin": "inferred"}
            cited = [run.id for run in runs if run.statement.value == CLEAN][-CITED_RUNS:]
            calls.append(
                _remember(self.patterns[topic], CONSOLIDATION_DAY, supported_by=cited, exceptions=exceptions, **fields)
            )
        _write(self.memory, calls)
        approvals = ({"op": "approve", "args": {"id": id}} for id in self.patterns.values())
        _write(self.memory.view(actor="person:iris"), approvals)

    def recall(self, topic: Topic, day: int) -> Bundle:
        return self.memory.recall(topic.query, valid_at=moment(day), budget=BUDGET)

    def reliability(self, topic: Topic, bundle: Bundle) -> tuple[str | None, int]:
        """Whether the reader takes a job to be reliable, and the further tokens that it read to decide."""
        excepted = {item.id for item in bundle.evidence if item.exceptions}
        notes = [note._replace(mark=Mark.DISPUTED) if note.id in excepted else note for note in notes_of(bundle)]
        verdict, is_settled = _verdict(topic, notes)
        if is_settled or not self.policy.on_demand:
            return verdict, 0
        # A pattern that is in doubt needs only the runs since it was drawn.
        since = moment(CONSOLIDATION_DAY) if self.patterns.get(topic) in excepted else None
        wide = self.memory.recall(topic.query, kinds=["episode"], since=since, include_history=True, budget=WIDE_BUDGET)
        return _verdict(topic, notes + notes_of(wide))[0], wide.tokens


def open_memory() -> Memory:
    return Memory.open(clock=lambda: moment(TODAY))


def _verdict(topic: Topic, notes: list[Note]) -> tuple[str | None, bool]:
    """One bad run settles it, and so does a pattern that is not in doubt. Clean runs alone only suggest."""
    found = about(topic, notes)
    values = {read.statement.value for read in found}
    if values - {CLEAN, RELIABLE}:
        return UNRELIABLE, True
    if not found or any(read.note.mark is Mark.DISPUTED for read in found):
        return None, False
    return RELIABLE, RELIABLE in values


def _date(day: int) -> str:
    return moment(day).date().isoformat()


def _remember(id: str, day: int, **fields: object) -> Call:
    return {"op": "remember", "args": {"id": id, "stated_at": _date(day), **fields}}


def _write(memory: Memory, calls: Iterable[Call]) -> None:
    listed = list(calls)
    for start in range(0, len(listed), BATCH):
        memory.call("batch", {"calls": listed[start : start + BATCH]})
