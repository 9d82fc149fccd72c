// `/mcp`: the MCP server over Streamable HTTP. Each request gets a server of its own, so any process can answer it.

import { createMcpHandler } from "@modelcontextprotocol/server";
import { mcpServers } from "../cli/mcp/server.ts";
import type { Memory } from "../public.ts";
import { bodyJson } from "./arguments.ts";
import { Failure, type Incoming, type Reply } from "./messages.ts";

export async function serveMcp(request: Incoming, memory: Memory, chunks: Uint8Array[]): Promise<Reply> {
  if (memory.actor !== "host" && !memory.actor.startsWith("agent:")) {
    throw new Failure("forbidden", "a model acts only as an agent", { help: "use a token for agent:NAME" });
  }
  const parsedBody = bodyJson(chunks);
  // The server announces no changes, so a subscription would only hold a connection open.
  const handler = createMcpHandler(mcpServers(memory, {}), { maxSubscriptions: 0 });
  const { url, headers, signal } = request.details();
  try {
    const response = await handler.fetch(new Request(url, { method: "POST", headers, signal }), { parsedBody });
    const body = await response.text();
    const { status } = response;
    return {
      status,
      headers: { ...Object.fromEntries(response.headers), "cache-control": "no-store" },
      body: body || null,
    };
  } finally {
    await handler.close();
  }
}
