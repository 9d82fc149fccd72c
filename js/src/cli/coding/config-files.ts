// Edits a client's JSON or TOML settings in place, so that the user's own values, comments and layout stay.

import { isDeepStrictEqual } from "node:util";
import * as jsonc from "jsonc-parser";
import * as toml from "smol-toml";
import { invalid, messageOf } from "../../errors.ts";

export type Path = (string | number)[];

function unreadable(file: string, cause: string): Error {
  return invalid(null, `${file} ${cause}, so nothing was changed`, "mend the file, and run this again");
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A JSON file, which may have comments and trailing commas. */
export class JsonFile {
  readonly #file: string;
  readonly #mark: string;
  readonly #layout: jsonc.FormattingOptions;
  #text: string;

  constructor(file: string, text: string) {
    this.#file = file;
    this.#mark = text.startsWith("\ufeff") ? "\ufeff" : "";
    this.#text = text.trim() ? text.slice(this.#mark.length) : "{}\n";
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    this.#layout = { insertSpaces: indent[0] === " ", tabSize: indent.length };
    const errors: jsonc.ParseError[] = [];
    const value = jsonc.parse(this.#text, errors, { allowTrailingComma: true });
    const line = errors[0] && this.#text.slice(0, errors[0].offset).split("\n").length;
    if (line) throw unreadable(file, `is not JSON at line ${line}`);
    if (!isObject(value)) throw unreadable(file, "does not hold a JSON object");
  }

  get text(): string {
    return this.#mark + this.#text;
  }

  get(path: Path): unknown {
    let value = JSON.parse(JSON.stringify(jsonc.parse(this.#text)));
    for (const [depth, step] of path.entries()) {
      if (value === undefined) return undefined;
      const fits = typeof step === "number" ? Array.isArray(value) : isObject(value);
      if (!fits) throw unreadable(this.#file, `has an unexpected value at ${path.slice(0, depth).join(".")}`);
      value = value[step];
    }
    return value;
  }

  list(path: Path): unknown[] {
    this.get([...path, 0]);
    return (this.get(path) ?? []) as unknown[];
  }

  set(path: Path, value: unknown): void {
    if (isDeepStrictEqual(this.get(path), value)) return;
    const edits = jsonc.modify(this.#text, path, value, { formattingOptions: this.#layout });
    this.#text = jsonc.applyEdits(this.#text, edits);
  }

  /** Removes a value, and each list or object that this leaves empty. */
  remove(path: Path): void {
    const parent = path.slice(0, -1);
    if (parent.length > 0 && Object.keys(Object(this.get(parent))).length === 1) {
      this.remove(parent);
      return;
    }
    // The library's own removal would take a neighbour's comment too, so only the value and one comma are cut.
    const tree = jsonc.parseTree(this.#text, [], { allowTrailingComma: true });
    const value = tree && jsonc.findNodeAtLocation(tree, path);
    const node = value?.parent?.type === "property" ? value.parent : value;
    if (!node) return;
    const siblings = node.parent?.children ?? [];
    const previous = siblings[siblings.indexOf(node) - 1];
    const end = node.offset + node.length;
    const comma = this.#commaAfter(end) ?? (previous && this.#commaAfter(previous.offset + previous.length));
    const lead = this.#text.slice(0, node.offset);
    // A line comment needs its line break.
    const start = /\/\/[^\n"]*\s*$/.test(lead.slice(-500)) ? node.offset : lead.trimEnd().length;
    const cuts = [{ offset: start, length: end - start, content: "" }];
    if (comma !== undefined) cuts.push({ offset: comma, length: 1, content: "" });
    this.#text = jsonc.applyEdits(this.#text, cuts);
  }

  #commaAfter(offset: number): number | undefined {
    const scanner = jsonc.createScanner(this.#text, true);
    scanner.setPosition(offset);
    scanner.scan();
    return this.#text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  }
}

export function parseToml(file: string, text: string): Record<string, unknown> {
  try {
    return toml.parse(text.replace(/^\ufeff/, ""), { integersAsBigInt: "asNeeded" });
  } catch (error) {
    throw unreadable(file, `is not TOML (${messageOf(error).split("\n")[0]})`);
  }
}

/** The text without the tables whose header matches. Comments at the end of one belong to what follows. */
export function withoutTables(text: string, header: RegExp): string {
  const tables = text.split(/^(?=[ \t]*\[)/m);
  let kept = "";
  for (const table of tables) {
    if (!header.test(table)) {
      kept += table;
      continue;
    }
    const lines = table.split(/(?<=\n)/);
    const rest = lines.slice(lines.findLastIndex((line) => !/^\s*(#|$)/.test(line)) + 1);
    // The empty line that was put before it goes with it.
    kept = kept.replace(/(?<=\n)\r?\n$/, "") + rest.join("");
  }
  return kept;
}

export function withTable(text: string, table: Record<string, unknown>): string {
  const gap = text === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  const added = `${gap}${toml.stringify(table).trim()}\n`;
  return text + (text.includes("\r\n") ? added.replaceAll("\n", "\r\n") : added);
}
