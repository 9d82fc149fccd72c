/** The playground: the same page on the engine itself, with made-up data in this browser's IndexedDB. */

import { render } from "preact";
import { Memory } from "../../src/browser.ts";
import { App } from "../app.tsx";
import { Callout, Problem } from "../parts/basics.tsx";
import type { Call, Failure } from "../wire.ts";
import { OWNER, writeSample } from "./sample.ts";

const DATABASE = "stillso-playground";

async function start(): Promise<void> {
  const clock = { daysAgo: 0 };
  const memory = await Memory.open(DATABASE, { clock: () => new Date(Date.now() - clock.daysAgo * 86_400_000) });
  if ((await memory.list({ limit: 1 })).position === 0) await writeSample(memory, clock);

  const owner = memory.view({ actor: OWNER });
  const call = async (op: string, args: object) =>
    op === "viewer" ? { actor: OWNER, can_draft: false } : owner.call(op, args);
  const startAgain = async () => {
    await memory.close();
    indexedDB.deleteDatabase(DATABASE).onsuccess = () => location.reload();
  };
  const banner = (
    <Callout tone="info">
      This is a made-up bakery to try things on. Nothing leaves your browser.{" "}
      <button type="button" class="link" onClick={startAgain}>
        Start again
      </button>
    </Callout>
  );
  render(<App call={call as Call} banner={banner} />, document.body);
}

start().catch((failure: Failure) => render(<Problem failure={failure} />, document.body));
