"""What `ingest` and `import` read of each SDK's messages, and how they know a turn again."""

import hashlib
import json
import struct

import pytest

from scripted import Scripted, assistant, claim, texts, user
from stillso import Memory
from support import Clock, refused

IMAGE = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}
WORDS = {"type": "text", "text": "18 degrees"}


@pytest.fixture
def memory():
    with Memory.open(clock=Clock("2026-03-18")) as memory:
        yield memory


def stored(memory):
    return [(each.writer, each.text) for each in memory.list().records]


def tool(*parts):
    return {"role": "tool", "content": list(parts)}


RESULTS = {
    "anthropic": user([{"type": "tool_result", "tool_use_id": "1", "content": "18 degrees"}]),
    "anthropic, blocks": user([{"type": "tool_result", "tool_use_id": "1", "content": [WORDS, IMAGE]}]),
    "ai sdk": tool({"type": "tool-result", "toolCallId": "1", "output": {"type": "text", "value": "18 degrees"}}),
    "ai sdk, content": tool({"type": "tool-result", "output": {"type": "content", "value": [WORDS, IMAGE]}}),
    "ai sdk 4": tool({"type": "tool-result", "toolCallId": "1", "result": "18 degrees"}),
    "ai sdk, ui": {"role": "assistant", "parts": [{"type": "tool-weather", "input": {}, "output": "18 degrees"}]},
    "responses": {"type": "function_call_output", "call_id": "1", "output": "18 degrees"},
    "responses, parts": {"type": "function_call_output", "output": [{"type": "input_text", "text": "18 degrees"}]},
    "agents sdk": {"type": "function_call_result", "callId": "1", "name": "weather", "output": WORDS},
    "bedrock": user([{"toolResult": {"toolUseId": "1", "content": [{"text": "18 degrees"}]}}]),
    "langchain": {"type": "tool", "content": [WORDS, IMAGE], "tool_call_id": "1"},
}
DATA = {
    "ai sdk": tool({"type": "tool-result", "output": {"type": "json", "value": {"degrees": 18}}}),
    "gemini": {"role": "user", "parts": [{"functionResponse": {"name": "weather", "response": {"degrees": 18}}}]},
    "langchain": {"type": "tool", "content": [{"type": "json", "json": {"degrees": 18}}]},
}


@pytest.mark.parametrize(
    ("message", "text"),
    [*((each, "18 degrees") for each in RESULTS.values()), *((each, '{"degrees":18}') for each in DATA.values())],
    ids=[*RESULTS, *(f"{name}, data" for name in DATA)],
)
def test_a_result_is_the_tools_and_never_a_persons(memory, message, text):
    call = {"type": "function_call", "name": "weather", "arguments": "{}"}
    for _ in range(2):
        memory.ingest([user("How warm is it?"), call, message])
    assert stored(memory) == [("person:user", "How warm is it?"), ("agent:tool", text)]


def test_words_beside_a_result_stay_the_users(memory):
    memory.ingest([user([{"type": "tool_result", "content": "18 degrees"}, {"type": "text", "text": "And at night?"}])])
    assert stored(memory) == [("agent:tool", "18 degrees"), ("person:user", "And at night?")]


@pytest.mark.parametrize(
    "message",
    [
        {"type": "constructor", "id": ["langchain_core", "HumanMessage"], "kwargs": {"content_blocks": [WORDS]}},
        {"type": "human", "data": {"content_blocks": [WORDS, IMAGE]}},
        {"role": "user", "contentBlocks": [WORDS]},
    ],
)
def test_content_blocks_are_read(memory, message):
    memory.ingest([message])
    memory.import_lines([json.dumps(message)], scope="imported")
    assert texts(memory, "episode") == ["18 degrees"] * 2


@pytest.mark.parametrize(
    "log",
    [
        [{"type": "event", "payload": {"said": "hello"}}],
        [{"type": "note", "content": "hello"}],
        [{"type": "user", "utterance": "hello"}],
        [{"from": "human", "body": "hello"}],
        [{"role": "user", "parts": [{"kind": "speech", "words": "hello"}]}],
    ],
)
def test_a_log_of_an_unknown_format_is_refused_as_such(memory, log):
    for read in memory.ingest, lambda log: memory.import_lines([json.dumps(log)]):
        with refused("invalid") as caught:
            read(log)
        assert "unknown format" in caught.value.message


def test_messages_that_are_known_to_hold_no_words_are_skipped(memory):
    done = memory.ingest([user([IMAGE]), {"type": "reasoning", "summary": []}, assistant([{"type": "tool_use"}])])
    assert (done.episodes, done.skipped) == ([], 3)


@pytest.mark.parametrize("say", [user, assistant])
@pytest.mark.parametrize(
    "text",
    [
        "What does <warnings>false</warnings> mean in pom.xml?",
        "<issueManagement>\n  <system>GitHub</system>\n</issueManagement>",
        "List it as\n<evidence>\n- [x] the receipt\n</evidence>",
        "The model writes <think> and then </think> around its <reasoning>steps</reasoning>.",
        "It closes with `</think>`.",
        "```xml\n<thinking>an example</thinking>\n```",
    ],
)
def test_talk_of_tags_is_stored_whole(memory, say, text):
    memory.ingest([say(text)])
    assert texts(memory, "episode") == [text]


