//! The requests that read one key or one record, list records or report on a scope, and their answers.

use super::{
    Availability, Conditions, Kind, KnownAt, NamedValues, Origin, Position, Reason, Record, Scalar, Standing, Values,
    Warning,
};
use crate::time::{Duration, Time, Timestamp};

words! {
    /// Whether a thing is still so. `check` gives only the first six.
    pub enum Status {
        /// Incompatible claims cover this time.
        Conflicted = "conflicted",
        /// One value stands, and contrary evidence awaits a ruling.
        Challenged = "challenged",
        /// Last known, but not to be taken as the present.
        Stale = "stale",
        /// One value holds at this time.
        Current = "current",
        /// It held once and has stopped.
        Ended = "ended",
        /// No evidence covers this time.
        Unknown = "unknown",
        /// Another record took over.
        Superseded = "superseded",
        /// A record of what was said or done, which claims nothing about the present.
        Historical = "historical",
    }

    /// What happened to a record.
    pub enum ChangeType {
        Stated = "stated",
        Proposed = "proposed",
        Corrected = "corrected",
        Confirmed = "confirmed",
        Ended = "ended",
        Retracted = "retracted",
        /// It won a conflict.
        Resolved = "resolved",
        Approved = "approved",
        Rejected = "rejected",
        Revoked = "revoked",
        Archived = "archived",
        Suppressed = "suppressed",
        /// It was made available again.
        Restored = "restored",
        ExceptionAdded = "exception_added",
        /// What had displaced it was erased, so it needs confirming.
        Doubted = "doubted",
    }
}

requests! {
    pub struct Check {
        pub subject: String,
        pub attribute: String,
        /// By default the handle's first scope, else `default`.
        pub scope: Option<String>,
        /// The time asked about. By default the time of `known_at`, else now.
        pub valid_at: Option<Time>,
        /// Use only what was recorded by this time or position.
        pub known_at: Option<KnownAt>,
        /// The situation, matched against each record's `when`.
        pub context: Option<NamedValues>,
        /// Also read this session's records.
        pub session: Option<String>,
        /// Call anything stale that was last confirmed longer ago than this.
        pub max_age: Option<Duration>,
    }

    pub struct History {
        pub subject: String,
        pub attribute: String,
        /// By default the handle's first scope, else `default`.
        pub scope: Option<String>,
        /// The situation, matched against each record's `when`.
        pub context: Option<NamedValues>,
        /// Use only what was recorded by this time or position.
        pub known_at: Option<KnownAt>,
    }

    pub struct Inspect {
        pub id: String,
        /// The space that it is in, if a shared one has the same id. By default the first that has it.
        pub space: Option<String>,
    }

    pub struct List {
        /// Only the records with these ids. One that this handle cannot read is left out.
        pub ids: Option<Vec<String>>,
        /// Only records in or below this scope.
        pub scope: Option<String>,
        /// Only records in or below these scopes. By default the handle's.
        pub scopes: Option<Vec<String>>,
        /// Only records of this kind.
        pub kind: Option<Kind>,
        /// Only records of these kinds. By default all, but drafts only with `ids` or `contains`.
        pub kinds: Option<Vec<Kind>>,
        pub subject: Option<String>,
        pub attribute: Option<String>,
        pub source: Option<String>,
        pub writer: Option<String>,
        pub origin: Option<Origin>,
        pub thread: Option<String>,
        /// Also list this session's records.
        pub session: Option<String>,
        /// Only records whose text, subject, attribute or value, or a draft's calls, hold each of these words, in any letter case.
        pub contains: Option<String>,
        /// Only records whose metadata has each of these values. A list stands for any of its items.
        pub metadata: Option<super::MetadataFilter>,
        /// Only the facts that challenge one of a shared space.
        pub challenges: Option<bool>,
        /// As a search box would: only records whose text, key or scope holds these words, best match first.
        pub search: Option<String>,
        /// Only records with one of these statuses.
        pub statuses: Option<Vec<Status>>,
        /// With `statuses`, also the records that count and start later.
        pub include_upcoming: Option<bool>,
        /// Only records stated at or after this time.
        pub since: Option<Time>,
        /// Only records stated before this time.
        pub until: Option<Time>,
        /// Start with the latest write, not the first.
        pub newest_first: Option<bool>,
        /// The `next` of the page before.
        pub cursor: Option<String>,
        /// 100 by default.
        pub limit: Option<u32>,
    }

    pub struct Report {
        /// By default the handle's.
        pub scopes: Option<Vec<String>>,
        /// The `next` of the page before.
        pub cursor: Option<String>,
        /// The facts on one page: 1,000 by default.
        pub limit: Option<u32>,
    }
}

