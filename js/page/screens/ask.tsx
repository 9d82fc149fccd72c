/** Ask a question: see what the agent would be given, and why anything else was left out. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Reason, WarningCode } from "../../src/generated/types.ts";
import { AreaField } from "../parts/areas.tsx";
import { Await, Badge, Callout, Heading, Meta, Section, StatusBadge } from "../parts/basics.tsx";
import { CitationView } from "../parts/citation.tsx";
import { Field, Search, submitting } from "../parts/forms.tsx";
import { MayHaveChanged } from "../parts/later.tsx";
import { listAll, RecordRow } from "../parts/records.tsx";
import { useRead, useShared } from "../state.ts";
import type { Args, Bundle, Call, Stored } from "../wire.ts";
import { REASONS, sentence } from "../words.ts";

type Asked = Args<"recall">;

const WARNINGS: Record<WarningCode, string> = {
  stale: "Some of this has not been confirmed lately. The agent is told to check it first.",
  citation_broken: "Some of this cites words that are no longer in their source. The agent is told so.",
  wrong_clock: "Some of what is stored is dated in the future, so a clock may be wrong.",
  conflict: "Sources disagree on some of this. The agent is shown every side.",
  challenged: "Some of this is in question. The agent is told so.",
  may_have_changed: "Something said later may have changed an instruction. The agent is told so.",
  context_unknown: "Some rules apply only in certain situations. Describe one above to see them.",
  nothing_found: "Nothing that is remembered bears on this question. The agent is told so.",
  preferences_cut: "Some preferences did not fit, and were left out.",
  prediction_missed: "An earlier decision like this did not turn out as expected.",
  unwritten_work: "Work has been done since the rules were last updated, so they may be behind.",
  degraded: "Search by meaning is not available just now, so only the words were matched.",
};

/** Each time that the question is asked, it gets a new answer. */
interface Asking {
  args: Asked;
  round: number;
}

/** With more areas than this, their instructions together would not be anything that one agent is told. */
const MOST_AREAS = 100;

/** Reads "region: north, tier: 2". */
function situation(text: string): Asked["context"] {
  const pairs = text.split(",").flatMap((pair) => {
    const [, name, value = ""] = /^\s*(.+?)\s*(?:[:=]| is )\s*(.+?)\s*$/.exec(pair) ?? [];
    const isNumber = String(Number(value)) === value;
    const flag = { yes: true, true: true, no: false, false: false }[value.toLowerCase()];
    return name ? [[name, isNumber ? Number(value) : typeof flag === "boolean" ? flag : value]] : [];
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

export function Ask(): JSX.Element {
  const { areas } = useShared().viewer;
  const [asking, setAsking] = useState<Asking>();
  const [isUnread, setUnread] = useState(false);
  const everyArea = areas.length <= MOST_AREAS ? areas.map(({ scope }) => scope) : undefined;
  const submit = submitting(({ query, scope, context = "", budget }) => {
    const scopes = scope ? [scope] : everyArea;
    const args = { query, scopes, context: situation(context), budget: budget ? Number(budget) : undefined };
    setUnread(context !== "" && !args.context);
    setAsking({ args, round: (asking?.round ?? 0) + 1 });
  });
  return (
    <>
      <Heading title="Ask">See what the agent would be told for a question. Asking changes nothing.</Heading>
      <form class="card" onSubmit={submit}>
        <Field label="Your question" name="query" placeholder="When do we deliver?" required />
        <div class="columns">
          <AreaField none="All areas" />
          <Field label="Situation (optional)" name="context" placeholder="region: north, customer: school" />
          <Field
            label="Room for the answer"
            name="budget"
            type="number"
            min="1"
            placeholder="2000"
            hint="In tokens. Four make about three words."
          />
        </div>
        <div class="actions">
          <button type="submit" class="primary">
            Show me
          </button>
        </div>
      </form>
      {isUnread && <Callout tone="warn">The situation was left out. Write it like “region: north”.</Callout>}
      {asking && !asking.args.scopes && (
        <Callout tone="info">There are many areas. Choose one to see its instructions too.</Callout>
      )}
      {asking && <Answer key={asking.round} asked={asking.args} />}
    </>
  );
}

function Answer({ asked }: { asked: Asked }): JSX.Element {
  const loaded = useRead((call) => call("recall", asked), asked);
  return (
    <Await loaded={loaded}>
      {(bundle) => (
        <>
          <Section title="What the agent would be told">
            {[...new Set(bundle.warnings.map(({ code }) => code))].map((code) => (
              <Callout key={code} tone="warn">
                {WARNINGS[code]}
              </Callout>
            ))}
            <Given title="Instructions to follow" records={bundle.directives} />
            <Given title="About the user" records={bundle.profile} />
            <Given title="What it knows" records={bundle.evidence} />
            <Given title="What is coming" records={bundle.upcoming} />
            <details>
              <summary>The exact words</summary>
              <pre>{bundle.text}</pre>
            </details>
          </Section>
          <LeftOut asked={asked} misses={bundle.left_out} />
        </>
      )}
    </Await>
  );
}

function Given({ title, records }: { title: string; records: Bundle["directives" | "evidence"] }): JSX.Element | null {
  if (records.length === 0) return null;
  return (
    <div>
      <h3 class="eyebrow">{title}</h3>
      <ul class="rows">
        {records.map((record) => (
          <RecordRow key={record.id} record={record} aside={<StatusBadge status={record.status} />}>
            {"changed_by" in record && <MayHaveChanged id={record.id} changedBy={record.changed_by} />}
            {"citation" in record && <CitationView record={record} citation={record.citation} />}
            {record.sensitive && <Meta parts={["Sensitive: only an agent that is cleared for it is told"]} />}
          </RecordRow>
        ))}
      </ul>
    </div>
  );
}

interface Explained {
  record: Stored;
  included: boolean;
  reasons: Reason[];
}

/** The closest misses, or else whatever the owner searches for. */
function LeftOut({ asked, misses }: { asked: Asked; misses: Bundle["left_out"] }): JSX.Element {
  const [words, setWords] = useState("");
  const explain = async (call: Call): Promise<Explained[]> => {
    const records = words
      ? (await call("list", { search: words, newest_first: true, limit: 8 })).records
      : await listAll(
          call,
          misses.slice(0, 8).map(({ id }) => id),
        );
    return Promise.all(
      records.map(async (record) => ({ record, ...(await call("why", { ...asked, id: record.id })) })),
    );
  };
  const loaded = useRead(explain, [words, misses]);
  return (
    <Section title="What was left out, and why">
      <Search label="Look for something else" onSearch={setWords} />
      <Await loaded={loaded}>
        {(all) => (
          <ul class="rows">
            {all.map(({ record, included, reasons }) => (
              <RecordRow
                key={record.id}
                record={record}
                aside={<Badge look={included ? ["Included", "check", "good"] : ["Left out", "dash", "plain"]} />}
              >
                <p>{reasons.map((reason) => sentence(REASONS[reason])).join(" ")}</p>
              </RecordRow>
            ))}
            {all.length === 0 && <li class="muted">{words ? "Nothing matches." : "Nothing else came close."}</li>}
          </ul>
        )}
      </Await>
    </Section>
  );
}
