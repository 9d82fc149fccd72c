//! Finds the visible documents whose vectors are nearest to a query's, and scores them.
//!
//! Models differ in how their cosines are spread, so a document scores by how far it stands above the others.

use stillso_types::sorting::Sorting;

use super::docs::{NONE, Traits};
use super::plan::Plan;
use super::vectors::{Probe, Vectors};
use super::{Doc, weights};

/// Only this many documents score for their meaning.
const NEAREST: usize = 512;
/// A few documents say little about the spread, so the statistics start from this many typical unrelated ones.
const PRIOR_DOCS: f64 = 4.0;
const PRIOR_MEAN: f64 = 0.1;
const PRIOR_VARIANCE: f64 = 0.01;
/// Keeps documents in the order of their cosines where they are below the mean.
const COSINE_SHARE: f32 = 0.01;

#[derive(Debug)]
pub(super) struct Near {
    pub doc: Doc,
    pub score: f32,
    /// It is close enough to be relevant whatever its words.
    pub is_close: bool,
}

/// The nearest documents, ascending. They are picked by their rough cosines, and scored by their exact ones.
pub(super) fn nearest(plan: &Plan, vectors: &Vectors, probe: &Probe, only: Option<&[Doc]>) -> Vec<Near> {
    let (mut spread, mut shortlist) = (Spread::default(), Shortlist { found: Vec::new(), bar: -2.0 });
    plan.view.each(|doc| {
        if let Some(cosine) = vectors.rough_cosine(probe, doc) {
            spread.add(cosine);
            if only.is_none_or(|docs| docs.binary_search(&doc).is_ok()) {
                shortlist.offer(doc, cosine);
            }
        }
    });
    shortlist.trim();
    shortlist.found.order_by_key(|&(doc, _)| doc);

    // Scores rise from the best document that was left out, so that being left out costs little.
    let (mean, deviation) = spread.mean_and_deviation();
    let (base, per_cosine) = (mean.max(shortlist.bar).max(0.0), weights::MEANING / deviation);
    let near = |&(doc, _): &(Doc, f32)| {
        let cosine = vectors.cosine(probe, doc)?;
        let closeness = (cosine - base).max(0.0) * per_cosine + cosine.max(0.0) * COSINE_SHARE;
        Some(Near { doc, score: closeness * share_kept(plan, doc), is_close: cosine >= weights::MEANING_FLOOR })
    };
    shortlist.found.iter().filter_map(near).collect()
}

struct Shortlist {
    found: Vec<(Doc, f32)>,
    /// The highest cosine that was dropped.
    bar: f32,
}

impl Shortlist {
    fn offer(&mut self, doc: Doc, cosine: f32) {
        if cosine >= self.bar {
            self.found.push((doc, cosine));
            if self.found.len() == 2 * NEAREST {
                self.trim();
            }
        }
    }

    fn trim(&mut self) {
        if self.found.len() > NEAREST {
            self.bar = self.found.select_nth_unstable_by(NEAREST, |a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0))).1.1;
            self.found.truncate(NEAREST);
        }
    }
}

#[derive(Default)]
struct Spread {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Spread {
    fn add(&mut self, cosine: f32) {
        self.count += 1.0;
        self.sum += f64::from(cosine);
        self.squares += f64::from(cosine * cosine);
    }

    fn mean_and_deviation(&self) -> (f32, f32) {
        let Self { count, sum, squares } = *self;
        let mean = (sum + PRIOR_DOCS * PRIOR_MEAN) / (count + PRIOR_DOCS);
        let deviations = (squares - 2.0 * mean * sum + count * mean * mean).max(0.0);
        let variance = (deviations + PRIOR_DOCS * PRIOR_VARIANCE) / (count + PRIOR_DOCS);
        (mean as f32, libm::sqrt(variance) as f32)
    }
}

/// Turns that are short, that ask or that greet resemble a query without answering it.
fn share_kept(plan: &Plan, doc: Doc) -> f32 {
    let docs = plan.view.docs;
    if docs.thread(doc) == NONE {
        return 1.0;
    }
    let length = f32::from(docs.length(doc)) + 1.0;
    let by_length = length / (length + weights::MEANING_HALF_LENGTH * plan.view.mean_length);
    let asking = if docs.has(doc, Traits::ASKS) { weights::MEANING_IF_ASKING } else { 1.0 };
    let addressing = if plan.mentions_named_speaker(doc) { weights::MEANING_IF_ADDRESSING } else { 1.0 };
    by_length * asking * addressing
}
