//! Sums, for every document that they reach, the scores that spread to neighbours: those of rare terms, and of vectors.

use super::docs::{NONE, Traits};
use super::meaning::Near;
use super::plan::{Plan, Term};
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

#[derive(Clone, Copy, Default)]
struct Thread {
    score: f32,
    /// For the term being added: how many turns hold it, and the sum of its weights in them.
    turns: u32,
    weight: f32,
}

pub(super) struct Matches {
    /// In the order reached, so that those with the rarest term come first.
    pub list: Vec<Match>,
    /// For each document from `first` on, its place in `list` plus one, or 0.
    places: Vec<u32>,
    first: Doc,
    threads: Vec<Thread>,
    /// No thread scores more.
    pub best_thread: f32,
}

impl Matches {
    pub fn new(plan: &Plan) -> Self {
        let mut matches = Self {
            list: Vec::new(),
            places: vec![0; plan.view.span.len()],
            first: plan.view.span.start,
            threads: vec![Thread::default(); plan.view.docs.thread_count()],
            best_thread: 0.0,
        };
        let spreading = plan.terms.iter().filter(|term| term.spreads);
        let reach = if matches.threads.is_empty() { 1 } else { 5 };
        let postings: usize = spreading.map(|term| term.postings.len()).sum();
        matches.list.reserve((postings * reach).min(plan.view.count));
        for (number, term) in (0..).zip(&plan.terms).filter(|(_, term)| term.spreads) {
            matches.spread(plan, number, term);
        }
        matches
    }

    pub fn get(&self, doc: Doc) -> Option<&Match> {
        let place = self.places.get(doc.wrapping_sub(self.first) as usize)?;
        self.list.get((*place as usize).checked_sub(1)?)
    }

    pub fn thread_score(&self, thread: u32) -> f32 {
        self.threads.get(thread as usize).map_or(0.0, |thread| thread.score)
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

    fn spread(&mut self, plan: &Plan, number: u32, term: &Term) {
        let view = &plan.view;
        let mut threads = Vec::new();
        for &posting in term.postings.iter() {
            let doc = posting.doc();
            let weight = plan.weight_in(term, doc);
            let score = weight * plan.strength(posting);
            let thread_number = view.docs.thread(doc);
            let Some(thread) = self.threads.get_mut(thread_number as usize) else {
                // A document outside any thread scores as a thread of one, so that turns do not crowd out facts.
                self.reach(doc, number, score + weights::THREAD * weight / 2.0);
                continue;
            };
            if thread.turns == 0 {
                threads.push(thread_number);
            }
            thread.turns += 1;
            thread.weight += weight;

            let (previous, next) = (view.previous(doc), view.next(doc));
            let answer = if view.docs.has(doc, Traits::ASKS) { weights::AFTER_QUESTION } else { weights::AFTER[0] };
            self.reach(doc, number, score * plan.own_share(doc));
            self.reach(next, number, score * answer);
            self.reach(view.next(next), number, score * weights::AFTER[1]);
            self.reach(previous, number, score * weights::BEFORE[0]);
            self.reach(view.previous(previous), number, score * weights::BEFORE[1]);
        }
        for number in threads {
            if let Some(thread) = self.threads.get_mut(number as usize) {
                let score = thread.score + weights::THREAD * thread.weight / (thread.turns + 1) as f32;
                *thread = Thread { score, ..Thread::default() };
                self.best_thread = self.best_thread.max(score);
            }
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
        let place = self.places.get_mut(doc.wrapping_sub(self.first) as usize)?;
        if *place == 0 {
            self.list.push(Match { doc, earlier: 0.0, term: NONE, best: 0.0, meaning: 0.0 });
            *place = self.list.len() as u32;
        }
        self.list.get_mut(*place as usize - 1)
    }
}
