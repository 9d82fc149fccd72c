"""The tools and the input filter, through the OpenAI Agents SDK's own runner and a scripted endpoint."""

import asyncio
import json
from contextlib import nullcontext

import pytest
from agents import (
    Agent,
    OpenAIChatCompletionsModel,
    OpenAIResponsesModel,
    RunConfig,
    Runner,
    set_trace_processors,
    trace,
)
from agents.run import CallModelData, ModelInputData
from openai import AsyncOpenAI

from endpoint import serving
from stillso import AsyncMemory, Memory
from stillso.openai_agents import memory_filter, memory_tools
from support import all_records

pytestmark = pytest.mark.anyio


def calling(name, **args):
    function = {"name": name, "arguments": json.dumps(args)}
    return {"tool_calls": [{"id": f"call-{len(str(args))}", "type": "function", "function": function}]}


async def run(memory, request, *replies, **options):
    """Returns the run's result, and the messages of each request that the model was sent."""
    script = iter([*replies, {"content": "Done."}])

    def complete(_):
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **next(script)}}
        return {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}

    with serving(complete) as server:
        async with AsyncOpenAI(base_url=server.url, api_key="none") as client:
            model = OpenAIChatCompletionsModel("m", client)
            agent = Agent("support", instructions="Be kind.", model=model, tools=memory_tools(memory, **options))
            config = RunConfig(tracing_disabled=True, call_model_input_filter=memory_filter(memory, **options))
            result = await Runner.run(agent, request, run_config=config)
    return result, [request.body["messages"] for request in server.requests]


@pytest.mark.parametrize("kind", [Memory, AsyncMemory])
async def test_what_a_tool_stores_is_in_the_next_prompt_once_and_not_in_the_history(kind, path):
    memory = await AsyncMemory.open(path) if kind is AsyncMemory else Memory.open(path)
    store = calling("remember", text="Refunds take five days", source="handbook")
    result, (first, second) = await run(memory, "How long do refunds take?", store)
    await memory.close() if kind is AsyncMemory else memory.close()

    assert first[0]["content"].startswith("Be kind.")
    assert [prompt[0]["content"].count("five days") for prompt in (first, second)] == [0, 1]
    assert json.loads(second[-1]["content"])["effect"] == "added"
    assert second[0]["content"].removeprefix("Be kind.").strip()[:40] not in str(result.to_input_list())
    with Memory.open(path) as memory:
        assert [record.writer for record in all_records(memory)] == ["agent:assistant"]


async def test_a_mistake_goes_back_to_the_model_and_the_run_goes_on():
    result, prompts = await run(Memory.open(), "Hello", calling("remember", txet="x"))
    assert "`text`" in json.loads(prompts[-1][-1]["content"])["error"]["help"]
    assert result.final_output == "Done."


async def test_the_query_is_the_latest_request_and_the_bundle_keeps_to_its_scopes():
    memory = Memory.open()
    memory.remember("Never promise a date", kind="constraint", scope="support")
    memory.remember("Parcels ship on Mondays", scope="support")
    memory.remember("Refunds take five days", scope="support")
    memory.remember("Refunds need the treasurer", scope="billing")
    memory.remember("Refunds go to an illness fund", scope="support", sensitive=True)
    request = [
        {"role": "user", "content": "parcels?"},
        {"role": "assistant", "content": "Soon."},
        {"role": "user", "content": [{"type": "input_text", "text": "and refunds?"}]},
    ]
    _, [[system, *_]] = await run(memory, request, scopes=["support"])
    words = "promise", "five days", "Mondays", "treasurer", "illness"
    assert [word for word in words if word in system["content"]] == ["promise", "five days"]


@pytest.mark.parametrize("tracing", ["off", "on", "shared"])
async def test_when_the_server_keeps_the_history_each_run_keeps_its_own_query_after_a_tool(tracing):
    def respond(body):
        call = {"type": "function_call", "call_id": "1", "name": "report", "arguments": "{}"}
        text = {"type": "output_text", "text": "Done.", "annotations": []}
        reply = {"type": "message", "id": "1", "role": "assistant", "status": "completed", "content": [text]}
        output = call if body["previous_response_id"].endswith("-0") else reply
        name = body["previous_response_id"].removesuffix("-0")
        return {"id": name, "object": "response", "created_at": 0, "model": "m", "output": [output]}

    # With no processor, traces go nowhere.
    set_trace_processors([])
    memory = Memory.open()
    memory.remember("Parcels ship on Mondays")
    memory.remember("Refunds take five days")
    config = RunConfig(tracing_disabled=tracing == "off", call_model_input_filter=memory_filter(memory))
    with serving(respond) as server, trace("both") if tracing == "shared" else nullcontext():
        async with AsyncOpenAI(base_url=server.url, api_key="none") as client:
            agent = Agent("support", model=OpenAIResponsesModel("m", client), tools=memory_tools(memory))
            topics = "parcels", "refunds"
            await asyncio.gather(
                *(Runner.run(agent, it, previous_response_id=f"{it}-0", run_config=config) for it in topics)
            )
    after_tool = {it.body["previous_response_id"]: it.body for it in server.requests}
    assert [item["type"] for item in after_tool["parcels"]["input"]] == ["function_call_output"]
    found = [[word for word in ("Mondays", "five days") if word in after_tool[it]["instructions"]] for it in topics]
    assert found == [["Mondays"], ["five days"]]


async def test_placed_last_the_evidence_follows_the_history_and_the_profile_stays_in_the_instructions():
    memory = Memory.open(preset="assistant")
    memory.remember("I am allergic to peanuts")
    memory.remember("The shed key is under the pot", kind="episode")
    asked = ModelInputData(input=[{"role": "user", "content": "Where is the shed key?"}], instructions="Be kind.")
    sent = await memory_filter(memory, placement="last")(CallModelData(asked, Agent("support"), None))
    assert [word in sent.instructions for word in ("peanuts", "pot")] == [True, False]
    assert sent.input[:-1] == asked.input
    assert "under the pot" in sent.input[-1]["content"]
