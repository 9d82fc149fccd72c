// Saves a picture of every screen, wide and narrow: `node --import tsx test/page/screenshots.ts FOLDER`.

import { join } from "node:path";
import { test } from "node:test";
import { launchChromium } from "../support/chromium.ts";
import { DISPLAYS, everyScreen } from "./browser.ts";
import { SERVERS, sampleStore } from "./servers.ts";

test("screenshots", async (t) => {
  const browser = await launchChromium();
  t.after(() => browser.close());
  for (const [display, options] of Object.entries(DISPLAYS)) {
    const page = await browser.newPage(options);
    await page.goto(await SERVERS["stillso serve"](t, (await sampleStore(t)).db));
    for await (const screen of everyScreen(page)) {
      await page.screenshot({ path: join(process.argv[2], `${screen}-${display}.png`), fullPage: true });
    }
  }
});
