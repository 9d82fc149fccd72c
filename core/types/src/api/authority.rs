//! The requests about policy, review and sessions, and their answers.

use std::collections::BTreeMap;

use super::{Candidate, Changes, Conditions, Kind, Position, Remember, Remembered, Scalar, Status, WriteCall};
use crate::time::{Duration, Time, Timestamp};

words! {
    /// What `check` gives as the value of a challenged fact.
    pub enum WhileChallenged {
        /// The standing value.
        Warn = "warn",
        /// Null.
        Withhold = "withhold",
    }

    /// What `ingest` does when a user asks for something to be forgotten.
    pub enum ForgetRequests {
        /// Nothing: the request is a turn like any other.
        Ignore = "ignore",
        /// Suppresses the records that hold the matter.
        Hide = "hide",
        /// Erases them.
        Erase = "erase",
    }

    /// What an inbox item asks of a person.
    pub enum ItemType {
        /// Approve or reject it.
        Proposal = "proposal",
        /// Rule with `resolve`.
        Conflict = "conflict",
        /// It is stale, or soon will be: `confirm` it if it still holds.
        Revalidate = "revalidate",
        /// What it rests on has changed: approve it again, or retract it.
        SupportChanged = "support_changed",
    }

    /// What an edit does to a rule.
    pub enum EditAction {
        /// A new rule. If its key is taken, the value joins a list of values, or replaces a single one.
        Add = "add",
        /// A new value or text. The rule keeps its end date, freshness, wording and type, its pauses and later changes.
        Change = "change",
        /// Another value until `valid_to`, in place of any pause that is running.
        Pause = "pause",
        /// The rule stops, with its pauses and coming changes.
        End = "end",
        /// Calls off the pause or the coming change that `id` names.
        Cancel = "cancel",
    }
}

/// A change to a rule, as its owner would put it.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Edit {
    pub action: EditAction,
    /// A record of the rule. Every action but `add` needs it.
    pub id: Option<String>,
    /// For `add`: `fact` by default.
    pub kind: Option<Kind>,
    /// For `add`.
    pub scope: Option<String>,
    /// For `add`.
    pub subject: Option<String>,
    /// For `add`.
    pub attribute: Option<String>,
    pub value: Option<Scalar>,
    /// The new wording. By default the old, with the new value in place of the old one.
    pub text: Option<String>,
    /// When the edit takes effect. Now by default.
    pub valid_from: Option<Time>,
    /// When the new value stops.
    pub valid_to: Option<Time>,
}

requests! {
    /// Fields of a policy to change. The scopes below inherit each field.
    pub struct SetPolicy {
        /// With none, the whole space.
        pub scope: Option<String>,
        /// The people who can tell true from stale. Everyone else's facts and directives become proposals.
        pub owners: Option<Vec<String>>,
        /// Other actors whose writes count, such as a deploy feed.
        pub trusted: Option<Vec<String>>,
        /// For each kind, how long a record may go unconfirmed.
        pub fresh_for: Option<BTreeMap<Kind, Duration>>,
        /// For each kind, how long new records are kept.
        pub keep_for: Option<BTreeMap<Kind, Duration>>,
        pub while_challenged: Option<WhileChallenged>,
        /// How many observations of one contrary value it takes to challenge a fact.
        pub challenge_after: Option<u32>,
        /// Lend this scope's facts to the scopes below it.
        pub share: Option<bool>,
        /// Let an agent's preference or instruction govern at once if it quotes a person's episode.
        pub accept_quoted: Option<bool>,
        /// Warn when work has finished since the last fact was written.
        pub write_through: Option<bool>,
        /// Make each user the authority on themselves: their quoted words change their own facts and preferences.
        pub own_word: Option<bool>,
        pub forget_requests: Option<ForgetRequests>,
        /// Let a plain fact's words say how long it stays fresh, even though `fresh_for` has a period for facts.
        pub fresh_by_words: Option<bool>,
    }

    pub struct GetPolicy {
        /// By default the handle's first scope, else the whole space.
        pub scope: Option<String>,
    }

    pub struct Propose {
        /// The writes to apply on approval.
        pub calls: Vec<WriteCall>,
        /// Changes to rules, which are turned into calls and put after those.
        pub edits: Option<Vec<Edit>>,
        /// The ids of the evidence for the change.
        pub supported_by: Option<Vec<String>>,
        pub reason: Option<String>,
        /// Your own id for the draft.
        pub id: Option<String>,
        /// Return the diff, and store no draft.
        pub dry_run: Option<bool>,
        /// Fail with `outdated` if a rule that it changes has changed since this position.
        pub if_position: Option<Position>,
    }

    pub struct Inbox {
        /// By default the handle's.
        pub scopes: Option<Vec<String>>,
        /// Only items of these types.
        pub types: Option<Vec<ItemType>>,
        /// Only items that arose or changed at or after this time, or after this position.
        pub since: Option<super::KnownAt>,
        /// The `next` of the page before.
        pub cursor: Option<String>,
        /// 100 by default.
        pub limit: Option<u32>,
    }

    pub struct Approve {
        /// A proposed record, a draft, a decision, or a record under review.
        pub id: String,
        /// Edits to make to the record first.
        pub changes: Option<Changes>,
        /// Approve it only for these contexts.
        pub when: Option<Conditions>,
        /// Approve it only until this time.
        pub expires_at: Option<Time>,
        /// The `version` of the inbox item that was seen. Fails with `outdated` if it has changed since.
        pub version: Option<Position>,
        pub reason: Option<String>,
        /// Let a directive also take the place of the declared ones and the constraints on its key.
        pub replace_declared: Option<bool>,
        /// Return the diff, and change nothing.
        pub dry_run: Option<bool>,
    }

    pub struct Reject {
        pub id: String,
        pub reason: Option<String>,
        /// The `version` of the inbox item that was seen. Fails with `outdated` if it has changed since.
        pub version: Option<Position>,
    }

    pub struct Revoke {
        pub id: String,
        pub reason: Option<String>,
    }

    pub struct EndSession {
        pub session: String,
        /// The scope that the session worked in, and the default for `updates`.
        pub scope: Option<String>,
        /// What the session changed in the world, written in the same commit.
        pub updates: Option<Vec<Remember>>,
    }

    pub struct SourceChanged {
        pub source: String,
        /// Its version from now on.
        pub version: String,
        /// Only for the facts in or below this scope. By default the handle's.
        pub scope: Option<String>,
    }
}

