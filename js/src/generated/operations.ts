// Generated from the Rust types by `cargo run -p stillso-codegen`. Do not edit.

import { gather } from "../convert.ts";
import type { Model } from "../host/effects.ts";
import type * as T from "./types.ts";

type MaybeModel = { model?: Model | undefined };

/** The typed methods of a handle. */
export abstract class Operations {
  /** Runs an operation on typed arguments, and returns its typed result. */
  protected abstract invoke(op: string, args: object): Promise<unknown>;
  /** Likewise, where `args` may also hold a `model`. */
  protected abstract invokeWithModel(op: string, args: object): Promise<unknown>;

  /** Notes a record that goes against a consolidated claim, which puts the claim up for review. */
  addException(id: string, exception: string): Promise<T.Changed>;
  async addException(...given: unknown[]): Promise<unknown> {
    return this.invoke("add_exception", gather(["id", "exception"], 2, given));
  }

  /** Joins two names for one subject or attribute, or parts them again. */
  alias(options: T.AliasArgs): Promise<T.Changed>;
  async alias(...given: unknown[]): Promise<unknown> {
    return this.invoke("alias", gather([], 0, given));
  }

  /** Approves a proposed record, a draft or a decision, or reviews a record whose support changed. */
  approve(id: string, options?: Omit<T.ApproveArgs, "id">): Promise<T.Changed>;
  async approve(...given: unknown[]): Promise<unknown> {
    return this.invoke("approve", gather(["id"], 1, given));
  }

  /** Applies several writes in order: all of them, or none. */
  batch(calls: readonly T.WriteCallArgs[]): Promise<T.Batched>;
  async batch(...given: unknown[]): Promise<unknown> {
    return this.invoke("batch", gather(["calls"], 1, given));
  }

  /** Lists what has happened since a position, oldest first, with ids and no text. */
  changes(options?: T.ChangesSinceArgs): Promise<T.Feed>;
  async changes(...given: unknown[]): Promise<unknown> {
    return this.invoke("changes", gather([], 0, given));
  }

  /** Says whether a subject's attribute has a value that can be acted on, and on what evidence. */
  check(subject: string, attribute: string, options?: Omit<T.CheckArgs, "subject" | "attribute">): Promise<T.Checked>;
  async check(...given: unknown[]): Promise<unknown> {
    return this.invoke("check", gather(["subject", "attribute"], 2, given));
  }

  /** Records that a claim was seen to hold, which makes it fresh again. */
  confirm(id: string, options?: Omit<T.ConfirmArgs, "id">): Promise<T.Changed>;
  async confirm(...given: unknown[]): Promise<unknown> {
    return this.invoke("confirm", gather(["id"], 1, given));
  }

  /** Has a model propose patterns that several independent episodes show. */
  consolidate(scope: string, options?: Omit<T.ConsolidateArgs, "scope"> & MaybeModel): Promise<T.Consolidated>;
  /** Has a model propose patterns that several independent episodes show. */
  consolidate(options?: T.ConsolidateArgs & MaybeModel): Promise<T.Consolidated>;
  async consolidate(...given: unknown[]): Promise<unknown> {
    return this.invokeWithModel("consolidate", gather(["scope"], 0, given));
  }

  /** Says that a record was wrong, and writes a corrected copy in its place. */
  correct(id: string, changes: T.ChangesArgs, options?: Omit<T.CorrectArgs, "id" | "changes">): Promise<T.Remembered>;
  async correct(...given: unknown[]): Promise<unknown> {
    return this.invoke("correct", gather(["id", "changes"], 2, given));
  }

  /** Records an action with a prediction that can be measured. */
  decide(text: string, options?: Omit<T.DecideArgs, "text">): Promise<T.Remembered>;
  async decide(...given: unknown[]): Promise<unknown> {
    return this.invoke("decide", gather(["text"], 1, given));
  }

