"""What the generated result types have in common: a readable `repr`, and what a bundle and a check add."""

from __future__ import annotations

from dataclasses import fields
from datetime import datetime
from typing import TYPE_CHECKING, Any, cast

from ._errors import StillsoError

if TYPE_CHECKING:
    from ._generated.types import Bundle, Checked, Values

_WIDTH = 100
_SHOWN_ITEMS = 20
_LEADING = ("id", "status", "effect", "subject", "attribute", "value", "text")


class Result:
    """A typed answer. Its `repr` leaves out empty fields, and breaks into lines when it is long."""

    def __repr__(self) -> str:
        return _show(self, 0)


class Printable(Result):
    def __str__(self) -> str:
        """The bundle's text, so that formatting a bundle into a prompt keeps to its budget and its quoting."""
        return cast("Bundle", self).text


class Requirable(Result):
    def require(self) -> Values:
        """Returns the value, if it is safe to act on.

        Raises:
            StillsoError: `not_found` if the status is `unknown` or `ended`, and `outdated` if a value is in doubt.
        """
        checked = cast("Checked", self)
        if checked.value is not None:
            return checked.value
        absent = checked.status in ("unknown", "ended")
        advice = f"the status is {checked.status}: see `candidates`"
        raise StillsoError("not_found" if absent else "outdated", checked.message, help=advice)


def _show(value: Any, indent: int) -> str:
    if isinstance(value, datetime):
        return f"<{value.isoformat(' ', 'seconds').removesuffix('+00:00').removesuffix(' 00:00:00')} UTC>"
    if isinstance(value, list):
        items = [_show(item, indent + 2) for item in value[:_SHOWN_ITEMS]]
        more = [f"... {len(value) - _SHOWN_ITEMS} more"] if len(value) > _SHOWN_ITEMS else []
        return _enclose("[", items + more, "]", indent)
    if not isinstance(value, Result):
        return repr(value)
    names = [field.name for field in fields(cast(Any, value))]
    names.sort(key=lambda name: _LEADING.index(name) if name in _LEADING else len(_LEADING))
    # That `check` gives no value is the point of its answer, so that one empty field is shown.
    kept = "value" if isinstance(value, Requirable) else None
    shown = [name for name in names if name == kept or getattr(value, name) not in (None, [])]
    items = [f"{name}={_show(getattr(value, name), indent + 2)}" for name in shown]
    return _enclose(f"{type(value).__name__}(", items, ")", indent)


def _enclose(opening: str, items: list[str], closing: str, indent: int) -> str:
    line = opening + ", ".join(items) + closing
    if indent + len(line) <= _WIDTH and "\n" not in line:
        return line
    margin = " " * indent
    return opening + "".join(f"\n{margin}  {item}," for item in items) + f"\n{margin}{closing}"
