/** The first screen: what is waiting for a person, as plain questions. */

import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { ItemType } from "../../src/generated/types.ts";
import { Await, Empty, Heading, Pager } from "../parts/basics.tsx";
import { usePaged, useRead, useShared } from "../state.ts";
import type { Call, InboxItem } from "../wire.ts";
import { count } from "../words.ts";
import { Ageing, readAgeing } from "./ageing.tsx";
import { Question } from "./question.tsx";

const ASKED_SINGLY: ItemType[] = ["conflict", "proposal", "support_changed"];

/** Rules that are merely old are one question, however many they are. */
export async function countQuestions(call: Call): Promise<number> {
  const total = async (types: ItemType[]) => (await call("inbox", { types, limit: 1 })).total;
  const [single, ageing] = await Promise.all([total(ASKED_SINGLY), total(["revalidate"])]);
  return single + Math.min(ageing, 1);
}

export function Inbox(): JSX.Element {
  const { announce } = useShared();
  const inbox = usePaged((call, cursor) => call("inbox", { types: ASKED_SINGLY, cursor, limit: 50 }), []);
  const ageing = useRead(readAgeing, []);
  const { data } = inbox;
  // An answered question leaves the page and takes the focus with it, so the keyboard starts again from the top.
  useLayoutEffect(() => {
    if (data?.items.length === 0) inbox.back?.();
    if (document.activeElement === document.body) document.querySelector("main")?.focus({ preventScroll: true });
  }, [data, ageing.data]);
  const waiting = data && ageing.data && data.total + Math.min(ageing.data.total, 1);

  return (
    <>
      <Heading title="Inbox">
        {waiting ? `${count(waiting, "question")} waiting. Your answers decide what the agent relies on.` : ""}
      </Heading>
      {waiting === 0 && (
        <Empty icon="check" title="Nothing needs you">
          When the agent notices a change, or a rule is due for a check, you will be asked here.{" "}
          <button type="button" class="link" onClick={() => announce("The inbox is up to date.")}>
            Look again
          </button>
        </Empty>
      )}
      <Await loaded={inbox}>{({ items }) => items.map((item) => <Question key={identity(item)} item={item} />)}</Await>
      <Pager {...inbox} />
      {data && <Await loaded={ageing}>{(due) => due.total > 0 && <Ageing {...due} />}</Await>}
    </>
  );
}

/** Stays the same while an item gains observations. */
function identity({ scope, subject, attribute, when, ids, kind }: InboxItem): string {
  return JSON.stringify(subject && kind !== "draft" ? [scope, subject, attribute, when, kind] : ids[0]);
}