  /** Has a model turn a change in plain words into a proposal with a diff. */
  draft(text: string, options?: Omit<T.DraftArgs, "text"> & MaybeModel): Promise<T.Suggestion>;
  async draft(...given: unknown[]): Promise<unknown> {
    return this.invokeWithModel("draft", gather(["text"], 1, given));
  }

  /** Erases a whole space. Handles that are open on it go on with an empty one. */
  dropSpace(id: string): Promise<T.SpaceDropped>;
  async dropSpace(...given: unknown[]): Promise<unknown> {
    return this.invoke("drop_space", gather(["id"], 1, given));
  }

  /** Records that a value stopped being true. It stays the answer for its own period. */
  end(id: string, options?: Omit<T.EndArgs, "id">): Promise<T.Changed>;
  async end(...given: unknown[]): Promise<unknown> {
    return this.invoke("end", gather(["id"], 1, given));
  }

  /** Closes a session, and writes what it changed in the same commit. */
  endSession(session: string, options?: Omit<T.EndSessionArgs, "session">): Promise<T.SessionEnded>;
  async endSession(...given: unknown[]): Promise<unknown> {
    return this.invoke("end_session", gather(["session"], 1, given));
  }

  /** Removes records, and whatever holds their content, from storage for good. */
  erase(options?: T.EraseArgs): Promise<T.Erasure>;
  async erase(...given: unknown[]): Promise<unknown> {
    return this.invoke("erase", gather([], 0, given));
  }

  /** Writes the keyed facts and directives that stand as a CSV table, which `import` reads back. */
  exportCsv(options?: T.ExportCsvArgs): Promise<T.CsvTable>;
  async exportCsv(...given: unknown[]): Promise<unknown> {
    return this.invoke("export_csv", gather([], 0, given));
  }

  /** Returns the policy in force in a scope. */
  getPolicy(options?: T.GetPolicyArgs): Promise<T.Policy>;
  async getPolicy(...given: unknown[]): Promise<unknown> {
    return this.invoke("get_policy", gather([], 0, given));
  }

  /** Returns when a subject's attribute had which value, and when each was learnt. */
  history(subject: string, attribute: string, options?: Omit<T.HistoryArgs, "subject" | "attribute">): Promise<T.Timeline>;
  async history(...given: unknown[]): Promise<unknown> {
    return this.invoke("history", gather(["subject", "attribute"], 2, given));
  }

  /** Lists what awaits a person's ruling, most pressing first. */
  inbox(options?: T.InboxArgs): Promise<T.InboxPage>;
  async inbox(...given: unknown[]): Promise<unknown> {
    return this.invoke("inbox", gather([], 0, given));
  }

  /** Stores each turn of a conversation once. With a model, it also extracts facts and preferences. */
  ingest(messages: readonly T.Json[], options?: Omit<T.IngestArgs, "messages"> & MaybeModel): Promise<T.Ingested>;
  async ingest(...given: unknown[]): Promise<unknown> {
    return this.invokeWithModel("ingest", gather(["messages"], 1, given));
  }

  /** Returns everything that is known about one record. */
  inspect(id: string, options?: Omit<T.InspectArgs, "id">): Promise<T.Inspection>;
  async inspect(...given: unknown[]): Promise<unknown> {
    return this.invoke("inspect", gather(["id"], 1, given));
  }

  /** Lists stored records, a page at a time, whether or not they still count. */
  list(options?: T.ListArgs): Promise<T.Listing>;
  async list(...given: unknown[]): Promise<unknown> {
    return this.invoke("list", gather([], 0, given));
  }

  /** Drafts a change, which is applied when a person approves it. */
  propose(calls: readonly T.WriteCallArgs[], options?: Omit<T.ProposeArgs, "calls">): Promise<T.Drafted>;
  async propose(...given: unknown[]): Promise<unknown> {
    return this.invoke("propose", gather(["calls"], 1, given));
  }

  /** Has a model derive again the summaries, patterns and extracted facts whose sources have changed. */
  rebuild(options?: MaybeModel): Promise<T.Rebuilt>;
  async rebuild(...given: unknown[]): Promise<unknown> {
    return this.invokeWithModel("rebuild", gather([], 0, given));
  }

