/** What every screen shares, and the hooks that read and write through it. */

import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { Args, Call, Failure, Viewer } from "./wire.ts";

export interface Notice {
  message: string;
  tone: "good" | "warn";
  /** The calls that take back what was just done. */
  undo?: Args<"batch">["calls"];
}

export interface Shared {
  call: Call;
  viewer: Viewer;
  /** Goes up whenever what is stored may have changed, which makes every screen read again. */
  revision: number;
  /** Reads everything again. */
  refresh(): void;
  /** Reads everything again, and says why. */
  announce(notice: Notice | string): void;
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

const screenPath = (): string => location.hash.split("?")[0] || "#/";

/** The fields in the address, after the screen's path. */
export const addressed = (): URLSearchParams => new URLSearchParams(location.hash.split("?")[1]);

/** State that is kept in the address, so that Back and a reload return to it. */
export function useAddressed(name: string): [string, (value: string) => void] {
  const [value, setValue] = useState(addressed().get(name) ?? "");
  const [path] = useState(screenPath);
  const set = (next: string) => {
    // A pause in typing may end after the person has left the screen.
    if (screenPath() !== path) return;
    const fields = addressed();
    if (next) fields.set(name, next);
    else fields.delete(name);
    history.replaceState(null, "", `${path}?${fields}`.replace(/\?$/, ""));
    setValue(next);
  };
  return [value, set];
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
  const [trail, setTrail] = useAddressed("after");
  const [pagedQuery, setPagedQuery] = useState(query);
  const cursors = pagedQuery === query && trail ? trail.split(" ") : [];
  useEffect(() => {
    if (pagedQuery === query) return;
    setTrail("");
    setPagedQuery(query);
  }, [query]);
  const loaded = useRead((call) => read(call, cursors.at(-1)), [query, cursors]);
  const next = loaded.data?.next;
  const turnTo = (cursors: string[]) => () => {
    setTrail(cursors.join(" "));
    focusHeading();
  };
  return {
    ...loaded,
    page: cursors.length + 1,
    back: cursors.length > 0 ? turnTo(cursors.slice(0, -1)) : undefined,
    forward: next && !cursors.includes(next) ? turnTo([...cursors, next]) : undefined,
  };
}

export type Work = (call: Call) => Promise<Notice | string | undefined>;

export interface Action {
  busy: boolean;
  failure?: Failure;
  /** Does the work, one at a time. What it returns is announced. */
  run(work: Work): Promise<void>;
  /** Does the last work again. */
  retry(): void;
}

/** Writes to the memory. `settled` runs once the work is done, or has been overtaken by someone else's. */
export function useAction(settled?: () => void): Action {
  const { call, announce } = useShared();
  const [state, setState] = useState<Pick<Action, "busy" | "failure">>({ busy: false });
  const last = useRef<Work>(undefined);
  const run: Action["run"] = async (work) => {
    if (state.busy) return;
    last.current = work;
    setState({ busy: true });
    try {
      const message = await work(call);
      if (message) announce(message);
    } catch (error) {
      const failure = error as Failure;
      if (failure.code !== "outdated") return setState({ busy: false, failure });
      const message = "That changed while you were looking, so nothing was done. Please look at it again.";
      announce({ message, tone: "warn" });
    }
    setState({ busy: false });
    settled?.();
  };
  return { ...state, run, retry: () => last.current && void run(last.current) };
}

/** Takes the keyboard and the screen to the top of what is shown. */
export function focusHeading(): void {
  document.querySelector("main")?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

export const recordLink = (id: string): string => `#/record?${new URLSearchParams({ id })}`;
export const changeLink = (id: string): string => `#/change?${new URLSearchParams({ id })}`;
