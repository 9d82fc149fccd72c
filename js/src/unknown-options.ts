// Refuses an option that would be ignored. Plain JavaScript has no compiler to catch one that is misspelt or made up.

import { invalid } from "./errors.ts";

export function refuseUnknown(options: unknown, known: readonly string[], advice?: string): void {
  if (options === undefined || options === null) return;
  if (typeof options !== "object" || Array.isArray(options)) throw invalid("options", "expected an object");
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || known.includes(name)) continue;
    const help = known.length > 0 ? `use one of: ${known.join(", ")}` : "this takes no options";
    throw invalid(name, `unknown option \`${name}\``, advice ?? help);
  }
}
