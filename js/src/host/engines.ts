// The spaces that are loaded in RAM. The core says which of them should leave.

import { core, generation, guarded } from "./core.ts";
import { Lock } from "./lock.ts";
import type { LockName } from "./run.ts";

export interface Loaded {
  readonly space: string;
  readonly engine: core.Engine;
  readonly locks: Record<LockName, Lock>;
  readonly generation: number;
  /** The calls that are using it. */
  users: number;
}

export class Engines {
  readonly #loaded = new Map<string, Loaded>();
  /** The spaces that some call is using. An engine cannot be freed under a call. */
  readonly #busy = new Set<string>();
  readonly #limit: number;
  /** The first space that was taken. */
  #opened: string | undefined;
  #eviction: core.Eviction | undefined;
  #generation = generation;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Lends a space's engine until `giveBack`. `settings` are used only if it has to be made. */
  take(space: string, settings: string): Loaded {
    this.#forgetIfRestarted();
    const loaded = this.#loaded.get(space) ?? {
      space,
      engine: guarded(() => new core.Engine(space, settings)),
      locks: { write: new Lock(), embed: new Lock(), shared: new Lock() },
      generation,
      users: 0,
    };
    this.#opened ??= space;
    this.#loaded.set(space, loaded);
    this.#busy.add(space);
    loaded.users += 1;
    return loaded;
  }

  /** Returns the idle engines that must now go. */
  giveBack(used: Loaded): Loaded[] {
    this.#forgetIfRestarted();
    used.users -= 1;
    if (this.#loaded.get(used.space) !== used) return [];
    if (used.users === 0) this.#busy.delete(used.space);
    const leaving = guarded(() => {
      this.#eviction ??= new core.Eviction(this.#opened ?? used.space, this.#limit);
      return this.#eviction.afterUse(used.space, used.engine.footprint(), [...this.#busy]);
    });
    const evicted = leaving.flatMap((space) => this.#loaded.get(space) ?? []);
    for (const space of leaving) this.#loaded.delete(space);
    return evicted;
  }

  /** Gives up every engine. */
  drain(): Loaded[] {
    this.#forgetIfRestarted();
    const all = [...this.#loaded.values()];
    guarded(() => this.#eviction?.free());
    this.#forget();
    return all;
  }

  #forgetIfRestarted(): void {
    if (this.#generation !== generation) this.#forget();
  }

  #forget(): void {
    this.#loaded.clear();
    this.#busy.clear();
    this.#eviction = undefined;
    this.#generation = generation;
  }
}
