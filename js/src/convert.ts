// Converts between the typed methods' camelCase and Dates, and the wire form. The caller's own keys stay as they are.

import { invalid, StillsoError } from "./errors.ts";
import { shapes, signatures } from "./generated/shapes.ts";
import type { Checked, Values } from "./generated/types.ts";

type Fields = Record<string, unknown>;

/** Remembers a renaming's results. Callers can make names up, so it keeps only so many. */
function cached(rename: (name: string) => string): (name: string) => string {
  const known = new Map<string, string>();
  return (name) => {
    let renamed = known.get(name);
    if (renamed === undefined) {
      renamed = rename(name);
      if (known.size < 1000) known.set(name, renamed);
    }
    return renamed;
  };
}

const snake = cached((name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
const camel = cached((name) => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()));

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

function givenTwice(name: string): StillsoError {
  return invalid(name, `\`${name}\` is given twice`, "leave one out");
}

/**
 * Gathers a typed method's parameters into one object: the positional ones, then the options.
 *
 * The first `required` names are always positional. A later one may be left out, with the options in its place.
 */
export function gather(names: string[], required: number, given: unknown[]): object {
  if (required > 0 && isFields(given[0])) {
    const help = `pass ${names.slice(0, required).join(" and ")} by position, and then the options`;
    throw invalid(snake(names[0] as string), "the first argument cannot be an object", help);
  }
  const optionsAt = given.findIndex((value, index) => index >= required && isFields(value));
  const count = optionsAt < 0 ? names.length : Math.min(optionsAt, names.length);
  const options = given[count] ?? {};
  // The core refuses what is not an object, in the words that both languages share.
  if (!isFields(options)) return [options];
  if (given.slice(count + 1).some((value) => value !== undefined)) {
    throw invalid(null, "too many arguments", "put all the options in one object");
  }
  const args = { ...options };
  names.slice(0, count).forEach((name, index) => {
    if (given[index] === undefined) return;
    if (args[name] !== undefined) throw givenTwice(snake(name));
    args[name] = given[index];
  });
  return args;
}

export function inputToWire(type: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => (isFields(item) ? inputToWire(type, item) : item));
  if (!isFields(value)) return value;
  const shape = shapes[type];
  const fields: Fields = {};
  for (const key of Object.keys(value)) {
    if (value[key] === undefined) continue;
    const name = snake(key);
    // Assigning to this name would hide the field from the core, which refuses it.
    if (name === "__proto__") return value;
    if (Object.hasOwn(fields, name)) throw givenTwice(name);
    const inner = shape?.[name];
    fields[name] = typeof inner === "string" ? inputToWire(inner, value[key]) : value[key];
  }
  if (type === "WriteCallArgs" && typeof fields.op === "string" && isFields(fields.args)) {
    fields.args = toWire(fields.op, fields.args);
  }
  return fields;
}

/** An operation's typed arguments with the wire's names. Dates stay Dates. */
export function toWire(op: string, args: object): Fields {
  return inputToWire(signatures[op]?.[0] ?? "", args) as Fields;
}

function resultFromWire(type: string, value: unknown): unknown {
  if (value === null) return null;
  if (type === "Timestamp") return new Date(value as string);
  if (Array.isArray(value)) return value.map((item) => resultFromWire(type, item));
  const shape = shapes[type];
  const result: Fields = {};
  for (const name of Object.keys(value as Fields)) {
    const inner = shape?.[name];
    const field = (value as Fields)[name];
    result[camel(name)] = inner === undefined ? field : resultFromWire(inner, field);
  }
  return result;
}

function requireValue({ value, status, message }: Checked): Values {
  if (value !== null) return value;
  const code = status === "unknown" || status === "ended" ? "not_found" : "outdated";
  throw new StillsoError(code, message, { help: `the status is ${status}: see \`candidates\`` });
}

/** An operation's answer as its typed result. `args` are its wire arguments, which say what a batch's results are. */
export function fromWire(op: string, answer: unknown, args: Fields): unknown {
  const result = resultFromWire(signatures[op]?.[1] ?? "", answer) as Fields;
  // Not enumerable, so that the result still clones and compares as plain data.
  if (op === "check") Object.defineProperty(result, "require", { value: () => requireValue(answer as Checked) });
  if (op === "batch") {
    const answers = result.results as unknown[];
    const calls = args.calls as { op: string; args: Fields }[];
    result.results = calls.map((call, index) => fromWire(call.op, answers[index], call.args));
  }
  return result;
}
