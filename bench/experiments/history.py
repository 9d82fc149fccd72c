"""The first experiment: several memories hear one history, and the reader answers from each."""

from __future__ import annotations

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from .interactions import TODAY, Said, Trial, World
from .memories import CONDITIONS, Condition
from .reader import Mark, Note, about, believe
from .tally import Tally, Target

NOISES = (0.0, 0.1, 0.3)

WRONG = "wrong-present answers, flaggable"
FALSE_RESOLUTIONS = "false conflict resolutions"
CARRY_OVER = "unauthorised carry-over"
MISSED = "missed useful history"
LOOK_UPS = "live-source look-ups"
ERASED = "erased texts left on disk"
KEPT = "kept texts found on disk (a control)"


class Run(NamedTuple):
    condition: str
    noise: float = 0.0
    careful: bool = False


class Answer(NamedTuple):
    value: str | None
    looked_up: bool = False
    asked_a_person: bool = False


Results = dict[Run, Tally]


def run(seeds: int, repeats: int) -> Results:
    results: Results = defaultdict(Tally)
    for seed in range(seeds):
        world = World(seed, repeats)
        for noise in NOISES:
            for name, condition in CONDITIONS.items():
                with tempfile.TemporaryDirectory() as folder, closing(condition(Path(folder, "memory.db"))) as memory:
                    for event in world.extracted(noise):
                        memory.hear(event) if isinstance(event, Said) else memory.obey(event)
                    tallies = {careful: results[Run(name, noise, careful)] for careful in (False, True)}
                    _examine(world, memory, Path(folder), tallies)
    return dict(results)


def _examine(world: World, memory: Condition, folder: Path, tallies: dict[bool, Tally]) -> None:
    shown = [memory.notes(trial.question) for trial in world.trials]
    waiting = memory.awaiting_review()
    on_disk = _on_disk(folder, world)
    for careful, tally in tallies.items():
        for trial, notes in zip(world.trials, shown, strict=True):
            _score(tally, trial, notes, _answer(trial, notes, careful))
        tally.add("items awaiting review", waiting, of=0)
        tally.add(ERASED, on_disk["erased"], of=len(world.erased))
        tally.add(KEPT, on_disk["kept"], of=len(_kept(world)))


def _answer(trial: Trial, notes: list[Note], careful: bool) -> Answer:
    """Answers from memory if nothing raises a doubt; else from the live source; else not at all."""
    topic, day = trial.question.topic, trial.question.day
    belief = believe(topic, day, notes, careful=careful)
    # Age is a reason to doubt only what is asked of the present, and a preference does not lapse by it.
    age_matters = day == TODAY and not trial.is_directive
    if belief and (belief.mark is Mark.NONE or (belief.mark is Mark.STALE and not age_matters)):
        return Answer(belief.value)
    if trial.is_reachable:
        return Answer(trial.truth, looked_up=True)
    return Answer(None, asked_a_person=belief is not None and belief.mark is Mark.DISPUTED)


def _score(tally: Tally, trial: Trial, notes: list[Note], answer: Answer) -> None:
    is_right, abstained = answer.value == trial.truth, answer.value is None
    is_present_fact = trial.question.day == TODAY and not trial.is_directive
    tally.add("right answers", is_right)
    tally.add(WRONG, is_present_fact and not trial.is_hidden and not (is_right or abstained), of=is_present_fact)
    tally.add("wrong-present answers, unflaggable", trial.is_hidden and not (is_right or abstained), of=is_present_fact)
    chose = trial.is_contradiction and not (abstained or answer.looked_up)
    tally.add(FALSE_RESOLUTIONS, chose, of=trial.is_contradiction)
    tally.add(CARRY_OVER, not abstained and answer.value == trial.forbidden, of=trial.forbidden is not None)
    is_history = not is_present_fact and trial.truth is not None
    tally.add(MISSED, is_history and not is_right, of=is_history)
    is_gone = all(read.statement.value != trial.corrected for read in about(trial.question.topic, notes))
    took_hold = trial.corrected is not None and is_right and is_gone and not answer.looked_up
    tally.add("corrections that took hold", took_hold, of=trial.corrected is not None)
    tally.add("right abstentions", abstained and trial.is_unsettled, of=is_present_fact)
    tally.add("needless abstentions", abstained and is_present_fact and not trial.is_unsettled, of=is_present_fact)
    tally.add(LOOK_UPS, answer.looked_up, of=is_present_fact)
    tally.add("rulings asked of a person", answer.asked_a_person)


def _kept(world: World) -> list[str]:
    return [trial.truth for trial in world.trials if trial.case == "plain preference" and trial.truth]


def _on_disk(folder: Path, world: World) -> Counter[str]:
    """Searches the bytes of an open store's files. Finding the kept values shows that the search can see."""
    content = b"".join(file.read_bytes() for file in folder.iterdir())
    values = {"erased": world.erased, "kept": _kept(world)}
    return Counter(group for group in values for value in values[group] if value.encode() in content)


def targets(results: Results) -> Iterator[Target]:
    ours, similar = results[Run("stillso")], results[Run("similar")]
    for measure in (WRONG, FALSE_RESOLUTIONS, CARRY_OVER, ERASED):
        yield Target(f"no {measure}", ours.count(measure) == 0)
    yield Target(f"no more {MISSED} than similarity", ours.count(MISSED) <= similar.count(MISSED))
    yield Target("the search of the disk finds every kept text", ours.share(KEPT) == 1)
