// The answers to reads, for a person.

import type * as T from "../../index.ts";
import { oneLine, shellWord, table } from "../terminal.ts";
import { age, fields, nextPage, paragraphs, section, time, value, warnings } from "./words.ts";

const ELSEWHERE = "If it is in another scope, add --scope. `stillso list --contains WORD` shows scopes and spellings.";

function candidates(all: readonly T.Candidate[]): string {
  return table(
    ["value", "", "last held", "age", "seen", "sources", "latest id"],
    all.map((one) => [
      value(one.value),
      one.standing ? (one.vouched ? "" : "unreviewed") : "proposed",
      time(one.lastConfirmedAt),
      age(one.ageDays),
      `${one.observations}x`,
      one.sources.join(", "),
      one.ids.at(-1) ?? "",
    ]),
  );
}

function changes(all: readonly T.Change[]): string {
  return table(
    ["recorded", "change", "value", "as of", "by", "id", "reason"],
    all.map((one) => [
      time(one.recordedAt),
      one.type,
      value(one.value),
      time(one.at),
      one.actor,
      one.id,
      one.reason ?? "",
    ]),
  );
}

export function check(answer: T.Checked): string {
  const verdict = answer.value === null ? answer.status : `${answer.status}: ${oneLine(value(answer.value))}`;
  const found = candidates(answer.candidates) || (answer.status === "unknown" ? ELSEWHERE : "");
  return paragraphs(`${verdict}\n${oneLine(answer.message)}`, found, warnings(answer.warnings));
}

export function recall({ text, receipt }: T.Bundle): string {
  return paragraphs(text.trimEnd(), receipt ? `receipt: ${receipt}` : "");
}

export function why({ included, reasons, message }: T.Explanation): string {
  return `${included ? "included" : "left out"}: ${reasons.join(", ")}\n${oneLine(message)}`;
}

export function history(answer: T.Timeline): string {
  if (answer.changes.length === 0) return paragraphs("Nothing is recorded for this subject and attribute.", ELSEWHERE);
  const periods = answer.periods.map((period) => [
    time(period.validFrom) || "?",
    time(period.validTo) || "open",
    period.status === "current" ? "held" : period.status,
    period.value === null ? period.candidates.map((one) => `${value(one.value)}?`).join(" or ") : value(period.value),
    [...new Set(period.candidates.flatMap((one) => (one.standing ? one.sources : [])))].join(", "),
  ]);
  return paragraphs(
    section("When it was true", table(["from", "until", "status", "value", "sources"], periods)),
    section("When it was learnt", changes(answer.changes)),
  );
}

export function inspect(answer: T.Inspection): string {
  const { record, message, evidence, changes: done, usedIn, position: _, ...standing } = answer;
  const cited = evidence.map((one) => [one.id, one.kind, time(one.statedAt), one.text]);
  const uses = usedIn.map((use) => [time(use.at), use.receipt]);
  return paragraphs(
    oneLine(message),
    section("Record", fields(record)),
    section("Today", fields(standing)),
    section("Evidence", table(["id", "kind", "stated", "text"], cited)),
    section("Changes", changes(done)),
    section("Used in", table(["recalled", "receipt"], uses)),
  );
}

export function list({ records, next }: T.Listing): string {
  const rows = records.map((one) => [
    one.id,
    one.kind,
    one.status,
    one.reasons.filter((reason) => reason !== one.status).join(", "),
    age(one.ageDays),
    one.scope,
    one.text,
  ]);
  return paragraphs(
    table(["id", "kind", "status", "note", "age", "scope", "text"], rows) || "No records.",
    nextPage(next),
  );
}

export function report({ counts, ...answer }: T.Situation): string {
  const facts = answer.facts.map((fact) => [
    fact.status,
    age(fact.ageDays),
    time(fact.updatedAt),
    fact.updatedBy,
    fact.scope,
    fact.subject === null ? fact.text : `${fact.subject} / ${fact.attribute}`,
    value(fact.value),
    fact.when ? JSON.stringify(fact.when) : "",
    fact.suggestedFreshFor ?? "",
  ]);
  const tasks = answer.tasks.map((task) => [task.id, task.state ?? "", time(task.notBefore), task.text]);
  const headings = ["status", "age", "updated", "by", "scope", "fact", "value", "when", "suggested fresh_for"];
  return paragraphs(
    `Facts: ${counts.facts} (${counts.current} current, ${counts.stale} stale, ${counts.conflicted} conflicted, ` +
      `${counts.challenged} challenged). Open tasks: ${counts.openTasks}.`,
    table(headings, facts),
    nextPage(answer.next),
    section("Open tasks", table(["id", "state", "not before", "task"], tasks)),
    warnings(answer.warnings),
  );
}

/** The commands that settle each type of item. */
const RULINGS: Record<T.ItemType, string[]> = {
  proposal: ["approve", "reject"],
  conflict: ["resolve"],
  revalidate: ["confirm", "end"],
  support_changed: ["approve", "retract"],
};

function inboxItem(item: T.InboxItem): string {
  // Where there are several values to choose from, the choice is the reader's.
  const choices = item.candidates.filter((one) => item.type === "conflict" || !one.standing);
  const id = choices.length > 1 ? "ID" : shellWord(item.ids.at(-1) ?? "");
  const rulings = RULINGS[item.type].map((name) => `stillso ${name} ${id}`).join(", or ");
  // A proposal's words take effect with its value.
  const words = item.type === "proposal" && !item.diff.sentence.includes(item.text) && oneLine(`text: ${item.text}`);
  const actors = item.owners.join(" or ") || "person:NAME";
  return section(
    oneLine(`${item.type} in ${item.scope}: ${item.diff.sentence}`),
    [words, candidates(item.candidates), oneLine(`to rule: ${rulings}, with --as ${actors}`)]
      .filter(Boolean)
      .join("\n"),
  );
}

export function inbox({ items, total, next }: T.InboxPage): string {
  if (total === 0) return "Nothing awaits a ruling.";
  return paragraphs(`Awaiting a ruling: ${total}`, ...items.map(inboxItem), nextPage(next));
}

export function spaces(answer: T.SpacePage): string {
  const rows = answer.spaces.map((space) => [space.id, String(space.position)]);
  return paragraphs(table(["space", "entries"], rows) || "No spaces.", nextPage(answer.next));
}