  /** Returns the governing directives and the relevant evidence, as text that fits a token budget. */
  recall(query: string, options?: Omit<T.RecallArgs, "query">): Promise<T.Bundle>;
  /** Returns the governing directives and the relevant evidence, as text that fits a token budget. */
  recall(options?: T.RecallArgs): Promise<T.Bundle>;
  async recall(...given: unknown[]): Promise<unknown> {
    return this.invoke("recall", gather(["query"], 0, given));
  }

  /** Records what came of a decision. */
  recordOutcome(decision: string, text: string, options?: Omit<T.RecordOutcomeArgs, "decision" | "text">): Promise<T.Remembered>;
  /** Records what came of a decision. */
  recordOutcome(decision: string, options?: Omit<T.RecordOutcomeArgs, "decision">): Promise<T.Remembered>;
  async recordOutcome(...given: unknown[]): Promise<unknown> {
    return this.invoke("record_outcome", gather(["decision", "text"], 1, given));
  }

  /** Drops the space's vectors, and embeds every record again with this handle's embedder. */
  reembed(): Promise<T.Resumed>;
  async reembed(...given: unknown[]): Promise<unknown> {
    return this.invoke("reembed", gather([], 0, given));
  }

  /** Compares a decision's prediction with its outcomes, and drafts a lesson for a person to approve. */
  reflect(decision: string, text: string, options?: Omit<T.ReflectArgs, "decision" | "text">): Promise<T.Reflection>;
  /** Compares a decision's prediction with its outcomes, and drafts a lesson for a person to approve. */
  reflect(decision: string, options?: Omit<T.ReflectArgs, "decision">): Promise<T.Reflection>;
  async reflect(...given: unknown[]): Promise<unknown> {
    return this.invoke("reflect", gather(["decision", "text"], 1, given));
  }

  /** Refuses a proposal, along with those of the same value. */
  reject(id: string, options?: Omit<T.RejectArgs, "id">): Promise<T.Changed>;
  async reject(...given: unknown[]): Promise<unknown> {
    return this.invoke("reject", gather(["id"], 1, given));
  }

  /** Stores something that was said, and says how it bears on what was known. */
  remember(text: string, options?: Omit<T.RememberArgs, "text">): Promise<T.Remembered>;
  /** Stores something that was said, and says how it bears on what was known. */
  remember(options?: T.RememberArgs): Promise<T.Remembered>;
  async remember(...given: unknown[]): Promise<unknown> {
    return this.invoke("remember", gather(["text"], 0, given));
  }

  /** Stores several records in order: all of them, or none. */
  rememberMany(records: readonly T.RememberArgs[]): Promise<T.RememberedMany>;
  async rememberMany(...given: unknown[]): Promise<unknown> {
    return this.invoke("remember_many", gather(["records"], 1, given));
  }

  /** Salvages what it can of a damaged log, and records that it did. */
  repair(): Promise<T.Repaired>;
  async repair(...given: unknown[]): Promise<unknown> {
    return this.invoke("repair", gather([], 0, given));
  }

  /** Returns each standing fact with its age and status, the open tasks, and warnings. */
  report(options?: T.ReportArgs): Promise<T.Situation>;
  async report(...given: unknown[]): Promise<unknown> {
    return this.invoke("report", gather([], 0, given));
  }

  /** Rules a conflict in favour of one record. */
  resolve(id: string, options?: Omit<T.ResolveArgs, "id">): Promise<T.Changed>;
  async resolve(...given: unknown[]): Promise<unknown> {
    return this.invoke("resolve", gather(["id"], 1, given));
  }

  /** Runs the work that was deferred while an embedder or a model was failing, or another process held the files. */
  resume(options?: MaybeModel): Promise<T.Resumed>;
  async resume(...given: unknown[]): Promise<unknown> {
    return this.invokeWithModel("resume", gather([], 0, given));
  }

