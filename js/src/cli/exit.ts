// What the command says, and how it exits, when something is wrong.

import { CommanderError } from "commander";
import { invalid } from "../errors.ts";
import { type ErrorCode, StillsoError } from "../index.ts";
import { note, print } from "./terminal.ts";

export const EXIT = {
  /** The command ran, and what it was asked to look for is there: warnings, problems, or no usable value. */
  finding: 1,
  badInput: 2,
  refused: 3,
  storeFault: 4,
} as const;

const EXIT_FOR: Record<ErrorCode, number> = {
  invalid: EXIT.badInput,
  secret: EXIT.badInput,
  too_large: EXIT.badInput,
  budget_too_small: EXIT.badInput,
  not_found: EXIT.refused,
  forbidden: EXIT.refused,
  id_taken: EXIT.refused,
  erased: EXIT.refused,
  outdated: EXIT.refused,
  embedder_mismatch: EXIT.storeFault,
  corrupt: EXIT.storeFault,
  newer_format: EXIT.storeFault,
  storage: EXIT.storeFault,
  closed: EXIT.storeFault,
};

function asStillsoError(error: unknown): StillsoError {
  if (error instanceof StillsoError) return error;
  if (error instanceof CommanderError) {
    const help = error.code === "commander.excessArguments" ? "put text with spaces in quotes, or see" : "see";
    return invalid(null, error.message.replace(/^error: /, ""), `${help} --help`);
  }
  // A file that the user named, or a port, could not be used.
  if (error instanceof Error && "syscall" in error) return invalid(null, error.message, "check the arguments");
  throw error;
}

/** Tells the user of a failure, and returns the exit code. */
export function fail(thrown: unknown, json: boolean): number {
  if (thrown instanceof CommanderError && /^commander\.(help|version)/.test(thrown.code)) {
    return thrown.exitCode === 0 ? 0 : EXIT.badInput;
  }
  const error = asStillsoError(thrown).toJSON();
  if (json) print(JSON.stringify({ error }));
  note(`error (${error.code}): ${error.path ? `${error.path}: ` : ""}${error.message}`);
  if (error.help) note(`help: ${error.help}`);
  return EXIT_FOR[error.code];
}
