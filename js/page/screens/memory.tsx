/** Everything that is stored, newest first, whether or not it still counts. */

import type { JSX } from "preact";
import type { Kind } from "../../src/generated/types.ts";
import { Await, Empty, Heading, Pager, StatusBadge } from "../parts/basics.tsx";
import { Filter, Search } from "../parts/forms.tsx";
import { MayHaveChanged } from "../parts/later.tsx";
import { RecordRow } from "../parts/records.tsx";
import { useAddressed, usePaged } from "../state.ts";

const VIEWS: Record<string, Kind[] | undefined> = {
  Everything: undefined,
  Facts: ["fact"],
  "Instructions and preferences": ["constraint", "instruction", "preference"],
  "Things said or done": ["episode", "summary"],
  "Decisions and lessons": ["decision", "outcome", "lesson"],
  Tasks: ["task"],
};

export function Remembered(): JSX.Element {
  const [words, setWords] = useAddressed("search");
  const [view, setView] = useAddressed("view");
  const filters = { kinds: VIEWS[view], search: words || undefined, newest_first: true, limit: 50 };
  const listing = usePaged((call, cursor) => call("list", { ...filters, cursor }), filters);
  return (
    <>
      <Heading title="What is remembered">Open anything to see why it is kept, or to correct or erase it.</Heading>
      <div class="toolbar">
        <Search label="Search everything" initial={words} onSearch={setWords} />
        <Filter label="Which kind" options={Object.keys(VIEWS)} chosen={view} onChoose={setView} />
      </div>
      <Await loaded={listing}>
        {({ records }) =>
          records.length === 0 ? (
            <Empty icon="search" title="Nothing found">
              Nothing that is remembered matches.
            </Empty>
          ) : (
            <ul class="card rows">
              {records.map((record) => (
                <RecordRow key={record.id} record={record} aside={<StatusBadge {...record} />}>
                  <MayHaveChanged id={record.id} changedBy={record.changed_by} />
                </RecordRow>
              ))}
            </ul>
          )
        }
      </Await>
      <Pager {...listing} />
    </>
  );
}
