// An area with two owners, served in this process, on a clock that runs and that a test can also put forward.

import { Memory } from "../../src/index.ts";
import { serve } from "../../src/page/serve.ts";
import { follow, openPage, press, section, shows, tab } from "./browser.ts";

const DAY_MS = 86_400_000;
export const RETURNS = { scope: "shop", subject: "returns", attribute: "days" };

export async function openOffice(t, options = {}) {
  let ahead = 0;
  const now = () => Date.now() + ahead;
  const memory = await Memory.open(undefined, { clock: () => new Date(now()), ...options });
  await memory.setPolicy({ scope: "shop", owners: ["person:iris", "person:omar"] });
  const as = (name) => memory.view({ actor: name.includes(":") ? name : `person:${name}` });
  const inDays = (days) => new Date(now() + days * DAY_MS).toISOString().slice(0, 10);
  return {
    memory,
    iris: as("iris"),
    omar: as("omar"),
    agent: as("agent:orders"),
    inDays,
    pass(days) {
      ahead += days * DAY_MS;
    },
    /** The page, as this person or through this handle. */
    async pageOf(person, model = undefined) {
      const served = await serve(typeof person === "string" ? as(person) : person, { model });
      t.after(() => served.close());
      return openPage(t, served.url);
    },
    /** What `check` gives, today or some days from now. */
    async answer(days = undefined, { subject, attribute, scope } = RETURNS) {
      const validAt = days === undefined ? undefined : inDays(days);
      const { status, value } = await memory.check(subject, attribute, { scope, validAt });
      return status === "current" ? value : status;
    },
    async governing() {
      return (await memory.recall({ scopes: ["shop"] })).directives.map(({ value, text }) => value ?? text);
    },
  };
}

export const diffOn = (page) => section(page, "Is this what you mean?");

export async function told(page, text) {
  await shows(page.getByRole("status"), text);
  await press(page, "Dismiss");
}

/** Picks a rule, fills in the form and asks for the diff. */
export async function describe(page, rule, { way, value, from, until }) {
  await tab(page, "Say what changed");
  await follow(section(page, "Pick the rule"), rule);
  await page.getByText("What happened?").waitFor();
  if (way) await page.getByLabel(way).check();
  if (value) await page.getByLabel("What it should say").fill(value);
  if (from) await page.getByLabel("From", { exact: true }).fill(from);
  if (until) await page.getByLabel("Back to normal on").fill(until);
  await press(page, "Show me the change");
  await diffOn(page).waitFor();
}

export async function confirm(page, notice = "Changed.") {
  await press(page, "Yes, make the change");
  await told(page, notice);
}

export async function addRule(page, subject, attribute, value) {
  await tab(page, "Say what changed");
  await page.getByLabel("What is it about?").fill(subject);
  await page.getByLabel("Which detail?").fill(attribute);
  await page.getByLabel("What is the answer?").fill(value);
  await press(page, "Show me the change");
}
