// A mutex that is handed on in the order in which it was asked for.

export class Lock {
  #released: Promise<void> = Promise.resolve();

  /** Resolves, once the lock is held, to the function that releases it. */
  acquire(): Promise<() => void> {
    const before = this.#released;
    let release: () => void;
    this.#released = new Promise((resolve) => {
      release = resolve;
    });
    return before.then(() => release);
  }
}
