/** The bar that says what just happened, and takes it back if that can be done. */

import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Notice } from "../state.ts";
import type { Call } from "../wire.ts";
import { Act } from "./forms.tsx";
import { Icon } from "./icon.tsx";

const SHOWN_MS = 8000;
const UNDO_SHOWN_MS = 30_000;

export function NoticeBar({ notice, dismiss }: { notice?: Notice; dismiss(): void }): JSX.Element {
  // A warning stays until it is dismissed.
  useEffect(() => {
    const timer = notice?.tone === "good" ? setTimeout(dismiss, notice.undo ? UNDO_SHOWN_MS : SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);
  const undo = async (call: Call) => {
    await call("batch", { calls: notice?.undo ?? [] });
    return "Undone. What stood before stands again.";
  };
  return (
    <div role="status" class="notices">
      {notice && (
        <div class={`notice ${notice.tone}`}>
          <Icon name={notice.tone === "good" ? "check" : "alert"} />
          <span class="clamped">{notice.message}</span>
          {notice.undo && <Act label="Undo" act={undo} />}
          <button type="button" class="quiet" aria-label="Dismiss" onClick={dismiss}>
            <Icon name="cross" />
          </button>
        </div>
      )}
    </div>
  );
}
