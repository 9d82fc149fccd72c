// What the integrations share: the agent's handle, and running a model's tool call through it.

import { invalid, StillsoError } from "./errors.ts";
import { toolSets } from "./generated/tools.ts";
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
  /** The nine tools, or the five for a coding agent, which are the default under that preset. */
  tools?: "full" | "coding" | undefined;
  /** Store nothing: offer only the tools that read, and keep no turn of the conversation. */
  readOnly?: boolean | undefined;
}

/** @internal */
export const AGENT_OPTIONS = ["actor", "scopes", "session", "context", "tools", "readOnly"];

/** @internal The wire answer of a tool, or the model's mistake. */
export type ToolResult = { answer: Record<string, unknown> } | { error: StillsoError };

/** No other arguments would help with these. */
const FAULTS: readonly ErrorCode[] = ["storage", "corrupt", "closed", "newer_format", "embedder_mismatch"];

/** @internal */
export function agentView(memory: Memory, options: AgentOptions): Memory {
  const actor = options.actor ?? (memory.actor.startsWith("agent:") ? memory.actor : "agent:assistant");
  if (!actor.startsWith("agent:")) {
    throw invalid("actor", "a model acts only as an agent", "write agent:NAME");
  }
  return memory.view({ actor, scopes: options.scopes ?? memory.scopes ?? ["default"] });
}

/** @internal Passes a model's calls to the core, which holds the tools' rules. */
export class ToolRunner {
  readonly set: keyof typeof toolSets;
  /** The tools that the model may call. */
  readonly offered: (typeof toolSets)["full"];
  readonly #agent: Memory;
  readonly #readOnly: boolean;
  readonly #setting: Pick<AgentOptions, "session" | "context">;

  constructor(agent: Memory, { session, context, tools, readOnly }: AgentOptions) {
    this.set = tools ?? (agent.preset === "coding" ? "coding" : "full");
    if (!Object.hasOwn(toolSets, this.set)) {
      throw invalid("tools", "unknown set of tools", `use one of: ${Object.keys(toolSets).join(", ")}`);
    }
    this.offered = toolSets[this.set].filter((tool) => !(readOnly && tool.writes));
    this.#agent = agent;
    this.#readOnly = Boolean(readOnly);
    this.#setting = { session, context };
  }

  async run(name: string, args: unknown): Promise<ToolResult> {
    try {
      const request = { tools: this.set, name: String(name), args, setting: this.#setting, read_only: this.#readOnly };
      return { answer: await this.#agent.call("tool", request) };
    } catch (error) {
      if (error instanceof StillsoError && !FAULTS.includes(error.code)) return { error };
      throw error;
    }
  }

  /** What the model reads. A bundle is given as its text alone, so that its budget holds. */
  text(name: string, result: ToolResult): string {
    if ("error" in result) return JSON.stringify(result);
    const { answer } = result;
    if (this.set === "coding") return [answer.message, answer.advice].filter(Boolean).join(" ");
    return name === "recall" ? String(answer.text) : JSON.stringify(answer);
  }
}
