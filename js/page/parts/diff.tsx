/** A change, as what stands beside what would stand. */

import type { JSX } from "preact";
import type { Values } from "../../src/generated/types.ts";
import type { Diff } from "../wire.ts";
import { title, valueText } from "../words.ts";
import type { Parent } from "./basics.tsx";
import { Icon } from "./icon.tsx";

export function Side(props: Parent & { label: string; value: Values; part?: "before" | "after" }): JSX.Element {
  const text = valueText(props.value);
  return (
    <div class={`side ${props.part ?? ""}`}>
      <p class="eyebrow">{props.label}</p>
      <p class={text.length > 40 ? "value long" : "value"}>{text}</p>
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
  const long = diff.changes.length > 4;
  if (long) {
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
          {(line.before !== null || line.after !== null) && (
            <Versus before={line.before !== null && <Side label="Now" value={line.before} part="before" />}>
              {line.after === null ? (
                <Side label="After" value={WITHOUT_VALUE[line.op] ?? "See below"} part="after" />
              ) : (
                <Side label={line.before === null ? "New" : "After"} value={line.after} part="after" />
              )}
            </Versus>
          )}
          <p class="muted">{line.sentence}</p>
        </div>
      ))}
    </>
  );
}

const WITHOUT_VALUE: Partial<Record<string, string>> = {
  end: "No longer applies",
  retract: "Marked as wrong",
  erase: "Erased for good",
};
