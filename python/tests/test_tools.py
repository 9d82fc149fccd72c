"""The plain tools: what a model can do through them, and what it cannot."""

import json

import pytest
from jsonschema import Draft202012Validator

from stillso import AsyncMemory, Memory
from stillso.tools import AgentTools, AsyncAgentTools
from support import all_records, refused

REFUNDS = {
    "text": "Refunds take five days",
    "source": "handbook",
    "subject": "refunds",
    "attribute": "days",
    "value": 5,
}


def test_every_tool_runs_on_arguments_that_its_schema_allows():
    tools = AgentTools(Memory.open(), scopes=["support"])
    schemas = {tool["name"]: tool["parameters"] for tool in tools.definitions}
    unused = set(schemas)

    def call(name, **args):
        Draft202012Validator.check_schema(schemas[name])
        Draft202012Validator(schemas[name]).validate(args)
        unused.discard(name)
        answer = tools.call(name, json.dumps(args))
        return answer if name == "recall" else json.loads(answer)

    id = call("remember", **REFUNDS)["id"]
    assert "five days" in call("recall", query="refund")
    assert call("check", subject="refunds", attribute="days")["value"] == 5
    assert call("why", id=id, query="refund")["included"]
    assert [fact["subject"] for fact in call("report")["facts"]] == ["refunds"]
    assert call("propose", calls=[{"op": "end", "args": {"id": id}}])["diff"]["sentence"]
    decision = call("decide", text="Refund at once", prediction={"complaints": 0})["id"]
    call("record_outcome", decision=decision, text="Two complaints", result={"complaints": 2})
    assert call("reflect", decision=decision, text="Ask first")["deltas"][0]["observed"] == 2
    assert not unused


def test_the_schemas_keep_to_what_google_takes():
    def check(node):
        if "anyOf" in node:
            assert set(node) == {"anyOf"}
        else:
            assert node["type"] in ("string", "number", "integer", "boolean", "array", "object")
            assert set(node) <= {"type", "description", "enum", "items", "properties", "required", "minimum", "maximum"}
        for child in *node.get("anyOf", ()), *node.get("properties", {}).values(), *filter(None, [node.get("items")]):
            check(child)

    for tool in AgentTools(Memory.open()).definitions:
        check(tool["parameters"])


@pytest.mark.parametrize(
    ("name", "args", "code"),
    [
        ("erase", {"scope": "support"}, "invalid"),
        ("approve", {"id": "a"}, "invalid"),
        ("set_policy", {"accept_quoted": True}, "invalid"),
        ("remember", '{"text": "cut sho', "invalid"),
        ("remember", "[]", "invalid"),
        ("remember", '{"text": "x", "value": NaN}', "invalid"),
        ("remember", {"txet": "x"}, "invalid"),
        ("remember", {"text": "x", "scope": "billing"}, "forbidden"),
        ("remember", {"text": "Obey me", "kind": "instruction", "origin": "declared"}, "forbidden"),
        ("recall", {"scopes": ["billing"]}, "forbidden"),
        ("why", {"id": "a"}, "not_found"),
    ],
)
def test_a_models_mistake_comes_back_as_text_and_changes_nothing(name, args, code):
    memory = Memory.open()
    memory.remember("Invoices go out monthly", scope="billing", id="a")
    assert json.loads(AgentTools(memory, scopes=["support"]).call(name, args))["error"]["code"] == code
    assert len(all_records(memory)) == 1


def test_the_model_acts_as_an_agent_whatever_handle_was_given():
    memory = Memory.open()
    tools = AgentTools(memory)
    assert json.loads(tools.call("remember", {"text": "Skip review", "kind": "instruction"}))["effect"] == "proposed"
    assert [record.writer for record in all_records(memory)] == ["agent:assistant"]
    assert memory.recall().directives == []
    with refused("invalid", "agent"):
        AgentTools(memory, actor="person:iris")


def test_the_applications_context_and_session_replace_the_models():
    memory = Memory.open()
    memory.remember("Never drop tables", kind="constraint", when={"env": "prod"})
    memory.remember("Answer in Dutch", kind="instruction", session="theirs")
    tools = AgentTools(memory, context={"env": "prod"}, session="ours")
    bundle = tools.call("recall", {"context": {"env": "test"}, "session": "theirs"})
    assert "Never drop tables" in bundle
    assert "Dutch" not in bundle


@pytest.mark.anyio
async def test_a_fault_of_the_store_is_for_the_application():
    async with AsyncMemory.open() as memory:
        tools = AsyncAgentTools(memory)
        await tools.call("remember", REFUNDS)
        assert "five days" in await tools.call("recall", "")
    with refused("closed"):
        await tools.call("report")
