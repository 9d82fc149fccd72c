"""Tools and an input filter for the OpenAI Agents SDK. They need ``pip install "stillso[openai-agents]"``::

agent = Agent(name="support", tools=memory_tools(memory))
Runner.run_sync(agent, question, run_config=RunConfig(call_model_input_filter=memory_filter(memory)))
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal
from weakref import WeakKeyDictionary

try:
    from agents import FunctionTool, Tool, Trace, get_current_span, get_current_trace
    from agents.run import CallModelData, ModelInputData
except ImportError as error:
    raise ImportError('This needs the OpenAI Agents SDK: pip install "stillso[openai-agents]"') from error

from ._async_memory import AsyncMemory
from ._convert import given
from ._errors import StillsoError
from ._generated.types import Scalar
from ._memory import Memory
from .tools import AgentTools, AsyncAgentTools

__all__ = ["memory_filter", "memory_tools"]

_QUERY_CHARACTERS = 4000


def memory_tools(
    memory: Memory | AsyncMemory,
    *,
    actor: str | None = None,
    scopes: Sequence[str] | None = None,
    session: str | None = None,
    context: Mapping[str, Scalar] | None = None,
    read_only: bool = False,
) -> list[Tool]:
    """Returns the tools of `stillso.tools.AgentTools`, whose arguments these are, for an agent's `tools`."""
    tools = _tools(memory, actor=actor, scopes=scopes, session=session, context=context, read_only=read_only)

    async def invoke(name: str, _: object, args: str) -> str:
        if isinstance(tools, AsyncAgentTools):
            return await tools.call(name, args)
        return await asyncio.to_thread(tools.call, name, args)

    # Strict mode would require every field, and cannot describe maps such as `when`.
    return [
        FunctionTool(it["name"], it["description"], it["parameters"], partial(invoke, it["name"]), False)
        for it in tools.definitions
    ]


def memory_filter(
    memory: Memory | AsyncMemory,
    *,
    actor: str | None = None,
    scopes: Sequence[str] | None = None,
    session: str | None = None,
    context: Mapping[str, Scalar] | None = None,
    budget: int | None = None,
    exclude_thread: str | None = None,
    placement: Literal["system", "last"] = "system",
    read_only: bool = True,
) -> Callable[[CallModelData[Any]], Awaitable[ModelInputData]]:
    """Returns a `call_model_input_filter` that adds a bundle for the user's latest message to the instructions.

    The bundle is recalled afresh for each model call, and never enters the run's history. The first four options are
    those of `memory_tools`, and the next two those of `recall`. With the `placement` ``last``, the part of the bundle
    that depends on the question follows the history, so that a provider's cache of all that comes before it holds.
    A filter stores nothing, whatever `read_only` says; it takes that so that it can share the options of the tools.
    """
    if placement not in ("system", "last"):
        raise StillsoError("invalid", 'expected "system" or "last"', "placement")
    agent = _tools(memory, actor=actor, scopes=scopes)._agent
    options = given({}, session=session, context=context, budget=budget, exclude_thread=exclude_thread)
    requests = _Requests()

    async def add_bundle(data: CallModelData[Any]) -> ModelInputData:
        args = {"query": requests.latest(data.model_data.input)[-_QUERY_CHARACTERS:], **options}
        if isinstance(agent, AsyncMemory):
            bundle = await agent.call("recall", args)
        else:
            bundle = await asyncio.to_thread(agent.call, "recall", args)
        lines, items = bundle["text"].split("\n"), data.model_data.input
        stable = bundle["stable_lines"] if placement == "last" else len(lines)
        if changing := "\n".join(lines[stable:]):
            items = [*items, {"role": "system", "content": changing}]
        instructions = "\n\n".join(filter(None, (data.model_data.instructions, "\n".join(lines[:stable]))))
        return ModelInputData(input=items, instructions=instructions)

    return add_bundle


def _tools(memory: Memory | AsyncMemory, **options: Any) -> AgentTools | AsyncAgentTools:
    return AsyncAgentTools(memory, **options) if isinstance(memory, AsyncMemory) else AgentTools(memory, **options)


class _Requests:
    """The user's latest message in each run.

    When the server keeps the history, as with `previous_response_id`, the call after a tool holds only the tool's
    output. A filter is not told which run it serves, but each run has a trace, even with tracing off. Runs that share
    one differ in the span above the present one.
    """

    def __init__(self) -> None:
        self._by_trace: WeakKeyDictionary[Trace, dict[str | None, str]] = WeakKeyDictionary()

    def latest(self, items: Sequence[Mapping[str, Any]]) -> str:
        trace, span = get_current_trace(), get_current_span()
        by_span = {} if trace is None else self._by_trace.setdefault(trace, {})
        run = span.parent_id if span else None
        for item in reversed(items):
            if item.get("role") == "user":
                # After a handoff the span is a new one, so the trace's latest message is kept too.
                by_span[run] = by_span[None] = _text_of(item["content"])
                return by_span[run]
        if by_span:
            return by_span.get(run, by_span[None])
        # A run that was resumed in another process has only what the tools said.
        return "\n".join(_text_of(item.get("output")) for item in items)


def _text_of(content: object) -> str:
    if isinstance(content, str):
        return content
    if isinstance(content, list | tuple):
        return "\n".join(part["text"] for part in content if "text" in part)
    return ""
