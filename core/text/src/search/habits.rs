//! Habits: the words that many of a scope's latest documents hold, as a speaker's pet phrase is, or a stop word of a
//! language that has no list. That two statements share one says little.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh64::xxh64;

use super::terms::{Posting, TermDictionary, seek_back};
use super::view::View;
use super::{Doc, Index};

/// A word is a habit if this many of so many of the latest documents hold it.
pub(super) const HABIT_DOCS: usize = 10;
pub(super) const HABIT_WINDOW: usize = 300;

/// Tells habits among some partitions' latest documents.
pub struct Habits<'a> {
    terms: &'a TermDictionary,
    /// The oldest and the newest of those documents. `None` if they are too few for any habit.
    ends: Option<(Doc, Doc)>,
    /// A bit for each document from the oldest on, set for those of the partitions.
    latest: Vec<u64>,
    /// The answers so far, by a hash of the stem.
    known: RefCell<FxHashMap<u64, bool>>,
}

impl Index {
    pub fn habits(&self, partitions: &[u32], before: Doc) -> Habits<'_> {
        let docs = View::of_partitions(&self.docs, partitions, before).latest(HABIT_WINDOW);
        let ends = docs.first().copied().zip(docs.last().copied()).filter(|_| docs.len() >= HABIT_DOCS);
        let mut latest = Vec::new();
        if let Some((oldest, newest)) = ends {
            latest = vec![0; (newest - oldest) as usize / 64 + 1];
            for place in docs.iter().map(|doc| (doc - oldest) as usize) {
                if let Some(bits) = latest.get_mut(place / 64) {
                    *bits |= 1 << (place % 64);
                }
            }
        }
        Habits { terms: &self.terms, ends, latest, known: RefCell::default() }
    }
}

impl Habits<'_> {
    pub fn has(&self, stem: &str) -> bool {
        let Some((oldest, newest)) = self.ends else { return false };
        *self.known.borrow_mut().entry(xxh64(stem.as_bytes(), 0)).or_insert_with(|| {
            let postings = seek_back(self.terms.postings_from(stem, oldest), newest);
            let since_oldest = postings.iter().rev().take_while(|posting| posting.doc() >= oldest);
            let is_latest = |posting: &&Posting| {
                let place = (posting.doc() - oldest) as usize;
                self.latest.get(place / 64).is_some_and(|bits| bits >> (place % 64) & 1 == 1)
            };
            since_oldest.filter(is_latest).nth(HABIT_DOCS - 1).is_some()
        })
    }
}
