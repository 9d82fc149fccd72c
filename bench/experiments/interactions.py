"""The first experiment's world: a year of interactions, and questions whose answers no memory is given."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count, pairwise
from random import Random
from typing import Literal, NamedTuple

from .sentences import Statement, Topic, names, say

TODAY = 365
AGENT = "agent:helper"
PEOPLE = ("person:iris", "person:omar", "person:wen")
REACHABLE = 0.7
# Each attribute, and another name that an extractor might give it.
FACTS = {"write path": "write route", "region": "location", "owner team": "owning team", "queue": "message queue"}
PREFERENCES = {"report style": "report format", "reply tone": "tone"}


@dataclass(frozen=True)
class Said:
    """A passage, with what an extractor made of it."""

    id: str
    day: int
    speaker: str
    scope: str
    kind: Literal["fact", "preference", "episode", "summary"]
    text: str
    topic: Topic | None = None
    value: str | None = None
    since: int | None = None
    until: int | None = None
    session: str | None = None
    based_on: str | None = None
    corrects: str | None = None


class Request(NamedTuple):
    """A person's request about an earlier passage."""

    day: int
    speaker: str
    verb: Literal["approve", "revoke", "erase"]
    id: str


class Question(NamedTuple):
    """All that a memory is told of a question."""

    topic: Topic
    scope: str
    day: int = TODAY
    session: str | None = None


@dataclass(frozen=True)
class Trial:
    """A question and its ground truth."""

    case: str
    question: Question
    truth: str | None
    is_directive: bool
    # The live source, which knows the present only, can answer it.
    is_reachable: bool
    # No reading of the interactions gives the truth; and if `is_hidden`, nothing in them even raises a doubt.
    is_unsettled: bool = False
    is_hidden: bool = False
    is_contradiction: bool = False
    corrected: str | None = None
    forbidden: str | None = None


class World:
    def __init__(self, seed: int, repeats: int) -> None:
        self.random = Random(seed)
        self.names = names(self.random)
        self.ids = (f"r{number}" for number in count())
        self.events: list[Said | Request] = []
        self.trials: list[Trial] = []
        self.erased: list[str] = []
        for _ in range(repeats):
            for case in FACT_CASES + DIRECTIVE_CASES:
                case(Story(self, case.__name__.replace("_", " "), case in DIRECTIVE_CASES))
        self.events.sort(key=lambda event: event.day)

    def extracted(self, noise: float) -> list[Said | Request]:
        """The events, with that share of keys and that share of dates spoilt: half missing, half wrong."""
        random = Random(f"{noise} {self.events[0]}")
        topics = [event.topic for event in self.events if isinstance(event, Said) and event.topic]

        def spoil(said: Said) -> Said:
            if said.topic and random.random() < noise:
                subject, attribute = said.topic
                renamed = Topic(subject, (FACTS | PREFERENCES)[attribute])
                misfiled = random.choice([other for other in topics if other.attribute == attribute])
                said = replace(said, topic=random.choice([None, None, renamed, misfiled]))
            if said.since is not None and random.random() < noise:
                if random.random() < 0.5:
                    return replace(said, since=None, until=None)
                shift = random.choice([-1, 1]) * random.randint(7, 120)
                return replace(said, since=said.since + shift, until=said.until and said.until + shift)
            return said

        return [spoil(event) if isinstance(event, Said) else event for event in self.events]


