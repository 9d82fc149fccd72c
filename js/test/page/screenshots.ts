// Saves a picture of every screen, wide and narrow: `node --import tsx test/page/screenshots.ts FOLDER`.

import { join } from "node:path";
import { test } from "node:test";
import { DISPLAYS, everyScreen, openPage } from "./browser.ts";
import { SERVERS, sampleStore } from "./servers.ts";

test("screenshots", async (t) => {
  for (const [display, options] of Object.entries(DISPLAYS)) {
    const page = await openPage(t, await SERVERS["stillso serve"](t, (await sampleStore(t)).db), options);
    for await (const screen of everyScreen(page)) {
      await page.screenshot({ path: join(process.argv[2], `${screen}-${display}.png`), fullPage: true });
    }
  }
});