answers! {
    /// Whether a subject's attribute has a value, and on what evidence.
    pub struct Checked {
        pub status: Status,
        /// Null unless it is safe to act on. For a `many` key, the list of current values.
        pub value: Option<Values>,
        /// Every value in question, with its evidence.
        pub candidates: Vec<Candidate>,
        pub warnings: Vec<Warning>,
        /// The answer in a sentence.
        pub message: String,
        pub position: Position,
        /// The space that it is from, on a handle that shares others.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub space: Option<String>,
    }

    /// A value in question.
    pub struct Candidate {
        pub value: Scalar,
        /// The records that give it: the latest 100 at most.
        pub ids: Vec<String>,
        /// Their sources, or their writers where they name none: 100 at most.
        pub sources: Vec<String>,
        /// When it was last known to hold. Null if nobody knows.
        pub last_confirmed_at: Option<Timestamp>,
        pub age_days: Option<u32>,
        /// How many independent sources give it.
        pub support: u32,
        /// How many records give it.
        pub observations: u32,
        /// False for a challenger.
        pub standing: bool,
        /// False while it rests on an agent's unreviewed report, or on a proposal.
        pub vouched: bool,
    }

    /// When a key had which value, and when that was learnt.
    pub struct Timeline {
        /// In valid time, oldest first, with gaps and conflicts.
        pub periods: Vec<Period>,
        /// In recorded time, oldest first.
        pub changes: Vec<Change>,
        pub position: Position,
    }

    /// A stretch of time over which `check` gives one answer.
    pub struct Period {
        /// Null if nobody knows when it began.
        pub valid_from: Option<Timestamp>,
        /// Null while it is open.
        pub valid_to: Option<Timestamp>,
        pub status: Status,
        pub value: Option<Values>,
        pub candidates: Vec<Candidate>,
    }

    /// One thing that was done to a record.
    pub struct Change {
        pub r#type: ChangeType,
        /// The record.
        pub id: String,
        pub value: Option<Scalar>,
        pub actor: String,
        pub recorded_at: Timestamp,
        /// The time that it spoke of: a start, a sighting or an end.
        pub at: Option<Timestamp>,
        pub reason: Option<String>,
        /// The version of the policy under which it was done.
        pub policy_version: u32,
        pub position: Position,
    }

    /// Everything that is known about one record.
    pub struct Inspection {
        pub record: Record,
        /// What is kept and why, in a few sentences.
        pub message: String,
        /// For a limited record, its status where it applies.
        pub status: Status,
        /// What keeps it out of an ordinary bundle today.
        pub reasons: Vec<Reason>,
        pub standing: Standing,
        pub availability: Availability,
        /// The owners of its scope.
        pub owners: Vec<String>,
        pub last_confirmed_at: Option<Timestamp>,
        pub age_days: Option<u32>,
        /// When it goes, or went, stale. Null if never.
        pub stale_at: Option<Timestamp>,
        /// When it expires. Null if it is kept until erased.
        pub expires_at: Option<Timestamp>,
        /// The records that it is based on or cites.
        pub evidence: Vec<Record>,
        /// The ids of the records that it conflicts with, or that challenge it.
        pub conflicts: Vec<String>,
        /// The id of the record that superseded or corrected it.
        pub superseded_by: Option<String>,
        /// The ids of the later statements that seem to change it, latest first. `confirm` clears them, and
        /// `replaces` makes a change final.
        pub changed_by: Vec<String>,
        /// Whether its quote is still in its source. Absent if the `sources` of `open` do not read that.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub citation: Option<super::Citation>,
        /// Whether a change in its sources, or an exception, awaits review.
        pub under_review: bool,
        /// Who approved it, while that approval lasts.
        pub approved_by: Option<String>,
        /// The contexts that the approval is limited to.
        pub approved_when: Option<Conditions>,
        /// When the approval lapses.
        pub approved_until: Option<Timestamp>,
        /// What was done to it, oldest first.
        pub changes: Vec<Change>,
        /// The logged recalls that admitted it.
        pub used_in: Vec<Use>,
        /// The operations that this handle may apply to it.
        pub allowed: Vec<String>,
        /// The ids of the records that rest on it, directly or not.
        pub dependents: Vec<String>,
        pub position: Position,
    }

    /// One logged recall that admitted a record.
    pub struct Use {
        /// Pass it to `why`.
        pub receipt: String,
        pub at: Timestamp,
    }

    /// One page of records.
    pub struct Listing {
        pub records: Vec<Listed>,
        /// The cursor of the next page. Null on the last.
        pub next: Option<String>,
        pub position: Position,
    }

    /// A record and where it stands today.
    pub struct Listed {
        #[serde(flatten)]
        pub record: Record,
        /// For a limited record, its status where it applies.
        pub status: Status,
        /// What keeps it out of an ordinary bundle today.
        pub reasons: Vec<Reason>,
        pub standing: Standing,
        /// Days since it was last known to hold.
        pub age_days: Option<u32>,
        /// As `inspect` gives it.
        pub changed_by: Vec<String>,
        /// The fact of a shared space that it goes against.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub challenges: Option<ChallengedFact>,
    }

    /// A fact of a shared space, which an observation in the handle's own goes against.
    pub struct ChallengedFact {
        pub space: String,
        pub id: String,
        pub value: Scalar,
    }

    /// How old the picture of the world is.
    pub struct Situation {
        pub facts: Vec<StandingFact>,
        /// The tasks that are pending or deferred.
        pub tasks: Vec<Record>,
        pub counts: Counts,
        /// For every fact in scope, not just this page.
        pub warnings: Vec<Warning>,
        /// Pass it to `open` as `expect`, to notice a store that was reset or restored.
        pub head: String,
        /// The cursor of the next page of facts. Null on the last.
        pub next: Option<String>,
        pub position: Position,
    }

    /// A key, or a fact without one, as it stands today.
    pub struct StandingFact {
        /// Its latest record.
        pub id: String,
        pub scope: String,
        pub text: String,
        pub subject: Option<String>,
        pub attribute: Option<String>,
        pub when: Option<Conditions>,
        pub status: Status,
        /// As `check` gives it.
        pub value: Option<Values>,
        /// When it was last written or confirmed.
        pub updated_at: Timestamp,
        pub updated_by: String,
        /// Days since it was last known to hold. Null if nobody knows.
        pub age_days: Option<u32>,
        pub fresh_for: Duration,
        /// Twice the usual time between its writes, once there are three.
        pub suggested_fresh_for: Option<Duration>,
        /// As `inspect` gives it. A fact with no key is then stale.
        pub changed_by: Vec<String>,
    }

    /// How much is in scope.
    #[derive(Default)]
    pub struct Counts {
        pub records: u32,
        pub facts: u32,
        pub current: u32,
        pub stale: u32,
        pub conflicted: u32,
        pub challenged: u32,
        pub open_tasks: u32,
    }
}
