//! Plain statements: how likely it is that a later text changes an earlier one, judged by their words alone.
//!
//! A text is read as sentences. Each pair of sentences with something in common is described by `features`, and a
//! logistic regression turns those into odds, which `overrides` may overrule.

mod compare;
mod features;
mod lifetime;
mod overrides;
mod pair;
mod passage;
mod sections;
mod sentence;
#[cfg(test)]
mod tests;

pub use compare::{CLEAR, Comparison, Focus, compare, feature_rows};
pub use lifetime::{Lifetime, lifetime};
pub use passage::{best_passage, best_sentence};
pub use sections::{own_words, without_bundles};
pub use sentence::Statement;
