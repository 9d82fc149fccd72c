//! Owners and review: the policy in force, how far a record is trusted, and who may do what.

mod footing;
mod permits;
mod policy;

pub(crate) use footing::Footing;
pub(crate) use permits::{allows, refusal};
pub(crate) use policy::InForce;
