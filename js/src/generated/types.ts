// Generated from the Rust types by `cargo run -p stillso-codegen`. Do not edit.

export interface AddExceptionArgs {
  /** The id of the record that goes against it. */
  exception: string;
  /** The consolidated claim. */
  id: string;
}

export interface AliasArgs {
  /** The other name. */
  sameAs: string;
  /** A name of an attribute. Give this or `subject`. */
  attribute?: string | undefined;
  /** The names are joined in this scope and below it. */
  scope?: string | undefined;
  /** A name of a subject. Give this or `attribute`. */
  subject?: string | undefined;
  /** Part the two names again. */
  undo?: boolean | undefined;
}

/** An option that a decision turned down. */
export interface Alternative {
  /** Why it lost. */
  reason: string | null;
  text: string;
}

/** An option that a decision turned down. */
export interface AlternativeArgs {
  text: string;
  /** Why it lost. */
  reason?: string | undefined;
}

export interface ApproveArgs {
  /** A proposed record, a draft, a decision, or a record under review. */
  id: string;
  /** Edits to make to the record first. */
  changes?: ChangesArgs | undefined;
  /** Return the diff, and change nothing. */
  dryRun?: boolean | undefined;
  /** Approve it only until this time. */
  expiresAt?: TimeInput | undefined;
  reason?: string | undefined;
  /** Let a directive also take the place of the declared ones and the constraints on its key. */
  replaceDeclared?: boolean | undefined;
  /** The `version` of the inbox item that was seen. Fails with `outdated` if it has changed since. */
  version?: number | undefined;
  /** Approve it only for these contexts. */
  when?: Record<string, Values> | undefined;
}

/**
 * Which reads admit a record.
 * - `archived`: Only reads with `include_history` admit it.
 * - `suppressed`: No bundle admits it.
 */
export type Availability =
  | "available"
  | "archived"
  | "suppressed";

export interface BatchArgs {
  calls: readonly WriteCallArgs[];
}

/** What came of a batch. */
export interface Batched {
  position: number;
  /** Each call's answer, in order. */
  results: Json[];
}

/** A bounded working set, ready for a prompt. */
export interface Bundle {
  directives: Directive[];
  /** Best first. Every side of a conflict is an item. */
  evidence: Evidence[];
  /** The closest misses: 20 at most. */
  leftOut: LeftOut[];
  position: number;
  /**
   * What is protected, lasting, coming up or presently true of the user, if `profile` was asked for. `evidence`
   * does not repeat it.
   */
  profile: Evidence[];
  /** Set when `log` was asked for. */
  receipt: string | null;
  /** How many lines at the start of `text` do not depend on the query: the directives and the profile. */
  stableLines: number;
  /** What goes into the prompt. */
  text: string;
  /** The estimated size of `text`, never above the budget. */
  tokens: number;
  trace: Trace;
  /** What bears on the query and starts later: 5 at most from one space. None of it holds yet. */
  upcoming: Evidence[];
  warnings: Warning[];
}

/** A value in question. */
export interface Candidate {
  ageDays: number | null;
  /** The records that give it: the latest 100 at most. */
  ids: string[];
  /** When it was last known to hold. Null if nobody knows. */
  lastConfirmedAt: Date | null;
  /** How many records give it. */
  observations: number;
  /** Their sources, or their writers where they name none: 100 at most. */
  sources: string[];
  /** False for a challenger. */
  standing: boolean;
  /** How many independent sources give it. */
  support: number;
  value: Scalar;
  /** False while it rests on an agent's unreviewed report, or on a proposal. */
  vouched: boolean;
}

/** A fact of a shared space, which an observation in the handle's own goes against. */
export interface ChallengedFact {
  id: string;
  space: string;
  value: Scalar;
}

/** One thing that was done to a record. */
export interface Change {
  actor: string;
  /** The time that it spoke of: a start, a sighting or an end. */
  at: Date | null;
  /** The record. */
  id: string;
  /** The version of the policy under which it was done. */
  policyVersion: number;
  position: number;
  reason: string | null;
  recordedAt: Date;
  type: ChangeType;
  value: Scalar | null;
}

/**
 * What happened to a record.
 * - `resolved`: It won a conflict.
 * - `restored`: It was made available again.
 * - `doubted`: What had displaced it was erased, so it needs confirming.
 */
export type ChangeType =
  | "stated"
  | "proposed"
  | "corrected"
  | "confirmed"
  | "ended"
  | "retracted"
  | "approved"
  | "rejected"
  | "revoked"
  | "archived"
  | "suppressed"
  | "exception_added"
  | "resolved"
  | "restored"
  | "doubted";

/** What came of a change to what is stored. */
export interface Changed {
  /** The record that now stands for the change, if it was about one. */
  id: string | null;
  message: string;
  position: number;
  /** The ids of the other records that it affected. */
  related: string[];
  /** For an approval, what it changed. */
  diff?: Diff;
  /** For an approval that can be taken back, the calls for a `batch` that does so. */
  undo?: WriteCall[];
}

/** Fields of `remember` to change. `null` clears one. */
export interface ChangesArgs {
  /** Which property of the subject the claim gives. */
  attribute?: string | null | undefined;
  /** The ids of the records whose content it holds. It is erased with them. */
  basedOn?: readonly string[] | null | undefined;
  /** How well it is supported, from 0 to 1. It never affects authority, status or ranking. */
  confidence?: number | null | undefined;
  /** The recipe that derived it, so that it can be rebuilt. */
  derivedBy?: string | null | undefined;
  /** The ids of the records that go against it. */
  exceptions?: readonly string[] | null | undefined;
  /** How long it may go unconfirmed before it is stale. */
  freshFor?: Duration | null | undefined;
  /** When it was seen to be true. This says nothing about earlier times. */
  heldAt?: HeldAt | null | undefined;
  /** How long to keep it. After that no read shows it, and `sweep` erases it. */
  keepFor?: Duration | null | undefined;
  /** `fact` by default. */
  kind?: Kind | null | undefined;
  /** It stands beside the key's other values that say `many`. */
  many?: boolean | null | undefined;
  /** Your own JSON. */
  metadata?: Json | null | undefined;
  /** By default it follows from the writer. */
  origin?: Origin | null | undefined;
  /** Why it must not be crowded out, such as "costly failure". */
  protected?: string | null | undefined;
  /** The words that it was drawn from: those of a `based_on` episode, or of a `source` such as `file:PATH`. */
  quote?: string | null | undefined;
  /** The ids of the records that it takes over from. */
  replaces?: readonly string[] | null | undefined;
  /** A path such as `acme/payments`. By default the handle's first scope, else `default`. */
  scope?: string | null | undefined;
  /** Hide it from agent handles that were not opened with `sensitive`. */
  sensitive?: boolean | null | undefined;
  /** Only reads that name this session see it. It expires with the session, or after 24 hours. */
  session?: string | null | undefined;
  /** Who or what it comes from. For an episode, the speaker. */
  source?: string | null | undefined;
  /** The version of the source that was read; see `source_changed`. */
  sourceVersion?: string | null | undefined;
  /** When it was said. Now by default. */
  statedAt?: TimeInput | null | undefined;
  /** What the claim is about. With `attribute` it forms a key, on which disagreement is noticed. */
  subject?: string | null | undefined;
  /** The ids of the records that it cites. */
  supportedBy?: readonly string[] | null | undefined;
  /** It is an exception until `valid_to`, after which the earlier value stands again. */
  temporary?: boolean | null | undefined;
  /** What was said, in words. */
  text?: string | null | undefined;
  /** The conversation or document that an episode belongs to. */
  thread?: string | null | undefined;
  /** When it became true. May be just a month or a year. */
  validFrom?: TimeInput | null | undefined;
  /** When it stopped, or will stop, being true. May be just a month or a year. */
  validTo?: TimeInput | null | undefined;
  /** The value of that property. */
  value?: Scalar | null | undefined;
  /** The contexts that it is limited to, such as `{"env": "prod"}`. */
  when?: Record<string, Values> | null | undefined;
}

export interface ChangesSinceArgs {
  /** 1,000 by default. */
  limit?: number | undefined;
  /** By default the handle's. */
  scopes?: readonly string[] | undefined;
  /** Also list what happened to this session's records. */
  session?: string | undefined;
  /** Only what happened after this position, or at or after this time. By default, everything. */
  since?: KnownAt | undefined;
}

export interface CheckArgs {
  attribute: string;
  subject: string;
  /** The situation, matched against each record's `when`. */
  context?: Record<string, Scalar> | undefined;
  /** Use only what was recorded by this time or position. */
  knownAt?: KnownAt | undefined;
  /** Call anything stale that was last confirmed longer ago than this. */
  maxAge?: Duration | undefined;
  /** By default the handle's first scope, else `default`. */
  scope?: string | undefined;
  /** Also read this session's records. */
  session?: string | undefined;
  /** The time asked about. By default the time of `known_at`, else now. */
  validAt?: TimeInput | undefined;
}

/** Whether a subject's attribute has a value, and on what evidence. */
export interface Checked {
  /** Every value in question, with its evidence. */
  candidates: Candidate[];
  /** The answer in a sentence. */
  message: string;
  position: number;
  status: Status;
  /** Null unless it is safe to act on. For a `many` key, the list of current values. */
  value: Values | null;
  warnings: Warning[];
  /** The space that it is from, on a handle that shares others. */
  space?: string;
  /** The value, if it is safe to act on. Otherwise it throws a `StillsoError`. */
  require(): Values;
}

