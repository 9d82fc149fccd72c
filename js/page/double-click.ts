/** Keeps the second half of a double click from pressing whatever has moved under the pointer since the first. */

/** Systems allow 500 ms between the halves by default. Where one allows more, it counts the clicks in `detail`. */
const DOUBLE_CLICK_MS = 600;
const SAME_SPOT_PX = 12;

/** Starts guarding the document, and returns the function that stops. */
export function guardDoubleClicks(): () => void {
  let first: MouseEvent | undefined;
  const guard = (click: MouseEvent) => {
    // A click that a key made has no place.
    if (click.detail === 0) return;
    if (
      first &&
      (click.detail > 1 || click.timeStamp - first.timeStamp < DOUBLE_CLICK_MS) &&
      Math.hypot(click.clientX - first.clientX, click.clientY - first.clientY) < SAME_SPOT_PX
    ) {
      click.preventDefault();
      click.stopPropagation();
      return;
    }
    first = (click.target as Element).closest("[data-acts]") ? click : undefined;
  };
  // Whoever fills in a field between two clicks meant both.
  const forget = () => {
    first = undefined;
  };
  addEventListener("click", guard, true);
  addEventListener("input", forget, true);
  return () => {
    removeEventListener("click", guard, true);
    removeEventListener("input", forget, true);
  };
}
