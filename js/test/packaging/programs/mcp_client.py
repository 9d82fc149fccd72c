"""Remembers, confirms and recalls through the installed command, with the official Python MCP client."""

import asyncio
import sys

from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult


async def confirm(context, params):
    assert "Always use pnpm" in params.message
    return ElicitResult(action="accept", content={"confirm": True})


async def main(command, mode):
    server = StdioServerParameters(command=command, args=["mcp", "--db", f"{mode}.db"])
    async with Client(server, mode=mode, elicitation_callback=confirm) as client:
        await client.call_tool("remember", {"text": "The staging host is called heron", "source": "user"})
        await client.call_tool("remember", {"text": "Always use pnpm", "kind": "instruction"})
    async with Client(server, mode=mode) as client:
        recalled = await client.call_tool("recall", {"query": "staging host"})
        assert "heron" in recalled.content[0].text, recalled
        assert "Always use pnpm" in client.instructions
        print(client.protocol_version)


for mode in ("legacy", "auto"):
    asyncio.run(main(sys.argv[1], mode))
