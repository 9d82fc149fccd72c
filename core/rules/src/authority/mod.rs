//! Owners and review: how far a record is trusted, and who may do what.

mod footing;
mod permits;

pub(crate) use footing::Footing;
pub(crate) use permits::{allows, refusal};
