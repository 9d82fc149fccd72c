"""A team's own app, with the review page mounted behind its login. Prints its port, and serves until it is stopped."""

import json
import socket
import sys

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.routing import Mount

from stillso import Memory
from stillso.models import OpenAIModel
from stillso.page import review_page

settings = json.loads(sys.argv[1])
memory = Memory.open(settings["db"])


def signed_in(scope):
    actor = settings["logins"].get(Request(scope).query_params.get("token"))
    return actor is not None and memory.view(actor=actor)


model = OpenAIModel("scripted", base_url=settings["modelUrl"])
app = Starlette(routes=[Mount("/review", review_page(signed_in, model=model))])
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
