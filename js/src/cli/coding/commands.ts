// The entries of `setup` and `hook` in the table of commands.

import type { Command } from "commander";
import type { SetupFlags } from "./setup.ts";

export function addSetup(program: Command): void {
  program
    .command("setup")
    .description("Gives Claude Code, Codex or Cursor a memory: adds the MCP server and the hooks to its settings.")
    .argument("<client>", "claude, codex or cursor.")
    .option("--dry-run", "Show what would be written, and change nothing.")
    .option("--undo", "Remove what was added. The memory itself stays.")
    .option("-y, --yes", "Do not ask first. It asks only on a terminal.")
    .action(async (client: string, flags: SetupFlags) => {
      const { setUp } = await import("./setup.ts");
      await setUp(client, program.opts(), flags);
    });
}

/** `main.ts` runs it without this table, unless a flag comes first. */
export function addHook(program: Command): void {
  program
    .command("hook")
    .description("Answers one hook event of a coding agent, read as JSON from standard input. `setup` installs it.")
    .action(async () => {
      await import("./hook.ts");
    });
}