@pytest.mark.parametrize(
    "text", ["<think>hm</think>Hi", "hm\n</think>\n\nHi", "Hi<system-reminder>x</system-reminder>"]
)
def test_reasoning_and_reminders_are_cut(memory, text):
    memory.ingest([assistant(text), assistant("<think>cut short")])
    assert texts(memory, "episode") == ["Hi"]


def test_a_bundle_is_cut_with_its_warnings(memory):
    memory.remember("Be brief", kind="instruction")
    memory.remember_many([{"subject": "gate", "attribute": "state", "value": each} for each in ("open", "shut")])
    bundle = memory.recall("gate").text
    assert "<warnings>" in bundle
    memory.ingest([user(f"{bundle}\nIs it open?")])
    assert texts(memory, "episode") == ["Is it open?"]


def test_half_an_emoji_fails_nothing(memory):
    chat = [user("I will bring lemonade"), assistant("Lovely \ud83c"), assistant("\udf89")]
    assert [len(memory.ingest(chat).episodes) for _ in range(2)] == [2, 0]
    memory.remember("Party \ud83c", metadata={"cut \ud83c": "\udf89 here"})
    memory.import_lines([json.dumps({"text": "Escaped \ud83c"}), '{"text": "Raw \ud83c"}'])
    assert texts(memory, "fact") == ["Party \ufffd", "Escaped \ufffd", "Raw \ufffd"]
    assert memory.recall("lemonade \ud83c").evidence
    with refused("invalid"):
        memory.view(scopes=["users/ann\ud83c"])


def test_a_prompt_asks_for_json_and_remarks_around_it_do_no_harm(memory):
    answer = json.dumps({"records": [claim("I live in Paris", "city", "Paris")]})
    model = Scripted(f"As {{asked}}:\n{answer}\nI left out {{nothing}}.")
    memory.ingest([user("I live in Paris")], model=model)
    assert memory.check("user", "city").value == "Paris"
    assert "JSON" in model.prompts[0]


def bare_id(role, text):
    """The id under which the first release stored a turn of Ann's."""
    parts = map(str.encode, ["users/ann", "", role, role, "", "", text])
    digest = hashlib.sha256(b"".join(struct.pack("<Q", len(part)) + part for part in parts)).digest()
    return "".join(
        "0123456789abcdefghijklmnopqrstuv"[int.from_bytes(digest[:8], "big") >> 5 * n & 31] for n in range(12)
    )


def store_with_bare_ids(memory, chat):
    for role, text in ((each["role"], each["content"]) for each in chat):
        memory.remember(text, id=bare_id(role, text), kind="episode", source=role, scope="users/ann")


def test_an_old_history_is_known_although_more_of_it_is_read_now(memory):
    chat = [user("How warm?"), assistant("Mild"), user("ok"), assistant("Bye")]
    store_with_bare_ids(memory, chat)
    memory.erase(ids=[bare_id("user", "ok")])
    resent = [chat[0], RESULTS["anthropic"], RESULTS["responses"] | {"call_id": "2"}, *chat[1:]]
    assert [len(memory.ingest(resent, scope="users/ann").episodes) for _ in range(2)] == [2, 0]


@pytest.mark.parametrize("old", [False, True])
def test_an_agent_cannot_test_a_guess_at_a_turn(memory, old):
    if old:
        store_with_bare_ids(memory, [user("I am pregnant")])
    else:
        memory.ingest([user("I am pregnant")], scope="users/ann")
    agent, prefix = memory.view("agent:bot", ["users/bob"]), "" if old else "c."
    assert memory.list().records[0].id == prefix + bare_id("user", "I am pregnant")
    for guess in "I am pregnant", "I am not pregnant":
        with refused("invalid"):
            agent.remember("x", id=prefix + bare_id("user", guess))
        with refused("invalid"):
            agent.import_lines([json.dumps({"text": "x", "id": prefix + bare_id("user", guess)})])
    assert agent.remember("x", id="0123456789ab").id == "0123456789ab"


def test_an_agent_in_the_same_scope_neither_finds_nor_forestalls_a_turn(memory):
    memory.ingest([user("I am pregnant")], sensitive=True)
    agent = memory.view("agent:bot")
    for text in "I am pregnant", "Cancel my order":
        assert [len(agent.ingest([user(text)]).episodes) for _ in range(2)] == [1, 0]
    memory.ingest([user("Cancel my order")])
    assert stored(memory)[-1] == ("person:user", "Cancel my order")


def test_a_memory_of_mem0_holds_through_its_expiration_date(memory):
    page = {"next": "https://api.example/?page=2", "results": [{"memory": "On trial", "expiration_date": "2026-03-18"}]}
    assert "other pages" in memory.import_lines([json.dumps(page)]).notes[0]
    assert memory.list().records[0].valid_to.date().isoformat() == "2026-03-19"
    assert memory.import_lines([json.dumps(page | {"next": None})]).notes == []
