"""The small language in which the worlds are written, and which the reader understands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta, timezone
from random import Random
from typing import NamedTuple

FORMS = (
    "the {attribute} of {subject} is {value}",
    "for {subject}, the {attribute} is {value}",
    "{subject} has {value} as its {attribute}",
)
ASIDES = (
    "",
    " Noted in the channel.",
    " This came up at the weekly meeting.",
    " See the handover notes for details.",
    " Mentioned while we went through the dashboard together.",
)
_WORDS = {"subject": r"(?P<subject>\w+)", "attribute": r"(?P<attribute>[\w ]+)", "value": r"(?P<value>\w+)"}
_DATES = r"(?:Since (?P<since>[\d-]+)(?: until (?P<until>[\d-]+))?, )?"
_PATTERNS = [re.compile(_DATES + form.format(**_WORDS) + r"\.") for form in FORMS]
_FIRST_DAY = date(2025, 1, 1)


class Topic(NamedTuple):
    subject: str
    attribute: str

    @property
    def query(self) -> str:
        return f"What is the {self.attribute} of {self.subject}?"


class Statement(NamedTuple):
    """What a sentence says. Here and throughout, a time is a number of days."""

    topic: Topic
    value: str
    since: int | None = None
    until: int | None = None

    def covers(self, day: int) -> bool:
        return (self.since is None or self.since <= day) and (self.until is None or day < self.until)


def moment(day: int) -> datetime:
    return datetime.combine(_FIRST_DAY + timedelta(day), datetime.min.time(), timezone.utc)


def day_of(time: date) -> int:
    return time.toordinal() - _FIRST_DAY.toordinal()


def say(statement: Statement, random: Random) -> str:
    """One of several wordings, with an aside and a ticket number, so that texts differ in length and seldom repeat."""
    dates = ""
    if statement.since is not None:
        until = "" if statement.until is None else f" until {moment(statement.until).date()}"
        dates = f"Since {moment(statement.since).date()}{until}, "
    sentence = random.choice(FORMS).format(**statement.topic._asdict(), value=statement.value)
    return f"{dates}{sentence}.{random.choice(ASIDES)} Ticket {random.randrange(10_000, 100_000)}."


def understand(text: str) -> Statement | None:
    """What the first sentence of a text says, if it states a value."""
    for pattern in _PATTERNS:
        if found := pattern.match(text):
            since, until = (day_of(date.fromisoformat(day)) if day else None for day in found.group("since", "until"))
            return Statement(Topic(found["subject"], found["attribute"]), found["value"], since, until)
    return None


def names(random: Random) -> Iterator[str]:
    """Made-up words, each one new."""
    seen = set()
    while True:
        name = "".join(random.choice("bdfgklmnprtvz") + random.choice("aiou") for _ in range(4)) + "k"
        if name not in seen:
            seen.add(name)
            yield name
