"""A model that answers from a script, and the pieces of its answers."""

import json


class Scripted:
    """Gives its answers in order, and the last one from then on. An exception is raised, and a function is called."""

    def __init__(self, *answers):
        self.answers, self.prompts = list(answers), []

    def __call__(self, prompt, schema):
        self.prompts.append(prompt)
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        if isinstance(answer, Exception):
            raise answer
        return answer(prompt) if callable(answer) else answer


def user(content, **more):
    return {"role": "user", "content": content, **more}


def assistant(content, **more):
    return {"role": "assistant", "content": content, **more}


def claim(quote, attribute, value, **more):
    return {"quote": quote, "kind": "fact", "subject": "user", "attribute": attribute, "value": value, **more}


def finds(*claims):
    return Scripted({"records": list(claims)})


def shown(prompt, heading):
    """The data that a prompt holds under its last heading."""
    return [json.loads(line) for line in prompt.rpartition(f"\n{heading}:\n")[2].splitlines()]


def texts(memory, kind):
    return [record.text for record in memory.list(kind=kind, limit=10_000).records]
