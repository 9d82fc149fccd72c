//! `recall` and `why`, the bundle, and the reasons and warnings that explain it.

use serde::{Deserialize, Serialize};

use super::{Kind, KnownAt, NamedValues, Position, Record, Standing, Status};
use crate::time::{Duration, Millis, Time};

words! {
    /// Why a record is in a bundle, or is not.
    pub enum Reason {
        /// It is a directive that is in force here.
        Governs = "governs",
        /// It bears on the question.
        Relevant = "relevant",
        /// It was erased.
        Erased = "erased",
        /// It has expired.
        Expired = "expired",
        /// It lies outside the scopes that were read.
        OutOfScope = "out_of_scope",
        /// It was recorded after `known_at`.
        NotYetRecorded = "not_yet_recorded",
        /// It belongs to another session.
        OtherSession = "other_session",
        /// It was retracted or corrected.
        Retracted = "retracted",
        /// A person rejected it.
        Rejected = "rejected",
        /// It awaits a person's review.
        AwaitingReview = "awaiting_review",
        /// Its approval was withdrawn or has lapsed.
        ApprovalEnded = "approval_ended",
        /// What it rests on has changed.
        SupportChanged = "support_changed",
        /// It is suppressed.
        Suppressed = "suppressed",
        /// It is archived.
        Archived = "archived",
        /// It applies only in another context.
        ContextMismatch = "context_mismatch",
        /// The context lacks a name that its `when` needs.
        ContextUnknown = "context_unknown",
        /// It does not hold yet at the time asked about.
        NotYetValid = "not_yet_valid",
        /// Another record took over from it.
        Superseded = "superseded",
        /// It has ended.
        Ended = "ended",
        /// Another record outranks it here.
        Overridden = "overridden",
        /// It conflicts with another directive.
        Conflicted = "conflicted",
        /// The request's filters exclude it.
        Filtered = "filtered",
        /// A summary stands in for it.
        Summarised = "summarised",
        /// Another record says the same.
        Echo = "echo",
        /// It does not bear on the question.
        NotRelevant = "not_relevant",
        /// There was no room for it.
        OverBudget = "over_budget",
    }

    /// What a warning is about.
    pub enum WarningCode {
        /// A value or a directive has gone unconfirmed for too long, or is in doubt.
        Stale = "stale",
        /// A record's quote is no longer in its source.
        CitationBroken = "citation_broken",
        /// Claims disagree, and nobody has ruled.
        Conflict = "conflict",
        /// An observation against a standing value awaits review.
        Challenged = "challenged",
        /// A later statement seems to change a directive, which still governs.
        MayHaveChanged = "may_have_changed",
        /// A record may apply, but the context does not say.
        ContextUnknown = "context_unknown",
        /// The bundle has no evidence, or a report that checks citations has no records in its scopes.
        NothingFound = "nothing_found",
        /// Some preferences, or instructions that govern by a quote, did not fit the budget.
        PreferencesCut = "preferences_cut",
        /// A decision in the bundle did not turn out as predicted.
        PredictionMissed = "prediction_missed",
        /// Under `write_through`, work has finished since the last fact was written.
        UnwrittenWork = "unwritten_work",
        /// Search by meaning was not fully available, or a shared space is empty, so relevant records may be missing.
        Degraded = "degraded",
        /// The space holds entries that are dated more than a day ahead of the clock, or it recently did.
        WrongClock = "wrong_clock",
    }
}

/// Declares a request that takes the arguments of `recall` after its own.
macro_rules! with_recall_arguments {
    ($name:ident { $($own:tt)* } { $($last:tt)* }) => {
        requests! {
            pub struct $name {
                $($own)*
                /// What the agent needs to know. With none, the newest evidence is admitted.
                pub query: Option<String>,
                /// By default the handle's; on an unbounded handle, all evidence and the directives of `default`.
                pub scopes: Option<Vec<String>>,
                /// The most tokens that the text may take: 2,000 by default.
                pub budget: Option<u32>,
                /// The most items of evidence.
                pub limit: Option<u32>,
                /// Only evidence of these kinds. Directives govern regardless.
                pub kinds: Option<Vec<Kind>>,
                /// Only evidence whose metadata has each of these values. A list stands for any of its items.
                pub metadata: Option<super::MetadataFilter>,
                /// The time asked about. By default the time of `known_at`, else now.
                pub valid_at: Option<Time>,
                /// Use only the evidence that was recorded by this time or position.
                pub known_at: Option<KnownAt>,
                /// Only evidence stated at or after this time.
                pub since: Option<Time>,
                /// Only evidence stated before this time.
                pub until: Option<Time>,
                /// Call anything stale that was last confirmed longer ago than this.
                pub max_age: Option<Duration>,
                /// The situation, matched against each record's `when`.
                pub context: Option<NamedValues>,
                /// Also read this session's records.
                pub session: Option<String>,
                /// Leave out this thread, which is already in the prompt.
                pub exclude_thread: Option<String>,
                /// Also admit what is superseded, ended or archived.
                pub include_history: Option<bool>,
                /// Write a short text, which says of each record only what departs from the ordinary.
                pub lean: Option<bool>,
                /// Give up to a third of the budget to a profile of the user, whatever the query.
                pub profile: Option<bool>,
                /// If false, the assistant's own turns come only when the query asks about them.
                pub replies: Option<bool>,
                $($last)*
            }
        }
    };
}

