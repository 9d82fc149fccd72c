//! Compares two texts by the pair of their sentences that is likeliest to be a change.

use std::sync::LazyLock;

use super::features::FEATURES;
use super::focus::Focus;
use super::pair::{Pair, Side};
use super::sentence::{Class, Sentence, Statement, Word};
use crate::words::Sign;

/// Each line is a weight and the name of its feature. `examples/fit.rs` writes the file.
static WEIGHTS: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let weight = |line: &str| line.split(' ').next()?.parse().ok();
    include_str!("weights.txt").lines().filter_map(weight).collect()
});

/// From these log odds on, a change is clear.
pub const CLEAR: f32 = 0.0;
/// The least log odds of two sentences that are the same but for one value.
const ONE_VALUE_SWAPPED: f32 = 2.0;
/// The most log odds of two sentences with no sign of a change: enough to be asked about, but not to travel together.
const ONLY_WORDS_SHARED: f32 = -4.5;
/// An explanation names this many words of each sort.
const NAMED_WORDS: usize = 3;

/// How a later text stands to an earlier one.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The log odds that the later changes the earlier.
    pub odds: f32,
    /// The same, counting only sentences whose wording allows a clear change.
    pub clear_odds: f32,
    /// The same, given that a query asks about it.
    pub odds_for_query: f32,
    /// The two may be rows of a list, such as "Shelf A holds 4" and "Shelf A holds 7".
    pub may_be_listed: bool,
    /// The places of the two sentences behind `clear_odds`.
    clearest: (usize, usize),
}

/// `None` if the two have no word and no topic in common.
pub fn compare(earlier: &Statement, later: &Statement, focus: Option<&Focus>) -> Option<Comparison> {
    let mut found: Option<Comparison> = None;
    let may_bear = |pair: &Pair| !pair.are_rows_of_a_long_list() && !pair.is_only_of_a_relative() && !pair.only_ask();
    for (places, pair) in pairs(earlier, later).filter(|(_, pair)| may_bear(pair)) {
        let mut odds: f32 = pair.features().iter().zip(WEIGHTS.iter()).map(|((_, value), weight)| value * weight).sum();
        if earlier.sentences.len() == 1 && pair.swaps_one_value() && !pair.is_doubtful() {
            odds = odds.max(ONE_VALUE_SWAPPED);
        } else if pair.only_shares_words() {
            odds = odds.min(ONLY_WORDS_SHARED);
        }
        let odds_for_query = odds + focus.map_or(0.0, |focus| focus.added_odds(&pair));
        let best = found.get_or_insert(Comparison {
            odds,
            clear_odds: f32::MIN,
            odds_for_query: odds,
            may_be_listed: false,
            clearest: places,
        });
        best.odds = best.odds.max(odds);
        best.odds_for_query = best.odds_for_query.max(odds_for_query);
        if odds > best.clear_odds && !pair.is_doubtful() {
            (best.clear_odds, best.clearest, best.may_be_listed) = (odds, places, pair.may_be_listed());
        }
    }
    found
}

/// The features of each pair of sentences, for fitting the weights.
pub fn feature_rows(earlier: &Statement, later: &Statement) -> Vec<[(&'static str, f32); FEATURES]> {
    pairs(earlier, later).map(|(_, pair)| pair.features()).collect()
}

fn pairs<'s>(earlier: &'s Statement, later: &'s Statement) -> impl Iterator<Item = ((usize, usize), Pair<'s>)> {
    let sides = |whole: &'s Statement| whole.sentences.iter().map(move |sentence| Side { sentence, whole }).enumerate();
    sides(earlier).flat_map(move |(first, one)| {
        sides(later).filter_map(move |(second, other)| Some(((first, second), Pair::of(one, other)?)))
    })
}

/// The words that decided a comparison, as they were written.
pub struct Decisive<'t> {
    /// The earlier text's words that the later repeats, or whose topic it has.
    pub common: Vec<&'t str>,
    /// The later text's words of change.
    pub signs: Vec<&'t str>,
    /// The names and values that only the earlier text has, and those that only the later has.
    pub old: Vec<&'t str>,
    pub new: Vec<&'t str>,
}

impl Comparison {
    /// Takes the statements that were compared.
    pub fn decisive_words<'t>(&self, earlier: &'t Statement, later: &'t Statement) -> Option<Decisive<'t>> {
        let (earlier, later) = (earlier.sentences.get(self.clearest.0)?, later.sentences.get(self.clearest.1)?);
        let spell = |sentence: &'t Sentence, wanted: &dyn Fn(&Word) -> bool| {
            let mut words: Vec<&str> =
                sentence.words.iter().filter(|word| wanted(word)).map(|word| &*word.spelling).collect();
            words.dedup();
            words.truncate(NAMED_WORDS);
            words
        };
        let is_own = |word: &Word, other: &Sentence| word.class != Class::Ordinary && !other.holds(word);
        let turns = [Sign::Change, Sign::Ending, Sign::Negation, Sign::Disliking];
        Some(Decisive {
            common: spell(earlier, &|word| {
                word.is_telling() && !is_own(word, later) && later.holds_or_shares_topic(word)
            }),
            signs: spell(later, &|word| word.signs.has_any(&turns)),
            old: spell(earlier, &|word| is_own(word, later)),
            new: spell(later, &|word| is_own(word, earlier)),
        })
    }
}
