//! Relevance: which records answer a query, judged by their words, their place in a conversation and their vectors.
//!
//! The index knows nothing of status or authority. It is told which partitions a reader may see, and answers as an
//! index would that held nothing else.

mod column;
mod dates;
mod docs;
mod habits;
mod matches;
mod meaning;
mod memo;
mod paged;
mod plan;
mod rank;
mod related;
mod simd;
mod similar;
mod stored;
mod terms;
#[cfg(test)]
mod tests;
mod threads;
mod tokens;
mod vectors;
mod view;
mod weights;
mod word_forms;

pub use dates::day_of;
use docs::Docs;
pub use docs::Traits;
pub use habits::Habits;
pub use memo::Memo;
pub use paged::{doc_of_posting, term_hash};
use rank::Ranker;
pub use related::Surroundings;
use stillso_types::sorting::Sorting;
pub use stored::INDEX_LAYOUT;
use terms::{MAX_DOCS, TermDictionary};
pub use tokens::{estimate_tokens, is_common_word};
use vectors::Vectors;
pub use vectors::encode_vector;

use crate::words::{each_word, is_stop_word, stem};

/// A record's number. Numbers are dense and in log order.
pub type Doc = u32;

/// What the index is told of a record.
#[derive(Clone, Copy, Debug)]
pub struct Document<'a> {
    pub text: &'a str,
    /// The subject, attribute and value of a keyed record, else empty. Searched like the text.
    pub key: &'a str,
    /// The dense number of the record's unit of visibility.
    pub partition: u32,
    /// An episode's source.
    pub speaker: Option<&'a str>,
    /// The dense number of its thread. A thread's documents arrive in order.
    pub thread: Option<u32>,
    pub stated_at_ms: i64,
}

#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    pub text: &'a str,
    pub vector: Option<&'a [f32]>,
    /// Which partitions the reader may see; `None` for all. One past the end is hidden.
    pub partitions: Option<&'a [bool]>,
    /// Only documents below this number exist for this read.
    pub before: Doc,
    /// The time against which "last month" is read.
    pub now_ms: i64,
    pub memo: Option<&'a Memo>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub doc: Doc,
    pub score: f32,
}

/// The search index of one space. It serialises without its vectors.
#[derive(Default)]
pub struct Index {
    docs: Docs,
    terms: TermDictionary,
    vectors: Vectors,
}

impl Index {
    /// The number that the next document will get.
    pub fn len(&self) -> Doc {
        self.docs.len()
    }

    /// How many distinct terms it holds.
    pub fn vocabulary(&self) -> usize {
        self.terms.vocabulary()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Gives the next number to a document, or to a hole: a record that is erased or not searchable.
    pub fn push(&mut self, document: Option<&Document>) {
        let doc = self.len();
        let traits = document.filter(|_| doc < MAX_DOCS).map(|document| {
            let (mut length, mut tells_time, mut hints_at_change) = (0u16, false, false);
            self.terms.add(doc, document, |word| {
                length = length.saturating_add(1);
                tells_time |= word.tells_time && document.thread.is_some();
                hints_at_change |= word.hints_at_change;
            });
            let asks = document.thread.is_some() && document.text.contains(['?', '？', '؟']);
            let flags = (u8::from(document.speaker.is_some()) * Traits::SPOKEN)
                | (u8::from(asks) * Traits::ASKS)
                | (u8::from(tells_time) * Traits::TELLS_TIME)
                | (u8::from(hints_at_change) * Traits::HINTS_AT_CHANGE);
            let Document { partition, thread, stated_at_ms, .. } = *document;
            Traits { partition, thread, day: dates::day_of(stated_at_ms), length, flags }
        });
        self.docs.push(traits);
    }

    /// Turns documents into holes, leaving nothing of them. Each must be given as it was to [`Self::push`].
    pub fn remove(&mut self, docs: &[(Doc, Document)]) {
        self.terms.remove(docs);
        self.docs.remove(docs.iter().map(|&(doc, _)| doc));
        docs.iter().for_each(|&(doc, _)| self.vectors.remove(doc));
    }

    /// Moves a document to another partition.
    pub fn move_to(&mut self, doc: Doc, partition: u32) {
        self.docs.move_to(doc, partition);
    }

    /// The partition and thread that a document was pushed with. `None` for a hole.
    pub fn place(&self, doc: Doc) -> Option<(u32, Option<u32>)> {
        self.docs.traits(doc).map(|traits| (traits.partition, traits.thread))
    }

    /// The `k` most relevant documents, best first, ties newest first. A larger `k` extends the same order.
    pub fn search(&self, query: &Query, k: usize) -> Vec<Hit> {
        if let Some(memo) = query.memo
            && let Some((hits, asked)) = &memo.of(query).best
            && k <= *asked
        {
            return hits.iter().copied().take(k).collect();
        }
        let Some(ranker) = Ranker::new(self, query, Some(k), None) else { return Vec::new() };
        let hits = ranker.top(k);
        if let Some(memo) = query.memo {
            memo.of(query).best = Some((hits.clone(), k));
        }
        hits
    }

    /// The scores that [`Self::search`] gives to the ascending `docs`, in their order, without the irrelevant.
    pub fn score_among(&self, query: &Query, docs: &[Doc]) -> Vec<Hit> {
        if docs.is_empty() {
            return Vec::new();
        }
        Ranker::new(self, query, None, None).map(|ranker| ranker.among(docs)).unwrap_or_default()
    }

    /// The relevant ones of the ascending `docs`, best first. Only they compete for the places of the nearest vectors.
    pub fn search_among(&self, query: &Query, docs: &[Doc]) -> Vec<Hit> {
        let mut hits = Ranker::new(self, query, None, Some(docs)).map(|ranker| ranker.among(docs)).unwrap_or_default();
        hits.order_by(|one, other| other.score.total_cmp(&one.score).then(other.doc.cmp(&one.doc)));
        hits
    }

    /// Up to `k` documents whose words are nearly the query's, best first, scored up to 1. The work is bounded, so
    /// an old document made only of common words can be missed.
    pub fn similar(&self, query: &Query, k: usize) -> Vec<Hit> {
        similar::find(self, query, k)
    }

    /// Gives a document the bytes of [`encode_vector`]. False for a hole, or if they are damaged or of another size.
    pub fn set_vector(&mut self, doc: Doc, stored: &[u8]) -> bool {
        self.docs.exists(doc) && self.vectors.set(doc, stored)
    }

    pub fn has_vector(&self, doc: Doc) -> bool {
        self.vectors.has(doc)
    }

    pub fn clear_vectors(&mut self) {
        self.vectors = Vectors::default();
    }
}

/// The stems of a text's words, without the commonest.
pub fn terms_of(text: &str) -> std::collections::BTreeSet<String> {
    let mut terms = std::collections::BTreeSet::new();
    each_word(text, |word, _| {
        if !is_stop_word(word) {
            terms.insert(stem(word).into_owned());
        }
    });
    terms
}
