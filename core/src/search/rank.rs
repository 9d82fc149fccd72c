//! Scores documents for a query, and finds the best without scoring those that cannot be among them.
//!
//! A score is a sum (words, thread, date, meaning, common words) times a factor (speaker, date, kind of turn). Rare
//! terms are summed for every document that they reach. Common terms are most of the postings and little of the score,
//! so they are looked up only for documents that could still make the cut, as in MaxScore.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::docs::{NONE, Traits};
use super::matches::{Match, Matches};
use super::meaning::Meaning;
use super::plan::{Plan, Term};
use super::terms::{Posting, seek};
use super::view::View;
use super::{Doc, Hit, Index, Query, weights};

/// Bounds are summed in another order than scores, so they are widened by more than rounding can lose.
const SLACK: f32 = 1.0001;

/// The best `k` hits so far. Scores are never negative, so their bits order as they do.
pub(super) struct Best {
    k: usize,
    heap: BinaryHeap<(Reverse<u32>, Doc)>,
    /// A hit must score at least this to enter.
    cut: f32,
}

impl Best {
    pub fn new(k: usize) -> Self {
        Self { k, heap: BinaryHeap::new(), cut: if k == 0 { f32::INFINITY } else { 0.0 } }
    }

    pub fn offer(&mut self, doc: Doc, score: f32) {
        if score >= self.cut {
            self.heap.push((Reverse(score.to_bits()), doc));
            if self.heap.len() > self.k {
                self.heap.pop();
            }
            if let Some(&(Reverse(worst), _)) = self.heap.peek().filter(|_| self.heap.len() == self.k) {
                self.cut = f32::from_bits(worst);
            }
        }
    }

    pub fn into_hits(self) -> Vec<Hit> {
        let hit = |(Reverse(bits), doc)| Hit { doc, score: f32::from_bits(bits) };
        self.heap.into_sorted_vec().into_iter().map(hit).collect()
    }
}

pub(super) struct Ranker<'a> {
    plan: Plan<'a>,
    matches: Matches,
    meaning: Option<Meaning>,
    /// What a turn of the named period gets whatever its words.
    date_alone: f32,
}

/// A common term, with the sum of its weight and those of the common terms after it.
struct Common<'a> {
    term: &'a Term<'a>,
    weight_from_here: f32,
    /// The postings not yet passed by a walk over ascending documents.
    ahead: &'a [Posting],
}

impl<'a> Ranker<'a> {
    pub fn new(index: &'a Index, query: &Query<'a>) -> Self {
        let plan = Plan::new(&index.terms, View::new(&index.docs, query), query);
        let (view, mut matches) = (&plan.view, Matches::new(&plan));
        let probe = query.vector.and_then(|values| index.vectors.probe(values));
        let meaning = probe.map(|probe| Meaning::new(view, &index.vectors, &probe, |doc| matches.include(doc)));
        let date_alone = if plan.period.is_narrow() { weights::DATE_ALONE } else { 0.0 };
        if date_alone > 0.0 {
            view.each(|doc| {
                if view.docs.links(doc).thread != NONE && plan.period.nearness(view.docs.day(doc)) > 0.0 {
                    matches.include(doc);
                }
            });
        }
        Self { plan, matches, meaning, date_alone }
    }

    pub fn among(&self, docs: &[Doc]) -> Vec<Hit> {
        let mut common = self.common_terms();
        let hit = |&doc: &Doc| {
            rewind(&mut common);
            Some(Hit { doc, score: self.score(doc, self.matches.get(doc), &mut common, 0.0)? })
        };
        docs.iter().filter(|&&doc| self.plan.view.sees(doc)).filter_map(hit).collect()
    }

