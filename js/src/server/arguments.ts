// Reads an operation's arguments from a request: from its body or, where the body is a file, from its query.

import { invalid, messageOf } from "../errors.ts";
import type { ObjectSchema } from "../generated/schemas.ts";

function bodyText(chunks: Uint8Array[]): string {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    const last = chunks.length - 1;
    return chunks.map((chunk, index) => decoder.decode(chunk, { stream: index < last })).join("");
  } catch {
    throw invalid(null, "the body is not UTF-8 text", "send JSON in UTF-8, uncompressed");
  }
}

function parseJson(path: string | null, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw invalid(path, `${path ?? "the body"} is not JSON: ${messageOf(error)}`);
  }
}

/** An empty body stands for no arguments. */
export function bodyJson(chunks: Uint8Array[]): unknown {
  return parseJson(null, bodyText(chunks) || "{}");
}

/** Text that is not of the field's type stays text, for the core to refuse in its own words. */
function queryValue(name: string, field: Record<string, unknown>, texts: string[]): unknown {
  const types = [field.type].flat();
  if (types.includes("array")) return texts;
  const [text = "", ...more] = texts;
  if (more.length > 0) throw invalid(name, "it was given more than once", "give it once");
  if (types.includes("object")) return parseJson(name, text);
  if (types.includes("boolean") && /^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  if (types.includes("integer") && /^\d+$/.test(text)) return Number(text);
  return text;
}

/** Refuses a parameter that is not one of `fields`: `?dry_run=true` must never be ignored. */
export function queryArguments(query: URLSearchParams, fields: ObjectSchema["properties"]): Record<string, unknown> {
  const args: Record<string, unknown> = {};
  for (const name of query.keys()) {
    const field = Object.hasOwn(fields, name) ? fields[name] : undefined;
    if (field) args[name] = queryValue(name, field, query.getAll(name));
    else if (name === "space") queryValue(name, {}, query.getAll(name));
    else
      throw invalid(name, "this route has no such parameter", `use: ${["space", ...Object.keys(fields)].join(", ")}`);
  }
  return args;
}
