//! The oracle for ranking: it scores one document at a time, from whole lists, and prunes nothing.

use crate::search::docs::{NONE, Traits};
use crate::search::plan::{Plan, Term};
use crate::search::view::View;
use crate::search::{Doc, Hit, Index, Query, meaning, weights};

/// Every relevant document, best first.
pub fn rank(index: &Index, query: &Query) -> Vec<Hit> {
    let plan = Plan::new(&index.terms, View::new(&index.docs, query), query);
    let probe = query.vector.and_then(|values| index.vectors.probe(values));
    let nearest = probe.map(|probe| meaning::nearest(&plan, &index.vectors, &probe, None)).unwrap_or_default();
    let near = |doc| nearest.binary_search_by_key(&doc, |near| near.doc).ok().map(|at| &nearest[at]);
    let docs = &index.docs;
    let visible: Vec<Doc> = (0..index.len()).filter(|&doc| plan.view.sees(doc)).collect();

    let mut hits = Vec::new();
    for &doc in &visible {
        let thread = docs.thread(doc);
        let turns: Vec<Doc> = visible.iter().copied().filter(|&d| thread != NONE && docs.thread(d) == thread).collect();
        let beside = |step: isize| {
            let at = turns.iter().position(|&turn| turn == doc)?;
            turns.get(at.checked_add_signed(step)?).copied()
        };
        let answers = beside(-1).is_some_and(|previous| docs.has(previous, Traits::ASKS));
        let shares = [
            (0, plan.own_share(doc)),
            (-1, if answers { weights::AFTER_QUESTION } else { weights::AFTER[0] }),
            (-2, weights::AFTER[1]),
            (1, weights::BEFORE[0]),
            (2, weights::BEFORE[1]),
        ];

        let (mut sum, mut thread_sum) = (0.0, 0.0);
        for term in plan.terms.iter().filter(|term| term.spreads) {
            if thread == NONE {
                sum +=
                    bm25(&plan, term, doc).map_or(0.0, |own| own + weights::THREAD * plan.weight_in(term, doc) / 2.0);
                continue;
            }
            let share_of = |&(step, share): &(isize, f32)| Some(bm25(&plan, term, beside(step)?)? * share);
            sum += shares.iter().filter_map(share_of).fold(0.0, f32::max);
            let holders = turns.iter().filter(|&&turn| bm25(&plan, term, turn).is_some());
            let held: Vec<f32> = holders.map(|&turn| plan.weight_in(term, turn)).collect();
            thread_sum += weights::THREAD * held.iter().sum::<f32>() / (held.len() + 1) as f32;
        }
        let mut relevant = sum > 0.0;
        if relevant {
            sum += thread_sum;
        }
        let nearness = plan.period.nearness(docs.day(doc));
        if thread != NONE && plan.period.is_narrow() && nearness > 0.0 {
            sum += weights::DATE_ALONE * nearness;
            relevant = true;
        }
        let closeness = |doc: Option<Doc>| doc.and_then(near).map_or(0.0, |near| near.score);
        sum += closeness(beside(-1)) * if answers { weights::MEANING_AFTER_QUESTION } else { weights::MEANING_BESIDE }
            + closeness(Some(doc))
            + closeness(beside(1)) * weights::MEANING_BESIDE;
        relevant |= near(doc).is_some_and(|near| near.is_close);
        for own in plan.terms.iter().filter(|term| !term.spreads).filter_map(|term| bm25(&plan, term, doc)) {
            sum += own * plan.own_share(doc);
            relevant = true;
        }

        let factors = [
            (plan.concerns_named_speaker(doc), weights::SPEAKER),
            (
                docs.has(doc, Traits::TELLS_TIME),
                if plan.asks_when { weights::TELLS_TIME_IF_ASKED } else { weights::TELLS_TIME },
            ),
            (turns.first() == Some(&doc), weights::OPENING),
        ];
        let factor = factors
            .iter()
            .filter(|(applies, _)| *applies)
            .fold(1.0 + weights::DATE * nearness, |all, (_, one)| all * one);
        if relevant {
            hits.push(Hit { doc, score: sum * factor });
        }
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.doc.cmp(&a.doc)));
    hits
}

fn bm25(plan: &Plan, term: &Term, doc: Doc) -> Option<f32> {
    let at = term.postings.binary_search_by_key(&doc, |posting| posting.doc()).ok()?;
    Some(plan.weight_in(term, doc) * plan.strength(term.postings[at]))
}
