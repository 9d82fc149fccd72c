//! Time: when each claim holds, which supersedes which, and what a key's claims add up to at a given time.
//!
//! A [`Family`] holds the claims on one subject and attribute, each with the period that the others leave it. A
//! [`Verdict`] reads a family at one time. A record with no key is a family of one.

mod aliases;
mod claim;
mod contexts;
mod doubts;
mod family;
mod replacing;
mod revision;
mod times;

pub(crate) use aliases::Aliases;
pub(crate) use claim::{Cause, Claim, Phase, Rank};
pub(crate) use doubts::displaced;
pub(crate) use family::Family;
pub(crate) use replacing::{Replacement, replaced_by};
pub(crate) use times::Times;
