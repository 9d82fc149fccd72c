/** A plain statement beside the later one that seems to change it, to be settled in one click. */

import type { JSX } from "preact";
import { recordLink, useRead } from "../state.ts";
import type { Call } from "../wire.ts";
import { day, saying } from "../words.ts";
import { Await } from "./basics.tsx";
import { Act } from "./forms.tsx";

export function MayHaveChanged({ id, changedBy }: { id: string; changedBy: string[] }): JSX.Element | null {
  const [laterId] = changedBy;
  return laterId ? <Settle id={id} laterId={laterId} /> : null;
}

function Settle({ id, laterId }: { id: string; laterId: string }): JSX.Element {
  const read = (call: Call) => Promise.all([call("inspect", { id }), call("inspect", { id: laterId })]);
  return (
    <Await loaded={useRead(read, [id, laterId])}>
      {([{ record, allowed, position: if_position }, { record: later }]) => {
        const end = async (call: Call) => {
          await call("end", { id, at: later.stated_at, if_position });
          return `“${saying(record)}” is now in the past.`;
        };
        const keep = async (call: Call) => {
          await call("confirm", { id, if_position });
          return `“${saying(record)}” is confirmed as still true.`;
        };
        return (
          <div class="later stack tight">
            <p>
              This may have changed. On {day(later.stated_at)}: <a href={recordLink(later.id)}>“{saying(later)}”</a>
            </p>
            <div class="actions">
              {allowed.includes("end") && <Act label="Yes, that changed it" act={end} />}
              {allowed.includes("confirm") && <Act label="No, it is still true" act={keep} />}
            </div>
          </div>
        );
      }}
    </Await>
  );
}
