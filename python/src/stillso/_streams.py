"""The lines and files of an import, an export or a backup."""

import asyncio
import os
import re
import sys
import tempfile
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import IO

from ._errors import StillsoError, StoreError
from ._stores.sqlite import SqliteStore

Line = str | bytes
Path = str | os.PathLike[str]
Progress = Callable[[int], object]

_CHUNK_BYTES = 1 << 20


def _encoded(line: Line) -> bytes:
    if not isinstance(line, Line):
        raise StillsoError("invalid", f"a line is text or bytes, not a {type(line).__name__}", "lines")
    # Half of a surrogate pair has no UTF-8, and becomes U+FFFD as it does in JavaScript.
    data = re.sub("[\ud800-\udfff]", "\ufffd", line).encode() if isinstance(line, str) else line
    return data if data.endswith(b"\n") else data + b"\n"


def line_chunks(lines: Iterable[Line]) -> Iterator[bytes]:
    if isinstance(lines, Line | os.PathLike) or not isinstance(lines, Iterable):
        raise StillsoError("invalid", "expected an iterable of lines", "lines", "for a path, use `import_file`")
    chunk = bytearray()
    for line in lines:
        chunk += _encoded(line)
        if len(chunk) >= _CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


async def async_line_chunks(lines: AsyncIterable[Line]) -> AsyncIterator[bytes]:
    chunk = bytearray()
    async for line in lines:
        chunk += _encoded(line)
        if len(chunk) >= _CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def file_chunks(path: Path, store: object) -> Iterator[bytes]:
    with _reported(path):
        _refuse_own_file(path, store)
        with open(path, "rb") as file:
            yield from iter(partial(file.read, _CHUNK_BYTES), b"")


def name_of(path: Path) -> str:
    """A path as text for the core, though a file's name may hold bytes that are not Unicode."""
    with _reported(path):
        return os.fsencode(path).decode(errors="replace")


def counted(chunks: Iterator[bytes], tell: Progress | None) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if tell:
            tell(size)
        yield chunk


async def async_counted(chunks: AsyncIterator[bytes], tell: Progress | None) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in chunks:
        size += len(chunk)
        if tell:
            tell(size)
        yield chunk


async def off_loop(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Reads a source that may block from a worker thread."""
    while (chunk := await asyncio.to_thread(next, chunks, None)) is not None:
        yield chunk


def back_up(store: object, path: Path) -> None:
    if not isinstance(store, SqliteStore):
        advice = "use `export_file` for each space, or the database's own tool, such as pg_dump"
        raise StillsoError("invalid", "only a SQLite store has a file to back up", help=advice)
    with _drafting(path, store) as draft:
        try:
            store._copy_to(draft)
        except StoreError as error:
            raise StillsoError(error.code, f"no backup was made at {os.fspath(path)}: {error}") from error


@contextmanager
def replacing(path: Path, store: object) -> Iterator[IO[bytes]]:
    """Gives a file that takes the place of `path` once it is whole, so that a failed export spoils no earlier one."""
    with _drafting(path, store) as draft, open(draft, "wb") as file:
        yield file


@contextmanager
def _drafting(path: Path, store: object) -> Iterator[str]:
    """Gives the path of an empty file, and moves that to `path`, durably, if the block ends well."""
    with _reported(path):
        _refuse_own_file(path, store)
        target = os.path.realpath(path)
        if os.path.exists(target) and not os.path.isfile(target) and not os.path.isdir(target):
            raise StillsoError("invalid", f"{os.fspath(path)} is not a plain file", "path", "name a file")
        # SQLite would apply that WAL to the new file.
        if os.path.exists(f"{target}-wal"):
            message = f"{os.fspath(path)} is a database that is open, or was not closed: it has a -wal file"
            raise StillsoError("invalid", message, "path", "close it, or name another file")
        descriptor, draft = tempfile.mkstemp(".part", ".stillso-", os.path.dirname(target))
        os.close(descriptor)
        try:
            yield draft
            _flush(draft, os.O_RDWR)
            os.replace(draft, target)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(draft)
        # Not every system can open a folder.
        with suppress(OSError):
            _flush(os.path.dirname(target), os.O_RDONLY)


def _flush(path: str, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":
            import fcntl

            # There, fsync leaves the data in the drive's cache. Some file systems can do no more.
            with suppress(OSError):
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


def _refuse_own_file(path: Path, store: object) -> None:
    if not isinstance(store, SqliteStore) or not os.path.exists(path):
        return
    for suffix in "", "-wal", "-shm":
        own = store._file.real_path + suffix
        if os.path.exists(own) and os.path.samefile(path, own):
            raise StillsoError("invalid", "that is the store's own file", "path", "name another")


@asynccontextmanager
async def replacing_async(path: Path, store: object) -> AsyncIterator[IO[bytes]]:
    manager = replacing(path, store)
    file = await asyncio.to_thread(manager.__enter__)
    try:
        yield file
    except BaseException as error:
        await asyncio.to_thread(manager.__exit__, type(error), error, error.__traceback__)
        raise
    await asyncio.to_thread(manager.__exit__, None, None, None)


def write_lines(file: IO[bytes], lines: list[str]) -> None:
    file.writelines(f"{line}\n".encode() for line in lines)


@contextmanager
def _reported(path: Path) -> Iterator[None]:
    if not isinstance(path, str | os.PathLike):
        raise StillsoError("invalid", f"expected a path, not a {type(path).__name__}", "path")
    try:
        yield
    except OSError as error:
        raise StillsoError("storage", f"{os.fspath(path)}: {error.strerror}", "path") from error
