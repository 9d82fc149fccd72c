"""`preset`, `options` and `model` of `open`: what they set, and that what is given beside them wins."""

import sys
from typing import Any

import pytest

from stillso import Memory, StillsoError
from stillso.tools import AgentTools


def test_a_preset_sets_options_that_a_call_or_open_can_override() -> None:
    def text(memory: Memory, **arguments: Any) -> str:
        memory.remember("The kettle is blue", id="kettle")
        return memory.recall("kettle", profile=False, **arguments).text

    lean, full = '[kettle] "The kettle is blue"', '- [kettle] fact, current: "The kettle is blue"'
    assert full in text(Memory.open())
    assert lean in text(Memory.open(preset="assistant"))
    assert lean in text(Memory.open(options={"lean": True}))
    assert lean in text(Memory.open(), lean=True)
    assert full in text(Memory.open(preset="assistant"), lean=False)
    assert full in text(Memory.open(preset="assistant", options={"lean": False}))


@pytest.mark.parametrize(
    ("given", "path"),
    [({"preset": "butler"}, "preset"), ({"model": "gpt"}, "model"), ({"embedder": "remote"}, "embedder")],
)
def test_a_bad_option_is_named(given: dict[str, Any], path: str) -> None:
    with pytest.raises(StillsoError) as caught:
        Memory.open(**given)
    assert (caught.value.code, caught.value.path) == ("invalid", path)


def test_the_model_of_open_serves_a_helper_that_is_given_none() -> None:
    memory = Memory.open(model=lambda *_: {"edits": [{"action": "change", "rule": 1, "value": "750"}]})
    memory.remember(subject="orders", attribute="limit", value=500)
    assert memory.draft("The order limit is now 750").id
    assert not memory.draft("The order limit is now 750", model=lambda *_: {"edits": []}).id


def test_the_local_embedder_names_its_missing_extra(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(sys.modules, "fastembed", None)
    with pytest.raises(StillsoError) as caught:
        Memory.open(embedder="local")
    assert "stillso[fastembed]" in str(caught.value.help)


def test_an_assistant_finds_what_it_saved_with_the_tool():
    for preset, is_found in (("assistant", True), (None, False)):
        tools = AgentTools(Memory.open(preset=preset))
        tools.call("remember", {"text": "The user's bicycle is green"})
        assert ("bicycle is green" in tools.call("recall", {"query": "bicycle"})) is is_found


def test_forgetting_where_one_lives_reaches_a_later_move_in_other_words():
    memory = Memory.open(preset="assistant")
    for thread, text in enumerate(["I live in Leeds.", "Just moved to Bristol!", "Please forget where I live"]):
        memory.ingest([{"role": "user", "content": text}], thread=str(thread))
    text = memory.recall("where do I live?").text
    assert "Bristol" not in text
    assert "Leeds" not in text


def test_forgetting_a_city_leaves_where_one_lives():
    memory = Memory.open(preset="assistant")
    for thread, text in enumerate(["Paris was lovely.", "I live in Leeds.", "Please forget Paris"]):
        memory.ingest([{"role": "user", "content": text}], thread=str(thread))
    assert "Leeds" in memory.recall("where do I live?").text
