//! The request for the change feed, and its answer.

use super::{ItemType, Kind, KnownAt, Position};
use crate::time::Timestamp;

words! {
    /// What happened, in the change feed.
    pub enum FeedType {
        /// A record was written.
        Stated = "stated",
        /// A record or a draft was written, and has no effect until a person approves it.
        Proposed = "proposed",
        /// A corrected copy of a record was written, or a task's new state.
        Corrected = "corrected",
        Confirmed = "confirmed",
        Ended = "ended",
        Retracted = "retracted",
        /// It won a conflict.
        Resolved = "resolved",
        Approved = "approved",
        Rejected = "rejected",
        Revoked = "revoked",
        /// A proposal was closed by the approval of another.
        Settled = "settled",
        Archived = "archived",
        Suppressed = "suppressed",
        /// It was made available again.
        Restored = "restored",
        ExceptionAdded = "exception_added",
        /// What had displaced it was erased, so it needs confirming.
        Doubted = "doubted",
        /// Records were erased, or swept once they had expired. Remove any copies of yours.
        Erased = "erased",
        PolicyChanged = "policy_changed",
        /// Two names were joined or parted.
        AliasChanged = "alias_changed",
        SessionEnded = "session_ended",
        /// A source has a new version.
        SourceChanged = "source_changed",
    }
}

requests! {
    pub struct ChangesSince {
        /// Only what happened after this position, or at or after this time. By default, everything.
        pub since: Option<KnownAt>,
        /// By default the handle's.
        pub scopes: Option<Vec<String>>,
        /// Also list what happened to this session's records.
        pub session: Option<String>,
        /// 1,000 by default.
        pub limit: Option<u32>,
    }
}

answers! {
    /// One page of what happened.
    pub struct Feed {
        /// Oldest first.
        pub changes: Vec<FeedEntry>,
        /// Whether another page is ready.
        pub more: bool,
        /// Where this page ends. Pass it as `since` to go on.
        pub position: Position,
    }

    /// One thing that happened. It holds no record's text or value.
    pub struct FeedEntry {
        pub r#type: FeedType,
        /// The record that it happened to, or all that an erasure took or a `sync` confirmed.
        pub ids: Vec<String>,
        /// The record's kind. Null once it is erased or has expired, and for a `sync`'s confirmations.
        pub kind: Option<Kind>,
        /// Null for the whole space, for an erasure or a `sync`'s confirmations, and for a name that was erased.
        pub scope: Option<String>,
        /// Null for a name that was erased.
        pub actor: Option<String>,
        /// The question that now waits in the inbox about this record, or about one that rests on it.
        pub question: Option<ItemType>,
        pub recorded_at: Timestamp,
        /// No other change has it. Pass it as `since` to go on after this one.
        pub position: Position,
    }
}
