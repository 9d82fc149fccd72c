// Turns the messages of a model's SDK into JSON data, which the core then reads.
//
// Messages carry much that JSON cannot hold and that is not memory, such as an image's bytes or a tool's own objects.
// That must not cost the conversation its words, so here it becomes empty text, where any other argument is refused.

import { MAX_DEPTH } from "./json.ts";

/** Something unreadable here is left for `toJson` to refuse, since it stands where the words should be. */
const WORDS = ["content", "parts", "text"];

export function plainMessages(messages: unknown): unknown {
  return Array.isArray(messages) ? messages.map((message) => data(message, true, [])) : messages;
}

function isBytes(value: unknown): boolean {
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer || value instanceof Blob) return true;
  return typeof Object(value).pipe === "function";
}

/** A LangChain message as its `toJSON` would give it. That method takes seconds for each megabyte of an image. */
function savedMessage(message: Record<string, unknown>): object {
  const kwargs: Record<string, unknown> = {};
  for (const key of [...Object.keys(Object(message.lc_kwargs)), "content"]) {
    // Its `content` holds the blocks too.
    if (key !== "contentBlocks") kwargs[key] = message[key] ?? Object(message.lc_kwargs)[key];
  }
  return { id: message.lc_id, kwargs };
}

function data(value: unknown, hasWords: boolean, within: object[]): unknown {
  if (typeof value === "number") return Number.isFinite(value) ? value : null;
  if (typeof value === "bigint") return String(value);
  if (typeof value === "function" || typeof value === "symbol") return hasWords ? value : undefined;
  if (typeof value !== "object" || value === null || within.length > MAX_DEPTH) return value;
  if (within.includes(value)) return hasWords ? value : null;
  within.push(value);
  const result = objectData(value, hasWords, within);
  within.pop();
  return result;
}

function objectData(value: object, hasWords: boolean, within: object[]): unknown {
  if (Array.isArray(value) || value instanceof Set) {
    return [...value].filter((item) => !isBytes(item)).map((item) => data(item, hasWords, within));
  }
  if (isBytes(value)) return hasWords ? value : "";
  if ("lc_kwargs" in value && "content" in value) return data(savedMessage(value), hasWords, within);
  if ("toJSON" in value && typeof value.toJSON === "function") return data(value.toJSON(), hasWords, within);
  if (value instanceof Error || value instanceof RegExp) return String(value);
  if (Symbol.toStringTag in value && !(value instanceof Map)) return hasWords ? value : "";
  // A tool may return anything, such as a screenshot.
  const isFromTool = [Object(value).role, Object(value).type].some(
    (it) => typeof it === "string" && it.includes("tool"),
  );
  const entries = [];
  for (const [key, item] of value instanceof Map ? value : Object.entries(value)) {
    // LangChain keeps in `artifact` what a tool made for the program, and a message's own fields in `kwargs`.
    if (hasWords && key === "artifact") continue;
    entries.push([key, data(item, hasWords && !isFromTool && (WORDS.includes(key) || key === "kwargs"), within)]);
  }
  return Object.fromEntries(entries);
}
