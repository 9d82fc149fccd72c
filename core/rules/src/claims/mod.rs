//! When each claim on a key holds, and which supersedes which.
//!
//! A [`ClaimSet`] is the claims on one subject and attribute. It is built afresh for each read, in three steps:
//! `times.rs` reads what each record says of itself, `revision.rs` shortens each claim by what the others say, and
//! `doubts.rs` adds what expired claims have left behind. `judge/verdict.rs` then reads the result at one time, and gives
//! the status. A record with no key is a claim set of one.

mod aliases;
mod claim;
mod claim_set;
mod contexts;
mod doubts;
mod replacing;
mod revision;
mod successors;
mod takeovers;
mod times;

pub(crate) use aliases::Aliases;
pub(crate) use claim::{Cause, Claim, Phase, Rank};
pub(crate) use claim_set::ClaimSet;
pub(crate) use doubts::displaced;
pub(crate) use replacing::{Replacement, replaced_by};
pub(crate) use times::Times;
