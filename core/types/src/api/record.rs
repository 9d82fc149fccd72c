//! A record as it goes in (`Remember`) and as it comes out (`Record`).

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Conditions, Json, NamedValues, Position, Scalar};
use crate::time::{Duration, Held, Precision, Time, Timestamp};

words! {
    /// What a record is.
    pub enum Kind {
        /// Something said or done: a message, a tool result, a passage.
        Episode = "episode",
        /// A claim about the world or the organisation.
        Fact = "fact",
        /// A directive that nothing overrides.
        Constraint = "constraint",
        /// A directive on how to act.
        Instruction = "instruction",
        /// A directive that the present request outranks.
        Preference = "preference",
        /// A shorter form of the records that it is based on.
        Summary = "summary",
        /// An action with a prediction, written by `decide`.
        Decision = "decision",
        /// What came of a decision, written by `record_outcome`.
        Outcome = "outcome",
        /// What was learnt. It awaits a person's approval.
        Lesson = "lesson",
        /// Work state, written by `set_task`.
        Task = "task",
        /// A change that awaits approval, written by `propose`.
        Draft = "draft",
    }

    /// How a record came about. It never changes.
    pub enum Origin {
        /// A person or the host said so.
        Declared = "declared",
        /// It was seen, or read from a source.
        Observed = "observed",
        /// It was concluded. An inferred fact needs approval.
        Inferred = "inferred",
        /// It came from a file or another memory.
        Imported = "imported",
    }

    /// How far a write is trusted.
    pub enum Standing {
        /// It has no effect until a person approves it.
        Proposed = "proposed",
        /// Nobody with authority stands behind it. It counts until someone who has speaks.
        Reported = "reported",
        /// An authority wrote or approved it.
        Vouched = "vouched",
    }

    /// Where a task stands.
    pub enum TaskState {
        Pending = "pending",
        Deferred = "deferred",
        Done = "done",
        Failed = "failed",
    }

    /// How a decision turned out.
    pub enum Outcome {
        Success = "success",
        Failure = "failure",
        NearMiss = "near_miss",
        NoAction = "no_action",
    }
}

impl Kind {
    /// Only directives can govern.
    pub fn is_directive(self) -> bool {
        matches!(self, Self::Constraint | Self::Instruction | Self::Preference)
    }

    /// Facts and directives are claims: they may have a key, and their writer's authority matters.
    pub fn is_claim(self) -> bool {
        self == Self::Fact || self.is_directive()
    }
}

/// An option that a decision turned down.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Alternative {
    pub text: String,
    /// Why it lost.
    pub reason: Option<String>,
}

requests! {
    /// One record to store. It needs `text`, or `subject`, `attribute` and `value`, or both.
    #[derive(Serialize)]
    pub struct Remember {
        /// What was said, in words.
        pub text: Option<String>,
        /// What the claim is about. With `attribute` it forms a key, on which disagreement is noticed.
        pub subject: Option<String>,
        /// Which property of the subject the claim gives.
        pub attribute: Option<String>,
        /// The value of that property.
        pub value: Option<Scalar>,
        /// Your own id, which makes a retry harmless. Ids survive erasure, so put nothing personal in one.
        pub id: Option<String>,
        /// `fact` by default.
        pub kind: Option<Kind>,
        /// A path such as `acme/payments`. By default the handle's first scope, else `default`.
        pub scope: Option<String>,
        /// By default it follows from the writer.
        pub origin: Option<Origin>,
        /// Who or what it comes from. For an episode, the speaker.
        pub source: Option<String>,
        /// The version of the source that was read; see `source_changed`.
        pub source_version: Option<String>,
        /// How well it is supported, from 0 to 1. It never affects authority, status or ranking.
        pub confidence: Option<f64>,
        /// When it became true. May be just a month or a year.
        pub valid_from: Option<Time>,
        /// When it stopped, or will stop, being true. May be just a month or a year.
        pub valid_to: Option<Time>,
        /// When it was seen to be true. This says nothing about earlier times.
        pub held_at: Option<Held>,
        /// When it was said. Now by default.
        pub stated_at: Option<Time>,
        /// It is an exception until `valid_to`, after which the earlier value stands again.
        pub temporary: Option<bool>,
        /// How long it may go unconfirmed before it is stale.
        pub fresh_for: Option<Duration>,
        /// It stands beside the key's other values that say `many`.
        pub many: Option<bool>,
        /// The ids of the records that it takes over from.
        pub replaces: Option<Vec<String>>,
        /// The ids of the records whose content it holds. It is erased with them.
        pub based_on: Option<Vec<String>>,
        /// The ids of the records that it cites.
        pub supported_by: Option<Vec<String>>,
        /// The ids of the records that go against it.
        pub exceptions: Option<Vec<String>>,
        /// The contexts that it is limited to, such as `{"env": "prod"}`.
        pub when: Option<Conditions>,
        /// Only reads that name this session see it. It expires with the session, or after 24 hours.
        pub session: Option<String>,
        /// The words that it was drawn from: those of a `based_on` episode, or of a `source` such as `file:PATH`.
        pub quote: Option<String>,
        /// The recipe that derived it, so that it can be rebuilt.
        pub derived_by: Option<String>,
        /// The conversation or document that an episode belongs to.
        pub thread: Option<String>,
        /// Why it must not be crowded out, such as "costly failure".
        pub protected: Option<String>,
        /// Hide it from agent handles that were not opened with `sensitive`.
        pub sensitive: Option<bool>,
        /// How long to keep it. After that no read shows it, and `sweep` erases it.
        pub keep_for: Option<Duration>,
        /// Your own JSON.
        pub metadata: Option<Json>,
        /// Fail with `outdated` if the key has changed since this position.
        pub if_position: Option<Position>,
    }
}

