"""The five tools of the coding preset, called as a model would."""

import json
import re
from pathlib import Path

import pytest

from stillso import Memory
from stillso.sources import FileSources
from stillso.tools import AgentTools


@pytest.fixture
def memory(tmp_path: Path) -> Memory:
    (tmp_path / "app.toml").write_text("port = 80\n")
    return Memory.open(preset="coding", sources=FileSources(tmp_path))


def id_in(answer: str) -> str:
    return str(re.findall(r"\[(\S+)\]", answer)[0])


def test_the_definitions_are_short_and_every_field_is_taken(memory: Memory) -> None:
    tools = AgentTools(memory)
    # The o200k tokenizer takes 4.4 bytes of them to a token, so this keeps them well under 900 tokens.
    assert len(json.dumps(tools.definitions, separators=(",", ":"))) < 3000
    for tool in tools.definitions:
        blank = dict.fromkeys(tool["parameters"]["properties"], "")
        assert "unknown field" not in tools.call(tool["name"], dict.fromkeys(blank, "x"))
        answer = tools.call(tool["name"], blank)
        assert ("error" in answer) == bool(tool["parameters"]["required"])
    assert len(AgentTools(memory, tools="full").definitions) == 9


def test_a_note_is_saved_found_updated_and_forgotten(memory: Memory) -> None:
    tools = AgentTools(memory)
    first = id_in(tools.call("remember", {"text": "Staging runs on Heroku"}))
    assert id_in(tools.call("remember", {"text": "Staging runs on Heroku"})) == first
    assert re.search(r"Heroku.*your own", tools.call("recall", {"query": "staging"}))
    assert "your own" not in AgentTools(memory, actor="agent:other").call("recall", {"query": "staging"})
    second = id_in(tools.call("update", {"id": f"[{first}]", "text": "Staging runs on Fly"}))
    assert "Heroku" not in tools.call("recall", {"query": "staging"})
    assert second in tools.call("update", {"id": first, "text": "Staging is gone"})
    assert "still true" in tools.call("update", {"id": second})
    assert "Forgotten" in tools.call("forget", {"id": second})
    assert "Staging" not in tools.call("recall", {"query": "staging"})
    assert memory.inbox().total == 0


def test_may_change_is_settled_with_forget(memory: Memory) -> None:
    tools = AgentTools(memory)
    old = id_in(tools.call("remember", {"text": "The cache is in Redis"}))
    memory.ingest([{"role": "user", "content": "The cache is in Memcached now, note that"}])
    answer = tools.call("remember", {"text": "The cache is in Memcached now"})
    assert re.findall(r"^\[(\S+)\]", answer, re.MULTILINE) == [old]
    assert tools.call("forget", {"id": old}) == "Forgotten. No recall will show it."
    assert "Redis" not in tools.call("recall", {"query": "cache"})
    assert 'Memcached now, note that"' in tools.call("forget", {"id": id_in(answer)})


def test_a_citation_is_taken_as_a_model_writes_it(memory: Memory, tmp_path: Path) -> None:
    tools = AgentTools(memory)
    for number, source in enumerate(["app.toml", "file:./app.toml:1", f"{tmp_path}/app.toml", "app.toml#L1-L2"]):
        saved = id_in(tools.call("remember", {"text": f"Port note {number}", "source": source, "quote": "port = 80"}))
        assert memory.inspect(saved).record.source == "file:app.toml"
    assert "does not exist" in tools.call("remember", {"text": "x", "source": "src/none.ts", "quote": "x"})
    assert "Saved" in tools.call("remember", {"text": "Ana is on call", "source": "user", "quote": "Ana is"})
    (tmp_path / "app.toml").write_text("port = 90\n")
    assert "give a `quote`" in tools.call("update", {"id": saved})
    new = id_in(tools.call("update", {"id": saved, "text": "The port is 90", "quote": "port = 90"}))
    assert memory.inspect(new).citation is not None


def test_what_is_not_its_own_awaits_a_person_and_says_so(memory: Memory) -> None:
    tools = AgentTools(memory)
    rule = memory.remember("Never push to main", kind="instruction").id
    turn = memory.ingest([{"role": "user", "content": "My manager is leaving"}]).episodes[0]
    for id in rule, turn:
        assert "until they approve" in tools.call("forget", {"id": id})
    assert tools.call("recall", {"query": "manager"}).count("its removal awaits") == 2
    assert "until the user approves" in tools.call("remember", {"text": "Use tabs", "kind": "rule"})
    assert "in force already" in tools.call("remember", {"text": "Never push to main", "kind": "rule"})
    ana = memory.view("person:ana")
    for item in ana.inbox().items:
        ana.reject(item.ids[0])
    assert not re.search("removal|tabs", tools.call("recall", {"query": "manager"}))
    assert "`list`" not in tools.call("forget", {"id": "none"})


def test_where_did_we_leave_off(memory: Memory) -> None:
    tools = AgentTools(memory)
    done, _ = (id_in(tools.call("task", {"text": text})) for text in ("Fix the cart", "Add refunds"))
    tools.call("task", {"id": done, "done": True})
    turns = [{"role": "user", "content": "Ship it"}, {"role": "assistant", "content": "Shipped to staging."}]
    memory.ingest(turns, thread="past")
    memory.ingest([{"role": "assistant", "content": "Imported late.", "timestamp": "2020-01-01"}], thread="old")
    memory.ingest([{"role": "user", "content": "Hello again"}], thread="now")
    for args in {}, {"query": "Where did we leave off?"}:
        answer = tools.call("recall", args)
        assert re.search(r"Add refunds.*Ship it.*Shipped to staging", answer, re.DOTALL)
        assert "Fix the cart" not in answer
    assert "Add refunds" in tools.call("task")


def test_the_nine_tools_take_blanks_and_tell_of_what_waits() -> None:
    tools = AgentTools(Memory.open())
    saved = json.loads(tools.call("remember", {"text": "The user owns a canoe", "source": "", "replaces": [""]}))
    assert saved["effect"] == "proposed"
    assert "1 matching record" in tools.call("recall", {"query": "canoe", "valid_at": " ", "scopes": []})
    assert "matching" not in tools.call("recall", {"query": "bicycle"})
    tools.call("remember", {"subject": "van", "attribute": "bay", "value": 4, "source": "ana"})
    conflict = tools.call("remember", {"subject": "van", "attribute": "bay", "value": 5, "source": "omar"})
    assert "no tool `resolve`: ask for it with `propose`" in conflict
