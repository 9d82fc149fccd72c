/** Erasing a record, after a preview of all that would go and all that would still say it. */

import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Await, Callout } from "../parts/basics.tsx";
import { AskFirst } from "../parts/forms.tsx";
import { RecordsById } from "../parts/records.tsx";
import { useRead } from "../state.ts";
import type { Call, Erasure, Failure } from "../wire.ts";
import { count } from "../words.ts";

/** Erases only what its preview showed: if more has come to rest on the record since, the owner must look again. */
export function Erase({ id, label = "Erase…", then }: { id: string; label?: string; then?: string }): JSX.Element {
  const previewed = useRef<Erasure>(undefined);
  const erase = async (call: Call) => {
    const { erased, unseen } = await call("erase", { ids: [id], dry_run: true });
    const shown = new Set(previewed.current?.erased);
    if (erased.some((other) => !shown.has(other)) || unseen > (previewed.current?.unseen ?? 0)) {
      throw { code: "outdated", message: "more would be erased than was shown" } satisfies Failure;
    }
    const receipt = await call("erase", { ids: [id] });
    if (then) location.hash = then;
    const lingering = receipt.complete ? "" : " Traces will leave the disk once other programs let go of it.";
    return `${count(receipt.erased.length + receipt.unseen, "item")} erased for good.${lingering}`;
  };
  return (
    <AskFirst tone="danger" label={label} title="Erase for good?" confirm="Erase for good" act={erase}>
      <Preview id={id} previewed={previewed} />
    </AskFirst>
  );
}

function Preview({ id, previewed }: { id: string; previewed: { current?: Erasure } }): JSX.Element {
  const loaded = useRead((call) => call("erase", { ids: [id], dry_run: true }), id);
  previewed.current = loaded.data;
  return (
    <Await loaded={loaded}>
      {({ erased, unseen, review }) => (
        <>
          <Callout tone="warn">This cannot be undone. It does not reach backups or earlier exports.</Callout>
          <div>
            <h3 class="eyebrow">{count(erased.length + unseen, "item")} will go</h3>
            <RecordsById ids={erased} />
            {unseen > 0 && <p class="muted">And {count(unseen, "item")} that you cannot see.</p>}
          </div>
          {review.length > 0 && (
            <div>
              <h3 class="eyebrow">These will stay, and may still say it</h3>
              <RecordsById ids={review} />
            </div>
          )}
        </>
      )}
    </Await>
  );
}
