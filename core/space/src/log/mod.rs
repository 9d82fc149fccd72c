//! The log: what was decided, entry by entry. Its format lasts for ever.
//!
//! An entry has two parts. Its [`Act`] goes in the immutable envelope, and holds every reference and nothing that a
//! user wrote, ids aside. Its [`Content`] goes in the payload, which erasure deletes.

mod act;
pub mod chain;
mod content;
mod reference;
mod runs;
pub mod seal;

pub use act::*;
pub use content::*;
pub use reference::Ref;
pub use runs::Runs;
use stillso_types::time::Millis;

/// One entry, decoded.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// When it was recorded. It decreases along the log only after a clock has jumped, so rules ask the log for it.
    pub time: Millis,
    /// The name entry of who did it. None on a name entry itself.
    pub actor: Ref,
    pub act: Act,
    /// `None` if the act has none, or it was erased.
    pub content: Option<Content>,
}
