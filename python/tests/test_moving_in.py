"""The data exports of ChatGPT and Claude, and Letta's agent files."""

import json
from typing import Any

import pytest

from stillso import Memory, StillsoError


def texts(content: object, format: str) -> list[str]:
    memory, lines = Memory.open(), json.dumps(content, indent=1).split("\n")
    assert memory.import_lines(lines).format == format
    assert memory.import_lines(lines).added == 0
    return [record.text for record in memory.list().records]


def node(parent: str | None, role: str, *parts: object, **more: Any) -> dict[str, Any]:
    message = {"author": {"role": role}, "content": {"content_type": "text", "parts": parts}, **more}
    return {"parent": parent, "message": message}


def test_chatgpt_gives_the_branch_that_the_user_last_saw_oldest_chat_first() -> None:
    about = {"content_type": "user_editable_context", "user_profile": "About the user:\n```I keep bees.```"}
    mapping = {
        "root": {"parent": None, "message": None},
        "about": node("root", "user", content=about),
        "typo": node("about", "user", "I grow quints"),
        "edit": node("about", "user", {"content_type": "image_asset_pointer"}, "I grow quinces"),
        "search": node("edit", "assistant", "search(quince)", recipient="web"),
        "result": node("search", "tool", "A page on quinces"),
        "reply": node("result", "assistant", "Make jelly.\ue200cite\ue202turn0search1\ue201"),
    }
    newer = {"title": "Fruit", "create_time": 1717000000.5, "mapping": mapping, "current_node": "reply"}
    older = {"title": None, "create_time": 1616000000, "mapping": {"a": node("a", "user", "Hello")}}
    assert texts([newer, older], "chatgpt") == ["I keep bees.", "Hello", "I grow quinces", "Make jelly."]


def test_claude_gives_its_chats_and_its_memories() -> None:
    parts = [{"type": "thinking", "thinking": "Hmm"}, {"type": "text", "text": "Make jelly."}]
    messages = [
        {"uuid": "1", "sender": "human", "text": "I grow quinces", "created_at": "2024-05-01T10:00:00.123456Z"},
        {"uuid": "2", "sender": "assistant", "text": "Hmm Make jelly.", "content": parts},
    ]
    chats = [{"uuid": "a", "chat_messages": messages}, {"uuid": "b", "chat_messages": []}]
    assert texts(chats, "claude") == ["I grow quinces", "Make jelly."]
    memories = [{"conversations_memory": "**Work**\n\nAda is a vet. She keeps bees.", "project_memories": {}}]
    assert texts(memories, "claude") == ["Ada is a vet.", "She keeps bees."]


def test_letta_gives_its_blocks_and_what_was_said_in_either_layout() -> None:
    blocks = [{"label": "human", "value": "Name: Ada\nAge: ?"}, {"label": "persona", "value": "I am Sam."}]
    sent = {"function": {"name": "send_message", "arguments": '{"message": "Hello, Ada"}'}}
    messages = [
        {"role": "system", "content": [{"type": "text", "text": "Be helpful."}]},
        {"role": "user", "content": [{"type": "text", "text": '{"type": "login"}'}]},
        {"role": "user", "content": [{"type": "text", "text": '{"type": "user_message", "message": "Hi"}'}]},
        {"role": "assistant", "content": [{"type": "text", "text": "She greets me."}], "tool_calls": [sent]},
    ]
    wanted = ["Name: Ada", "I am Sam.", "Hi", "Hello, Ada"]
    assert texts({"agents": [{"name": "sam", "messages": messages}], "blocks": blocks}, "letta") == wanted
    assert texts(json.dumps({"core_memory": blocks, "messages": messages}), "letta") == wanted


def test_a_role_is_read_in_any_case_and_an_unknown_one_is_refused() -> None:
    assert texts([{"chat_messages": [{"sender": " Human", "text": "Hi"}]}], "claude") == ["Hi"]
    with pytest.raises(StillsoError, match="unknown role"):
        texts([{"chat_messages": [{"sender": "humam", "text": "Hi"}]}], "claude")


def test_a_zip_archive_is_named_as_the_cause() -> None:
    with pytest.raises(StillsoError, match="zip archive"):
        Memory.open().import_lines([b"PK\x03\x04\xff"])
