// The model's work that `ingest` did not wait for. It is in the store already, so a failure here loses nothing.

/** Runs one piece of work at a time for each space, so that no job is done twice and turns are read in order. */
export class Background {
  readonly #last = new Map<string, Promise<unknown>>();

  /** Starts `work` once all that was queued for the space has settled. */
  queue<T>(space: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#last.get(space) ?? Promise.resolve()).then(work);
    const settled = result
      .catch(() => {})
      .then(() => {
        if (this.#last.get(space) === settled) this.#last.delete(space);
      });
    this.#last.set(space, settled);
    return result;
  }
}
