/** What it knows about me: a chat user's own view of the memory, with the means to put it right. */

import type { JSX } from "preact";
import { Await, Empty, Heading, Pager, Section, StatusBadge } from "../parts/basics.tsx";
import { MayHaveChanged } from "../parts/later.tsx";
import { RecordRow } from "../parts/records.tsx";
import { usePaged, useShared } from "../state.ts";

export function AboutMe(): JSX.Element {
  const { actor } = useShared().viewer;
  const said = usePaged((call, cursor) => call("list", { writer: actor, newest_first: true, limit: 20, cursor }), []);
  return (
    <>
      <Heading title="What it knows about me">Open anything to correct or erase it.</Heading>
      <Await loaded={said}>
        {({ records }) =>
          records.length === 0 ? (
            <Empty icon="person" title="Nothing yet">
              What you tell the agent will be shown here.
            </Empty>
          ) : (
            <Section title="What I have said">
              <ul class="rows">
                {records.map((record) => (
                  <RecordRow key={record.id} record={record} aside={<StatusBadge {...record} />}>
                    <MayHaveChanged id={record.id} changedBy={record.changed_by} />
                  </RecordRow>
                ))}
              </ul>
            </Section>
          )
        }
      </Await>
      <Pager {...said} />
    </>
  );
}
