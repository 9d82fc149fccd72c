"""Between LangGraph's items and records. `core/engine/src/langgraph.rs` says how an item is kept."""

import json
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from langgraph.store.base import MatchCondition, PutOp, SearchItem, get_text_at_path

from . import _native
from ._errors import StillsoError
from ._wire import to_json

Record = dict[str, Any]

_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def _ask(function: Callable[[str], str], args: Record) -> Record:
    try:
        return dict(json.loads(function(to_json(args))))
    except _native.Refusal as refusal:
        raise StillsoError(*refusal.args) from None


def filters(root: str | None, namespace: Sequence[str], key: str | None = None) -> Record:
    """The filters of `list` for a namespace, or for one item."""
    return _ask(_native.langgraph_filters, {"root": root, "namespace": namespace, "key": key})


def namespace_of(root: str | None, record: Record) -> tuple[str, ...]:
    return tuple(map(unquote, record["scope"].split("/")[root.count("/") + 1 if root else 0 :]))


def is_item(record: Record) -> bool:
    metadata = record.get("metadata")
    return record.get("source") == "langgraph" and isinstance(metadata, dict) and "langgraph" in metadata


def to_record(root: str | None, put: PutOp, standing: list[Record]) -> Record:
    """The arguments of `remember` for a put, given the item's standing records, newest first."""
    try:
        exact = json.dumps(dict(put.value or {}), ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError) as error:
        raise StillsoError("invalid", str(error), "value", "an item's value must be JSON") from None
    value = json.loads(exact)
    if put.index is None:
        lines = list(_leaves("", value))
    else:
        lines = [text for path in put.index or () for text in get_text_at_path(value, path)]
    args = {
        "address": {"root": root, "namespace": put.namespace, "key": put.key},
        "json": exact,
        "lines": lines,
        "has_index": put.index is not None,
        "ttl_minutes": put.ttl,
        "replaces": [record["id"] for record in standing],
        "created_at": _created_at(standing[0]) if standing else None,
    }
    return _ask(_native.langgraph_record, args)


def to_item(root: str | None, record: Record) -> SearchItem:
    kept = record["metadata"]["langgraph"]
    created, updated = (
        datetime.fromisoformat(f"{at[:-1]}+00:00") for at in (_created_at(record), record["recorded_at"])
    )
    value = json.loads(kept["json"])
    return SearchItem(namespace_of(root, record), kept["key"], value, created, updated, record.get("score"))


def _created_at(record: Record) -> str:
    return str(record["metadata"]["langgraph"].get("created_at", record["recorded_at"]))


def _leaves(field: str, value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(name, inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(field, inner)
    elif value is not None:
        yield f"{field}: {value if isinstance(value, str) else json.dumps(value)}"


def passes(value: Any, wanted: Any) -> bool:
    """Whether a value passes a filter: nested subsets, lists item by item, and ``$`` operators."""
    if isinstance(wanted, Mapping):
        if any(name.startswith("$") for name in wanted):
            return all(_compares(value, name, operand) for name, operand in wanted.items())
        return isinstance(value, dict) and all(passes(value.get(name), inner) for name, inner in wanted.items())
    if isinstance(wanted, list | tuple):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(passes, value, wanted))
    return bool(value == wanted)


def _compares(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in _ORDERINGS:
        raise ValueError(f"Unsupported operator: {name}")
    bound = float(operand)
    try:
        return bool(_ORDERINGS[name](float(value), bound))
    except (TypeError, ValueError):
        return False


def fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    part = namespace[:size] if condition.match_type == "prefix" else namespace[len(namespace) - size :]
    return size <= len(namespace) and all(want in ("*", got) for want, got in zip(condition.path, part, strict=True))
