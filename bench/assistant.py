"""Measures the assistant preset with a model: `python -m bench.assistant FOLDER --changes FILE --chats FILE`.

Each answer is kept in FOLDER/answers.jsonl under its prompt's hash, and is replayed from there. With `--model` and
`--url`, a prompt that has none goes to that endpoint. Otherwise it is written to FOLDER/open, for a model that sees
nothing else, and its history waits: add the answers and run this again, until no prompt is open.
"""

import argparse
import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from stillso import Memory, Model
from stillso.models import OpenAIModel

Json = dict[str, Any]
SITTINGS = 3


class Unanswered(Exception):
    """A history cannot go on until a prompt has its answer."""


class Recorded:
    """A model whose answers are kept in a folder."""

    def __init__(self, folder: Path, live: Model | None) -> None:
        self.open, self._file, self._live = folder / "open", folder / "answers.jsonl", live
        shutil.rmtree(self.open, ignore_errors=True)
        self.open.mkdir(parents=True)
        self._file.touch()
        lines = [json.loads(line) for line in self._file.read_text(encoding="utf-8").splitlines() if line.strip()]
        self._answers = {line["prompt"]: line["answer"] for line in lines}

    def __call__(self, prompt: str, schema: Json) -> object:
        name = hashlib.sha256(prompt.encode()).hexdigest()[:8]
        if name not in self._answers and self._live:
            self._answers[name] = self._live(prompt, schema)
            with self._file.open("a", encoding="utf-8") as file:
                file.write(json.dumps({"prompt": name, "answer": self._answers[name]}) + "\n")
        if name not in self._answers:
            (self.open / f"{name}.txt").write_text(prompt, encoding="utf-8")
            raise Unanswered
        return self._answers[name]


class User:
    """One user's memory, with a clock that follows the messages."""

    def __init__(self, model: Model | None) -> None:
        self.now = "2000-01-01"
        self.problems: list[str] = []
        self.memory = Memory.open(preset="assistant", model=model, clock=self._clock)

    def _clock(self) -> datetime:
        return datetime.fromisoformat(self.now.replace("Z", "+00:00"))

    def sit(self, messages: list[Json], thread: str) -> list[str]:
        self.now = messages[-1]["created_at"]
        done = self.memory.ingest(messages, thread=thread)
        if done.deferred:
            raise Unanswered
        self.problems += done.problems
        return done.episodes


def score_history(history: Json, model: Model | None) -> Counter[str]:
    """A statement counts as changed if a fact drawn from it was replaced, ended or withdrawn, or if it is marked."""
    user, statements = User(model), history["statements"]
    size = -(-len(statements) // SITTINGS)
    turns: list[str] = []
    for start in range(0, len(statements), size):
        said = statements[start : start + size]
        turns += user.sit(
            [{"role": "user", "content": it["text"], "created_at": it["stated_at"]} for it in said], "chat"
        )
    user.now = history["asked_at"]
    records = user.memory.list(limit=10_000).records
    changed = {change["earlier"] for change in history["changes"]}
    counts = Counter(problems=len(user.problems))
    for statement, turn in zip(statements, turns, strict=True):
        facts = [record for record in records if turn in (record.based_on or [])]
        # A plan that ran to its own last day was not changed by anything.
        is_over = any(it.status == "superseded" or (it.status == "ended" and not it.valid_to) for it in facts)
        is_withdrawn = any("retracted" in it.reasons for it in facts)
        is_marked = any(user.memory.inspect(id).changed_by for id in [turn, *(fact.id for fact in facts)])
        sort = "changes" if statement["id"] in changed else "unchanged"
        if sort == "changes" or len(statements) > 2:
            counts.update({sort: 1, f"{sort} ended or marked": is_over or is_withdrawn or is_marked})
        if statement["id"] in history.get("lasting", []):
            counts.update({"lasting": 1, "lasting, but stale": any(fact.status == "stale" for fact in facts)})
    return counts


def score_changes(histories: Iterable[Json], model: Model | None) -> str:
    counts: Counter[str] = Counter()
    for history in histories:
        try:
            counts.update(score_history(history, model), histories=1)
        except Unanswered:
            counts.update(waiting=1)
    return ", ".join(f"{name}: {int(count)}" for name, count in counts.items())


def show_chats(story: Json, model: Model | None) -> str:
    """Whether a bundle answers its question takes a reader, so each is printed beside the expected answer."""
    user = User(model)
    try:
        for number, messages in enumerate(story["sittings"]):
            user.sit(messages, f"chat-{number}")
    except Unanswered:
        return "waiting"
    user.now = story["asked_at"]
    bundles = [user.memory.recall(asked["question"]) for asked in story["questions"]]
    lines = [*user.problems, *bundles[0].text.split("\n")[: bundles[0].stable_lines]]
    for asked, bundle in zip(story["questions"], bundles, strict=True):
        lines += [f"\n{asked['question']} ({asked['answer']})", *bundle.text.split("\n")[bundle.stable_lines :]]
    items = [item for bundle in bundles for item in [*bundle.profile, *bundle.evidence, *bundle.upcoming]]
    content = sum(len(item.excerpt or item.text) for item in items)
    content += sum(len(directive.text) for bundle in bundles for directive in bundle.directives)
    share, tokens = content / sum(len(it.text) for it in bundles), sum(it.tokens for it in bundles) / len(bundles)
    return "\n".join([*lines, f"\nmean tokens: {tokens:.0f}, share of characters that are content: {share:.2f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--changes", type=Path, action="append", default=[], help="labelled histories, one a line")
    parser.add_argument("--chats", type=Path, help="sittings, and questions on them")
    parser.add_argument("--no-model", action="store_true")
    parser.add_argument("--model")
    parser.add_argument("--url")
    options = parser.parse_args()
    live = OpenAIModel(options.model, base_url=options.url, timeout=600) if options.model else None
    recorded = Recorded(options.folder, live)
    model = None if options.no_model else recorded
    for file in options.changes:
        histories = map(json.loads, file.read_text(encoding="utf-8").splitlines())
        print(f"{file.name}: {score_changes(histories, model)}")
    if options.chats:
        print(show_chats(json.loads(options.chats.read_text(encoding="utf-8")), model))
    print(f"open prompts: {len(list(recorded.open.iterdir()))}")


if __name__ == "__main__":
    main()
