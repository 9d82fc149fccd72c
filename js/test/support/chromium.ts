// Starts the machine's own Chromium, whose path `./dev` puts in STILLSO_TEST_CHROMIUM.

import { chromium } from "playwright-core";

export function launchChromium() {
  return chromium.launch({ executablePath: process.env.STILLSO_TEST_CHROMIUM ?? "/usr/bin/chromium" });
}
