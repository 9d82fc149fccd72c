//! Scores documents for a query, and finds the best without scoring those that cannot be among them.
//!
//! A score is a sum (words, thread, date, meaning, common words) times a factor (speaker, date, kind of turn). Rare
//! terms are summed for every document that they reach. Common terms are most of the postings and little of the score,
//! so they are looked up only for documents that could still make the cut, as in MaxScore.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::docs::{NONE, Traits};
use super::matches::{Match, Matches};
use super::plan::{Plan, Term};
use super::terms::{Posting, seek};
use super::threads::Threads;
use super::view::View;
use super::{Doc, Hit, Index, Query, meaning, weights};
use crate::residency::{note_miss, unless_missed};

/// Bounds are summed in another order than scores, so they are widened by more than rounding can lose.
const SLACK: f32 = 1.0001;

/// The best `k` hits so far, the newer winning a tie. Scores are never negative, so their bits order as they do.
pub(super) struct Best {
    k: usize,
    heap: BinaryHeap<Reverse<(u32, Doc)>>,
    /// A hit must score at least this to enter.
    pub cut: f32,
}

impl Best {
    pub fn new(k: usize) -> Self {
        Self { k, heap: BinaryHeap::new(), cut: if k == 0 { f32::INFINITY } else { 0.0 } }
    }

    pub fn would_take(&self, doc: Doc, score: f32) -> bool {
        let beats_worst = || self.heap.peek().is_none_or(|&Reverse(worst)| (score.to_bits(), doc) > worst);
        score >= self.cut && (self.heap.len() < self.k || beats_worst())
    }

    pub fn offer(&mut self, doc: Doc, score: f32) {
        if self.would_take(doc, score) {
            self.heap.push(Reverse((score.to_bits(), doc)));
            if self.heap.len() > self.k {
                self.heap.pop();
            }
            if let Some(&Reverse((worst, _))) = self.heap.peek().filter(|_| self.heap.len() == self.k) {
                self.cut = f32::from_bits(worst);
            }
        }
    }

    pub fn into_hits(self) -> Vec<Hit> {
        let hit = |Reverse((bits, doc))| Hit { doc, score: f32::from_bits(bits) };
        self.heap.into_sorted_vec().into_iter().map(hit).collect()
    }
}

pub(super) struct Ranker<'a> {
    plan: Plan<'a>,
    threads: Threads,
    matches: Matches,
    /// What a turn of the named period gets whatever its words.
    date_alone: f32,
}

/// A common term, with the sum of its weight and those of the common terms after it.
struct Common<'a> {
    term: &'a Term<'a>,
    weight_from_here: f32,
    /// The place in its postings where the last look-up ended. The next is seldom far from it.
    at: usize,
}

impl<'a> Ranker<'a> {
    /// With `k`, only the best `k` documents are sure to get their whole scores. With `only`, no others score for
    /// their meaning. `None` after a miss.
    pub fn new(index: &'a Index, query: &Query<'a>, k: Option<usize>, only: Option<&[Doc]>) -> Option<Self> {
        let Some(plan) = unless_missed(|| Plan::new(&index.terms, View::new(&index.docs, query), query)) else {
            note_miss();
            return None;
        };
        let date_alone = if plan.period.is_narrow() { weights::DATE_ALONE } else { 0.0 };
        let mut threads = Threads::new(&plan);
        // Meaning can lift a turn of any thread.
        if let Some(k) = k.filter(|_| query.vector.is_none()) {
            let common: f32 = plan.terms.iter().filter(|term| !term.spreads).map(|term| term.weight).sum();
            threads.bar = threads.assured(k) / (largest_factor(&plan) * SLACK) - date_alone - common;
        }
        let (view, mut matches) = (&plan.view, Matches::new(&plan, &threads));
        if let Some(probe) = query.vector.and_then(|values| index.vectors.probe(values)) {
            let scan = || meaning::nearest(&plan, &index.vectors, &probe, only).into();
            let nearest = match query.memo.filter(|_| only.is_none()) {
                Some(memo) => memo.of(query).nearest.get_or_insert_with(scan).clone(),
                None => scan(),
            };
            nearest.iter().for_each(|near| matches.add_meaning(view, near));
        }
        if date_alone > 0.0 {
            view.each(|doc| {
                if view.docs.thread(doc) != NONE && plan.period.nearness(view.docs.day(doc)) > 0.0 {
                    matches.include(doc);
                }
            });
        }
        Some(Self { plan, threads, matches, date_alone })
    }

    pub fn among(&self, docs: &[Doc]) -> Vec<Hit> {
        let mut common = self.common_terms();
        let hit = |&doc: &Doc| Some(Hit { doc, score: self.score(doc, self.matches.get(doc), &mut common, 0.0)? });
        docs.iter().filter(|&&doc| self.plan.view.sees(doc)).filter_map(hit).collect()
    }

