// Opens the store that the command line names.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { type Command, Option } from "commander";
import { invalid, StillsoError } from "../errors.ts";
import { Memory, type Preset } from "../index.ts";
import { FileSources } from "../sources.ts";
import { makeFolderFor } from "./coding/project.ts";
import { addEndpoint, type EndpointFlags, embedderOf } from "./endpoints.ts";
import { note } from "./terminal.ts";

/** The options that every command takes. */
export interface Globals extends EndpointFlags {
  db?: string;
  space?: string;
  preset?: Preset;
  root?: string;
  shared?: string[];
  as?: string;
  json?: boolean;
}

/** What to do when the file is not there: fail, make it, or work on an empty store in RAM. */
export type IfMissing = "refuse" | "create" | "pretend";

export function addGlobals(program: Command): void {
  program
    .addOption(new Option("--db <target>", "A SQLite file, or a postgres:// URL.").env("STILLSO_DB"))
    .addOption(new Option("--space <id>", "The space, if not the default one.").env("STILLSO_SPACE"))
    .addOption(new Option("--preset <name>", "Options and policy for one kind of use.").env("STILLSO_PRESET"))
    .addOption(new Option("--root <folder>", "Check the quotes of `file:` sources in here.").env("STILLSO_ROOT"))
    .option("--shared <ids>", "Other spaces to read too, as a,b. Nothing is written to them.", (ids) => ids.split(","))
    .option("--as <actor>", "Act as person:NAME, agent:NAME or host:NAME. By default, host.")
    .option("--json", "Print the answer, or the error, in the wire form.");
  addEndpoint(program, "embedder", "Match by meaning too: `local`, or the name of an embedding model.");
}

/** The path of the store, or null for a database server. */
export function storeFile(db: string): string | null {
  return /^[a-z][a-z\d+]+:\/\//i.test(db) ? null : db.replace(/^~(?=[/\\])/, homedir);
}

/** Runs `work` on the host's handle, and closes the store after it. */
export async function withHost<T>(
  globals: Globals,
  ifMissing: IfMissing,
  work: (host: Memory) => Promise<T>,
): Promise<T> {
  const { db, space, preset, root, json } = globals;
  if (!db)
    throw invalid(
      "db",
      "no store was named",
      "add --db memory.db, or set STILLSO_DB; for a coding agent's memory, add --preset coding",
    );
  const file = storeFile(db);
  const missing = file !== null && !existsSync(file);
  if (missing && ifMissing === "refuse") {
    const help = "check the path; `remember` and `import` make a new store";
    throw new StillsoError("not_found", `there is no store at ${file}`, { path: "db", help });
  }
  if (missing && ifMissing === "create") makeFolderFor(db);
  const host = await Memory.open(missing && ifMissing === "pretend" ? undefined : db, {
    space,
    preset,
    sources: root === undefined ? undefined : new FileSources(root),
    embedder: embedderOf(globals),
  });
  try {
    if (missing && ifMissing === "create" && !json) note(`Created ${file}`);
    return await work(globals.shared ? host.space(host.spaceId, { shared: globals.shared }) : host);
  } finally {
    await host.close();
  }
}

/** Runs `work` on a handle for the actor of `--as`. */
export function withMemory<T>(
  globals: Globals,
  ifMissing: IfMissing,
  work: (memory: Memory) => Promise<T>,
): Promise<T> {
  return withHost(globals, ifMissing, (host) => work(host.view({ actor: globals.as })));
}
