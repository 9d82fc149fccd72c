/** The page as the two servers serve it. It posts every call to its own address. */

import { render } from "preact";
import { App } from "./app.tsx";
import type { Failure, Send } from "./wire.ts";

const send: Send = async (request, signal) => {
  const unreachable = () => {
    throw { message: "The server cannot be reached. Check your connection.", canRetry: true } satisfies Failure;
  };
  const response = await fetch(location.pathname + location.search, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(request),
    redirect: "manual",
    signal,
  }).catch(unreachable);
  if (response.headers.get("content-type")?.startsWith("application/json")) {
    const answer = await response.json().catch(unreachable);
    if (response.ok) return answer;
    if (answer.error?.code) throw { ...answer.error, canRetry: response.status >= 500 };
  }
  if (response.status === 401 || response.type === "opaqueredirect") {
    throw { message: "You are no longer signed in. Reload this page, or open a new link to it." } satisfies Failure;
  }
  throw { message: `The server could not do that (error ${response.status}).`, canRetry: true } satisfies Failure;
};

render(<App send={send} />, document.body);
