"""What the SDKs' messages carry beside their words does not stop `ingest`."""

import io
from dataclasses import dataclass
from decimal import Decimal
from pathlib import PurePosixPath

import numpy
import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from openai.types.chat import ChatCompletionMessage

from stillso import AsyncMemory, Memory
from support import all_records, refused

PNG = b"\x89PNG\r\n\x1a\n\xff\x00"


@dataclass
class Turn:
    role: str
    content: str


def with_image(image):
    return [{"type": "text", "text": "the words"}, {"type": "image", "data": image}]


MESSAGES = {
    "bytes": {"role": "user", "content": with_image(PNG)},
    "bytes as a part": {"role": "user", "parts": ["the words", PNG]},
    "a tool's bytes": {"role": "user", "content": ["the words", {"type": "tool_result", "content": PNG}]},
    "an open file": {"role": "user", "content": with_image(io.BytesIO(PNG))},
    "pixels": {"role": "user", "content": with_image(numpy.zeros((2, 2)))},
    "Gemini's bytes": {"role": "user", "parts": [{"text": "the words"}, {"inline_data": {"data": bytearray(PNG)}}]},
    "LangChain's bytes": HumanMessage(with_image(PNG)),
    "an artifact of bytes": ToolMessage("the words", tool_call_id="1", artifact=PNG),
    "an artifact of any kind": ToolMessage("the words", tool_call_id="1", artifact={"frame": object()}),
    "odd metadata": AIMessage("the words", response_metadata={"logprob": float("-inf"), "seed": 2**64, (1, 2): {3}}),
    "OpenAI's": ChatCompletionMessage(role="assistant", content="the words"),
    "a dataclass": Turn("user", "the words"),
}


@pytest.mark.parametrize("message", MESSAGES.values(), ids=MESSAGES)
def test_the_words_are_stored_once_and_nothing_else(message):
    memory = Memory.open()
    memory.ingest([message], thread="t")
    memory.call("ingest", {"messages": [message], "thread": "t"})
    assert [record.text for record in all_records(memory)] == ["the words"]


@pytest.mark.anyio
async def test_a_tools_own_data_keeps_what_can_be_written_as_text():
    result = {"price": Decimal("1.10"), "file": PurePosixPath("a/b.png"), "image": PNG, "tags": {"b", "a"}}
    async with AsyncMemory.open() as memory:
        await memory.ingest([{"role": "tool", "content": result}])
        [record] = (await memory.list()).records
    assert all(part in record.text for part in ('"1.10"', '"a/b.png"', '["a","b"]'))


@pytest.mark.parametrize("message", [object(), b"words", {"role": "user", "content": b"words"}])
def test_what_stands_in_place_of_the_words_is_still_refused(message):
    with refused("invalid", r"messages\[0\].*JSON cannot hold"):
        Memory.open().ingest([message])
