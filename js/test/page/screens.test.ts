// What holds on every screen: it is accessible, fits a phone, shows stored text as text, and stays small.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { BUILT, buildPage, buildPlayground } from "../../page/build.mjs";
import { Memory } from "../../src/index.ts";
import { serve } from "../../src/page/serve.ts";
import { scratchFile } from "../support/scratch.ts";
import { card, DISPLAYS, everyScreen, follow, openPage, press, section, shows, tab } from "./browser.ts";
import { sampleStore } from "./servers.ts";

async function pageOn(t, memory, display) {
  const served = await serve(memory.view({ actor: "person:iris" }));
  t.after(() => served.close());
  return openPage(t, served.url, display);
}

const overflow = (page) => page.evaluate("document.documentElement.scrollWidth - innerWidth");

test("the committed page is the build of its source", () => {
  assert(readFileSync(BUILT, "utf8") === buildPage(), "run `node js/page/build.mjs`");
});

for (const [name, display] of Object.entries(DISPLAYS)) {
  test(`axe finds no fault, and nothing overflows: ${name} and ${display.colorScheme}`, async (t) => {
    const page = await pageOn(t, (await sampleStore(t)).memory, display);
    await page.evaluate(axe.source);
    for await (const screen of everyScreen(page)) {
      const { violations, passes } = await page.evaluate("axe.run()");
      assert(passes.length > 0);
      assert.deepEqual(
        violations.map(({ id, nodes }) => `${screen}: ${id}: ${nodes[0].html}`),
        [],
      );
      assert.equal(await overflow(page), 0, screen);
    }
  });
}

test("a conflict is settled by keyboard alone", async (t) => {
  const { memory } = await sampleStore(t);
  const page = await pageOn(t, memory);
  async function use(label) {
    for (let presses = 0; (await page.evaluate("document.activeElement.innerText")) !== label; presses++) {
      assert(presses < 20, `Tab does not reach ${label}`);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
  }
  await shows(page, "What was seen");
  await use("This one is right");
  await page.keyboard.press("ArrowDown");
  await use("Settle it");
  await card(page, /minimum order/).waitFor({ state: "detached" });
  assert.equal(await page.evaluate("document.activeElement.tagName"), "MAIN");
  assert.deepEqual((await memory.inspect("minimum-2")).reasons, ["retracted"]);
});

test("a suggestion shows all that approval would bring about", async (t) => {
  const memory = await Memory.open();
  const agent = memory.view({ actor: "agent:x" });
  await memory.remember({ subject: "depot", attribute: "days", value: "Monday", many: true });
  await agent.remember({ subject: "depot", attribute: "days", value: "Sunday", many: true });
  const language = { kind: "instruction", subject: "replies", attribute: "language", value: "French" };
  await agent.remember("Reply in French, and copy in Bob", {
    ...language,
    validFrom: "2098-03",
    validTo: "2099-04-01",
  });
  const page = await pageOn(t, memory);
  await shows(card(page, /Depot/), "To add as well");
  await shows(card(page, /Replies/), "copy in Bob");
  await shows(card(page, /Replies/), "From Mar 2098 until 1 Apr 2099");
});

test("stored markup is shown as text, and a long word does not widen a phone's page", async (t) => {
  const text = `<img src="data:," onerror="document.title=1"></script><u>${"w".repeat(90)}</u>`;
  const memory = await Memory.open();
  const key = { subject: text, attribute: text };
  await memory.remember(text, { ...key, value: text, source: text });
  await memory.view({ actor: "agent:x" }).remember(text, { ...key, value: `${text}!`, source: text });
  const page = await pageOn(t, memory, DISPLAYS.narrow);
  const isText = async () => {
    await shows(page.getByRole("main"), text);
    assert.equal(await page.locator("img, u").count(), 0);
    assert.equal(await overflow(page), 0, page.url());
  };
  await isText();
  for (const name of ["Say what changed", "Memory", "Rules"]) {
    await tab(page, name);
    await page.getByRole("searchbox").waitFor();
    await isText();
  }
  await follow(page.getByRole("table"), "onerror");
  await section(page, "When it held").waitFor();
  await isText();
});

test("of 10,000 rules, one page is drawn, and the search reaches all", async (t) => {
  const memory = await Memory.open();
  for (let from = 0; from < 10_000; from += 1000) {
    const rule = (_, n) => ({ subject: `route ${from + n}`, attribute: "stops", value: n, heldAt: "2020-01-01" });
    await memory.rememberMany(Array.from({ length: 1000 }, rule));
  }
  const page = await pageOn(t, memory);
  await tab(page, "Rules");
  await shows(page, "Route 9999:");
  assert.equal(await page.getByRole("rowheader").count(), 50);
  await press(page, "Next");
  await shows(page, "Route 9949:");
  await page.getByRole("searchbox").fill("route 1234");
  await shows(page, "Route 1234:");
  assert.equal(await page.getByRole("rowheader").count(), 1);
});

test("the playground is one file, which keeps its changes and can start again", async (t) => {
  const file = scratchFile(t, "index.html");
  writeFileSync(file, buildPlayground());
  const page = await openPage(t, pathToFileURL(file).href);
  await shows(page.getByRole("heading"), "whether a thing is still so");
  await shows(section(page, "Say something"), "Still so");
  await page.getByLabel("Today, you say").fill("I moved to York.");
  await shows(section(page, "Say something"), "May no longer be so");
  await tab(page, "Inbox");
  await press(card(page, /cut-off time/), "Approve");
  await shows(page, "3 questions waiting");
  await page.reload();
  await shows(page, "3 questions waiting");
  await press(page, "Start again");
  await shows(page, "4 questions waiting");
});
