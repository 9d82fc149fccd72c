// `import`, `export` and `backup`: the commands that move a file's worth of records.

import { createReadStream, statSync } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { invalid } from "../errors.ts";
import { operations } from "../generated/schemas.ts";
import { localPath, write } from "../host/files.ts";
import type { ExportArgs, Memory } from "../index.ts";
import { inProject } from "./coding/defaults.ts";
import { addEndpoint, modelOf } from "./endpoints.ts";
import { addFields } from "./fields.ts";
import { show } from "./show/index.ts";
import { type Globals, storeFile, withMemory } from "./store.ts";
import { print, progressBar, visible } from "./terminal.ts";

async function* chunksOf(file: string): AsyncGenerator<Uint8Array> {
  yield* file === "-" ? process.stdin : createReadStream(file, { highWaterMark: 1 << 18 });
}

export function addImport(program: Command): void {
  const command = program
    .command("import")
    .description(
      "Reads an export, JSON Lines of `remember` arguments, a CSV table, Markdown, or a mem0, MCP or chat file.",
    );
  const readArguments = addFields(command, operations.import?.input.properties ?? {});
  addEndpoint(command, "model", "The language model that extracts facts from a chat log.");
  command.argument("<file>", "The file, or - for standard input.").usage("<file> [options]");

  command.action(async (file: string) => {
    const globals: Globals = program.opts();
    const args = inProject(globals, "import", readArguments());
    if (file !== "-" && statSync(file).isDirectory()) throw invalid("file", `${file} is a folder`, "name a file");
    const model = modelOf(command.opts());
    const size = file === "-" ? 0 : statSync(file).size;
    const bar = progressBar(size);
    const onProgress = (bytes: number): void => bar.draw(bytes, bytes < size ? "" : " read, storing");
    const named = (memory: Memory): object => ({
      file_name: file === "-" ? undefined : memory.citedName(file),
      ...args,
    });
    const answer = await withMemory(globals, args.dry_run ? "pretend" : "create", (memory) =>
      memory.callWith("import", named(memory), { input: chunksOf(file), model, onProgress }).finally(bar.clear),
    );
    show("import", args, answer, globals.json);
  });
}

async function toStandardOutput(texts: Iterable<string> | AsyncIterable<string>): Promise<void> {
  async function* shown(): AsyncGenerator<string> {
    for await (const text of texts) yield process.stdout.isTTY ? visible(text.replaceAll("\r\n", "\n")) : text;
  }
  await pipeline(shown, process.stdout, { end: false });
}

async function exportCsv(memory: Memory, args: object, file: string | undefined): Promise<object | undefined> {
  const { text, ...answer } = await memory.call<{ text: string }>("export_csv", args);
  if (file === undefined) return void (await toStandardOutput([text]));
  await write(file, Readable.from([text]));
  return answer;
}

async function exportSpace(memory: Memory, part: ExportArgs, file: string | undefined): Promise<object | undefined> {
  async function* lines(): AsyncGenerator<string> {
    for await (const line of memory.exportLines(part)) yield `${line}\n`;
  }
  if (file === undefined) return void (await toStandardOutput(lines()));
  // An export has about one line for each entry of the log.
  const bar = progressBar((await memory.getPolicy()).position);
  return memory.exportFile(file, { ...part, onProgress: bar.draw }).finally(bar.clear);
}

function isSameFile(one: string, other: string): boolean {
  const [a, b] = [one, other].map((path) => statSync(path, { throwIfNoEntry: false, bigint: true }));
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

const FORMATS = ["stillso", "csv", "json", "text"];

function formatOf(file: string, isPart: boolean): string {
  if (/\.csv$/i.test(file)) return "csv";
  if (!isPart) return "stillso";
  return /\.txt$/i.test(file) ? "text" : "json";
}

export function addExport(program: Command): void {
  const command = program
    .command("export")
    .description("Writes the whole space as JSON Lines, its rules as a CSV table, or one person's data.");
  const readArguments = addFields(command, {
    ...operations.export?.input.properties,
    format: {
      type: "string",
      enum: FORMATS,
      description: "By default csv for a file named *.csv. A person's data is text for *.txt, and otherwise json.",
    },
  });
  command.argument("[file]", "The file. With none, standard output.").usage("[file] [options]");

  command.action(async (named: string | undefined) => {
    const globals: Globals = program.opts();
    const file = named === "-" ? undefined : named;
    const { format: asked, ...filters } = readArguments();
    const [filter] = Object.keys(filters);
    const format = String(asked ?? formatOf(file ?? "", filter !== undefined));
    if (!FORMATS.includes(format)) throw invalid("format", "unknown format", `use one of: ${FORMATS.join(", ")}`);
    if (format === "stillso" && filter)
      throw invalid(filter, "this format holds the whole space", "use csv, json or text");
    const part = (format === "stillso" ? {} : { ...filters, format }) as ExportArgs;
    if (file && isSameFile(file, storeFile(globals.db ?? "") ?? "")) {
      throw invalid("file", "this is the store itself", "name another file");
    }
    const answer = await withMemory(globals, "refuse", (memory) =>
      format === "csv" ? exportCsv(memory, filters, file) : exportSpace(memory, part, file),
    );
    if (answer) show("export", {}, answer, globals.json);
  });
}

export function addBackup(program: Command): void {
  const command = program
    .command("backup")
    .description("Copies the whole SQLite store, with all its spaces, to a file. It may be in use meanwhile.")
    .argument("<file>", "The copy. An earlier file is replaced once it is complete.");

  command.action(async (file: string) => {
    const globals: Globals = program.opts();
    if (file === "-") throw invalid("file", "a backup cannot go to standard output", "name a file, or use `export`");
    if (program.getOptionValueSource("space") === "cli") {
      throw invalid("space", "a backup holds every space", "leave --space out, or use `export` for one");
    }
    await withMemory(globals, "refuse", (memory) => memory.backup(file));
    const bytes = statSync(localPath(file, "file")).size;
    print(globals.json ? JSON.stringify({ path: file, bytes }) : `Backed up to ${file}: ${bytes} bytes.`);
  });
}
