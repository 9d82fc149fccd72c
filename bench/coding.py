"""What a coding agent waits for: the check of citations, and a hook."""

from __future__ import annotations

import json
import resource
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from stillso import Memory
from stillso.sources import FileSources

from .report import Row
from .stores import Setup

MAIN = Path(__file__).parents[1] / "js/dist/cli/main.js"
CITATIONS = 10
TURNS = 2000
RUNS = 9


def _recall_ms(memory: Memory) -> float:
    start = time.process_time()
    for _ in range(200):
        memory.recall("service timeout")
    return (time.process_time() - start) * 1000 / 200


def _process_ms(*command: str | Path, event: object = None) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, input=json.dumps(event).encode(), stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000


def coding(setup: Setup) -> Iterator[Row]:
    """Coding agents, in CPU time"""
    root, store = setup.folder / "checkout", setup.folder / "coding.db"
    (root / ".git").mkdir(parents=True)
    (root / ".git/config").write_text("[stillso]\nproject = shop\n")
    code = "".join(f"export const setting{line} = compute({line}, options);\n" for line in range(300))
    with Memory.open(store, sources=FileSources(root)) as cited, Memory.open(store) as plain:
        for number in range(CITATIONS):
            (root / f"{number}.ts").write_text(f"{code}const timeout = {number};\n")
            text, quote = f"Service {number} has its own timeout", f"const timeout = {number};"
            cited.remember(text, scope="default/shop", source=f"file:{number}.ts", quote=quote)
        yield Row("ten citations add to a recall", "ms", _recall_ms(cited) - _recall_ms(plain), "allowed", 2, 1)
        (root / "0.ts").write_text(f"{code}const timeout = 99;\n")
        yield Row("the same, with one broken", "ms", _recall_ms(cited) - _recall_ms(plain), "allowed", 2, 1)
        turns = [
            {"role": "user", "content": f"Make setting{turn} of the cart depend on the region"} for turn in range(TURNS)
        ]
        plain.ingest(turns, thread="earlier", scope="default/shop")

    for name in "SessionStart", "UserPromptSubmit":
        added = []
        for run in range(RUNS):
            event = {"hook_event_name": name, "cwd": str(root), "prompt": f"Raise the timeout of service {run}"}
            added.append(_process_ms("node", MAIN, "hook", "--db", store, event=event) - _process_ms("node", "-e", "0"))
        yield Row(f"a {name} hook adds to Node's start", "ms", statistics.median(added), "allowed", 150, 1)
