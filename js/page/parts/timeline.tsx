/** A rule's history as a picture: a lane for each value, with bars for when it held and marks for when we learnt. */

import type { JSX } from "preact";
import { now as clockNow, DAY_MS } from "../clock.ts";
import type { Period, Timeline } from "../wire.ts";
import { CHANGES, day, valueText } from "../words.ts";

/** More than this many periods could not be told apart, so the latest are drawn. */
const PERIODS_SHOWN = 24;

/** Each has its own pattern as well as its own colour. */
const PATTERNS = { held: "Held", unsure: "Unconfirmed or in question", disputed: "Sources disagree", gap: "Not known" };
type Pattern = keyof typeof PATTERNS;

function pattern({ status }: Period): Pattern {
  if (status === "current") return "held";
  if (status === "conflicted") return "disputed";
  return status === "stale" || status === "challenged" ? "unsure" : "gap";
}

const NO_VALUE: Partial<Record<Period["status"], string>> = { unknown: "Not known", ended: "Did not apply" };

/** The lanes that a period is drawn in. */
function lanesOf({ status, candidates }: Period): string[] {
  const none = NO_VALUE[status];
  return none ? [none] : candidates.filter(({ standing }) => standing).map(({ value }) => valueText(value));
}

function span({ valid_from, valid_to }: Period): string {
  if (!valid_from) return valid_to ? `Before ${day(valid_to)}` : "Undated";
  return valid_to ? `${day(valid_from)} to ${day(valid_to)}` : `From ${day(valid_from)}`;
}

export function TimelineView({ timeline }: { timeline: Timeline }): JSX.Element {
  const now = clockNow();
  // That nothing was known before the first claim goes without saying, as does that a rule will one day need checking.
  const isNews = ({ status, valid_from }: Period) =>
    valid_from ? status !== "stale" || Date.parse(valid_from) <= now : status !== "unknown";
  const periods = timeline.periods.filter(isNews).slice(-PERIODS_SHOWN);
  const marks = timeline.changes.slice(-100).flatMap((change) => {
    const { value, recorded_at, type } = change;
    return value === null ? [] : [{ lane: valueText(value), at: Date.parse(recorded_at), name: CHANGES[type] }];
  });
  const lanes = [...new Set([...periods.flatMap(lanesOf), ...marks.slice(-8).map(({ lane }) => lane)])];

  const starts = periods.flatMap(({ valid_from }) => (valid_from ? [Date.parse(valid_from)] : []));
  const times = [now, ...starts, ...marks.map(({ at }) => at)];
  const first = Math.min(...times, now - DAY_MS);
  const length = Math.max(...times) - first;
  const x = (time: number) => Math.min(100, 2 + (88 * (time - first)) / length);
  const extent = ({ valid_from, valid_to }: Period) => ({
    left: `${valid_from ? x(Date.parse(valid_from)) : 0}%`,
    right: `${valid_to ? 100 - x(Date.parse(valid_to)) : 0}%`,
  });
  const used = new Set(periods.map(pattern));

  return (
    <>
      <div class="timeline" role="img" aria-label="A timeline of this rule. The same periods are listed below.">
        {lanes.map((lane) => (
          <div key={lane} class="lane">
            <span class="name">{lane}</span>
            <div class="track">
              {periods
                .filter((period) => lanesOf(period).includes(lane))
                .map((period) => (
                  <span key={period} class={`bar ${pattern(period)}`} style={extent(period)} title={span(period)} />
                ))}
              {marks
                .filter((mark) => mark.lane === lane)
                .map((mark) => (
                  <span
                    key={mark}
                    class="mark"
                    style={{ left: `${x(mark.at)}%` }}
                    title={`${mark.name}, ${day(mark.at)}`}
                  />
                ))}
            </div>
          </div>
        ))}
        <span class="first">{day(first)}</span>
        <span class="today" style={{ left: `${x(now)}%` }}>
          <span>Today</span>
        </span>
      </div>
      <ul class="legend" aria-hidden="true">
        {[...used].map((name) => (
          <li key={name}>
            <span class={`bar ${name}`} />
            {PATTERNS[name]}
          </li>
        ))}
        <li>
          <span class="mark" />
          When we learnt something
        </li>
      </ul>
      <ol class="log wide">
        {periods.toReversed().map((period) => (
          <li key={period}>
            <span class="muted">{span(period)}</span>
            <span>
              <strong>{lanesOf(period).join(period.status === "conflicted" ? " or " : ", ")}</strong>
              {["unsure", "disputed"].includes(pattern(period)) && ` (${PATTERNS[pattern(period)].toLowerCase()})`}
            </span>
          </li>
        ))}
      </ol>
    </>
  );
}
