// What the integrations share: the agent's handle, and running a model's tool call through it.

import { invalid, StillsoError } from "./errors.ts";
import { tools } from "./generated/tools.ts";
import type { ErrorCode, Memory, Scalar } from "./public.ts";

/** Who a model acts as, and where. The model can change none of it. */
export interface AgentOptions {
  /** `agent:NAME`. By default the handle's actor if that is an agent, else `agent:assistant`. */
  actor?: string | undefined;
  /** The scopes that it reads. It writes to the first. By default the handle's, else `default`. */
  scopes?: readonly string[] | undefined;
  /** The session whose records its reads also see. */
  session?: string | undefined;
  /** The situation of its reads, matched against each record's `when`. */
  context?: Record<string, Scalar> | undefined;
}

/** @internal */
export const AGENT_OPTIONS = ["actor", "scopes", "session", "context"];

/** @internal The wire answer of a tool, or the model's mistake. */
export type ToolResult = { answer: Record<string, unknown> } | { error: StillsoError };

/** No other arguments would help with these. */
const FAULTS: readonly ErrorCode[] = ["storage", "corrupt", "closed", "newer_format", "embedder_mismatch"];
const READS_IN_CONTEXT = ["recall", "check", "why"];

/** @internal */
export function agentView(memory: Memory, options: AgentOptions): Memory {
  const actor = options.actor ?? (memory.actor.startsWith("agent:") ? memory.actor : "agent:assistant");
  if (!actor.startsWith("agent:")) {
    throw invalid("actor", "a model acts only as an agent", "write agent:NAME");
  }
  return memory.view({ actor, scopes: options.scopes ?? memory.scopes ?? ["default"] });
}

function readArguments(given: unknown): object {
  let args = given ?? {};
  try {
    if (typeof args === "string") args = JSON.parse(args.trim() || "{}");
  } catch {
    // It is still a string, which is refused below.
  }
  if (typeof args === "object" && args !== null && !Array.isArray(args)) return args;
  throw invalid(null, "the arguments are not a JSON object", "follow the tool's schema");
}

/** @internal */
export class ToolRunner {
  readonly #agent: Memory;
  readonly #fixed: Pick<AgentOptions, "session" | "context">;

  constructor(agent: Memory, { session, context }: AgentOptions) {
    this.#agent = agent;
    this.#fixed = { ...(session !== undefined && { session }), ...(context !== undefined && { context }) };
  }

  async run(name: string, args: unknown): Promise<ToolResult> {
    try {
      if (!tools.some((tool) => tool.name === name)) {
        const help = `use one of: ${tools.map((tool) => tool.name).join(", ")}`;
        throw invalid(null, "there is no such tool", help);
      }
      const fixed = READS_IN_CONTEXT.includes(name) ? this.#fixed : {};
      return { answer: await this.#agent.call(name, { ...readArguments(args), ...fixed }) };
    } catch (error) {
      if (error instanceof StillsoError && !FAULTS.includes(error.code)) return { error };
      throw error;
    }
  }
}

/** @internal What the model reads: a bundle's text alone, so that its budget holds, and otherwise JSON. */
export function toolText(name: string, result: ToolResult): string {
  if ("error" in result) return JSON.stringify(result);
  return name === "recall" ? String(result.answer.text) : JSON.stringify(result.answer);
}
