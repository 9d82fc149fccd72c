/** The rules that nobody has confirmed for a while, as one question. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Badge, Meta, Pager } from "../parts/basics.tsx";
import { Act } from "../parts/forms.tsx";
import { changeLink, recordLink } from "../state.ts";
import type { Call, InboxItem } from "../wire.ts";
import { ago, area, conditions, count, names, title, valueText, who } from "../words.ts";
import { latest } from "./question.tsx";

const ROWS_SHOWN = 25;
/** As many as can be confirmed in one request of the size that the servers take. The rest come up afterwards. */
const MOST_RULES = 2000;

interface Due {
  items: InboxItem[];
  total: number;
}

export function readAgeing(call: Call): Promise<Due> {
  return call("inbox", { types: ["revalidate"], limit: MOST_RULES });
}

/** A tick holds for the version that was ticked, so a rule that changed meanwhile comes back unticked. */
const tick = (item: InboxItem): string => `${item.version} ${latest(item)}`;

export function Ageing({ items, total }: Due): JSX.Element {
  const [ticks, setTicks] = useState(new Set<string>());
  const [wantedPage, setPage] = useState(1);
  const pages = Math.ceil(items.length / ROWS_SHOWN);
  const page = Math.min(wantedPage, pages);
  const mine = items.filter((item) => item.actionable);
  const chosen = mine.filter((item) => ticks.has(tick(item)));
  const all = chosen.length === mine.length;
  const toggle = (item: InboxItem) => {
    const next = new Set(ticks);
    if (!next.delete(tick(item))) next.add(tick(item));
    setTicks(next);
  };
  const confirm = async (call: Call) => {
    // A rule with several values has a line for each.
    const calls = chosen.flatMap(({ diff, version }) =>
      diff.changes.map(({ id }) => ({ op: "confirm", args: { id, if_position: version } })),
    );
    await call("batch", { calls });
    return `${count(chosen.length, "rule")} confirmed as still true.`;
  };
  const areas = names([...new Set(items.map(({ scope }) => area(scope)))]);

  return (
    <section class="card" aria-label="Are these still true?">
      <div class="topline">
        <Badge look={["Due for a check", "clock", "plain"]} />
      </div>
      <h2>Are these still true?</h2>
      <p class="muted">
        Nobody has confirmed {count(total, "rule")} in {areas} for a while. Tick the ones that still hold.
        {total > items.length && ` These are the first ${items.length.toLocaleString("en")}.`}
      </p>
      <ul class="rows">
        {items.slice((page - 1) * ROWS_SHOWN, page * ROWS_SHOWN).map((item) => (
          <Row key={latest(item)} item={item} ticked={ticks.has(tick(item))} toggle={() => toggle(item)} />
        ))}
      </ul>
      <Pager
        page={page}
        back={page > 1 ? () => setPage(page - 1) : undefined}
        forward={page < pages ? () => setPage(page + 1) : undefined}
      />
      {mine.length > 0 && (
        <div class="actions">
          <button type="button" onClick={() => setTicks(new Set(all ? [] : mine.map(tick)))}>
            {all ? "Untick all" : "Tick all"}
          </button>
          {chosen.length > 0 && <Act tone="primary" label={`Confirm ${count(chosen.length, "rule")}`} act={confirm} />}
        </div>
      )}
    </section>
  );
}

function Row({ item, ticked, toggle }: { item: InboxItem; ticked: boolean; toggle(): void }): JSX.Element {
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
