// Waits for a promise, but only for so long.

/** Gives `work`'s value, or nothing if that takes more than `ms`. The work goes on either way. */
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
