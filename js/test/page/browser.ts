// What the page's tests do in a browser, by the roles and names that a person would go by.

import assert from "node:assert/strict";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium } from "../support/chromium.ts";
import { launchFirefox } from "../support/firefox.ts";

const browser = await (process.env.STILLSO_TEST_BROWSER === "firefox" ? launchFirefox() : launchChromium());
after(() => browser.close());

export const DISPLAYS = {
  wide: { viewport: { width: 1100, height: 800 }, colorScheme: "light" },
  narrow: { viewport: { width: 360, height: 740 }, colorScheme: "dark" },
};

/** Opens the page. The test fails if it throws, breaks its content policy, or loads anything but itself. */
export async function openPage(t, url, display = DISPLAYS.wide) {
  const page = await browser.newPage(display);
  const faults = [];
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on(
    "request",
    (request) => request.url().split("#")[0] === url || request.url().startsWith("data:") || faults.push(request.url()),
  );
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

let pressedAt = 0;

/** The page takes two quick clicks on one spot for a double click, so each press waits, as a reader would. */
export async function press(within, name) {
  await sleep(Math.max(0, pressedAt + 610 - Date.now()));
  await within.getByRole("button", { name, exact: true }).click();
  pressedAt = Date.now();
}

export const follow = (within, name) => within.getByRole("link", { name }).first().click();
export const card = (page, name) => page.getByRole("article", { name });
export const section = (page, name) => page.getByRole("region", { name });
export const shows = (within, text) => within.getByText(text).first().waitFor();
export const tab = (page, name) => follow(page.getByRole("navigation"), name);

/** Visits each screen of the sample, and gives its name once it is drawn. */
export async function* everyScreen(page) {
  for (const text of ["What was seen", "Deliver to schools"]) await shows(page, text);
  yield "inbox";
  await press(
    card(page, /minimum order/)
      .locator(".side")
      .first(),
    "This one is right",
  );
  yield "settle";
  await page.keyboard.press("Escape");

  await tab(page, "Say what changed");
  await page.getByRole("link", { name: /Monday to Friday/ }).waitFor();
  yield "change";
  await follow(page, /Monday to Friday/);
  await page.getByLabel("What it should say").fill("Monday to Thursday");
  yield "change-form";
  await press(page, "Show me the change");
  await shows(page, "No, discard it");
  yield "diff";
  await press(page, "No, discard it");
  await press(page, "Dismiss");

  await tab(page, "Rules");
  await page.getByRole("table").waitFor();
  yield "rules";
  for (const rule of ["cut-off time", "minimum order"]) {
    await tab(page, "Rules");
    await follow(page.getByRole("table"), rule);
    await section(page, "When it held").waitFor();
    yield rule.replace(" ", "-");
  }

  await tab(page, "Memory");
  await shows(page, "Dana at Mill Street");
  yield "memory";
  await follow(page, "Dana at Mill Street");
  await shows(section(page, "What rests on it"), "ring Dana");
  yield "record";
  await press(page, "Erase…");
  await shows(page.getByRole("dialog"), "ring Dana");
  yield "erase";
  await page.keyboard.press("Escape");

  await tab(page, "About me");
  await shows(page, "Nothing yet");
  yield "about-me";

  await tab(page, "Ask");
  await page.getByLabel("Your question").fill("What is the cut-off time for orders?");
  await page.keyboard.press("Enter");
  await shows(section(page, "What was left out, and why"), "Left out");
  await section(page, "What was left out, and why").getByRole("link").first().waitFor();
  yield "ask";
}
