// `stillso/tools`: tool definitions and a dispatcher, for any agent framework.

import { AGENT_OPTIONS, type AgentOptions, agentView, ToolRunner } from "./agent.ts";
import type { Memory } from "./public.ts";
import { refuseUnknown } from "./unknown-options.ts";

export type { AgentOptions };

/** A tool as model providers take it. */
export interface ToolDefinition {
  name: string;
  description: string;
  /** The JSON Schema of its arguments. */
  parameters: { type: "object"; [keyword: string]: unknown };
}

/** The tools that let a model use memory, as an agent in fixed scopes. None approves, erases or sets policy. */
export class AgentTools {
  readonly definitions: ToolDefinition[];
  readonly #runner: ToolRunner;

  constructor(memory: Memory, options: AgentOptions = {}) {
    refuseUnknown(options, AGENT_OPTIONS);
    this.#runner = new ToolRunner(agentView(memory, options), options);
    this.definitions = this.#runner.offered.map(({ name, description, parameters }) => ({
      name,
      description,
      parameters: structuredClone(parameters),
    }));
  }

  /**
   * Runs a tool on the model's arguments, an object or JSON text, and returns the text to give back to it.
   *
   * A mistake of the model's comes back as `{"error": …}`, so that it can try again. A fault of the store is thrown.
   */
  async call(name: string, args: unknown = {}): Promise<string> {
    return this.#runner.text(name, await this.#runner.run(name, args));
  }
}
