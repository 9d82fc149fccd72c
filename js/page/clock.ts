/** The time by the memory's clock, which decides what holds, and which this device's may not match. */

export const DAY_MS = 86_400_000;

let ahead = 0;

export function setClock(time: string): void {
  ahead = Date.parse(time) - Date.now();
}

export const now = (): number => Date.now() + ahead;
export const today = (): string => new Date(now()).toISOString().slice(0, 10);
export const tomorrow = (): string => new Date(now() + DAY_MS).toISOString().slice(0, 10);
