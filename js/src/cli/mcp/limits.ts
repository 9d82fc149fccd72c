// Keeps what the server says within what clients pass on to the model, and says so whenever something is left out.
//
// Claude Code cuts a server's instructions at 2,048 characters, and withholds a result of more than 25,000 tokens.

import type { ToolResult } from "../../agent.ts";
import { StillsoError } from "../../index.ts";

type Answer = Record<string, unknown>;
type Run = (changes: object) => Promise<ToolResult>;

export const INSTRUCTIONS_LENGTH = 2048;
/** Leaves room for a note, and for the client's own wrapping. */
const RESULT_TOKENS = 23_000;
/** A smaller request aims this far below the limit, since sizes do not shrink evenly. */
const MARGIN = 0.9;
/** The fields whose words may be cut. No value, id or cursor ever is. */
const PROSE = ["text", "message", "sentence", "reason"];
const SHORTEST_PROSE = 400;

/** Errs high, since the client's tokenizer is unknown: a token for each byte, but 0.6 for an ASCII letter or space. */
function tokens(value: unknown): number {
  const text = JSON.stringify(value);
  return Buffer.byteLength(text) - 0.4 * (text.length - text.replace(/[A-Za-z ]+/g, "").length);
}

/** The first whole lines of a bundle's directives, for which `fits` holds. Constraints come first in a bundle. */
export function firstDirectives(bundle: string, fits: (text: string) => boolean): string {
  const lines = bundle.split("\n");
  let kept = "";
  for (let count = 1; count <= lines.indexOf("</directives>"); count++) {
    const text = [...lines.slice(0, count), "</directives>"].join("\n");
    if (!fits(text)) break;
    if (/^(- )?\[/.test(lines[count - 1] ?? "")) kept = text;
  }
  return kept;
}

/** Recalls again with a smaller budget, so that the core chooses what stays. */
async function smallerBundle(first: Answer, run: Run): Promise<Answer> {
  let answer = first;
  let budget = Number.POSITIVE_INFINITY;
  while (tokens(answer) > RESULT_TOKENS) {
    budget = Math.floor((Math.min(budget, Number(answer.tokens)) * MARGIN * RESULT_TOKENS) / tokens(answer));
    const result = await run({ budget });
    if ("error" in result) {
      const shown = firstDirectives(String(answer.text), (text) => tokens(text) <= RESULT_TOKENS);
      const note =
        "The directives alone are too long for one result, so some of them and all evidence are left out. " +
        "Read the resource stillso://directives, and tell the user that there are too many.";
      return { ...answer, text: `${shown}\n${note}`.trimStart(), warnings: [] };
    }
    answer = result.answer;
  }
  const note = `The budget was lowered to ${budget}, to fit one result. Narrow the query to see more.`;
  return { ...answer, text: `${answer.text}\n${note}` };
}

/** Asks for a shorter page, whose `next` leads to the rest. A third of the room is left for the other fields. */
async function shorterPage(first: Answer, run: Run): Promise<Answer> {
  const room = (RESULT_TOKENS * 2) / 3;
  let answer = first;
  while (Array.isArray(answer.facts) && answer.facts.length > 1 && tokens(answer.facts) > room) {
    const limit = Math.floor((answer.facts.length * MARGIN * room) / tokens(answer.facts));
    const result = await run({ limit: Math.max(limit, 1) });
    if ("error" in result) break;
    answer = result.answer;
  }
  return answer;
}

interface Cuttable {
  holder: Answer;
  field: string;
  size: number;
}

function* cuttables(holder: Answer): Generator<Cuttable> {
  for (const [field, value] of Object.entries(holder)) {
    if (field === "value") continue;
    const isLongProse = typeof value === "string" && PROSE.includes(field) && value.length > SHORTEST_PROSE;
    // A fact that was cut from a page would be on no page.
    const isLongList = Array.isArray(value) && value.length > 1 && field !== "facts";
    if (isLongProse || isLongList) yield { holder, field, size: tokens(value) };
    if (typeof value === "object" && value !== null) yield* cuttables(value as Answer);
  }
}

/** Halves the largest list or text until the answer fits, and names them in `cut`. */
function trimmed(answer: Answer): ToolResult {
  const cut = new Set<string>();
  while (tokens(answer) > RESULT_TOKENS) {
    const [largest] = [...cuttables(answer)].sort((one, other) => other.size - one.size);
    if (!largest) {
      const help = "the call was carried out, so do not repeat a write";
      return { error: new StillsoError("too_large", "the answer is too long for one result", { help }) };
    }
    const { holder, field } = largest;
    const whole = holder[field] as string | unknown[];
    const half = whole.slice(0, Math.ceil(whole.length / 2));
    holder[field] = typeof half === "string" ? `${half.replace(/\p{Surrogate}$/u, "")}…` : half;
    cut.add(field);
  }
  if (cut.size === 0) return { answer };
  return { answer: { cut: `To fit one result, only the start is shown of: ${[...cut].join(", ")}.`, ...answer } };
}

/** A tool's result, within the limit. `run` repeats the call with some arguments changed, and is used only to read. */
export async function fitted(name: string, result: ToolResult, run: Run): Promise<ToolResult> {
  if ("error" in result || tokens(result.answer) <= RESULT_TOKENS) return result;
  if (name === "recall") return { answer: await smallerBundle(result.answer, run) };
  return trimmed(name === "report" ? await shorterPage(result.answer, run) : result.answer);
}
