//! The erasable part of an entry: everything that a user wrote.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use stillso_types::api::{
    Alternative, Conditions, Json, Kind, NamedValues, Origin, Outcome, Scalar, TaskState, WhileChallenged, WriteCall,
};
use stillso_types::time::{Duration, Held, Millis, Time};

use super::act::is_default;

/// What a payload holds, beside its salt.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Content {
    /// A name, a reason or a source's version.
    Text(Box<str>),
    Record(Body),
    /// The contexts that a grant is limited to.
    Conditions(Conditions),
    Settings(Box<Settings>),
    Alias(Box<Joined>),
}

/// A record's content. The fields that most records lack are boxed, to keep a plain one small.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Body {
    pub kind: Kind,
    pub origin: Origin,
    pub text: Option<Box<str>>,
    /// `None` if it was not given: the record was then stated when its original was recorded.
    pub stated_at: Option<Millis>,
    pub thread: Option<Box<str>>,
    pub terms: Option<Box<ClaimTerms>>,
    pub details: Option<Box<Details>>,
}

/// What a record claims, and when and where it applies.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClaimTerms {
    pub key: Option<Keyed>,
    pub valid_from: Option<Time>,
    pub valid_to: Option<Time>,
    pub held_at: Option<Held>,
    #[serde(skip_serializing_if = "is_default")]
    pub temporary: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub many: bool,
    pub fresh_for: Option<Duration>,
    pub when: Option<Conditions>,
    pub session: Option<Box<str>>,
    /// Fixed at writing, from the record or the policy.
    pub expires_at: Option<Millis>,
}

/// A subject and attribute as they were spelt, and their value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keyed {
    pub subject: Box<str>,
    pub attribute: Box<str>,
    pub value: Scalar,
}

/// The rest of what a record may be given.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Details {
    pub source_version: Option<String>,
    pub confidence: Option<f64>,
    pub quote: Option<String>,
    pub derived_by: Option<String>,
    pub protected: Option<String>,
    pub keep_for: Option<Duration>,
    pub metadata: Option<Json>,
    pub prediction: Option<NamedValues>,
    pub alternatives: Option<Vec<Alternative>>,
    pub result: Option<NamedValues>,
    pub outcome: Option<Outcome>,
    pub check_first: Option<Vec<String>>,
    pub state: Option<TaskState>,
    pub not_before: Option<Millis>,
    /// What a draft would do.
    pub calls: Option<Vec<WriteCall>>,
    /// The scopes that a draft touches, beside its own.
    pub scopes: Option<Vec<String>>,
}

/// The fields of a policy change that name nobody.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub fresh_for: Option<BTreeMap<Kind, Duration>>,
    pub keep_for: Option<BTreeMap<Kind, Duration>>,
    pub while_challenged: Option<WhileChallenged>,
    pub challenge_after: Option<u32>,
    pub share: Option<bool>,
    pub accept_quoted: Option<bool>,
    pub write_through: Option<bool>,
    pub own_word: Option<bool>,
    pub forget_requests: Option<stillso_types::api::ForgetRequests>,
    pub fresh_by_words: Option<bool>,
}

/// Two folded names for one thing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Joined {
    /// They name an attribute, not a subject.
    pub attribute: bool,
    /// In ascending order.
    pub names: [String; 2],
}

impl Body {
    pub fn key(&self) -> Option<&Keyed> {
        self.terms.as_ref()?.key.as_ref()
    }
}
