//! Turns the cosines between a query's vector and the visible documents' into scores.
//!
//! Models differ in how their cosines are spread, so a document scores by how far it stands above the others.

use super::docs::{NONE, Traits};
use super::plan::Plan;
use super::vectors::{Probe, Vectors};
use super::view::View;
use super::{Doc, weights};

/// A few documents say little about the spread, so the statistics start from this many typical unrelated ones.
const PRIOR_DOCS: f64 = 4.0;
const PRIOR_MEAN: f64 = 0.1;
const PRIOR_VARIANCE: f64 = 0.01;
/// Keeps documents in the order of their cosines where they are below the mean.
const COSINE_SHARE: f32 = 0.01;

pub(super) struct Meaning {
    /// For each document from `first` on; 0 where it is hidden or has no vector.
    cosines: Vec<f32>,
    first: Doc,
    mean: f32,
    per_cosine: f32,
    /// The largest `closeness` of any document.
    pub best: f32,
}

impl Meaning {
    /// Compares every visible vector, and calls `relevant` with each document that is close enough to need no words.
    pub fn new(view: &View, vectors: &Vectors, probe: &Probe, mut relevant: impl FnMut(Doc)) -> Self {
        let (mut cosines, first) = (vec![0.0; view.span.len()], view.span.start);
        let (mut count, mut sum, mut squares, mut best) = (0.0, 0.0, 0.0, 0f32);
        view.each(|doc| {
            if let (Some(cosine), Some(cell)) = (vectors.cosine(probe, doc), cosines.get_mut((doc - first) as usize)) {
                *cell = cosine;
                count += 1.0;
                sum += f64::from(cosine);
                squares += f64::from(cosine) * f64::from(cosine);
                best = best.max(cosine);
                if cosine >= weights::MEANING_FLOOR {
                    relevant(doc);
                }
            }
        });
        let mean = (sum + PRIOR_DOCS * PRIOR_MEAN) / (count + PRIOR_DOCS);
        let deviations = (squares - 2.0 * mean * sum + count * mean * mean).max(0.0);
        let variance = (deviations + PRIOR_DOCS * PRIOR_VARIANCE) / (count + PRIOR_DOCS);
        let per_cosine = weights::MEANING / libm::sqrt(variance) as f32;
        let mut meaning = Self { cosines, first, mean: (mean as f32).max(0.0), per_cosine, best: 0.0 };
        meaning.best = meaning.scaled(best);
        meaning
    }

    fn scaled(&self, cosine: f32) -> f32 {
        (cosine - self.mean).max(0.0) * self.per_cosine + cosine.max(0.0) * COSINE_SHARE
    }

    fn closeness(&self, doc: Doc) -> f32 {
        self.cosines.get(doc.wrapping_sub(self.first) as usize).map_or(0.0, |&cosine| self.scaled(cosine))
    }

    /// The most that neighbours can add to any document's score.
    pub fn neighbours_bound(&self, view: &View) -> f32 {
        let shares = weights::MEANING_AFTER_QUESTION + weights::MEANING_BESIDE;
        if view.docs.thread_count() == 0 { 0.0 } else { self.best * shares }
    }

    /// No less than `score`, and quicker.
    pub fn bound(&self, view: &View, doc: Doc) -> f32 {
        self.closeness(doc) + self.neighbours_bound(view)
    }

    pub fn score(&self, plan: &Plan, doc: Doc) -> f32 {
        let view = &plan.view;
        if view.docs.links(doc).thread == NONE {
            return self.closeness(doc);
        }
        let previous = view.previous(doc);
        let answers = view.docs.has(previous, Traits::ASKS);
        self.of_turn(plan, doc)
            + self.of_turn(plan, previous)
                * if answers { weights::MEANING_AFTER_QUESTION } else { weights::MEANING_BESIDE }
            + self.of_turn(plan, view.next(doc)) * weights::MEANING_BESIDE
    }

    fn of_turn(&self, plan: &Plan, doc: Doc) -> f32 {
        let length = f32::from(plan.view.docs.length(doc)) + 1.0;
        let mut score = self.closeness(doc) * length / (length + weights::MEANING_HALF_LENGTH * plan.view.mean_length);
        if plan.view.docs.has(doc, Traits::ASKS) {
            score *= weights::MEANING_IF_ASKING;
        }
        if plan.mentions_named_speaker(doc) {
            score *= weights::MEANING_IF_ADDRESSING;
        }
        score
    }
}
