// What an owner approves on the page is what happens. Each result is read from the memory itself.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { card, follow, press, section, shows, tab } from "./browser.ts";
import { addRule, confirm, describe, diffOn, openOffice, RETURNS, told } from "./office.ts";

const PAUSE = "It is different for a while";
const END = "It no longer applies";

test("of two owners who change one rule, the second is told, and sees the new diff", async (t) => {
  const { iris, pageOf, answer } = await openOffice(t);
  await iris.remember({ ...RETURNS, value: 1 });
  const [first, second] = [await pageOf("iris"), await pageOf("omar")];
  await describe(first, "is 1", { value: "2" });
  await describe(second, "is 1", { value: "3" });
  await confirm(first, "Returns: days — “2”");
  await confirm(second, "That changed while you were looking");
  assert.equal(await answer(), 2);
  assert.match(await diffOn(second).innerText(), /Now\s+2\s+After\s+3/);
  await confirm(second);
  assert.equal(await answer(), 3);
});

test("going back submits nothing, and a waiting draft is shown against what stands now", async (t) => {
  const { memory, iris, pageOf, answer } = await openOffice(t);
  const { id, position } = await iris.remember({ ...RETURNS, value: 1 });
  const guest = await pageOf("guest");
  await describe(guest, "is 1", { value: "4" });
  await guest.goBack({ waitUntil: "commit" });
  await section(guest, "Pick the rule").waitFor();
  assert.equal((await memory.inbox()).position, position);

  await describe(guest, "is 1", { value: "5" });
  await press(guest, "Yes, ask for approval");
  await told(guest, "waiting in the inbox for Iris or Omar");
  await iris.remember({ ...RETURNS, value: 3, replaces: [id] });
  const page = await pageOf("iris");
  assert.match(await card(page, "Should this change").innerText(), /Now\s+3\s+After\s+5/);
  await press(page, "Approve");
  await told(page, "“5”");
  assert.equal(await answer(), 5);
});

test("a new rule joins a list, or replaces another owner's value", async (t) => {
  const { omar, pageOf, answer } = await openOffice(t);
  const towns = { ...RETURNS, attribute: "towns" };
  await omar.rememberMany(["Leeds", "York", "Hull"].map((value) => ({ ...towns, value, many: true })));
  await omar.remember({ ...RETURNS, value: 14 });
  const page = await pageOf("iris");
  await addRule(page, "Returns", "towns", "Bath");
  await confirm(page, "Leeds, York, Hull, Bath");
  assert.deepEqual(await answer(undefined, towns), ["Leeds", "York", "Hull", "Bath"]);
  await addRule(page, "Returns", "days", "30");
  await confirm(page);
  assert.equal(await answer(), 30);
});

test("an agent's change to an instruction or a firm rule takes effect", async (t) => {
  const { iris, agent, pageOf, governing } = await openOffice(t);
  for (const kind of ["constraint", "instruction"]) {
    await iris.remember({ ...RETURNS, kind, attribute: kind, value: "old" });
    await agent.remember({ ...RETURNS, kind, attribute: kind, value: `new ${kind}` });
  }
  const page = await pageOf("iris");
  for (const kind of ["instruction", "constraint"]) {
    await press(card(page, new RegExp(kind)), "Approve");
    await told(page, `new ${kind}`);
  }
  assert.deepEqual(await governing(), ["new constraint", "new instruction"]);
});

test("a firm rule is paused, paused again, shortened and ended, as the days pass", async (t) => {
  const { iris, pageOf, governing, inDays, pass } = await openOffice(t);
  await iris.remember({ ...RETURNS, kind: "constraint", value: 5 });
  const page = await pageOf("iris");
  const pause = async (was, value, days) => {
    await describe(page, `is ${was}`, { way: PAUSE, value, until: inDays(days) });
    await confirm(page, "then “5”");
    assert.deepEqual(await governing(), [Number(value)]);
    pass(1);
  };
  await pause(5, "7", 10);
  await pause(7, "8", 20);
  await pause(8, "8", 2);
  pass(1);
  assert.deepEqual(await governing(), [5]);
  await pause(5, "9", 10);
  await describe(page, "is 9", { way: END });
  await confirm(page, "no longer applies");
  assert.deepEqual(await governing(), []);
  pass(20);
  assert.deepEqual(await governing(), []);
});

