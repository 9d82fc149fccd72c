// `stillso/ai-sdk`: tools and middleware for the Vercel AI SDK, versions 6 and 7.

import { type JSONSchema7, jsonSchema, type LanguageModelMiddleware, type ToolSet, tool } from "ai";
import { AGENT_OPTIONS, type AgentOptions, agentView } from "./agent.ts";
import { markStoring } from "./ai-sdk-stacking.ts";
import { invalid } from "./errors.ts";
import type { Memory, Model } from "./public.ts";
import { AgentTools } from "./tools.ts";
import { refuseUnknown } from "./unknown-options.ts";

export { aiSdkModel } from "./ai-sdk-model.ts";
export type { AgentOptions };

export interface MiddlewareOptions extends AgentOptions {
  /** The conversation that the turns belong to. */
  thread: string;
  /** The most tokens that the bundle may take: 2,000 by default. */
  budget?: number | undefined;
  /** Whether to leave this thread out of the bundle. By default, when the prompt holds an earlier turn of the user's. */
  excludeThread?: boolean | undefined;
  /** Extracts facts and preferences from each turn; see `aiSdkModel`. By default, the model of `open`. */
  model?: Model | undefined;
  /**
   * Whether the reply waits for the extraction. If not, it runs afterwards, and `memory.resume()` waits for it. By
   * default only a `model` that is given here is waited for, and not that of `open`, nor any under the assistant preset.
   */
  wait?: boolean | undefined;
  /**
   * Where the part of the bundle that depends on the question goes: into the `system` message, as by default, or into
   * the `last` of the user's, so that a provider's cache of all that comes before it holds.
   */
  placement?: "system" | "last" | undefined;
  /** Called when a turn cannot be stored, so that the reply still arrives. With none, the call fails. */
  onError?: ((error: unknown) => void) | undefined;
}

type Prompt = Parameters<NonNullable<LanguageModelMiddleware["transformParams"]>>[0]["params"]["prompt"];

/** The end of a long message stands for it, well inside the limit on a query. */
const QUERY_LENGTH = 8000;
const MIDDLEWARE_OPTIONS = [
  ...AGENT_OPTIONS,
  "thread",
  "budget",
  "excludeThread",
  "model",
  "wait",
  "placement",
  "onError",
];
/** A reply that ends for any other reason was cut short. */
const FINISHED = ["stop", "tool-calls"];

/** The agent tools, for the `tools` of `generateText` and `streamText`. */
export function memoryTools(memory: Memory, options: AgentOptions = {}): ToolSet {
  // One object may serve both the middleware and the tools.
  refuseUnknown(options, "thread" in Object(options) ? MIDDLEWARE_OPTIONS : AGENT_OPTIONS);
  const { actor, scopes, session, context, readOnly } = options;
  const tools = new AgentTools(memory, { actor, scopes, session, context, readOnly, tools: options.tools });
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

/** Adds the bundle to the end of the application's system message: some chat templates refuse a second one. */
function withBundle(prompt: Prompt, bundle: string, modelName: string): Prompt {
  const firstTurn = prompt.findIndex((message) => message.role !== "system");
  const end = firstTurn < 0 ? prompt.length : firstTurn;
  const own = prompt[end - 1];
  // These providers take several, and cache up to the end of a marked one, which must therefore not change.
  const isCached = own?.providerOptions !== undefined && /anthropic|bedrock/.test(modelName);
  if (own?.role !== "system" || isCached) {
    return [...prompt.slice(0, end), { role: "system", content: bundle }, ...prompt.slice(end)];
  }
  return [...prompt.slice(0, end - 1), { ...own, content: `${own.content}\n\n${bundle}` }, ...prompt.slice(end)];
}

/** Puts the changing part of a bundle before the user's latest words. Not every provider takes a late system message. */
function withEvidence(prompt: Prompt, text: string): Prompt {
  const last = prompt.map((message) => message.role).lastIndexOf("user");
  const message = prompt[last];
  if (message?.role !== "user") return [...prompt, { role: "user", content: [{ type: "text", text }] }];
  const content = [{ type: "text" as const, text: `${text}\n\n` }, ...message.content];
  return [...prompt.slice(0, last), { ...message, content }, ...prompt.slice(last + 1)];
}

/**
 * Middleware for `wrapLanguageModel`, which adds the bundle to each prompt and stores each turn.
 *
 * The bundle is recalled as the agent. The user's turns are written by the person of `memory` if it has one, and as
 * `person:user` if it is the host's.
 */
export function memoryMiddleware(
  memory: Memory,
  options: MiddlewareOptions | (Partial<MiddlewareOptions> & { readOnly: true }),
): LanguageModelMiddleware {
  refuseUnknown(options, MIDDLEWARE_OPTIONS);
  const { thread, budget, session, context, model, onError, placement = "system" } = options;
  const wait = options.wait ?? (model !== undefined && memory.preset !== "assistant");
  if (placement !== "system" && placement !== "last") throw invalid("placement", 'expected "system" or "last"');
  const agent = agentView(memory, options);

  /** For each prompt in which a user's message was added to, the prompt as it came. */
  const originals = new WeakMap<Prompt, Prompt>();

  async function store(prompt: Prompt, reply: string): Promise<void> {
    if (options.readOnly) return;
    const said = originals.get(prompt) ?? prompt;
    const turns = turnsOf([...said, { role: "assistant", content: [{ type: "text", text: reply }] }]);
    await memory.ingest(turns, { thread, model, wait, scope: agent.scopes?.[0] }).catch(onError);
  }

  return {
    specificationVersion: "v3",

    async transformParams({ params, model: wrapped }) {
      const asked = turnsOf(params.prompt).filter((turn) => turn.role === "user");
      const query = Array.from(asked.at(-1)?.content ?? "")
        .slice(-QUERY_LENGTH)
        .join("");
      const excludeThread = (options.excludeThread ?? asked.length > 1) ? thread : undefined;
      const { text, stableLines } = await agent.recall(query, { budget, session, context, excludeThread });
      const lines = text.split("\n");
      const changing = placement === "last" ? lines.splice(stableLines).join("\n") : "";
      let prompt = params.prompt;
      if (lines.length > 0) prompt = withBundle(prompt, lines.join("\n"), `${wrapped.provider} ${wrapped.modelId}`);
      if (changing) {
        prompt = withEvidence(prompt, changing);
        originals.set(prompt, params.prompt);
      }
      markStoring(params.prompt, prompt, agent, options.readOnly);
      return { ...params, prompt };
    },

    async wrapGenerate({ doGenerate, params }) {
      const result = await doGenerate();
      await store(params.prompt, FINISHED.includes(result.finishReason.unified) ? textOf(result.content) : "");
      return result;
    },

    async wrapStream({ doStream, params }) {
      const result = await doStream();
      let reply = "";
      let failed = false;
      let finished = false;
      const stream: typeof result.stream = result.stream.pipeThrough(
        new TransformStream({
          transform(part, controller) {
            if (part.type === "text-delta") reply += part.delta;
            if (part.type === "error") failed = true;
            if (part.type === "finish") finished = FINISHED.includes(part.finishReason.unified);
            controller.enqueue(part);
          },
          flush: () => store(params.prompt, finished && !failed ? reply : ""),
        }),
      );
      return { ...result, stream };
    },
  };
}
