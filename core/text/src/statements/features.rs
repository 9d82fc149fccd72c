//! The numbers that describe a pair of sentences. `weights.txt` says what each counts for.

use super::pair::{Pair, Values, has, weight};
use super::sentence::{Class, Sentence, Statement, Word};
use crate::words::Sign;

/// A number is known by the words this near to it: "pay 650 euros".
const NUMBER_REACH: usize = 2;

pub(super) const FEATURES: usize = 53;

impl<'s> Pair<'s> {
    /// Each observation with its name, in the order of `weights.txt`.
    pub fn features(&self) -> [(&'static str, f32); FEATURES] {
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        let flag = |holds: bool| f32::from(u8::from(holds));
        let says = |sign| flag(later.signs.has(sign));
        let (earlier_weight, later_weight) = (weight(earlier), weight(later));
        let likeness = ((self.shared + self.topical) / libm::sqrtf(earlier_weight * later_weight)).min(1.0);
        let tells_change = flag(later.signs.has_any(&[Sign::Change, Sign::Ending]));
        let (numbers, days) = (self.values(Class::Number), self.values(Class::Day));
        let values_differ = flag(numbers == Values::Differ || days == Values::Differ);
        let names_differ = flag(self.values(Class::Name) == Values::Differ);
        let one_value = flag(self.shares_topic_with_one_value());
        let (frame, clauses) = (likeness_without_names(&earlier.words, &later.words), self.likeness_of_best_clauses());
        [
            ("always", 1.0),
            ("likeness", likeness),
            ("words in common", libm::log1pf(self.shared)),
            ("topics in common", libm::log1pf(self.topical)),
            ("likeness without the names", frame),
            ("likeness of the best clauses", clauses),
            ("likeness of the best clauses, values or names differing", clauses * values_differ.max(names_differ)),
            ("likeness of the best clauses, with a word of change", clauses * tells_change),
            ("topic with one value, with a word of change", one_value * tells_change),
            ("topic with one value, numbers differing", one_value * values_differ),
            ("rare word in common", flag(self.shares_rare_word())),
            ("words of its own in the earlier", libm::log1pf((earlier_weight - self.shared).max(0.0))),
            ("earlier denies", flag(earlier.signs.has(Sign::Negation) && !later.signs.has(Sign::Negation))),
            ("likeness of the whole texts", self.likeness_of_texts()),
            ("name in common", flag(self.shares_name())),
            ("two words in a row in common", flag(self.shares_two_in_a_row())),
            ("topic with one value", one_value),
            ("another word of that topic", flag(self.swaps_within_topic())),
            ("other topics", libm::log1pf(self.topics_apart())),
            ("same subject", flag(self.subjects() == Some(true))),
            ("other subject", flag(self.subjects() == Some(false))),
            ("word of change", says(Sign::Change)),
            ("word of ending", says(Sign::Ending)),
            ("word of news", says(Sign::News)),
            ("change, by likeness", tells_change * likeness),
            (
                "change in another sentence",
                flag(self.later.whole.signs.has_any(&[Sign::Change, Sign::Ending])) - tells_change,
            ),
            ("ends what was said", flag(self.ends_what_was_said())),
            ("negation differs, by likeness", flag(self.negation_differs()) * likeness),
            ("taste reversed", flag(self.reverses_taste())),
            ("numbers differ", flag(numbers == Values::Differ)),
            ("days differ", flag(days == Values::Differ)),
            ("values differ, by likeness", values_differ * likeness),
            ("numbers differ beside one word", flag(self.numbers_differ_beside_one_word())),
            ("values kept", flag(numbers == Values::Kept || days == Values::Kept)),
            ("only one has a number", flag(has(earlier, Class::Number) != has(later, Class::Number))),
            ("names differ", names_differ),
            ("names differ, in a topic with one value", names_differ * one_value),
            ("nothing new", flag(self.says_nothing_new())),
            ("contrast", flag(self.contrasts())),
            ("another person", flag(self.is_about_another_person())),
            ("question", flag(later.asks)),
            ("earlier question or wish", flag(earlier.asks || earlier.signs.has(Sign::Wish))),
            ("wish", says(Sign::Wish)),
            ("future", says(Sign::Future)),
            ("addition", says(Sign::Addition)),
            ("still", says(Sign::Still)),
            ("distant past", says(Sign::Past)),
            ("passing", says(Sign::Passing)),
            ("occasions", flag(self.are_occasions())),
            ("earlier passing or occasion", flag(earlier.signs.has_any(&[Sign::Passing, Sign::Occasion]))),
            ("earlier lasting or past", flag(earlier.signs.has_any(&[Sign::Lasting, Sign::Past]))),
            ("sentences of the earlier text", libm::logf(self.earlier.whole.sentences.len() as f32)),
            ("sentences of the later text", libm::logf(self.later.whole.sentences.len() as f32)),
        ]
    }

    fn likeness_of_texts(&self) -> f32 {
        let total = |text: &Statement| text.words().map(|word| word.weight).sum::<f32>().max(1.0);
        let shared = self.earlier.whole.words().filter(|word| word.is_telling() && self.later.whole.holds(word));
        let shared: f32 = shared.map(|word| word.weight).sum();
        (shared / libm::sqrtf(total(self.earlier.whole) * total(self.later.whole))).min(1.0)
    }

    /// A request is often tacked on to a statement: "Aoibhe is our vet, would you draft her a note?"
    fn likeness_of_best_clauses(&self) -> f32 {
        let mut best = 0.0f32;
        for earlier in self.earlier.sentence.clauses() {
            for later in self.later.sentence.clauses() {
                best = best.max(likeness_without_names(earlier, later));
            }
        }
        best
    }

    pub fn shares_rare_word(&self) -> bool {
        self.earlier.sentence.words.iter().any(|word| word.weight > 1.0 && self.later.sentence.holds(word))
    }

    fn shares_two_in_a_row(&self) -> bool {
        let pairs = |sentence: &Sentence| -> Vec<(u64, u64)> {
            let words = || sentence.words.iter().filter(|word| word.is_telling()).map(|word| word.term);
            words().zip(words().skip(1)).collect()
        };
        let later = pairs(self.later.sentence);
        pairs(self.earlier.sentence).iter().any(|pair| later.contains(pair))
    }

    /// How many words of each sentence have topics that the other lacks: the smaller count.
    fn topics_apart(&self) -> f32 {
        let apart = |one: &Sentence, other: &Sentence| {
            one.words.iter().filter(|word| !word.topics.is_empty() && !other.holds_or_shares_topic(word)).count()
        };
        apart(self.earlier.sentence, self.later.sentence).min(apart(self.later.sentence, self.earlier.sentence)) as f32
    }

    /// For a sentence of the form "X is Y", whether the other holds all of X. `None` if that says nothing.
    pub fn subjects(&self) -> Option<bool> {
        let is_held = |one: &Sentence, other: &Sentence| {
            let mut subject = one.words.iter().take(one.subject_length).filter(|word| word.is_telling());
            (one.subject_length > 0).then(|| subject.all(|word| other.holds_or_shares_topic(word)))
        };
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        match (is_held(earlier, later), is_held(later, earlier)) {
            (Some(one), Some(other)) if one != other => None,
            (one, other) => one.or(other),
        }
    }

    pub fn negation_differs(&self) -> bool {
        self.earlier.sentence.signs.has(Sign::Negation) != self.later.sentence.signs.has(Sign::Negation)
    }

    /// "I love Thai food", then "I hate Thai food".
    pub fn reverses_taste(&self) -> bool {
        let likes = |sentence: &Sentence| {
            let is_against = sentence.signs.has_any(&[Sign::Disliking, Sign::Negation]);
            sentence.tells_taste().then_some(!is_against)
        };
        let tastes = likes(self.earlier.sentence).zip(likes(self.later.sentence));
        self.shared >= 1.0 && tastes.is_some_and(|(before, after)| before != after)
    }

    /// "11 houseplants", then "16 houseplants".
    pub fn numbers_differ_beside_one_word(&self) -> bool {
        let beside_numbers = |one: &'s Sentence, other: &'s Sentence| {
            let numbers =
                one.words.iter().enumerate().filter(|(_, word)| word.class == Class::Number && !other.holds(word));
            let near = numbers.flat_map(|(place, _)| {
                one.words.iter().take(place + NUMBER_REACH + 1).skip(place.saturating_sub(NUMBER_REACH))
            });
            near.filter(|word| word.weight > 0.0).collect::<Vec<_>>()
        };
        let later = beside_numbers(self.later.sentence, self.earlier.sentence);
        let earlier = beside_numbers(self.earlier.sentence, self.later.sentence);
        earlier.iter().any(|word| later.iter().any(|other| other.is_same(word) || other.shares_topic(word)))
    }
}

/// How much of what each says the other says too, from 0 to 1, leaving aside the names that may be their values.
fn likeness_without_names(earlier: &[Word], later: &[Word]) -> f32 {
    let share_held = |own: &[Word], other: &[Word]| {
        let (mut held, mut all) = (0.0, 0.0);
        for word in own.iter().filter(|word| word.is_telling() || !word.topics.is_empty()) {
            if other.iter().any(|theirs| theirs.is_same(word)) {
                (held, all) = (held + 1.0, all + 1.0);
            } else if other.iter().any(|theirs| theirs.shares_topic(word)) {
                (held, all) = (held + 0.75, all + 1.0);
            } else if word.class != Class::Name {
                all += 1.0;
            }
        }
        // One word in common is weaker evidence than all of three.
        held / (all + 0.5)
    };
    libm::sqrtf(share_held(earlier, later) * share_held(later, earlier))
}
