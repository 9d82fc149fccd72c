// The spaces that are loaded in RAM, and which of them should leave.

import { core, generation, guarded } from "./core.ts";
import { Lock } from "./lock.ts";
import type { LockName } from "./run.ts";

/** What even an empty space costs, on both sides of the boundary. */
const OVERHEAD_BYTES = 4096;

export interface Loaded {
  readonly space: string;
  readonly engine: core.Engine;
  readonly locks: Record<LockName, Lock>;
  readonly generation: number;
  /** The calls that are using it. */
  users: number;
  bytes: number;
}

export class Engines {
  /** The least recently used comes first. */
  readonly #loaded = new Map<string, Loaded>();
  readonly #limit: number;
  #generation = generation;
  #bytes = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Lends a space's engine until `giveBack`. `settings` are used only if it has to be made. */
  take(space: string, settings: string): Loaded {
    this.#forgetIfRestarted();
    const loaded = this.#loaded.get(space) ?? {
      space,
      engine: guarded(() => new core.Engine(space, settings)),
      locks: { write: new Lock(), embed: new Lock() },
      generation,
      users: 0,
      bytes: 0,
    };
    this.#loaded.delete(space);
    this.#loaded.set(space, loaded);
    loaded.users += 1;
    return loaded;
  }

  /** Returns the idle engines that must now go. The one just used stays, even if it alone is over the limit. */
  giveBack(used: Loaded): Loaded[] {
    this.#forgetIfRestarted();
    used.users -= 1;
    if (this.#loaded.get(used.space) !== used) return [];
    const bytes = OVERHEAD_BYTES + guarded(() => used.engine.footprint());
    this.#bytes += bytes - used.bytes;
    used.bytes = bytes;
    const evicted: Loaded[] = [];
    for (const loaded of this.#loaded.values()) {
      if (this.#bytes <= this.#limit) break;
      if (loaded === used || loaded.users > 0) continue;
      this.#loaded.delete(loaded.space);
      this.#bytes -= loaded.bytes;
      evicted.push(loaded);
    }
    return evicted;
  }

  /** Gives up every engine. */
  drain(): Loaded[] {
    this.#forgetIfRestarted();
    const all = [...this.#loaded.values()];
    this.#forget();
    return all;
  }

  #forgetIfRestarted(): void {
    if (this.#generation !== generation) this.#forget();
  }

  #forget(): void {
    this.#loaded.clear();
    this.#bytes = 0;
    this.#generation = generation;
  }
}
