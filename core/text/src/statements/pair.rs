//! An earlier and a later sentence: what they have in common, and where they differ.

use super::sentence::{Class, Sentence, Statement, Word};
use crate::words::Sign;

/// A topic in common counts for this much of a word in common.
const TOPIC_SHARE: f32 = 0.5;
/// An ending reaches this many words on: "gave up the morning coffee".
const ENDING_REACH: usize = 4;

/// A sentence, in its text.
#[derive(Clone, Copy)]
pub(super) struct Side<'s> {
    pub sentence: &'s Sentence,
    pub whole: &'s Statement,
}

/// How the values of one class compare.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Values {
    /// One of the sentences has none.
    Absent,
    /// The later has no new one, or the earlier has none that is gone.
    Kept,
    Differ,
}

/// Two sentences with a word or a topic in common.
pub(super) struct Pair<'s> {
    pub earlier: Side<'s>,
    pub later: Side<'s>,
    /// The weight of the words in common.
    pub shared: f32,
    /// The weight of the words that have only a topic in common.
    pub topical: f32,
}

impl<'s> Pair<'s> {
    /// `None` if they have nothing in common, or name different things, as "ticket 12" and "ticket 13" do.
    pub fn of(earlier: Side<'s>, later: Side<'s>) -> Option<Self> {
        let (mut shared, mut topical, mut is_near) = (0.0, 0.0, false);
        for word in distinct(earlier.sentence) {
            if later.sentence.holds(word) {
                shared += word.weight;
                is_near |= word.is_telling() || word.topics.iter().any(|&topic| later.sentence.has_topic(topic));
            } else if later.sentence.holds_or_shares_topic(word) {
                topical += TOPIC_SHARE;
                is_near = true;
            }
        }
        let pair = Self { earlier, later, shared, topical };
        (is_near && pair.values(Class::Label) != Values::Differ).then_some(pair)
    }

    /// Whether the later sentence has another number or day than the earlier.
    pub fn has_other_value(&self) -> bool {
        // "One" is as often an article or a pronoun.
        let counts = |word: &Word| word.class == Class::Number && !word.spelling.eq_ignore_ascii_case("one");
        let has_number = self.later.sentence.words.iter().any(counts) || self.numbers_differ_beside_one_word();
        self.values(Class::Day) == Values::Differ || (self.values(Class::Number) == Values::Differ && has_number)
    }

    pub fn tells_change(&self) -> bool {
        self.later.sentence.signs.has_any(&[Sign::Change, Sign::Ending])
    }

    pub fn values(&self, class: Class) -> Values {
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        let has_own =
            |one: &Sentence, other: &Sentence| one.words.iter().any(|word| word.class == class && !other.holds(word));
        // "From 24 to 26" names the old value, and still changes it.
        let is_left = has_own(earlier, later) || later.signs.has_any(&[Sign::Change, Sign::Ending, Sign::Negation]);
        if !has(earlier, class) || !has(later, class) {
            Values::Absent
        } else if has_own(later, earlier) && is_left {
            Values::Differ
        } else {
            Values::Kept
        }
    }

    pub fn shares_name(&self) -> bool {
        let names_one = |one: &Sentence, other: &Sentence| {
            one.words.iter().any(|word| word.class == Class::Name && other.holds(word))
        };
        names_one(self.earlier.sentence, self.later.sentence) || names_one(self.later.sentence, self.earlier.sentence)
    }

    pub fn shares_topic_with_one_value(&self) -> bool {
        let mut topics = self.earlier.sentence.words.iter().flat_map(|word| &word.topics);
        topics.any(|&topic| topic.has_one_value() && self.later.sentence.has_topic(topic))
    }

    /// "Android" in one and "iPhone" in the other.
    pub fn swaps_within_topic(&self) -> bool {
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        let mut gone = earlier.words.iter().filter(|word| !later.holds(word));
        gone.any(|old| later.words.iter().any(|new| new.shares_topic(old) && !earlier.holds(new)))
    }

