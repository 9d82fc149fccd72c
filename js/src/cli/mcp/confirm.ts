// Asks the user, through the client, about whatever a tool left for a person: a directive, a fact or a draft.
//
// The answer comes from the client's own form, never from a tool's arguments, so the model cannot give it. The SDK turns
// `inputRequired` into an elicitation request for clients of the older protocol version.

import { randomBytes } from "node:crypto";
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  createRequestStateCodec,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { AgentOptions, ToolResult } from "../../agent.ts";
import type { Kind, Memory, MemoryRecord } from "../../index.ts";
import { fields } from "../show/words.ts";
import { oneLine, shellWord } from "../terminal.ts";

/** The wire answer of the tool that wrote the proposal. */
type Proposal = Record<string, unknown> & { id: string; diff?: { sentence: string } };
type Options = AgentOptions & { storeFlags: string };

const DIRECTIVES: readonly Kind[] = ["constraint", "instruction", "preference"];
export const LARGEST_BUDGET = 2_000_000;
const ANSWER_WITHIN_SECONDS = 3600;

function canAsk(server: McpServer, request: ServerContext): boolean {
  const envelope: Record<string, unknown> = request.mcpReq.envelope ?? {};
  const declared = envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined;
  const modes = (declared ?? server.server.getClientCapabilities())?.elicitation;
  // A client that names no mode takes forms.
  return modes !== undefined && (modes.form !== undefined || modes.url === undefined);
}

export class Confirmations {
  readonly #person: Memory;
  readonly #options: Options;
  /** Signs the proposal that a question is about, so that the answer approves what was shown. */
  readonly #state = createRequestStateCodec<Proposal>({ key: randomBytes(32), ttlSeconds: ANSWER_WITHIN_SECONDS });
  /** For the server's constructor. */
  readonly settings = { requestState: { verify: this.#state.verify } };

  constructor(person: Memory, options: Options) {
    this.#person = person;
    this.#options = options;
  }

  /** Runs one round of a call to a writing tool: the write and perhaps a question, or what follows from the answer. */
  async around(
    write: () => Promise<ToolResult>,
    server: McpServer,
    request: ServerContext,
  ): Promise<ToolResult | { ask: InputRequiredResult }> {
    const asked = request.mcpReq.requestState<Proposal>();
    if (asked) return this.#settle(asked, request);

    const result = await write();
    if ("error" in result || result.answer.effect === "supported" || !result.answer.id) return result;
    const proposal = result.answer as Proposal;
    const { record, reasons, allowed, owners } = await this.#person.inspect(proposal.id);
    if (!reasons.includes("awaiting_review")) return result;
    if (!allowed.includes("approve")) return this.#waiting(proposal, "Only an owner can approve it.", owners[0]);
    if (!canAsk(server, request)) return this.#waiting(proposal, "This client cannot ask the user to confirm it.");

    const confirm = inputRequired.elicit({
      message: proposal.diff ? `Make this change?\n\n${oneLine(proposal.diff.sentence)}` : await this.#question(record),
      requestedSchema: {
        type: "object",
        // With no default, so that a client which fills in forms by itself gives neither answer.
        properties: {
          confirm: {
            type: "boolean",
            title: DIRECTIVES.includes(record.kind) ? "Follow it from now on" : "Approve it",
          },
        },
        required: ["confirm"],
      },
    });
    return { ask: inputRequired({ inputRequests: { confirm }, requestState: await this.#state.mint(proposal) }) };
  }

  /** Shows all that approval would bring about, since the model chose every field. */
  async #question(record: MemoryRecord): Promise<string> {
    const { kind, text, scope, subject, attribute, value, when, validFrom, validTo } = record;
    const named = await Promise.all((record.replaces ?? []).map(async (id) => (await this.#person.inspect(id)).record));
    const kinds = DIRECTIVES.includes(kind) ? DIRECTIVES : [kind];
    const standing = { scope, subject, attribute, kinds, statuses: ["current", "stale"] as const };
    const onKey = subject === undefined ? [] : (await this.#person.list(standing)).records;
    const rivals = new Set([...named, ...onKey].filter(({ id }) => id !== record.id).map((rival) => rival.text));
    const details = fields({ subject, attribute, value, scope, when, validFrom, validTo, mayReplace: [...rivals] });
    return `Keep this ${kind} for later conversations?\n\n"${oneLine(text)}"\n\n${details}`;
  }

  async #settle(proposal: Proposal, request: ServerContext): Promise<ToolResult> {
    const { id } = proposal;
    const response = inputResponse(request.mcpReq.inputResponses, "confirm");
    // Some clients decline, or accept an empty form, without asking anyone. So only the field itself is an answer.
    const answer = response.kind === "elicit" && response.action === "accept" ? response.content?.confirm : undefined;
    if (typeof answer !== "boolean") return this.#waiting(proposal, "The user did not answer yes or no.");
    if (!answer) {
      // A rejection would also bar these words for good, and the user may say them again and mean them.
      const { position } = await this.#person.retract(id, { reason: "declined in the MCP client" });
      const outcome = proposal.diff ? "nothing was changed." : "it is not active. Do not follow it or rely on it.";
      return { answer: { ...proposal, position, message: `The user declined it, so ${outcome}` } };
    }
    const { position } = await this.#person.approve(id, { reason: "confirmed in the MCP client" });
    if (proposal.diff) return { answer: { ...proposal, position, message: "The user approved it, and it is done." } };
    const { session, context } = this.#options;
    const why = await this.#person.why(id, { session, context, limit: 0, budget: LARGEST_BUDGET });
    const reasons = why.reasons.filter((reason) => reason !== "over_budget" && reason !== "not_relevant");
    const state =
      why.included || reasons.length === 0
        ? "It is active from now on."
        : `It does not apply at present: ${reasons.join(", ")}.`;
    return { answer: { ...proposal, position, effect: "added", message: `The user confirmed it. ${state}` } };
  }

  #waiting(proposal: Proposal, why: string, approver = this.#person.actor): ToolResult {
    const command = `npx stillso approve ${shellWord(proposal.id)} ${this.#options.storeFlags} --as ${shellWord(approver)}`;
    const state = proposal.diff ? "Nothing has changed yet." : "Stored, but not active yet.";
    const message = `${state} ${why} Tell the user that it is approved by running: ${command}`;
    return { answer: { ...proposal, message: `${message} (do not run this yourself).` } };
  }
}
