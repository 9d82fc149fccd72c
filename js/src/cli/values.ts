// Turns what was typed for a field into its wire value, by the field's JSON Schema. The core judges the result.

import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { invalid } from "../errors.ts";

/** The parts of a field's JSON Schema that decide how it is typed on a command line. */
export interface FieldSchema {
  type?: string | string[];
  description?: string;
  enum?: string[];
  items?: FieldSchema;
  properties?: Record<string, FieldSchema>;
  additionalProperties?: FieldSchema | boolean;
  anyOf?: FieldSchema[];
}

/** JSON, or `@FILE` for the JSON in a file. */
function readJson(path: string, text: string): unknown {
  const file = text.startsWith("@") ? text.slice(1) : undefined;
  const json = file === undefined ? text : readText(path, file);
  try {
    return JSON.parse(json);
  } catch (error) {
    const help = file ? "give one JSON value; `import` reads JSON Lines" : "give JSON in single quotes, or @FILE";
    throw invalid(path, `${file ?? "this"} is not JSON: ${(error as Error).message}`, help);
  }
}

function readText(path: string, file: string): string {
  const bytes = readFileSync(file);
  if (!isUtf8(bytes)) throw invalid(path, `${file} is not UTF-8 text`, "save it again as UTF-8");
  return new TextDecoder().decode(bytes);
}

/** A number or a boolean if it reads back exactly as typed, so that `16` agrees with an imported 16 and `007` is text. */
function readScalar(path: string, text: string): unknown {
  if (text === "true" || text === "false") return text === "true";
  if (/^"[^"]*"$/.test(text)) return text.slice(1, -1);
  const number = Number(text);
  if (Math.abs(number) <= Number.MAX_SAFE_INTEGER && String(number) === text) return number;
  if (/^-?(0|[1-9]\d*)\.\d*0$/.test(text)) {
    throw invalid(
      path,
      `${text} could be a number or a version`,
      `write ${number} for the number, '"${text}"' for text`,
    );
  }
  return text;
}

function readList(path: string, items: FieldSchema, text: string): unknown[] {
  if (items.type !== "string" || text.startsWith("[")) return [readJson(path, text)].flat();
  return text.split(",").flatMap((item) => item.trim() || []);
}

/** JSON, or pairs such as `env=prod`. A name that is repeated gets all its values. */
function readObject(path: string, schema: FieldSchema, texts: string[]): unknown {
  if (texts.length === 1 && /^\s*[{@]/.test(texts.join())) return readJson(path, texts.join());
  const given = new Map<string, string[]>();
  for (const text of texts) {
    const [, typed, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
    if (typed === undefined || value === undefined) throw invalid(path, "expected NAME=VALUE", "or give a JSON object");
    const name = schema.properties ? typed.replaceAll("-", "_") : typed;
    given.set(name, [...(given.get(name) ?? []), value]);
  }
  const each = typeof schema.additionalProperties === "object" ? schema.additionalProperties : { type: "string" };
  // Where a name takes any JSON, as in a filter, `topic=food` needs no quotes.
  const other = each.type === undefined ? { anyOf: [], ...each } : each;
  const read = (name: string, values: string[]): unknown =>
    readField(`${path}.${name}`, schema.properties?.[name] ?? other, values);
  return Object.fromEntries([...given].map(([name, values]) => [name, read(name, values)]));
}

/** The wire value of the field at `path`, from each time that it was given. */
export function readField(path: string, schema: FieldSchema, texts: string[]): unknown {
  if (schema.type === "array") return texts.flatMap((text) => readList(path, schema.items ?? {}, text));
  if (schema.type === "object") return readObject(path, schema, texts);
  if (schema.anyOf) {
    const values = texts.map((text) => readScalar(path, text));
    return values.length === 1 ? values[0] : values;
  }
  const [text = "", ...more] = texts;
  if (more.length > 0) throw invalid(path, "it was given more than once", "give it once");
  if (schema.type === undefined) return readJson(path, text);
  if (schema.type === "string") return text;
  if (schema.type === "number" && text.trim() && Number.isFinite(Number(text))) return Number(text);
  return readScalar(path, text);
}
