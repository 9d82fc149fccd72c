// MCP: the user confirms "always use pnpm" once, and the next session starts with it in the server's instructions.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const folder = mkdtempSync(join(tmpdir(), "stillso-example-"));

async function connect(): Promise<Client> {
  const client = new Client({ name: "example", version: "1" }, { capabilities: { elicitation: { form: {} } } });
  // A real client shows the question, and sends what the user chose.
  client.setRequestHandler("elicitation/create", ({ params }) => {
    console.log(params.message);
    return { action: "accept", content: { confirm: true } };
  });
  await client.connect(new StdioClientTransport({ command: "stillso", args: ["mcp", "--db", join(folder, "m.db")] }));
  return client;
}

const today = await connect();
await today.callTool({ name: "remember", arguments: { text: "Always use pnpm", kind: "instruction" } });
await today.close();

const tomorrow = await connect();
const instructions = tomorrow.getInstructions() ?? "";
await tomorrow.close();
rmSync(folder, { recursive: true });

console.log(`\n${instructions}`);
assert.match(instructions, /Always use pnpm/);
