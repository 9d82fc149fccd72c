//! What the engine fetches for a read, from outside the log.

use stillso_space::space::Space;
use stillso_text::search::Memo;
use stillso_types::api::Receipt;

/// What a read needs that is not in the log.
#[derive(Clone, Copy, Default)]
pub struct Aids<'a> {
    /// The query's embedding.
    pub vector: Option<&'a [f32]>,
    /// What earlier runs of this read have searched for.
    pub memo: Option<&'a Memo>,
    /// The embedder failed, or some records still lack a vector.
    pub degraded: bool,
    /// For `inspect`, the logged recalls that admitted the record; for `why`, the one that it names.
    pub receipts: &'a [Receipt],
    /// The token that `report` returns.
    pub head: &'a str,
    /// The other spaces that the handle shares.
    pub shared: &'a [SharedSpace<'a>],
}

/// A space that a read looks into beside its own.
#[derive(Clone, Copy)]
pub struct SharedSpace<'a> {
    pub name: &'a str,
    pub space: &'a Space,
    /// These are as for the handle's own space.
    pub memo: Option<&'a Memo>,
    pub degraded: bool,
}