    /// "Quit Birchwood", "no longer vegetarian", "bun, not pnpm".
    pub fn ends_what_was_said(&self) -> bool {
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        let ends = |word: &Word| {
            word.signs.has_any(&[Sign::Ending, Sign::Disliking])
                || (word.signs.has(Sign::Negation) && !earlier.signs.has(Sign::Negation))
        };
        let was_said = |word: &Word| word.is_telling() && earlier.holds(word);
        let mut endings = later.words.iter().enumerate().filter(|(_, word)| ends(word));
        endings.any(|(place, _)| later.words.iter().skip(place.saturating_sub(2)).take(ENDING_REACH + 3).any(was_said))
    }

    /// The later sentence only repeats the earlier, or part of it.
    pub fn says_nothing_new(&self) -> bool {
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        let is_new = |word: &Word| {
            (word.is_telling()
                || word.is_value()
                || word.signs.has(Sign::State) && later.words.last().is_some_and(|last| last.is_same(word)))
                && !earlier.holds(word)
        };
        let turns = [Sign::Ending, Sign::Negation, Sign::Disliking];
        !later.words.iter().any(is_new) && turns.iter().all(|&sign| earlier.signs.has(sign) == later.signs.has(sign))
    }

    /// "A large loaf" in one, and "a small loaf" in the other.
    pub fn contrasts(&self) -> bool {
        let own = |one: &'s Sentence, other: &'s Sentence| {
            let contrasts = one.words.iter().filter_map(|word| word.meaning.contrast);
            contrasts.filter(move |&contrast| other.words.iter().all(|word| word.meaning.contrast != Some(contrast)))
        };
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        // If nothing else differs, the word is the value: "the basic plan", then "the premium plan".
        let differs_too = |word: &Word| {
            word.meaning.contrast.is_none() && (word.is_telling() || word.is_value()) && !earlier.holds(word)
        };
        own(earlier, later).any(|one| own(later, earlier).any(|other| other.group == one.group))
            && later.words.iter().any(differs_too)
    }

    /// One of the two is about somebody whom the other text does not mention.
    pub fn is_about_another_person(&self) -> bool {
        let is_stranger = |one: &Sentence, other: &Statement| {
            let Some(place) = one.about else { return false };
            let is_pronoun = one.words.get(place).is_some_and(|word| word.signs.has(Sign::Other));
            // "My brother Kez" is also known as Kez.
            let mut names = one.words.iter().skip(place).take(2).filter(|word| word.is_telling());
            let Some(person) = names.next().filter(|_| !is_pronoun) else {
                return is_pronoun && other.is_about_its_speaker();
            };
            let name = names.next().filter(|word| word.class == Class::Name);
            let is_role = person.topics.iter().any(|&topic| topic.has_one_value() && one.subject_length > place)
                && other.words().any(|word| word.shares_topic(person));
            !is_role && !other.holds(person) && !name.is_some_and(|name| other.holds(name))
        };
        is_stranger(self.earlier.sentence, self.later.whole) || is_stranger(self.later.sentence, self.earlier.whole)
    }

    /// "Spent 6.20 on lunch", then "spent 4.80 on lunch".
    pub fn are_occasions(&self) -> bool {
        self.earlier.sentence.signs.has(Sign::Occasion) && self.later.sentence.signs.has(Sign::Occasion)
    }
}

/// The words of a sentence that carry weight or a topic, each once.
fn distinct(sentence: &Sentence) -> impl Iterator<Item = &Word> {
    let is_first = |place: usize, word: &Word| !sentence.words.iter().take(place).any(|other| other.is_same(word));
    let counted = sentence.words.iter().enumerate().filter(|(_, word)| word.weight > 0.0 || !word.topics.is_empty());
    counted.filter(move |&(place, word)| is_first(place, word)).map(|(_, word)| word)
}

pub(super) fn weight(sentence: &Sentence) -> f32 {
    distinct(sentence).map(|word| word.weight).sum::<f32>().max(1.0)
}

pub(super) fn has(sentence: &Sentence, class: Class) -> bool {
    sentence.words.iter().any(|word| word.class == class)
}
