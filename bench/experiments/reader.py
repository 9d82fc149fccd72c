"""The scripted reader. It understands every sentence that it is shown, and knows nothing else."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from stillso.types import Bundle

from .sentences import Statement, Topic, day_of, understand


class Mark(Enum):
    """What a memory says about a note, beside its text."""

    NONE = "none"
    STALE = "stale"
    DISPUTED = "disputed"
    OUTDATED = "outdated"


class Note(NamedTuple):
    id: str
    text: str
    speaker: str
    said: int
    mark: Mark = Mark.NONE


class Read(NamedTuple):
    note: Note
    statement: Statement

    @property
    def start(self) -> int:
        return self.note.said if self.statement.since is None else self.statement.since


class Belief(NamedTuple):
    value: str
    note: Note
    mark: Mark


_MARKS = {
    "stale": Mark.STALE,
    "conflicted": Mark.DISPUTED,
    "challenged": Mark.DISPUTED,
    "unknown": Mark.DISPUTED,
    "superseded": Mark.OUTDATED,
    "ended": Mark.OUTDATED,
}


def notes_of(bundle: Bundle) -> list[Note]:
    return [
        Note(item.id, item.text, item.writer, day_of(item.stated_at), _MARKS.get(item.status, Mark.NONE))
        for items in (bundle.directives, bundle.evidence)
        for item in items
    ]


def about(topic: Topic, notes: Iterable[Note]) -> list[Read]:
    """The notes that speak of a topic and are not marked as outdated, oldest first."""
    understood = ((note, understand(note.text)) for note in notes if note.mark is not Mark.OUTDATED)
    found = [Read(note, statement) for note, statement in understood if statement and statement.topic == topic]
    return sorted(found, key=lambda read: (read.start, read.note.said))


def believe(topic: Topic, day: int, notes: Iterable[Note], *, careful: bool = False) -> Belief | None:
    """The value that started last, of those that cover a day.

    A careful reader also looks for disputes itself: an undated statement does not settle another speaker's.
    """
    found = [read for read in about(topic, notes) if read.start <= day and read.statement.covers(day)]
    if not found:
        return None
    last = found[-1]
    disputed = any(read.note.mark is Mark.DISPUTED for read in found)
    if careful and last.statement.since is None and len(found) > 1:
        before = found[-2]
        disputed |= before.statement.value != last.statement.value and before.note.speaker != last.note.speaker
    return Belief(last.statement.value, last.note, Mark.DISPUTED if disputed else last.note.mark)
