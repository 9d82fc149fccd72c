"""Arguments: FILE. Does the main job with the installed package, and fails if an answer is wrong."""

import asyncio
import sys
from importlib.resources import files

import stillso
from stillso import AsyncMemory, Memory

with Memory.open(sys.argv[1]) as memory:
    iris = memory.view(actor="person:iris")
    key = {"subject": "payments", "attribute": "write path"}
    iris.remember("Payments writes use path B", **key, value="B", valid_from="2024-03-01")
    iris.remember("Payments writes moved to path C", **key, value="C", valid_from="2024-06-01")
    assert memory.check(**key, valid_at="2024-04-01").value == "B"


async def read():
    async with AsyncMemory.open(sys.argv[1]) as memory:
        return await memory.recall("which path do payments writes use?")


assert [item.value for item in asyncio.run(read()).evidence] == ["C"]
assert files("stillso").joinpath("py.typed").is_file()
print(f"stillso {stillso.__version__} works")