/// Fields of `remember` to change. `null` clears one.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Changes(pub serde_json::Map<String, serde_json::Value>);

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Changes {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Changes".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let mut schema = Remember::json_schema(generator);
        schema.insert("description".into(), "Fields of `remember` to change. `null` clears one.".into());
        if let Some(fields) = schema.get_mut("properties").and_then(serde_json::Value::as_object_mut) {
            fields.retain(|name, _| name != "id" && name != "if_position");
        }
        schema
    }
}

/// A stored record. Fields that it was not given are absent.
#[skip_serializing_none]
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "MemoryRecord"))]
pub struct Record {
    pub id: String,
    pub kind: Kind,
    /// Its text, or else its key and value in words.
    pub text: String,
    pub scope: String,
    /// The actor who wrote it.
    pub writer: String,
    pub origin: Origin,
    pub recorded_at: Timestamp,
    pub stated_at: Timestamp,
    pub subject: Option<String>,
    pub attribute: Option<String>,
    pub value: Option<Scalar>,
    pub source: Option<String>,
    pub source_version: Option<String>,
    pub confidence: Option<f64>,
    pub valid_from: Option<Timestamp>,
    /// Set when `valid_from` is only the start of a month or a year.
    pub valid_from_precision: Option<Precision>,
    pub valid_to: Option<Timestamp>,
    /// Set when `valid_to` is only the start of a month or a year.
    pub valid_to_precision: Option<Precision>,
    pub held_at: Option<Timestamp>,
    /// Nobody knows when it held.
    pub undated: Option<bool>,
    pub temporary: Option<bool>,
    pub fresh_for: Option<Duration>,
    pub many: Option<bool>,
    pub replaces: Option<Vec<String>>,
    pub based_on: Option<Vec<String>>,
    pub supported_by: Option<Vec<String>>,
    pub exceptions: Option<Vec<String>>,
    /// The id of the record that this one corrects.
    pub corrects: Option<String>,
    pub when: Option<Conditions>,
    pub session: Option<String>,
    pub quote: Option<String>,
    pub derived_by: Option<String>,
    pub thread: Option<String>,
    pub protected: Option<String>,
    pub sensitive: Option<bool>,
    pub keep_for: Option<Duration>,
    pub metadata: Option<Json>,
    /// What a decision expected.
    pub prediction: Option<NamedValues>,
    /// What a decision turned down.
    pub alternatives: Option<Vec<Alternative>>,
    /// What an outcome measured.
    pub result: Option<NamedValues>,
    pub outcome: Option<Outcome>,
    /// What a lesson says to check next time.
    pub check_first: Option<Vec<String>>,
    /// A task's state.
    pub state: Option<TaskState>,
    /// When a deferred task may run.
    pub not_before: Option<Timestamp>,
    /// A draft's calls, in the wire form.
    pub calls: Option<Json>,
    /// The space that it is in, on a handle that shares others.
    pub space: Option<String>,
}
