// Finding, asking about and putting right what is remembered, and what the page says when something fails.

import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { test } from "node:test";
import { Memory } from "../../src/index.ts";
import { reviewPage } from "../../src/page.ts";
import { FileSources } from "../../src/sources.ts";
import { scratchFile } from "../support/scratch.ts";
import { follow, openPage, press, section, shows, tab } from "./browser.ts";
import { describe, openOffice, RETURNS, told } from "./office.ts";

/** An app whose signed-in person, and whether it answers at all, the test decides. */
async function openApp(t, memory, app) {
  const handler = reviewPage(() => memory.view({ actor: app.actor }));
  const server = createServer(async (incoming, outgoing) => {
    if (app.isDown) return void incoming.socket.destroy();
    const { method, headers } = incoming;
    const body = method === "POST" ? Buffer.concat(await incoming.toArray()) : undefined;
    const response = await handler(new Request(`http://${headers.host}/`, { method, headers, body }));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return openPage(t, `http://127.0.0.1:${server.address().port}/`);
}

test("a search puts the rule first, rows say whose it is, and Back keeps the search and the page", async (t) => {
  const { omar, pageOf } = await openOffice(t);
  await omar.remember({ scope: "vans", subject: "Harbour Café", attribute: "door", value: "side" });
  const limit = (_, n) => ({ scope: "shop", subject: `customer ${n}`, attribute: "credit_limit", value: 500 });
  await omar.rememberMany(Array.from({ length: 400 }, limit));
  const page = await pageOf("iris");
  await tab(page, "Rules");
  const firstRowIs = (text) => shows(page.getByRole("rowheader").first(), text);
  for (const [words, first] of [
    ["Customer 317: credit limit", "Customer 317:"],
    ["cafe", "Harbour Café"],
    ["Customer 5", "Customer 5:"],
    ["Vans", "Harbour Café"],
    ["credit", "Customer 399:"],
  ]) {
    await page.getByRole("searchbox").fill(words);
    await firstRowIs(first);
  }
  await firstRowIs("by Omar");
  await press(page, "Next");
  await follow(page, "Customer 349:");
  await shows(page, "It says");
  await page.goBack({ waitUntil: "commit" });
  await firstRowIs("Customer 349:");
  assert.equal(await page.getByRole("searchbox").inputValue(), "credit");
});

test("Ask covers every area, answers anew, and takes a situation and a budget", async (t) => {
  const { iris, pageOf } = await openOffice(t);
  await iris.remember("Offer a voucher first", { scope: "shop", kind: "instruction" });
  await iris.remember("Returns go to the Leeds depot", { scope: "shop", when: { region: "north" } });
  const page = await pageOf("iris");
  const answer = section(page, "What the agent would be told");
  await tab(page, "Ask");
  await page.getByLabel("Your question").fill("returns");
  await press(page, "Show me");
  await shows(answer, "Offer a voucher first");
  await iris.remember({ ...RETURNS, value: 14 });
  await press(page, "Show me");
  await shows(answer, "Returns: days is 14");
  assert.equal(await answer.getByRole("link", { name: "Leeds" }).count(), 0);
  await page.getByLabel("Situation").fill("region: north");
  await press(page, "Show me");
  await shows(answer, "Leeds depot");
  await page.getByLabel("Room for the answer").fill("5");
  await press(page, "Show me");
  await shows(page.getByRole("alert"), "need more room");
});

test("a corrected fact is the owner's word of today, and its old version cannot be archived", async (t) => {
  const { memory, iris, agent, pageOf, pass } = await openOffice(t);
  const said = await iris.remember("We take returns for 14 days", { kind: "episode" });
  const key = { subject: "returns", attribute: "days" };
  await agent.remember({ ...key, value: 14, source: "iris", basedOn: [said.id], quote: "for 14 days" });
  pass(120);
  const page = await pageOf("iris");
  await tab(page, "Rules");
  await follow(page, "Returns: days");
  await shows(page, "Needs checking");
  await press(page, "Correct a mistake");
  await page.getByLabel("What it should say").fill("30");
  await press(page, "Correct it");
  await shows(page, "Up to date");
  const card = await page.locator("main > .card").first().innerText();
  assert.match(card, /Corrected by Iris.*\(today\)/s);
  assert.doesNotMatch(card, /for 14 days/);
  await page.goBack({ waitUntil: "commit" });
  await shows(page, "Marked as wrong");
  assert.equal(await page.getByRole("button", { name: "Archive" }).count(), 0);
  assert.equal((await memory.check("returns", "days")).value, 30);
});

test("an erasure's preview counts what cannot be seen, and names what still says it", async (t) => {
  const { memory, pageOf } = await openOffice(t);
  const { id } = await memory.remember("Dana lives at 9 Heron Walk", { scope: "shop", kind: "episode" });
  await memory.remember("An address was given", { scope: "vans", kind: "summary", basedOn: [id] });
  await memory.remember("In short: Dana, who lives at 9 Heron Walk, rang", { scope: "shop", kind: "summary" });
  const page = await pageOf(memory.view({ actor: "person:iris", scopes: ["shop"] }));
  await tab(page, "Memory");
  await follow(page, "Dana lives");
  await press(page, "Erase…");
  for (const text of ["2 items will go", "1 item that you cannot see", "In short"]) {
    await shows(page.getByRole("dialog"), text);
  }
});

test("a plain statement is shown with what may have changed it, and is settled in one click", async (t) => {
  const { memory, iris, pageOf, pass } = await openOffice(t);
  const [home, work] = [await iris.remember("I live in Leeds."), await iris.remember("I work at Acme.")];
  pass(30);
  await iris.remember("I moved to Bristol last week.");
  await iris.remember("I no longer work at Acme.");
  const page = await pageOf("iris");
  await tab(page, "Memory");
  const row = (text) => page.getByRole("listitem").filter({ hasText: text });
  await shows(row("I live in Leeds"), "I moved to Bristol");
  await press(row("I live in Leeds"), "Yes, that changed it");
  await told(page, "now in the past");
  await press(row("I work at Acme"), "No, it is still true");
  await told(page, "still true");
  assert.equal((await memory.inspect(home.id)).status, "ended");
  assert.equal((await memory.inspect(work.id)).status, "current");
});

test("a model that is down is called down, and one that hangs can be cancelled", async (t) => {
  const { memory, pageOf } = await openOffice(t);
  let answer = () => Promise.reject(new Error("connect ECONNREFUSED"));
  const page = await pageOf("iris", () => answer());
  const { position } = await memory.inbox();
  await tab(page, "Say what changed");
  await page.getByLabel("What changed?").fill("Returns take 30 days");
  await press(page, "Draft the change");
  await shows(page.getByRole("alert"), "is down");
  const edits = [{ action: "add", subject: "returns", attribute: "days", value: "30" }];
  const asked = new Promise((isAsked) => {
    answer = () => new Promise((reply) => isAsked(() => reply({ edits })));
  });
  await press(page, "Try again");
  const reply = await asked;
  await press(page, "Cancel");
  await shows(page, "Draft the change");
  reply();
  assert.equal((await memory.inbox()).position, position);
  assert.equal(await page.getByText("Is this what you mean?").count(), 0);
});

test("errors are in plain words, a lost connection offers a retry, and the name follows the login", async (t) => {
  const { memory, iris, answer, inDays } = await openOffice(t);
  await iris.remember({ ...RETURNS, value: 5 });
  const app = { actor: "person:iris", isDown: false };
  const page = await openApp(t, memory, app);
  await tab(page, "Say what changed");
  await follow(page, "is 5");
  await page.getByLabel("It is different for a while").check();
  await page.getByLabel("From", { exact: true }).fill(inDays(9));
  await page.getByLabel("Back to normal on").fill(inDays(3));
  await press(page, "Show me the change");
  assert.equal((await page.getByRole("alert").innerText()).trim(), "The end must come after the start.");

  await describe(page, "is 5", { value: "6" });
  app.isDown = true;
  await press(page, "Yes, make the change");
  await shows(page, "cannot be reached");
  app.isDown = false;
  await press(page, "Try again");
  await told(page, "Changed.");
  assert.equal(await answer(), 6);

  await describe(page, "is 6", { value: "7" });
  app.actor = "person:omar";
  await press(page, "Yes, make the change");
  await shows(page.getByRole("banner"), "Omar");
  assert.equal(await answer(), 6);
});

test("a chat user sees what is known about them, and has a thing forgotten", async (t) => {
  const memory = await Memory.open(undefined, { preset: "assistant" });
  await memory.ingest([{ role: "user", content: "I am allergic to peanuts." }]);
  await memory.remember({ subject: "user", attribute: "city", value: "Leeds" });
  const page = await openApp(t, memory, { actor: "person:tom" });
  await tab(page, "About me");
  const row = (text) => section(page, "My profile").getByRole("listitem").filter({ hasText: text });
  await press(row("Leeds"), "No longer so");
  await told(page, "now in the past");
  await press(row("peanuts"), "Forget…");
  await shows(page.getByRole("dialog"), "peanuts");
  await press(page, "Erase for good");
  await shows(page, "Nothing yet");
  assert.deepEqual((await memory.recall({ profile: true })).profile, []);
});

test("a cited note shows what its source says now, and is corrected to cite that", async (t) => {
  const file = scratchFile(t, "limits.py");
  writeFileSync(file, "MAX_RETRIES = 3\n");
  const { memory, iris, pageOf } = await openOffice(t, { sources: new FileSources(dirname(file)) });
  await iris.remember("A call is tried three times", { source: "file:limits.py", quote: "MAX_RETRIES = 3" });
  const page = await pageOf("iris");
  await tab(page, "Rules");
  await follow(page, "three times");
  await shows(page, "limits.py still has the words");
  writeFileSync(file, "MAX_RETRIES = 5\n");
  await page.reload();
  await shows(page, "It now says “MAX_RETRIES = 5”");
  await press(page, "Correct a mistake");
  await page.getByLabel("What it should say").fill("A call is tried five times");
  await press(page, "Correct it");
  await shows(page, "limits.py still has the words");
  const [note] = (await memory.list({ statuses: ["current"] })).records;
  assert.equal(note.quote, "MAX_RETRIES = 5");
});