  /** Says that a record was never true. What it had superseded stands again. */
  retract(id: string, options?: Omit<T.RetractArgs, "id">): Promise<T.Changed>;
  async retract(...given: unknown[]): Promise<unknown> {
    return this.invoke("retract", gather(["id"], 1, given));
  }

  /** Withdraws an approval. What stood before stands again. */
  revoke(id: string, options?: Omit<T.RevokeArgs, "id">): Promise<T.Changed>;
  async revoke(...given: unknown[]): Promise<unknown> {
    return this.invoke("revoke", gather(["id"], 1, given));
  }

  /** Archives or suppresses a record, or makes it available again. */
  setAvailability(id: string, state: T.Availability, options?: Omit<T.SetAvailabilityArgs, "id" | "state">): Promise<T.Changed>;
  async setAvailability(...given: unknown[]): Promise<unknown> {
    return this.invoke("set_availability", gather(["id", "state"], 2, given));
  }

  /** Changes the given fields of a scope's policy. */
  setPolicy(options?: T.SetPolicyArgs): Promise<T.Policy>;
  async setPolicy(...given: unknown[]): Promise<unknown> {
    return this.invoke("set_policy", gather([], 0, given));
  }

  /** Creates a task or changes its state. The last write wins. */
  setTask(id: string, options?: Omit<T.SetTaskArgs, "id">): Promise<T.Changed>;
  /** Creates a task or changes its state. The last write wins. */
  setTask(options?: T.SetTaskArgs): Promise<T.Changed>;
  async setTask(...given: unknown[]): Promise<unknown> {
    return this.invoke("set_task", gather(["id"], 0, given));
  }

  /** Records a source's new version, which makes the facts read from other versions stale. */
  sourceChanged(source: string, version: string, options?: Omit<T.SourceChangedArgs, "source" | "version">): Promise<T.Changed>;
  async sourceChanged(...given: unknown[]): Promise<unknown> {
    return this.invoke("source_changed", gather(["source", "version"], 2, given));
  }

  /** Lists the spaces of the store, a page at a time. */
  spaces(options?: T.SpacesArgs): Promise<T.SpacePage>;
  async spaces(...given: unknown[]): Promise<unknown> {
    return this.invoke("spaces", gather([], 0, given));
  }

  /** Has a model compact a thread's older turns into summaries. The turns stay as they are. */
  summarise(thread: string, options?: Omit<T.SummariseArgs, "thread"> & MaybeModel): Promise<T.Summarised>;
  /** Has a model compact a thread's older turns into summaries. The turns stay as they are. */
  summarise(options?: T.SummariseArgs & MaybeModel): Promise<T.Summarised>;
  async summarise(...given: unknown[]): Promise<unknown> {
    return this.invokeWithModel("summarise", gather(["thread"], 0, given));
  }

  /** Erases what has expired. */
  sweep(options?: T.SweepArgs): Promise<T.Erasure>;
  async sweep(...given: unknown[]): Promise<unknown> {
    return this.invoke("sweep", gather([], 0, given));
  }

  /** Makes one source's keyed records match a table. From a non-authority it is one proposal. */
  sync(source: string, records: readonly T.RememberArgs[], options?: Omit<T.SyncArgs, "source" | "records">): Promise<T.Synced>;
  async sync(...given: unknown[]): Promise<unknown> {
    return this.invoke("sync", gather(["source", "records"], 2, given));
  }

  /** Reads the space's whole log from the store, and reports edited and missing entries. */
  verifyStore(): Promise<T.Verification>;
  async verifyStore(...given: unknown[]): Promise<unknown> {
    return this.invoke("verify_store", gather([], 0, given));
  }

  /** Explains why a record appears in a recall, or does not. */
  why(id: string, options?: Omit<T.WhyArgs, "id">): Promise<T.Explanation>;
  async why(...given: unknown[]): Promise<unknown> {
    return this.invoke("why", gather(["id"], 1, given));
  }
}
