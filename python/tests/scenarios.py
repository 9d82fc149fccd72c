"""Reads the conformance scenarios, and matches answers against their patterns. tests/README.md gives the format."""

import json
from dataclasses import fields, is_dataclass
from datetime import datetime

from support import ROOT


def load():
    """Yields each scenario's file, name and steps."""
    for file in sorted((ROOT / "tests/scenarios").glob("*.jsonl")):
        found = []
        for number, line in enumerate(file.read_text("utf-8").split("\n"), 1):
            if not line:
                continue
            step = json.loads(line)
            if "scenario" in step:
                found.append((file.stem, step["scenario"], []))
            else:
                found[-1][2].append({**step, "where": f"{file.name}:{number}"})
        yield from found


def fill(value, kept):
    if isinstance(value, list):
        return [fill(item, kept) for item in value]
    if not isinstance(value, dict):
        return value
    if "$from" in value:
        found = kept
        for part in value["$from"].split("."):
            found = found[int(part) if isinstance(found, list) else part]
        return found
    if "$repeat" in value:
        what, times = value["$repeat"]
        return fill(what, kept) * times
    return {name: fill(inner, kept) for name, inner in value.items()}


def matches(want, got):
    if isinstance(want, dict):
        return all(_passes(name, inner, got) for name, inner in want.items())
    if isinstance(want, list):
        return isinstance(got, list) and len(want) == len(got) and all(map(matches, want, got))
    return want == got and isinstance(want, bool) == isinstance(got, bool)


def _passes(name, want, got):
    def present(pattern):
        return pattern in got if isinstance(got, str) else any(matches(pattern, item) for item in got)

    match name, got:
        case "$min", int() | float():
            return got >= want
        case "$max", int() | float():
            return got <= want
        case "$has", list() | str():
            return all(map(present, want))
        case "$lacks", list() | str():
            return not any(map(present, want))
        case "$set", list():
            return len(want) == len(got) and all(map(present, want))
    return isinstance(got, dict) and not name.startswith("$") and matches(want, got.get(name))


def to_wire(result):
    """A typed result in the wire form again."""
    if is_dataclass(result):
        declared = {field.name for field in fields(result)}
        assert set(vars(result)) <= declared, "the answer has a field that its type lacks"
        return {name: to_wire(getattr(result, name)) for name in declared}
    if isinstance(result, list):
        return [to_wire(item) for item in result]
    if isinstance(result, datetime):
        return result.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return result
