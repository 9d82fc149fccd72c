"""A scripted model for the assistant preset, and a user who talks to it."""

import json
from datetime import datetime
from typing import Any

from stillso import Memory
from stillso.types import Ingested

Json = dict[str, Any]


class Script:
    """Answers with the records whose quotes are in the new messages. `about` gives words of the known records meant."""

    def __init__(self, *records: Json) -> None:
        self.records = list(records)
        self.prompts: list[str] = []

    def __call__(self, prompt: str, schema: Json) -> Json:
        self.prompts.append(prompt)
        known, said = prompt.split("\nKnown records:\n")[1].split("\nNew messages:\n")
        shown = [json.loads(line) for line in known.splitlines()]
        texts = [json.loads(line)["text"] for line in said.splitlines()]
        records = []
        for record in self.records:
            if any(record["quote"] in text for text in texts):
                about = [it["label"] for it in shown + records if any(w in it["text"] for w in record.get("about", []))]
                records.append({"text": "", **record, "about": about, "label": f"n{len(records) + 1}"})
        return {"records": records}


def adds(quote: str, text: str, **more: Any) -> Json:
    return {"quote": quote, "action": "add", "text": text, **more}


def does(action: str, quote: str, *about: str, **more: Any) -> Json:
    return {"quote": quote, "action": action, "about": about, **more}


class User:
    def __init__(self, *records: Json, **options: Any) -> None:
        self.today = "2025-01-10"
        self.model = Script(*records) if records else None
        self.memory = Memory.open(
            **{"preset": "assistant", "model": self.model, **options}, clock=lambda: datetime.fromisoformat(self.today)
        )

    def says(self, day: str, *turns: str, through: Memory | None = None, **options: Any) -> Ingested:
        """The turns alternate between the user and the assistant."""
        self.today = day
        messages = [{"role": ("user", "assistant")[number % 2], "content": turn} for number, turn in enumerate(turns)]
        return (through or self.memory).ingest(messages, thread=day, **options)

    def asks(self, question: str, **options: Any) -> str:
        return self.memory.recall(question, **options).text

    def status(self, words: str) -> str:
        (fact,) = self.memory.list(contains=words, kinds=["fact", "preference"]).records
        return fact.status
