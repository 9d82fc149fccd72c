"""OpenAI Agents SDK: an agent stores what it is told in one run, and has it in its prompt in the next.

The model is the SDK's scripted one, so that this runs with no key. For a real one, pass its name as `model`.
"""

from agents import Agent, RunConfig, Runner
from agents.testing import ScriptedModel, assistant_message, function_call

from stillso import Memory
from stillso.openai_agents import memory_filter, memory_tools

model = ScriptedModel(
    [
        [function_call("remember", {"text": "Ana is allergic to walnuts", "source": "Ana"}, call_id="1")],
        [assistant_message("Noted.")],
        [assistant_message("Not the walnut cake.")],
    ]
)

with Memory.open() as memory:
    agent = Agent(name="waiter", model=model, tools=memory_tools(memory))
    config = RunConfig(call_model_input_filter=memory_filter(memory), tracing_disabled=True)
    Runner.run_sync(agent, "I am allergic to walnuts.", run_config=config)
    Runner.run_sync(agent, "Can I have the walnut cake?", run_config=config)

prompt = model.calls[-1].system_instructions or ""
print(prompt)
assert "allergic to walnuts" in prompt
