// The MCP server: the agent tools, and the governing directives as its instructions.

import {
  type CallToolResult,
  fromJsonSchema,
  type JsonSchemaType,
  type jsonSchemaValidator,
  McpServer,
} from "@modelcontextprotocol/server";
import { type AgentOptions, agentView, type ToolResult, ToolRunner } from "../../agent.ts";
import { type ObjectSchema, operations } from "../../generated/schemas.ts";
import type { Bundle, Memory } from "../../index.ts";
import { VERSION } from "../../version.ts";
import { Confirmations, LARGEST_BUDGET } from "./confirm.ts";
import { firstDirectives, fitted, INSTRUCTIONS_LENGTH } from "./limits.ts";

export interface McpOptions extends AgentOptions {
  /** Whoever answers the client's questions. With nobody, a directive waits in the inbox. */
  person?: string;
  /** The flags by which a `stillso` command reaches the same space. */
  storeFlags?: string;
}

const GUIDES = {
  full:
    "This server is the user's long-term memory. Call `recall` when a task starts, and `check` before acting on a " +
    "remembered fact. Call `remember` when the user tells you something that will matter in a later conversation.",
  coding:
    "This server is your memory of this project, across sessions. Call `recall` when a task starts. Call `remember` " +
    "when you learn, or are told, something that a later session would have to find out again.",
};

/** What a recall has by default. */
const EVIDENCE_BUDGET = 2000;

/** The core checks arguments, and its errors name the field and suggest a fix. */
const LEFT_TO_THE_CORE: jsonSchemaValidator = {
  getValidator: () => (input) => ({ valid: true, data: input as never, errorMessage: undefined }),
};

/** Some clients give the model the structured result, so a bundle's records must not follow its text past the budget. */
const BUNDLE_FIELDS = ["text", "tokens", "warnings", "position"];

function shown(name: string, fields: object): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => name !== "recall" || BUNDLE_FIELDS.includes(key)));
}

function schema(of: ObjectSchema | Record<string, unknown>): ReturnType<typeof fromJsonSchema> {
  return fromJsonSchema(of as JsonSchemaType, LEFT_TO_THE_CORE);
}

/** The coding tools answer in words alone. */
function reply(runner: ToolRunner, name: string, result: ToolResult): CallToolResult {
  const content = [{ type: "text" as const, text: runner.text(name, result) }];
  if ("error" in result) return { content, isError: true };
  return runner.set === "coding" ? { content } : { content, structuredContent: result.answer };
}

/** The governing directives, all of them, as the core renders them. */
function directives(agent: Memory, { session, context }: AgentOptions): Promise<Bundle> {
  return agent.recall({ limit: 0, budget: LARGEST_BUDGET, session, context });
}

function instructionsFor(bundle: Bundle, set: keyof typeof GUIDES): string {
  const guide = GUIDES[set];
  if (bundle.directives.length === 0) return guide;
  const whole = `${guide}\n\n${bundle.text}`;
  if (whole.length <= INSTRUCTIONS_LENGTH) return whole;
  const budget = set === "full" ? ` with a \`budget\` of ${bundle.tokens + EVIDENCE_BUDGET}` : "";
  const start =
    `${guide}\n\nNot all of the ${bundle.directives.length} governing directives fit here. Before you do anything ` +
    `else, call \`recall\`${budget} to read them.\n\n`;
  return (start + firstDirectives(bundle.text, (text) => start.length + text.length <= INSTRUCTIONS_LENGTH)).trimEnd();
}

/** Returns what makes the server of each connection. `memory` is the host's handle or, with no `person`, an agent's. */
export function mcpServers(memory: Memory, options: McpOptions): () => Promise<McpServer> {
  const agent = agentView(memory, options);
  const runner = new ToolRunner(agent, options);
  const person = options.person ? memory.view({ actor: options.person, scopes: agent.scopes ?? undefined }) : undefined;
  const confirmations = person && new Confirmations(person, { storeFlags: "", ...options });

  return async () => {
    const instructions = instructionsFor(await directives(agent, options), runner.set);
    const server = new McpServer({ name: "stillso", version: VERSION }, { instructions, ...confirmations?.settings });
    for (const { name, description, writes, parameters } of runner.offered) {
      const isFull = runner.set === "full";
      const properties = shown(name, operations[name]?.output.properties ?? {});
      const required = operations[name]?.output.required?.filter((field) => field in properties);
      const config = {
        description,
        inputSchema: schema(parameters),
        outputSchema: isFull ? schema({ type: "object", properties, required }) : undefined,
        annotations: { readOnlyHint: !writes, destructiveHint: false, idempotentHint: !writes, openWorldHint: false },
      };
      server.registerTool(name, config, async (args, request) => {
        const run = async (changes: object = {}): Promise<ToolResult> => {
          const result = await runner.run(name, { ...Object(args), ...changes });
          return "error" in result || !isFull ? result : { answer: shown(name, result.answer) };
        };
        const result = await (writes && confirmations ? confirmations.around(run, server, request) : run());
        if ("ask" in result) return result.ask;
        return reply(runner, name, isFull ? await fitted(name, result, run) : result);
      });
    }
    server.registerResource(
      "directives",
      "stillso://directives",
      { description: "The directives that govern now.", mimeType: "text/plain" },
      async (uri) => {
        const bundle = await directives(agent, options);
        const text = bundle.directives.length > 0 ? bundle.text : "";
        return { contents: [{ uri: uri.href, mimeType: "text/plain", text }] };
      },
    );
    return server;
  };
}
