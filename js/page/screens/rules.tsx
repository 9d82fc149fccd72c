/** The table of rules. The engine searches and pages it, so its size does not matter. */

import type { JSX } from "preact";
import type { Status } from "../../src/generated/types.ts";
import { Await, Empty, Heading, Meta, Pager, StatusBadge } from "../parts/basics.tsx";
import { Filter, Search } from "../parts/forms.tsx";
import { recordLink, useAddressed, usePaged } from "../state.ts";
import type { Args, Call, Listed } from "../wire.ts";
import {
  ago,
  area,
  capital,
  conditions,
  KINDS,
  names,
  period,
  RULE_KINDS,
  STATUSES,
  title,
  valueText,
  who,
  whose,
} from "../words.ts";

export const IN_USE: Status[] = ["current", "challenged", "conflicted", "stale"];

const ALL = { statuses: IN_USE, include_upcoming: true };

const VIEWS: Record<string, Args<"list">> = {
  "All in use": ALL,
  ...Object.fromEntries(IN_USE.map((status) => [STATUSES[status], { statuses: [status] }])),
  Coming: { statuses: [], include_upcoming: true },
  "Ended or replaced": { statuses: ["ended", "superseded"] },
};

/** Keeps the first record for each thing said, and none that is only a suggestion. */
export function distinct(records: Listed[]): Listed[] {
  const first = new Map<string, Listed>();
  for (const record of records) {
    const isLater = record.reasons.includes("not_yet_valid") && record.valid_from;
    const said = JSON.stringify([record.scope, record.kind, title(record), record.when, record.value, isLater]);
    if (record.standing !== "proposed" && !first.has(said)) first.set(said, record);
  }
  return [...first.values()];
}

async function ownersOf(call: Call, records: Listed[]): Promise<Map<string, string[]>> {
  const scopes = [...new Set(records.map(({ scope }) => scope))];
  // A rule that is lent from above lies in a scope whose policy this person may not read.
  const owners = (scope: string) =>
    call("get_policy", { scope }).then(
      ({ owners }) => owners,
      () => ["someone else"],
    );
  return new Map(await Promise.all(scopes.map(async (scope) => [scope, await owners(scope)] as const)));
}

export function Rules(): JSX.Element {
  const [words, setWords] = useAddressed("search");
  const [view, setView] = useAddressed("view");
  const filters = { kinds: RULE_KINDS, ...(VIEWS[view] ?? ALL), search: words || undefined, newest_first: true };
  const rules = usePaged(async (call, cursor) => {
    const { records, next } = await call("list", { ...filters, cursor, limit: 50 });
    return { records: distinct(records), next, owners: await ownersOf(call, records) };
  }, filters);

  return (
    <>
      <Heading title="Rules">What the agent takes to be true, and how lately someone checked.</Heading>
      <div class="toolbar">
        <Search label="Search the rules" initial={words} onSearch={setWords} />
        <Filter label="Which rules" options={Object.keys(VIEWS)} chosen={view} onChoose={setView} />
      </div>
      <Await loaded={rules}>
        {({ records, owners }) =>
          records.length === 0 ? (
            <Empty icon="search" title="No rules found">
              Try other words, or <a href="#/change">add a rule</a>.
            </Empty>
          ) : (
            <table class="card">
              <thead>
                <tr>
                  {["Rule", "Says", "Status", "Last confirmed", "Owner"].map((name) => (
                    <th key={name} scope="col">
                      {name}
                    </th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {records.map((rule) => (
                  <Row key={rule.id} rule={rule} owners={owners.get(rule.scope) ?? []} />
                ))}
              </tbody>
            </table>
          )
        }
      </Await>
      <Pager {...rules} />
    </>
  );
}

function Row({ rule, owners }: { rule: Listed; owners: string[] }): JSX.Element {
  const isDated = rule.valid_to || rule.reasons.includes("not_yet_valid");
  const unreviewed = rule.standing === "reported" && "Reported by an agent, not reviewed";
  return (
    <tr>
      <th scope="row" colSpan={rule.value === undefined ? 2 : 1}>
        <a class="clamped" href={recordLink(rule.id)}>
          {title(rule)}
        </a>
        <Meta
          parts={[
            area(rule.scope),
            rule.kind !== "fact" && KINDS[rule.kind],
            conditions(rule.when),
            whose(rule),
            unreviewed,
          ]}
        />
      </th>
      {rule.value !== undefined && (
        <td class="says">
          <span class="clamped">{valueText(rule.value)}</span>
        </td>
      )}
      <td class="status">
        <StatusBadge {...rule} />
        {isDated && <Meta parts={[period(rule)]} />}
        {rule.changed_by.length > 0 && <Meta parts={["Something said later may have changed it"]} />}
      </td>
      <td data-label="Last confirmed">{capital(ago(rule.age_days))}</td>
      <td data-label="Owner">{names(owners.map(who)) || "Anyone"}</td>
    </tr>
  );
}
