// Converts between the typed methods' camelCase and Dates, and the wire form. The caller's own keys stay as they are.

import { shapes, signatures } from "./generated/shapes.ts";

type Fields = Record<string, unknown>;

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/**
 * Gathers a typed method's parameters into one object: the positional ones, then the options.
 *
 * The first `required` names are always positional. A later one may be left out, with the options in its place.
 */
export function gather(names: string[], required: number, given: unknown[]): object {
  const optionsAt = given.findIndex((value, index) => index >= required && isFields(value));
  const count = optionsAt < 0 ? names.length : Math.min(optionsAt, names.length);
  const options = given[count] ?? {};
  // The core refuses what is not an object, in the words that both languages share.
  if (!isFields(options)) return [options];
  const args = { ...options };
  names.slice(0, count).forEach((name, index) => {
    if (given[index] !== undefined) args[name] = given[index];
  });
  return args;
}

function inputToWire(type: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => (isFields(item) ? inputToWire(type, item) : item));
  if (!isFields(value)) return value;
  const shape = shapes[type];
  const fields: Fields = Object.fromEntries(
    Object.entries(value).map(([key, field]) => {
      const name = key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
      const inner = shape?.[name];
      return [name, typeof inner === "string" ? inputToWire(inner, field) : field];
    }),
  );
  if (type === "WriteCallArgs" && typeof fields.op === "string" && isFields(fields.args)) {
    fields.args = toWire(fields.op, fields.args);
  }
  return fields;
}

/** An operation's typed arguments with the wire's names. Dates stay Dates. */
export function toWire(op: string, args: object): Fields {
  return inputToWire(signatures[op]?.[0] ?? "", args) as Fields;
}

const camelNames = new Map<string, string>();

function camel(name: string): string {
  let known = camelNames.get(name);
  if (known === undefined) {
    known = name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
    camelNames.set(name, known);
  }
  return known;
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

/** An operation's answer as its typed result. `args` are its wire arguments, which say what a batch's results are. */
export function fromWire(op: string, answer: unknown, args: Fields): unknown {
  const result = resultFromWire(signatures[op]?.[1] ?? "", answer) as Fields;
  if (op === "batch") {
    const answers = result.results as unknown[];
    const calls = args.calls as { op: string; args: Fields }[];
    result.results = calls.map((call, index) => fromWire(call.op, answers[index], call.args));
  }
  return result;
}
