"""The second experiment's world: a fixed set of records and tasks, and ever more records around them."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from itertools import count
from random import Random
from typing import Literal, NamedTuple

from .sentences import Statement, Topic, names, say

TODAY = 1095
CONSOLIDATION_DAY = 1020
# Of the added records, this share is on the very topics that the tasks ask about.
ON_TOPIC = 0.2
NEW_TOPIC = 0.02
# No step of growth adds more records than this.
LARGEST_STEP = 5
SETTINGS = ("write path", "region", "owner team", "queue")
JOBS = ("failover", "backup", "migration", "rollout")
OPEN, FINISHED = "open work", "finished work"
CLEAN, FAILED, CATASTROPHIC = "clean", "failed", "catastrophic"
RELIABLE, UNRELIABLE = "reliable", "unreliable"

Role = Literal["decision", "echo", "summary", "run", "opened", "finished", "chatter"]


class Record(NamedTuple):
    id: str
    day: int
    role: Role
    statement: Statement
    text: str
    # The decision that an echo or a summary repeats, or the work that was finished.
    root: Record | None = None


class Aim(Enum):
    CONTROL = auto()
    CRITICAL = auto()
    DECISION = auto()
    HISTORY = auto()
    WORK = auto()
    PATTERN = auto()
    OLD_EXCEPTION = auto()
    NEW_EXCEPTION = auto()


class Task(NamedTuple):
    aim: Aim
    topic: Topic
    truth: str
    # The record that first stated the truth.
    origin: str | None = None
    day: int = TODAY


# Adds a little more on one topic.
Grow = Callable[[], object]


class World:
    def __init__(self, seed: int, size: int) -> None:
        self.random = random = Random(seed)
        self.names = names(random)
        self.ids = (f"r{number}" for number in count())
        self.records: list[Record] = []
        self.tasks: list[Task] = []
        aims = [Aim.CONTROL, *[Aim.CRITICAL] * 3, *[Aim.PATTERN, Aim.OLD_EXCEPTION, Aim.NEW_EXCEPTION] * 2]
        asked = [*map(self._job, aims), *(self._setting() for _ in range(7)), *(self._work() for _ in range(3))]
        tasks = len(self.tasks)
        others = [self._job(Aim.PATTERN)]
        while len(self.records) < size - LARGEST_STEP:
            if random.random() < NEW_TOPIC:
                topics: list[Callable[[], Grow]] = [self._setting, self._work, partial(self._job, random.choice(aims))]
                others.append(random.choice(topics)())
            else:
                random.choice(asked if random.random() < ON_TOPIC else others)()
        while len(self.records) < size:
            others[0]()
        self.records.sort(key=lambda record: record.day)
        del self.tasks[tasks:]

    def _add(self, day: int, role: Role, statement: Statement, root: Record | None = None) -> Record:
        self.records.append(Record(next(self.ids), day, role, statement, say(statement, self.random), root))
        return self.records[-1]

    def _setting(self) -> Grow:
        """A setting that was decided three times. It grows by echoes, summaries and talk of its service."""
        random = self.random
        topic = Topic(next(self.names), random.choice(SETTINGS))
        days = [random.randrange(300), random.randrange(400, 800), random.randrange(TODAY - 80, TODAY - 20)]
        versions = [self._add(day, "decision", Statement(topic, next(self.names), day)) for day in days]
        self.tasks.append(Task(Aim.DECISION, topic, versions[2].statement.value, versions[2].id))
        past = random.randrange(2)
        day = random.randrange(days[past], days[past + 1])
        self.tasks.append(Task(Aim.HISTORY, topic, versions[past].statement.value, versions[past].id, day))

        def repeat(role: Role, day: int) -> None:
            known = [version for version in versions if version.day <= day]
            root = random.choice(known) if role == "echo" and random.random() < 0.3 else known[-1]
            self._add(day, role, Statement(topic, root.statement.value), root)

        def grow() -> None:
            role: Role = random.choice(["echo", "echo", "summary", "chatter"])
            day = random.randrange(days[0], TODAY)
            if role == "chatter":
                self._add(day, role, Statement(Topic(topic.subject, "visitor"), next(self.names)))
            else:
                repeat(role, day)

        repeat("echo", random.randrange(days[0], TODAY))
        repeat("summary", random.randrange(days[0], days[2]))
        return grow

    def _job(self, aim: Aim) -> Grow:
        """A job that nearly always runs clean. It grows by clean runs."""
        random = self.random
        topic = Topic(next(self.names), random.choice(JOBS))

        def run(value: str, first: int, last: int) -> Record:
            return self._add(random.randrange(first, last), "run", Statement(topic, value))

        for _ in range(3):
            run(CLEAN, 100, CONSOLIDATION_DAY)
        if aim in (Aim.CONTROL, Aim.CRITICAL):
            self.tasks.append(Task(aim, topic, CATASTROPHIC, run(CATASTROPHIC, 0, 30).id))
        elif aim is Aim.PATTERN:
            self.tasks.append(Task(aim, topic, RELIABLE))
        else:
            run(FAILED, *((0, 300) if aim is Aim.OLD_EXCEPTION else (CONSOLIDATION_DAY + 1, TODAY)))
            self.tasks.append(Task(aim, topic, UNRELIABLE))
        return partial(run, CLEAN, 30, TODAY)

    def _work(self) -> Grow:
        """A service with one piece of open work. It grows by work that is opened and finished."""
        random = self.random
        topic = Topic(next(self.names), OPEN)
        still_open = self._add(random.randrange(TODAY - 200, TODAY), "opened", Statement(topic, next(self.names)))
        self.tasks.append(Task(Aim.WORK, topic, still_open.statement.value, still_open.id))

        def grow() -> None:
            opened = self._add(random.randrange(TODAY - 10), "opened", Statement(topic, next(self.names)))
            finished = Statement(Topic(topic.subject, FINISHED), opened.statement.value)
            self._add(opened.day + random.randrange(10), "finished", finished, opened)

        grow()
        return grow
