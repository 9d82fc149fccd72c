"""How well plain statements that change one another are recalled and marked, and what that costs in time."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from stillso import Memory

from . import workload
from .peers import Fts5, Tantivy
from .report import Row, median_ms
from .stores import Setup, Shape, load, recall

DATA = Path(__file__).with_name("data")
ITEMS = 5
# Each measure's goal, and whether more is better. docs/performance.md defines them.
GOALS_FOR_FACTS = {
    "misleading": (0.05, False),
    "latest first": (0.70, True),
    "answerable": (0.72, True),
    "offered": (0.80, True),
    "marked": (0.35, True),
    "false marks": (0.03, False),
    "lasting but stale": (0.25, False),
}
GOALS_FOR_TURNS = {"misleading": (0.15, False), "latest first": (0.65, True), "false marks": (0.03, False)}

History = dict[str, Any]
# A measure's name, and whether one case counts towards it.
Case = tuple[str, bool]


class Replay:
    """A memory that has been told one history, each statement on its own day."""

    def __init__(self, history: History, as_turns: bool) -> None:
        self.history = history
        self.day = history["statements"][0]["stated_at"]
        self.memory = Memory.open(clock=lambda: datetime.fromisoformat(f"{self.day[:10]}T12:00+00:00"))
        self.labels: dict[str, str] = {}
        """The history's id for each record's."""
        self.offered: dict[str, list[str]] = {}
        for said in history["statements"]:
            self.day = said["stated_at"]
            if as_turns:
                self._ingest(said)
            else:
                self._remember(said)
        self.day = history["asked_at"]

    def _ingest(self, said: dict[str, str]) -> None:
        turn = {"role": said.get("role", "user"), "content": said["text"], "id": said["id"]}
        for episode in self.memory.ingest([turn], thread=said.get("thread", said["id"])).episodes:
            self.labels[episode] = said["id"]

    def _remember(self, said: dict[str, str]) -> None:
        written = self.memory.remember(said["text"])
        self.labels[written.id] = said["id"]
        self.offered[said["id"]] = [self.labels[earlier.id] for earlier in written.may_change]

    def cases_of_statements(self) -> Iterator[Case]:
        changed_by = {change["earlier"]: change["later"] for change in self.history["changes"]}
        for record, label in self.labels.items():
            found = self.memory.inspect(record)
            marks = {self.labels[later] for later in found.changed_by}
            if label in changed_by:
                yield "marked", not marks.isdisjoint(_line_of_changes(label, changed_by))
                yield "offered", label in self.offered.get(changed_by[label], [])
            else:
                yield "false marks", bool(marks)
            if label in self.history.get("lasting", []):
                yield "lasting but stale", found.status == "stale"

    def cases_of_questions(self) -> Iterator[Case]:
        for question in self.history["questions"]:
            shown = [self.labels[item.id] for item in self.memory.recall(question["question"], limit=ITEMS).evidence]
            are_present = [
                label in question["latest"] for label in shown if label in question["latest"] + question["outdated"]
            ]
            yield "answerable", any(are_present)
            if question["outdated"]:
                yield "misleading", bool(are_present) and not any(are_present)
                yield "latest first", are_present[:1] == [True]


def _line_of_changes(label: str, changed_by: dict[str, str]) -> Iterator[str]:
    while label in changed_by:
        label = changed_by[label]
        yield label


def _score(file: Path) -> Iterator[Row]:
    histories = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    as_turns = not any(history.get("lasting") for history in histories)
    cases: defaultdict[str, list[bool]] = defaultdict(list)
    for history in histories:
        replay = Replay(history, as_turns)
        with replay.memory:
            for measure, counts in (*replay.cases_of_statements(), *replay.cases_of_questions()):
                cases[measure].append(counts)
    for measure, (goal, more_is_better) in (GOALS_FOR_TURNS if as_turns else GOALS_FOR_FACTS).items():
        if all_cases := cases[measure]:
            what = f"{file.stem}: {measure} ({sum(all_cases)} of {len(all_cases)})"
            yield Row(what, "", sum(all_cases) / len(all_cases), "its goal", goal, 1, more_is_better)


def changes(setup: Setup) -> Iterator[Row]:
    """Plain statements"""
    for file in [setup.histories] if setup.histories else sorted(DATA.glob("*.jsonl")):
        yield from _score(file)


def plain(setup: Setup) -> Iterator[Row]:
    """The cost of plain statements"""
    shape, queries = Shape(setup.records), workload.queries()["common words"]
    loaded, tantivy = setup.loaded(shape), Tantivy(setup.folder / "plain", workload.records(setup.records))
    with shape.open(loaded.path) as memory:
        ours = median_ms(partial(recall, memory), queries)
    yield Row("recall, common words", "ms", ours, "tantivy", median_ms(tantivy.search, queries), 1)

    # Without plain statements the ratio was 0.63, and they may add a third to the time.
    theirs = load(Fts5(setup.folder / "plain.db").add, workload.records(setup.records))
    yield Row("bulk load", "a second", setup.records / loaded.seconds, "FTS5", setup.records / theirs, 0.47, True)
