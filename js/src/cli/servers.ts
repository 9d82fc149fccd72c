// The commands that keep running: `mcp` and `serve`. Each loads its server only when it is called.

import { resolve } from "node:path";
import type { Command } from "commander";
import type { AgentOptions } from "../agent.ts";
import { invalid } from "../errors.ts";
import { addApiFlags, serveApi } from "./api.ts";
import { projectOf } from "./coding/defaults.ts";
import { localPerson, USER_SCOPE } from "./coding/project.ts";
import { addEndpoint, modelOf } from "./endpoints.ts";
import { addFields } from "./fields.ts";
import { type Globals, storeFile, withHost, withMemory } from "./store.ts";
import { note, print, shellWord } from "./terminal.ts";

/** Resolves when the process is told to stop, so that the store is closed properly. */
function stopped(): Promise<unknown> {
  return new Promise((stop) => process.once("SIGINT", stop).once("SIGTERM", stop));
}

/** A database URL may hold a password, which the model must not see. */
function storeFlags({ db = "", space }: Globals): string {
  const file = storeFile(db);
  return `--db ${file === null ? "DATABASE_URL" : shellWord(resolve(file))}${space ? ` --space ${shellWord(space)}` : ""}`;
}

function requirePerson(path: string, actor: string | undefined): void {
  if (!actor?.startsWith("person:")) throw invalid(path, "a person is needed here", `add --${path} person:NAME`);
}

export function addMcp(program: Command): void {
  const command = program.command("mcp").description("Serves the agent tools to an MCP client, over stdio.");
  const readArguments = addFields(command, {
    scopes: { type: "array", items: { type: "string" }, description: "The agent's scopes: `default` by default." },
    person: { type: "string", description: "Who answers questions in the client: person:YOUR_LOGIN by default." },
    context: { type: "object", additionalProperties: { type: ["string"] }, description: "The situation of each read." },
    session: { type: "string", description: "Also read this session's records." },
    tools: { type: "string", enum: ["full", "coding"], description: "The nine tools, or the five of --preset coding." },
    read_only: { type: "boolean", description: "Offer only the tools that store nothing." },
  });
  command.addHelpText("after", "\nThe tools act as agent:assistant, or as the agent that --as names.");

  command.action(async () => {
    const globals: Globals = program.opts();
    const { read_only, ...rest } = readArguments();
    const given: AgentOptions & { person?: string } = { ...rest, readOnly: read_only === true };
    const person = given.person ?? localPerson();
    // The five tools read the project alone, and keep the rules for every project in the scope above it.
    const project = projectOf(globals)?.scope;
    if (project) given.scopes ??= given.tools === "full" ? [project] : [project, USER_SCOPE];
    requirePerson("person", person);
    const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
    const { mcpServers } = await import("./mcp/server.ts");
    await withHost(globals, "create", async (host) => {
      const servers = mcpServers(host, { ...given, actor: globals.as, person, storeFlags: storeFlags(globals) });
      const connection = serveStdio(servers, { onerror: (error) => note(error.message) });
      await Promise.race([stopped(), new Promise((stop) => process.stdin.once("close", stop).once("end", stop))]);
      await connection.close();
    });
  });
}

export function addServe(program: Command): void {
  const command = program
    .command("serve")
    .description("Serves the review page on this machine, for the person of --as; or with --api, the HTTP API.");
  const readArguments = addFields(command, {
    port: { type: "integer", description: "With 0, a free port is picked: the page's default. The API's is 8377." },
  });
  const readApiFlags = addApiFlags(command);
  addEndpoint(command, "model", "A language model, so that the owner can describe a change in plain words.");

  command.action(async () => {
    const globals: Globals = program.opts();
    const { port } = readArguments();
    if (port !== undefined && (typeof port !== "number" || !Number.isInteger(port) || port < 0 || port > 65535)) {
      throw invalid("port", "this is not a port", "give a number up to 65535");
    }
    const api = readApiFlags();
    if (api) return serveApi(program, api, { port, model: modelOf(command.opts()) }, stopped);
    requirePerson("as", globals.as);
    const { serve } = await import("../page/serve.ts");
    await withMemory(globals, "create", async (memory) => {
      const served = await serve(memory, { port, model: modelOf(command.opts()) });
      const stop = stopped();
      print(globals.json ? JSON.stringify({ url: served.url }) : served.url);
      note(`Whoever opens this address acts as ${globals.as}. Stop with Ctrl-C.`);
      await stop;
      await served.close();
    });
  });
}
