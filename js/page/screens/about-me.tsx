/** What it knows about me: a chat user's own view of the memory, with the means to put it right. */

import type { JSX } from "preact";
import { Await, Empty, Heading, Meta, Section } from "../parts/basics.tsx";
import { Act } from "../parts/forms.tsx";
import { MayHaveChanged } from "../parts/later.tsx";
import { recordLink, useRead, useShared } from "../state.ts";
import type { Args, Call, Stored } from "../wire.ts";
import { day, period, saying } from "../words.ts";
import { Erase } from "./erase.tsx";

/** The profile takes a third of a bundle's budget, and this leaves it room for a few hundred lines. */
const BUDGET = 30_000;
const LATEST = 10;

interface Known extends Stored {
  changed_by?: string[];
  excerpt?: string;
}

async function readAboutMe(call: Call, actor: string): Promise<Record<string, Known[]>> {
  const latest = async (filter: Args<"list">) =>
    (await call("list", { newest_first: true, limit: LATEST, ...filter })).records;
  // A chat's turn names its speaker as its source, and one that names nobody is the user's.
  const speakers = [{ writer: actor }, { source: actor.replace("person:", "") }, { source: "user" }];
  const [bundle, stale, ...turns] = await Promise.all([
    call("recall", { profile: true, budget: BUDGET, limit: 1 }),
    latest({ statuses: ["stale"], limit: 100 }),
    ...speakers.map((speaker) => latest({ kind: "episode", ...speaker })),
  ]);
  const changed = stale.filter((record) => record.changed_by.length > 0).slice(0, LATEST);
  const shown = new Set([...bundle.profile, ...changed].map(({ id }) => id));
  const said = [...new Map(turns.flat().map((turn) => [turn.id, turn])).values()].filter(({ id }) => !shown.has(id));
  return {
    "My profile": bundle.profile,
    "How I like things done": bundle.directives.filter(({ kind }) => kind === "preference"),
    "What may have changed": changed,
    "What else I said lately": said.sort((one, other) => other.stated_at.localeCompare(one.stated_at)).slice(0, LATEST),
  };
}

export function AboutMe(): JSX.Element {
  const { actor } = useShared().viewer;
  const loaded = useRead((call) => readAboutMe(call, actor), actor);
  return (
    <>
      <Heading title="What it knows about me">
        Open anything to correct it. Everything else that is kept is under <a href="#/memory">Memory</a>.
      </Heading>
      <Await loaded={loaded}>
        {(parts) => {
          const filled = Object.entries(parts).filter(([, records]) => records.length > 0);
          if (filled.length === 0) {
            return (
              <Empty icon="person" title="Nothing yet">
                What you tell the agent about yourself will be shown here.
              </Empty>
            );
          }
          return filled.map(([name, records]) => (
            <Section key={name} title={name}>
              <ul class="rows">
                {records.map((record) => (
                  <Row key={record} record={record} />
                ))}
              </ul>
            </Section>
          ));
        }}
      </Await>
    </>
  );
}

function Row({ record }: { record: Known }): JSX.Element {
  const { id, kind, quote, changed_by = [] } = record;
  const end = async (call: Call) => {
    await call("end", { id });
    return `“${saying(record)}” is now in the past.`;
  };
  return (
    <li>
      <div>
        <a class="clamped" href={recordLink(id)}>
          {record.excerpt ?? saying(record)}
        </a>
        <Meta parts={[day(record.stated_at), period(record), quote && `from the words “${quote}”`]} />
        <MayHaveChanged id={id} changedBy={changed_by} />
      </div>
      <div class="actions fixed">
        {kind !== "episode" && changed_by.length === 0 && <Act label="No longer so" act={end} />}
        <Erase id={id} label="Forget…" />
      </div>
    </li>
  );
}
