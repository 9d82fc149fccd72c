//! Sums, for every document that they reach, the scores that spread to neighbours: those of rare terms, and of vectors.

use super::column::Column;
use super::docs::{NONE, Traits};
use super::meaning::Near;
use super::plan::{Plan, Term};
use super::threads::Threads;
use super::view::View;
use super::{Doc, weights};

/// Stands for the term of a document that is relevant for another reason than its words.
const NO_WORD: u32 = NONE - 1;

/// A document that a term, the period or the query's vector has reached.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub doc: Doc,
    /// The sum over the terms before `term`.
    earlier: f32,
    /// The last term to reach it, and the best score so far for that term.
    term: u32,
    best: f32,
    /// The score for its own vector and its neighbours'.
    pub meaning: f32,
}

impl Match {
    /// The score for its own words and its neighbours'.
    pub fn words(&self) -> f32 {
        self.earlier + self.best
    }

    /// False if only a vector reached it, and not one that is close enough by itself.
    pub fn is_relevant(&self) -> bool {
        self.term != NONE
    }
}

pub(super) struct Matches {
    /// In the order reached, so that those with the rarest term come first.
    pub list: Vec<Match>,
    /// For each document from `first` on, its place in `list` plus one, or 0.
    places: Column,
    first: Doc,
}

impl Matches {
    /// Leaves out the threads that `threads` has ruled out.
    pub fn new(plan: &Plan, threads: &Threads) -> Self {
        let span = &plan.view.span;
        let postings: usize = plan.spreading().map(|term| term.postings.len()).sum();
        let list = Vec::with_capacity(postings.min(plan.view.count));
        let mut matches = Self { list, places: Column::zeros(span.len()), first: span.start };
        for (number, term) in (0..).zip(plan.spreading()) {
            matches.spread(plan, threads, number, term);
        }
        matches
    }

    pub fn get(&self, doc: Doc) -> Option<&Match> {
        self.list.get((self.places.get(doc.wrapping_sub(self.first)) as usize).checked_sub(1)?)
    }

    /// Adds a document that is relevant whatever its words.
    pub fn include(&mut self, doc: Doc) {
        self.reach(doc, NO_WORD, 0.0);
    }

    pub fn add_meaning(&mut self, view: &View, near: &Near) {
        let &Near { doc, score, is_close } = near;
        let answer =
            if view.docs.has(doc, Traits::ASKS) { weights::MEANING_AFTER_QUESTION } else { weights::MEANING_BESIDE };
        for (doc, share) in [(doc, 1.0), (view.previous(doc), weights::MEANING_BESIDE), (view.next(doc), answer)] {
            if let Some(found) = self.entry(doc) {
                found.meaning += score * share;
            }
        }
        if is_close {
            self.include(doc);
        }
    }

    fn spread(&mut self, plan: &Plan, threads: &Threads, number: u32, term: &Term) {
        let view = &plan.view;
        for &posting in term.postings.iter() {
            let (doc, thread) = (posting.doc(), view.docs.thread(posting.doc()));
            if threads.is_ruled_out(thread) {
                continue;
            }
            let weight = plan.weight_in(term, doc);
            let score = weight * plan.strength(posting);
            if thread == NONE {
                // A document outside any thread scores as a thread of one, so that turns do not crowd out facts.
                self.reach(doc, number, score + weights::THREAD * weight / 2.0);
                continue;
            }
            let (previous, next) = (view.previous(doc), view.next(doc));
            let answer = if view.docs.has(doc, Traits::ASKS) { weights::AFTER_QUESTION } else { weights::AFTER[0] };
            self.reach(doc, number, score * plan.own_share(doc));
            self.reach(next, number, score * answer);
            self.reach(view.next(next), number, score * weights::AFTER[1]);
            self.reach(previous, number, score * weights::BEFORE[0]);
            self.reach(view.previous(previous), number, score * weights::BEFORE[1]);
        }
    }

    #[inline]
    fn reach(&mut self, doc: Doc, term: u32, score: f32) {
        match self.entry(doc) {
            Some(found) if found.term == term => found.best = found.best.max(score),
            Some(found) => *found = Match { earlier: found.words(), term, best: score, ..*found },
            None => {}
        }
    }

    /// A document's match, which is made if need be. `None` for `NONE`.
    #[inline]
    fn entry(&mut self, doc: Doc) -> Option<&mut Match> {
        if doc == NONE {
            return None;
        }
        let mut place = self.places.get(doc - self.first);
        if place == 0 {
            self.list.push(Match { doc, earlier: 0.0, term: NONE, best: 0.0, meaning: 0.0 });
            place = self.list.len() as u32;
            self.places.set(doc - self.first, place);
        }
        self.list.get_mut(place as usize - 1)
    }
}
