//! The index of a large space: every document's traits are in RAM, and a term's postings once a read has asked for them.

use std::collections::BTreeSet;

use xxhash_rust::xxh64::xxh64;

use super::docs::{Docs, Traits};
use super::terms::{Posting, each_term};
use super::word_forms::least_shared;
use super::{Doc, Document, Index};
use crate::residency::Residency;

/// The hash by which a term's postings are fetched. Words that start alike share one, so that a word's other forms come
/// with it.
pub fn term_hash(term: &str) -> u64 {
    let start = term.char_indices().nth(least_shared(term)).and_then(|(end, _)| term.get(..end));
    xxh64(start.filter(|_| !term.contains(char::is_numeric)).unwrap_or(term).as_bytes(), 0)
}

/// The document of a posting in its saved form.
pub fn doc_of_posting(posting: u32) -> Doc {
    Posting(posting).doc()
}

impl Document<'_> {
    /// The terms under which it is indexed.
    pub fn terms(&self) -> BTreeSet<String> {
        let mut terms = BTreeSet::new();
        each_term(self, |term| _ = terms.insert(term));
        terms
    }
}

impl Index {
    /// An index whose first `saved` documents are to be given to [`Self::push_traits`], and whose postings for them
    /// come on demand.
    pub fn paged(saved: Doc) -> Self {
        let mut index = Self { docs: Docs::with_room_for(saved as usize + saved as usize / 16), ..Self::default() };
        index.terms.residency = Some(Residency::new(saved, u64::MAX));
        index
    }

    pub fn residency(&self) -> Option<&Residency> {
        self.terms.residency.as_ref()
    }

    pub fn residency_mut(&mut self) -> Option<&mut Residency> {
        self.terms.residency.as_mut()
    }

    /// `None` for a hole.
    pub fn traits(&self, doc: Doc) -> Option<Traits> {
        self.docs.traits(doc)
    }

    pub fn push_traits(&mut self, traits: Option<Traits>) {
        self.docs.push_unlisted(traits);
    }

    /// To be called once, after the last of [`Self::push_traits`]. The partitions' numbers are below `partitions`.
    pub fn finish_traits(&mut self, partitions: usize) {
        self.docs.list_all(partitions);
    }

    /// Visits each term that the documents from `first` to before `end` hold, with its postings among them.
    pub fn each_list_between(&self, first: Doc, end: Doc, mut visit: impl FnMut(&str, Vec<u32>)) {
        for (term, list) in self.terms.in_ram() {
            let start = list.partition_point(|posting| posting.doc() < first);
            let within = list.iter().skip(start).take_while(|posting| posting.doc() < end);
            let postings: Vec<u32> = within.map(|posting| posting.0).collect();
            if !postings.is_empty() {
                visit(term, postings);
            }
        }
    }

    /// Takes over the vectors of an earlier state of this index, but for those of documents that have gone.
    pub fn take_vectors(&mut self, earlier: &mut Self) {
        self.vectors = std::mem::take(&mut earlier.vectors);
        for doc in 0..earlier.len() {
            if self.vectors.has(doc) && !self.docs.exists(doc) {
                self.vectors.remove(doc);
            }
        }
    }

    /// Puts older postings in front of a term's. False if they are not in order, or not older.
    pub fn prepend(&mut self, term: &str, older: Vec<u32>) -> bool {
        let older: Vec<Posting> = older.into_iter().map(Posting).collect();
        let (mut is_sound, mut next_doc) = (!older.is_empty(), 0);
        for posting in &older {
            is_sound &= posting.doc() >= next_doc;
            next_doc = posting.doc() + 1;
        }
        is_sound && next_doc <= self.len() && self.terms.prepend(term, older)
    }
}
