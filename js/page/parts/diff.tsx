/** A change, as what stands beside what would stand. */

import type { JSX } from "preact";
import type { Values } from "../../src/generated/types.ts";
import { fromNow, hasTimeline, periodText, rewritesFrom, spanText } from "../outcome.ts";
import type { Diff, DiffLine, DiffPeriod } from "../wire.ts";
import { conditions, title, valueText } from "../words.ts";
import { Callout, Meta, type Parent } from "./basics.tsx";
import { Icon } from "./icon.tsx";

const valueClass = (text: string): string => (text.length > 40 ? "value long" : "value");

export function Side(props: Parent & { label: string; value: Values; part?: "before" | "after" }): JSX.Element {
  const text = valueText(props.value);
  return (
    <div class={`side ${props.part ?? ""}`}>
      <p class="eyebrow">{props.label}</p>
      <p class={valueClass(text)}>{text}</p>
      {props.children}
    </div>
  );
}

export function Versus({ before, children }: Parent & { before?: JSX.Element | false }): JSX.Element {
  return (
    <div class="versus">
      {before}
      {before && <Icon name="arrow" />}
      {children}
    </div>
  );
}

/** Every line of a diff: nothing may be approved unseen. A long one scrolls. */
export function DiffView({ diff }: { diff: Diff }): JSX.Element {
  if (diff.problem) {
    return <Callout tone="warn">This change can no longer be made: what it was about has changed or gone.</Callout>;
  }
  if (diff.changes.length === 0) return <Callout tone="info">Nothing would change.</Callout>;
  if (diff.changes.length > 4) {
    return (
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
      <ol class="scrolls" tabIndex={0} aria-label="Every change">
        {diff.changes.map((line) => (
          <li key={line}>{line.sentence}</li>
        ))}
      </ol>
    );
  }
  return (
    <>
      {diff.changes.map((line) => (
        <div key={line} class="stack tight">
          {line.subject && <p class="strong">{title({ ...line, text: line.subject })}</p>}
          {hasTimeline(line) ? <Timelines line={line} /> : <Described line={line} />}
        </div>
      ))}
    </>
  );
}

/** What a rule says from today on, beside what it would say. */
export function Timelines({ line }: { line: DiffLine }): JSX.Element {
  const [before, after] = [fromNow(line.timeline_before), fromNow(line.timeline_after)];
  const isNew = before.every(({ status }) => status === "unknown");
  const rewritten = rewritesFrom(line);
  return (
    <>
      <Versus before={!isNew && <Periods label="Now" periods={before} part="before" />}>
        <Periods label={isNew ? "New" : "After"} periods={after} part="after" />
      </Versus>
      {after.some(({ status }) => status === "conflicted") && (
        <Callout tone="warn">This leaves the rule in dispute, and the agent is told so.</Callout>
      )}
      <Meta parts={[conditions(line.when), rewritten && `It counts from ${rewritten}`]} />
      {line.notes.map((note) => (
        <p key={note} class="muted">
          {note}
        </p>
      ))}
    </>
  );
}

function Periods({ label, periods, part }: { label: string; periods: DiffPeriod[]; part: string }): JSX.Element {
  return (
    <div class={`side ${part}`}>
      <p class="eyebrow">{label}</p>
      {periods.map((period) => (
        <p key={period}>
          <span class={valueClass(periodText(period))}>{periodText(period)}</span>{" "}
          <span class="meta">{spanText(period)}</span>
        </p>
      ))}
    </div>
  );
}

/** A change that is not to what a rule says, such as an erasure. */
function Described({ line }: { line: DiffLine }): JSX.Element {
  const after = line.after ?? WITHOUT_VALUE[line.op];
  return (
    <>
      {after !== undefined && (
        <Versus before={line.before !== null && <Side label="Now" value={line.before} part="before" />}>
          <Side label={line.before === null ? "New" : "After"} value={after} part="after" />
        </Versus>
      )}
      <p class="muted">{line.sentence}</p>
    </>
  );
}

const WITHOUT_VALUE: Partial<Record<string, string>> = {
  end: "No longer applies",
  retract: "Marked as wrong",
  erase: "Erased for good",
};
