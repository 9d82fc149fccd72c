//! Review: proposals and drafts, the inbox that shows them, and a person's rulings.

mod approve;
mod diff;
mod difference;
mod drafts;
mod edits;
mod feed;
mod grant;
mod inbox;
mod policy;
mod questions;
mod quoted;
mod rehearsal;
mod rule;

pub(crate) use feed::changes;
pub(crate) use inbox::inbox;
pub(crate) use policy::{areas, get_policy};
