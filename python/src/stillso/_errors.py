"""The error that callers see, and the one that a store raises to describe its fault."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from ._generated.types import ErrorCode


class StillsoError(Exception):
    """A failed call. It changed nothing.

    Attributes:
        code: Why it failed. Programs may branch on it.
        message: The cause, in words.
        path: The field at fault, such as ``records[1].valid_from``.
        help: What to do about it.
    """

    __module__ = "stillso"

    def __init__(self, code: ErrorCode, message: str, path: str | None = None, help: str | None = None) -> None:
        super().__init__(code, message, path, help)
        self.code = code
        self.message = message
        self.path = path
        self.help = help

    def __str__(self) -> str:
        place = f"{self.path}: " if self.path else ""
        advice = f" ({self.help})" if self.help else ""
        return f"{place}{self.message}{advice}"


class StoreError(Exception):
    """What a store raises to say which kind of fault it met. Any other exception counts as a lasting `storage` fault.

    Attributes:
        code: The code of the `StillsoError` that the caller gets.
        retry: Whether the fault may pass, as a lost connection does. The engine then tries again for a while.
    """

    __module__ = "stillso"

    def __init__(
        self,
        message: str,
        code: Literal["storage", "corrupt", "newer_format", "closed"] = "storage",
        retry: bool = False,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.retry = retry


def closed() -> StillsoError:
    return StillsoError("closed", "this memory was closed", help="open it again")
