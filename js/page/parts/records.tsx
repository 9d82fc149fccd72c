/** Lists of records, each leading to its own screen. */

import type { ComponentChildren, JSX } from "preact";
import { recordLink, useRead } from "../state.ts";
import type { Call, Failure, Inspection, Stored } from "../wire.ts";
import { count, day, KINDS, saying, who } from "../words.ts";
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
        <Meta parts={[KINDS[record.kind], `from ${who(record.source ?? record.writer)}`, day(record.stated_at)]} />
        {children}
      </div>
      {aside}
    </li>
  );
}

/** Inspects each record that is still there. */
export async function inspectAll(call: Call, ids: string[]): Promise<Inspection[]> {
  const gone = (failure: Failure) =>
    ["not_found", "erased"].includes(failure.code ?? "") ? [] : Promise.reject(failure);
  return (await Promise.all(ids.map((id) => call("inspect", { id }).catch(gone)))).flat();
}

const SHOWN = 20;

/** The first of these records, and a count of the rest. */
export function RecordsById({ ids }: { ids: string[] }): JSX.Element {
  const loaded = useRead((call) => inspectAll(call, ids.slice(0, SHOWN)), ids);
  return (
    <Await loaded={loaded}>
      {(found) => (
        <ul class="rows">
          {found.map(({ record, status, reasons }) => (
            <RecordRow key={record.id} record={record} aside={<StatusBadge status={status} reasons={reasons} />} />
          ))}
          {ids.length > SHOWN && <li class="muted">And {count(ids.length - SHOWN, "other")}.</li>}
        </ul>
      )}
    </Await>
  );
}
