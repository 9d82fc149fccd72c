// Chooses how an answer is printed: in the wire form, or for a person.

import { fromWire } from "../../convert.ts";
import type * as T from "../../index.ts";
import { oneLine, print, table } from "../terminal.ts";
import * as reads from "./reads.ts";
import { fields, paragraphs, section, value } from "./words.ts";

/** Any answer: its message, then its other fields. */
function plain({ message, position: _, ...rest }: { message?: string; position?: number }): string {
  return paragraphs(oneLine(message ?? ""), fields(rest));
}

function remembered({ effect, id, message, similar }: T.Remembered): string {
  const near = similar.map((one) => [one.id, one.subject ?? "", one.attribute ?? "", one.text]);
  return paragraphs(
    `${effect}: ${oneLine(id)}\n${oneLine(message)}`,
    section("Similar records", table(["id", "subject", "attribute", "text"], near)),
  );
}

function results(answer: T.RememberedMany): string {
  const rows = answer.results.map((one) => [one.effect, one.id, one.message]);
  return table(["effect", "id", ""], rows);
}

function diff(all: readonly T.RowChange[]): string {
  const changed = all.filter((row) => row.action !== "confirm" || row.conflicts.length > 0);
  const change = (row: T.RowChange): string => (row.conflicts.length > 0 ? "conflict" : row.action);
  const rows = changed.map((row) => [change(row), row.subject, row.attribute, value(row.before), value(row.after)]);
  return table(["change", "subject", "attribute", "before", "after"], rows);
}

function drafted({ diff, ...rest }: T.Drafted | T.Suggestion): string {
  return paragraphs(oneLine(diff?.sentence ?? ""), plain(rest));
}

function approved({ diff, undo: _, ...rest }: T.Changed): string {
  return paragraphs(oneLine(diff?.sentence ?? ""), plain(rest));
}

function problems({ problems: found, ...rest }: T.Verification | T.Repaired): string {
  const rows = found.map((problem) => [String(problem.position), problem.code, problem.id ?? "", problem.message]);
  return paragraphs(table(["entry", "problem", "record", ""], rows), plain(rest));
}

function reflection({ deltas, ...rest }: T.Reflection): string {
  const rows = deltas.map((one) => [one.name, value(one.predicted), value(one.observed), one.missed ? "missed" : ""]);
  return paragraphs(plain(rest), table(["name", "predicted", "observed", ""], rows));
}

function erasure({ message, erased, review }: T.Erasure, { dry_run }: Record<string, unknown>): string {
  return paragraphs(oneLine(message), fields({ [dry_run ? "wouldErase" : "erased"]: erased, toReview: review }));
}

function feed({ changes, more, position }: T.Feed): string {
  const rows = changes.map((one) =>
    [String(one.position), one.type, one.ids.join(" "), one.scope, one.actor, one.question].map((cell) => cell ?? ""),
  );
  const next = `${more ? "There are more" : "That is all for now"}: go on with --since ${position}`;
  return paragraphs(table(["position", "change", "records", "scope", "by", "question"], rows), next);
}

const READABLE: Record<string, (answer: never, args: Record<string, unknown>) => string> = {
  ...reads,
  changes: feed,
  remember: remembered,
  correct: remembered,
  decide: remembered,
  record_outcome: remembered,
  remember_many: results,
  sync: (answer: T.Synced) => paragraphs(diff(answer.diff), oneLine(answer.message), fields({ draft: answer.id })),
  import: (answer: T.Imported) =>
    paragraphs(
      diff(answer.diff),
      [answer.message, ...answer.notes].map(oneLine).join("\n"),
      fields({ draft: answer.draft, problems: answer.problems }),
    ),
  export_csv: ({ text }: T.CsvTable) => text.replaceAll("\r\n", "\n").trimEnd(),
  ingest: (answer: T.Ingested) =>
    paragraphs(oneLine(answer.message), results(answer), fields({ problems: answer.problems })),
  approve: approved,
  draft: drafted,
  erase: erasure,
  sweep: erasure,
  batch: ({ results }: T.Batched) => paragraphs(...results.map((one) => plain(Object(one)))),
  verify_store: problems,
  repair: problems,
  reflect: reflection,
  propose: drafted,
  end_session: (answer: T.SessionEnded) => paragraphs(`Records expired: ${answer.expired.length}`, results(answer)),
};

/** Prints the wire answer of `op`. */
export function show(op: string, args: Record<string, unknown>, answer: unknown, json = false): void {
  print(json ? JSON.stringify(answer) : (READABLE[op] ?? plain)(fromWire(op, answer, args) as never, args));
}
