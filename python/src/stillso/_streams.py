"""The lines and files of an import or an export."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import IO

from ._errors import StillsoError
from ._stores.sqlite import SqliteStore

Line = str | bytes
Path = str | os.PathLike[str]
Progress = Callable[[int], object]

_CHUNK_BYTES = 1 << 20


def _encoded(line: Line) -> bytes:
    if not isinstance(line, Line):
        raise StillsoError("invalid", f"a line is text or bytes, not a {type(line).__name__}", "lines")
    data = line.encode(errors="surrogatepass") if isinstance(line, str) else line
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


def file_chunks(path: Path) -> Iterator[bytes]:
    with _reported(path), open(path, "rb") as file:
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


@contextmanager
def replacing(path: Path, store: object) -> Iterator[IO[bytes]]:
    """Gives a file that takes the place of `path` once it is whole, so that a failed export spoils no earlier one."""
    with _reported(path):
        if isinstance(store, SqliteStore) and os.path.exists(path) and os.path.samefile(path, store._file.path):
            raise StillsoError("invalid", "that is the store's own file", "path", "name another, such as memory.jsonl")
        descriptor, draft = tempfile.mkstemp(".part", ".stillso-", os.path.dirname(os.path.abspath(path)))
        try:
            with open(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            os.replace(draft, path)
        except BaseException:
            os.unlink(draft)
            raise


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
