// An owner's work on the page, in Chromium, against both servers. Each step is checked in the store itself.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { card, follow, openPage, press, section, shows, tab } from "./browser.ts";
import { SERVERS, sampleStore } from "./servers.ts";

const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);

for (const [name, start] of Object.entries(SERVERS)) {
  test(name, async (t) => {
    const { db, memory } = await sampleStore(t);
    const page = await openPage(t, await start(t, db));
    const dialog = page.getByRole("dialog");
    const agent = memory.view({ actor: "agent:orders" });
    const cutOff = { scope: "deliveries", subject: "next-day orders", attribute: "cut-off time" };
    const standing = async (subject, attribute, scope = "deliveries", validAt = undefined) => {
      const { status, value } = await memory.check(subject, attribute, { scope, validAt });
      return `${status} ${value}`;
    };
    const told = async (text) => {
      await shows(page.getByRole("status"), text);
      await press(page, "Dismiss");
    };
    const changeRule = async (link) => {
      await tab(page, "Say what changed");
      await page.getByRole("searchbox").fill(link);
      await follow(section(page, "Pick the rule"), link);
    };
    const makeChange = async (...expected) => {
      for (const text of expected) await shows(section(page, "Is this what you mean?"), text);
      await press(page, "Yes, make the change");
      await told("Changed.");
    };

    await t.test("drift that changed meanwhile is shown again, and then approved", async () => {
      const drift = card(page, /cut-off time/);
      await shows(drift, "What was seen");
      assert.match(await drift.innerText(), /The rule says\s+16:00.*What was seen\s+15:00\s+Seen 3 times.*depot/s);
      await agent.remember({ ...cutOff, value: "15:00", source: "a driver" });
      await press(drift, "Approve");
      await told("That changed while you were looking");
      await shows(drift, "Seen 4 times");
      assert.equal(await standing(cutOff.subject, cutOff.attribute), "challenged 16:00");

      await press(drift, "Approve");
      await told("Approved.");
      await drift.waitFor({ state: "detached" });
      assert.equal(await standing(cutOff.subject, cutOff.attribute), "current 15:00");
    });

    await t.test("a suggestion is edited, approved until a date, or rejected", async () => {
      await press(card(page, /Should the agent rely/), "Edit first");
      await dialog.getByLabel("What it should say").fill("Deliver to schools before 08:00.");
      await press(dialog, "Approve with my edit");
      await told("Approved.");
      const { directives } = await memory.recall({ scopes: ["deliveries"] });
      assert.deepEqual(
        directives.map((one) => [one.text, one.authorisedBy]),
        [["Deliver to schools before 08:00.", "person:iris"]],
      );

      const chilled = { scope: "deliveries", subject: "chilled goods", attribute: "warmest allowed", source: "a van" };
      await agent.remember({ ...chilled, value: "8 °C" });
      await agent.remember({ ...cutOff, value: "12:00", source: "the holiday rota" });
      await page.reload();
      await press(card(page, /warmest allowed/), "Reject");
      await press(dialog, "Reject it");
      await told("Rejected.");
      assert.equal(await standing(chilled.subject, chilled.attribute), "current 5 °C");
      await press(card(page, /cut-off time/), "Approve until…");
      await dialog.getByLabel("Stops applying on").fill(inDays(3));
      await press(dialog, "Approve until then");
      await told("until");
      const [id] = (await memory.check(cutOff.subject, cutOff.attribute, { scope: "deliveries" })).candidates[0].ids;
      const { record, approvedUntil } = await memory.inspect(id);
      assert.deepEqual([record.value, approvedUntil], ["12:00", new Date(inDays(3))]);
    });

    await t.test("a conflict is settled", async () => {
      await press(card(page, /minimum order/).locator(".side", { hasText: "£75" }), "This one is right");
      await press(dialog, "Settle it");
      await told("Settled.");
      assert.equal(await standing("free delivery", "minimum order", "invoices"), "current £75");
      assert.equal((await memory.inspect("minimum-1")).status, "superseded");
    });

    await t.test("ageing rules are confirmed together", async () => {
      assert.equal(await standing("small van", "most crates"), "stale null");
      await press(page, "Tick all");
      await press(page, "Confirm 3 rules");
      await told("3 rules confirmed");
      await shows(page, "Nothing needs you");
      assert.equal(await standing("small van", "most crates"), "current 48");
    });

    await t.test("a sentence becomes a diff, which is discarded or confirmed", async () => {
      const say = async (words) => {
        await page.getByLabel("What changed?").fill(words);
        await press(page, "Draft the change");
      };
      await tab(page, "Say what changed");
      await say("Lovely weather");
      await shows(page.getByRole("alert"), "No change was found");
      await say("We no longer deliver on Fridays");
      await press(page, "No, discard it");
      await told("Discarded.");
      assert.equal((await memory.inbox()).total, 0);
      await say("We no longer deliver on Fridays");
      await shows(page, "Is this what you mean?");
      assert.equal(await standing("deliveries", "days"), "current Monday to Friday");
      await makeChange("Monday to Friday", "Monday to Thursday");
      assert.equal(await standing("deliveries", "days"), "current Monday to Thursday");
    });

    await t.test("the forms change, pause, end and add a rule", async () => {
      await changeRule("most crates");
      await page.getByLabel("What it should say").fill("52");
      await press(page, "Show me the change");
      await makeChange("48", "52");
      assert.equal((await memory.check("small van", "most crates", { scope: "deliveries" })).value, 52);

      await changeRule("payment terms");
      await page.getByLabel("It is different for a while").check();
      await page.getByLabel("What it should say").fill("30 days");
      await page.getByLabel("Back to normal on").fill(inDays(10));
      await press(page, "Show me the change");
      await makeChange("14 days", "30 days");
      assert.equal(await standing("new customers", "payment terms", "invoices"), "current 30 days");
      assert.equal(await standing("new customers", "payment terms", "invoices", inDays(11)), "current 14 days");

      await changeRule("drop-off point");
      await page.getByLabel("It no longer applies").check();
      await press(page, "Show me the change");
      await makeChange("No longer applies");
      assert.equal(await standing("Harbour Café", "drop-off point"), "ended null");

      await tab(page, "Say what changed");
      await page.getByLabel("What is it about?").fill("Saturday orders");
      await page.getByLabel("Which detail?").fill("cut-off time");
      await page.getByLabel("What is the answer?").fill("0900");
      await page.getByLabel("Area").selectOption("deliveries");
      await press(page, "Show me the change");
      await makeChange("0900");
      assert.equal(await standing("Saturday orders", "cut-off time"), "current 0900");
    });

    await t.test("a rule is corrected and archived, and Ask says why it is left out", async () => {
      await tab(page, "Rules");
      await follow(page.getByRole("table"), "need sign-off above");
      await press(page, "Correct a mistake");
      await dialog.getByLabel("What it should say").fill("£350");
      await press(dialog, "Correct it");
      await told("Corrected.");
      assert.equal(await standing("credit notes", "need sign-off above", "invoices"), "current £350");
      await shows(page.locator(".side"), "£350");
      await press(page, "Archive");
      await told("Archived.");
      await tab(page, "Ask");
      await page.getByLabel("Your question").fill("credit notes");
      await page.keyboard.press("Enter");
      await shows(section(page, "What was left out").getByRole("listitem").filter({ hasText: "£350" }), "archived");
    });

    await t.test("an erasure takes what its preview showed, and no more", async () => {
      const onDisk = () => readdirSync(dirname(db)).map((file) => readFileSync(join(dirname(db), file), "latin1"));
      await tab(page, "Memory");
      await follow(page, "Dana at Mill Street");
      await press(page, "Erase…");
      await shows(dialog, "2 items will go");
      await agent.remember("Dana answers after nine.", { scope: "deliveries", kind: "summary", basedOn: ["call"] });
      await press(dialog, "Erase for good");
      await told("That changed while you were looking");
      assert.equal((await memory.list({ contains: "Dana" })).records.length, 3);

      await press(page, "Erase…");
      await shows(dialog, "3 items will go");
      await press(dialog, "Erase for good");
      await told("3 items erased");
      assert.deepEqual((await memory.list({ contains: "Dana" })).records, []);
      assert.match(onDisk().join(), /Order 4471/);
      assert.doesNotMatch(onDisk().join(), /Mill Street|900123/);
    });
  });
}

