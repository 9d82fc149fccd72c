/** A made-up wholesale bakery, with a year of history and one of each kind of question waiting. */

import type { Memory } from "../../src/public.ts";

export const OWNER = "person:iris";

/** Writes the sample, moving `clock` from the past up to today. The memory must take its time from that clock. */
export async function writeSample(memory: Memory, clock: { daysAgo: number }): Promise<void> {
  const iris = memory.view({ actor: OWNER });
  const omar = memory.view({ actor: "person:omar" });
  const agent = memory.view({ actor: "agent:orders" });
  const date = (daysAgo: number) => new Date(Date.now() - daysAgo * 86_400_000).toISOString().slice(0, 10);
  const rule = (id: string, scope: string, subject: string, attribute: string, value: string | number) =>
    ({ id, scope, subject, attribute, value }) as const;
  const cutOff = (id: string, value: string) => rule(id, "deliveries", "next-day orders", "cut-off time", value);
  const minimum = (id: string, value: string) => rule(id, "invoices", "free delivery", "minimum order", value);
  const write = (writer: Memory, ...records: object[]) => writer.call("remember_many", { records });

  clock.daysAgo = 330;
  await memory.setPolicy({ scope: "deliveries", owners: [OWNER] });
  await memory.setPolicy({ scope: "invoices", owners: [OWNER, "person:omar"] });
  await write(
    iris,
    { ...cutOff("cut-off-1", "17:00"), valid_from: date(360), fresh_for: "1y" },
    { kind: "constraint", text: "Never promise that a product is free of nuts." },
    { kind: "instruction", text: "Offer the next free delivery slot before offering a refund." },
  );

  clock.daysAgo = 170;
  await write(iris, { ...cutOff("cut-off-2", "16:00"), valid_from: date(200) });

  clock.daysAgo = 104;
  await write(
    iris,
    rule("van-load", "deliveries", "small van", "most crates", 48),
    rule("terms", "invoices", "new customers", "payment terms", "14 days"),
  );
  clock.daysAgo = 86;
  await write(iris, rule("harbour", "deliveries", "Harbour Café", "drop-off point", "Side door on Quay Lane"));

  clock.daysAgo = 41;
  await iris.confirm("cut-off-2");
  await write(
    iris,
    rule("days", "deliveries", "deliveries", "days", "Monday to Friday"),
    rule("chilled", "deliveries", "chilled goods", "warmest allowed", "5 °C"),
  );
  await write(omar, rule("sign-off", "invoices", "credit notes", "need sign-off above", "£250"), {
    ...minimum("minimum-1", "£60"),
    source: "the price list",
  });

  clock.daysAgo = 12;
  await write(iris, { ...minimum("minimum-2", "£75"), source: "the sales handbook" });
  const call = { scope: "deliveries", kind: "episode", source: "a phone call" };
  await write(
    agent,
    { ...call, id: "call", text: "Dana at Mill Street Deli says to ring her on 07700 900123 if the shop is shut." },
    { scope: "deliveries", kind: "summary", text: "If Mill Street Deli is shut, ring Dana.", based_on: ["call"] },
  );

  const sightings = [
    [6, "the depot's emails", "The depot wrote: orders after 15:00 now go out a day later."],
    [3, "the order system", "Order 4471, placed at 15:20, was moved to the following day."],
    [1, "the order system", "Order 4502, placed at 15:05, was moved to the following day."],
  ] as const;
  for (const [daysAgo, source, text] of sightings) {
    clock.daysAgo = daysAgo;
    await write(
      agent,
      { id: `seen-${daysAgo}`, scope: "deliveries", kind: "episode", source, text },
      { ...cutOff(`drift-${daysAgo}`, "15:00"), source, supported_by: [`seen-${daysAgo}`] },
    );
  }
  await write(agent, {
    id: "early",
    scope: "deliveries",
    kind: "instruction",
    text: "Deliver to schools before 07:30.",
  });
  clock.daysAgo = 0;
}
