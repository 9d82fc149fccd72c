//! Picks the part of a long text that best answers a query.

use std::collections::BTreeSet;

use super::sentence::sentences;
use crate::search::terms_of;
use crate::words::prefix;

/// A run of words with no full stop is taken in pieces of this size.
const PIECE_BYTES: usize = 240;

/// The sentence with the most and rarest of the query's words, and as many after it as fit into `bytes`.
pub fn best_passage<'t>(text: &'t str, query: &str, bytes: usize) -> &'t str {
    let wanted = terms_of(query);
    let pieces: Vec<&str> = sentences(text).flat_map(pieces).collect();
    let held: Vec<BTreeSet<String>> = pieces.iter().map(|piece| &terms_of(piece) & &wanted).collect();
    let rarities: Vec<(&String, f32)> = wanted
        .iter()
        .map(|term| (term, 1.0 + 1.0 / held.iter().filter(|terms| terms.contains(term)).count().max(1) as f32))
        .collect();

    let (mut best, mut best_score) = (0, 0.0);
    for (place, terms) in held.iter().enumerate() {
        let score: f32 = rarities.iter().filter(|(term, _)| terms.contains(*term)).map(|(_, rarity)| rarity).sum();
        if score > best_score {
            (best, best_score) = (place, score);
        }
    }

    let offset = |piece: &str| piece.as_ptr() as usize - text.as_ptr() as usize;
    let start = pieces.get(best).map_or(0, |piece| offset(piece));
    let ends = pieces.iter().skip(best).map(|piece| offset(piece) + piece.len());
    let rest = text.get(start..).unwrap_or_default();
    match ends.take_while(|end| end - start <= bytes).last() {
        Some(end) => prefix(rest, end - start),
        None => whole_words(rest, bytes),
    }
}

/// For a text of several sentences, the one with the most of the query's words.
pub fn best_sentence<'t>(text: &'t str, query: &str) -> Option<&'t str> {
    sentences(text).nth(1)?;
    sentences(best_passage(text, query, PIECE_BYTES)).next()
}

fn pieces(mut sentence: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (piece, rest) = sentence.split_at(whole_words(sentence, PIECE_BYTES).len());
        sentence = rest.trim_start();
        (!piece.is_empty()).then_some(piece)
    })
}

/// The start of a text, of at most `bytes`, cut at a space if it has one.
fn whole_words(text: &str, bytes: usize) -> &str {
    let start = prefix(text, bytes);
    match start.rsplit_once(' ') {
        Some((words, _)) if start.len() < text.len() && !words.is_empty() => words,
        _ => start,
    }
}
