/** The calls that the page makes, typed in the wire form. Only types are taken from the library. */

import type * as T from "../src/generated/types.ts";

type Snake<Name> = Name extends `${infer First}${infer Rest}`
  ? `${First extends Lowercase<First> ? First : `_${Lowercase<First>}`}${Snake<Rest>}`
  : Name;

/** A type of the library as it travels: names in snake case, and times as text. */
export type Wire<Type> = Type extends Date
  ? string
  : Type extends readonly (infer Item)[]
    ? Wire<Item>[]
    : Type extends object
      ? { [Name in keyof Type as Snake<Name>]: Wire<Type[Name]> }
      : Type;

export type Bundle = Wire<T.Bundle>;
export type Candidate = Wire<T.Candidate>;
export type Change = Wire<T.Change>;
export type Changed = Wire<T.Changed>;
export type Diff = Wire<T.Diff>;
export type DiffLine = Wire<T.DiffLine>;
export type DiffPeriod = Wire<T.DiffPeriod>;
export type Drafted = Wire<T.Drafted>;
export type Edit = NonNullable<Args<"propose">["edits"]>[number];
export type Erasure = Wire<T.Erasure>;
export type InboxItem = Wire<T.InboxItem>;
export type Inspection = Wire<T.Inspection>;
export type Listed = Wire<T.Listed>;
export type Period = Wire<T.Period>;
export type Stored = Wire<T.MemoryRecord>;
export type Timeline = Wire<T.Timeline>;

/** Who the server says is looking, and whether it has a model. */
export interface Viewer {
  actor: string;
  can_draft: boolean;
  /** The time by the memory's clock. */
  now: string;
  /** The scopes that this person can reach: the first 1,000. */
  areas: { scope: string; owners: string[] }[];
}

interface Calls {
  approve: [T.ApproveArgs, T.Changed];
  batch: [T.BatchArgs, T.Batched];
  confirm: [T.ConfirmArgs, T.Changed];
  correct: [T.CorrectArgs, T.Remembered];
  draft: [T.DraftArgs, T.Suggestion];
  end: [T.EndArgs, T.Changed];
  erase: [T.EraseArgs, T.Erasure];
  get_policy: [T.GetPolicyArgs, T.Policy];
  history: [T.HistoryArgs, T.Timeline];
  inbox: [T.InboxArgs, T.InboxPage];
  inspect: [T.InspectArgs, T.Inspection];
  list: [T.ListArgs, T.Listing];
  propose: [T.ProposeArgs, T.Drafted];
  recall: [T.RecallArgs, T.Bundle];
  reject: [T.RejectArgs, T.Changed];
  resolve: [T.ResolveArgs, T.Changed];
  retract: [T.RetractArgs, T.Changed];
  revoke: [T.RevokeArgs, T.Changed];
  set_availability: [T.SetAvailabilityArgs, T.Changed];
  why: [T.WhyArgs, T.Explanation];
}

export type Args<Op extends keyof Calls> = Wire<Calls[Op][0]>;
export type Call = <Op extends keyof Calls>(
  op: Op,
  args: Args<Op>,
  signal?: AbortSignal,
) => Promise<Wire<Calls[Op][1]>>;

/** Takes a request to the engine. `viewer` is the person whom the page shows as signed in. */
export type Send = (request: { op: string; args: object; viewer?: string }, signal?: AbortSignal) => Promise<unknown>;

/** What a failed call throws. */
export interface Failure {
  code?: T.ErrorCode;
  message: string;
  path?: string | null;
  /** The same call may work in a moment. */
  canRetry?: boolean;
}
