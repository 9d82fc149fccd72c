"""`Memory`: the handle whose calls block."""

from __future__ import annotations

import json
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._call import Call, Model
from ._convert import from_wire, given
from ._generated.operations import Operations
from ._generated.types import (
    ExportArgs,
    Exported,
    FeedEntry,
    ImportArgs,
    Imported,
    KnownAt,
    OptionsArgs,
    Preset,
    SetPolicyArgs,
)
from ._handle import MAY_FORGET, Handle
from ._host import DEFAULT_MEMORY_LIMIT, Clock, Embedder, Host, OnForget
from ._stores.contract import Store
from ._streams import Line, Path, Progress, counted, file_chunks, line_chunks, name_of, replacing, write_lines
from .sources import Sources

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Memory(Handle, Operations):
    """One actor's handle on one space. Threads may share it, and it survives a fork.

    >>> memory = Memory.open()
    >>> _ = memory.remember(subject="payments", attribute="write path", value="B")
    >>> memory.check("payments", "write path").status
    'current'
    """

    @classmethod
    def open(
        cls,
        target: Path | Store | None = None,
        *,
        preset: Preset | None = None,
        model: Model | None = None,
        options: OptionsArgs | None = None,
        on_forget: OnForget | None = None,
        space: str = "default",
        clock: Clock | None = None,
        embedder: Embedder | Literal["local"] | None = None,
        sources: Sources | Sequence[Sources] | None = None,
        defaults: SetPolicyArgs | None = None,
        expect: str | None = None,
        memory_limit: int = DEFAULT_MEMORY_LIMIT,
    ) -> Memory:
        """Opens a store, and returns the handle of the actor ``host``.

        Args:
            target: The path of a SQLite file, a ``postgres://`` URL or a store. With none, memory is kept in RAM.
            preset: Sets `options` and `defaults` for one kind of use. What you give in those wins.
            model: The model of every call that takes one and is given none.
            options: How calls behave when their own arguments do not say.
            on_forget: Told the ids of the records that a user asked to have forgotten, and their space.
            space: The space to open. `space()` reaches the others.
            clock: Returns the present time. By default, the system's clock.
            embedder: Adds search by meaning: ``"local"``, or see `stillso.embedders`.
            sources: Reads what records cite, so that each read checks their quotes; see `stillso.sources`.
            defaults: The policy of new spaces, as the arguments of `set_policy`.
            expect: The `head` of an earlier `report`. A store that no longer holds it was reset or restored.
            memory_limit: The bytes that loaded spaces may take before idle ones are evicted, and a large one lets go
                of what it can fetch again.
        """
        settings = {"preset": preset, "options": options, "defaults": defaults}
        host = Host(
            target, space, clock, embedder, model, sources, on_forget, settings, expect, memory_limit, blocking=True
        )
        memory = cls(host, space, _native.root_handle(), owns_store=True)
        try:
            memory._opening(Call).finish()
        except BaseException:
            host.store.close()
            raise
        return memory

    def close(self) -> None:
        """Closes this handle. The one that `open` returned waits for the calls in flight, and closes the store too."""
        if self._owns_store:
            self._host.threads.wait()
        if self._stop():
            try:
                Call.wait_for_others(self._host)
                for closing in self._closings(Call):
                    closing.finish()
            finally:
                self._host.store.close()

    def __enter__(self) -> Memory:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(self, op: str, args: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Runs an operation by name, taking and returning the wire form."""
        return self._run(op, args) if op in MAY_FORGET else self._start(Call, op, args).finish()

    def subscribe(
        self,
        *,
        since: KnownAt | None = None,
        scopes: Sequence[str] | None = None,
        session: str | None = None,
        poll_seconds: float = 1,
    ) -> Generator[FeedEntry, None, None]:
        """Gives each change after `since`, as `changes` does, and then waits for more, until the handle is closed.

        This process's own writes arrive at once. It looks for those of others every `poll_seconds`.
        """
        args = given({}, since=since, scopes=scopes, session=session)
        return self._subscription(args, poll_seconds).follow(self.call)

    def export_lines(self, **options: Unpack[ExportArgs]) -> Iterator[str]:
        """Streams the whole space as JSON Lines, without the line ends.

        With a `scope`, `subject`, `source` or `actor`, it gives all that `erase` would take for that, in a form to hand
        to the person concerned: see `stillso.types.ExportArgs`.
        """
        call = self._start(Call, "export", options)
        while (effect := call.next())["type"] == "push":
            yield from effect["lines"]

    def export_file(self, path: Path, **options: Unpack[ExportArgs]) -> Exported:
        """Writes what `export_lines` gives to a file, which appears only once it is complete."""
        call = self._start(Call, "export", options)
        with replacing(path, self._host.store) as file:
            while (effect := call.next())["type"] == "push":
                write_lines(file, effect["lines"])
        return from_wire(Exported, json.loads(effect["answer"]))

    def backup(self, path: Path) -> None:
        """Copies the whole SQLite store, with all its spaces, to a file that `open` takes. It may be in use meanwhile.

        An earlier file is replaced only once the copy is complete.
        """
        self._backup(path)

    def import_lines(
        self,
        lines: Iterable[Line],
        *,
        model: Model | None = None,
        on_progress: Progress | None = None,
        **options: Unpack[ImportArgs],
    ) -> Imported:
        """Reads an export, a rule table, a chat log or another memory's records into this space: all, or nothing.

        Args:
            lines: Text or bytes, one line each.
            model: Extracts facts and preferences from a chat log.
            on_progress: Called with the number of bytes that have been read so far.
            options: Such as `dry_run`, `format` and `scope`: see `stillso.types.ImportArgs`.
        """
        chunks = counted(line_chunks(lines), on_progress)
        return from_wire(Imported, self._run("import", options, model=model, chunks=chunks))

    def import_file(
        self,
        path: Path,
        *,
        model: Model | None = None,
        on_progress: Progress | None = None,
        **options: Unpack[ImportArgs],
    ) -> Imported:
        """As `import_lines`, from a file."""
        args = {"file_name": self._host.cited_name(name_of(path)), **options}
        chunks = counted(file_chunks(path, self._host.store), on_progress)
        return from_wire(Imported, self._run("import", args, model=model, chunks=chunks))

    def _run(
        self,
        op: str,
        args: Mapping[str, Any] | None,
        *,
        model: Model | None = None,
        chunks: Iterator[bytes] | None = None,
    ) -> dict[str, Any]:
        """Runs an operation that needs the caller's model or input."""

        def finish() -> dict[str, Any]:
            return self._start(Call, op, args, model).finish(chunks)

        answer = self._host.threads.run(self._space, finish) if op == "resume" else finish()
        if root := self._resumer(op, args, answer):
            self._host.threads.start(self._space, lambda: root._tell(root._start(Call, "resume", None, model).finish()))
        return self._tell(answer)

    def _tell(self, answer: dict[str, Any]) -> dict[str, Any]:
        if self._host.on_forget and answer.get("forgotten"):
            self._host.on_forget(answer["forgotten"], self._space)
        return answer
