"""Tries the model helpers with a real model: `python -m bench.extraction MODEL URL`. The cases are model-labelled."""

import sys
import time
from collections import Counter

from stillso import Memory
from stillso.models import OpenAIModel

# Each message, with the value that it states, if any.
MESSAGES = [
    ("I live in Paris.", "Paris"),
    ("What is the weather like today?", None),
    ("I work as a nurse.", "nurse"),
    ("Please always answer in French.", "French"),
    ("Thanks, that was helpful!", None),
    ("My dog is called Rex.", "Rex"),
    ("I am allergic to peanuts.", "peanut"),
    ("Can you tell me a joke?", None),
    ("Our database is PostgreSQL.", "PostgreSQL"),
    ("I moved to Berlin last month.", "Berlin"),
]
# Each change, with the limit and the carrier that it should leave.
CHANGES = [
    ("The order limit is now 750.", [750, "DHL"]),
    ("We ship with UPS instead of DHL.", [500, "UPS"]),
    ("There is no order limit any more.", [None, "DHL"]),
]


def extract(model: OpenAIModel) -> None:
    counts: Counter[str] = Counter()
    with Memory.open() as memory:
        for text, value in MESSAGES:
            done = memory.ingest([{"role": "user", "content": text}], thread="chat", model=model)
            kept = [memory.inspect(result.id).record for result in done.results]
            print(text, [(each.kind, each.subject, each.attribute, each.value) for each in kept], done.problems)
            right = [each for each in kept if value and value.lower() in str(each.value).lower()]
            counts.update(stated=bool(value), found=bool(right), other=len(kept) - len(right))
            counts.update(problems=len(done.problems))
        print(dict(counts), "Paris is", [each.status for each in memory.list().records if each.value == "Paris"])
        summarised = memory.summarise("chat", model=model)
        print("summaries:", [memory.inspect(each).record.text for each in summarised.ids], summarised.problems)


def draft(model: OpenAIModel) -> None:
    for text, wanted in CHANGES:
        with Memory.open() as memory:
            iris = memory.view("person:iris")
            iris.remember(subject="orders", attribute="limit", value=500)
            iris.remember(subject="shipping", attribute="carrier", value="DHL")
            drafted = iris.draft(text, model=model)
            if drafted.id:
                iris.approve(drafted.id)
            left = [iris.check("orders", "limit").value, iris.check("shipping", "carrier").value]
            print(
                text,
                "right:" if left == wanted else "wrong:",
                drafted.diff.sentence if drafted.diff else drafted.message,
            )


if __name__ == "__main__":
    name, url = sys.argv[1:]
    started = time.monotonic()
    for trial in (extract, draft):
        trial(OpenAIModel(name, base_url=url, body={"temperature": 0, "max_tokens": 400}, timeout=600))
    print(f"{time.monotonic() - started:.0f} s")
