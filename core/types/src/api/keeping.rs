//! The requests about forgetting, erasing and learning, and their answers.

use super::{Alternative, Conditions, Json, NamedValues, Outcome, Position, Remember, Scalar, WriteEffect};
use crate::time::{Duration, Time};

words! {
    /// Which reads admit a record.
    #[derive(Default)]
    pub enum Availability {
        #[default]
        Available = "available",
        /// Only reads with `include_history` admit it.
        Archived = "archived",
        /// No bundle admits it.
        Suppressed = "suppressed",
    }

    /// How much care a drafted lesson needs. Either way it awaits a person's approval.
    pub enum WritePolicy {
        Candidate = "candidate",
        /// It rests on sensitive records, missing data or an unapproved decision.
        RequiresReview = "requires_review",
    }
}

requests! {
    pub struct SetAvailability {
        pub id: String,
        pub state: Availability,
        pub reason: Option<String>,
    }

    pub struct AddException {
        /// The consolidated claim.
        pub id: String,
        /// The id of the record that goes against it.
        pub exception: String,
    }

    /// What to erase: give one of `ids`, `scope`, `subject`, `source` and `actor`.
    pub struct Erase {
        pub ids: Option<Vec<String>>,
        /// Every record in or below this scope.
        pub scope: Option<String>,
        /// Every record with this subject.
        pub subject: Option<String>,
        /// Every record from this source.
        pub source: Option<String>,
        /// Every record that this actor wrote.
        pub actor: Option<String>,
        /// Return what would go, and change nothing.
        pub dry_run: Option<bool>,
        /// Leave a salted marker that refuses the same content later. True by default.
        pub marker: Option<bool>,
    }

    pub struct Sweep {
        /// Return what would go, and change nothing.
        pub dry_run: Option<bool>,
    }
}

/// Declares a request of the learning loop: its own fields, then those of `remember` that make sense for it.
macro_rules! learning_request {
    ($name:ident { $($own:tt)* }) => {
        requests! {
            pub struct $name {
                $($own)*
                /// Your own id, which makes a retry harmless.
                pub id: Option<String>,
                /// Where it belongs. An outcome or a lesson lies in the scope of its decision.
                pub scope: Option<String>,
                /// Who or what it comes from.
                pub source: Option<String>,
                /// When it was said. Now by default.
                pub stated_at: Option<Time>,
                /// The ids of the records whose content it holds. It is erased with them.
                pub based_on: Option<Vec<String>>,
                /// The ids of the records that informed it.
                pub supported_by: Option<Vec<String>>,
                /// The ids of the records that it takes over from.
                pub replaces: Option<Vec<String>>,
                /// The contexts that it is limited to.
                pub when: Option<Conditions>,
                /// Only reads that name this session see it.
                pub session: Option<String>,
                /// The conversation that it belongs to.
                pub thread: Option<String>,
                /// Why it must not be crowded out, such as "costly failure".
                pub protected: Option<String>,
                /// Hide it from agent handles that were not opened with `sensitive`.
                pub sensitive: Option<bool>,
                /// How long to keep it.
                pub keep_for: Option<Duration>,
                /// Your own JSON.
                pub metadata: Option<Json>,
            }
        }

        impl $name {
            /// The fields that it shares with `remember`.
            pub fn shared(&self) -> Remember {
                let own = self.clone();
                Remember {
                    id: own.id,
                    scope: own.scope,
                    source: own.source,
                    stated_at: own.stated_at,
                    based_on: own.based_on,
                    supported_by: own.supported_by,
                    replaces: own.replaces,
                    when: own.when,
                    session: own.session,
                    thread: own.thread,
                    protected: own.protected,
                    sensitive: own.sensitive,
                    keep_for: own.keep_for,
                    metadata: own.metadata,
                    ..Remember::default()
                }
            }
        }
    };
}

learning_request!(Decide {
    /// The action.
    pub text: String,
    /// What is expected, as names and values that an outcome can be measured against.
    pub prediction: Option<NamedValues>,
    /// How likely the prediction is, from 0 to 1.
    pub confidence: Option<f64>,
    /// What was turned down, and why.
    pub alternatives: Option<Vec<Alternative>>,
});

learning_request!(RecordOutcome {
    /// The id of the decision.
    pub decision: String,
    /// What happened.
    pub text: Option<String>,
    /// What was measured, under the names of the prediction.
    pub result: Option<NamedValues>,
    pub outcome: Option<Outcome>,
});

learning_request!(Reflect {
    /// The id of the decision.
    pub decision: String,
    /// The lesson. By default it is drafted from the differences.
    pub text: Option<String>,
    /// What to check next time. By default, whatever was missed or not measured.
    pub check_first: Option<Vec<String>>,
});

answers! {
    /// The receipt of an erasure.
    pub struct Erasure {
        /// The ids of what went, or would go.
        pub erased: Vec<String>,
        /// For a person, how many more went, or would go, that this handle cannot read. Otherwise 0.
        pub unseen: u32,
        /// The ids of surviving records that it was drawn from, that cite it or that repeat it. A dry run also looks
        /// for those that hold most of its words.
        pub review: Vec<String>,
        pub dry_run: bool,
        /// False while another process keeps the bytes from leaving the files. They go at the next chance.
        pub complete: bool,
        pub message: String,
        pub position: Position,
    }

    /// A drafted lesson, and the differences that it was drawn from.
    pub struct Reflection {
        /// The lesson.
        pub id: String,
        pub effect: WriteEffect,
        pub deltas: Vec<Delta>,
        pub confidence_before: f64,
        pub confidence_after: f64,
        pub write_policy: WritePolicy,
        pub message: String,
        pub position: Position,
    }

    /// One prediction beside its result.
    pub struct Delta {
        pub name: String,
        pub predicted: Scalar,
        /// Null if no outcome measured it.
        pub observed: Option<Scalar>,
        /// The two differ; for numbers, by over a tenth of the prediction.
        pub missed: bool,
    }
}
