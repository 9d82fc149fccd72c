/** The forms that draft a change without a model. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Await, Meta, type Parent, Problem, Section } from "../parts/basics.tsx";
import { Side } from "../parts/diff.tsx";
import { type Answers, Choice, ContentField, editedContent, Field, Search, submitting } from "../parts/forms.tsx";
import { changeLink, useAction, useRead } from "../state.ts";
import type { Args, Drafted, Stored } from "../wire.ts";
import { area, conditions, RULE_KINDS, saying, title, today, tomorrow } from "../words.ts";
import { distinct, IN_USE } from "./rules.tsx";

export interface OnDraft {
  onDraft(draft: Drafted): void;
}

type Write = Args<"propose">["calls"][number];

export function FindRule(): JSX.Element {
  const [words, setWords] = useState("");
  const filters = { kinds: RULE_KINDS, statuses: IN_USE, contains: words || undefined, newest_first: true, limit: 30 };
  const loaded = useRead((call) => call("list", filters), words);
  return (
    <Section title="Pick the rule that changed">
      <Search label="Search the rules" onSearch={setWords} />
      <Await loaded={loaded}>
        {({ records }) => (
          <ul class="rows">
            {distinct(records)
              .slice(0, 5)
              .map((rule) => (
                <li key={rule.id}>
                  <a class="clamped" href={changeLink(rule.id)}>
                    {saying(rule)}
                  </a>
                  <Meta parts={[area(rule.scope), conditions(rule.when)]} />
                </li>
              ))}
            {records.length === 0 && <li class="muted">No rule was found. You can add one below.</li>}
          </ul>
        )}
      </Await>
    </Section>
  );
}

const WAYS = { replace: "It is different now", pause: "It is different for a while", end: "It no longer applies" };

export function ChangeRule({ rule, onDraft }: OnDraft & { rule: Stored }): JSX.Element {
  const [way, setWay] = useState("replace");
  const { id, kind, scope, subject, attribute, when, many, sensitive } = rule;
  const write = (answers: Answers): Write => {
    if (way === "end") return { op: "end", args: { id, at: answers.from, reason: answers.reason } };
    const key = { kind, scope, subject, attribute, when, many, sensitive };
    const period = way === "pause" ? { temporary: true, valid_to: answers.until } : { replaces: [id] };
    return { op: "remember", args: { ...key, ...editedContent(rule, answers), valid_from: answers.from, ...period } };
  };
  // An exception stands above the other values of its key, so a rule without one cannot have it.
  const { pause, ...keyless } = WAYS;
  return (
    <Section title={subject ? title(rule) : "Change this rule"}>
      <Side label="The rule says" value={rule.value ?? rule.text} part="before">
        <Meta parts={[area(scope), conditions(when)]} />
      </Side>
      <DraftForm write={write} onDraft={onDraft}>
        <Choice legend="What happened?" name="way" options={subject && !many ? WAYS : keyless} onChoose={setWay} />
        {way !== "end" && <ContentField label="What it should say" content={rule} />}
        <div class="columns">
          <Field
            label="From"
            name="from"
            type="date"
            initial={way === "end" ? undefined : today()}
            hint={way === "end" ? "Leave it empty for now." : "Clear it if you do not know."}
          />
          {way === "pause" && <Field label="Back to normal on" name="until" type="date" min={tomorrow()} required />}
        </div>
        <Field label="Why? (optional)" name="reason" />
      </DraftForm>
    </Section>
  );
}

export function NewRule({ onDraft }: OnDraft): JSX.Element {
  const write = ({ subject, attribute, value = "", scope, from }: Answers): Write => {
    // Only a number's own spelling is a number: "0900" and "1,500" stay as they were typed.
    const isNumber = Number.isSafeInteger(Math.trunc(Number(value))) && String(Number(value)) === value;
    return {
      op: "remember",
      args: { subject, attribute, value: isNumber ? Number(value) : value, scope, valid_from: from },
    };
  };
  return (
    <Section title="Or add a new rule">
      <DraftForm write={write} onDraft={onDraft}>
        <div class="columns">
          <Field label="What is it about?" name="subject" placeholder="Saturday orders" required />
          <Field label="Which detail?" name="attribute" placeholder="cut-off time" required />
          <Field label="What is the answer?" name="value" placeholder="11:00" required />
        </div>
        <div class="columns">
          <Field label="From (optional)" name="from" type="date" />
          <AreaField />
        </div>
      </DraftForm>
    </Section>
  );
}

/** Offers the areas that recent rules are in. */
export function AreaField(): JSX.Element {
  const { data } = useRead((call) => call("list", { kinds: RULE_KINDS, newest_first: true, limit: 200 }), []);
  const scopes = [...new Set(data?.records.map(({ scope }) => scope))].sort();
  return (
    <label class="field">
      Area (optional)
      <select name="scope">
        <option value="">No particular area</option>
        {scopes.map((scope) => (
          <option key={scope} value={scope}>
            {area(scope)}
          </option>
        ))}
      </select>
    </label>
  );
}

function DraftForm({ write, onDraft, children }: Parent & OnDraft & { write(answers: Answers): Write }): JSX.Element {
  const { run, busy, failure } = useAction();
  const submit = submitting((answers) =>
    run(async (call) => void onDraft(await call("propose", { calls: [write(answers)], reason: answers.reason }))),
  );
  return (
    <form class="stack" onSubmit={submit}>
      {children}
      <Problem failure={failure} />
      <div class="actions">
        <button type="submit" class="primary" aria-disabled={busy}>
          Show me the change
        </button>
      </div>
    </form>
  );
}
