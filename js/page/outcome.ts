/** A diff in an owner's words: what a rule says from now on, and what came of a change. */

import { now } from "./clock.ts";
import type { Notice } from "./state.ts";
import type { Changed, DiffLine, DiffPeriod } from "./wire.ts";
import { count, day, title, valueText } from "./words.ts";

/** A change made "now" starts a moment after this page last read the clock. */
const SLACK_MS = 60_000;

const NOTHING: DiffPeriod = { valid_from: null, valid_to: null, status: "unknown", values: [] };

/** The periods of a timeline from the present on. The first has no start. */
export function fromNow(timeline: DiffPeriod[]): DiffPeriod[] {
  const present = now() + SLACK_MS;
  const [first = NOTHING, ...rest] = timeline.filter(({ valid_to }) => !valid_to || Date.parse(valid_to) > present);
  return [{ ...first, valid_from: null }, ...rest];
}

export function periodText({ status, values }: DiffPeriod): string {
  if (status === "ended") return "No longer applies";
  if (status === "unknown") return "Not set";
  return status === "conflicted" ? `In dispute: ${values.map(valueText).join(" or ")}` : valueText(values);
}

export function spanText({ valid_from, valid_to }: DiffPeriod): string {
  if (!valid_from) return valid_to ? `until ${day(valid_to)}` : "";
  return valid_to ? `from ${day(valid_from)} until ${day(valid_to)}` : `from ${day(valid_from)}`;
}

export const hasTimeline = (line: DiffLine): boolean => line.timeline_after.length > 0;

/** The day from which a line rewrites the past, if that is before today. */
export function rewritesFrom({ timeline_before, timeline_after }: DiffLine): string | undefined {
  const at = (timeline: DiffPeriod[], time: number) =>
    timeline.find(({ valid_to }) => !valid_to || Date.parse(valid_to) > time) ?? NOTHING;
  const starts = [...timeline_before, ...timeline_after].flatMap(({ valid_from }) => valid_from ?? []).sort();
  const first = starts.find((start) => {
    const [was, is] = [at(timeline_before, Date.parse(start)), at(timeline_after, Date.parse(start))];
    return is.status !== "unknown" && periodText(was) !== periodText(is);
  });
  return first && Date.parse(first) < now() && day(first) !== day(now()) ? day(first) : undefined;
}

/** Such as "7 until 5 Jan 2026, then 5". */
export function timelineText(timeline: DiffPeriod[]): string {
  const each = fromNow(timeline).map((period) => {
    const text = period.status === "current" ? `“${periodText(period)}”` : periodText(period).toLowerCase();
    return period.valid_to ? `${text} until ${day(period.valid_to)}` : text;
  });
  return each.join(", then ");
}

export function lineText(line: DiffLine): string {
  if (!hasTimeline(line)) return line.sentence;
  const name = line.subject ? title({ ...line, text: "" }) : "The rule";
  return `${name} — ${timelineText(line.timeline_after)}.`;
}

/** Says what an approval really did, which is read from its result. */
export function outcome(done: string, { diff, undo }: Changed): Notice {
  const lines = diff?.changes ?? [];
  const more = lines.length > 2 ? [`And ${count(lines.length - 2, "more change")}.`] : [];
  const isDisputed = lines.some((line) => fromNow(line.timeline_after).some(({ status }) => status === "conflicted"));
  return {
    message: [done, ...lines.slice(0, 2).map(lineText), ...more].join(" "),
    tone: isDisputed ? "warn" : "good",
    undo: undo ?? undefined,
  };
}
