/** One question of the inbox, with what is needed to answer it. Every answer names the version that was shown. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Others } from "../../src/generated/types.ts";
import { tomorrow } from "../clock.ts";
import { fromNow, outcome, timelineText } from "../outcome.ts";
import { Await, Badge, Callout, type Look, Meta } from "../parts/basics.tsx";
import { DiffView, Side, Versus } from "../parts/diff.tsx";
import { Act, AskFirst, Choice, ContentField, editedRecord, Field, WordingField } from "../parts/forms.tsx";
import { RecordsById } from "../parts/records.tsx";
import { changeLink, useRead } from "../state.ts";
import type { Args, Call, Candidate, DiffLine, InboxItem, Stored } from "../wire.ts";
import { ago, area, conditions, day, KINDS, names, ownWords, period, title, valueText, who } from "../words.ts";

export const latest = ({ ids }: { ids: string[] }): string => ids.at(-1) ?? "";

interface Props {
  item: InboxItem;
}

export function Question({ item }: Props): JSX.Element {
  const [firstSeen] = useState(item.version);
  const [showEvidence, setShowEvidence] = useState(false);
  const { look, question, Body } = frame(item);
  return (
    <article class="card" aria-label={question}>
      <div class="topline">
        <Badge look={look} />
        <Meta parts={[area(item.scope), conditions(item.when), day(item.updated_at)]} />
      </div>
      <h2>{question}</h2>
      {item.version !== firstSeen && <Callout tone="warn">This has changed since you first saw it.</Callout>}
      <Body item={item} />
      {!item.actionable && (
        <Callout tone="info">Only {names(item.owners.map(who), "disjunction") || "a person"} can answer this.</Callout>
      )}
      <details onToggle={(event) => setShowEvidence(event.currentTarget.open)}>
        <summary>Where this comes from</summary>
        {showEvidence && <RecordsById ids={[...new Set([...item.evidence, ...item.ids.toReversed()])]} />}
      </details>
    </article>
  );
}

function frame(item: InboxItem): { look: Look; question: string; Body: (props: Props) => JSX.Element } {
  const about = (question: string, otherwise: string) => (item.subject ? `${title(item)}. ${question}` : otherwise);
  if (item.type === "conflict") {
    return {
      look: ["Sources disagree", "fork", "bad"],
      question: about("Which is right?", "Which is right?"),
      Body: Conflict,
    };
  }
  if (item.type === "support_changed") {
    return { look: ["Its source changed", "alert", "warn"], question: "Does this still hold?", Body: Shaken };
  }
  if (item.kind === "draft") {
    return { look: ["Drafted change", "pen", "info"], question: "Should this change be made?", Body: Draft };
  }
  if (item.candidates.some((candidate) => candidate.standing)) {
    return {
      look: ["May have changed", "question", "warn"],
      question: about("Has it changed?", "Has this changed?"),
      Body: Proposal,
    };
  }
  const look: Look = [`Suggested ${KINDS[item.kind].toLowerCase()}`, "pen", "info"];
  return { look, question: about("Is this right?", "Should the agent rely on this?"), Body: Proposal };
}

/** How often a value was seen, where, and how lately. */
function Sightings({ candidate }: { candidate: Candidate }): JSX.Element {
  const { observations, sources, age_days, standing } = candidate;
  const from = names(sources.map(who));
  const times = ["once", "twice"][observations - 1] ?? `${observations.toLocaleString("en")} times`;
  const seen = `Seen ${times}${age_days === null ? "" : `, ${observations > 1 ? "last " : ""}${ago(age_days)}`}`;
  return <Meta parts={standing ? [`From ${from}`, `last confirmed ${ago(age_days)}`] : [seen, `from ${from}`]} />;
}

function Proposal({ item }: Props): JSX.Element {
  const proposed = item.candidates.filter((candidate) => !candidate.standing);
  return (
    <>
      {proposed.length === 0 && <Offer key={latest(item)} item={item} />}
      {proposed.map((candidate) => (
        <Offer key={latest(candidate)} item={item} candidate={candidate} />
      ))}
    </>
  );
}

/** One record that could be approved. It is read whole, since its words and dates take effect with its value. */
function Offer({ item, candidate }: Props & { candidate?: Candidate }): JSX.Element {
  const id = latest(candidate ?? item);
  const read = async (call: Call) => {
    const tried = item.actionable ? call("approve", { id, replace_declared: true, dry_run: true }) : undefined;
    // An approval that cannot be tried out will say why when it is made.
    const [{ record }, changed] = await Promise.all([call("inspect", { id }), tried?.catch(() => undefined)]);
    return { record, lines: changed?.diff?.changes ?? [] };
  };
  const loaded = useRead(read, [id, item.version]);
  const standing = item.candidates.filter((other) => other.standing);
  const was = standing[0] ? standing.map(({ value }) => value) : (item.diff.changes[0]?.before ?? null);
  const before = was !== null && (
    <Side label="The rule says" value={was} part="before">
      {standing[0] && <Sightings candidate={standing[0]} />}
    </Side>
  );
  const label = ({ many }: Stored) => (many ? "To add as well" : standing[0] ? "What was seen" : "Suggested");
  return (
    <Await loaded={loaded}>
      {({ record, lines }) => (
        <div class="stack">
          <Versus before={before}>
            <Side label={label(record)} value={record.value ?? record.text} part="after">
              {ownWords(record) && <p>“{ownWords(record)}”</p>}
              {period(record) && <p class="strong">{period(record)}</p>}
              {candidate && <Sightings candidate={candidate} />}
            </Side>
          </Versus>
          {lines.map((line) => (
            <IfApproved key={line} line={line} offered={record} />
          ))}
          <Verdict item={item} id={id} content={record} />
        </div>
      )}
    </Await>
  );
}