/** A record's `quote`, checked against its `source` by the `sources` of `open`. */
export interface Citation {
  /** The line that seems to stand in the quote's place, if one was found. */
  now: string | null;
  /** Why the source could not be read. */
  problem: string | null;
  state: CitationState;
}

/**
 * Whether a source still holds a quote.
 * - `holds`: The quote is there.
 * - `changed`: The source is there, and the quote is not.
 * - `gone`: The source is gone.
 * - `unreadable`: The source could not be read.
 */
export type CitationState =
  | "holds"
  | "changed"
  | "gone"
  | "unreadable";

export interface ConfirmArgs {
  id: string;
  /** When it was seen to hold. Now by default. */
  at?: TimeInput | undefined;
  /** Fail with `outdated` if the key has changed since this position. */
  ifPosition?: number | undefined;
}

export interface ConsolidateArgs {
  /** Store each pattern as a proposal. True by default. */
  persist?: boolean | undefined;
  /** By default the handle's first scope, else `default`. */
  scope?: string | undefined;
}

/** The patterns that a model found in a scope's episodes. */
export interface Consolidated {
  /** Whether the model's work waits for `resume`. */
  deferred: boolean;
  message: string;
  patterns: Pattern[];
  position: number;
  /** What went wrong with the model or its output. No episode is changed either way. */
  problems: string[];
}

export interface CorrectArgs {
  changes: ChangesArgs;
  id: string;
  /** Fail with `outdated` if the key has changed since this position. */
  ifPosition?: number | undefined;
  /** Your own id for the corrected copy. */
  newId?: string | undefined;
  reason?: string | undefined;
}

/** How much is in scope. */
export interface Counts {
  challenged: number;
  conflicted: number;
  current: number;
  facts: number;
  openTasks: number;
  records: number;
  stale: number;
}

/** Rules as a table that a spreadsheet opens safely, and that `import` reads back. */
export interface CsvTable {
  position: number;
  rows: number;
  text: string;
}

/**
 * How a table writes dates such as 03/04/2026.
 * - `dmy`: Day first.
 * - `mdy`: Month first.
 */
export type DateOrder =
  | "dmy"
  | "mdy";

export interface DecideArgs {
  /** The action. */
  text: string;
  /** What was turned down, and why. */
  alternatives?: readonly AlternativeArgs[] | undefined;
  /** The ids of the records whose content it holds. It is erased with them. */
  basedOn?: readonly string[] | undefined;
  /** How likely the prediction is, from 0 to 1. */
  confidence?: number | undefined;
  /** Your own id, which makes a retry harmless. */
  id?: string | undefined;
  /** How long to keep it. */
  keepFor?: Duration | undefined;
  /** Your own JSON. */
  metadata?: Json | undefined;
  /** What is expected, as names and values that an outcome can be measured against. */
  prediction?: Record<string, Scalar> | undefined;
  /** Why it must not be crowded out, such as "costly failure". */
  protected?: string | undefined;
  /** The ids of the records that it takes over from. */
  replaces?: readonly string[] | undefined;
  /** Where it belongs. An outcome or a lesson lies in the scope of its decision. */
  scope?: string | undefined;
  /** Hide it from agent handles that were not opened with `sensitive`. */
  sensitive?: boolean | undefined;
  /** Only reads that name this session see it. */
  session?: string | undefined;
  /** Who or what it comes from. */
  source?: string | undefined;
  /** When it was said. Now by default. */
  statedAt?: TimeInput | undefined;
  /** The ids of the records that informed it. */
  supportedBy?: readonly string[] | undefined;
  /** The conversation that it belongs to. */
  thread?: string | undefined;
  /** The contexts that it is limited to. */
  when?: Record<string, Values> | undefined;
}

/** What a table writes before the fraction of a number. */
export type DecimalMark =
  | "point"
  | "comma";

/** One prediction beside its result. */
export interface Delta {
  /** The two differ; for numbers, by over a tenth of the prediction. */
  missed: boolean;
  name: string;
  /** Null if no outcome measured it. */
  observed: Scalar | null;
  predicted: Scalar;
}

/** What would change. */
export interface Diff {
  changes: DiffLine[];
  /** Why a draft can no longer be applied, if it cannot. */
  problem: string | null;
  /** The changes in plain words. */
  sentence: string;
}

/** One change. */
export interface DiffLine {
  /** The value, or else the text, that would stand. */
  after: Scalar | null;
  attribute: string | null;
  /** The value, or else the text, that stands. */
  before: Scalar | null;
  /** The record that it is about, if that is stored. */
  id: string | null;
  /** What else would change, such as its wording or its freshness. */
  notes: string[];
  /** The operation that makes it. */
  op: string;
  scope: string | null;
  sentence: string;
  subject: string | null;
  /** What it would say. */
  timelineAfter: DiffPeriod[];
  /** What the rule says at every time, oldest first. Empty if the line is not about what a rule says. */
  timelineBefore: DiffPeriod[];
  when: Record<string, Values> | null;
}

/** A stretch of time over which a rule says one thing. */
export interface DiffPeriod {
  /** `current`, even if it is stale or challenged; or else `conflicted`, `ended` or `unknown`. */
  status: Status;
  /** Null for the first. */
  validFrom: Date | null;
  /** Null for the last. */
  validTo: Date | null;
  /** The values, or else the texts, that hold or are in conflict. */
  values: Scalar[];
}

/** A record that governs. */
export interface Directive {
  /** The actor who declared or approved it. */
  authorisedBy: string;
  id: string;
  kind: Kind;
  origin: Origin;
  recordedAt: Date;
  scope: string;
  statedAt: Date;
  /** `current`, `stale`, or `conflicted` for constraints that differ. */
  status: Status;
  /** Its text, or else its key and value in words. */
  text: string;
  /** The actor who wrote it. */
  writer: string;
  /** What a decision turned down. */
  alternatives?: Alternative[];
  attribute?: string;
  basedOn?: string[];
  /** A draft's calls, in the wire form. */
  calls?: Json;
  /** What a lesson says to check next time. */
  checkFirst?: string[];
  /** Whether its quote is still in its source. Absent if the `sources` of `open` do not read that. */
  citation?: Citation;
  confidence?: number;
  /** The id of the record that this one corrects. */
  corrects?: string;
  derivedBy?: string;
  exceptions?: string[];
  freshFor?: Duration;
  heldAt?: Date;
  keepFor?: Duration;
  many?: boolean;
  metadata?: Json;
  /** When a deferred task may run. */
  notBefore?: Date;
  outcome?: Outcome;
  /** What a decision expected. */
  prediction?: Record<string, Scalar>;
  protected?: string;
  quote?: string;
  replaces?: string[];
  /** What an outcome measured. */
  result?: Record<string, Scalar>;
  sensitive?: boolean;
  session?: string;
  source?: string;
  sourceVersion?: string;
  /** The space that it is in, on a handle that shares others. */
  space?: string;
  /** A task's state. */
  state?: TaskState;
  subject?: string;
  supportedBy?: string[];
  temporary?: boolean;
  thread?: string;
  /** Nobody knows when it held. */
  undated?: boolean;
  validFrom?: Date;
  /** Set when `valid_from` is only the start of a month or a year. */
  validFromPrecision?: Precision;
  validTo?: Date;
  /** Set when `valid_to` is only the start of a month or a year. */
  validToPrecision?: Precision;
  value?: Scalar;
  when?: Record<string, Values>;
}

export interface DraftArgs {
  /** The change, in plain words. */
  text: string;
  /** Return the edits and their diff, and store no draft. */
  dryRun?: boolean | undefined;
  /** Where the rules are looked for, and where a new one goes. By default the handle's. */
  scope?: string | undefined;
}

/** A drafted change that awaits approval. */
export interface Drafted {
  diff: Diff;
  /** Pass it to `approve` or `reject`. Empty after a dry run. */
  id: string;
  message: string;
  /** Who can approve it. If empty, any person. */
  owners: string[];
  position: number;
}

export interface DropSpaceArgs {
  /** The space. */
  id: string;
}

/** Such as 90m, 12h, 7d, 2w, 1y or forever. */
export type Duration = string;

/** A change to a rule, as its owner would put it. */
export interface Edit {
  action: EditAction;
  /** For `add`. */
  attribute: string | null;
  /** A record of the rule. Every action but `add` needs it. */
  id: string | null;
  /** For `add`: `fact` by default. */
  kind: Kind | null;
  /** For `add`. */
  scope: string | null;
  /** For `add`. */
  subject: string | null;
  /** The new wording. By default the old, with the new value in place of the old one. */
  text: string | null;
  /** When the edit takes effect. Now by default. */
  validFrom: TimeInput | null;
  /** When the new value stops. */
  validTo: TimeInput | null;
  value: Scalar | null;
}

/**
 * What an edit does to a rule.
 * - `add`: A new rule. If its key is taken, the value joins a list of values, or replaces a single one.
 * - `change`: A new value or text. The rule keeps its end date, freshness, wording and type, its pauses and
 * later changes.
 * - `pause`: Another value until `valid_to`, in place of any pause that is running.
 * - `end`: The rule stops, with its pauses and coming changes.
 * - `cancel`: Calls off the pause or the coming change that `id` names.
 */
export type EditAction =
  | "add"
  | "change"
  | "pause"
  | "end"
  | "cancel";

/** A change to a rule, as its owner would put it. */
export interface EditArgs {
  action: EditAction;
  /** For `add`. */
  attribute?: string | undefined;
  /** A record of the rule. Every action but `add` needs it. */
  id?: string | undefined;
  /** For `add`: `fact` by default. */
  kind?: Kind | undefined;
  /** For `add`. */
  scope?: string | undefined;
  /** For `add`. */
  subject?: string | undefined;
  /** The new wording. By default the old, with the new value in place of the old one. */
  text?: string | undefined;
  /** When the edit takes effect. Now by default. */
  validFrom?: TimeInput | undefined;
  /** When the new value stops. */
  validTo?: TimeInput | undefined;
  value?: Scalar | undefined;
}

