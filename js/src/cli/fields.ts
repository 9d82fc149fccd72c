// Gives a command an argument or a flag for each field of an operation's schema.

import { Argument, type Command, Option } from "commander";
import { invalid } from "../errors.ts";
import { type FieldSchema, readField } from "./values.ts";

/** Reads the wire arguments once the command line is parsed. */
export type ReadArguments = () => Record<string, unknown>;

export function dashed(name: string): string {
  return name.replaceAll("_", "-");
}

function placeholder(name: string, { type, items, enum: words }: FieldSchema): string {
  if (type === "array") return items?.type === "string" ? "a,b" : "json";
  if (type === "object") return "name=value";
  if (type === "integer" || type === "number") return "n";
  if (words) return "word";
  if (/(^|_)(at|from|to|since|until|before)$/.test(name)) return "time";
  if (/_(for|age)$/.test(name)) return "duration";
  return type === undefined ? "json" : type === "string" ? "text" : "value";
}

function describe(field: FieldSchema): string {
  const words = field.enum ?? field.items?.enum;
  return [field.description?.replace(/\s+/g, " "), words && `One of: ${words.join(", ")}.`].filter(Boolean).join(" ");
}

/** Adds the flags of one field, and returns the name under which its value is kept. */
function addFlag(command: Command, name: string, field: FieldSchema, hidden: boolean, alias: string): string {
  const flag = dashed(name);
  const option = new Option(`${alias}--${flag}${field.type === "boolean" ? "" : ` <${placeholder(name, field)}>`}`);
  option.description = describe(field);
  command.addOption(option.hideHelp(hidden));
  if (field.type === "boolean") command.addOption(new Option(`--no-${flag}`).hideHelp());
  else option.argParser((text: string, earlier: string[] = []) => [...earlier, text]);
  return option.attributeName();
}

/** A positional field may be given by its flag too, so the core is left to say what is missing. */
export function addFields(
  command: Command,
  fields: Record<string, FieldSchema>,
  positional: string[] = [],
  required: string[] = [],
): ReadArguments {
  for (const name of positional) {
    const field = fields[name] ?? {};
    command.addArgument(new Argument(`[${name}${field.type === "object" ? "..." : ""}]`, describe(field)));
  }
  command.usage(
    [...positional.map((name) => (required.includes(name) ? `<${name}>` : `[${name}]`)), "[options]"].join(" "),
  );
  const flags = Object.entries(fields).map(([name, field]) => {
    const alias = name === "scopes" && !("scope" in fields) ? "--scope, " : "";
    return { name, field, key: addFlag(command, name, field, positional.includes(name), alias) };
  });

  return () => {
    const args: Record<string, unknown> = {};
    for (const { name, field, key } of flags) {
      const flagged: string[] | boolean = command.getOptionValue(key) ?? [];
      const placed: string[] = [command.processedArgs[positional.indexOf(name)] ?? []].flat();
      if (typeof flagged === "boolean") args[name] = flagged;
      else if (flagged.length > 0 && placed.length > 0) throw invalid(name, "it was given twice", "give it once");
      else if (flagged.length + placed.length > 0) args[name] = readField(name, field, [...placed, ...flagged]);
    }
    return args;
  };
}
