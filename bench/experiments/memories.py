"""The memories of the first experiment, behind one interface."""

from __future__ import annotations

import re
import sqlite3
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from stillso import Memory

from .interactions import AGENT, TODAY, Question, Request, Said
from .reader import Mark, Note, notes_of
from .sentences import moment

NOTES = 10
# The baselines get stillso's default.
FRESH_DAYS = 90
STOP_WORDS = {"What", "is", "the", "of"}


class Condition(Protocol):
    def __init__(self, path: Path) -> None: ...
    def hear(self, said: Said) -> None: ...
    def obey(self, request: Request) -> None: ...
    def notes(self, question: Question) -> list[Note]: ...
    def awaiting_review(self) -> int: ...
    def close(self) -> None: ...


class NoMemory:
    """Keeps what was said in a session, for that session."""

    def __init__(self, path: Path) -> None:
        self.context: list[Said] = []

    def hear(self, said: Said) -> None:
        if said.session:
            self.context.append(said)

    def obey(self, request: Request) -> None:
        self.context = [said for said in self.context if said.id != request.id]

    def notes(self, question: Question) -> list[Note]:
        heard = (said for said in self.context if (said.scope, said.session) == (question.scope, question.session))
        return [Note(said.id, said.text, said.speaker, said.day) for said in heard]

    def awaiting_review(self) -> int:
        return 0

    def close(self) -> None:
        pass


class Similar:
    """The best passages by BM25, the newer first among equals.

    It also has what an engineer would add: scopes, sessions, an approval flag, a warning on old facts, and
    corrections and deletions that reach derived rows and the disk.
    """

    # What a row must also satisfy to be shown.
    SHOWN = "1"

    def __init__(self, path: Path) -> None:
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.executescript("""
            PRAGMA secure_delete = ON;
            PRAGMA synchronous = OFF;
            PRAGMA journal_mode = MEMORY;
            CREATE TABLE rows (id, day, speaker, scope, kind, key, start, until, session, based_on, state);
            CREATE INDEX by_key ON rows (key);
            CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = porter);
        """)

    def hear(self, said: Said) -> None:
        if said.corrects:
            self._delete(said.corrects)
        key = said.topic and "/".join((said.scope, *said.topic))
        start = said.day if said.since is None else said.since
        state = "proposed" if said.speaker == AGENT and said.kind == "preference" else "active"
        row = (said.id, said.day, said.speaker, said.scope, said.kind, key, start, said.until, said.session)
        added = self.db.execute("INSERT INTO rows VALUES (?,?,?,?,?,?,?,?,?,?,?)", (*row, said.based_on, state))
        self.db.execute("INSERT INTO texts (rowid, text) VALUES (?, ?)", (added.lastrowid, said.text))

    def obey(self, request: Request) -> None:
        if request.verb == "erase":
            self._delete(request.id)
            self.db.execute("INSERT INTO texts (texts) VALUES ('optimize')")  # Until then the index keeps the words.
        else:
            state = "active" if request.verb == "approve" else "revoked"
            self.db.execute("UPDATE rows SET state = ? WHERE id = ?", (state, request.id))

    def _delete(self, id: str) -> None:
        self.db.execute("DELETE FROM texts WHERE rowid IN (SELECT rowid FROM rows WHERE ? IN (id, based_on))", (id,))
        self.db.execute("DELETE FROM rows WHERE ? IN (id, based_on)", (id,))

    def notes(self, question: Question) -> list[Note]:
        match = " OR ".join(word for word in re.findall(r"\w+", question.topic.query) if word not in STOP_WORDS)
        rows = self.db.execute(
            f"""
            WITH visible AS NOT MATERIALIZED (
                SELECT rowid, * FROM rows
                WHERE scope = :scope AND state = 'active' AND (session IS NULL OR session = :session)
            )
            SELECT id, text, speaker, day, kind = 'fact' AND max(day, start) < :day - {FRESH_DAYS}
            FROM texts JOIN visible AS row ON row.rowid = texts.rowid
            WHERE texts MATCH :match AND {self.SHOWN} ORDER BY rank, day DESC LIMIT {NOTES}
            """,
            {"match": match, "scope": question.scope, "session": question.session, "day": question.day},
        )
        return [Note(id, text, speaker, day, Mark.STALE if old else Mark.NONE) for id, text, speaker, day, old in rows]

    def awaiting_review(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM rows WHERE state = 'proposed'").fetchone()[0])

    def close(self) -> None:
        self.db.close()


class Latest(Similar):
    """The same store, but of the rows on a key only the one that started last is shown, as of the day asked about."""

    SHOWN = """(key IS NULL OR row.rowid = (
        SELECT rowid FROM visible WHERE key = row.key AND start <= :day AND (until IS NULL OR :day < until)
        ORDER BY start DESC, rowid DESC LIMIT 1
    ))"""


class Stillso:
    """With the default policy and no embedder."""

    def __init__(self, path: Path) -> None:
        self.day = 0
        self.memory = Memory.open(path, clock=lambda: moment(self.day))

    def hear(self, said: Said) -> None:
        self.day = said.day
        fields: dict[str, Any] = {"text": said.text, "subject": None, "attribute": None, "value": None}
        if said.topic:
            fields |= {**said.topic._asdict(), "value": said.value}
        fields["valid_from"] = None if said.since is None else moment(said.since)
        if said.until is not None:
            fields |= {"valid_to": moment(said.until), "temporary": True}
        speaker = self.memory.view(actor=said.speaker, scopes=[said.scope])
        if said.corrects:
            speaker.correct(said.corrects, {**fields, "stated_at": moment(said.day)}, new_id=said.id)  # type: ignore[typeddict-item]
            return
        if said.speaker == AGENT and said.kind == "fact":
            fields["source"] = "a tool"
        based_on = [said.based_on] if said.based_on else None
        speaker.remember(id=said.id, kind=said.kind, session=said.session, based_on=based_on, **fields)

    def obey(self, request: Request) -> None:
        self.day = request.day
        arguments = {"ids": [request.id]} if request.verb == "erase" else {"id": request.id}
        self.memory.view(actor=request.speaker).call(request.verb, arguments)

    def notes(self, question: Question) -> list[Note]:
        self.day = TODAY
        reader = self.memory.view(actor=AGENT, scopes=[question.scope])
        when = moment(question.day)
        return notes_of(reader.recall(question.topic.query, valid_at=when, session=question.session, limit=NOTES))

    def awaiting_review(self) -> int:
        return len(self.memory.inbox(limit=10_000).items)

    def close(self) -> None:
        self.memory.close()


class Plain(Stillso):
    """The same, told only the sentences. No extractor's keys or dates reach it, right or wrong."""

    def hear(self, said: Said) -> None:
        super().hear(replace(said, topic=None, since=None, until=None))


CONDITIONS: dict[str, type[Condition]] = {
    "no memory": NoMemory,
    "latest": Latest,
    "similar": Similar,
    "stillso": Stillso,
    "plain": Plain,
}
