"""Converts between the typed methods' arguments and results, and the wire form."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import is_dataclass
from datetime import datetime
from functools import cache, partial
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")
Reader = Callable[[Any], Any]


def given(unknown: Mapping[str, object], /, **known: object) -> dict[str, Any]:
    """A method's arguments, without those that were left at `None`."""
    args = {name: value for name, value in known.items() if value is not None}
    args.update(unknown)
    return args


def from_wire(cls: type[T], data: Mapping[str, Any]) -> T:
    """An answer as its typed result."""
    # A frozen dataclass sets its fields one by one, which is slow; an absent field falls back on the class's default.
    result = object.__new__(cls)
    fields = result.__dict__
    fields.update(data)
    for name, read in _readers(cast(type, cls)):
        value = fields.get(name)
        if value is not None:
            fields[name] = read(value)
    return result


def with_typed_results(
    batch: Mapping[str, Any], calls: Sequence[Mapping[str, Any]], answers: Mapping[str, type]
) -> dict[str, Any]:
    """A batch's answer, with each of its results typed as its call's."""
    pairs = zip(calls, batch["results"], strict=True)
    return {**batch, "results": [from_wire(answers[call["op"]], result) for call, result in pairs]}


@cache
def _readers(cls: type) -> list[tuple[str, Reader]]:
    """The fields of a result that are not plain JSON, and how to read each."""
    return [(name, read) for name, hint in get_type_hints(cls).items() if (read := _reader(hint))]


def _reader(hint: Any) -> Reader | None:
    if hint is datetime:
        return _read_time
    if isinstance(hint, type) and is_dataclass(hint):
        return partial(from_wire, hint)
    if get_origin(hint) is UnionType:
        return _reader(get_args(hint)[0])
    if get_origin(hint) is list and (read := _reader(get_args(hint)[0])):
        return lambda items: [read(item) for item in items]
    return None


def _read_time(text: str) -> datetime:
    # Python 3.10 does not read the `Z`.
    return datetime.fromisoformat(text[:-1] + "+00:00")
