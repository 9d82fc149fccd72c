/** The playground's first screen: what stillso is, and two sentences that show it. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Memory } from "../../src/browser.ts";
import { DAY_MS } from "../clock.ts";
import { Await, Badge, Heading, Section } from "../parts/basics.tsx";
import { usePromise } from "../state.ts";

const FIRST = "I live in Leeds.";
const LATER = "I moved to Bristol last week.";

/** Remembers the sentences a month apart, in a memory of their own, and asks it about the first. */
async function remember(first: string, later: string): Promise<{ isStale: boolean; told: string } | null> {
  if (!first.trim()) return null;
  const memory = await Memory.open();
  try {
    const { id } = await memory.remember(first, { statedAt: new Date(Date.now() - 30 * DAY_MS) });
    if (later.trim()) await memory.remember(later);
    const { changedBy } = await memory.inspect(id);
    return { isStale: changedBy.length > 0, told: (await memory.recall(first)).text };
  } finally {
    await memory.close();
  }
}

export function TryIt(): JSX.Element {
  const [first, setFirst] = useState(FIRST);
  const [later, setLater] = useState("");
  const loaded = usePromise(() => remember(first, later), [first, later]);
  const { data } = loaded;
  return (
    <>
      <Heading title="Memory that knows whether a thing is still so">
        stillso is a memory for AI agents. It keeps what was said and when, notices when something later changes it, and
        tells the agent. It is a library for TypeScript and Python, with no model, key or server. This page runs it in
        your browser.
      </Heading>
      <Section title="Say something, then change it">
        <label class="field">
          A month ago, you said
          <input value={first} onInput={(event) => setFirst(event.currentTarget.value)} />
        </label>
        <div class="topline" role="status">
          {data && (
            <Badge look={data.isStale ? ["May no longer be so", "clock", "warn"] : ["Still so", "check", "good"]} />
          )}
        </div>
        <label class="field">
          Today, you say
          <input value={later} placeholder={LATER} onInput={(event) => setLater(event.currentTarget.value)} />
        </label>
        {!later && (
          <div class="actions">
            <button type="button" class="primary" onClick={() => setLater(LATER)}>
              Use the example
            </button>
          </div>
        )}
        {later && data && !data.isStale && (
          <p class="muted">
            No clear change was found. stillso goes by the words, in English, and marks a statement only when it is
            fairly sure.
          </p>
        )}
      </Section>
      <Section title="What the agent is told">
        <Await loaded={loaded}>{(found) => <pre>{found?.told ?? "Nothing yet."}</pre>}</Await>
      </Section>
      <p class="muted">
        The other screens are the page that comes with it, where people review what an agent relies on.{" "}
        <a href="#/">Try them on a made-up bakery.</a>
      </p>
    </>
  );
}
