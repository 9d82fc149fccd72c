/** The playground: the same page on the engine itself, with made-up data in this browser's IndexedDB. */

import { render } from "preact";
import { Memory } from "../../src/browser.ts";
import { App } from "../app.tsx";
import { Callout, Problem } from "../parts/basics.tsx";
import type { Failure, Send } from "../wire.ts";
import { OWNER, writeSample } from "./sample.ts";
import { TryIt } from "./try.tsx";

const DATABASE = "stillso-playground";

async function start(): Promise<void> {
  const clock = { daysAgo: 0 };
  const memory = await Memory.open(DATABASE, { clock: () => new Date(Date.now() - clock.daysAgo * 86_400_000) });
  if ((await memory.list({ limit: 1 })).position === 0) await writeSample(memory, clock);

  const owner = memory.view({ actor: OWNER });
  const send: Send = (request) => owner.call("page", request);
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
  const home = { path: "#/try", label: "Try it", icon: "arrow", Screen: TryIt } as const;
  render(<App send={send} banner={banner} home={home} />, document.body);
}

start().catch((failure: Failure) => render(<Problem failure={failure} />, document.body));
