//! Plain statements: which later records bear on an earlier one that no key ties them to.
//!
//! `statements` judges two texts. This module decides which records are compared, and what their times, speakers and
//! standing allow. All of it is advice that is worked out on each read, and `check` never asks. Only an erasure
//! logs anything, since it takes away the words that the advice came from.

mod comparer;
mod erasure;
mod freshness;
mod speaker;
mod wording;

pub(crate) use comparer::{Comparer, Related, Relation};
pub(crate) use erasure::doubts_from_changes;
pub(crate) use freshness::freshness_by_words;
pub(crate) use speaker::is_statement;
pub(crate) use wording::explain_change;
