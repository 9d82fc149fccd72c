// The store that keeps everything in this process.

import { refuseUnknown } from "../unknown-options.ts";
import { type Row, type Store, type StoreChange, sameHead } from "./contract.ts";

interface Kept {
  head: Uint8Array;
  due: number | null;
  rows: Row[];
  side: [string, Uint8Array][];
}

/** The number of leading items that pass a test, in a list where all those come first. */
function leading<T>(items: T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function between({ side }: Kept, first: string, last: string): [start: number, count: number] {
  const start = leading(side, ([key]) => key < first);
  return [start, Math.max(0, leading(side, ([key]) => key <= last) - start)];
}

function rowsThrough({ rows }: Kept, last: number): number {
  return leading(rows, ([position]) => position <= last);
}

/** Keeps spaces in RAM for as long as the object lives. Several memories may share one, and reopen it. */
export class InMemoryStore implements Store {
  readonly #spaces = new Map<string, Kept>();

  constructor();
  constructor(options?: unknown) {
    refuseUnknown(options, []);
  }

  read(space: string, after: number, until: number): [Uint8Array | null, Row[]] {
    const kept = this.#spaces.get(space);
    return kept ? [kept.head, kept.rows.slice(rowsThrough(kept, after), rowsThrough(kept, until))] : [null, []];
  }

  get(space: string, first: string, last: string, limit: number): [string, Uint8Array][] {
    const kept = this.#spaces.get(space);
    if (!kept) return [];
    const [start, count] = between(kept, first, last);
    return kept.side.slice(start, start + Math.min(count, limit));
  }

  commit(space: string, change: StoreChange): boolean {
    const before = this.#spaces.get(space);
    if (!sameHead(before?.head, change.expected)) return false;
    const { rows, side } = before && !change.clear ? before : { rows: [], side: [] };
    const kept: Kept = { head: change.head, due: change.due, rows, side };
    this.#spaces.set(space, kept);
    for (const row of change.rows) kept.rows.push(row);
    for (const position of change.erase) {
      const index = rowsThrough(kept, position) - 1;
      const row = kept.rows[index];
      if (row?.[0] === position) kept.rows[index] = [position, row[1], null];
    }
    for (const [first, last] of change.remove) kept.side.splice(...between(kept, first, last));
    for (const entry of change.put) kept.side.splice(...between(kept, entry[0], entry[0]), entry);
    return true;
  }

  spaces(after: string, due: number | null, limit: number): [string, Uint8Array][] {
    return [...this.#spaces]
      .filter(([name, kept]) => name > after && (due === null || (kept.due !== null && kept.due <= due)))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .slice(0, limit)
      .map(([name, kept]) => [name, kept.head]);
  }

  scrub(): boolean {
    return true;
  }

  close(): void {}
}