/**
 * What a write did.
 * - `duplicate`: Nothing was written: a retry, a rejected inference again, or a recalled bundle. For a bundle,
 * `id` is the first record that it quotes, or empty.
 * - `proposed`: It awaits review.
 * - `conflict`: It conflicts with another claim.
 * - `revised`: It superseded something.
 * - `supported`: It repeats a value that stands.
 */
export type Effect =
  | "added"
  | "duplicate"
  | "proposed"
  | "conflict"
  | "revised"
  | "supported";

export interface EndArgs {
  id: string;
  /** When it stopped being true. Now by default. May be just a month or a year. */
  at?: TimeInput | undefined;
  /** Fail with `outdated` if the key has changed since this position. */
  ifPosition?: number | undefined;
  reason?: string | undefined;
}

export interface EndSessionArgs {
  session: string;
  /** The scope that the session worked in, and the default for `updates`. */
  scope?: string | undefined;
  /** What the session changed in the world, written in the same commit. */
  updates?: readonly RememberArgs[] | undefined;
}

/** What to erase: give one of `ids`, `scope`, `subject`, `source` and `actor`. */
export interface EraseArgs {
  /** Every record that this actor wrote. */
  actor?: string | undefined;
  /** Return what would go, and change nothing. */
  dryRun?: boolean | undefined;
  ids?: readonly string[] | undefined;
  /** Leave a salted marker that refuses the same content later. True by default. */
  marker?: boolean | undefined;
  /** Every record in or below this scope. */
  scope?: string | undefined;
  /** Every record from this source. */
  source?: string | undefined;
  /** Every record with this subject. */
  subject?: string | undefined;
}

/** The receipt of an erasure. */
export interface Erasure {
  /** False while another process keeps the bytes from leaving the files. They go at the next chance. */
  complete: boolean;
  dryRun: boolean;
  /** The ids of what went, or would go. */
  erased: string[];
  message: string;
  position: number;
  /**
   * The ids of surviving records that it was drawn from, that cite it or that repeat it. A dry run also looks
   * for those that hold most of its words.
   */
  review: string[];
  /** For a person, how many more went, or would go, that this handle cannot read. Otherwise 0. */
  unseen: number;
}

/**
 * Why a call failed. Programs may branch on it.
 * - `invalid`: The request is malformed, has an unknown field, or makes no sense for its target.
 * - `not_found`: No record that this handle can read has that id.
 * - `forbidden`: This handle may not do that.
 * - `id_taken`: The id already holds other content.
 * - `erased`: The record, or the same content, was erased.
 * - `secret`: The text looks like a credential.
 * - `outdated`: What the call was based on has changed since.
 * - `too_large`: A stated limit was passed.
 * - `budget_too_small`: The constraints and instructions alone do not fit the budget.
 * - `embedder_mismatch`: The stored vectors come from another embedder.
 * - `corrupt`: The store is damaged, was changed from outside, or is not a stillso store.
 * - `newer_format`: A newer release wrote the store.
 * - `storage`: The store could not be read or written.
 * - `closed`: The handle was closed.
 */
export type ErrorCode =
  | "invalid"
  | "not_found"
  | "forbidden"
  | "id_taken"
  | "erased"
  | "secret"
  | "outdated"
  | "too_large"
  | "budget_too_small"
  | "embedder_mismatch"
  | "corrupt"
  | "newer_format"
  | "storage"
  | "closed";

/** A record that bears on the query. */
export interface Evidence {
  /** Days since it was last known to hold, or was said. */
  ageDays: number | null;
  /** The ids of the later statements that seem to change it, latest first. It is advice, from their words. */
  changedBy: string[];
  id: string;
  kind: Kind;
  origin: Origin;
  recordedAt: Date;
  scope: string;
  /** Its relevance. Scores compare within one bundle only. */
  score: number;
  standing: Standing;
  statedAt: Date;
  status: Status;
  /** Its text, or else its key and value in words. */
  text: string;
  /** The actor who wrote it. */
  writer: string;
  /** What a decision turned down. */
  alternatives?: Alternative[];
  attribute?: string;
  basedOn?: string[];
  /** A draft's calls, in the wire form. */
  calls?: Json;
  /** What a lesson says to check next time. */
  checkFirst?: string[];
  /** Whether its quote is still in its source. Absent if the `sources` of `open` do not read that. */
  citation?: Citation;
  confidence?: number;
  /** The id of the record that this one corrects. */
  corrects?: string;
  derivedBy?: string;
  exceptions?: string[];
  /** The passage that the bundle's text quotes, if that is not the whole. */
  excerpt?: string;
  freshFor?: Duration;
  heldAt?: Date;
  keepFor?: Duration;
  many?: boolean;
  metadata?: Json;
  /** When a deferred task may run. */
  notBefore?: Date;
  outcome?: Outcome;
  /** What a decision expected. */
  prediction?: Record<string, Scalar>;
  protected?: string;
  quote?: string;
  replaces?: string[];
  /** What an outcome measured. */
  result?: Record<string, Scalar>;
  sensitive?: boolean;
  session?: string;
  source?: string;
  sourceVersion?: string;
  /** The space that it is in, on a handle that shares others. */
  space?: string;
  /** A task's state. */
  state?: TaskState;
  subject?: string;
  supportedBy?: string[];
  temporary?: boolean;
  thread?: string;
  /** Nobody knows when it held. */
  undated?: boolean;
  validFrom?: Date;
  /** Set when `valid_from` is only the start of a month or a year. */
  validFromPrecision?: Precision;
  validTo?: Date;
  /** Set when `valid_to` is only the start of a month or a year. */
  validToPrecision?: Precision;
  value?: Scalar;
  when?: Record<string, Values>;
}

/** Why a record appeared, or did not. */
export interface Explanation {
  /** The ids of the later statements that seem to change it. `message` gives the words that decided it. */
  changedBy: string[];
  id: string;
  included: boolean;
  /** The reasons in a sentence. */
  message: string;
  position: number;
  reasons: Reason[];
  /** The space that it is from, on a handle that shares others. */
  space?: string;
}

/** With none of these, the whole space. With one, all that `erase` would take for it, in a form to hand over. */
export interface ExportArgs {
  /** Every record that this actor wrote. */
  actor?: string | undefined;
  /** `json` by default. */
  format?: ExportFormat | undefined;
  /** Every record in or below this scope. */
  scope?: string | undefined;
  /** Every record from this source. */
  source?: string | undefined;
  /** Every record with this subject. */
  subject?: string | undefined;
}

export interface ExportCsvArgs {
  /** Only rules in or below this scope. By default the handle's. */
  scope?: string | undefined;
  /** Only rules from this source, such as the name of an imported table. */
  source?: string | undefined;
}

/**
 * The form in which a person's data is written.
 * - `json`: JSON Lines: one record to a line, with its status and what was done to it.
 * - `text`: Plain text, for a person to read.
 */
export type ExportFormat =
  | "json"
  | "text";

/** What an export wrote. */
export interface Exported {
  position: number;
  /** The records that it holds the content of. */
  records: number;
}

/** One page of what happened. */
export interface Feed {
  /** Oldest first. */
  changes: FeedEntry[];
  /** Whether another page is ready. */
  more: boolean;
  /** Where this page ends. Pass it as `since` to go on. */
  position: number;
}

/** One thing that happened. It holds no record's text or value. */
export interface FeedEntry {
  /** Null for a name that was erased. */
  actor: string | null;
  /** The record that it happened to, or all that an erasure took or a `sync` confirmed. */
  ids: string[];
  /** The record's kind. Null once it is erased or has expired, and for a `sync`'s confirmations. */
  kind: Kind | null;
  /** No other change has it. Pass it as `since` to go on after this one. */
  position: number;
  /** The question that now waits in the inbox about this record, or about one that rests on it. */
  question: ItemType | null;
  recordedAt: Date;
  /** Null for the whole space, for an erasure or a `sync`'s confirmations, and for a name that was erased. */
  scope: string | null;
  type: FeedType;
}

/**
 * What happened, in the change feed.
 * - `stated`: A record was written.
 * - `proposed`: A record or a draft was written, and has no effect until a person approves it.
 * - `corrected`: A corrected copy of a record was written, or a task's new state.
 * - `resolved`: It won a conflict.
 * - `settled`: A proposal was closed by the approval of another.
 * - `restored`: It was made available again.
 * - `doubted`: What had displaced it was erased, so it needs confirming.
 * - `erased`: Records were erased, or swept once they had expired. Remove any copies of yours.
 * - `alias_changed`: Two names were joined or parted.
 * - `source_changed`: A source has a new version.
 */
export type FeedType =
  | "confirmed"
  | "ended"
  | "retracted"
  | "approved"
  | "rejected"
  | "revoked"
  | "archived"
  | "suppressed"
  | "exception_added"
  | "policy_changed"
  | "session_ended"
  | "stated"
  | "proposed"
  | "corrected"
  | "resolved"
  | "settled"
  | "restored"
  | "doubted"
  | "erased"
  | "alias_changed"
  | "source_changed";

/**
 * What `ingest` does when a user asks for something to be forgotten.
 * - `ignore`: Nothing: the request is a turn like any other.
 * - `hide`: Suppresses the records that hold the matter.
 * - `erase`: Erases them.
 */
export type ForgetRequests =
  | "ignore"
  | "hide"
  | "erase";

