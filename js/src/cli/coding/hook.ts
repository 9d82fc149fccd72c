// `stillso hook`: answers one event of Claude Code, Codex or Cursor, which arrives as JSON on standard input.
//
// The client waits for it on every prompt. So it is built as one file that loads nothing else of the command, gives up
// after a short time, and always exits with 0: any other code would show an error, and 2 would block the prompt.

import { readFileSync, writeSync } from "node:fs";
import { text } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import { messageOf } from "../../errors.ts";
import { platform, setPlatform } from "../../host/platform.ts";
import { Memory } from "../../index.ts";
import { FileSources } from "../../sources.ts";
import { defaultStore, makeFolderFor, projectAt } from "./project.ts";

const DEADLINE_MS = 2000;

/** The fields in use here, of all three clients. */
interface HookEvent {
  hook_event_name?: string;
  session_id?: string;
  conversation_id?: string;
  cwd?: string;
  workspace_roots?: string[];
  /** Why a session starts, or who sent a prompt. */
  source?: string;
  /** Set within a subagent, whose prompts are not the user's. */
  agent_id?: string;
  prompt?: string;
  last_assistant_message?: string | null;
  text?: string;
}

const MOMENTS: Record<string, "start" | "prompt" | "reply"> = {
  SessionStart: "start",
  UserPromptSubmit: "prompt",
  Stop: "reply",
  sessionStart: "start",
  beforeSubmitPrompt: "prompt",
  afterAgentResponse: "reply",
};

/** Claude Code also sends prompts of its own, such as the notice that a background task has ended. */
function isUsers({ source, agent_id }: HookEvent): boolean {
  return !agent_id && (source === undefined || source === "user" || source === "sdk");
}

/** What the client expects on standard output. Cursor's events start with a small letter. */
function output(name: string, context: string): object {
  if (name === "beforeSubmitPrompt") return { continue: true, ...(context && { additional_context: context }) };
  if (!context) return {};
  if (name === "sessionStart") return { additional_context: context };
  return { hookSpecificOutput: { hookEventName: name, additionalContext: context } };
}

async function answer(event: HookEvent, say: (context: string) => void): Promise<void> {
  const moment = MOMENTS[event.hook_event_name ?? ""];
  const said = moment === "prompt" ? event.prompt : (event.last_assistant_message ?? event.text);
  if (!moment || (moment !== "start" && (!said?.trim() || !isUsers(event)))) return;

  const flag = { type: "string" } as const;
  const options = { db: flag, space: flag, root: flag, preset: flag };
  const { values } = parseArgs({ options, allowPositionals: true });
  const folder = values.root ?? (event.cwd || event.workspace_roots?.[0] || process.cwd());
  const project = projectAt(folder, values.root ?? (process.env.CLAUDE_PROJECT_DIR || folder));
  const db = values.db ?? (process.env.STILLSO_DB || defaultStore());
  makeFolderFor(db);
  const memory = await Memory.open(db, {
    preset: "coding",
    space: values.space ?? (process.env.STILLSO_SPACE || undefined),
    sources: new FileSources(values.root ?? project.root),
  });
  try {
    const thread = event.conversation_id ?? event.session_id;
    if (moment !== "reply") {
      const agent = memory.view({ actor: "agent:assistant", scopes: [project.scope] });
      const request = moment === "start" ? {} : { prompt: said, thread };
      say((await agent.call<{ text: string }>("briefing", request)).text);
    }
    if (moment !== "start") {
      const message = { role: moment === "prompt" ? "user" : "assistant", content: said };
      await memory.call("ingest", { messages: [message], thread, scope: project.scope });
    }
  } finally {
    await memory.close();
  }
}

let eventName = "";
let hasSaid = false;

/** Prints the answer at once, so that a fault in storing the turn cannot lose it. */
function say(context: string): void {
  const json = JSON.stringify(output(eventName, context));
  // To Claude Code and Codex, silence means that there is nothing to add.
  const isWanted = json !== "{}" || /^[a-z]/.test(eventName);
  if (!hasSaid && isWanted) writeSync(1, `${json}\n`);
  hasSaid = true;
}

function finish(problem?: string): never {
  try {
    say("");
    if (problem) writeSync(2, `stillso hook: ${problem}\n`);
  } finally {
    process.exit(0);
  }
}

setTimeout(() => finish(`gave up after ${DEADLINE_MS} ms`), DEADLINE_MS);
// Optimising the WASM costs more than so short a run gains, so only what runs for long is optimised.
if (!process.versions.bun && !process.versions.deno) setFlagsFromString("--wasm-tiering-budget=200000000");
// The plain file loads sooner than the packed copy, which is there for bundlers.
const wasm = new URL("../../wasm/stillso_bg.wasm", import.meta.url);
setPlatform({ ...platform, compile: async () => new WebAssembly.Module(readFileSync(wasm)) });

try {
  // PowerShell puts a byte order mark first, which `text` drops.
  const event: HookEvent = JSON.parse(await text(process.stdin));
  eventName = String(event.hook_event_name ?? "");
  await answer(event, say);
  finish();
} catch (error) {
  finish(messageOf(error));
}