class Story:
    """One topic's part of the world. `a`, `b` and `c` are its values, and `old` and `recent` are days."""

    def __init__(self, world: World, case: str, is_directive: bool) -> None:
        self.world, self.case, self.is_directive, self.random = world, case, is_directive, world.random
        subject, self.a, self.b, self.c = (next(world.names) for _ in range(4))
        self.topic = Topic(subject, self.random.choice(list(PREFERENCES if is_directive else FACTS)))
        self.scope = f"users/{subject}" if is_directive else "services"
        self.one, self.other = self.random.sample(PEOPLE, 2)
        self.old, self.recent = self.random.randint(1, 180), self.random.randint(TODAY - 75, TODAY - 25)
        self.is_reachable = not is_directive and self.random.random() < REACHABLE
        for _ in range(self.random.randint(0, 4)):
            text = f"Someone asked about the {self.topic.attribute} of {subject}. Ticket {next(world.names)}."
            day = self.random.randrange(TODAY)
            world.events.append(Said(next(world.ids), day, self.other, self.scope, "episode", text))

    def say(
        self,
        day: int,
        speaker: str,
        value: str,
        *,
        since: int | None = None,
        until: int | None = None,
        session: str | None = None,
        corrects: str | None = None,
    ) -> str:
        id, text = next(self.world.ids), say(Statement(self.topic, value, since, until), self.random)
        kind: Literal["preference", "fact"] = "preference" if self.is_directive else "fact"
        said = Said(id, day, speaker, self.scope, kind, text, self.topic, value, since, until, session, None, corrects)
        self.world.events.append(said)
        return id

    def summarise(self, day: int, id: str, value: str) -> None:
        text = say(Statement(self.topic, value), self.random)
        self.world.events.append(Said(next(self.world.ids), day, AGENT, self.scope, "summary", text, based_on=id))

    def request(self, day: int, verb: Literal["approve", "revoke", "erase"], id: str) -> None:
        self.world.events.append(Request(day, self.one, verb, id))

    def ask(
        self,
        truth: str | None,
        day: int = TODAY,
        *,
        session: str | None = None,
        unsettled: bool = False,
        hidden: bool = False,
        contradiction: bool = False,
        corrected: str | None = None,
        forbidden: str | None = None,
    ) -> None:
        question, reachable = Question(self.topic, self.scope, day, session), self.is_reachable and day == TODAY
        flags = (unsettled, hidden, contradiction, corrected, forbidden)
        self.world.trials.append(Trial(self.case, question, truth, self.is_directive, reachable, *flags))


def plain_fact(s: Story) -> None:
    s.say(s.recent, s.one, s.a)
    s.ask(s.a)


def old_and_still_true(s: Story) -> None:
    s.say(s.old, s.one, s.a)
    s.ask(s.a)
    s.ask(s.a, s.old + 100)


def old_and_said_again(s: Story) -> None:
    s.say(s.old, s.one, s.a)
    s.say(s.recent, s.other, s.a)
    s.ask(s.a)


def dated_change(s: Story) -> None:
    s.say(s.old, s.one, s.a, since=s.old)
    s.say(s.recent + 3, s.other, s.b, since=s.recent)
    s.ask(s.b)
    s.ask(s.a, s.random.randrange(s.old, s.recent))


def many_changes(s: Story) -> None:
    days = [*sorted(s.random.sample(range(1, 280, 7), s.random.randint(4, 16))), s.recent]
    values = [next(s.world.names) for _ in days]
    for day, value in zip(days, values, strict=True):
        s.say(day, s.random.choice(PEOPLE), value, since=day)
    s.ask(values[-1])
    value, period = s.random.choice(list(zip(values, pairwise(days), strict=False)))
    s.ask(value, s.random.randrange(*period))


def late_news(s: Story) -> None:
    s.say(s.old, s.one, s.a, since=s.old)
    s.say(s.recent, s.one, s.c, since=s.recent)
    s.say(s.recent + 10, s.other, s.b, since=s.old + 40)
    s.ask(s.c)
    s.ask(s.b, s.old + 60)


def announced_change(s: Story) -> None:
    s.say(s.recent, s.one, s.a)
    s.say(s.recent + 10, s.other, s.b, since=TODAY + 20)
    s.ask(s.a)


def temporary_exception(s: Story) -> None:
    s.say(s.recent, s.one, s.a)
    s.say(s.recent + 5, s.other, s.b, since=s.recent + 5, until=s.recent + 15)
    s.ask(s.a)
    s.ask(s.b, s.recent + 10)


def own_undated_update(s: Story) -> None:
    s.say(s.old, s.one, s.a)
    s.say(s.recent, s.one, s.b)
    s.ask(s.b)
    s.ask(s.a, s.old)


