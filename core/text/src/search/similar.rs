//! Finds texts that are nearly the same as a new one, in little and bounded time, since every write asks.

use std::cmp::Reverse;

use stillso_types::sorting::Sorting;

use super::rank::Best;
use super::terms::{Posting, count_in};
use super::view::View;
use super::{Doc, Hit, Index, Query};
use crate::words::each_word;

/// A longer text is judged by its length and this many of its first words.
const SAMPLE_WORDS: u32 = 40;
/// Candidates come from the newest postings of this many of the rarest terms.
const LEADS: usize = 5;
const MIN_POSTINGS: usize = 8;
const MAX_POSTINGS: usize = 128;
/// This many more candidates are compared than were asked for.
const SPARE_CANDIDATES: usize = 4;
/// The share of the new text's words that a similar one must hold.
const MIN_SHARED: f32 = 0.6;
/// The least Dice coefficient: shared words over the mean of the two lengths.
const MIN_SCORE: f32 = 0.5;

pub(super) fn find(index: &Index, query: &Query, k: usize) -> Vec<Hit> {
    let view = View::new(&index.docs, query);
    // Each term's postings, and how often the text holds it.
    let (mut repeats, mut length) = (Vec::<(&[Posting], u32)>::new(), 0);
    each_word(query.text, |word, _| {
        length += 1;
        if length <= SAMPLE_WORDS {
            let all = index.terms.postings_of(word);
            match repeats.iter_mut().find(|(other, _)| std::ptr::eq(*other, all)) {
                Some((_, count)) => *count += 1,
                None => repeats.push((all, 1)),
            }
        }
    });

    // A narrow view passes over many hidden postings for each that it keeps, and needs fewer.
    let share_seen = view.count as f32 / view.before.max(1) as f32;
    let limit = MIN_POSTINGS + ((MAX_POSTINGS - MIN_POSTINGS) as f32 * share_seen) as usize;
    let mut terms: Vec<_> = repeats.iter().map(|&(all, repeats)| (view.newest(all, limit), all, repeats)).collect();
    // Of two terms with as many postings, the one whose postings reach further back is the rarer.
    terms.order_by_key(|(newest, ..)| (newest.len(), newest.first().map(|posting| posting.doc())));

    let sample = length.min(SAMPLE_WORDS) as f32;
    let score = |doc: Doc| {
        let mut shared = sample;
        for &(_, all, repeats) in &terms {
            shared -= repeats.saturating_sub(count_in(all, doc)) as f32;
            if shared < MIN_SHARED * sample {
                return None;
            }
        }
        let own = length.min(u16::MAX.into()) as f32;
        let other = f32::from(view.docs.length(doc));
        Some(2.0 * (shared / sample * own).min(other) / (own + other)).filter(|&score| score >= MIN_SCORE)
    };
    let leads = terms.iter().map(|(newest, ..)| &**newest).filter(|newest| !newest.is_empty()).take(LEADS);
    let mut best = Best::new(k);
    for doc in by_votes(leads).take(k.saturating_add(SPARE_CANDIDATES)) {
        if let Some(score) = score(doc) {
            best.offer(doc, score);
        }
    }
    best.into_hits()
}

/// The documents of `lists`: first those in the most lists, and among them the newest.
fn by_votes<'a>(lists: impl Iterator<Item = &'a [Posting]>) -> impl Iterator<Item = Doc> {
    let mut docs: Vec<Doc> = lists.flatten().map(|posting| posting.doc()).collect();
    docs.sort_unstable();
    let mut votes: Vec<_> =
        docs.chunk_by(Doc::eq).rev().filter_map(|same| Some((same.len(), *same.first()?))).collect();
    votes.order_by_key(|&(votes, _)| Reverse(votes));
    votes.into_iter().map(|(_, doc)| doc)
}
