/** Whether the words that a note cites are still in their source. */

import type { JSX } from "preact";
import type { Citation } from "../../src/generated/types.ts";
import type { Stored, Wire } from "../wire.ts";
import { Callout } from "./basics.tsx";

export function CitationView({ record, citation }: { record: Stored; citation?: Wire<Citation> }): JSX.Element | null {
  if (!citation) return null;
  const source = record.source?.replace(/^file:/, "");
  const text = {
    holds: `${source} still has the words that this cites, so it needs no other check.`,
    changed: `${source} no longer has the words that this cites.${citation.now ? ` It now says “${citation.now}”.` : ""}`,
    gone: `${source}, which this cites, is gone.`,
    unreadable: `${source}, which this cites, could not be read.`,
  }[citation.state];
  return <Callout tone={citation.state === "holds" ? "info" : "warn"}>{text}</Callout>;
}
