"""Turns a caller's arguments into the JSON text that the core takes."""

import dataclasses
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from enum import Enum
from numbers import Integral, Real
from uuid import UUID

from ._errors import StillsoError
from ._generated.types import Edit

_MINUTE = timedelta(minutes=1)
_LONG_NUMBER = re.compile(r"[:,\[]-?[0-9]{19}")


def plain(value: object) -> object:
    """Gives the JSON form of a value that `json` does not know, or raises `TypeError`."""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return f"{math.ceil(value / _MINUTE)}m"
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray | memoryview):
        return list(value)
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    # What `draft` returns can be passed on to `propose`.
    if isinstance(value, Edit):
        return dataclasses.asdict(value)
    # The SDKs give their messages, and a model's structured answers, as Pydantic objects.
    if not isinstance(value, type) and callable(dump := getattr(value, "model_dump", None)):
        return dump(mode="json")
    raise TypeError


_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False, default=plain).encode


def to_json(args: object) -> str:
    """Refuses what JSON cannot hold, naming the field. The core judges everything else."""
    try:
        text = _encode(args)
    except RecursionError:
        raise StillsoError("invalid", "the arguments contain themselves, or nest too deeply") from None
    except (TypeError, ValueError) as error:
        raise next(_faults(args, ""), StillsoError("invalid", str(error))) from None
    # The core's parser would round an integer beyond 64 bits before anything could object.
    if _LONG_NUMBER.search(text) and (fault := next(_faults(args, ""), None)):
        raise fault
    return text


def _faults(value: object, path: str) -> Iterator[StillsoError]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _faults(item, f"{path}.{key}" if path else str(key))
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from _faults(item, f"{path}[{index}]")
    elif isinstance(value, float) and not math.isfinite(value):
        yield StillsoError("invalid", f"JSON cannot hold {value}", path or None, "pass a finite number")
    elif isinstance(value, int) and value.bit_length() > 63:
        yield StillsoError("invalid", "this integer would lose digits", path or None, "pass it as a string")
    elif not isinstance(value, str | int | float | None):
        try:
            yield from _faults(plain(value), path)
        except TypeError:
            advice = "pass text, a number, a boolean, a date, a list or a dict"
            yield StillsoError("invalid", f"JSON cannot hold a {type(value).__name__}", path or None, advice)


def name(value: object, path: str) -> str:
    """Checks a name that goes to the core as it is."""
    if isinstance(value, str) and (value.isascii() or not re.search("[\ud800-\udfff]", value)):
        return value
    raise StillsoError("invalid", "expected Unicode text", path)
