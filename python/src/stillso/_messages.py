"""Turns the messages of a model's SDK into JSON data, which the core then reads.

Messages carry much that JSON cannot hold and that is not memory, such as an image's bytes or a tool's data frame. That
must not cost the conversation its words, so here it becomes empty text, where any other argument would be refused.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from typing import Any

from ._errors import StillsoError
from ._wire import plain

# Something unreadable here is left for `to_json` to refuse, since it stands where the words should be.
_WORDS = ("content", "parts", "text")
_BYTES = (bytes, bytearray, memoryview)


def plain_messages(messages: object) -> object:
    try:
        if isinstance(messages, list | tuple):
            return [_data(message, has_words=True) for message in messages]
        return messages
    except RecursionError:
        raise StillsoError("invalid", "the messages contain themselves, or nest too deeply", "messages") from None


def _data(value: object, *, has_words: bool) -> object:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, int):
        return value if value.bit_length() <= 63 else str(value)
    if isinstance(value, list):
        return [_data(item, has_words=has_words) for item in value if not isinstance(item, _BYTES)]
    if isinstance(value, dict):
        return _fields(value, has_words=has_words)
    try:
        simpler = _simpler(value)
    except TypeError:
        if has_words:
            return value
        if isinstance(value, _BYTES):
            return ""
        # A path, a URL or a decimal has words of its own. A `repr` may hold an address, which differs in each run.
        return str(value) if type(value).__str__ is not object.__str__ else ""
    return _data(simpler, has_words=has_words)


def _fields(given: dict[object, object], *, has_words: bool) -> dict[object, object]:
    # A tool may return anything, such as a screenshot.
    is_from_tool = "tool" in f"{given.get('role')} {given.get('type')}"
    kept: dict[object, object] = {}
    for key, item in given.items():
        # LangChain keeps here what a tool made for the program, and not for the model.
        if has_words and key == "artifact":
            continue
        name = key if isinstance(key, str | int | float | None) else str(key)
        kept[name] = _data(item, has_words=has_words and key in _WORDS and not is_from_tool)
    return kept


def _simpler(value: Any) -> object:
    if isinstance(value, type | Mapping):
        return plain(value)
    if callable(getattr(value, "model_dump", None)):
        # Pydantic raises errors of several kinds for what it cannot write as JSON.
        with suppress(Exception):
            return value.model_dump(mode="json")
        return value.model_dump()
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return plain(value)
