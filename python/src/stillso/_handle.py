"""What `Memory` and `AsyncMemory` share: whose handle it is, on which space, and how to narrow it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn, TypeVar

from . import _native
from ._call import AsyncCall, Call, Model
from ._convert import given
from ._errors import StillsoError, closed
from ._host import Host, check_model, check_space
from ._messages import plain_messages
from ._streams import Path, back_up
from ._subscription import Subscription
from ._tracing import start_trace
from ._wire import name, to_json

H = TypeVar("H", bound="Handle")
C = TypeVar("C", Call, AsyncCall)

MAY_FORGET = ("ingest", "import", "resume")
"""The operations whose answer may list what a user asked to have forgotten."""


class Handle:
    def __init__(
        self,
        host: Host | None = None,
        space: str = "",
        handle: str = "",
        shared: Sequence[str] = (),
        *,
        owns_store: bool = False,
    ) -> None:
        if not isinstance(host, Host):
            raise TypeError(f"use {type(self).__name__}.open(...)")
        self._host = host
        self._space = space
        self._handle = handle
        self._shared = tuple(shared)
        self._owns_store = owns_store
        self._closed = False

    def __repr__(self) -> str:
        scopes = f", scopes={self.scopes!r}" if self.scopes else ""
        state = ", closed" if self._closed or self._host.closed else ""
        place = f"{self._host.store!r}, space={self._space!r}"
        return f"{type(self).__name__}({place}, actor={self.actor!r}{scopes}{state})"

    @property
    def space_id(self) -> str:
        """The space that this handle is on."""
        return self._space

    @property
    def shared(self) -> list[str]:
        """The other spaces that this handle reads."""
        return list(self._shared)

    @property
    def actor(self) -> str:
        """Who this handle acts as, such as ``host`` or ``agent:support``."""
        return str(json.loads(self._handle)["actor"])

    @property
    def scopes(self) -> list[str] | None:
        """The scopes that this handle is bounded to, or None if it is unbounded."""
        scopes: list[str] | None = json.loads(self._handle)["scopes"]
        return scopes

    @property
    def sensitive(self) -> bool:
        """Whether this handle reads sensitive records."""
        return bool(json.loads(self._handle)["sensitive"])

    def view(
        self: H,
        actor: str | None = None,
        scopes: Sequence[str] | None = None,
        sensitive: bool | None = None,
        **unknown: NoReturn,
    ) -> H:
        """Returns a narrower handle. It does no IO, and needs no closing.

        Args:
            actor: ``person:NAME``, ``agent:NAME`` or ``host:NAME``. Only ``host`` can change actor.
            scopes: The scopes that it is bounded to. The first is the default for writes.
            sensitive: Whether it reads sensitive records. By default an agent does not.
        """
        self._require_open()
        view = to_json(given(unknown, actor=actor, scopes=scopes, sensitive=sensitive))
        try:
            return type(self)(self._host, self._space, _native.narrow(self._handle, view), self._shared)
        except _native.Refusal as refusal:
            raise StillsoError(*refusal.args) from None

    def space(self: H, id: str, *, shared: Sequence[str] | None = None) -> H:
        """Returns a handle on another space, over the same connections. It does no IO, and needs no closing.

        Args:
            id: The space that it reads and writes.
            shared: Other spaces that it also reads, such as a company's rules. It never writes to them.
        """
        self._require_open()
        check_space(self._handle, id, "id")
        shared = [] if shared is None else shared
        if not isinstance(shared, list | tuple):
            raise StillsoError("invalid", "expected a list of spaces", "shared", 'write shared=["company"]')
        for other in shared:
            check_space(self._handle, other, "shared")
        return type(self)(self._host, id, self._handle, shared)

    def _require_open(self) -> None:
        if self._closed or self._host.closed:
            raise closed()

    def _backup(self, path: Path) -> None:
        self._require_open()
        # Whoever may not move to another space may not copy them all.
        try:
            _native.check_space(self._handle, self._space)
        except _native.Refusal as refusal:
            code, message, _, advice = refusal.args
            raise StillsoError(code, message.replace("`space`", "`backup`"), help=advice) from None
        back_up(self._host.store, path)

    def _subscription(self, args: dict[str, Any], poll_seconds: float) -> Subscription:
        self._require_open()
        host = self._host
        return Subscription(host.commits, self._space, lambda: self._closed or host.closed, args, poll_seconds)

    def _now(self) -> int:
        return self._host.now()

    def _start(self, kind: type[C], op: str, args: Mapping[str, Any] | None, model: Model | None = None) -> C:
        self._require_open()
        if model is None:
            model = self._host.model
        else:
            check_model(model, blocking=kind is Call)
        if op == "ingest" and isinstance(args, Mapping) and "messages" in args:
            args = {**args, "messages": plain_messages(args["messages"])}
        host, request = self._host, to_json({} if args is None else args)
        space = host.spaces.get(self._space, self._shared)
        task = space.engine.start(self._handle, name(op, "op"), request, host.now(), host.seed(), model is not None)
        call = kind(host, space, task, model)
        for other in self._shared:
            call.share(host.spaces.get(other, (self._space, *self._shared)))
        call.trace = start_trace(op, self._space, args)
        return call

    def _resumer(self: H, op: str, args: Mapping[str, Any] | None, answer: Mapping[str, Any]) -> H | None:
        """The host's handle on this space, if a call has left work that is to go on after it."""
        goes_on = op == "ingest" and args is not None and args.get("wait") is False and answer["deferred"]
        return type(self)(self._host, self._space, _native.root_handle()) if goes_on else None

    def _opening(self, kind: type[C]) -> C:
        host, space = self._host, self._host.spaces.opened
        return kind(host, space, space.engine.open(host.now(), host.seed()))

    def _stop(self) -> bool:
        """Refuses further calls. Returns whether the caller is the one to close the store."""
        self._closed = True
        if not self._owns_store or self._host.closed:
            self._host.commits.announce(self._space)
            return False
        self._host.closed = True
        self._host.commits.announce()
        return True

    def _closings(self, kind: type[C]) -> list[C]:
        host, now = self._host, self._host.now()
        return [kind(host, space, space.engine.close(now, host.seed())) for space in host.spaces.take_all()]
