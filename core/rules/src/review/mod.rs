//! Review: proposals and drafts, the inbox that shows them, and a person's rulings.

mod approve;
mod diff;
mod drafts;
mod feed;
mod grant;
mod inbox;
mod policy;
mod questions;
mod quoted;

pub(crate) use feed::changes;
pub(crate) use inbox::inbox;
pub(crate) use policy::get_policy;
