"""The pip and npm packages on one store, and a file of format 1, which every later release must read."""

import json
import shutil
import subprocess

import pytest

from scenarios import matches
from stillso import Memory
from support import ROOT, Clock, ids, node_calls, output, python

FIXTURES = ROOT / "tests/fixtures"


def test_a_python_and_a_node_process_write_at_once(target):
    with Memory.open(target) as watcher:
        command = ["node", ROOT / "js/test/support/writer.mjs", target, "js", "150"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as node:
            acknowledged = [node.stdout.readline().strip()]
            acknowledged += [watcher.remember(f"note {number}").id for number in range(50)]
            acknowledged += output(python("writer.py", target, "py", 100)).split() + node.stdout.read().split()
        assert len(acknowledged) == 300
        assert sorted(ids(watcher)) == sorted(acknowledged)
        assert watcher.verify_store().ok


def test_each_reads_the_others_snapshot_and_sees_its_erasure(target):
    recall = ["recall", {"query": "xylocarp note 4321"}]
    with Memory.open(target, clock=Clock()) as memory:
        memory.remember_many([{"text": f"note {number}"} for number in range(5000)] + [{"text": "xylocarp", "id": "a"}])
    with Memory.open(target, clock=Clock()) as memory:
        before = memory.call(*recall)
        theirs, _, after = node_calls(target, [recall, ["erase", {"ids": ["a"]}], recall])
        assert (theirs, after) == (before, memory.call(*recall))
        assert ["xylocarp" in bundle["text"] for bundle in (before, after)] == [True, False]


def python_calls(target, calls, now):
    with Memory.open(target, clock=Clock(now)) as memory:
        return [memory.call(op, args) for op, args in calls]


@pytest.mark.parametrize("make_calls", [python_calls, node_calls])
def test_a_file_of_format_1_is_read_and_written(make_calls, path):
    shutil.copy(FIXTURES / "format-1.db", path)
    steps = [json.loads(line) for line in (FIXTURES / "format-1.jsonl").read_text("utf-8").splitlines()]
    answers = make_calls(path, [[step["op"], step["args"]] for step in steps], "2026-06-01T00:00:00Z")
    for step, answer in zip(steps, answers, strict=True):
        assert matches(step["expect"], answer), (step, answer)
