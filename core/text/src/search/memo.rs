//! What one call's search has found so far. On a large space a call runs several times, and need search only once.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::meaning::Near;
use super::{Doc, Hit, Query};

/// It serves one text and one vector, on one state of one index.
#[derive(Debug, Default)]
pub struct Memo(Mutex<Found>);

#[derive(Debug, Default)]
pub(super) struct Found {
    /// A run that lacked something may have had these wrong.
    partitions: Option<Vec<bool>>,
    before: Doc,
    now_ms: i64,
    /// The best hits, and how many were asked for.
    pub best: Option<(Vec<Hit>, usize)>,
    pub nearest: Option<Arc<[Near]>>,
}

impl Memo {
    /// For when the index has changed.
    pub fn clear(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Found::default();
    }

    pub(super) fn of(&self, query: &Query) -> MutexGuard<'_, Found> {
        let mut found = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Query { partitions, before, now_ms, .. } = *query;
        if (found.partitions.as_deref(), found.before, found.now_ms) != (partitions, before, now_ms) {
            *found = Found { partitions: partitions.map(Vec::from), before, now_ms, best: None, nearest: None };
        }
        found
    }
}
