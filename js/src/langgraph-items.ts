// How a LangGraph item is kept as a record. The pip package keeps it the same way, so each reads the other's.
//
// An item is a fact from the source `langgraph`. Its namespace is the scope, its key the subject, and its exact value is
// JSON text in the metadata.

import { getTextAtPath, type Item, type MatchCondition, type PutOperation } from "@langchain/langgraph-checkpoint";
import type { MemoryRecord, RememberArgs } from "./public.ts";

export const SOURCE = "langgraph";
export const ATTRIBUTE = "value";

/** White space as Python has it, which leaves out U+FEFF. */
const UNFIT_IN_LABEL = /[%/\p{Cc}\p{Z}]/gu;
/** Subjects match in any letter case and Unicode form, and keys do not. */
const UNFIT_IN_SUBJECT = /[^a-z0-9._:/@-]/gu;
const VALUE_CHARACTERS = 1000;
const TEXT_CHARACTERS = 60_000;

interface Kept {
  key: string;
  json: string;
  /** Absent on the first revision. */
  created_at?: string;
}

function escaped(unfit: RegExp, text: string): string {
  const percent = (byte: number): string => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  return text.replace(unfit, (character) => Array.from(new TextEncoder().encode(character), percent).join(""));
}

/** The start of a text, never ending in half a character. */
function start(text: string, characters: number): string {
  return Array.from(text.slice(0, characters * 2))
    .slice(0, characters)
    .join("");
}

export function scopeOf(root: string[], namespace: string[]): string {
  return [...root, ...namespace.map((label) => escaped(UNFIT_IN_LABEL, label))].join("/");
}

export function namespaceOf(root: string[], record: MemoryRecord): string[] {
  return record.scope.split("/").slice(root.length).map(decodeURIComponent);
}

export function subjectOf(key: string): string {
  return escaped(UNFIT_IN_SUBJECT, key) || "%";
}

function kept(record: MemoryRecord): Kept {
  return Object(record.metadata)[SOURCE];
}

export function isItem(record: MemoryRecord): boolean {
  return record.source === SOURCE && kept(record) !== undefined;
}

function createdAt(record: MemoryRecord): Date {
  return new Date(kept(record).created_at ?? record.recordedAt);
}

function leaves(field: string, value: unknown): string[] {
  if (value === null) return [];
  if (typeof value !== "object") return [`${field}: ${value}`];
  return Object.entries(value).flatMap(([name, inner]) => leaves(Array.isArray(value) ? field : name, inner));
}

/** What to remember for a put, given the item's standing records, newest first. */
export function toRecord(root: string[], put: PutOperation, standing: MemoryRecord[]): RememberArgs {
  const json = JSON.stringify(put.value);
  const value = JSON.parse(json);
  const paths = put.index === false ? [] : put.index;
  const lines = paths?.flatMap((path) => getTextAtPath(value, path)) ?? leaves("", value);
  const text = [`${put.key}:`, ...lines].join("\n");
  return {
    scope: scopeOf(root, put.namespace),
    subject: subjectOf(put.key),
    attribute: ATTRIBUTE,
    // A value is searched too, so it must hold no field that the put left out of the index.
    value: start(paths ? text : json, VALUE_CHARACTERS),
    text: start(text, TEXT_CHARACTERS),
    source: SOURCE,
    // So an item is stale only when its successor was erased or expired, and then it must not come back.
    freshFor: "forever",
    replaces: standing.length > 0 ? standing.map((record) => record.id) : undefined,
    metadata: { [SOURCE]: { key: put.key, json, created_at: standing[0] && createdAt(standing[0]).toISOString() } },
  };
}

export function toItem(root: string[], record: MemoryRecord): Item {
  const { key, json } = kept(record);
  const times = { createdAt: createdAt(record), updatedAt: record.recordedAt };
  return { namespace: namespaceOf(root, record), key, value: JSON.parse(json), ...times };
}

const OPERATORS = new Map<string, (value: unknown, operand: unknown) => boolean>([
  ["$eq", (value, operand) => value === operand],
  ["$ne", (value, operand) => value !== operand],
  ["$gt", (value, operand) => Number(value) > Number(operand)],
  ["$gte", (value, operand) => Number(value) >= Number(operand)],
  ["$lt", (value, operand) => Number(value) < Number(operand)],
  ["$lte", (value, operand) => Number(value) <= Number(operand)],
  ["$in", (value, operand) => Array.isArray(operand) && operand.includes(value)],
  ["$nin", (value, operand) => !(Array.isArray(operand) && operand.includes(value))],
]);

/** Whether an item passes a filter: each field is equal to a plain value, or meets some `$` operators. */
export function passes({ value }: Item, filter: Record<string, unknown> = {}): boolean {
  return Object.entries(filter).every(([field, wanted]) =>
    typeof wanted === "object" && wanted !== null
      ? Object.entries(wanted).every(([name, operand]) => OPERATORS.get(name)?.(value[field], operand))
      : value[field] === wanted,
  );
}

export function fits(namespace: string[], { matchType, path }: MatchCondition): boolean {
  const skipped = matchType === "prefix" ? 0 : namespace.length - path.length;
  return (
    path.length <= namespace.length && path.every((label, at) => label === "*" || label === namespace[skipped + at])
  );
}