export interface GetPolicyArgs {
  /** By default the handle's first scope, else the whole space. */
  scope?: string | undefined;
}

/** A time in ISO 8601, or `unknown`. */
export type HeldAt = string | Date;

export interface HistoryArgs {
  attribute: string;
  subject: string;
  /** The situation, matched against each record's `when`. */
  context?: Record<string, Scalar> | undefined;
  /** Use only what was recorded by this time or position. */
  knownAt?: KnownAt | undefined;
  /** By default the handle's first scope, else `default`. */
  scope?: string | undefined;
}

export interface ImportArgs {
  /** Approve the rules of a Markdown file, all at once. It needs a person's handle. */
  approve?: boolean | undefined;
  /** For a table, the field that each of your columns gives, such as `{"Product": "subject"}`. */
  columns?: Record<string, string> | undefined;
  /** Settles a table's dates, such as 03/04/2026, if no other date does. */
  dateOrder?: DateOrder | undefined;
  /** Settles a table's numbers, such as 1,234, if no other number does. */
  decimal?: DecimalMark | undefined;
  /** Return what would happen, and change nothing. */
  dryRun?: boolean | undefined;
  /** The name or path of the file. It names a table that has no other name, and Markdown's records cite it. */
  fileName?: string | undefined;
  /** By default it is told from the content. */
  format?: ImportFormat | undefined;
  /** Where the records go. By default the handle's first scope, else `default`. */
  scope?: string | undefined;
  /** Where they come from. For a table, its name: only rows of that name are revised or ended. */
  source?: string | undefined;
  /** The name of a chat log's conversation. */
  thread?: string | undefined;
}

/**
 * What a file holds.
 * - `stillso`: An export of a space.
 * - `records`: JSON Lines, each the arguments of `remember`.
 * - `mcp`: The file of the MCP reference memory server.
 * - `mem0`: Memories from mem0.
 * - `chat`: Messages, each with `role` and `content`.
 * - `chatgpt`: The `conversations.json` of ChatGPT's data export.
 * - `claude`: The `conversations.json` or `memories.json` of Claude's data export.
 * - `letta`: An agent file of Letta's.
 * - `csv`: A rule table, with columns named like the fields of `remember`.
 * - `markdown`: A Markdown file, such as CLAUDE.md, AGENTS.md, a Cursor rule or a handbook.
 * - `claude_code`: A session log of Claude Code.
 * - `codex`: A session log of Codex.
 */
export type ImportFormat =
  | "stillso"
  | "records"
  | "mcp"
  | "mem0"
  | "chat"
  | "chatgpt"
  | "claude"
  | "letta"
  | "csv"
  | "markdown"
  | "claude_code"
  | "codex";

/** What an import did, or would do. */
export interface Imported {
  /** The records that were added. */
  added: number;
  /** The records that `approve` approved. */
  approved: number;
  /** The file's records that conflict with another. Neither side is taken as true until someone rules. */
  conflicts: number;
  /** Whether some of the model's work waits for `resume`. */
  deferred: boolean;
  /** What a table does to each row. */
  diff: RowChange[];
  /** The draft that holds a table's changes, if the caller is not an authority. */
  draft: string | null;
  dryRun: boolean;
  /** The rows or passages that the file no longer has. */
  ended: number;
  /** The records here that an erasure in the file took. */
  erased: number;
  /** The ids of the records that a user asked to have forgotten. They are now suppressed or erased. */
  forgotten: string[];
  format: ImportFormat;
  message: string;
  /** Anything else worth knowing about how the file was read. */
  notes: string[];
  position: number;
  /** What went wrong with the model or its output. */
  problems: string[];
  /** The added and revised records that await a person's approval. */
  proposed: number;
  /** The records from which a credential was removed. */
  redacted: number;
  /** The records that stayed out because they, or what they are based on, were erased here. */
  refused: number;
  /** What came of each fact and preference that a model found in a chat log. */
  results: Remembered[];
  /** The rows of a table that have a new value, and the passages of Markdown that were reworded. */
  revised: number;
  /** The messages of a chat log that are not memory, such as system prompts. */
  skipped: number;
  /** The records that were here already. A table confirms them. */
  unchanged: number;
}

export interface InboxArgs {
  /** The `next` of the page before. */
  cursor?: string | undefined;
  /** 100 by default. */
  limit?: number | undefined;
  /** By default the handle's. */
  scopes?: readonly string[] | undefined;
  /** Only items that arose or changed at or after this time, or after this position. */
  since?: KnownAt | undefined;
  /** Only items of these types. */
  types?: readonly ItemType[] | undefined;
}

/** One question for a person. A key has one item, however often it was observed. */
export interface InboxItem {
  /** Whether this handle can rule. */
  actionable: boolean;
  attribute: string | null;
  /** Each value in question, standing or proposed, with how often and when it was seen. */
  candidates: Candidate[];
  diff: Diff;
  /** The ids of the evidence that the records cite: 100 at most. */
  evidence: string[];
  /** The records to rule on, oldest first: the latest 100 at most. */
  ids: string[];
  kind: Kind;
  /** Who can rule. If empty, any person. */
  owners: string[];
  scope: string;
  subject: string | null;
  /** The text of the latest record to rule on. For a draft, its reason. */
  text: string;
  type: ItemType;
  /** When it arose or last changed. */
  updatedAt: Date;
  /** Pass it to `approve` or `reject` as `version`, or to another write as `if_position`. */
  version: number;
  when: Record<string, Values> | null;
}

/** One page of what awaits a person. */
export interface InboxPage {
  /** Most pressing first. */
  items: InboxItem[];
  /** The cursor of the next page. Null on the last. */
  next: string | null;
  position: number;
  /** The items on all pages. */
  total: number;
}

export interface IngestArgs {
  /** Messages with `role` and `content`: the whole conversation, or its latest turns. */
  messages: readonly Json[];
  /** By default the handle's first scope, else `default`. */
  scope?: string | undefined;
  /** Hide the turns, and what is drawn from them, from agent handles that were not opened with `sensitive`. */
  sensitive?: boolean | undefined;
  /** The conversation's name. */
  thread?: string | undefined;
  /** If false, return once the turns are stored, and ask the model afterwards. `resume` waits for that. */
  wait?: boolean | undefined;
}

/** What came of storing a conversation. */
export interface Ingested {
  /** Whether some of the model's work waits for `resume`. */
  deferred: boolean;
  /** The ids of the claims that a speaker said had stopped. */
  ended: string[];
  /** The ids of the new turns. */
  episodes: string[];
  /** The ids of the records that a user asked to have forgotten. They are now suppressed or erased. */
  forgotten: string[];
  message: string;
  position: number;
  /** What went wrong with the model or its output. The turns are stored all the same. */
  problems: string[];
  /** The new turns from which a credential was removed. */
  redacted: number;
  /** What came of each fact and preference that the model found. */
  results: Remembered[];
  /** The messages that are not memory: system prompts, reasoning, tool calls and recalled text. */
  skipped: number;
  /** The turns that were stored before, or were stored and then erased. */
  unchanged: number;
}

export interface InspectArgs {
  id: string;
  /** The space that it is in, if a shared one has the same id. By default the first that has it. */
  space?: string | undefined;
}

/** Everything that is known about one record. */
export interface Inspection {
  ageDays: number | null;
  /** The operations that this handle may apply to it. */
  allowed: string[];
  /** Who approved it, while that approval lasts. */
  approvedBy: string | null;
  /** When the approval lapses. */
  approvedUntil: Date | null;
  /** The contexts that the approval is limited to. */
  approvedWhen: Record<string, Values> | null;
  availability: Availability;
  /**
   * The ids of the later statements that seem to change it, latest first. `confirm` clears them, and `replaces`
   * makes a change final.
   */
  changedBy: string[];
  /** What was done to it, oldest first. */
  changes: Change[];
  /** The ids of the records that it conflicts with, or that challenge it. */
  conflicts: string[];
  /** The ids of the records that rest on it, directly or not. */
  dependents: string[];
  /** The records that it is based on or cites. */
  evidence: MemoryRecord[];
  /** When it expires. Null if it is kept until erased. */
  expiresAt: Date | null;
  lastConfirmedAt: Date | null;
  /** What is kept and why, in a few sentences. */
  message: string;
  /** The owners of its scope. */
  owners: string[];
  position: number;
  /** What keeps it out of an ordinary bundle today. */
  reasons: Reason[];
  record: MemoryRecord;
  /** When it goes, or went, stale. Null if never. */
  staleAt: Date | null;
  standing: Standing;
  /** For a limited record, its status where it applies. */
  status: Status;
  /** The id of the record that superseded or corrected it. */
  supersededBy: string | null;
  /** Whether a change in its sources, or an exception, awaits review. */
  underReview: boolean;
  /** The logged recalls that admitted it. */
  usedIn: Use[];
  /** Whether its quote is still in its source. Absent if the `sources` of `open` do not read that. */
  citation?: Citation;
}

/**
 * What an inbox item asks of a person.
 * - `proposal`: Approve or reject it.
 * - `conflict`: Rule with `resolve`.
 * - `revalidate`: It is stale, or soon will be: `confirm` it if it still holds.
 * - `support_changed`: What it rests on has changed: approve it again, or retract it.
 */
export type ItemType =
  | "proposal"
  | "conflict"
  | "revalidate"
  | "support_changed";

/** Any JSON. Its keys are never converted. */
export type Json = unknown;

