/** Say what changed: a sentence or a form gives a diff, and nothing is stored until the owner confirms it. */

import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { outcome } from "../outcome.ts";
import { AreaField } from "../parts/areas.tsx";
import { Await, Callout, Heading, Meta, Problem, Section } from "../parts/basics.tsx";
import { DiffView } from "../parts/diff.tsx";
import { Act, Field, submitting } from "../parts/forms.tsx";
import { focusHeading, useAction, useRead, useShared } from "../state.ts";
import type { Call, Changed, Edit, Failure } from "../wire.ts";
import { area, names, who } from "../words.ts";
import { ChangeRule, FindRule, NewRule, type OnPreview, type Preview, preview } from "./change-forms.tsx";

export function SayWhatChanged({ id }: { id?: string }): JSX.Element {
  const { viewer } = useShared();
  const [shown, setShown] = useState<Preview>();
  const [made, setMade] = useState(0);
  useEffect(() => shown && focusHeading(), [shown === undefined]);
  const finish = (submitted: boolean) => {
    setShown(undefined);
    focusHeading();
    if (submitted && id) location.hash = "#/rules";
    else if (submitted) setMade(made + 1);
  };

  return (
    <>
      <Heading title="Say what changed">You will see the change before it is made.</Heading>
      {shown && <Confirm shown={shown} onPreview={setShown} finish={finish} />}
      {/* Hidden, not removed, so that what was typed is still there if the change is discarded. */}
      <div key={made} class="stack loose" hidden={shown !== undefined}>
        {id ? (
          <Chosen id={id} onPreview={setShown} />
        ) : (
          <>
            {viewer.can_draft && <Sentence onPreview={setShown} />}
            <FindRule />
            <NewRule onPreview={setShown} />
          </>
        )}
      </div>
    </>
  );
}

function Chosen({ id, onPreview }: OnPreview & { id: string }): JSX.Element {
  const loaded = useRead((call) => call("inspect", { id }), id);
  return <Await loaded={loaded}>{(found) => <ChangeRule found={found} onPreview={onPreview} />}</Await>;
}

function Sentence({ onPreview }: OnPreview): JSX.Element {
  const { run, busy, failure, retry } = useAction();
  const drafting = useRef<AbortController>(undefined);
  useEffect(() => () => drafting.current?.abort(), []);
  const draft = async (call: Call, text: string): Promise<undefined> => {
    drafting.current = new AbortController();
    const { signal } = drafting.current;
    const answer = await call("draft", { text, dry_run: true }, signal).catch((failure) => {
      if (!signal.aborted) throw failure;
    });
    if (!answer) return;
    if (answer.edits.length > 0) return void onPreview(await preview(call, answer.edits as Edit[], text));
    if (answer.model_failed) {
      const message = "The model that drafts changes is down. You can still pick the rule below.";
      throw { message, canRetry: true } satisfies Failure;
    }
    const cause = answer.problems.length > 0 ? "The change could not be drafted" : "No change was found in those words";
    throw { message: `${cause}. Try other words, or pick the rule below.` } satisfies Failure;
  };
  const submit = submitting(({ text = "" }) => run((call) => draft(call, text)));
  return (
    <Section title="In your own words">
      <form class="stack" onSubmit={submit}>
        <Field label="What changed?" name="text" type="lines" placeholder="We no longer deliver on Fridays" required />
        <Problem failure={failure} retry={retry} />
        <div class="actions">
          <button type="submit" class="primary" aria-disabled={busy} data-acts>
            {busy ? "Drafting…" : "Draft the change"}
          </button>
          {busy && (
            <button type="button" onClick={() => drafting.current?.abort()}>
              Cancel
            </button>
          )}
        </div>
      </form>
    </Section>
  );
}

/** An id for a draft, so that sending it again after a lost answer does not make the change twice. */
function draftId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return `draft-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

function Confirm({
  shown,
  onPreview,
  finish,
}: OnPreview & { shown: Preview; finish(submitted: boolean): void }): JSX.Element {
  const { viewer, announce } = useShared();
  const { edits, reason, diff, owners, position } = shown;
  const id = useMemo(draftId, [shown]);
  const moving = useAction();
  // A model does not know the areas, so the owner says where its new rules go.
  const isUnplaced = (edit: Edit) => edit.action === "add" && !edit.scope;
  const [drafted] = useState(edits);
  const asksForArea = viewer.areas.length > 1 && drafted.some(isUnplaced);
  const isReady = !(asksForArea && edits.some(isUnplaced));
  const moveTo = (scope: string) => {
    const placed = drafted.map((edit) => (isUnplaced(edit) && scope ? { ...edit, scope } : edit));
    void moving.run(async (call) => void onPreview(await preview(call, placed, reason)));
  };

  const mayApprove = viewer.actor.startsWith("person:") && (owners.length === 0 || owners.includes(viewer.actor));
  const approvers = names(owners.map(who), "disjunction") || "a person";
  const submit = async (call: Call) => {
    const propose = { op: "propose", args: { id, calls: [], edits, reason, if_position: position } };
    const calls = mayApprove ? [propose, { op: "approve", args: { id } }] : [propose];
    const { results } = await call("batch", { calls }).catch(async (failure: Failure) => {
      if (failure.code === "outdated" && failure.path !== "viewer") onPreview(await preview(call, edits, reason));
      throw failure;
    });
    finish(true);
    return mayApprove ? outcome("Changed.", results[1] as Changed) : `It is waiting in the inbox for ${approvers}.`;
  };
  const discard = () => {
    finish(false);
    announce("Discarded. Nothing was changed.");
  };
  const areas = new Set(diff.changes.flatMap(({ scope }) => (scope ? area(scope) : [])));

  return (
    <Section title="Is this what you mean?">
      <DiffView diff={diff} />
      {asksForArea && <AreaField onChoose={moveTo} />}
      <Problem failure={moving.failure} retry={moving.retry} />
      {isReady && areas.size > 0 && <Meta parts={[`Area: ${names([...areas])}`]} />}
      {isReady && !mayApprove && <Callout tone="info">Only {approvers} can approve it.</Callout>}
      <div class="actions">
        {isReady && !diff.problem && !moving.busy && (
          <Act tone="primary" label={mayApprove ? "Yes, make the change" : "Yes, ask for approval"} act={submit} />
        )}
        <button type="button" onClick={discard}>
          No, discard it
        </button>
      </div>
    </Section>
  );
}