    pub fn top(&self, k: usize) -> Vec<Hit> {
        let mut best = Best::new(k);
        let mut common = self.common_terms();
        let factor = largest_factor(&self.plan) * SLACK;
        let weight_from = |common: &[Common]| common.first().map_or(0.0, |first| first.weight_from_here);

        let rest = self.threads.best_score + self.date_alone + weight_from(&common);
        for found in &self.matches.list {
            if (found.words() + rest + found.meaning) * factor >= best.cut
                && let Some(score) = self.score(found.doc, Some(found), &mut common, best.cut)
            {
                best.offer(found.doc, score);
            }
        }

        // What is left has common terms only. Each document is taken up with the first of them that it holds.
        for at in 0..common.len() {
            let (earlier, later) = common.split_at_mut(at);
            let Some(&Common { term, weight_from_here, .. }) = later.first() else { break };
            let rest = weight_from(later.split_at(1).1);
            for &posting in term.postings.iter() {
                if weight_from_here * factor < best.cut {
                    break;
                }
                let doc = posting.doc();
                if (term.weight * self.plan.strength(posting) + rest) * factor >= best.cut
                    && self.matches.get(doc).is_none()
                    && earlier.iter_mut().all(|common| common.posting_of(doc).is_none())
                    && let Some(score) = self.score(doc, None, later, best.cut)
                {
                    best.offer(doc, score);
                }
            }
        }
        best.into_hits()
    }

    fn common_terms(&self) -> Vec<Common<'_>> {
        let mut weight_from_here = 0.0;
        let terms = self.plan.terms.iter().rev().filter(|term| !term.spreads).map(|term| {
            weight_from_here += term.weight;
            Common { term, weight_from_here, at: 0 }
        });
        let mut terms: Vec<_> = terms.collect();
        terms.reverse();
        terms
    }

    /// A document's score. `None` if it is not relevant, or as soon as it is sure to fall below `cut`.
    fn score(&self, doc: Doc, found: Option<&Match>, common: &mut [Common], cut: f32) -> Option<f32> {
        let (plan, docs) = (&self.plan, self.plan.view.docs);
        let thread = docs.thread(doc);
        let nearness = plan.period.nearness(docs.day(doc));
        let mut sum = found.map_or(0.0, Match::words);
        if sum > 0.0 {
            sum += self.threads.score(thread);
        }
        if thread != NONE {
            sum += self.date_alone * nearness;
        }
        sum += found.map_or(0.0, |found| found.meaning);

        let factor = self.factor(doc, thread, nearness);
        let mut relevant = found.is_some_and(Match::is_relevant);
        for common in common {
            if (sum + common.weight_from_here) * factor * SLACK < cut {
                return None;
            }
            if let Some(posting) = common.posting_of(doc) {
                sum += plan.weight_in(common.term, doc) * plan.strength(posting) * plan.own_share(doc);
                relevant = true;
            }
        }
        (relevant && docs.exists(doc)).then_some(sum * factor)
    }

    fn factor(&self, doc: Doc, thread: u32, nearness: f32) -> f32 {
        let (plan, docs) = (&self.plan, self.plan.view.docs);
        let mut factor = 1.0 + weights::DATE * nearness;
        if plan.concerns_named_speaker(doc) {
            factor *= weights::SPEAKER;
        }
        if docs.has(doc, Traits::TELLS_TIME) {
            factor *= time_factor(plan);
        }
        if thread != NONE && plan.view.previous(doc) == NONE {
            factor *= weights::OPENING;
        }
        factor
    }
}

fn time_factor(plan: &Plan) -> f32 {
    if plan.asks_when { weights::TELLS_TIME_IF_ASKED } else { weights::TELLS_TIME }
}

/// No document's factor is larger, and none is below 1.
fn largest_factor(plan: &Plan) -> f32 {
    let date = if plan.period.spans.is_empty() { 1.0 } else { 1.0 + weights::DATE };
    let speaker = if plan.names_a_speaker() { weights::SPEAKER } else { 1.0 };
    let turn = if plan.view.docs.thread_count() == 0 { 1.0 } else { time_factor(plan) * weights::OPENING };
    date * speaker * turn
}

impl Common<'_> {
    fn posting_of(&mut self, doc: Doc) -> Option<Posting> {
        let (list, mut step) = (&*self.term.postings, 1);
        while list.get(self.at.wrapping_sub(1)).is_some_and(|posting| posting.doc() >= doc) {
            (self.at, step) = (self.at.saturating_sub(step), step * 2);
        }
        let ahead = seek(list.get(self.at..)?, doc);
        self.at = list.len() - ahead.len();
        ahead.first().copied().filter(|posting| posting.doc() == doc)
    }
}
