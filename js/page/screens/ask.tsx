/** Ask a question: see what the agent would be given, and why anything else was left out. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Reason, WarningCode } from "../../src/generated/types.ts";
import { Await, Badge, Callout, Heading, Meta, Section, StatusBadge } from "../parts/basics.tsx";
import { Field, Search, submitting } from "../parts/forms.tsx";
import { inspectAll, RecordRow } from "../parts/records.tsx";
import { useRead } from "../state.ts";
import type { Args, Bundle, Call, Stored } from "../wire.ts";
import { REASONS, sentence } from "../words.ts";
import { AreaField } from "./change-forms.tsx";

type Asked = Args<"recall">;

const WARNINGS: Record<WarningCode, string> = {
  stale: "Some of this has not been confirmed lately. The agent is told to check it first.",
  conflict: "Sources disagree on some of this. The agent is shown every side.",
  challenged: "Some of this is in question. The agent is told so.",
  context_unknown: "Some rules apply only in certain situations.",
  nothing_found: "Nothing that is remembered bears on this question. The agent is told so.",
  preferences_cut: "Some preferences did not fit, and were left out.",
  prediction_missed: "An earlier decision like this did not turn out as expected.",
  unwritten_work: "Work has been done since the rules were last updated, so they may be behind.",
  degraded: "Search by meaning is not available just now, so only the words were matched.",
};

export function Ask(): JSX.Element {
  const [asked, setAsked] = useState<Asked>();
  const submit = submitting(({ query, scope }) => setAsked({ query, scopes: scope ? [scope] : undefined }));
  return (
    <>
      <Heading title="Ask">See what the agent would be told for a question. Asking changes nothing.</Heading>
      <form class="card ask" onSubmit={submit}>
        <Field label="Your question" name="query" placeholder="When do we deliver?" required />
        <AreaField />
        <button type="submit" class="primary">
          Show me
        </button>
      </form>
      {asked && <Answer key={JSON.stringify(asked)} asked={asked} />}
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
            <Given title="What it knows" records={bundle.evidence} />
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
      ? (await call("list", { contains: words, newest_first: true, limit: 8 })).records
      : (
          await inspectAll(
            call,
            misses.slice(0, 8).map(({ id }) => id),
          )
        ).map(({ record }) => record);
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