/**
 * What a record is.
 * - `episode`: Something said or done: a message, a tool result, a passage.
 * - `fact`: A claim about the world or the organisation.
 * - `constraint`: A directive that nothing overrides.
 * - `instruction`: A directive on how to act.
 * - `preference`: A directive that the present request outranks.
 * - `summary`: A shorter form of the records that it is based on.
 * - `decision`: An action with a prediction, written by `decide`.
 * - `outcome`: What came of a decision, written by `record_outcome`.
 * - `lesson`: What was learnt. It awaits a person's approval.
 * - `task`: Work state, written by `set_task`.
 * - `draft`: A change that awaits approval, written by `propose`.
 */
export type Kind =
  | "episode"
  | "fact"
  | "constraint"
  | "instruction"
  | "preference"
  | "summary"
  | "decision"
  | "outcome"
  | "lesson"
  | "task"
  | "draft";

/** A time in ISO 8601, or the position of an earlier result. */
export type KnownAt = string | number | Date;

/** A record that nearly came in. */
export interface LeftOut {
  id: string;
  reasons: Reason[];
}

export interface ListArgs {
  attribute?: string | undefined;
  /** Only the facts that challenge one of a shared space. */
  challenges?: boolean | undefined;
  /**
   * Only records whose text, subject, attribute or value, or a draft's calls, hold each of these words, in any
   * letter case.
   */
  contains?: string | undefined;
  /** The `next` of the page before. */
  cursor?: string | undefined;
  /** Only the records with these ids. One that this handle cannot read is left out. */
  ids?: readonly string[] | undefined;
  /** With `statuses`, also the records that count and start later. */
  includeUpcoming?: boolean | undefined;
  /** Only records of this kind. */
  kind?: Kind | undefined;
  /** Only records of these kinds. By default all, but drafts only with `ids` or `contains`. */
  kinds?: readonly Kind[] | undefined;
  /** 100 by default. */
  limit?: number | undefined;
  /** Only records whose metadata has each of these values. A list stands for any of its items. */
  metadata?: Record<string, Json> | undefined;
  /** Start with the latest write, not the first. */
  newestFirst?: boolean | undefined;
  origin?: Origin | undefined;
  /** Only records in or below this scope. */
  scope?: string | undefined;
  /** Only records in or below these scopes. By default the handle's. */
  scopes?: readonly string[] | undefined;
  /** As a search box would: only records whose text, key or scope holds these words, best match first. */
  search?: string | undefined;
  /** Also list this session's records. */
  session?: string | undefined;
  /** Only records stated at or after this time. */
  since?: TimeInput | undefined;
  source?: string | undefined;
  /** Only records with one of these statuses. */
  statuses?: readonly Status[] | undefined;
  subject?: string | undefined;
  thread?: string | undefined;
  /** Only records stated before this time. */
  until?: TimeInput | undefined;
  writer?: string | undefined;
}

/** A record and where it stands today. */
export interface Listed {
  /** Days since it was last known to hold. */
  ageDays: number | null;
  /** As `inspect` gives it. */
  changedBy: string[];
  id: string;
  kind: Kind;
  origin: Origin;
  /** What keeps it out of an ordinary bundle today. */
  reasons: Reason[];
  recordedAt: Date;
  scope: string;
  standing: Standing;
  statedAt: Date;
  /** For a limited record, its status where it applies. */
  status: Status;
  /** Its text, or else its key and value in words. */
  text: string;
  /** The actor who wrote it. */
  writer: string;
  /** What a decision turned down. */
  alternatives?: Alternative[];
  attribute?: string;
  basedOn?: string[];
  /** A draft's calls, in the wire form. */
  calls?: Json;
  /** The fact of a shared space that it goes against. */
  challenges?: ChallengedFact;
  /** What a lesson says to check next time. */
  checkFirst?: string[];
  confidence?: number;
  /** The id of the record that this one corrects. */
  corrects?: string;
  derivedBy?: string;
  exceptions?: string[];
  freshFor?: Duration;
  heldAt?: Date;
  keepFor?: Duration;
  many?: boolean;
  metadata?: Json;
  /** When a deferred task may run. */
  notBefore?: Date;
  outcome?: Outcome;
  /** What a decision expected. */
  prediction?: Record<string, Scalar>;
  protected?: string;
  quote?: string;
  replaces?: string[];
  /** What an outcome measured. */
  result?: Record<string, Scalar>;
  sensitive?: boolean;
  session?: string;
  source?: string;
  sourceVersion?: string;
  /** The space that it is in, on a handle that shares others. */
  space?: string;
  /** A task's state. */
  state?: TaskState;
  subject?: string;
  supportedBy?: string[];
  temporary?: boolean;
  thread?: string;
  /** Nobody knows when it held. */
  undated?: boolean;
  validFrom?: Date;
  /** Set when `valid_from` is only the start of a month or a year. */
  validFromPrecision?: Precision;
  validTo?: Date;
  /** Set when `valid_to` is only the start of a month or a year. */
  validToPrecision?: Precision;
  value?: Scalar;
  when?: Record<string, Values>;
}

/** One page of records. */
export interface Listing {
  /** The cursor of the next page. Null on the last. */
  next: string | null;
  position: number;
  records: Listed[];
}

/** A stored record. Fields that it was not given are absent. */
export interface MemoryRecord {
  id: string;
  kind: Kind;
  origin: Origin;
  recordedAt: Date;
  scope: string;
  statedAt: Date;
  /** Its text, or else its key and value in words. */
  text: string;
  /** The actor who wrote it. */
  writer: string;
  /** What a decision turned down. */
  alternatives?: Alternative[];
  attribute?: string;
  basedOn?: string[];
  /** A draft's calls, in the wire form. */
  calls?: Json;
  /** What a lesson says to check next time. */
  checkFirst?: string[];
  confidence?: number;
  /** The id of the record that this one corrects. */
  corrects?: string;
  derivedBy?: string;
  exceptions?: string[];
  freshFor?: Duration;
  heldAt?: Date;
  keepFor?: Duration;
  many?: boolean;
  metadata?: Json;
  /** When a deferred task may run. */
  notBefore?: Date;
  outcome?: Outcome;
  /** What a decision expected. */
  prediction?: Record<string, Scalar>;
  protected?: string;
  quote?: string;
  replaces?: string[];
  /** What an outcome measured. */
  result?: Record<string, Scalar>;
  sensitive?: boolean;
  session?: string;
  source?: string;
  sourceVersion?: string;
  /** The space that it is in, on a handle that shares others. */
  space?: string;
  /** A task's state. */
  state?: TaskState;
  subject?: string;
  supportedBy?: string[];
  temporary?: boolean;
  thread?: string;
  /** Nobody knows when it held. */
  undated?: boolean;
  validFrom?: Date;
  /** Set when `valid_from` is only the start of a month or a year. */
  validFromPrecision?: Precision;
  validTo?: Date;
  /** Set when `valid_to` is only the start of a month or a year. */
  validToPrecision?: Precision;
  value?: Scalar;
  when?: Record<string, Values>;
}

/** How the calls of one `open` behave when their own arguments do not say. None of it is stored. */
export interface OptionsArgs {
  /** The default `budget` of `recall`. */
  budget?: number | undefined;
  /** Your own guidance to the model on what to extract. It cannot lift a check. */
  instructions?: string | undefined;
  /** The default `lean` of `recall`. */
  lean?: boolean | undefined;
  /**
   * A fact that a model saves with the `remember` tool counts at once, as its own report, and does not wait for
   * a person as an inference does.
   */
  ownNotes?: boolean | undefined;
  /** The default `profile` of `recall`. */
  profile?: boolean | undefined;
  /**
   * Have the model say which records a message changes, ends, corrects or confirms, and how long each fact
   * lasts. It is then also asked about a plain sentence that is passed to `remember`.
   */
  reconcile?: boolean | undefined;
  /** The default `replies` of `recall`. */
  replies?: boolean | undefined;
}

/**
 * How a record came about. It never changes.
 * - `declared`: A person or the host said so.
 * - `observed`: It was seen, or read from a source.
 * - `inferred`: It was concluded. An inferred fact needs approval.
 * - `imported`: It came from a file or another memory.
 */
export type Origin =
  | "declared"
  | "observed"
  | "inferred"
  | "imported";

/**
 * What the losing side of a conflict was.
 * - `wrong`: Never true: it is retracted.
 * - `outdated`: True once: it is replaced.
 */
export type Others =
  | "wrong"
  | "outdated";

/** How a decision turned out. */
export type Outcome =
  | "success"
  | "failure"
  | "near_miss"
  | "no_action";

/** Something that several independent episodes show. */
export interface Pattern {
  /** The ids of the episodes that go against it. */
  exceptions: string[];
  /** The proposal. Null if it was not stored, or was proposed or rejected before. */
  id: string | null;
  /** The ids of the episodes that show it. */
  supportedBy: string[];
  text: string;
}

/** A stretch of time over which `check` gives one answer. */
export interface Period {
  candidates: Candidate[];
  status: Status;
  /** Null if nobody knows when it began. */
  validFrom: Date | null;
  /** Null while it is open. */
  validTo: Date | null;
  value: Values | null;
}

/** The policy in force in a scope, inherited fields and defaults included. */
export interface Policy {
  acceptQuoted: boolean;
  challengeAfter: number;
  forgetRequests: ForgetRequests;
  freshByWords: boolean;
  freshFor: Record<string, Duration>;
  keepFor: Record<string, Duration>;
  ownWord: boolean;
  owners: string[];
  position: number;
  /** Null for the whole space. */
  scope: string | null;
  share: boolean;
  trusted: string[];
  /** How many times the space's policy has been changed. */
  version: number;
  whileChallenged: WhileChallenged;
  writeThrough: boolean;
}

