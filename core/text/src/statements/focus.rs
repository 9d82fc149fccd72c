//! What a query adds to a comparison. Two sentences that both answer it are likelier to be about one thing.

use super::pair::{Pair, Values};
use super::sentence::{Class, Sentence, Statement, Word};
use crate::words::Sign;

// Added to the log odds when both sentences hold all of a query's words, and the later has this to tell.
const OTHER_NUMBER_ASKED_FOR: f32 = 10.0;
const OTHER_VALUE: f32 = 6.0;
const OTHER_NAME: f32 = 4.0;
const ENDING: f32 = 4.0;
const WORD_OF_CHANGE: f32 = 2.0;
// Added when a sentence of a long turn holds none of them.
const EARLIER_NOT_ASKED_ABOUT: f32 = -2.0;
const LATER_NOT_ASKED_ABOUT: f32 = -1.0;
/// A topic in common counts for this much of a query's word.
const TOPIC_SHARE: f32 = 0.5;
/// The topic of "daily", "month" and "hours".
const UNITS_OF_TIME: &str = "#interval";

/// What a query asks about.
pub struct Focus(Statement);

impl Focus {
    pub fn of(query: &str) -> Self {
        Self(Statement::read(query))
    }

    /// What the query adds to the log odds that the later sentence changes the earlier.
    pub(super) fn added_odds(&self, pair: &Pair) -> f32 {
        let (earlier, later) = (pair.earlier.sentence, pair.later.sentence);
        let is_named = |word: &Word| names_for(word, earlier).any(|name| later.holds(name));
        let in_earlier = self.mean(|word| share_of(word, earlier));
        let mut in_later = self.mean(|word| if is_named(word) { 1.0 } else { share_of(word, later) });
        let mut most = self.most_odds(pair);
        // "Stopped the folic acid" has the answer's words, and none of a question on supplements.
        if in_earlier > TOPIC_SHARE && ends_one_thing(pair) {
            (most, in_later) = (most.max(ENDING), in_later.max(in_earlier));
        }
        let added = most * libm::sqrtf(in_earlier * in_later);
        if pair.earlier.whole.sentences.len() == 1 || pair.later.whole.sentences.len() == 1 {
            return added;
        }
        // Two long turns often have something in common beside what was asked.
        let if_unasked = |share: f32, odds: f32| if share == 0.0 { odds } else { 0.0 };
        added + if_unasked(in_earlier, EARLIER_NOT_ASKED_ABOUT) + if_unasked(in_later, LATER_NOT_ASKED_ABOUT)
    }

    fn most_odds(&self, pair: &Pair) -> f32 {
        let asks_for_number = self.0.signs.has(Sign::Quantity);
        // "I live in Leeds", then "Priya moved to Glasgow".
        let turns_to_another = pair.earlier.sentence.about.is_none() && pair.is_about_another_person();
        if turns_to_another && !pair.shares_name() {
            0.0
        } else if pair.has_other_value() {
            if asks_for_number { OTHER_NUMBER_ASKED_FOR } else { OTHER_VALUE }
        } else if pair.values(Class::Name) == Values::Differ && !asks_for_number {
            OTHER_NAME
        } else if pair.tells_change() {
            WORD_OF_CHANGE
        } else {
            0.0
        }
    }

    /// The mean of a share over the query's telling words.
    fn mean(&self, share: impl Fn(&Word) -> f32) -> f32 {
        let told = || self.0.words().filter(|word| word.is_telling() || !word.topics.is_empty());
        // "My monthly rent" asks about rent, and not about everything that happens once a month.
        let is_unit = |word: &Word| word.topics.iter().any(|topic| topic.term() == UNITS_OF_TIME);
        let has_matter = !told().all(is_unit);
        let words = || told().filter(|word| !(has_matter && is_unit(word)));
        words().map(share).sum::<f32>() / words().count().max(1) as f32
    }
}

/// One has many tastes, and the end of each would crowd out the one that was asked about.
fn ends_one_thing(pair: &Pair) -> bool {
    let later = pair.later.sentence;
    later.signs.has(Sign::Ending) && !later.tells_taste() && pair.shares_rare_word() && pair.ends_what_was_said()
}

fn share_of(word: &Word, sentence: &Sentence) -> f32 {
    if sentence.holds(word) {
        1.0
    } else if sentence.holds_or_shares_topic(word) {
        TOPIC_SHARE
    } else {
        0.0
    }
}

/// After "my daughter Claire" or "our beagle, Biscuit", the name stands for the word.
fn names_for<'s>(word: &'s Word, sentence: &'s Sentence) -> impl Iterator<Item = &'s Word> {
    let neighbours = sentence.words.iter().zip(sentence.words.iter().skip(1));
    let named = neighbours.filter(|(thing, _)| thing.is_same(word) || thing.shares_topic(word));
    named.map(|(_, name)| name).filter(|name| name.class == Class::Name)
}
