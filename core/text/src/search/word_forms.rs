//! Finds the other forms of a word in any language, by their shared start: "Москва" and "Москве", "paint" and "painter".

use super::terms::{Posting, TermDictionary};

/// The letters that two forms must share. English has a stemmer, and many short words that start alike.
const SHARED_IF_ASCII: usize = 5;
const SHARED: usize = 4;
/// After what they share, one form may have this many letters, and the other one at most.
const ENDING: usize = 3;

/// How many of a term's first letters its other forms must share.
pub(super) fn least_shared(term: &str) -> usize {
    if term.chars().take(SHARED).all(|letter| letter.is_ascii()) { SHARED_IF_ASCII } else { SHARED }
}

/// The postings of each other term that differs from `stem` only in its ending.
pub(super) fn of<'a>(terms: &'a TermDictionary, stem: &str) -> impl Iterator<Item = &'a [Posting]> {
    let length = stem.chars().count();
    let shared = length.saturating_sub(ENDING).max(least_shared(stem));
    let mut ends = stem.char_indices().map(|(at, _)| at).chain([stem.len()]);
    let start = ends.nth(shared).and_then(|end| stem.get(..end)).filter(|_| is_word(stem));
    let is_other_form = move |term: &str| {
        let shared = term.chars().zip(stem.chars()).take_while(|(a, b)| a == b).count();
        let (own, other) = (length - shared, term.chars().count() - shared);
        own.min(other) <= 1 && (1..=ENDING).contains(&own.max(other)) && is_word(term)
    };
    let candidates = start.into_iter().flat_map(|start| terms.starting_with(start));
    candidates.filter(move |(term, _)| is_other_form(term)).map(|(_, postings)| postings)
}

/// Codes and numbers that differ at the end are different things.
fn is_word(term: &str) -> bool {
    !term.contains(char::is_numeric)
}