/** How coarsely a date is known, when it is not an instant. */
export type Precision =
  | "month"
  | "year";

/**
 * Options and policy for one kind of use.
 * - `assistant`: A personal assistant: one user to a scope or a space, and nobody who reads an inbox.
 * - `coding`: A coding agent: a lean text, and five tools in place of the nine.
 */
export type Preset =
  | "assistant"
  | "coding";

/** One piece of damage. */
export interface Problem {
  code: ProblemCode;
  /** The record that it held, where that can be told. */
  id: string | null;
  message: string;
  /** The entry at fault, or the first of several. */
  position: number;
}

/**
 * What is wrong with a store.
 * - `edited`: An entry's bytes are not those that were written.
 * - `missing`: An entry, or content that no erasure accounts for, is gone.
 * - `truncated`: The log ends before its recorded end.
 * - `replaced`: The store no longer holds what this handle read from it: it was reset, or restored from a
 * backup.
 * - `unerased`: Content that was erased is in the store again.
 */
export type ProblemCode =
  | "edited"
  | "missing"
  | "truncated"
  | "replaced"
  | "unerased";

export interface ProposeArgs {
  /** The writes to apply on approval. */
  calls: readonly WriteCallArgs[];
  /** Return the diff, and store no draft. */
  dryRun?: boolean | undefined;
  /** Changes to rules, which are turned into calls and put after those. */
  edits?: readonly EditArgs[] | undefined;
  /** Your own id for the draft. */
  id?: string | undefined;
  /** Fail with `outdated` if a rule that it changes has changed since this position. */
  ifPosition?: number | undefined;
  reason?: string | undefined;
  /** The ids of the evidence for the change. */
  supportedBy?: readonly string[] | undefined;
}

/**
 * Why a record is in a bundle, or is not.
 * - `governs`: It is a directive that is in force here.
 * - `relevant`: It bears on the question.
 * - `erased`: It was erased.
 * - `expired`: It has expired.
 * - `out_of_scope`: It lies outside the scopes that were read.
 * - `not_yet_recorded`: It was recorded after `known_at`.
 * - `other_session`: It belongs to another session.
 * - `retracted`: It was retracted or corrected.
 * - `rejected`: A person rejected it.
 * - `awaiting_review`: It awaits a person's review.
 * - `approval_ended`: Its approval was withdrawn or has lapsed.
 * - `support_changed`: What it rests on has changed.
 * - `suppressed`: It is suppressed.
 * - `archived`: It is archived.
 * - `context_mismatch`: It applies only in another context.
 * - `context_unknown`: The context lacks a name that its `when` needs.
 * - `not_yet_valid`: It does not hold yet at the time asked about.
 * - `superseded`: Another record took over from it.
 * - `ended`: It has ended.
 * - `overridden`: Another record outranks it here.
 * - `conflicted`: It conflicts with another directive.
 * - `filtered`: The request's filters exclude it.
 * - `summarised`: A summary stands in for it.
 * - `echo`: Another record says the same.
 * - `not_relevant`: It does not bear on the question.
 * - `over_budget`: There was no room for it.
 */
export type Reason =
  | "governs"
  | "relevant"
  | "erased"
  | "expired"
  | "out_of_scope"
  | "not_yet_recorded"
  | "other_session"
  | "retracted"
  | "rejected"
  | "awaiting_review"
  | "approval_ended"
  | "support_changed"
  | "suppressed"
  | "archived"
  | "context_mismatch"
  | "context_unknown"
  | "not_yet_valid"
  | "superseded"
  | "ended"
  | "overridden"
  | "conflicted"
  | "filtered"
  | "summarised"
  | "echo"
  | "not_relevant"
  | "over_budget";

export type RebuildArgs = Record<string, never>;

/** What came of deriving records again. */
export interface Rebuilt {
  /** The ids of the new records. */
  ids: string[];
  /** The ids of the records that are still up for review. */
  left: string[];
  message: string;
  position: number;
  /** What went wrong with the model or its output. */
  problems: string[];
  /** The ids of the records that were derived again, and are now withdrawn. */
  replaced: string[];
}

export interface RecallArgs {
  /** The most tokens that the text may take: 2,000 by default. */
  budget?: number | undefined;
  /** The situation, matched against each record's `when`. */
  context?: Record<string, Scalar> | undefined;
  /** Leave out this thread, which is already in the prompt. */
  excludeThread?: string | undefined;
  /** Also admit what is superseded, ended or archived. */
  includeHistory?: boolean | undefined;
  /** Only evidence of these kinds. Directives govern regardless. */
  kinds?: readonly Kind[] | undefined;
  /** Use only the evidence that was recorded by this time or position. */
  knownAt?: KnownAt | undefined;
  /** Write a short text, which says of each record only what departs from the ordinary. */
  lean?: boolean | undefined;
  /** The most items of evidence. */
  limit?: number | undefined;
  /** Keep a receipt of ids and reasons, for `inspect` and `why`. */
  log?: boolean | undefined;
  /** Call anything stale that was last confirmed longer ago than this. */
  maxAge?: Duration | undefined;
  /** Only evidence whose metadata has each of these values. A list stands for any of its items. */
  metadata?: Record<string, Json> | undefined;
  /** Give up to a third of the budget to a profile of the user, whatever the query. */
  profile?: boolean | undefined;
  /** What the agent needs to know. With none, the newest evidence is admitted. */
  query?: string | undefined;
  /** If false, the assistant's own turns come only when the query asks about them. */
  replies?: boolean | undefined;
  /** By default the handle's; on an unbounded handle, all evidence and the directives of `default`. */
  scopes?: readonly string[] | undefined;
  /** Also read this session's records. */
  session?: string | undefined;
  /** Only evidence stated at or after this time. */
  since?: TimeInput | undefined;
  /** Only evidence stated before this time. */
  until?: TimeInput | undefined;
  /** The time asked about. By default the time of `known_at`, else now. */
  validAt?: TimeInput | undefined;
}

export interface RecordOutcomeArgs {
  /** The id of the decision. */
  decision: string;
  /** The ids of the records whose content it holds. It is erased with them. */
  basedOn?: readonly string[] | undefined;
  /** Your own id, which makes a retry harmless. */
  id?: string | undefined;
  /** How long to keep it. */
  keepFor?: Duration | undefined;
  /** Your own JSON. */
  metadata?: Json | undefined;
  outcome?: Outcome | undefined;
  /** Why it must not be crowded out, such as "costly failure". */
  protected?: string | undefined;
  /** The ids of the records that it takes over from. */
  replaces?: readonly string[] | undefined;
  /** What was measured, under the names of the prediction. */
  result?: Record<string, Scalar> | undefined;
  /** Where it belongs. An outcome or a lesson lies in the scope of its decision. */
  scope?: string | undefined;
  /** Hide it from agent handles that were not opened with `sensitive`. */
  sensitive?: boolean | undefined;
  /** Only reads that name this session see it. */
  session?: string | undefined;
  /** Who or what it comes from. */
  source?: string | undefined;
  /** When it was said. Now by default. */
  statedAt?: TimeInput | undefined;
  /** The ids of the records that informed it. */
  supportedBy?: readonly string[] | undefined;
  /** What happened. */
  text?: string | undefined;
  /** The conversation that it belongs to. */
  thread?: string | undefined;
  /** The contexts that it is limited to. */
  when?: Record<string, Values> | undefined;
}

export type ReembedArgs = Record<string, never>;

export interface ReflectArgs {
  /** The id of the decision. */
  decision: string;
  /** The ids of the records whose content it holds. It is erased with them. */
  basedOn?: readonly string[] | undefined;
  /** What to check next time. By default, whatever was missed or not measured. */
  checkFirst?: readonly string[] | undefined;
  /** Your own id, which makes a retry harmless. */
  id?: string | undefined;
  /** How long to keep it. */
  keepFor?: Duration | undefined;
  /** Your own JSON. */
  metadata?: Json | undefined;
  /** Why it must not be crowded out, such as "costly failure". */
  protected?: string | undefined;
  /** The ids of the records that it takes over from. */
  replaces?: readonly string[] | undefined;
  /** Where it belongs. An outcome or a lesson lies in the scope of its decision. */
  scope?: string | undefined;
  /** Hide it from agent handles that were not opened with `sensitive`. */
  sensitive?: boolean | undefined;
  /** Only reads that name this session see it. */
  session?: string | undefined;
  /** Who or what it comes from. */
  source?: string | undefined;
  /** When it was said. Now by default. */
  statedAt?: TimeInput | undefined;
  /** The ids of the records that informed it. */
  supportedBy?: readonly string[] | undefined;
  /** The lesson. By default it is drafted from the differences. */
  text?: string | undefined;
  /** The conversation that it belongs to. */
  thread?: string | undefined;
  /** The contexts that it is limited to. */
  when?: Record<string, Values> | undefined;
}

/** A drafted lesson, and the differences that it was drawn from. */
export interface Reflection {
  confidenceAfter: number;
  confidenceBefore: number;
  deltas: Delta[];
  effect: Effect;
  /** The lesson. */
  id: string;
  message: string;
  position: number;
  writePolicy: WritePolicy;
}

export interface RejectArgs {
  id: string;
  reason?: string | undefined;
  /** The `version` of the inbox item that was seen. Fails with `outdated` if it has changed since. */
  version?: number | undefined;
}

