/** The engine's terms, in the words of someone who runs the business. */

import type { ChangeType, Kind, Origin, Precision, Reason, Scalar, Status, Values } from "../src/generated/types.ts";
import type { Stored } from "./wire.ts";

export const KINDS: Record<Kind, string> = {
  fact: "Fact",
  constraint: "Firm rule",
  instruction: "Instruction",
  preference: "Preference",
  episode: "Something said or done",
  summary: "Summary",
  decision: "Decision",
  outcome: "Outcome",
  lesson: "Lesson",
  task: "Task",
  draft: "Drafted change",
};

/** The kinds that an owner thinks of as rules. */
export const RULE_KINDS: Kind[] = ["fact", "constraint", "instruction", "preference"];

export const STATUSES: Record<Status, string> = {
  current: "Up to date",
  challenged: "In question",
  conflicted: "Sources disagree",
  stale: "Needs checking",
  ended: "Ended",
  superseded: "Replaced",
  unknown: "Not known",
  historical: "On record",
};

export const ORIGINS: Record<Origin, string> = {
  declared: "Stated",
  observed: "Seen",
  inferred: "Worked out",
  imported: "Imported",
};

export const CHANGES: Record<ChangeType, string> = {
  stated: "Recorded",
  proposed: "Suggested",
  corrected: "Corrected",
  confirmed: "Confirmed",
  ended: "Ended",
  retracted: "Marked as wrong",
  resolved: "Chosen as right",
  approved: "Approved",
  rejected: "Rejected",
  revoked: "Approval withdrawn",
  archived: "Archived",
  suppressed: "Hidden from the agent",
  restored: "Brought back",
  exception_added: "Exception noted",
  doubted: "Put in doubt",
};

export const REASONS: Record<Reason, string> = {
  governs: "It is an instruction that applies",
  relevant: "It bears on the question",
  erased: "It was erased",
  expired: "Its time to be kept has run out",
  out_of_scope: "It belongs to another area",
  not_yet_recorded: "It had not been recorded yet",
  other_session: "It belongs to another conversation",
  retracted: "It was found to be wrong",
  rejected: "It was rejected",
  awaiting_review: "It is waiting for approval",
  approval_ended: "Its approval has ended",
  support_changed: "What it rests on has changed",
  suppressed: "It is hidden from the agent",
  archived: "It is archived",
  context_mismatch: "It is for another situation",
  context_unknown: "It applies only in some situations",
  not_yet_valid: "It has not started yet",
  superseded: "Something newer replaced it",
  ended: "It no longer applies",
  overridden: "A stronger instruction comes first",
  conflicted: "Sources disagree about it",
  filtered: "It is not of the kind asked for",
  summarised: "A summary stands in for it",
  echo: "It repeats something already included",
  not_relevant: "It does not match the question",
  over_budget: "There was no room left for it",
};

export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
export const sentence = (text: string): string => capital(text) + (/[.!?]$/.test(text) ? "" : ".");
export const count = (n: number, noun: string): string => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Joins up to three names, and counts the rest. */
export function names(all: string[], type: "conjunction" | "disjunction" = "conjunction"): string {
  const shown = all.length > 4 ? [...all.slice(0, 3), count(all.length - 3, "other")] : all;
  return new Intl.ListFormat("en-GB", { type }).format(shown);
}

/** An actor as a name. Any other text, such as a source, is left as it is. */
export function who(actor: string): string {
  const [, role, name = ""] = /^(person|agent|host):(.+)$/.exec(actor) ?? [];
  if (role === "person") return capital(name);
  if (role) return `the ${name} ${role === "agent" ? "agent" : "job"}`;
  return actor === "host" ? "the app" : actor;
}

/** Whose record it is: who wrote it, and whose word they took. */
export function whose({ writer, source }: Stored): string {
  return source && source !== writer ? `by ${who(writer)}, from ${who(source)}` : `by ${who(writer)}`;
}

export function valueText(value: Values): string {
  if (Array.isArray(value)) return value.map(valueText).join(", ");
  return typeof value === "boolean" ? (value ? "Yes" : "No") : String(value);
}

interface Named {
  text: string;
  subject?: string | null;
  attribute?: string | null;
  value?: Scalar | null;
}

/** What a rule is about, or else its text. */
export function title({ subject, attribute, text }: Named): string {
  return subject && attribute ? `${capital(subject)}: ${attribute.replaceAll("_", " ")}` : text;
}

/** What a record says, on one line. */
export function saying(record: Named): string {
  return record.value == null ? record.text : `${title(record)} is ${valueText(record.value)}`;
}

/** The words that came with a value. For a record that had none, the engine only spells out its key. */
export function ownWords({ text, subject, attribute, value }: Stored): string {
  return value === undefined || text === `${subject} ${attribute}: ${value}` ? "" : text;
}

/** The dates that a record gives for itself. */
export function period(record: Stored): string {
  const { valid_from, valid_from_precision, valid_to, valid_to_precision, temporary } = record;
  // A month or a year is shown without the day that it never had.
  const date = (time: string, precision?: Precision) =>
    day(time)
      .split(" ")
      .slice(precision === "year" ? 2 : precision === "month" ? 1 : 0)
      .join(" ");
  const dates = [
    valid_from && `from ${date(valid_from, valid_from_precision)}`,
    valid_to && `until ${date(valid_to, valid_to_precision)}`,
  ].filter(Boolean);
  return capital(dates.join(" ")) + (temporary ? ", then back to normal" : "");
}

export function conditions(when: Stored["when"] | null): string {
  const each = Object.entries(when ?? {}).map(
    ([name, values]) => `${name} is ${names([values].flat().map(valueText), "disjunction")}`,
  );
  return each.length > 0 ? `Only when ${each.join(" and ")}` : "";
}

export const area = (scope: string): string =>
  scope === "default" ? "General" : scope.split("/").map(capital).join(" › ");

// A day given to the engine means midnight UTC, so any other zone could show the day before.
const DAYS = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
export const day = (time: string | number): string => DAYS.format(new Date(time));

export function ago(days: number | null): string {
  if (days === null) return "never";
  if (days < 2) return days === 0 ? "today" : "yesterday";
  if (days < 60) return `${days} days ago`;
  return days < 730 ? `${Math.floor(days / 30)} months ago` : `${Math.floor(days / 365)} years ago`;
}