answers! {
    /// The policy in force in a scope, inherited fields and defaults included.
    pub struct Policy {
        /// Null for the whole space.
        pub scope: Option<String>,
        pub owners: Vec<String>,
        pub trusted: Vec<String>,
        pub fresh_for: BTreeMap<Kind, Duration>,
        pub keep_for: BTreeMap<Kind, Duration>,
        pub while_challenged: WhileChallenged,
        pub challenge_after: u32,
        pub share: bool,
        pub accept_quoted: bool,
        pub write_through: bool,
        pub own_word: bool,
        pub forget_requests: ForgetRequests,
        pub fresh_by_words: bool,
        /// How many times the space's policy has been changed.
        pub version: u32,
        pub position: Position,
    }

    /// A drafted change that awaits approval.
    pub struct Drafted {
        /// Pass it to `approve` or `reject`. Empty after a dry run.
        pub id: String,
        pub diff: Diff,
        /// Who can approve it. If empty, any person.
        pub owners: Vec<String>,
        pub message: String,
        pub position: Position,
    }

    /// One page of what awaits a person.
    pub struct InboxPage {
        /// Most pressing first.
        pub items: Vec<InboxItem>,
        /// The items on all pages.
        pub total: u32,
        /// The cursor of the next page. Null on the last.
        pub next: Option<String>,
        pub position: Position,
    }

    /// One question for a person. A key has one item, however often it was observed.
    pub struct InboxItem {
        pub r#type: ItemType,
        /// The records to rule on, oldest first: the latest 100 at most.
        pub ids: Vec<String>,
        pub kind: Kind,
        pub scope: String,
        pub subject: Option<String>,
        pub attribute: Option<String>,
        pub when: Option<Conditions>,
        /// The text of the latest record to rule on. For a draft, its reason.
        pub text: String,
        /// Each value in question, standing or proposed, with how often and when it was seen.
        pub candidates: Vec<Candidate>,
        /// The ids of the evidence that the records cite: 100 at most.
        pub evidence: Vec<String>,
        pub diff: Diff,
        /// Who can rule. If empty, any person.
        pub owners: Vec<String>,
        /// Whether this handle can rule.
        pub actionable: bool,
        /// When it arose or last changed.
        pub updated_at: Timestamp,
        /// Pass it to `approve` or `reject` as `version`, or to another write as `if_position`.
        pub version: Position,
    }

    /// What would change.
    pub struct Diff {
        pub changes: Vec<DiffLine>,
        /// The changes in plain words.
        pub sentence: String,
        /// Why a draft can no longer be applied, if it cannot.
        pub problem: Option<String>,
    }

    /// One change.
    #[derive(Default)]
    pub struct DiffLine {
        /// The operation that makes it.
        pub op: String,
        /// The record that it is about, if that is stored.
        pub id: Option<String>,
        pub subject: Option<String>,
        pub attribute: Option<String>,
        /// The value, or else the text, that stands.
        pub before: Option<Scalar>,
        /// The value, or else the text, that would stand.
        pub after: Option<Scalar>,
        pub sentence: String,
        pub scope: Option<String>,
        pub when: Option<Conditions>,
        /// What the rule says at every time, oldest first. Empty if the line is not about what a rule says.
        pub timeline_before: Vec<DiffPeriod>,
        /// What it would say.
        pub timeline_after: Vec<DiffPeriod>,
        /// What else would change, such as its wording or its freshness.
        pub notes: Vec<String>,
    }

    /// A stretch of time over which a rule says one thing.
    #[derive(PartialEq, Eq)]
    pub struct DiffPeriod {
        /// Null for the first.
        pub valid_from: Option<Timestamp>,
        /// Null for the last.
        pub valid_to: Option<Timestamp>,
        /// `current`, even if it is stale or challenged; or else `conflicted`, `ended` or `unknown`.
        pub status: Status,
        /// The values, or else the texts, that hold or are in conflict.
        pub values: Vec<Scalar>,
    }

    /// What came of closing a session.
    pub struct SessionEnded {
        /// The ids of the session's records, which are now expired.
        pub expired: Vec<String>,
        /// One for each update.
        pub results: Vec<Remembered>,
        pub position: Position,
    }
}