/** One record to store. It needs `text`, or `subject`, `attribute` and `value`, or both. */
export interface RememberArgs {
  /** Which property of the subject the claim gives. */
  attribute?: string | undefined;
  /** The ids of the records whose content it holds. It is erased with them. */
  basedOn?: readonly string[] | undefined;
  /** How well it is supported, from 0 to 1. It never affects authority, status or ranking. */
  confidence?: number | undefined;
  /** The recipe that derived it, so that it can be rebuilt. */
  derivedBy?: string | undefined;
  /** The ids of the records that go against it. */
  exceptions?: readonly string[] | undefined;
  /** How long it may go unconfirmed before it is stale. */
  freshFor?: Duration | undefined;
  /** When it was seen to be true. This says nothing about earlier times. */
  heldAt?: HeldAt | undefined;
  /** Your own id, which makes a retry harmless. Ids survive erasure, so put nothing personal in one. */
  id?: string | undefined;
  /** Fail with `outdated` if the key has changed since this position. */
  ifPosition?: number | undefined;
  /** How long to keep it. After that no read shows it, and `sweep` erases it. */
  keepFor?: Duration | undefined;
  /** `fact` by default. */
  kind?: Kind | undefined;
  /** It stands beside the key's other values that say `many`. */
  many?: boolean | undefined;
  /** Your own JSON. */
  metadata?: Json | undefined;
  /** By default it follows from the writer. */
  origin?: Origin | undefined;
  /** Why it must not be crowded out, such as "costly failure". */
  protected?: string | undefined;
  /** The words that it was drawn from: those of a `based_on` episode, or of a `source` such as `file:PATH`. */
  quote?: string | undefined;
  /** The ids of the records that it takes over from. */
  replaces?: readonly string[] | undefined;
  /** A path such as `acme/payments`. By default the handle's first scope, else `default`. */
  scope?: string | undefined;
  /** Hide it from agent handles that were not opened with `sensitive`. */
  sensitive?: boolean | undefined;
  /** Only reads that name this session see it. It expires with the session, or after 24 hours. */
  session?: string | undefined;
  /** Who or what it comes from. For an episode, the speaker. */
  source?: string | undefined;
  /** The version of the source that was read; see `source_changed`. */
  sourceVersion?: string | undefined;
  /** When it was said. Now by default. */
  statedAt?: TimeInput | undefined;
  /** What the claim is about. With `attribute` it forms a key, on which disagreement is noticed. */
  subject?: string | undefined;
  /** The ids of the records that it cites. */
  supportedBy?: readonly string[] | undefined;
  /** It is an exception until `valid_to`, after which the earlier value stands again. */
  temporary?: boolean | undefined;
  /** What was said, in words. */
  text?: string | undefined;
  /** The conversation or document that an episode belongs to. */
  thread?: string | undefined;
  /** When it became true. May be just a month or a year. */
  validFrom?: TimeInput | undefined;
  /** When it stopped, or will stop, being true. May be just a month or a year. */
  validTo?: TimeInput | undefined;
  /** The value of that property. */
  value?: Scalar | undefined;
  /** The contexts that it is limited to, such as `{"env": "prod"}`. */
  when?: Record<string, Values> | undefined;
}

export interface RememberManyArgs {
  records: readonly RememberArgs[];
}

/** What came of writing one record. */
export interface Remembered {
  effect: Effect;
  id: string;
  /**
   * Up to three earlier statements that it may change, nearest first. Settle one with `replaces`, `end` or
   * `confirm`. Left empty in a request of over 20 records.
   */
  mayChange: Similar[];
  /** What happened, and what to do next. */
  message: string;
  position: number;
  /** The ids that it superseded, supports or conflicts with: the latest 100 at most. */
  related: string[];
  /** Near keys and texts, so that a key can be reused. Left empty in a request of over 20 records. */
  similar: Similar[];
}

/** What came of writing several records. */
export interface RememberedMany {
  position: number;
  results: Remembered[];
}

export type RepairArgs = Record<string, never>;

/** What a repair did. */
export interface Repaired {
  /** The ids of the claims that a lost entry may have displaced. They are stale until confirmed. */
  doubted: string[];
  /** How many entries could not be salvaged. */
  lost: number;
  message: string;
  position: number;
  /** What was wrong: the first 1,000. With none, nothing was written. */
  problems: Problem[];
}

export interface ReportArgs {
  /** The `next` of the page before. */
  cursor?: string | undefined;
  /** The facts on one page: 1,000 by default. */
  limit?: number | undefined;
  /** By default the handle's. */
  scopes?: readonly string[] | undefined;
}

export interface ResolveArgs {
  /** The record that is right. */
  id: string;
  /** Fail with `outdated` if the key has changed since this position. */
  ifPosition?: number | undefined;
  /** What its rivals were. `outdated` by default. */
  others?: Others | undefined;
  reason?: string | undefined;
}

export type ResumeArgs = Record<string, never>;

/** What became of deferred work. */
export interface Resumed {
  /** How many records were given a vector. */
  embedded: number;
  /** How many of a model's jobs were finished. */
  finished: number;
  /** The ids of the records that a user asked to have forgotten. They are now suppressed or erased. */
  forgotten: string[];
  message: string;
  /** How many pieces of work still wait. */
  pending: number;
  position: number;
  /** What went wrong with the model or its output. */
  problems: string[];
}

export interface RetractArgs {
  id: string;
  /** Fail with `outdated` if the key has changed since this position. */
  ifPosition?: number | undefined;
  reason?: string | undefined;
}

export interface RevokeArgs {
  id: string;
  reason?: string | undefined;
}

/** What a `sync` does to one row. */
export type RowAction =
  | "add"
  | "revise"
  | "confirm"
  | "end";

/** One row of a `sync`. */
export interface RowChange {
  action: RowAction;
  after: Scalar | null;
  attribute: string;
  before: Scalar | null;
  /** The ids of the records that it conflicts with: the latest 100 at most. */
  conflicts: string[];
  /** The record that was written, confirmed or ended. Null for one that is not written yet. */
  id: string | null;
  subject: string;
}

export type Scalar = string | number | boolean;

/** What came of closing a session. */
export interface SessionEnded {
  /** The ids of the session's records, which are now expired. */
  expired: string[];
  position: number;
  /** One for each update. */
  results: Remembered[];
}

export interface SetAvailabilityArgs {
  id: string;
  state: Availability;
  reason?: string | undefined;
}

/** Fields of a policy to change. The scopes below inherit each field. */
export interface SetPolicyArgs {
  /** Let an agent's preference or instruction govern at once if it quotes a person's episode. */
  acceptQuoted?: boolean | undefined;
  /** How many observations of one contrary value it takes to challenge a fact. */
  challengeAfter?: number | undefined;
  forgetRequests?: ForgetRequests | undefined;
  /** Let a plain fact's words say how long it stays fresh, even though `fresh_for` has a period for facts. */
  freshByWords?: boolean | undefined;
  /** For each kind, how long a record may go unconfirmed. */
  freshFor?: Record<string, Duration> | undefined;
  /** For each kind, how long new records are kept. */
  keepFor?: Record<string, Duration> | undefined;
  /** Make each user the authority on themselves: their quoted words change their own facts and preferences. */
  ownWord?: boolean | undefined;
  /** The people who can tell true from stale. Everyone else's facts and directives become proposals. */
  owners?: readonly string[] | undefined;
  /** With none, the whole space. */
  scope?: string | undefined;
  /** Lend this scope's facts to the scopes below it. */
  share?: boolean | undefined;
  /** Other actors whose writes count, such as a deploy feed. */
  trusted?: readonly string[] | undefined;
  whileChallenged?: WhileChallenged | undefined;
  /** Warn when work has finished since the last fact was written. */
  writeThrough?: boolean | undefined;
}

export interface SetTaskArgs {
  /** The task to change, or your own id for a new one. */
  id?: string | undefined;
  /** Fail with `outdated` if the task has changed since this position. */
  ifPosition?: number | undefined;
  /** When a deferred task may run. */
  notBefore?: TimeInput | undefined;
  scope?: string | undefined;
  /** A new task is `pending`, or `deferred` if it has `not_before`. */
  state?: TaskState | undefined;
  /** What is to be done. A new task needs it. */
  text?: string | undefined;
}

/** A stored record that resembles a new one. */
export interface Similar {
  attribute: string | null;
  id: string;
  subject: string | null;
  text: string;
}

/** How old the picture of the world is. */
export interface Situation {
  counts: Counts;
  facts: StandingFact[];
  /** Pass it to `open` as `expect`, to notice a store that was reset or restored. */
  head: string;
  /** The cursor of the next page of facts. Null on the last. */
  next: string | null;
  position: number;
  /** The tasks that are pending or deferred. */
  tasks: MemoryRecord[];
  /** For every fact in scope, not just this page. */
  warnings: Warning[];
}

export interface SourceChangedArgs {
  source: string;
  /** Its version from now on. */
  version: string;
  /** Only for the facts in or below this scope. By default the handle's. */
  scope?: string | undefined;
}

/** The receipt of a dropped space. */
export interface SpaceDropped {
  /** False while another process keeps the bytes from leaving the files. They go at the next chance. */
  complete: boolean;
  /** Whether it held anything. */
  existed: boolean;
  id: string;
  position: number;
}

/** A space that holds something. */
export interface SpaceInfo {
  id: string;
  /** The length of its log. */
  position: number;
}

/** One page of spaces. */
export interface SpacePage {
  /** The cursor of the next page. Null on the last. */
  next: string | null;
  /** That of the handle's own space, as last seen. */
  position: number;
  spaces: SpaceInfo[];
}

export interface SpacesArgs {
  /** The `next` of the page before. */
  cursor?: string | undefined;
  /** Only spaces with work due: deferred work for `resume`, or expired records for `sweep`. */
  due?: boolean | undefined;
  /** 1,000 by default. */
  limit?: number | undefined;
}

