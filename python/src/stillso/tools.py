"""Tool definitions and a dispatcher, for any agent framework.

The model acts as an agent, in fixed scopes. No tool approves, erases or sets policy.
"""

import json
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any, Generic, Literal, TypedDict, TypeVar

from ._async_memory import AsyncMemory
from ._convert import given
from ._errors import StillsoError
from ._generated.tools import TOOL_SETS
from ._generated.types import Scalar
from ._memory import Memory

__all__ = ["AgentTools", "AsyncAgentTools", "ToolDefinition"]

_M = TypeVar("_M", Memory, AsyncMemory)

# No other arguments would help with these, so they are for the application to see.
_FAULTS = ("storage", "corrupt", "closed", "newer_format", "embedder_mismatch")


class ToolDefinition(TypedDict):
    """A tool as model providers take it."""

    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON Schema of its arguments."""


class _Tools(Generic[_M]):
    def __init__(
        self,
        memory: _M,
        *,
        actor: str | None = None,
        scopes: Sequence[str] | None = None,
        session: str | None = None,
        context: Mapping[str, Scalar] | None = None,
        tools: Literal["full", "coding"] | None = None,
        read_only: bool = False,
    ) -> None:
        """Fixes who the model acts as, and where. The model can change none of it.

        Args:
            actor: ``agent:NAME``. By default the handle's actor if that is an agent, else ``agent:assistant``.
            scopes: The scopes that it reads. It writes to the first. By default the handle's, else ``default``.
            session: The session whose records its reads also see.
            context: The situation of its reads, matched against each record's `when`.
            tools: The nine tools, or the five for a coding agent, which are the default under that preset.
            read_only: Offer only the tools that store nothing.
        """
        if actor is None:
            actor = memory.actor if memory.actor.startswith("agent:") else "agent:assistant"
        self._agent: _M = memory.view(actor, (memory.scopes or ["default"]) if scopes is None else scopes)
        if not actor.startswith("agent:"):
            raise StillsoError("invalid", "a model acts only as an agent", "actor", "write agent:NAME")
        self._setting = given({}, session=session, context=context)
        self._read_only = bool(read_only)
        self._set: str = tools or ("coding" if memory._host.preset == "coding" else "full")
        if self._set not in TOOL_SETS:
            raise StillsoError("invalid", "unknown set of tools", "tools", f"use one of: {', '.join(TOOL_SETS)}")

    @property
    def definitions(self) -> list[ToolDefinition]:
        """What to tell the model."""
        return [
            {"name": tool["name"], "description": tool["description"], "parameters": deepcopy(tool["parameters"])}
            for tool in TOOL_SETS[self._set]
            if not (self._read_only and tool["writes"])
        ]

    def _request(self, name: object, args: object) -> dict[str, Any]:
        args = dict(args) if isinstance(args, Mapping) else args
        fixed = {"tools": self._set, "setting": self._setting, "read_only": self._read_only}
        return {"name": str(name), "args": args, **fixed}

    def _text(self, name: str, answer: dict[str, Any]) -> str:
        """A bundle is given as its text alone, so that its budget holds."""
        if self._set == "coding":
            return " ".join(filter(None, (answer["message"], answer.get("advice"))))
        return str(answer["text"]) if name == "recall" else _json(answer)


class AgentTools(_Tools[Memory]):
    """The tools that let a model use a `Memory`."""

    def call(self, name: str, args: Mapping[str, Any] | str | None = None) -> str:
        """Runs a tool on the model's arguments, a dict or JSON text, and returns the text to give back to it.

        A mistake of the model's comes back as ``{"error": ...}``, so that it can try again. A fault of the store is
        raised.
        """
        try:
            return self._text(name, self._agent.call("tool", self._request(name, args)))
        except StillsoError as error:
            return _mistake(error)


class AsyncAgentTools(_Tools[AsyncMemory]):
    """The tools that let a model use an `AsyncMemory`."""

    async def call(self, name: str, args: Mapping[str, Any] | str | None = None) -> str:
        """Runs a tool, as `AgentTools.call` does."""
        try:
            return self._text(name, await self._agent.call("tool", self._request(name, args)))
        except StillsoError as error:
            return _mistake(error)


def _json(answer: object) -> str:
    return json.dumps(answer, ensure_ascii=False, separators=(",", ":"))


def _mistake(error: StillsoError) -> str:
    if error.code in _FAULTS:
        raise error
    return _json({"error": {"code": error.code, "message": error.message, "path": error.path, "help": error.help}})
