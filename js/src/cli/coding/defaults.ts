// What `--preset coding` means to the command: a default store, the checkout as the root, and the project as the scope.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { invalid } from "../../errors.ts";
import type { Globals } from "../store.ts";
import { defaultStore, localPerson, type Project, projectAt } from "./project.ts";

/** The commands that work on the project unless a scope is named. The others take ids, or are about the whole store. */
const WITH_SCOPE = "remember set_task import ingest check history list sync decide source_changed".split(" ");
const WITH_SCOPES = "recall why report".split(" ");

/** `undefined` under any other preset. */
export function projectOf({ preset, root }: Globals): Project | undefined {
  if (preset !== "coding") return undefined;
  if (root !== undefined) {
    if (!existsSync(root)) throw invalid("root", `${root} is not a folder`, "name the project's folder");
    return { ...projectAt(root), root: resolve(root) };
  }
  // Cursor starts a server in a folder of its own, and names the workspace.
  const named = process.env.CURSOR_PROJECT_DIR;
  return projectAt(named && existsSync(named) ? named : process.cwd());
}

/** Fills in the global options, before a command runs. */
export function applyCodingPreset(program: Command, command: Command): void {
  const globals: Globals = program.opts();
  const project = command.name() === "setup" || command.name() === "hook" ? undefined : projectOf(globals);
  if (!project) return;
  program.setOptionValue("root", project.root);
  program.setOptionValue("db", globals.db || defaultStore());
  const rules = ["approve", "reject"].includes(command.name()) || command.getOptionValue("approve") === true;
  if (rules) program.setOptionValue("as", globals.as ?? localPerson());
}

/** An operation's arguments, with the project's scope if they name none. */
export function inProject(globals: Globals, op: string, args: Record<string, unknown>): Record<string, unknown> {
  const scope = projectOf(globals)?.scope;
  const isPlaced = "scope" in args || "scopes" in args || (op === "set_task" && !("text" in args));
  if (!scope || isPlaced || args.format === "stillso") return args;
  if (WITH_SCOPES.includes(op)) return { ...args, scopes: [scope] };
  return WITH_SCOPE.includes(op) ? { ...args, scope } : args;
}
