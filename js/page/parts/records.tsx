/** Lists of records, each leading to its own screen. */

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { recordLink, useRead } from "../state.ts";
import type { Call, Listed, Stored } from "../wire.ts";
import { area, count, day, KINDS, saying, whose } from "../words.ts";
import { Await, Meta, type Parent, StatusBadge } from "./basics.tsx";

export function RecordRow({
  record,
  aside,
  children,
}: Parent & { record: Stored; aside?: ComponentChildren }): JSX.Element {
  return (
    <li>
      <div>
        <a class="clamped" href={recordLink(record.id)}>
          {saying(record)}
        </a>
        <Meta parts={[KINDS[record.kind], area(record.scope), whose(record), day(record.stated_at)]} />
        {children}
      </div>
      {aside}
    </li>
  );
}

/** The records with these ids that are still there, in that order. */
export async function listAll(call: Call, ids: string[]): Promise<Listed[]> {
  if (ids.length === 0) return [];
  const { records } = await call("list", { ids, limit: ids.length });
  const byId = new Map(records.map((record) => [record.id, record]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}

const AT_A_TIME = 20;

/** The first of these records, and the rest on request. */
export function RecordsById({ ids }: { ids: string[] }): JSX.Element {
  const [shown, setShown] = useState(AT_A_TIME);
  const loaded = useRead((call) => listAll(call, ids.slice(0, shown)), [ids, shown]);
  return (
    <Await loaded={loaded}>
      {(records) => (
        <ul class="rows">
          {records.map((record) => (
            <RecordRow key={record.id} record={record} aside={<StatusBadge {...record} />} />
          ))}
          {ids.length > shown && (
            <li>
              <button type="button" class="link" onClick={() => setShown(shown * 10)}>
                And {count(ids.length - shown, "other")}
              </button>
            </li>
          )}
        </ul>
      )}
    </Await>
  );
}
