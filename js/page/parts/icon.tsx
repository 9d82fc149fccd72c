/** The page's icons. Each sits beside words, so none is read aloud. */

import type { JSX } from "preact";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";

const PATHS = {
  alert: "M12 4 2.5 20h19zM12 10v4m0 3v.01",
  arrow: "M4 12h16m-6-6 6 6-6 6",
  box: "M3 5h18v4H3zm2 4v10h14V9m-9 4h4",
  check: "m5 12.5 4.5 4.5L19 7",
  clock: `${RING}m0 4v5l3 2`,
  cross: "m6 6 12 12M18 6 6 18",
  dash: `${RING}m-4 9h8`,
  fork: "M12 21v-8L5 5m7 8 7-8M4 10V4h6m4 0h6v6",
  inbox: "M3 13 6 5h12l3 8v6H3zm0 0h5l1.5 3h5l1.5-3h5",
  list: "M9 6h12M9 12h12M9 18h12M4 6h.5M4 12h.5M4 18h.5",
  pen: "m4 20 1-5L16 4l4 4L9 19zM14 6l4 4",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20c.8-3.3 3.6-5 7.5-5s6.7 1.7 7.5 5",
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.7 2.2c-.8.4-1.2 1-1.2 1.8m0 3.2v.01`,
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zm5 12 5 5",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
