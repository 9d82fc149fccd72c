"""How a LangGraph item is kept as a record. The npm package keeps it the same way, so each reads the other's.

An item is a fact from the source ``langgraph``. Its namespace is the scope, its key the subject, and its exact value
is JSON text in the metadata.
"""

import json
import math
import operator
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from langgraph.store.base import MatchCondition, PutOp, SearchItem, get_text_at_path

from ._errors import StillsoError

Record = dict[str, Any]

SOURCE = "langgraph"
ATTRIBUTE = "value"

_UNFIT_IN_LABEL = re.compile(r"[%/\s\x00-\x1f\x7f-\x9f]")
# Subjects match in any letter case and Unicode form, and keys do not.
_UNFIT_IN_SUBJECT = re.compile(r"[^a-z0-9._:/@-]")
_VALUE_CHARACTERS = 1000
_TEXT_CHARACTERS = 60_000
_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def _escaped(unfit: re.Pattern[str], text: str) -> str:
    return unfit.sub(lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), text)


def scope_of(root: str | None, namespace: Sequence[str]) -> str:
    return "/".join([*([root] if root else []), *(_escaped(_UNFIT_IN_LABEL, label) for label in namespace)])


def namespace_of(root: str | None, record: Record) -> tuple[str, ...]:
    return tuple(map(unquote, record["scope"].split("/")[root.count("/") + 1 if root else 0 :]))


def subject_of(key: str) -> str:
    return _escaped(_UNFIT_IN_SUBJECT, key) or "%"


def is_item(record: Record) -> bool:
    return record.get("source") == SOURCE and isinstance(record.get("metadata"), dict) and SOURCE in record["metadata"]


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
    created = {"created_at": _created_at(standing[0])} if standing else {}
    text = "\n".join([f"{put.key}:", *lines])
    return {
        "scope": scope_of(root, put.namespace),
        "subject": subject_of(put.key),
        "attribute": ATTRIBUTE,
        # A value is searched too, so it must hold no field that the put left out of the index.
        "value": (exact if put.index is None else text)[:_VALUE_CHARACTERS],
        "text": text[:_TEXT_CHARACTERS],
        "source": SOURCE,
        # So an item is stale only when its successor was erased or expired, and then it must not come back.
        "fresh_for": "forever",
        "keep_for": None if put.ttl is None else f"{math.ceil(put.ttl)}m",
        "replaces": [record["id"] for record in standing] or None,
        "metadata": {SOURCE: {"key": put.key, "json": exact, **created}},
    }


def to_item(root: str | None, record: Record) -> SearchItem:
    kept = record["metadata"][SOURCE]
    created, updated = (
        datetime.fromisoformat(f"{at[:-1]}+00:00") for at in (_created_at(record), record["recorded_at"])
    )
    value = json.loads(kept["json"])
    return SearchItem(namespace_of(root, record), kept["key"], value, created, updated, record.get("score"))


def _created_at(record: Record) -> str:
    return str(record["metadata"][SOURCE].get("created_at", record["recorded_at"]))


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
