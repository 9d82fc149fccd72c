/** The forms that describe a change without a model. Each gives an edit, which the engine turns into writes. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { today, tomorrow } from "../clock.ts";
import { AreaField } from "../parts/areas.tsx";
import { Await, Meta, type Parent, Problem, Section } from "../parts/basics.tsx";
import { Side } from "../parts/diff.tsx";
import { type Answers, Choice, ContentField, editedContent, Field, Search, submitting } from "../parts/forms.tsx";
import { changeLink, useAction, useAddressed, useRead } from "../state.ts";
import type { Call, Drafted, Edit, Inspection, Listed, Stored } from "../wire.ts";
import { area, conditions, ownWords, period, RULE_KINDS, saying, title } from "../words.ts";
import { distinct, IN_USE } from "./rules.tsx";

/** Some edits and what they would do. Nothing is stored yet. */
export interface Preview extends Drafted {
  edits: Edit[];
  reason?: string;
}

export interface OnPreview {
  onPreview(preview: Preview): void;
}

export async function preview(call: Call, edits: Edit[], reason?: string): Promise<Preview> {
  return { ...(await call("propose", { calls: [], edits, reason, dry_run: true })), edits, reason };
}

function RuleLinks({ rules }: { rules: Listed[] }): JSX.Element {
  return (
    <ul class="rows">
      {rules.map((rule) => (
        <li key={rule.id}>
          <a class="clamped" href={changeLink(rule.id)}>
            {saying(rule)}
          </a>
          <Meta parts={[area(rule.scope), conditions(rule.when), period(rule)]} />
        </li>
      ))}
    </ul>
  );
}

export function FindRule(): JSX.Element {
  const [words, setWords] = useAddressed("search");
  const filters = { kinds: RULE_KINDS, statuses: IN_USE, include_upcoming: true, newest_first: true, limit: 30 };
  const loaded = useRead((call) => call("list", { ...filters, search: words || undefined }), words);
  return (
    <Section title="Pick the rule that changed">
      <Search label="Search the rules" initial={words} onSearch={setWords} />
      <Await loaded={loaded}>
        {({ records }) =>
          records.length === 0 ? (
            <p class="muted">No rule was found. You can add one below.</p>
          ) : (
            <RuleLinks rules={distinct(records).slice(0, 5)} />
          )
        }
      </Await>
    </Section>
  );
}

/** What can have happened to a rule, by the edit that says so. */
function ways({ record, reasons, approved_until }: Inspection): Partial<Record<Edit["action"], string>> {
  const end = "It no longer applies";
  if (record.temporary || (approved_until && record.subject)) {
    const cancel = reasons.includes("not_yet_valid") ? "Call this off" : "It is back to normal";
    return { pause: "It is different for a while", cancel, end };
  }
  if (reasons.includes("not_yet_valid")) {
    return { change: "The coming change is different", cancel: "Call this change off", end };
  }
  // An exception stands above the other values of its key, so a rule without one cannot have it.
  return { change: "It is different now", ...(record.subject && { pause: "It is different for a while" }), end };
}

export function ChangeRule({ found, onPreview }: OnPreview & { found: Inspection }): JSX.Element {
  const { record: rule } = found;
  const options = ways(found);
  const [chosen, choose] = useState(Object.keys(options)[0]);
  const action = chosen as Edit["action"];
  const hasContent = action === "change" || action === "pause";
  const isComing = found.reasons.includes("not_yet_valid");
  const wording = ownWords(rule);
  const edit = (answers: Answers): Edit => ({
    action,
    id: rule.id,
    ...(hasContent && editedContent(rule, answers)),
    // Wording that is left alone follows the new value.
    ...(hasContent && wording && answers.wording !== wording.trim() && { text: answers.wording ?? "" }),
    valid_from: answers.from,
    valid_to: answers.until,
  });
  const isPause = !options.change;
  const until = isPause ? (rule.valid_to ?? found.approved_until)?.slice(0, 10) : undefined;
  return (
    <Section title={rule.subject ? title(rule) : "Change this rule"}>
      <Side label={isComing ? "The rule will say" : "The rule says"} value={rule.value ?? rule.text} part="before">
        <Meta parts={[area(rule.scope), conditions(rule.when), period(rule)]} />
      </Side>
      <OtherValues rule={rule} />
      <EditForm edit={edit} onPreview={onPreview}>
        <Choice legend="What happened?" name="way" options={options} onChoose={choose} />
        {hasContent && <ContentField label="What it should say" content={rule} />}
        {hasContent && wording && (
          <Field label="In words" name="wording" type="lines" initial={wording} hint="The agent reads these too." />
        )}
        <div class="columns">
          {hasContent && (
            <Field
              label="From"
              name="from"
              type="date"
              initial={isComing ? rule.valid_from?.slice(0, 10) : today()}
              hint="Clear it if you do not know."
            />
          )}
          {action === "end" && <Field label="From" name="from" type="date" hint="Leave it empty for now." />}
          {action === "pause" && (
            <Field label="Back to normal on" name="until" type="date" initial={until} min={tomorrow()} required />
          )}
        </div>
        <Field label="Why? (optional)" name="reason" />
      </EditForm>
    </Section>
  );
}

/** What else the rule says, or will say: the usual value under a pause, a coming change, the rest of a list. */
function OtherValues({ rule }: { rule: Stored }): JSX.Element | null {
  const { id, subject, attribute, scope } = rule;
  const read = async (call: Call) => {
    if (!subject) return [];
    const { records } = await call("list", { subject, attribute, scope, kinds: RULE_KINDS, newest_first: true });
    const lasts = ({ status, reasons }: Listed) =>
      IN_USE.includes(status) || reasons.includes("not_yet_valid") || reasons.includes("overridden");
    return distinct(records.filter(lasts)).filter((other) => other.id !== id && other.scope === scope);
  };
  const others = useRead(read, id).data ?? [];
  if (others.length === 0) return null;
  return (
    <div>
      <h3 class="eyebrow">Also on this rule</h3>
      <RuleLinks rules={others.slice(0, 10)} />
    </div>
  );
}

export function NewRule({ onPreview }: OnPreview): JSX.Element {
  const edit = ({ subject, attribute, value = "", scope, from }: Answers): Edit => {
    // Only a number's own spelling is a number: "0900" and "1,500" stay as they were typed.
    const isNumber = Number.isSafeInteger(Math.trunc(Number(value))) && String(Number(value)) === value;
    return { action: "add", subject, attribute, value: isNumber ? Number(value) : value, scope, valid_from: from };
  };
  return (
    <Section title="Or add a new rule">
      <EditForm edit={edit} onPreview={onPreview}>
        <div class="columns">
          <Field label="What is it about?" name="subject" placeholder="Saturday orders" required />
          <Field label="Which detail?" name="attribute" placeholder="cut-off time" required />
          <Field label="What is the answer?" name="value" placeholder="11:00" required />
        </div>
        <div class="columns">
          <Field label="From (optional)" name="from" type="date" />
          <AreaField />
        </div>
      </EditForm>
    </Section>
  );
}

function EditForm({ edit, onPreview, children }: Parent & OnPreview & { edit(answers: Answers): Edit }): JSX.Element {
  const { run, busy, failure, retry } = useAction();
  const submit = submitting((answers) =>
    run(async (call) => void onPreview(await preview(call, [edit(answers)], answers.reason))),
  );
  return (
    <form class="stack" onSubmit={submit}>
      {children}
      <Problem failure={failure} retry={retry} />
      <div class="actions">
        <button type="submit" class="primary" aria-disabled={busy} data-acts>
          Show me the change
        </button>
      </div>
    </form>
  );
}
