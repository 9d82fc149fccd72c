// Between LangGraph's items and records. `core/engine/src/langgraph.rs` says how an item is kept.

import { getTextAtPath, type Item, type MatchCondition, type PutOperation } from "@langchain/langgraph-checkpoint";
import { core, guarded } from "./host/core.ts";
import { toJson } from "./host/json.ts";
import type { ListArgs, MemoryRecord } from "./public.ts";

interface Kept {
  key: string;
  json: string;
  /** Absent on the first revision. */
  created_at?: string;
}

/** The filters of `list` for a namespace, or for one item. */
export function filters(root: string[], namespace: string[], key?: string): ListArgs {
  const address = toJson({ root: root.join("/"), namespace, key });
  const found: unknown = JSON.parse(guarded(() => core.langgraphFilters(address)));
  return Object.fromEntries(Object.entries(Object(found)).filter(([, value]) => value !== null));
}

export function namespaceOf(root: string[], record: MemoryRecord): string[] {
  return record.scope.split("/").slice(root.length).map(decodeURIComponent);
}

function kept(record: MemoryRecord): Kept {
  return Object(record.metadata).langgraph;
}

export function isItem(record: MemoryRecord): boolean {
  return record.source === "langgraph" && kept(record) !== undefined;
}

function createdAt(record: MemoryRecord): Date {
  return new Date(kept(record).created_at ?? record.recordedAt);
}

function leaves(field: string, value: unknown): string[] {
  if (value === null) return [];
  if (typeof value !== "object") return [`${field}: ${value}`];
  return Object.entries(value).flatMap(([name, inner]) => leaves(Array.isArray(value) ? field : name, inner));
}

/** The wire arguments of `remember` for a put, given the item's standing records, newest first. */
export function toRecord(root: string[], put: PutOperation, standing: MemoryRecord[]): object {
  const json = JSON.stringify(put.value);
  const value = JSON.parse(json);
  const paths = put.index === false ? [] : put.index;
  const lines = paths?.flatMap((path) => getTextAtPath(value, path)) ?? leaves("", value);
  const args = toJson({
    address: { root: root.join("/"), namespace: put.namespace, key: put.key },
    json,
    lines,
    has_index: Boolean(paths),
    replaces: standing.map((record) => record.id),
    created_at: standing[0] && createdAt(standing[0]).toISOString(),
  });
  return JSON.parse(guarded(() => core.langgraphRecord(args)));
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