/** What approval would lead to, where that is anything other than the offered value from now on. */
function IfApproved({ line, offered }: { line: DiffLine; offered: Stored }): JSX.Element | null {
  const [first, ...later] = fromNow(line.timeline_after);
  const isOffered = first?.status === "current" && valueText(first.values) === valueText(offered.value ?? offered.text);
  if (line.timeline_after.length === 0 || (isOffered && later.length === 0)) return null;
  const takesEffect = timelineText(line.timeline_before) !== timelineText(line.timeline_after);
  return (
    <Callout tone={takesEffect ? "info" : "warn"}>
      {takesEffect ? "If you approve, the rule is" : "Approving will not change the rule, which stays"}{" "}
      {timelineText(line.timeline_after)}.
    </Callout>
  );
}

function Draft({ item }: Props): JSX.Element {
  return (
    <>
      {item.text !== item.diff.sentence && <blockquote>{item.text}</blockquote>}
      <DiffView diff={item.diff} />
      <Verdict item={item} id={latest(item)} />
    </>
  );
}

/** The four answers to a proposal. A draft has no `content`: it is taken whole or not at all. */
function Verdict({ item, id, content }: Props & { id: string; content?: Stored }): JSX.Element | null {
  if (!item.actionable) return null;
  const { version } = item;
  const approve = async (call: Call, terms: Partial<Args<"approve">> = {}) => {
    return outcome("Approved.", await call("approve", { id, version, replace_declared: true, ...terms }));
  };
  return (
    <div class="actions">
      {!item.diff.problem && <Act tone="primary" label="Approve" act={approve} />}
      {content && (
        <>
          <AskFirst
            label="Edit first"
            title="Edit, then approve"
            confirm="Approve with my edit"
            act={(call, answers) => approve(call, { changes: editedRecord(content, answers) })}
          >
            <ContentField label="What it should say" content={content} />
            <WordingField record={content} />
          </AskFirst>
          <AskFirst
            label="Approve until…"
            title="Approve for a while"
            confirm="Approve until then"
            act={(call, { until }) => approve(call, { expires_at: until })}
          >
            <Field
              label="Stops applying on"
              name="until"
              type="date"
              min={tomorrow()}
              hint="From that day, things go back to how they were."
              required
            />
          </AskFirst>
        </>
      )}
      <AskFirst
        label="Reject"
        title="Reject this?"
        confirm="Reject it"
        act={async (call, { reason }) => {
          await call("reject", { id, version, reason });
          return "Rejected. Things stay as they were.";
        }}
      >
        <Field label="Why? (optional)" name="reason" hint="Kept with it, for whoever looks later." />
      </AskFirst>
    </div>
  );
}

function Conflict({ item }: Props): JSX.Element {
  if (item.candidates.length === 0) return <RecordsById ids={item.ids} />;
  const rivals = (chosen: Candidate) =>
    names(item.candidates.filter((other) => other !== chosen).map(({ value }) => `“${valueText(value)}”`));
  return (
    <>
      <p class="muted">Until someone chooses, the agent is told that this is in dispute.</p>
      <Versus>
        {item.candidates.map((candidate, index) => (
          <Side
            key={latest(candidate)}
            label={index === 0 ? "One source says" : "Another says"}
            value={candidate.value}
          >
            <Sightings candidate={candidate} />
            {item.actionable && (
              <AskFirst
                label="This one is right"
                title={`Go with “${valueText(candidate.value)}”?`}
                confirm="Settle it"
                act={async (call, { others, reason }) => {
                  const id = latest(candidate);
                  await call("resolve", { id, others: others as Others, reason, if_position: item.version });
                  return `Settled. The agent will rely on “${valueText(candidate.value)}”.`;
                }}
              >
                <Choice
                  legend={`What about ${rivals(candidate)}?`}
                  name="others"
                  options={{ outdated: "It was true once, but is out of date", wrong: "It was never true" }}
                />
                <Field label="How do you know? (optional)" name="reason" />
              </AskFirst>
            )}
          </Side>
        ))}
      </Versus>
      <div class="actions">
        <a class="button" href={changeLink(latest(item))}>
          {item.candidates.length > 2 ? "None of these is right" : "Neither is right"}
        </a>
      </div>
    </>
  );
}

/** A record whose support has changed. */
function Shaken({ item }: Props): JSX.Element {
  const id = latest(item);
  const keep = async (call: Call) => {
    await call("approve", { id, version: item.version });
    return "Kept. The agent will go on relying on it.";
  };
  const withdraw = async (call: Call) => {
    await call("retract", { id, if_position: item.version });
    return "Marked as wrong. The agent will not rely on it.";
  };
  return (
    <>
      <p class="muted">Something that it was drawn from has been changed or removed.</p>
      <Side label={KINDS[item.kind]} value={item.text} />
      {item.actionable && (
        <div class="actions">
          <Act tone="primary" label="It still holds" act={keep} />
          <AskFirst label="It is wrong" title="Mark it as wrong?" confirm="Mark as wrong" act={withdraw}>
            <p>The agent will stop relying on it. It stays in the history.</p>
          </AskFirst>
        </div>
      )}
    </>
  );
}