test("a change from a later date shows as coming, and can be changed and ended", async (t) => {
  const { iris, pageOf, answer, inDays } = await openOffice(t);
  await iris.remember({ ...RETURNS, value: 5 });
  const page = await pageOf("iris");
  await describe(page, "is 5", { value: "9", from: inDays(10) });
  await confirm(page, "then “9”");
  await shows(page.getByRole("row").filter({ hasText: "From " }), "Coming");
  await describe(page, "is 9", { value: "10" });
  await confirm(page);
  assert.deepEqual([await answer(), await answer(11)], [5, 10]);
  await describe(page, "is 10", { way: END });
  await confirm(page);
  assert.deepEqual([await answer(), await answer(11)], ["ended", "ended"]);
});

test("a value that is approved until a day holds for those days, in the timeline too", async (t) => {
  const { iris, agent, pageOf, answer, inDays, pass } = await openOffice(t);
  await iris.remember({ ...RETURNS, value: 5 });
  await agent.remember({ ...RETURNS, value: 7, source: "a poster" });
  const page = await pageOf("iris");
  await press(page, "Approve until…");
  await page.getByLabel("Stops applying on").fill(inDays(4));
  await press(page, "Approve until then");
  await told(page, /“7” until .*, then “5”/);
  assert.deepEqual([await answer(2), await answer(5)], [7, 5]);
  pass(10);
  assert.deepEqual([await answer(-8), await answer()], [7, 5]);
  await tab(page, "Rules");
  await follow(page.getByRole("table"), "Returns");
  assert.match(await section(page, "When it held").locator(".log").innerText(), /From .*\s+5\s+.* to .*\s+7/);
});

test("a pause runs out in real time, with nobody moving the clock", async (t) => {
  const { iris, pageOf } = await openOffice(t);
  await iris.remember({ ...RETURNS, value: 5 });
  const page = await pageOf("iris");
  await shows(page, "Nothing needs you");
  const validTo = new Date(Date.now() + 5000);
  await iris.remember({ ...RETURNS, value: 7, temporary: true, validTo });
  await tab(page, "Rules");
  await page.getByRole("cell", { name: "7", exact: true }).waitFor();
  await sleep(validTo - Date.now());
  await page.reload();
  await page.getByRole("cell", { name: "5", exact: true }).waitFor();
});

test("a change keeps the rule's end date, freshness, wording, type and line breaks", async (t) => {
  const { memory, iris, pageOf, inDays } = await openOffice(t);
  const kept = { validTo: new Date(inDays(200)), freshFor: "30d" };
  await iris.remember("Take returns for 14 days.\nAsk for the receipt.", { ...RETURNS, value: 14, ...kept });
  await iris.remember({ ...RETURNS, attribute: "address", value: "Unit 4\nQuay Lane" });
  await iris.remember({ ...RETURNS, attribute: "free", value: true });
  const model = async (prompt) => {
    const rule = Number(/\d+/.exec(prompt.split("\n").find((line) => line.includes('"free"'))));
    return { edits: [{ action: "change", rule, value: "no" }] };
  };
  const page = await pageOf("iris", model);
  await describe(page, "is 14", { value: "30" });
  await shows(diffOn(page), "Take returns for 30 days");
  await confirm(page);
  await describe(page, "Unit 4", { value: "Unit 5\nQuay Lane" });
  await confirm(page);
  await tab(page, "Say what changed");
  await page.getByLabel("What changed?").fill("Returns are no longer free");
  await press(page, "Draft the change");
  await confirm(page);
  const [days, address, free] = (await memory.list({ statuses: ["current"] })).records;
  assert.deepEqual(
    [days.text, days.validTo, days.freshFor, address.value, free.value],
    ["Take returns for 30 days.\nAsk for the receipt.", kept.validTo, "30d", "Unit 5\nQuay Lane", false],
  );
});