/**
 * How far a write is trusted.
 * - `proposed`: It has no effect until a person approves it.
 * - `reported`: Nobody with authority stands behind it. It counts until someone who has speaks.
 * - `vouched`: An authority wrote or approved it.
 */
export type Standing =
  | "proposed"
  | "reported"
  | "vouched";

/** A key, or a fact without one, as it stands today. */
export interface StandingFact {
  /** Days since it was last known to hold. Null if nobody knows. */
  ageDays: number | null;
  attribute: string | null;
  /** As `inspect` gives it. A fact with no key is then stale. */
  changedBy: string[];
  freshFor: Duration;
  /** Its latest record. */
  id: string;
  scope: string;
  status: Status;
  subject: string | null;
  /** Twice the usual time between its writes, once there are three. */
  suggestedFreshFor: Duration | null;
  text: string;
  /** When it was last written or confirmed. */
  updatedAt: Date;
  updatedBy: string;
  /** As `check` gives it. */
  value: Values | null;
  when: Record<string, Values> | null;
}

/**
 * Whether a thing is still so. `check` gives only the first six.
 * - `conflicted`: Incompatible claims cover this time.
 * - `challenged`: One value stands, and contrary evidence awaits a ruling.
 * - `stale`: Last known, but not to be taken as the present.
 * - `current`: One value holds at this time.
 * - `ended`: It held once and has stopped.
 * - `unknown`: No evidence covers this time.
 * - `superseded`: Another record took over.
 * - `historical`: A record of what was said or done, which claims nothing about the present.
 */
export type Status =
  | "conflicted"
  | "challenged"
  | "stale"
  | "current"
  | "ended"
  | "unknown"
  | "superseded"
  | "historical";

/** A change that a model drafted from plain words. */
export interface Suggestion {
  diff: Diff | null;
  /** What the model made of the words, as `propose` takes it. */
  edits: Edit[];
  /** Pass it to `approve` or `reject`. Null if nothing could be drafted, and after a dry run. */
  id: string | null;
  message: string;
  /** The model gave no answer at all, so the same words may work later. */
  modelFailed: boolean;
  /** Who can approve it. If empty, any person. */
  owners: string[];
  position: number;
  /** What went wrong with the model or its output. */
  problems: string[];
}

/** What to summarise: give `thread` or `ids`. */
export interface SummariseArgs {
  /** The ids of episodes. */
  ids?: readonly string[] | undefined;
  /** How many of the thread's latest turns to keep whole: 4 by default. */
  keepRecent?: number | undefined;
  /** Only the thread's turns in or below this scope. By default the handle's. */
  scope?: string | undefined;
  thread?: string | undefined;
}

/** What came of summarising. */
export interface Summarised {
  /** Whether some of the model's work waits for `resume`. */
  deferred: boolean;
  /** The ids of the episodes that they stand in for. */
  episodes: string[];
  /** The ids of the new summaries. A long conversation gets several. */
  ids: string[];
  message: string;
  position: number;
  /** What went wrong with the model or its output. No episode is changed either way. */
  problems: string[];
}

export interface SweepArgs {
  /** Return what would go, and change nothing. */
  dryRun?: boolean | undefined;
}

export interface SyncArgs {
  /** The rows, each with `subject`, `attribute` and `value`. */
  records: readonly RememberArgs[];
  /** The name of the table. Only records from this source are revised or ended. */
  source: string;
  /** Return the diff and change nothing. */
  dryRun?: boolean | undefined;
  scope?: string | undefined;
}

/** How a table differs from what was stored. */
export interface Synced {
  added: number;
  /** False for a dry run and for a proposal. */
  applied: boolean;
  confirmed: number;
  /** The rows that conflict with another record. A proposal's are known only once it is approved. */
  conflicts: number;
  diff: RowChange[];
  ended: number;
  /** The draft that awaits approval, if the caller is not an authority. */
  id: string | null;
  message: string;
  position: number;
  revised: number;
  /** One of the conflicts in words, and what to do. `message` ends with it. */
  warning: string | null;
}

/** Where a task stands. */
export type TaskState =
  | "pending"
  | "deferred"
  | "done"
  | "failed";

/** ISO 8601, such as 2026-03-18 or 2026-03-18T14:30:00Z. Without an offset it is UTC. */
export type TimeInput = string | Date;

/** When a key had which value, and when that was learnt. */
export interface Timeline {
  /** In recorded time, oldest first. */
  changes: Change[];
  /** In valid time, oldest first, with gaps and conflicts. */
  periods: Period[];
  position: number;
}

/** The ids that a bundle used. */
export interface Trace {
  decisions: string[];
  lessons: string[];
  policyVersion: number;
  records: string[];
}

/** One logged recall that admitted a record. */
export interface Use {
  at: Date;
  /** Pass it to `why`. */
  receipt: string;
}

/** One value, or a list of them. */
export type Values = Scalar | Scalar[];

/** What a check of the log found. */
export interface Verification {
  message: string;
  ok: boolean;
  position: number;
  /** The first 1,000. */
  problems: Problem[];
}

export type VerifyStoreArgs = Record<string, never>;

/** How to narrow a handle. */
export interface ViewArgs {
  /** `person:NAME`, `agent:NAME` or `host:NAME`. Only `host` can change actor. */
  actor?: string | undefined;
  /** The scopes that it is bounded to. The first is the default for writes. */
  scopes?: readonly string[] | undefined;
  /** Whether it reads sensitive records. By default an agent does not. */
  sensitive?: boolean | undefined;
}

/** Something that the reader should not overlook. */
export interface Warning {
  code: WarningCode;
  ids: string[];
  message: string;
}

/**
 * What a warning is about.
 * - `stale`: A value or a directive has gone unconfirmed for too long, or is in doubt.
 * - `citation_broken`: A record's quote is no longer in its source.
 * - `conflict`: Claims disagree, and nobody has ruled.
 * - `challenged`: An observation against a standing value awaits review.
 * - `may_have_changed`: A later statement seems to change a directive, which still governs.
 * - `context_unknown`: A record may apply, but the context does not say.
 * - `nothing_found`: The bundle has no evidence, or a report that checks citations has no records in its scopes.
 * - `preferences_cut`: Some preferences, or instructions that govern by a quote, did not fit the budget.
 * - `prediction_missed`: A decision in the bundle did not turn out as predicted.
 * - `unwritten_work`: Under `write_through`, work has finished since the last fact was written.
 * - `degraded`: Search by meaning was not fully available, or a shared space is empty, so relevant records may
 * be missing.
 * - `wrong_clock`: The space holds entries that are dated more than a day ahead of the clock, or it recently
 * did.
 */
export type WarningCode =
  | "stale"
  | "citation_broken"
  | "conflict"
  | "challenged"
  | "may_have_changed"
  | "context_unknown"
  | "nothing_found"
  | "preferences_cut"
  | "prediction_missed"
  | "unwritten_work"
  | "degraded"
  | "wrong_clock";

/**
 * What `check` gives as the value of a challenged fact.
 * - `warn`: The standing value.
 * - `withhold`: Null.
 */
export type WhileChallenged =
  | "warn"
  | "withhold";

export interface WhyArgs {
  id: string;
  /** The most tokens that the text may take: 2,000 by default. */
  budget?: number | undefined;
  /** The situation, matched against each record's `when`. */
  context?: Record<string, Scalar> | undefined;
  /** Leave out this thread, which is already in the prompt. */
  excludeThread?: string | undefined;
  /** Also admit what is superseded, ended or archived. */
  includeHistory?: boolean | undefined;
  /** Only evidence of these kinds. Directives govern regardless. */
  kinds?: readonly Kind[] | undefined;
  /** Use only the evidence that was recorded by this time or position. */
  knownAt?: KnownAt | undefined;
  /** Write a short text, which says of each record only what departs from the ordinary. */
  lean?: boolean | undefined;
  /** The most items of evidence. */
  limit?: number | undefined;
  /** Call anything stale that was last confirmed longer ago than this. */
  maxAge?: Duration | undefined;
  /** Only evidence whose metadata has each of these values. A list stands for any of its items. */
  metadata?: Record<string, Json> | undefined;
  /** Give up to a third of the budget to a profile of the user, whatever the query. */
  profile?: boolean | undefined;
  /** What the agent needs to know. With none, the newest evidence is admitted. */
  query?: string | undefined;
  /** Explain the logged recall with this receipt, in place of a new one. */
  receipt?: string | undefined;
  /** If false, the assistant's own turns come only when the query asks about them. */
  replies?: boolean | undefined;
  /** By default the handle's; on an unbounded handle, all evidence and the directives of `default`. */
  scopes?: readonly string[] | undefined;
  /** Also read this session's records. */
  session?: string | undefined;
  /** Only evidence stated at or after this time. */
  since?: TimeInput | undefined;
  /** The space that it is in, if a shared one has the same id. By default the first that has it. */
  space?: string | undefined;
  /** Only evidence stated before this time. */
  until?: TimeInput | undefined;
  /** The time asked about. By default the time of `known_at`, else now. */
  validAt?: TimeInput | undefined;
}

/** One writing operation. `args` are the arguments of `op`. */
export interface WriteCall {
  args: Json;
  op: string;
}

/** One writing operation. `args` are the arguments of `op`. */
export interface WriteCallArgs {
  op: string;
  args?: Json | undefined;
}

/**
 * How much care a drafted lesson needs. Either way it awaits a person's approval.
 * - `requires_review`: It rests on sensitive records, missing data or an unapproved decision.
 */
export type WritePolicy =
  | "candidate"
  | "requires_review";
