/** One rule or record: what it says, where it came from, how long it lasts, and what rests on it. */

import type { JSX } from "preact";
import { Await, Callout, Heading, Meta, Section, StatusBadge } from "../parts/basics.tsx";
import { CitationView } from "../parts/citation.tsx";
import { Side } from "../parts/diff.tsx";
import { MayHaveChanged } from "../parts/later.tsx";
import { RecordRow, RecordsById } from "../parts/records.tsx";
import { TimelineView } from "../parts/timeline.tsx";
import { useRead } from "../state.ts";
import type { Change, Inspection, Stored } from "../wire.ts";
import {
  ago,
  area,
  CHANGES,
  conditions,
  count,
  day,
  KINDS,
  names,
  ORIGINS,
  ownWords,
  period,
  REASONS,
  RULE_KINDS,
  sentence,
  title,
  valueText,
  who,
} from "../words.ts";
import { RecordActions } from "./record-actions.tsx";

export function RecordScreen({ id = "" }: { id?: string }): JSX.Element {
  const loaded = useRead((call) => call("inspect", { id }), id);
  return (
    <>
      {loaded.failure && <Heading title="This cannot be shown" />}
      <Await loaded={loaded}>{(found) => <Found found={found} />}</Await>
    </>
  );
}

function Found({ found }: { found: Inspection }): JSX.Element {
  const { record, reasons, evidence } = found;
  const { subject, attribute } = record;
  const related: [string, string[]][] = [
    ["What disagrees with it", found.conflicts],
    ["What replaced it", found.superseded_by ? [found.superseded_by] : []],
    ["What rests on it", found.dependents],
  ];
  return (
    <>
      <Heading title={subject ? title(record) : KINDS[record.kind]}>
        {[subject && KINDS[record.kind], area(record.scope), conditions(record.when)].filter(Boolean).join(" · ")}
      </Heading>
      <div class="card">
        <div class="topline">
          <StatusBadge {...found} />
        </div>
        <Side label="It says" value={record.value ?? record.text}>
          {record.quote && <Meta parts={[`Drawn from the words “${record.quote}”`]} />}
        </Side>
        {reasons.length > 0 && <Callout tone="info">{reasons.map((why) => sentence(REASONS[why])).join(" ")}</Callout>}
        <CitationView record={record} citation={found.citation} />
        <MayHaveChanged id={record.id} changedBy={found.changed_by} />
        <Particulars found={found} />
        <RecordActions found={found} />
      </div>
      {subject && attribute && record.kind === "fact" ? (
        <KeyHistory record={record} subject={subject} attribute={attribute} />
      ) : (
        <Changes changes={found.changes} />
      )}
      {evidence.length > 0 && (
        <Section title="Evidence">
          <ul class="rows">
            {evidence.map((source) => (
              <RecordRow key={source.id} record={source} />
            ))}
          </ul>
        </Section>
      )}
      {related.map(
        ([name, ids]) =>
          ids.length > 0 && (
            <Section key={name} title={name}>
              <RecordsById ids={ids} />
            </Section>
          ),
      )}
    </>
  );
}

function Particulars({ found }: { found: Inspection }): JSX.Element {
  const { record, approved_by, approved_until, stale_at, expires_at, used_in } = found;
  const isRule = RULE_KINDS.includes(record.kind);
  const lastUse = used_in
    .map(({ at }) => at)
    .sort()
    .at(-1);
  const until = approved_until && `until ${day(approved_until)}`;
  const facts = {
    "In words": ownWords(record),
    Applies: period(record),
    "Where from": record.corrects
      ? `Corrected by ${who(record.writer)}, ${day(record.recorded_at)}`
      : `${ORIGINS[record.origin]} by ${who(record.writer)}, ${day(record.stated_at)}`,
    Source: record.source && who(record.source),
    "Approved by": approved_by && [who(approved_by), until, conditions(found.approved_when)].filter(Boolean).join(", "),
    Reviewed: isRule && found.standing === "reported" && "Not yet: only an agent reported it",
    Owner: names(found.owners.map(who)) || "Anyone",
    "Last confirmed": isRule && found.last_confirmed_at && `${day(found.last_confirmed_at)} (${ago(found.age_days)})`,
    "Check due": stale_at && day(stale_at),
    "Kept until": expires_at ? day(expires_at) : "Someone erases it",
    "Protected because": record.protected,
    Sensitive: record.sensitive && "Only an agent that is cleared for it is told",
    "Used in": lastUse ? `${count(used_in.length, "logged answer")}, last on ${day(lastUse)}` : "No logged answer",
  };
  return (
    <dl>
      {Object.entries(facts).map(
        ([name, text]) =>
          text && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{text}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function KeyHistory({ record, ...key }: { record: Stored; subject: string; attribute: string }): JSX.Element {
  // Any one situation that the record applies in will show its timeline.
  const situation = Object.entries(record.when ?? {}).map(([name, values]) => [name, [values].flat()[0]]);
  const args = { ...key, scope: record.scope, context: Object.fromEntries(situation) };
  const loaded = useRead((call) => call("history", args), args);
  return (
    <Await loaded={loaded}>
      {(timeline) => (
        <>
          {timeline.periods.some(({ candidates }) => candidates.length > 0) && (
            <Section title="When it held">
              <TimelineView timeline={timeline} />
            </Section>
          )}
          <Changes changes={timeline.changes} />
        </>
      )}
    </Await>
  );
}

const CHANGES_SHOWN = 30;

function Changes({ changes }: { changes: Change[] }): JSX.Element {
  const earlier = changes.length - CHANGES_SHOWN;
  return (
    <Section title="When we learnt it">
      <ol class="log">
        {changes
          .slice(-CHANGES_SHOWN)
          .toReversed()
          .map((change) => (
            <li key={change}>
              <span class="muted">{day(change.recorded_at)}</span>
              <span>
                {CHANGES[change.type]} by {who(change.actor)}
                {change.value !== null && <strong>: {valueText(change.value)}</strong>}
                {change.reason && <Meta parts={[`“${change.reason}”`]} />}
              </span>
            </li>
          ))}
      </ol>
      {earlier > 0 && <p class="muted">And {count(earlier, "earlier step")}.</p>}
    </Section>
  );
}
