// The small pieces that the readable output is made of.

import type { Values, Warning } from "../../index.ts";
import { oneLine } from "../terminal.ts";

/** A time in UTC, to the minute, or only its day at midnight. */
export function time(at: Date | null | undefined): string {
  return at
    ? at
        .toISOString()
        .replace(/T00:00:00\.000Z$|:\d\d\.\d+Z$/, "")
        .replace("T", " ")
    : "";
}

export function age(days: number | null): string {
  return days === null ? "undated" : `${days}d`;
}

/** Text that would pass for a number or a boolean is quoted, since it does not agree with one. */
export function value(values: Values | null | undefined): string {
  const spell = (one: unknown): string =>
    typeof one === "string" && /^(-?[\d.]+|true|false)$/.test(one) ? `"${one}"` : String(one);
  return [values ?? []].flat().map(spell).join(", ");
}

/** Paragraphs, without the empty ones. */
export function paragraphs(...parts: string[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function section(heading: string, body: string): string {
  return body && `${heading}\n${body.replace(/^/gm, "  ")}`;
}

export function warnings(all: readonly Warning[]): string {
  const line = ({ code, ids, message }: Warning): string =>
    `warning (${code}): ${oneLine(code === "citation_broken" ? `[${ids.join(", ")}] ${message}` : message)}`;
  return all.map(line).join("\n");
}

export function nextPage(cursor: string | null): string {
  return cursor === null ? "" : `There is more: add --cursor ${cursor}`;
}

function spell(field: unknown): string {
  if (field instanceof Date) return time(field);
  if (Array.isArray(field)) return field.map(spell).join(", ");
  if (typeof field !== "object" || field === null) return String(field ?? "");
  return Object.keys(field).length === 0 ? "" : JSON.stringify(field);
}

/** An object's fields, one to a line, without the empty ones. */
export function fields(object: object): string {
  const rows = Object.entries(object)
    .map(([name, field]) => [name.replace(/[A-Z]/g, " $&").toLowerCase(), oneLine(spell(field))] as const)
    .filter(([, text]) => text);
  const width = Math.max(...rows.map(([name]) => name.length));
  return rows.map(([name, text]) => `${name.padEnd(width)}  ${text}`).join("\n");
}
