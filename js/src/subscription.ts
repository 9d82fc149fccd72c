// `subscribe`: reads the change feed, and waits at its end for more.

import { invalid, StillsoError } from "./errors.ts";
import type { ChangesSinceArgs, Feed, FeedEntry } from "./generated/types.ts";
import { refuseUnknown } from "./unknown-options.ts";

export interface SubscribeOptions extends Omit<ChangesSinceArgs, "limit"> {
  /** How often to look for other processes' writes, in seconds: 1 by default. This process's own arrive at once. */
  pollSeconds?: number | undefined;
  /** Ends the subscription. */
  signal?: AbortSignal | undefined;
}

/** @internal What a subscription needs of its handle. */
export interface FeedSource {
  changes(args: ChangesSinceArgs): Promise<Feed>;
  listen(listener: () => void): () => void;
  isClosed(): boolean;
}

const LONGEST_POLL_SECONDS = 86_400;

/** @internal */
export function subscribe(source: FeedSource, options: SubscribeOptions): AsyncGenerator<FeedEntry, void> {
  refuseUnknown(options, ["since", "scopes", "session", "pollSeconds", "signal"]);
  const { pollSeconds = 1, signal, ...args } = options ?? {};
  if (!(typeof pollSeconds === "number" && pollSeconds > 0 && pollSeconds <= LONGEST_POLL_SECONDS)) {
    throw invalid("pollSeconds", "expected a number of seconds above 0, and up to a day");
  }
  return follow(source, args, pollSeconds * 1000, signal);
}

async function* follow(
  source: FeedSource,
  args: ChangesSinceArgs,
  pollMs: number,
  signal: AbortSignal | undefined,
): AsyncGenerator<FeedEntry, void> {
  let { since } = args;
  let hasRead = false;
  let wake = (): void => {};
  const onNews = (): void => wake();
  const isOver = (): boolean => source.isClosed() || signal?.aborted === true;
  const stopListening = source.listen(onNews);
  signal?.addEventListener("abort", onNews);
  try {
    while (!isOver()) {
      // It is set before the read, so that a commit during the read is not slept through.
      const news = new Promise<void>((resolve) => {
        wake = resolve;
      });
      let page: Feed;
      try {
        page = await source.changes({ ...args, since });
      } catch (error) {
        // A position that the feed itself gave is refused only if the space was dropped since.
        if (!(hasRead && error instanceof StillsoError && error.path === "since")) throw error;
        since = 0;
        continue;
      }
      hasRead = true;
      since = page.position;
      for (const change of page.changes) {
        if (isOver()) return;
        yield change;
      }
      if (page.more) continue;
      const timer = setTimeout(wake, pollMs);
      await news;
      clearTimeout(timer);
    }
  } finally {
    stopListening();
    signal?.removeEventListener("abort", onNews);
  }
}
