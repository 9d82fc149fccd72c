"""An export for one scope, subject, source or actor holds what an erasure of it would take."""

import json

import pytest

from stillso import Memory, StillsoError
from support import Clock


@pytest.fixture
def filled():
    clock = Clock()
    memory = Memory.open(clock=clock)
    sam, agent = memory.view("person:sam"), memory.view("agent:helper")
    sam.remember("I have moved to 9 Heron Walk", kind="episode", scope="sam", id="said")
    home = {"subject": "sam", "attribute": "address", "scope": "sam", "source": "chat"}
    agent.remember(**home, value="9 Heron Wlak", based_on=["said"], id="typo")
    memory.correct("typo", {"value": "9 Heron Walk"}, new_id="drawn", reason="a slip")
    memory.remember("Sam is moving", kind="summary", based_on=["drawn"], id="summary")
    sam.remember("I have asthma", sensitive=True, scope="sam/health", id="ill")
    sam.remember("I am on a train", session="s", scope="sam", id="expired")
    memory.alias(subject="sam", same_as="Samuel Okoro", scope="sam")
    memory.remember("Bo likes jam", scope="bo", id="other")
    clock.set("2026-02-01")
    return memory


@pytest.mark.parametrize("who", [{"actor": "person:sam"}, {"scope": "sam"}, {"subject": "Sam"}, {"source": "chat"}])
def test_it_matches_the_erasure(filled, who):
    lines = [json.loads(line) for line in filled.export_lines(**who)]
    ids = [line["id"] for line in lines if "id" in line]
    assert ids == filled.erase(**who).erased
    assert "summary" in ids and "other" not in ids
    assert [line["alias"] for line in lines if "alias" in line] == [["sam", "samuel okoro"]]
    assert list(filled.export_lines(**who)) == []


def test_the_text_has_values_and_reasons_and_keeps_each_on_its_line(filled, tmp_path):
    filled.view("person:sam").remember("One\n2026-01-01, fact (current): two")
    assert filled.export_file(tmp_path / "sam.txt", actor="person:sam", format="text").records == 7
    text = (tmp_path / "sam.txt").read_text(encoding="utf-8")
    assert all(words in text for words in ("9 Heron Walk", "asthma", "on a train", 'because "a slip"', "One\\n2026"))
    assert "jam" not in text


def test_it_takes_one_name_and_only_from_the_host(filled):
    for options in {"scope": "sam", "actor": "person:sam"}, {"format": "text"}:
        with pytest.raises(StillsoError, match="exactly one"):
            list(filled.export_lines(**options))
    with pytest.raises(StillsoError, match="for the host"):
        list(filled.view("person:bo").export_lines(actor="person:sam"))
