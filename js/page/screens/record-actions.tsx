/** What can be done to one record. The engine says which of these this person may do. */

import type { JSX } from "preact";
import { Act, type Answers, AskFirst, ContentField, editedRecord, Field, WordingField } from "../parts/forms.tsx";
import { changeLink, recordLink } from "../state.ts";
import type { Call, Inspection } from "../wire.ts";
import { conditions, names, RULE_KINDS, valueText } from "../words.ts";
import { Erase } from "./erase.tsx";
import { IN_USE } from "./rules.tsx";

export function RecordActions({ found }: { found: Inspection }): JSX.Element {
  const { record, citation, position: if_position } = found;
  const { id } = record;
  const may = (op: string) => found.allowed.includes(op);
  const isRule = RULE_KINDS.includes(record.kind) && found.standing !== "proposed";
  const ruleInUse = isRule && IN_USE.includes(found.status);
  const isAhead = isRule && (found.reasons.includes("not_yet_valid") || found.reasons.includes("overridden"));
  const inInbox = ["conflicted", "challenged"].includes(found.status) || found.reasons.includes("awaiting_review");
  const available = found.availability === "available";

  const confirm = async (call: Call) => {
    // Each of a rule's several values is a record of its own.
    const { subject, attribute, scope, kind } = record;
    const listed = record.many
      ? (await call("list", { subject, attribute, scope, kind, statuses: IN_USE, limit: 1000 })).records
      : [];
    const others = listed.filter(
      (other) => other.id !== id && other.scope === scope && conditions(other.when) === conditions(record.when),
    );
    const calls = [record, ...others].map(({ id }) => ({ op: "confirm", args: { id, if_position } }));
    await call("batch", { calls });
    if (others.length > 0)
      return `${names([record, ...others].map(({ value = "" }) => valueText(value)))} confirmed as still true.`;
    return "Confirmed as still true.";
  };
  const correct = async (call: Call, answers: Answers) => {
    const changes = { ...editedRecord(record, answers), quote: answers.quote };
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
      {ruleInUse && may("confirm") && !citation && found.status !== "conflicted" && (
        <Act label="Still true" act={confirm} />
      )}
      {(ruleInUse || isAhead) && (
        <a class="button" href={changeLink(id)}>
          It changed
        </a>
      )}
      {may("correct") && (
        <AskFirst label="Correct a mistake" title="Correct a mistake" confirm="Correct it" act={correct}>
          <p class="muted">For something that was wrong from the start. The history keeps what it said before.</p>
          <ContentField label="What it should say" content={record} />
          <WordingField record={record} />
          {citation && (
            <Field
              label="The words that it cites"
              name="quote"
              type="lines"
              initial={citation.now ?? record.quote}
              required
            />
          )}
          <Field label="Why? (optional)" name="reason" />
        </AskFirst>
      )}
      {may("revoke") && found.approved_by && (
        <AskFirst label="Withdraw approval" title="Withdraw the approval?" confirm="Withdraw it" act={revoke}>
          <p class="muted">Whatever applied before will apply again.</p>
          <Field label="Why? (optional)" name="reason" />
        </AskFirst>
      )}
      {may("set_availability") && !found.reasons.includes("retracted") && (
        <Act label={available ? "Archive" : "Bring back"} act={shelve} />
      )}
      {may("erase") && <Erase id={id} then="#/memory" />}
    </div>
  );
}