with_recall_arguments!(Recall {} {
    /// Keep a receipt of ids and reasons, for `inspect` and `why`.
    pub log: Option<bool>,
});

with_recall_arguments!(Why { pub id: String, } {
    /// Explain the logged recall with this receipt, in place of a new one.
    pub receipt: Option<String>,
    /// The space that it is in, if a shared one has the same id. By default the first that has it.
    pub space: Option<String>,
});

impl Why {
    /// The recall that is to be explained.
    pub fn recall(&self) -> Recall {
        let why = self.clone();
        Recall {
            query: why.query,
            scopes: why.scopes,
            budget: why.budget,
            limit: why.limit,
            kinds: why.kinds,
            metadata: why.metadata,
            valid_at: why.valid_at,
            known_at: why.known_at,
            since: why.since,
            until: why.until,
            max_age: why.max_age,
            context: why.context,
            session: why.session,
            exclude_thread: why.exclude_thread,
            include_history: why.include_history,
            lean: why.lean,
            profile: why.profile,
            replies: why.replies,
            log: None,
        }
    }
}

answers! {
    /// A bounded working set, ready for a prompt.
    pub struct Bundle {
        /// What goes into the prompt.
        pub text: String,
        /// The estimated size of `text`, never above the budget.
        pub tokens: u32,
        /// How many lines at the start of `text` do not depend on the query: the directives and the profile.
        pub stable_lines: u32,
        pub directives: Vec<Directive>,
        /// What is protected, lasting, coming up or presently true of the user, if `profile` was asked for. `evidence`
        /// does not repeat it.
        pub profile: Vec<Evidence>,
        /// Best first. Every side of a conflict is an item.
        pub evidence: Vec<Evidence>,
        /// What bears on the query and starts later: 5 at most from one space. None of it holds yet.
        pub upcoming: Vec<Evidence>,
        /// The closest misses: 20 at most.
        pub left_out: Vec<LeftOut>,
        pub warnings: Vec<Warning>,
        pub trace: Trace,
        /// Set when `log` was asked for.
        pub receipt: Option<String>,
        pub position: Position,
    }

    /// A record that governs.
    pub struct Directive {
        #[serde(flatten)]
        pub record: Record,
        /// The actor who declared or approved it.
        pub authorised_by: String,
        /// `current`, `stale`, or `conflicted` for constraints that differ.
        pub status: Status,
        /// Whether its quote is still in its source. Absent if the `sources` of `open` do not read that.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub citation: Option<super::Citation>,
    }

    /// A record that bears on the query.
    pub struct Evidence {
        #[serde(flatten)]
        pub record: Record,
        pub status: Status,
        /// Its relevance. Scores compare within one bundle only.
        pub score: f64,
        pub standing: Standing,
        /// Days since it was last known to hold, or was said.
        pub age_days: Option<u32>,
        /// The ids of the later statements that seem to change it, latest first. It is advice, from their words.
        pub changed_by: Vec<String>,
        /// The passage that the bundle's text quotes, if that is not the whole.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub excerpt: Option<String>,
        /// Whether its quote is still in its source. Absent if the `sources` of `open` do not read that.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub citation: Option<super::Citation>,
    }

    /// A record that nearly came in.
    #[derive(Deserialize)]
    pub struct LeftOut {
        pub id: String,
        pub reasons: Vec<Reason>,
    }

    /// Something that the reader should not overlook.
    pub struct Warning {
        pub code: WarningCode,
        pub ids: Vec<String>,
        pub message: String,
    }

    /// The ids that a bundle used.
    pub struct Trace {
        pub decisions: Vec<String>,
        pub lessons: Vec<String>,
        pub records: Vec<String>,
        pub policy_version: u32,
    }

    /// Why a record appeared, or did not.
    pub struct Explanation {
        pub id: String,
        pub included: bool,
        pub reasons: Vec<Reason>,
        /// The ids of the later statements that seem to change it. `message` gives the words that decided it.
        pub changed_by: Vec<String>,
        /// The reasons in a sentence.
        pub message: String,
        pub position: Position,
        /// The space that it is from, on a handle that shares others.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub space: Option<String>,
    }
}

/// What a logged recall admitted and left out. It holds ids and reasons, and nothing that a user wrote.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Receipt {
    pub id: String,
    pub at: Millis,
    pub directives: Vec<String>,
    pub evidence: Vec<String>,
    pub left_out: Vec<LeftOut>,
}

impl Receipt {
    pub fn new(id: String, at: Millis, bundle: &Bundle) -> Self {
        Self {
            id,
            at,
            directives: bundle.directives.iter().map(|item| item.record.id.clone()).collect(),
            evidence: bundle
                .profile
                .iter()
                .chain(&bundle.evidence)
                .chain(&bundle.upcoming)
                .map(|item| item.record.id.clone())
                .collect(),
            left_out: bundle.left_out.clone(),
        }
    }
}
