/** Say what changed: a sentence or a form becomes a draft, whose diff the owner confirms. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Await, Callout, Heading, Problem, Section } from "../parts/basics.tsx";
import { DiffView } from "../parts/diff.tsx";
import { Act, Field, submitting } from "../parts/forms.tsx";
import { focusHeading, useAction, useRead, useShared } from "../state.ts";
import type { Call, Drafted, Failure } from "../wire.ts";
import { names, who } from "../words.ts";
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

function Confirm({ draft, finish }: { draft: Drafted; finish(applied: boolean): void }): JSX.Element {
  const { viewer } = useShared();
  const { id, owners } = draft;
  const mayApprove = owners.length === 0 || owners.includes(viewer.actor);
  const apply = async (call: Call) => {
    await call("approve", { id, version: draft.position });
    finish(true);
    return "Changed. The agent will rely on it.";
  };
  const discard = async (call: Call) => {
    await call(mayApprove ? "reject" : "retract", { id });
    finish(false);
    return "Discarded. Nothing was changed.";
  };
  const leave = async () => {
    finish(true);
    return "It is waiting in the inbox.";
  };
  return (
    <Section title="Is this what you mean?">
      <DiffView diff={draft.diff} />
      {!mayApprove && <Callout tone="info">This needs approval from {names(owners.map(who), "disjunction")}.</Callout>}
      <div class="actions">
        <Act
          tone="primary"
          label={mayApprove ? "Yes, make the change" : "Yes, ask for approval"}
          act={mayApprove ? apply : leave}
        />
        <Act label="No, discard it" act={discard} />
      </div>
    </Section>
  );
}
