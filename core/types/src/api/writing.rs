//! The requests that write records and change what they say, and their answers.

use serde::{Deserialize, Serialize};

use super::{Answer, Changes, Json, Position, Remember, Scalar, TaskState};
use crate::time::Time;

words! {
    /// What a write did.
    #[serde(rename = "Effect")]
    pub enum WriteEffect {
        /// Nothing was written: a retry, a rejected inference again, or a recalled bundle. For a bundle, `id` is the
        /// first record that it quotes, or empty.
        Duplicate = "duplicate",
        /// It awaits review.
        Proposed = "proposed",
        /// It conflicts with another claim.
        Conflict = "conflict",
        /// It superseded something.
        Revised = "revised",
        /// It repeats a value that stands.
        Supported = "supported",
        Added = "added",
    }

    /// What the losing side of a conflict was.
    pub enum Others {
        /// Never true: it is retracted.
        Wrong = "wrong",
        /// True once: it is replaced.
        Outdated = "outdated",
    }

    /// What a `sync` does to one row.
    pub enum RowAction {
        Add = "add",
        Revise = "revise",
        Confirm = "confirm",
        End = "end",
    }
}

/// One writing operation. `args` are the arguments of `op`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct WriteCall {
    pub op: String,
    #[serde(default)]
    pub args: Json,
}

requests! {
    pub struct RememberMany {
        pub records: Vec<Remember>,
    }

    pub struct Batch {
        pub calls: Vec<WriteCall>,
    }

    pub struct Confirm {
        pub id: String,
        /// When it was seen to hold. Now by default.
        pub at: Option<Time>,
        /// Fail with `outdated` if the key has changed since this position.
        pub if_position: Option<Position>,
    }

    pub struct End {
        pub id: String,
        /// When it stopped being true. Now by default. May be just a month or a year.
        pub at: Option<Time>,
        pub reason: Option<String>,
        /// Fail with `outdated` if the key has changed since this position.
        pub if_position: Option<Position>,
    }

    pub struct Correct {
        pub id: String,
        pub changes: Changes,
        /// Your own id for the corrected copy.
        pub new_id: Option<String>,
        pub reason: Option<String>,
        /// Fail with `outdated` if the key has changed since this position.
        pub if_position: Option<Position>,
    }

    pub struct Retract {
        pub id: String,
        pub reason: Option<String>,
        /// Fail with `outdated` if the key has changed since this position.
        pub if_position: Option<Position>,
    }

    pub struct Resolve {
        /// The record that is right.
        pub id: String,
        /// What its rivals were. `outdated` by default.
        pub others: Option<Others>,
        pub reason: Option<String>,
        /// Fail with `outdated` if the key has changed since this position.
        pub if_position: Option<Position>,
    }

    pub struct Alias {
        /// The names are joined in this scope and below it.
        pub scope: Option<String>,
        /// A name of a subject. Give this or `attribute`.
        pub subject: Option<String>,
        /// A name of an attribute. Give this or `subject`.
        pub attribute: Option<String>,
        /// The other name.
        pub same_as: String,
        /// Part the two names again.
        pub undo: Option<bool>,
    }

    #[cfg_attr(feature = "schema", schemars(rename = "Sync"))]
    pub struct SyncTable {
        /// The name of the table. Only records from this source are revised or ended.
        pub source: String,
        /// The rows, each with `subject`, `attribute` and `value`.
        pub records: Vec<Remember>,
        pub scope: Option<String>,
        /// Return the diff and change nothing.
        pub dry_run: Option<bool>,
    }

    pub struct SetTask {
        /// The task to change, or your own id for a new one.
        pub id: Option<String>,
        /// What is to be done. A new task needs it.
        pub text: Option<String>,
        /// A new task is `pending`, or `deferred` if it has `not_before`.
        pub state: Option<TaskState>,
        /// When a deferred task may run.
        pub not_before: Option<Time>,
        pub scope: Option<String>,
        /// Fail with `outdated` if the task has changed since this position.
        pub if_position: Option<Position>,
    }
}

answers! {
    /// What came of writing one record.
    pub struct Remembered {
        pub id: String,
        pub effect: WriteEffect,
        /// The ids that it superseded, supports or conflicts with: the latest 100 at most.
        pub related: Vec<String>,
        /// Near keys and texts, so that a key can be reused. Left empty in a request of over 20 records.
        pub similar: Vec<Similar>,
        /// Up to three earlier statements that it may change, nearest first. Settle one with `replaces`, `end` or
        /// `confirm`. Left empty in a request of over 20 records.
        pub may_change: Vec<Similar>,
        /// What happened, and what to do next.
        pub message: String,
        pub position: Position,
    }

    /// A stored record that resembles a new one.
    pub struct Similar {
        pub id: String,
        pub text: String,
        pub subject: Option<String>,
        pub attribute: Option<String>,
    }

    /// What came of writing several records.
    pub struct RememberedMany {
        pub results: Vec<Remembered>,
        pub position: Position,
    }

    /// What came of a batch.
    pub struct Batched {
        /// Each call's answer, in order.
        #[cfg_attr(feature = "schema", schemars(with = "Vec<Json>"))]
        pub results: Vec<Answer>,
        pub position: Position,
    }

    /// What came of a change to what is stored.
    #[derive(Default)]
    pub struct Changed {
        /// The record that now stands for the change, if it was about one.
        pub id: Option<String>,
        /// The ids of the other records that it affected.
        pub related: Vec<String>,
        /// For an approval, what it changed.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub diff: Option<super::Diff>,
        /// For an approval that can be taken back, the calls for a `batch` that does so.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub undo: Option<Vec<WriteCall>>,
        pub message: String,
        pub position: Position,
    }

    /// How a table differs from what was stored.
    pub struct Synced {
        pub diff: Vec<RowChange>,
        pub added: u32,
        pub revised: u32,
        pub confirmed: u32,
        pub ended: u32,
        /// The rows that conflict with another record. A proposal's are known only once it is approved.
        pub conflicts: u32,
        /// One of the conflicts in words, and what to do. `message` ends with it.
        pub warning: Option<String>,
        /// False for a dry run and for a proposal.
        pub applied: bool,
        /// The draft that awaits approval, if the caller is not an authority.
        pub id: Option<String>,
        pub message: String,
        pub position: Position,
    }

    /// One row of a `sync`.
    pub struct RowChange {
        pub action: RowAction,
        /// The record that was written, confirmed or ended. Null for one that is not written yet.
        pub id: Option<String>,
        pub subject: String,
        pub attribute: String,
        pub before: Option<Scalar>,
        pub after: Option<Scalar>,
        /// The ids of the records that it conflicts with: the latest 100 at most.
        pub conflicts: Vec<String>,
    }
}
