// Tells the subscribers of a space that this process has committed to it.

export class Commits {
  readonly #listeners = new Map<string, Set<() => void>>();

  /** Calls `listener` after each commit to a space, until the function that it returns is called. */
  listen(space: string, listener: () => void): () => void {
    const listeners = this.#listeners.get(space) ?? new Set();
    this.#listeners.set(space, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(space);
    };
  }

  announce(space: string): void {
    for (const listener of this.#listeners.get(space) ?? []) listener();
  }

  /** Wakes every subscriber, so that each sees that the store is closing. */
  announceAll(): void {
    for (const space of this.#listeners.keys()) this.announce(space);
  }
}
