"""OpenAI Agents SDK: an agent stores what it is told in one run, and has it in its prompt in the next.

The model is the SDK's scripted one, so that this runs with no key. For a real one, pass its name as `model`.
"""