    pub fn top(&self, k: usize) -> Vec<Hit> {
        let mut best = Best::new(k);
        let mut common = self.common_terms();
        let factor = self.largest_factor() * SLACK;
        let meaning_of = |doc| self.meaning.as_ref().map_or(0.0, |meaning| meaning.bound(&self.plan.view, doc));
        let weight_from = |common: &[Common]| common.first().map_or(0.0, |first| first.weight_from_here);

        let rest = self.matches.best_thread + self.date_alone + weight_from(&common);
        for found in &self.matches.list {
            if (found.words() + rest + meaning_of(found.doc)) * factor >= best.cut {
                rewind(&mut common);
                if let Some(score) = self.score(found.doc, Some(found), &mut common, best.cut) {
                    best.offer(found.doc, score);
                }
            }
        }

        // What is left has common terms only. Each document is taken up with the first of them that it holds.
        let best_meaning = self.meaning.as_ref().map_or(0.0, |m| m.best + m.neighbours_bound(&self.plan.view));
        for at in 0..common.len() {
            rewind(&mut common);
            let (earlier, later) = common.split_at_mut(at);
            let Some(&Common { term, weight_from_here, .. }) = later.first() else { break };
            let rest = weight_from(later.split_at(1).1);
            for &posting in term.postings.iter() {
                if (weight_from_here + best_meaning) * factor < best.cut {
                    break;
                }
                let doc = posting.doc();
                let may_enter =
                    (term.weight * self.plan.strength(posting) + rest + meaning_of(doc)) * factor >= best.cut;
                if may_enter
                    && self.matches.get(doc).is_none()
                    && earlier.iter_mut().all(|common| common.advance(doc).is_none())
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
            Common { term, weight_from_here, ahead: &term.postings }
        });
        let mut terms: Vec<_> = terms.collect();
        terms.reverse();
        terms
    }

    /// A document's score. `None` if it is not relevant, or as soon as it is sure to fall below `cut`.
    fn score(&self, doc: Doc, found: Option<&Match>, common: &mut [Common], cut: f32) -> Option<f32> {
        let (plan, docs) = (&self.plan, self.plan.view.docs);
        let thread = docs.links(doc).thread;
        let nearness = plan.period.nearness(docs.day(doc));
        let mut sum = found.map_or(0.0, Match::words);
        if sum > 0.0 {
            sum += self.matches.thread_score(thread);
        }
        if thread != NONE {
            sum += self.date_alone * nearness;
        }
        sum += self.meaning.as_ref().map_or(0.0, |meaning| meaning.score(plan, doc));

        let factor = self.factor(doc, thread, nearness);
        let mut relevant = found.is_some();
        for common in common {
            if (sum + common.weight_from_here) * factor * SLACK < cut {
                return None;
            }
            if let Some(posting) = common.advance(doc) {
                sum += plan.weight_in(common.term, doc) * plan.strength(posting) * plan.own_share(doc);
                relevant = true;
            }
        }
        (relevant && docs.exists(doc)).then_some(sum * factor)
    }

    fn factor(&self, doc: Doc, thread: u32, nearness: f32) -> f32 {
        let (plan, docs) = (&self.plan, self.plan.view.docs);
        let mut factor = 1.0 + weights::DATE * nearness;
        if if docs.has(doc, Traits::SPOKEN) { plan.is_by_named_speaker(doc) } else { plan.mentions_named_speaker(doc) }
        {
            factor *= weights::SPEAKER;
        }
        if docs.has(doc, Traits::TELLS_TIME) {
            factor *= self.time_factor();
        }
        if thread != NONE && plan.view.previous(doc) == NONE {
            factor *= weights::OPENING;
        }
        factor
    }

    fn time_factor(&self) -> f32 {
        if self.plan.asks_when { weights::TELLS_TIME_IF_ASKED } else { weights::TELLS_TIME }
    }

    fn largest_factor(&self) -> f32 {
        let date = if self.plan.period.spans.is_empty() { 1.0 } else { 1.0 + weights::DATE };
        let speaker = if self.plan.names_a_speaker() { weights::SPEAKER } else { 1.0 };
        let turn = if self.plan.view.docs.thread_count() == 0 { 1.0 } else { self.time_factor() * weights::OPENING };
        date * speaker * turn
    }
}

impl Common<'_> {
    /// The posting of `doc`, which must not be below the last document asked for since `rewind`.
    fn advance(&mut self, doc: Doc) -> Option<Posting> {
        self.ahead = seek(self.ahead, doc);
        self.ahead.first().copied().filter(|posting| posting.doc() == doc)
    }
}

fn rewind(common: &mut [Common]) {
    for common in common {
        common.ahead = &common.term.postings;
    }
}
