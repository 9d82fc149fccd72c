// `stillso setup`: adds the MCP server and the hooks to a client's settings, or takes them out again.

import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { stringify } from "smol-toml";
import { invalid } from "../../errors.ts";
import { write } from "../../host/files.ts";
import { type Globals, storeFile } from "../store.ts";
import { note, print } from "../terminal.ts";
import { CLIENTS, type ConfigFile, type Launch } from "./clients.ts";
import { defaultStore } from "./project.ts";

export interface SetupFlags {
  dryRun?: boolean;
  undo?: boolean;
  yes?: boolean;
}

/** Full paths, since a client may have another PATH, and `npx` would add half a second to every prompt. */
function launchOf({ db, space }: Globals): Launch {
  const file = db ? storeFile(db) : null;
  const store = db ? ["--db", file === null ? db : resolve(file)] : [];
  return {
    program: [process.execPath, fileURLToPath(new URL("../main.js", import.meta.url))],
    flags: ["--preset", "coding", ...store, ...(space ? ["--space", space] : [])],
  };
}

function textOf(path: string): string {
  if (!existsSync(path)) return "";
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (error) {
    if (error instanceof TypeError) throw invalid(null, `${path} is not UTF-8 text`, "save it as UTF-8");
    throw error;
  }
}

function shown({ path, addition }: ConfigFile): string {
  const text = path.endsWith(".toml") ? stringify(addition).trim() : JSON.stringify(addition, null, 2);
  return text.replace(/^/gm, "    ");
}

async function isConfirmed(): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question("Go ahead? [Y/n] ").catch(() => "no");
  terminal.close();
  return /^(y|yes|)$/i.test(answer.trim());
}

async function save(path: string, text: string): Promise<void> {
  // A link is the user's own, as in a repository of dotfiles.
  if (text === "" && !lstatSync(path).isSymbolicLink()) return rmSync(path);
  mkdirSync(dirname(path), { recursive: true });
  await write(path, Readable.from([text || (path.endsWith(".json") ? "{}\n" : "")]));
}

export async function setUp(name: string, globals: Globals, { dryRun, undo, yes }: SetupFlags): Promise<void> {
  const client = Object.hasOwn(CLIENTS, name) ? CLIENTS[name] : undefined;
  if (!client) throw invalid("client", "unknown client", `use one of: ${Object.keys(CLIENTS).join(", ")}`);
  const launch = launchOf(globals);
  const edited = (file: ConfigFile): string => (undo ? file.remove(textOf(file.path)) : file.add(textOf(file.path)));
  // Every file is tried before any is written.
  const files = client.files(launch).filter((file) => edited(file) !== textOf(file.path));
  const say = globals.json ? note : print;

  for (const file of files) {
    say(undo ? `From ${file.path}, the entries of stillso are removed.` : `To ${file.path}:\n\n${shown(file)}\n`);
  }
  const mustAsk = process.stdin.isTTY && !yes;
  const goesAhead = files.length > 0 && !dryRun && (!mustAsk || (await isConfirmed()));
  // The client may have written to a file while the user was reading.
  for (const file of goesAhead ? files : []) await save(file.path, edited(file));

  const store = globals.db ? (storeFile(globals.db) ?? "the database that you named") : defaultStore();
  if (files.length === 0) say(undo ? "It is not set up, so there is nothing to undo." : "It is set up already.");
  else if (!goesAhead) say("Nothing was changed.");
  else if (undo) say(`Undone. The memory itself is still in ${store}.`);
  else say(`Done. The memory is kept in ${store}.\n${client.next}\nTo undo this: stillso setup ${name} --undo`);
  if (!undo && /[/\\]_npx[/\\]/.test(launch.program[1])) {
    note(
      "This copy of stillso lies in npx's cache, which may be emptied: `npm install -g stillso`, and run this again.",
    );
  }
  if (globals.json) print(JSON.stringify({ files: files.map(({ path }) => path), written: goesAhead }));
}
