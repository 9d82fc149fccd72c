/** Say what changed: a sentence or a form becomes a draft, whose diff the owner confirms. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Await, Callout, Heading, Meta, Problem, Section } from "../parts/basics.tsx";
import { DiffView } from "../parts/diff.tsx";
import { Act, Field, submitting } from "../parts/forms.tsx";
import { focusHeading, useAction, useRead, useShared } from "../state.ts";
import type { Call, Drafted, Failure } from "../wire.ts";
import { area, names, who } from "../words.ts";
import { ChangeRule, FindRule, NewRule, type OnDraft } from "./change-forms.tsx";

export function SayWhatChanged({ id }: { id?: string }): JSX.Element {
  const { viewer } = useShared();
  const [draft, setDraft] = useState<Drafted>();
  const [made, setMade] = useState(0);
  useEffect(() => draft && focusHeading(), [draft]);
  const finish = (applied: boolean) => {
    setDraft(undefined);
    focusHeading();
    if (applied && id) location.hash = "#/rules";
    else if (applied) setMade(made + 1);
  };

  return (
    <>
      <Heading title="Say what changed">You will see the change before it is made.</Heading>
      {draft && <Confirm draft={draft} finish={finish} />}
      {/* Hidden, not removed, so that what was typed is still there if the draft is discarded. */}
      <div key={made} class="stack loose" hidden={draft !== undefined}>
        {id ? (
          <Chosen id={id} onDraft={setDraft} />
        ) : (
          <>
            {viewer.can_draft && <Sentence onDraft={setDraft} />}
            <FindRule />
            <NewRule onDraft={setDraft} />
          </>
        )}
      </div>
    </>
  );
}

function Chosen({ id, onDraft }: OnDraft & { id: string }): JSX.Element {
  const loaded = useRead((call) => call("inspect", { id }), id);
  return <Await loaded={loaded}>{({ record }) => <ChangeRule rule={record} onDraft={onDraft} />}</Await>;
}

function Sentence({ onDraft }: OnDraft): JSX.Element {
  const { run, busy, failure } = useAction();
  const draft = async (call: Call, text: string): Promise<undefined> => {
    const { id, diff, problems, ...rest } = await call("draft", { text });
    if (id !== null && diff) return void onDraft({ ...rest, id, diff });
    const message = problems.length > 0 ? "The change could not be drafted" : "No change was found in those words";
    throw { message, help: "try other words, or pick the rule below" } satisfies Failure;
  };
  const submit = submitting(({ text = "" }) => run((call) => draft(call, text)));
  return (
    <Section title="In your own words">
      <form class="stack" onSubmit={submit}>
        <Field label="What changed?" name="text" type="lines" placeholder="We no longer deliver on Fridays" required />
        <Problem failure={failure} />
        <div class="actions">
          <button type="submit" class="primary" aria-disabled={busy}>
            {busy ? "Drafting…" : "Draft the change"}
          </button>
        </div>
      </form>
    </Section>
  );
}

interface ConfirmProps {
  draft: Drafted;
  finish(applied: boolean): void;
}

function Confirm(props: ConfirmProps): JSX.Element {
  const { id, diff } = props.draft;
  const loaded = useRead((call) => call("inspect", { id }), id);
  return (
    <Section title="Is this what you mean?">
      <DiffView diff={diff} />
      {loaded.data && <Meta parts={[`Area: ${area(loaded.data.record.scope)}`]} />}
      <Await loaded={loaded}>{({ allowed }) => <Answers {...props} allowed={allowed} />}</Await>
    </Section>
  );
}

function Answers({ draft, finish, allowed }: ConfirmProps & { allowed: string[] }): JSX.Element {
  const { id } = draft;
  const owners = names(draft.owners.map(who), "disjunction") || "a person";
  const mayApprove = allowed.includes("approve");
  // A model's draft is an agent's record, so the person who asked for it may be unable to take it back.
  const withdrawal = (["reject", "retract"] as const).find((op) => allowed.includes(op));
  const apply = async (call: Call) => {
    await call("approve", { id, version: draft.position });
    finish(true);
    return "Changed. The agent will rely on it.";
  };
  const discard = (op: "reject" | "retract") => async (call: Call) => {
    await call(op, { id });
    finish(false);
    return "Discarded. Nothing was changed.";
  };
  const leave = async () => {
    finish(true);
    return "It is waiting in the inbox.";
  };
  return (
    <>
      {!mayApprove && (
        <Callout tone="info">{`Only ${owners} can approve${withdrawal ? "" : " or discard"} it.`}</Callout>
      )}
      <div class="actions">
        {mayApprove ? (
          <Act tone="primary" label="Yes, make the change" act={apply} />
        ) : (
          <Act tone="primary" label={withdrawal ? "Yes, ask for approval" : "Leave it in the inbox"} act={leave} />
        )}
        {withdrawal && <Act label="No, discard it" act={discard(withdrawal)} />}
      </div>
    </>
  );
}
