/** The first screen: what is waiting for a person, as plain questions. */

import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Await, Badge, Empty, Heading, Meta, Pager } from "../parts/basics.tsx";
import { Act } from "../parts/forms.tsx";
import { changeLink, recordLink, usePaged, useShared } from "../state.ts";
import type { Call, InboxItem } from "../wire.ts";
import { ago, area, conditions, count, names, title, valueText, who } from "../words.ts";
import { latest, Question } from "./question.tsx";

export function Inbox(): JSX.Element {
  const { announce } = useShared();
  const inbox = usePaged((call, cursor) => call("inbox", { cursor, limit: 50 }), []);
  const { data } = inbox;
  // An answered question leaves the page and takes the focus with it, so the keyboard starts again from the top.
  useLayoutEffect(() => {
    if (data?.items.length === 0) inbox.back?.();
    if (document.activeElement === document.body) document.querySelector("main")?.focus({ preventScroll: true });
  }, [data]);

  return (
    <>
      <Heading title="Inbox">
        {data?.total ? `${count(data.total, "question")} waiting. Your answers decide what the agent relies on.` : ""}
      </Heading>
      <Await loaded={inbox}>
        {({ items }) => {
          const ageing = items.filter((item) => item.type === "revalidate");
          const questions = items.filter((item) => item.type !== "revalidate");
          return (
            <>
              {items.length === 0 && (
                <Empty icon="check" title="Nothing needs you">
                  When the agent notices a change, or a rule is due for a check, you will be asked here.{" "}
                  <button type="button" class="link" onClick={() => announce("The inbox is up to date.")}>
                    Look again
                  </button>
                </Empty>
              )}
              {questions.map((item) => (
                <Question key={identity(item)} item={item} />
              ))}
              {ageing.length > 0 && <Ageing items={ageing} />}
            </>
          );
        }}
      </Await>
      <Pager {...inbox} />
    </>
  );
}

/** Stays the same while an item gains observations. */
function identity({ scope, subject, attribute, when, ids, kind }: InboxItem): string {
  return JSON.stringify(subject && kind !== "draft" ? [scope, subject, attribute, when, kind] : ids[0]);
}

/** A tick holds for the version that was ticked, so a rule that changed meanwhile comes back unticked. */
const tick = (item: InboxItem): string => `${item.version} ${latest(item)}`;

/** The rules that nobody has confirmed for a while, to be confirmed together. */
function Ageing({ items }: { items: InboxItem[] }): JSX.Element {
  const [ticks, setTicks] = useState<string[]>([]);
  const mine = items.filter((item) => item.actionable);
  const chosen = mine.filter((item) => ticks.includes(tick(item)));
  const all = chosen.length === mine.length;
  const toggle = (key: string) => setTicks(ticks.includes(key) ? ticks.filter((it) => it !== key) : [...ticks, key]);
  const confirm = async (call: Call) => {
    const calls = chosen.map((item) => ({ op: "confirm", args: { id: latest(item), if_position: item.version } }));
    await call("batch", { calls });
    return `${count(chosen.length, "rule")} confirmed as still true.`;
  };

  return (
    <section class="card" aria-label="Are these still true?">
      <div class="topline">
        <Badge look={["Due for a check", "clock", "plain"]} />
      </div>
      <h2>Are these still true?</h2>
      <p class="muted">Nobody has confirmed them for a while. Tick the ones that still hold.</p>
      <ul class="rows">
        {items.map((item) => (
          <AgeingRow key={latest(item)} item={item} ticked={chosen.includes(item)} toggle={() => toggle(tick(item))} />
        ))}
      </ul>
      {mine.length > 0 && (
        <div class="actions">
          <button type="button" onClick={() => setTicks(all ? [] : mine.map(tick))}>
            {all ? "Untick all" : "Tick all"}
          </button>
          {chosen.length > 0 && <Act tone="primary" label={`Confirm ${count(chosen.length, "rule")}`} act={confirm} />}
        </div>
      )}
    </section>
  );
}

function AgeingRow({ item, ticked, toggle }: { item: InboxItem; ticked: boolean; toggle(): void }): JSX.Element {
  const standing = item.candidates.filter((candidate) => candidate.standing);
  const age = standing[0] && `Last confirmed ${ago(standing[0].age_days)}`;
  const others = !item.actionable && item.owners.length > 0 && `For ${names(item.owners.map(who), "disjunction")}`;
  return (
    <li>
      <div>
        <label class="option">
          <input type="checkbox" checked={ticked} disabled={!item.actionable} onChange={toggle} />
          <span>
            {title(item)}
            {standing.length > 0 && " is "}
            <strong>{valueText(standing.map(({ value }) => value))}</strong>
          </span>
        </label>
        <div class="indented">
          <Meta parts={[age, area(item.scope), conditions(item.when), others]} />
        </div>
      </div>
      <span class="links">
        <a href={changeLink(latest(item))} aria-label={`It changed: ${title(item)}`}>
          It changed
        </a>
        <a href={recordLink(latest(item))} aria-label={`Details: ${title(item)}`}>
          Details
        </a>
      </span>
    </li>
  );
}
