/** The page as the two servers serve it. It posts every call to its own address. */

import { render } from "preact";
import { App } from "./app.tsx";
import type { Call } from "./wire.ts";

const call: Call = async (op, args) => {
  const response = await fetch(location.pathname + location.search, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ op, args }),
    redirect: "manual",
  }).catch(() => {
    throw new Error("The server cannot be reached. Check your connection, then try again.");
  });
  if (response.headers.get("content-type")?.startsWith("application/json")) {
    const answer = await response.json();
    if (response.ok) return answer;
    if (answer.error?.code) throw answer.error;
  }
  if (response.status === 401 || response.type === "opaqueredirect") {
    throw new Error("You are no longer signed in. Reload this page, or open a new link to it.");
  }
  throw new Error(`The server could not do that (error ${response.status}). Try again in a moment.`);
};

render(<App call={call} />, document.body);
