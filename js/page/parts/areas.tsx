/** Choosing one of the areas that this person can reach. */

import type { JSX } from "preact";
import { useShared } from "../state.ts";
import { area, names, who } from "../words.ts";

interface Props {
  /** The words for choosing none. Without them, an area must be chosen. */
  none?: string;
  initial?: string;
  onChoose?(scope: string): void;
}

export function AreaField({ none, initial, onChoose }: Props): JSX.Element {
  const { areas } = useShared().viewer;
  const approvers = (owners: string[]) => ` (${names(owners.map(who), "disjunction") || "anyone"} approves)`;
  return (
    <label class="field">
      Area
      <select name="scope" required={!none} onChange={(event) => onChoose?.(event.currentTarget.value)}>
        {(none || areas.length > 1) && <option value="">{none ?? "Choose an area"}</option>}
        {areas.map(({ scope, owners }) => (
          <option key={scope} value={scope} {...{ defaultSelected: scope === initial }}>
            {area(scope) + (none ? "" : approvers(owners))}
          </option>
        ))}
      </select>
    </label>
  );
}
