/** Small pieces that most screens use. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Reason, Status } from "../../src/generated/types.ts";
import { failureText } from "../failures.ts";
import { type Loaded, type Paging, useShared } from "../state.ts";
import type { Failure } from "../wire.ts";
import { STATUSES } from "../words.ts";
import { Icon, type IconName } from "./icon.tsx";

export interface Parent {
  children?: ComponentChildren;
}

export function Heading({ title, children }: Parent & { title: string }): JSX.Element {
  useEffect(() => {
    document.title = `${title} · stillso`;
  }, [title]);
  return (
    <div class="heading">
      <h1>{title}</h1>
      <p class="muted">{children}</p>
    </div>
  );
}

export type Look = [label: string, icon: IconName, tone: "good" | "warn" | "bad" | "info" | "plain"];

export function Badge({ look: [label, icon, tone] }: { look: Look }): JSX.Element {
  return (
    <span class={`badge ${tone}`}>
      <Icon name={icon} />
      {label}
    </span>
  );
}

const STATUS_LOOKS: Partial<Record<Status, Look>> = {
  current: [STATUSES.current, "check", "good"],
  challenged: [STATUSES.challenged, "question", "warn"],
  conflicted: [STATUSES.conflicted, "fork", "bad"],
  stale: [STATUSES.stale, "clock", "warn"],
};

/** The reasons that say more about a record than its status does, the weightiest first. */
const REASON_LOOKS: [Reason, Look][] = [
  ["retracted", ["Marked as wrong", "cross", "plain"]],
  ["rejected", ["Rejected", "cross", "plain"]],
  ["awaiting_review", ["Awaiting approval", "inbox", "info"]],
  ["approval_ended", ["Approval ended", "dash", "plain"]],
  ["suppressed", ["Hidden from the agent", "dash", "plain"]],
  ["archived", ["Archived", "box", "plain"]],
  ["not_yet_valid", ["Coming", "clock", "info"]],
];

export function StatusBadge({ status, reasons = [] }: { status: Status; reasons?: Reason[] }): JSX.Element {
  const look = REASON_LOOKS.find(([reason]) => reasons.includes(reason))?.[1] ?? STATUS_LOOKS[status];
  return <Badge look={look ?? [STATUSES[status], "dash", "plain"]} />;
}

export function Problem({ failure, retry }: { failure?: Failure; retry?(): void }): JSX.Element {
  return (
    <>
      {failure && (
        <p role="alert" class="callout bad">
          <Icon name="alert" />
          <span>
            {failureText(failure)}{" "}
            {failure.canRetry && retry && (
              <button type="button" class="link" onClick={retry}>
                Try again
              </button>
            )}
          </span>
        </p>
      )}
    </>
  );
}

export function Callout({ tone, children }: Parent & { tone: "warn" | "info" }): JSX.Element {
  return (
    <p class={`callout ${tone}`}>
      <Icon name={tone === "warn" ? "alert" : "question"} />
      <span>{children}</span>
    </p>
  );
}

/** Shows what was read, once it is there. */
export function Await<Data>(props: {
  loaded: Loaded<Data>;
  children: (data: Data) => ComponentChildren;
}): ComponentChildren {
  const { data, failure } = props.loaded;
  const { refresh } = useShared();
  if (failure) return <Problem failure={failure} retry={refresh} />;
  return data === undefined ? <p class="loading muted">Loading…</p> : props.children(data);
}

export function Empty({ icon, title, children }: Parent & { icon: IconName; title: string }): JSX.Element {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p class="muted">{children}</p>
    </div>
  );
}

export function Pager({ page, back, forward }: Paging): JSX.Element | null {
  if (!back && !forward) return null;
  return (
    <div class="pager">
      <button type="button" disabled={!back} onClick={back}>
        Previous
      </button>
      <span class="muted">Page {page}</span>
      <button type="button" disabled={!forward} onClick={forward}>
        Next
      </button>
    </div>
  );
}

export function Section({ title, children }: Parent & { title: string }): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** Short facts on one line. Empty ones are left out. */
export function Meta({ parts }: { parts: (string | false | null | undefined)[] }): JSX.Element {
  return <p class="meta">{parts.filter(Boolean).join(" · ")}</p>;
}
