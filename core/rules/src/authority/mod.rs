//! Owners and review: how far a record is trusted, and who may do what.

mod acceptance;
mod own_word;
mod permits;

pub(crate) use acceptance::Acceptance;
pub use own_word::RECONCILED;
pub(crate) use own_word::{USER, is_own_authority, is_users_own, may_stand_for_turn, speaker_of, user_of};
pub(crate) use permits::{allows, refusal};
