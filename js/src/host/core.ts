// Loads the WASM core, turns its refusals into errors, and starts it afresh if it ever traps.

import { messageOf, StillsoError } from "../errors.ts";
import * as core from "../wasm/stillso.js";
import { platform } from "./platform.ts";

export { core };

/** Counts the fresh starts. An object of the core from an earlier one must be forgotten, and not freed. */
export let generation = 0;

let loading: Promise<unknown> | undefined;

export function loadCore(): Promise<unknown> {
  loading ??= platform
    .compile()
    .then((module) => core.initSync({ module }))
    .catch((cause: unknown) => {
      loading = undefined;
      throw new StillsoError("storage", `the WebAssembly core did not load: ${messageOf(cause)}`, { cause });
    });
  return loading;
}

export function restarted(cause?: unknown): StillsoError {
  const help = "a write may or may not have been stored: repeat it with its id. If memory ran out, lower `memoryLimit`";
  return new StillsoError("storage", "the core failed, and was started again", { help, cause });
}

/** Calls into the core. `cause` is the fault that a refusal would stem from. */
export function guarded<T>(work: () => T, cause?: unknown): T {
  try {
    return work();
  } catch (thrown) {
    const { code, message, path, help } = Object(thrown) as StillsoError;
    if (typeof code === "string" && help !== undefined) throw new StillsoError(code, message, { path, help, cause });
    generation += 1;
    core.__wbg_reset_state();
    throw restarted(thrown);
  }
}

const SEED_BYTES = 16;
const random = new Uint8Array(SEED_BYTES * 256);
let used = random.length;

/** The source of each task's random bytes. The conformance suite puts a counter here. */
export const seeds = {
  next(): Uint8Array {
    if (used === random.length) {
      crypto.getRandomValues(random);
      used = 0;
    }
    used += SEED_BYTES;
    return random.slice(used - SEED_BYTES, used);
  },
};
