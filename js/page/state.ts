/** What every screen shares, and the hooks that read and write through it. */

import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Call, Failure, Viewer } from "./wire.ts";

export interface Shared {
  call: Call;
  viewer: Viewer;
  /** Goes up whenever what is stored may have changed, which makes every screen read again. */
  revision: number;
  /** Reads everything again, and says why. */
  announce(message: string, tone?: "good" | "warn"): void;
}

export const SharedContext = createContext(undefined as unknown as Shared);
export const useShared = (): Shared => useContext(SharedContext);

export interface Loaded<Data> {
  data?: Data;
  failure?: Failure;
}

/** Runs `load` whenever an input changes. The last answer stays until the next, and a late one is dropped. */
export function usePromise<Data>(load: () => Promise<Data>, inputs: unknown): Loaded<Data> {
  const [loaded, setLoaded] = useState<Loaded<Data>>({});
  useEffect(() => {
    let wanted = true;
    load().then(
      (data) => wanted && setLoaded({ data }),
      (failure) => wanted && setLoaded({ failure }),
    );
    return () => {
      wanted = false;
    };
  }, [JSON.stringify(inputs)]);
  return loaded;
}

/** Reads from the memory, and again after each change. */
export function useRead<Data>(read: (call: Call) => Promise<Data>, inputs: unknown): Loaded<Data> {
  const { call, revision } = useShared();
  return usePromise(() => read(call), [revision, inputs]);
}

export interface Paging {
  page: number;
  back?: () => void;
  forward?: () => void;
}

/** Reads one page at a time, so that the document stays small however much is stored. */
export function usePaged<Data extends { next: string | null }>(
  read: (call: Call, cursor: string | undefined) => Promise<Data>,
  inputs: unknown,
): Loaded<Data> & Paging {
  const query = JSON.stringify(inputs);
  const [trail, setTrail] = useState({ query, cursors: [] as string[] });
  const cursors = trail.query === query ? trail.cursors : [];
  const loaded = useRead((call) => read(call, cursors.at(-1)), [query, cursors]);
  const next = loaded.data?.next;
  const turnTo = (cursors: string[]) => () => {
    setTrail({ query, cursors });
    focusHeading();
  };
  return {
    ...loaded,
    page: cursors.length + 1,
    back: cursors.length > 0 ? turnTo(cursors.slice(0, -1)) : undefined,
    forward: next && !cursors.includes(next) ? turnTo([...cursors, next]) : undefined,
  };
}

export interface Action {
  busy: boolean;
  failure?: Failure;
  /** Does the work, one at a time. If it returns a sentence, that is announced. */
  run(work: (call: Call) => Promise<string | undefined>): Promise<void>;
}

/** Writes to the memory. `settled` runs once the work is done, or has been overtaken by someone else's. */
export function useAction(settled?: () => void): Action {
  const { call, announce } = useShared();
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  const run: Action["run"] = async (work) => {
    if (state.busy) return;
    setState({ busy: true });
    try {
      const message = await work(call);
      if (message) announce(message);
    } catch (error) {
      const failure = error as Failure;
      if (failure.code !== "outdated") return setState({ busy: false, failure });
      announce("That changed while you were looking, so nothing was done. Please look at it again.", "warn");
    }
    setState({ busy: false });
    settled?.();
  };
  return { ...state, run };
}

/** Takes the keyboard and the screen to the top of what is shown. */
export function focusHeading(): void {
  document.querySelector("main")?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

export const recordLink = (id: string): string => `#/record?${new URLSearchParams({ id })}`;
export const changeLink = (id: string): string => `#/change?${new URLSearchParams({ id })}`;
