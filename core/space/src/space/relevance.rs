//! The search index in the log's terms. Document `n` of the index is entry `n + 1`, and only this crate knows it.

use stillso_text::search::{Doc, Habits, Hit, Query, Surroundings};
use stillso_types::api::Position;

use super::Space;
use crate::log::Ref;

/// What decides who may find a record. The index keeps each audience's records apart, so that those which a reader may
/// not find do not even move the scores of the rest.
#[derive(Clone, Copy)]
pub struct Audience<'a> {
    pub scope: &'a str,
    pub sensitive: bool,
    /// Only facts can be shared with the scopes below.
    pub facts: bool,
}

/// The searchable records of one scope, as far as some reader may find them.
pub struct Neighbourhood<'a> {
    space: &'a Space,
    partitions: Vec<u32>,
    known: Position,
}

pub(super) fn doc_of(at: Ref) -> Doc {
    at.position_before()
}

fn entry_of(doc: Doc) -> Ref {
    Ref::new(doc + 1)
}

fn scored(hits: Vec<Hit>) -> Vec<(Ref, f32)> {
    hits.into_iter().map(|hit| (entry_of(hit.doc), hit.score)).collect()
}

impl Space {
    /// The `partitions` of a query, for a reader who finds the audiences that `sees` accepts.
    pub fn partitions(&self, sees: impl Fn(Audience) -> bool) -> Vec<bool> {
        self.searchable.partitions.iter().map(|partition| sees(partition.audience(&self.log))).collect()
    }

    /// Whether any record that search can find is sensitive, or once was.
    pub fn has_sensitive_partitions(&self) -> bool {
        self.searchable.partitions.iter().any(|partition| partition.sensitive)
    }

    /// As [`Self::partitions`], but false outside exactly these scopes, and without looking at the others.
    pub fn partitions_in(&self, scopes: &[Ref], sees: impl Fn(Audience) -> bool) -> Vec<bool> {
        let mut seen = vec![false; self.searchable.partitions.len()];
        for (partition, number) in scopes.iter().flat_map(|&scope| self.searchable.partitions_of(scope)) {
            if let Some(place) = seen.get_mut(number as usize) {
                *place = sees(partition.audience(&self.log));
            }
        }
        seen
    }

    /// The `k` most relevant records with their scores, best first.
    pub fn search(&self, query: &Query, k: usize) -> Vec<(Ref, f32)> {
        scored(self.index().search(query, k))
    }

    /// Those of the ascending `records` that are relevant, with their scores.
    pub fn score_among(&self, query: &Query, records: &[Ref]) -> Vec<(Ref, f32)> {
        let docs: Vec<Doc> = records.iter().copied().map(doc_of).collect();
        scored(self.index().score_among(query, &docs))
    }

    /// Those of the ascending `records` that are relevant, best first, in a search that no other record takes part in.
    pub fn search_among(&self, query: &Query, records: &[Ref]) -> Vec<(Ref, f32)> {
        let docs: Vec<Doc> = records.iter().copied().map(doc_of).collect();
        scored(self.index().search_among(query, &docs))
    }

    /// The `k` records whose words are most like the query's.
    pub fn similar(&self, query: &Query, k: usize) -> Vec<(Ref, f32)> {
        scored(self.index().similar(query, k))
    }

    /// The records of one scope within the first `known` entries, of the audiences that `sees` accepts.
    pub fn neighbourhood(&self, scope: Ref, known: Position, sees: impl Fn(Audience) -> bool) -> Neighbourhood<'_> {
        let seen = self.searchable.partitions_of(scope).filter(|(partition, _)| sees(partition.audience(&self.log)));
        Neighbourhood { space: self, partitions: seen.map(|(_, number)| number).collect(), known }
    }

    /// How many entries the index has taken in. Those that a write has only staged come after.
    pub fn indexed(&self) -> Position {
        self.index().len()
    }

    /// Gives a record its embedding, in the stored form. False if that does not fit the others.
    pub fn set_vector(&mut self, at: Ref, stored: &[u8]) -> bool {
        self.searchable.index.set_vector(doc_of(at), stored)
    }

    /// Takes over the vectors of an earlier state of the same log, but for those of records that were erased since.
    pub fn take_vectors(&mut self, earlier: &mut Self) {
        self.searchable.index.take_vectors(&mut earlier.searchable.index);
    }

    pub fn clear_vectors(&mut self) {
        self.searchable.index.clear_vectors();
    }
}

impl<'a> Neighbourhood<'a> {
    /// How many records it has.
    pub fn count(&self) -> usize {
        self.space.index().count(&self.partitions, self.known)
    }

    /// The latest `limit` of its records that hold a stem or a topic, oldest first.
    pub fn holding(&self, term: &str, limit: usize) -> Vec<Ref> {
        self.space.index().holding(term, &self.partitions, self.known, limit).into_iter().map(entry_of).collect()
    }

    /// The first `limit` of its facts, and as many of its other records.
    pub fn earliest(&self, limit: usize) -> Vec<Ref> {
        self.space.index().earliest(&self.partitions, self.known, limit).into_iter().map(entry_of).collect()
    }

    /// The stems that are so common here that sharing one says nothing.
    pub fn habits(&self) -> Habits<'a> {
        self.space.index().habits(&self.partitions, self.known)
    }

    /// Up to `k` records that may speak of a text's matter, said `later` than it or earlier. `accepts` is given each
    /// with the day on which it was stated, counted from 1970.
    pub fn related(&self, text: &str, later: bool, k: usize, accepts: &dyn Fn(Ref, i32) -> bool) -> Vec<Ref> {
        let accepts = |doc, day| accepts(entry_of(doc), day);
        let around = Surroundings { partitions: &self.partitions, before: self.known, later, accepts: &accepts };
        self.space.index().related(text, &around, k).into_iter().map(entry_of).collect()
    }
}
