"""Reads what records cite. The core decides whether a quote is still there."""

import os
import re
import stat
from collections.abc import Awaitable
from typing import Protocol

from ._errors import StillsoError

__all__ = ["AsyncSources", "FileSources", "Sources"]

_SOURCE_BYTES = 4 << 20
# To close one of SQLite's files would drop this process's locks on it, so none is opened.
_DATABASE = re.compile(r"\.(db|sqlite3?)$|-(wal|shm)$", re.IGNORECASE)
# A named pipe must not make a read wait, and a link that has just taken a file's place must not be followed.
_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)


class Sources(Protocol):
    """Reads what records cite, so that their quotes can be checked."""

    @property
    def prefix(self) -> str:
        """It reads each `source` that starts with this, such as ``file:`` or ``https://wiki.example.com/``."""

    def read(self, source: str, /) -> str | bytes | None:
        """Returns the text of a source as it is now, or None if it is gone. It raises if it cannot tell."""


class AsyncSources(Protocol):
    """`Sources` whose `read` is a coroutine, for `AsyncMemory`."""

    @property
    def prefix(self) -> str: ...

    def read(self, source: str, /) -> Awaitable[str | bytes | None]: ...


class FileSources:
    """The files in one folder and below it, which records cite as ``file:PATH``. Nothing outside it is read."""

    prefix = "file:"

    def __init__(self, root: str | os.PathLike[str]) -> None:
        if not isinstance(root, str | os.PathLike) or not os.path.isdir(os.path.expanduser(root)):
            raise StillsoError("invalid", f"{root} is not a folder", "root", "name the folder of the cited files")
        self.root = os.path.realpath(os.path.expanduser(root))
        """The folder, with its links resolved."""
        self._inside = os.path.join(self.root, "")

    def read(self, source: str) -> bytes | None:
        """Returns the bytes of the file that `source` names, or None. It raises for one that may not be read."""
        path = os.path.realpath(os.path.join(self.root, source.removeprefix(self.prefix)))
        if not os.path.join(path, "").startswith(self._inside):
            raise ValueError("it lies outside the root")
        if _DATABASE.search(path):
            raise ValueError("it is a database")
        try:
            descriptor = os.open(path, _FLAGS)
        except (FileNotFoundError, NotADirectoryError):
            return None
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise ValueError("it is not a plain file")
            if status.st_size > _SOURCE_BYTES:
                raise ValueError(f"it is over the limit of {_SOURCE_BYTES} bytes")
            with open(descriptor, "rb", buffering=0, closefd=False) as file:
                return file.readall()
        finally:
            os.close(descriptor)

    def path_of(self, file: str) -> str | None:
        """Returns the path by which records cite a file, or None if it is not in the root."""
        path = os.path.realpath(os.path.expanduser(file))
        return path.removeprefix(self._inside).replace(os.sep, "/") if path.startswith(self._inside) else None
