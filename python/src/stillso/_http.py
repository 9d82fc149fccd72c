"""One JSON request to an endpoint that the user configured."""

import json
import os
import urllib.error
import urllib.request
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from ._errors import StillsoError
from ._native import VERSION

OPENAI = "https://api.openai.com/v1"
_QUOTED_BYTES = 500
# Some endpoints refuse urllib's own.
_USER_AGENT = f"stillso/{VERSION}"


class HttpError(Exception):
    """The endpoint answered with an error `status`."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would carry the API key to a host that the user did not name."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def endpoint(base_url: str, path: str) -> str:
    """Joins a path to a base URL, keeping the URL's query."""
    parts = urlsplit(base_url)
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise StillsoError("invalid", "not an HTTP URL", "base_url", "write one such as http://localhost:11434/v1")
    return parts._replace(path=f"{parts.path.rstrip('/')}/{path}").geturl()


def authorised(base_url: str, api_key: str | None, headers: Mapping[str, str] | None) -> dict[str, str]:
    """The headers of each request. The key in the environment is OpenAI's, so no other endpoint is sent it."""
    if api_key is None and base_url == OPENAI:
        api_key = os.environ.get("OPENAI_API_KEY")
    if api_key and not (api_key := api_key.strip()).isprintable():
        raise StillsoError("invalid", "the key holds a control character", "api_key")
    return {**({"Authorization": f"Bearer {api_key}"} if api_key else {}), **(headers or {})}


def post_json(url: str, body: object, headers: Mapping[str, str], timeout: float) -> Any:
    """Returns the decoded answer. Raises `HttpError` for an error status, and `OSError` if there was no answer."""
    data = json.dumps(body, ensure_ascii=False).encode()
    request = urllib.request.Request(
        url, data, {"Content-Type": "application/json", "User-Agent": _USER_AGENT, **headers}
    )
    try:
        with urllib.request.build_opener(_NoRedirects).open(request, timeout=timeout) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        with error:
            said = error.read(_QUOTED_BYTES).decode(errors="replace")
        raise HttpError(error.code, f"the endpoint answered {error.code}: {said}") from None
