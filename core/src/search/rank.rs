//! Scores documents for a query.

use std::collections::BTreeMap;

use super::docs::{NONE, View};
use super::words::{Cut, each_word, prefix};
use super::{Doc, Hit, Index, Query, english};

pub(super) fn scores(index: &Index, query: &Query) -> Vec<Hit> {
    let view = View::new(&index.docs, query);
    let mut words = Vec::new();
    each_word(prefix(query.text, 4096), |word, cut| words.extend((cut != Cut::Letter).then(|| word.to_owned())));
    if !words.iter().all(|word| english::is_stop_word(word)) {
        words.retain(|word| !english::is_stop_word(word));
    }
    let mut scores: BTreeMap<Doc, f32> = BTreeMap::new();
    for word in &words {
        let list = view.visible(index.terms.postings(&english::stem(word)));
        let idf = libm::logf(1.0 + (view.count as f32 - list.len() as f32 + 0.5) / (list.len() as f32 + 0.5));
        for posting in list.iter() {
            let (doc, count) = (posting.doc(), posting.count() as f32);
            let score = idf * count / (count + 0.6 + 0.6 * f32::from(view.docs.length(doc)) / view.mean_length);
            for (doc, share) in [(doc, 1.0), (view.previous(doc), 0.3), (view.next(doc), 0.3)] {
                if doc != NONE {
                    *scores.entry(doc).or_default() += share * score;
                }
            }
        }
    }
    if let Some(probe) = query.vector.and_then(|values| index.vectors.probe(values)) {
        for doc in view.all() {
            if let Some(cosine) = index.vectors.cosine(&probe, doc).filter(|&cosine| cosine > 0.25) {
                *scores.entry(doc).or_default() += 4.0 * (cosine - 0.25);
            }
        }
    }
    scores.into_iter().map(|(doc, score)| Hit { doc, score }).collect()
}

/// The best `k` of `hits`, best first, ties in log order.
pub(super) fn best(mut hits: Vec<Hit>, k: usize) -> Vec<Hit> {
    hits.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.doc.cmp(&b.doc)));
    hits.truncate(k);
    hits
}
