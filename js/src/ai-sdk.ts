// `stillso/ai-sdk`: tools and middleware for the Vercel AI SDK, versions 6 and 7.

import { type JSONSchema7, jsonSchema, type LanguageModelMiddleware, type ToolSet, tool } from "ai";
import { type AgentOptions, agentView } from "./agent.ts";
import type { Memory, Model } from "./public.ts";
import { AgentTools } from "./tools.ts";

export { aiSdkModel } from "./ai-sdk-model.ts";
export type { AgentOptions };

export interface MiddlewareOptions extends AgentOptions {
  /** The conversation that the turns belong to. */
  thread: string;
  /** The most tokens that the bundle may take: 2,000 by default. */
  budget?: number | undefined;
  /** Whether to leave this thread out of the bundle. By default, when the prompt holds an earlier turn of the user's. */
  excludeThread?: boolean | undefined;
  /** Extracts facts and preferences from each turn; see `aiSdkModel`. With none, only the turns are stored. */
  model?: Model | undefined;
  /** Called when a turn cannot be stored, so that the reply still arrives. With none, the call fails. */
  onError?: ((error: unknown) => void) | undefined;
}

type Prompt = Parameters<NonNullable<LanguageModelMiddleware["transformParams"]>>[0]["params"]["prompt"];

/** The end of a long message stands for it, well inside the limit on a query. */
const QUERY_LENGTH = 8000;

/** The agent tools, for the `tools` of `generateText` and `streamText`. */
export function memoryTools(memory: Memory, options: AgentOptions = {}): ToolSet {
  const tools = new AgentTools(memory, options);
  return Object.fromEntries(
    tools.definitions.map(({ name, description, parameters }) => [
      name,
      tool({
        description,
        inputSchema: jsonSchema(parameters as JSONSchema7),
        // The schemas have optional fields and open maps, which the providers' strict modes refuse.
        strict: false,
        execute: (args) => tools.call(name, args),
      }),
    ]),
  );
}

function textOf(parts: readonly { type: string; text?: string }[]): string {
  return parts.flatMap((part) => (part.type === "text" ? (part.text ?? []) : [])).join("");
}

/** What the two sides said to each other: no system prompt, reasoning, files or tool traffic. */
function turnsOf(prompt: Prompt): { role: "user" | "assistant"; content: string }[] {
  return prompt.flatMap(({ role, content }) => {
    const said = role === "user" || role === "assistant";
    return said && textOf(content) ? [{ role, content: textOf(content) }] : [];
  });
}

/**
 * Middleware for `wrapLanguageModel`, which adds the bundle to each prompt and stores each turn.
 *
 * The bundle is recalled as the agent. The user's turns are written by the person of `memory` if it has one, and as
 * `person:user` if it is the host's.
 */
export function memoryMiddleware(memory: Memory, options: MiddlewareOptions): LanguageModelMiddleware {
  const { thread, budget, session, context, model, onError } = options;
  const agent = agentView(memory, options);

  async function store(prompt: Prompt, reply: string): Promise<void> {
    const turns = turnsOf([...prompt, { role: "assistant", content: [{ type: "text", text: reply }] }]);
    await memory.ingest(turns, { thread, model, scope: agent.scopes?.[0] }).catch(onError);
  }

  return {
    specificationVersion: "v3",

    async transformParams({ params }) {
      const asked = turnsOf(params.prompt).filter((turn) => turn.role === "user");
      const query = Array.from(asked.at(-1)?.content ?? "")
        .slice(-QUERY_LENGTH)
        .join("");
      const excludeThread = (options.excludeThread ?? asked.length > 1) ? thread : undefined;
      const { text } = await agent.recall(query, { budget, session, context, excludeThread });
      // After the application's own instructions, so that a provider can still cache them.
      const prompt = [...params.prompt];
      const firstTurn = prompt.findIndex((message) => message.role !== "system");
      prompt.splice(firstTurn < 0 ? prompt.length : firstTurn, 0, { role: "system", content: text });
      return { ...params, prompt };
    },

    async wrapGenerate({ doGenerate, params }) {
      const result = await doGenerate();
      await store(params.prompt, textOf(result.content));
      return result;
    },

    async wrapStream({ doStream, params }) {
      const result = await doStream();
      let reply = "";
      let failed = false;
      const stream: typeof result.stream = result.stream.pipeThrough(
        new TransformStream({
          transform(part, controller) {
            if (part.type === "text-delta") reply += part.delta;
            if (part.type === "error") failed = true;
            controller.enqueue(part);
          },
          flush: () => store(params.prompt, failed ? "" : reply),
        }),
      );
      return { ...result, stream };
    },
  };
}
