// Warns, once, of two middlewares on one model that each store the conversation, in different places.
//
// With one for the company and one for the customer, a customer's words would reach every other customer's prompt.

import type { Memory } from "./public.ts";

interface Storing {
  place: string;
  /** Its `readOnly` was set to false, and not merely left out. */
  isMeant: boolean;
}

/** For a message that a middleware made, the first middleware of its call that stores. */
const storing = new WeakMap<object, Storing>();
let hasWarned = false;

/** Passes on, from the prompt that a middleware was given to the one that it made, where this call is stored. */
export function markStoring(given: object[], made: object[], agent: Memory, readOnly: boolean | undefined): void {
  const outer = given.map((message) => storing.get(message)).find(Boolean);
  const own = { place: `the space "${agent.spaceId}", scope "${agent.scopes?.[0]}"`, isMeant: readOnly === false };
  if (outer && !readOnly && outer.place !== own.place && !(outer.isMeant && own.isMeant) && !hasWarned) {
    hasWarned = true;
    console.warn(
      `stillso: two middlewares store this conversation, in ${outer.place} and in ${own.place}. If other users read ` +
        'one of those, use one middleware, on `memory.space(customer, { shared: ["company"] })`, or give the ' +
        "company's `readOnly: true`. If you mean to store it twice, give both `readOnly: false`.",
    );
  }
  const first = outer ?? (readOnly ? undefined : own);
  // The caller may use its own messages again, for someone else.
  const added = made.find((message) => !given.includes(message));
  if (first && added) storing.set(added, first);
}
