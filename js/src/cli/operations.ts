// A command for each operation, made from the generated schemas.

import type { Command } from "commander";
import type { OperationSchema } from "../generated/schemas.ts";
import { inProject } from "./coding/defaults.ts";
import { addEndpoint, modelOf } from "./endpoints.ts";
import { EXIT } from "./exit.ts";
import { addFields, dashed } from "./fields.ts";
import { show } from "./show/index.ts";
import { type Globals, type IfMissing, withMemory } from "./store.ts";

/** The writes that make sense on an empty store. For any other command, a missing file is a mistyped path. */
const FIRST_WRITES = [
  "remember",
  "remember_many",
  "batch",
  "sync",
  "set_task",
  "set_policy",
  "propose",
  "decide",
  "ingest",
];
const USE_A_MODEL = ["ingest", "draft", "summarise", "consolidate", "rebuild", "resume"];

/** What makes a command exit with 1, for a script to act on. With a `flag`, only when asked. */
const FINDINGS: Record<string, { flag?: [string, string]; found(answer: Record<string, unknown>): boolean }> = {
  check: { flag: ["require", "Exit with 1 if there is no value to act on."], found: ({ value }) => value === null },
  report: {
    flag: ["check", "Exit with 1 if there are warnings."],
    found: ({ warnings }) => Array.isArray(warnings) && warnings.length > 0,
  },
  verify_store: { found: ({ ok }) => !ok },
};

function ifMissing(op: string, args: Record<string, unknown>): IfMissing {
  if (!FIRST_WRITES.includes(op)) return "refuse";
  return args.dry_run ? "pretend" : "create";
}

export function addOperation(program: Command, op: string, schema: OperationSchema): void {
  const command = program.command(dashed(op)).description(schema.description);
  const readArguments = addFields(command, schema.input.properties, schema.positional, schema.input.required);
  if (USE_A_MODEL.includes(op)) addEndpoint(command, "model", "The language model to ask.");
  const finding = FINDINGS[op];
  if (finding?.flag) command.option(`--${finding.flag[0]}`, finding.flag[1]);

  command.action(async () => {
    const globals: Globals = program.opts();
    const args = inProject(globals, op, readArguments());
    const model = modelOf(command.opts());
    const answer = await withMemory(globals, ifMissing(op, args), (memory) => memory.callWith(op, args, { model }));
    show(op, args, answer, globals.json);
    const wanted = !finding?.flag || command.getOptionValue(finding.flag[0]);
    if (wanted && finding?.found(answer)) process.exitCode = EXIT.finding;
  });
}