test("someone who is not the owner can ask for a change, and cannot make it", async (t) => {
  const { db, memory } = await sampleStore(t);
  const page = await openPage(t, await SERVERS["stillso serve"](t, db, "person:omar"));
  await shows(card(page, /cut-off time/), "Only Iris can answer this.");
  assert.equal(
    await card(page, /cut-off time/)
      .getByRole("button")
      .count(),
    0,
  );
  const drafts = async () => (await memory.inbox()).items.filter((item) => item.kind === "draft").length;

  await tab(page, "Say what changed");
  await follow(page, "warmest allowed");
  await page.getByLabel("What it should say").fill("6 °C");
  await press(page, "Show me the change");
  await press(page, "No, discard it");
  await shows(page, "Discarded.");
  assert.equal(await drafts(), 0);

  await tab(page, "Say what changed");
  await page.getByLabel("What changed?").fill("We no longer deliver on Fridays");
  await press(page, "Draft the change");
  await shows(page, "Only Iris can approve it.");
  await press(page, "Yes, ask for approval");
  await shows(page, "waiting in the inbox");
  assert.equal(await drafts(), 1);
  assert.equal((await memory.check("deliveries", "days", { scope: "deliveries" })).value, "Monday to Friday");

  const owners = await openPage(t, await SERVERS["stillso serve"](t, db));
  await press(card(owners, "Should this change be made?"), "Approve");
  await shows(owners, "Approved.");
  assert.equal((await memory.check("deliveries", "days", { scope: "deliveries" })).value, "Monday to Thursday");
});
