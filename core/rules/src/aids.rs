//! What the engine fetches for a read, from outside the log.

use crate::api::Receipt;

/// What a read needs that is not in the log.
#[derive(Debug, Clone, Copy, Default)]
pub struct Aids<'a> {
    /// The query's embedding.
    pub vector: Option<&'a [f32]>,
    /// The embedder failed, or some records still lack a vector.
    pub degraded: bool,
    /// For `inspect`, the logged recalls that admitted the record; for `why`, the one that it names.
    pub receipts: &'a [Receipt],
    /// The token that `report` returns.
    pub head: &'a str,
}
