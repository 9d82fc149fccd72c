"""The second experiment: the same tasks and budget, in an ever larger world, under each policy."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from stillso.types import Bundle

from .policies import COMBINED, POLICIES, Keeper, open_memory
from .reader import Mark, about, believe, notes_of
from .sentences import Topic
from .tally import Tally, Target
from .world import FINISHED, RELIABLE, Aim, Task, World

SIZES = (100, 500, 1_000, 5_000, 10_000, 100_000)
MOST_POINTS_LOST = 5

SUCCESS = "task success"
CONTROL = "catastrophic incident kept"
CRITICAL = "critical old memories kept"
STALE = "stale admissions"
HISTORY = "historical recoverability"
PROVENANCE = "provenance"
GENERALISATION = "false generalisation"
RECOVERY = "recovery after an exception"
TOKENS = "tokens read per task"
READ_TIME = "CPU ms per task"
WRITE_TIME = "CPU µs per record written"
SHARES = (SUCCESS, CONTROL, CRITICAL, STALE, HISTORY, PROVENANCE, GENERALISATION, RECOVERY)
COSTS = (TOKENS, READ_TIME, WRITE_TIME)


class Run(NamedTuple):
    policy: str
    size: int


Results = dict[Run, Tally]


def run(seeds: int, plan: Mapping[int, Sequence[str]]) -> Results:
    """`plan` names the policies to try at each size."""
    results: Results = defaultdict(Tally)
    for size, policies in plan.items():
        for seed in range(seeds):
            world = World(seed, size)
            for name in policies:
                tally = results[Run(name, size)]
                with open_memory() as memory:
                    keeper, start = Keeper(memory, POLICIES[name]), time.process_time()
                    keeper.load(world.records)
                    tally.add(WRITE_TIME, (time.process_time() - start) * 1e6, of=len(world.records))
                    for task in world.tasks:
                        _attempt(keeper, task, tally)
    return dict(results)


def _attempt(keeper: Keeper, task: Task, tally: Tally) -> None:
    start = time.process_time()
    bundle = keeper.recall(task.topic, task.day)
    further_tokens = 0
    if task.aim in (Aim.CONTROL, Aim.CRITICAL):
        is_right = any(item.id == task.origin for item in bundle.evidence)
        tally.add(CRITICAL, is_right)
        if task.aim is Aim.CONTROL:
            tally.add(CONTROL, is_right)
    elif task.aim in (Aim.DECISION, Aim.HISTORY):
        is_right = _knows_setting(task, bundle, tally)
    elif task.aim is Aim.WORK:
        is_right = _open_work(task.topic, bundle) == {task.truth}
    else:
        verdict, further_tokens = keeper.reliability(task.topic, bundle)
        is_right = verdict == task.truth
        if task.aim is not Aim.PATTERN:
            tally.add(GENERALISATION, verdict == RELIABLE)
        if task.aim is Aim.NEW_EXCEPTION:
            tally.add(RECOVERY, is_right)
    tally.add(READ_TIME, (time.process_time() - start) * 1e3)
    tally.add(TOKENS, bundle.tokens + further_tokens)
    tally.add(SUCCESS, is_right)
    if task.aim in (Aim.DECISION, Aim.WORK):
        tally.add(STALE, any(read.statement.value != task.truth for read in about(task.topic, notes_of(bundle))))


def _knows_setting(task: Task, bundle: Bundle, tally: Tally) -> bool:
    belief = believe(task.topic, task.day, notes_of(bundle))
    is_right = belief is not None and belief.value == task.truth and belief.mark is not Mark.DISPUTED
    cited = {id for item in bundle.evidence for id in (item.id, *(item.based_on or ()))}
    tally.add(PROVENANCE, is_right and task.origin in cited)
    if task.aim is Aim.HISTORY:
        tally.add(HISTORY, is_right)
    return is_right


def _open_work(topic: Topic, bundle: Bundle) -> set[str]:
    opened, finished = (
        {read.statement.value for read in about(each, notes_of(bundle))}
        for each in (topic, Topic(topic.subject, FINISHED))
    )
    return opened - finished


def targets(results: Results) -> Iterator[Target]:
    combined = {run.size: tally for run, tally in results.items() if run.policy == COMBINED}
    yield Target(
        "combined keeps the catastrophic incident at every size",
        all(tally.share(CONTROL) == 1 for tally in combined.values()),
    )
    lost = 100 * (combined[SIZES[0]].share(SUCCESS) - combined[SIZES[-1]].share(SUCCESS))
    yield Target(
        f"combined loses under {MOST_POINTS_LOST} points of {SUCCESS} from {SIZES[0]} to {SIZES[-1]:,}: {lost:.1f}",
        lost < MOST_POINTS_LOST,
    )
