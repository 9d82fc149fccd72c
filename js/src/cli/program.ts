// The table of commands, and the run of one command line.

import { Command } from "commander";
import { operations } from "../generated/schemas.ts";
import { VERSION } from "../version.ts";
import { addToken } from "./api.ts";
import { addHook, addSetup } from "./coding/commands.ts";
import { applyCodingPreset } from "./coding/defaults.ts";
import { fail } from "./exit.ts";
import { dashed } from "./fields.ts";
import { addOperation } from "./operations.ts";
import { addMcp, addServe } from "./servers.ts";
import { addGlobals } from "./store.ts";
import { addBackup, addExport, addImport } from "./transfer.ts";

/** The order of the help. An operation that is not named here comes last. */
const GROUPS = {
  "Read:": "check recall why history inspect list report changes",
  "Write:": "remember confirm end correct retract resolve alias set_task remember_many batch sync",
  "Review:": "inbox approve reject revoke propose get_policy set_policy end_session source_changed",
  "Forget and learn:": "set_availability add_exception erase sweep decide record_outcome reflect",
  "With a model:": "ingest draft summarise consolidate rebuild",
  "Serve:": "mcp serve token",
  "Coding agents:": "setup hook",
  "Store:": "import export export_csv backup verify_store repair resume reembed spaces drop_space",
};

const BY_HAND: Record<string, (program: Command) => void> = {
  import: addImport,
  export: addExport,
  backup: addBackup,
  mcp: addMcp,
  setup: addSetup,
  hook: addHook,
  serve: addServe,
  token: addToken,
};

const GUIDE = `
Examples:
  stillso remember --subject payments --attribute "write path" --value B --valid-from 2026-03-01 --db memory.db
  stillso check payments "write path" --db memory.db
  stillso recall "why do writes duplicate?" --budget 800 --db memory.db

Flags are named after the API's fields: see "stillso COMMAND --help". A switch is turned off with --no-NAME.
A list is a,b and a map is name=value; either may be repeated, or given as JSON. @FILE reads JSON from a file.
The value 16 is a number, true is a boolean, and '"16"' is text.
A time is 2026-03-01 or 2026-03-01T09:30, in UTC unless it has an offset. A duration is 90m, 12h, 7d, 2w, 1y or forever.

Exit codes: 1 warnings or problems found, 2 bad input, 3 refused or not found, 4 a fault of the store.`;

function build(args: string[]): Command {
  const program = new Command("stillso")
    .description("Memory for AI agents that knows whether a thing is still so.")
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: () => {} })
    .exitOverride()
    .helpCommand("help [command]", "Shows the flags of a command.")
    .addHelpText("after", GUIDE);
  addGlobals(program);
  program.hook("preAction", applyCodingPreset);
  // After a command, `--version` is that command's own field.
  if (args.length <= 1) program.version(VERSION);

  const added = new Set<string>();
  for (const [group, names] of [...Object.entries(GROUPS), ["More:", Object.keys(operations).join(" ")] as const]) {
    program.commandsGroup(group);
    for (const name of names.split(" ").filter((name) => !added.has(name))) {
      added.add(name);
      const schema = operations[name];
      if (BY_HAND[name]) BY_HAND[name](program);
      else if (schema) addOperation(program, name, schema);
      if (dashed(name) !== name) program.commands.at(-1)?.alias(name);
    }
  }
  return program;
}

// A reader such as `head` may leave early.
process.stdout.on("error", (error: NodeJS.ErrnoException) =>
  process.exit(error.code === "EPIPE" ? 0 : fail(error, false)),
);

const args = process.argv.slice(2);
try {
  await build(args).parseAsync(args, { from: "user" });
} catch (error) {
  process.exitCode = fail(error, args.includes("--json"));
}
