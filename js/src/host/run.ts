// One call in flight: steps the core's task, and performs each effect that it asks for.

import { messageOf, StillsoError, StoreError } from "../errors.ts";
import { type core, generation, guarded, restarted } from "./core.ts";
import { perform, type Request, type World } from "./effects.ts";
import type { Lock } from "./lock.ts";

export type LockName = "write" | "embed" | "shared";

/** Where a run hands control back: at its answer, or at output for the caller. */
export type Pause = { type: "done"; answer: string } | { type: "push"; lines: string[] };

type Effect = Request | Pause | { type: "lock"; name: LockName } | { type: "unlock"; name: LockName };

function faultOf(error: unknown): object {
  const known = error instanceof StoreError || error instanceof StillsoError;
  return {
    message: messageOf(error),
    code: known ? error.code : "storage",
    retry: error instanceof StoreError && error.retry,
  };
}

export class Run {
  readonly #task: core.Task;
  readonly #world: World;
  readonly #locks: Record<LockName, Lock>;
  readonly #generation = generation;
  readonly #held: Partial<Record<LockName, () => void>> = {};

  constructor(task: core.Task, world: World, locks: Record<LockName, Lock>) {
    this.#task = task;
    this.#world = world;
    this.#locks = locks;
  }

  async advance(): Promise<Pause> {
    let reply: unknown = null;
    let failed = false;
    let cause: unknown;
    const step = (): Effect => (failed ? this.#task.fail(faultOf(cause)) : this.#task.step(reply));
    for (;;) {
      if (this.#generation !== generation) throw restarted();
      const effect = guarded(step, cause);
      if (effect.type === "done" || effect.type === "push") return effect;
      reply = null;
      failed = false;
      if (effect.type === "lock") this.#held[effect.name] = await this.#locks[effect.name].acquire();
      else if (effect.type === "unlock") this.#held[effect.name]?.();
      else {
        try {
          reply = await this.#perform(effect);
          if (effect.type === "commit") this.#world.commits.announce(effect.space);
        } catch (error) {
          failed = true;
          cause = error;
        }
      }
    }
  }

  #perform(request: Request): unknown {
    const { trace } = this.#world;
    if (!trace) return perform(request, this.#world);
    return trace.around(request, this.#world, () => perform(request, this.#world));
  }

  /** Lets go of everything, however far the run got. */
  end(): void {
    for (const release of Object.values(this.#held)) release();
    // A fault in closing the caller's input cannot change the call's answer.
    this.#world.input?.return(undefined).catch(() => undefined);
    if (this.#generation === generation) guarded(() => this.#task.free());
  }
}
