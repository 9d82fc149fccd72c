// Writes a caller's arguments as JSON, refusing whatever `JSON.stringify` would silently change or drop.

import { invalid, StillsoError } from "../errors.ts";

/** Deeper than the core accepts anywhere, so that its own limits are the ones that callers meet. */
export const MAX_DEPTH = 200;

/** Says what is wrong with a value, leaving in `trail` the keys that lead to it. */
function flaw(value: unknown, trail: (string | number)[], within: object[]): string | undefined {
  if (value === null || value === undefined || typeof value === "string" || typeof value === "boolean") return;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : `JSON cannot hold ${value}`;
  if (typeof value !== "object") return `JSON cannot hold a ${typeof value}`;
  if ("toJSON" in value && typeof value.toJSON === "function") {
    return value.toJSON() === null ? "not a valid date" : undefined;
  }
  const isList = Array.isArray(value);
  if (!isList && (Symbol.toStringTag in value || value instanceof Error || value instanceof RegExp)) {
    return `JSON cannot hold a ${value.constructor?.name}`;
  }
  if (within.includes(value)) return "JSON cannot hold a value that contains itself";
  if (within.push(value) > MAX_DEPTH) {
    throw new StillsoError("too_large", `nested more than ${MAX_DEPTH} levels deep`, { path: String(trail[0]) });
  }
  for (const key of isList ? value.keys() : Object.keys(value)) {
    trail.push(key);
    const found = flaw((value as Record<string, unknown>)[key], trail, within);
    if (found) return found;
    trail.pop();
  }
  within.pop();
}

export function toJson(value: unknown): string {
  const trail: (string | number)[] = [];
  const found = flaw(value, trail, []);
  if (found) {
    const steps = trail.map((key, index) => (typeof key === "number" ? `[${key}]` : index ? `.${key}` : key));
    throw invalid(steps.join("") || null, found);
  }
  try {
    return JSON.stringify(value);
  } catch (cause) {
    throw new StillsoError("too_large", "the request is too large to write as JSON", { help: "split it", cause });
  }
}
