/** What can be done to one record. The engine says which of these this person may do. */

import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Await, Callout } from "../parts/basics.tsx";
import { Act, type Answers, AskFirst, ContentField, editedContent, Field } from "../parts/forms.tsx";
import { RecordsById } from "../parts/records.tsx";
import { changeLink, recordLink, useRead } from "../state.ts";
import type { Call, Failure, Inspection } from "../wire.ts";
import { count, RULE_KINDS } from "../words.ts";
import { IN_USE } from "./rules.tsx";

export function RecordActions({ found }: { found: Inspection }): JSX.Element {
  const { record, position: if_position } = found;
  const { id } = record;
  const may = (op: string) => found.allowed.includes(op);
  const ruleInUse = RULE_KINDS.includes(record.kind) && IN_USE.includes(found.status) && found.standing !== "proposed";
  const inInbox = ["conflicted", "challenged"].includes(found.status) || found.reasons.includes("awaiting_review");
  const available = found.availability === "available";

  const confirm = async (call: Call) => {
    await call("confirm", { id, if_position });
    return "Confirmed as still true.";
  };
  const correct = async (call: Call, answers: Answers) => {
    const changes = editedContent(record, answers);
    location.hash = recordLink((await call("correct", { id, changes, reason: answers.reason, if_position })).id);
    return "Corrected.";
  };
  const shelve = async (call: Call) => {
    await call("set_availability", { id, state: available ? "archived" : "available" });
    return available ? "Archived. The agent will not use it, and you can bring it back." : "Brought back into use.";
  };
  const revoke = async (call: Call, { reason }: Answers) => {
    await call("revoke", { id, reason });
    return "Approval withdrawn.";
  };

  return (
    <div class="actions">
      {inInbox && (
        <a class="button primary" href="#/">
          Answer in the inbox
        </a>
      )}
      {ruleInUse && may("confirm") && found.status !== "conflicted" && <Act label="Still true" act={confirm} />}
      {ruleInUse && (
        <a class="button" href={changeLink(id)}>
          It changed
        </a>
      )}
      {may("correct") && (
        <AskFirst label="Correct a mistake" title="Correct a mistake" confirm="Correct it" act={correct}>
          <p class="muted">For something that was wrong from the start. The history keeps what it said before.</p>
          <ContentField label="What it should say" content={record} />
          <Field label="Why? (optional)" name="reason" />
        </AskFirst>
      )}
      {may("revoke") && found.approved_by && (
        <AskFirst label="Withdraw approval" title="Withdraw the approval?" confirm="Withdraw it" act={revoke}>
          <p class="muted">Whatever applied before will apply again.</p>
          <Field label="Why? (optional)" name="reason" />
        </AskFirst>
      )}
      {may("set_availability") && <Act label={available ? "Archive" : "Bring back"} act={shelve} />}
      {may("erase") && <Erase id={id} />}
    </div>
  );
}

/** Erases only what its preview showed: if more has come to rest on the record since, the owner must look again. */
function Erase({ id }: { id: string }): JSX.Element {
  const previewed = useRef<string[]>([]);
  const erase = async (call: Call) => {
    const { erased } = await call("erase", { ids: [id], dry_run: true });
    if (erased.some((other) => !previewed.current.includes(other))) {
      throw { code: "outdated", message: "more would be erased than was shown" } satisfies Failure;
    }
    const receipt = await call("erase", { ids: [id] });
    location.hash = "#/memory";
    const lingering = receipt.complete ? "" : " Traces will leave the disk once other programs let go of it.";
    return `${count(receipt.erased.length, "item")} erased for good.${lingering}`;
  };
  return (
    <AskFirst tone="danger" label="Erase…" title="Erase for good?" confirm="Erase for good" act={erase}>
      <ErasePreview id={id} previewed={previewed} />
    </AskFirst>
  );
}

function ErasePreview({ id, previewed }: { id: string; previewed: { current: string[] } }): JSX.Element {
  const loaded = useRead((call) => call("erase", { ids: [id], dry_run: true }), id);
  previewed.current = loaded.data?.erased ?? [];
  return (
    <Await loaded={loaded}>
      {({ erased, review }) => (
        <>
          <Callout tone="warn">This cannot be undone. It does not reach backups or earlier exports.</Callout>
          <div>
            <h3 class="eyebrow">{count(erased.length, "item")} will go</h3>
            <RecordsById ids={erased} />
          </div>
          {review.length > 0 && (
            <div>
              <h3 class="eyebrow">Related, and will stay</h3>
              <RecordsById ids={review} />
            </div>
          )}
        </>
      )}
    </Await>
  );
}