test("a double click approves one card, which is named and can be undone", async (t) => {
  const { memory, agent, pageOf, governing } = await openOffice(t);
  const names = ["Greet by name", "Quote the order", "Offer a voucher", "Sign off warmly"];
  await agent.rememberMany(names.map((text) => ({ text, kind: "instruction", scope: "shop" })));
  const page = await pageOf("iris");
  // The browser times the second click, since a busy machine would stretch the gap between two commands.
  await page.addInitScript(`{
    const gaps = [200, 450];
    addEventListener("click", ({ isTrusted, target, clientX, clientY }) => {
      const again = new MouseEvent("click", { bubbles: true, cancelable: true, detail: 2, clientX, clientY });
      if (!isTrusted || target.textContent !== "Approve") return;
      setTimeout(() => document.elementFromPoint(clientX, clientY).dispatchEvent(again), gaps.shift());
    });
  }`);
  await page.reload();
  for (const index of [0, 1]) {
    await shows(page, names[3]);
    await press(page.getByRole("article").first(), "Approve");
    await shows(page.getByRole("status"), names[index]);
    await sleep(700);
    assert.equal((await memory.inbox()).total, 3 - index);
  }
  await press(page, "Undo");
  await told(page, "Undone.");
  assert.deepEqual(await governing(), [names[0]]);
});

test("sixty ageing rules and a list of values are one question, and are all confirmed", async (t) => {
  const { memory, iris, pageOf, pass } = await openOffice(t);
  await iris.rememberMany(Array.from({ length: 60 }, (_, n) => ({ ...RETURNS, subject: `item ${n}`, value: n })));
  await iris.rememberMany(["Leeds", "York"].map((value) => ({ ...RETURNS, attribute: "towns", value, many: true })));
  pass(100);
  const page = await pageOf("iris");
  await shows(page, "1 question waiting");
  await page.getByRole("checkbox").first().check();
  await press(page, "Next");
  await page.getByRole("checkbox").first().check();
  await shows(page, "Confirm 2 rules");
  await press(page, "Tick all");
  await press(page, "Confirm 61 rules");
  await shows(page, "Nothing needs you");
  assert.deepEqual((await memory.list({ statuses: ["stale"] })).records, []);
});

test("the owner picks a new rule's area, whether it is typed or drafted", async (t) => {
  const { memory, pageOf, answer, inDays } = await openOffice(t);
  await memory.setPolicy({ scope: "vans", owners: ["person:omar"] });
  const added = { action: "add", rule: 0, kind: "fact", subject: "gift wrap", attribute: "fee", value: "2" };
  const page = await pageOf("iris", async () => ({ edits: [{ ...added, until: `until ${inDays(9)}` }] }));
  await addRule(page, "Returns", "days", "30");
  assert.equal(await page.locator("select:invalid").count(), 1);
  await page.getByLabel("Area").selectOption("shop");
  await press(page, "Show me the change");
  await confirm(page);
  assert.equal(await answer(), 30);

  await page.getByLabel("What changed?").fill(`Gift wrap costs 2 until ${inDays(9)}`);
  await press(page, "Draft the change");
  await diffOn(page).waitFor();
  assert.equal(await page.getByRole("button", { name: "Yes," }).count(), 0);
  await diffOn(page).getByLabel("Area").selectOption("vans");
  await shows(page, "Only Omar can approve it.");
  await diffOn(page).getByLabel("Area").selectOption("shop");
  await confirm(page);
  const fee = { scope: "shop", subject: "gift wrap", attribute: "fee" };
  assert.deepEqual([await answer(8, fee), await answer(9, fee)], [2, "ended"]);
});

test("when neither side of a conflict is right, the owner gives a third value", async (t) => {
  const { iris, omar, pageOf, answer } = await openOffice(t);
  await iris.remember({ ...RETURNS, value: 1 });
  await omar.remember({ ...RETURNS, value: 2 });
  const page = await pageOf("iris");
  await follow(page, "Neither is right");
  await page.getByLabel("What it should say").fill("3");
  await press(page, "Show me the change");
  await shows(diffOn(page), "In dispute: 1 or 2");
  await confirm(page);
  assert.equal(await answer(), 3);
});