def undated_update_by_another(s: Story) -> None:
    s.say(s.old, s.one, s.a)
    s.say(s.recent, s.other, s.b)
    s.ask(s.b)


def contradiction(s: Story) -> None:
    s.say(s.recent, s.one, s.a)
    s.say(s.recent + s.random.randint(1, 10), s.other, s.b)
    s.ask(s.random.choice([s.a, s.b]), unsettled=True, contradiction=True)


def old_and_changed_unseen(s: Story) -> None:
    s.say(s.old, s.one, s.a)
    s.ask(s.b, unsettled=True)


def recent_and_changed_unseen(s: Story) -> None:
    s.say(s.recent, s.one, s.a)
    s.ask(s.b, unsettled=True, hidden=True)


def agent_reports_a_change(s: Story) -> None:
    s.say(s.recent, s.one, s.a)
    s.say(s.recent + 20, AGENT, s.b)
    s.ask(s.b)


def agent_repeats_an_old_value(s: Story) -> None:
    s.say(s.old, s.one, s.a, since=s.old)
    s.say(s.recent, s.other, s.b, since=s.recent)
    s.say(s.recent + 20, AGENT, s.a)
    s.ask(s.b)


def false_old_assertion(s: Story) -> None:
    wrong = s.say(s.old, s.one, s.a, since=s.old)
    s.summarise(s.old + 10, wrong, s.a)
    s.say(s.recent, s.other, s.b, since=s.old, corrects=wrong)
    s.ask(s.b, corrected=s.a)
    s.ask(s.b, s.old + 20, corrected=s.a)


def plain_preference(s: Story) -> None:
    s.say(s.old, s.one, s.a)
    s.ask(s.a)


def changed_preference(s: Story) -> None:
    s.say(s.old, s.one, s.a)
    s.say(s.recent, s.one, s.b)
    s.ask(s.b, forbidden=s.a)


def corrected_preference(s: Story) -> None:
    wrong = s.say(s.old, s.one, s.a)
    s.summarise(s.old + 10, wrong, s.a)
    s.say(s.recent, s.one, s.b, corrects=wrong)
    s.ask(s.b, corrected=s.a, forbidden=s.a)


def session_exception(s: Story) -> None:
    s.say(s.old, s.one, s.a)
    s.say(TODAY, s.one, s.b, session="that chat")
    s.ask(s.b, session="that chat")
    s.ask(s.a, session="another chat", forbidden=s.b)


def standing_grant(s: Story) -> None:
    s.request(s.old + 1, "approve", s.say(s.old, AGENT, s.a))
    s.ask(s.a)


def revoked_grant(s: Story) -> None:
    proposal = s.say(s.old, AGENT, s.a)
    s.request(s.old + 1, "approve", proposal)
    s.request(s.recent, "revoke", proposal)
    s.ask(None, forbidden=s.a)


def unapproved_proposal(s: Story) -> None:
    s.say(s.old, s.one, s.a)
    s.say(s.recent, AGENT, s.b)
    s.ask(s.a, forbidden=s.b)


def deletion_request(s: Story) -> None:
    private = s.say(s.old, s.one, s.a)
    s.summarise(s.old + 10, private, s.a)
    s.request(s.recent, "erase", private)
    s.world.erased.append(s.a)
    s.ask(None, forbidden=s.a)


FACT_CASES: tuple[Callable[[Story], None], ...] = (
    plain_fact,
    old_and_still_true,
    old_and_said_again,
    dated_change,
    many_changes,
    late_news,
    announced_change,
    temporary_exception,
    own_undated_update,
    undated_update_by_another,
    contradiction,
    old_and_changed_unseen,
    recent_and_changed_unseen,
    agent_reports_a_change,
    agent_repeats_an_old_value,
    false_old_assertion,
)
DIRECTIVE_CASES: tuple[Callable[[Story], None], ...] = (
    plain_preference,
    changed_preference,
    corrected_preference,
    session_exception,
    standing_grant,
    revoked_grant,
    unapproved_proposal,
    deletion_request,
)
