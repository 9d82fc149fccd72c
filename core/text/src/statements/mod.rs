//! Plain statements: how likely it is that a later text changes an earlier one, judged by their words alone.
//!
//! A text is read as sentences. Each pair of sentences with something in common is described by `features`, and a
//! logistic regression turns those into odds, which `overrides` may overrule.

mod compare;
mod features;
mod focus;
mod forgetting;
mod grammar;
mod lifetime;
mod measures;
mod overrides;
mod pair;
mod passage;
mod personal;
mod sections;
mod sentence;
#[cfg(test)]
mod tests;

pub use compare::{CLEAR, Comparison, compare, feature_rows};
pub use focus::Focus;
pub use forgetting::{Matter, clauses, forget_request, marks_of, matter_of, may_ask_to_forget, only_in_compound};
pub use lifetime::{Lifetime, lifetime};
pub use passage::{best_passage, best_sentence};
pub use personal::{
    LASTING_TERMS, Members, PROFILE_TOPICS, Telling, Weight, bears_on, is_about, tellings, weight_of_fact,
};
pub use sections::{own_words, without_bundles};
pub use sentence::{Statement, sentences};
