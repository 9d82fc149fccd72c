"""The review page, as an ASGI app to mount in your own.

GET gives the page, which is one document, and the page POSTs to its own address. So no path is ever read, and the app
works wherever it is mounted. js/src/page/handler.ts is its twin.
"""

from __future__ import annotations

import asyncio
import inspect
import json
import re
from collections.abc import Awaitable, Callable, Iterable, MutableMapping
from importlib.resources import files
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from . import AsyncMemory, Memory, StillsoError

__all__ = ["review_page"]

_Message = MutableMapping[str, Any]
_Receive = Callable[[], Awaitable[_Message]]
_Send = Callable[[_Message], Awaitable[None]]
_Handle = Memory | AsyncMemory
_Login = _Handle | Literal[False] | None

_PAGE = json.loads(files("stillso").joinpath("_page.json").read_bytes())
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")


class _Response(NamedTuple):
    status: int
    body: str
    type: str = "text/plain"


def review_page(
    handle_for: Callable[[_Message], _Login | Awaitable[_Login]],
    *,
    origins: Iterable[str] = (),
    model: Callable[..., Any] | None = None,
) -> Callable[[_Message, _Receive, _Send], Awaitable[None]]:
    """Return an ASGI app that serves the review page.

    Args:
        handle_for: Takes a request's ASGI scope, and gives the handle of whoever sent it, or None or False if they
            are not signed in. It may be async.
        origins: Where browsers reach the page, such as `https://app.example.com`. Without them, only loopback names
            are served.
        model: Drafts a change from an owner's sentence. Without it the page offers a form.
    """
    own = [_parse_origin(origin) for origin in origins]

    async def answer(scope: _Message, receive: _Receive) -> _Response:
        if refusal := _screen(scope, own):
            return refusal
        memory = await _run(handle_for, scope)
        if not memory:
            return _Response(401, "You are not signed in, or this link is no longer valid.")
        if scope["method"] != "POST":
            return _Response(200, _PAGE["html"], "text/html")
        try:
            status, result = 200, await _perform(memory, await _read_body(receive), model)
        except StillsoError as error:
            status = _PAGE["statuses"].get(error.code, 500)
            result = {"error": {name: getattr(error, name) for name in ("code", "message", "path", "help")}}
        return _Response(status, json.dumps(result), "application/json")

    async def app(scope: _Message, receive: _Receive, send: _Send) -> None:
        if scope["type"] != "http":
            return
        response = await answer(scope, receive)
        headers = {**_PAGE["headers"], "content-type": f"{response.type}; charset=utf-8"}
        pairs = [(name.encode(), value.encode()) for name, value in headers.items()]
        await send({"type": "http.response.start", "status": response.status, "headers": pairs})
        await send({"type": "http.response.body", "body": b"" if scope["method"] == "HEAD" else response.body.encode()})

    return app


def _parse_origin(origin: str) -> str:
    """Spell an origin as a browser does."""
    url = urlsplit(origin.lower())
    default_port = {"http": ":80", "https": ":443"}.get(url.scheme)
    if not default_port or not url.netloc:
        raise StillsoError(
            "invalid", f"`{origin}` is not an origin", "origins", "write it like https://app.example.com"
        )
    return f"{url.scheme}://{url.netloc.removesuffix(default_port)}"


def _screen(scope: _Message, origins: list[str]) -> _Response | None:
    """Turn away what the page itself would never send, before the app's own code sees it."""
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    host = headers.get("host", "").lower()
    here = [f"http://{host}", f"https://{host}"]
    local = _LOOPBACK.fullmatch(host)
    if not local and not any(origin in origins for origin in here):
        return _Response(403, "The review page is not served on this host. To serve it here, list it in `origins`.")
    if "origin" in headers and headers["origin"] not in origins + (here if local else []):
        return _Response(403, "Requests from another origin are refused.")
    if scope["method"] not in ("GET", "HEAD", "POST"):
        return _Response(405, "Use GET or POST.")
    # No other site can make a browser send this type without asking first, and that question is refused above.
    if scope["method"] == "POST" and not re.match(r"(?i)application/json\s*(;|$)", headers.get("content-type", "")):
        return _Response(415, "Send application/json.")
    return None


async def _perform(memory: _Handle, body: bytes, model: Callable[..., Any] | None) -> Any:
    """Pass a request on to the core, which decides what the page may ask."""
    return await _run(memory._run, "page", _parse_call(body), model=model)


async def _read_body(receive: _Receive) -> bytes:
    body = bytearray()
    while True:
        message = await receive()
        body += message.get("body", b"")
        if len(body) > _PAGE["max_body_bytes"]:
            raise StillsoError("too_large", f"a request may have {_PAGE['max_body_bytes']} bytes at most")
        if not message.get("more_body"):
            return bytes(body)


def _parse_call(body: bytes) -> dict[str, Any]:
    try:
        call = json.loads(body)
    except (ValueError, RecursionError):
        call = None
    if not isinstance(call, dict):
        raise StillsoError("invalid", "expected a JSON object with `op` and `args`")
    return call


async def _run(function: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
    """Call a function that may be async, or may block, without holding up the event loop."""
    if inspect.iscoroutinefunction(function):
        return await function(*args, **keywords)
    result = await asyncio.to_thread(function, *args, **keywords)
    return await result if inspect.isawaitable(result) else result
