//! What a number measures, as far as its spelling and its neighbours tell. A time does not change a room's number.

use super::pair::{Pair, Values};
use super::sentence::{Class, Sentence, Word};

#[derive(Clone, Copy)]
enum Measure<'s> {
    /// "3pm", "10:30".
    Clock,
    /// "Tuesday", "the 5th", "12 March".
    Day,
    /// The number of a thing: "in *room* 4".
    Numbered(&'s Word),
    /// "2 bedrooms", "900".
    Amount,
    /// It may be any of these: "at 10", "every 2 weeks", "2026", "1/3".
    Unknown,
}

impl Pair<'_> {
    /// "The meeting is at 3pm", then "The meeting is in room 4": both have a value, but not of the same thing.
    pub fn give_other_measures(&self) -> bool {
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        let may_replace = |old: Measure, new: Measure| match (old, new) {
            (Measure::Unknown, _) | (_, Measure::Unknown) => true,
            (Measure::Numbered(old), Measure::Numbered(new)) => old.is_same(new) || old.shares_topic(new),
            // "The port is 8080", then "It listens on port 9090".
            (Measure::Numbered(thing), Measure::Amount) => later.holds(thing),
            (Measure::Amount, Measure::Numbered(thing)) => earlier.holds(thing),
            _ => std::mem::discriminant(&old) == std::mem::discriminant(&new),
        };
        let (gone, added) = (own_measures(earlier, later), own_measures(later, earlier));
        !gone.is_empty()
            && !added.is_empty()
            && self.values(Class::Name) != Values::Differ
            && !gone.iter().any(|&old| added.iter().any(|&new| may_replace(old, new)))
    }
}

/// The measures of the values that one sentence has and the other lacks.
fn own_measures<'s>(one: &'s Sentence, other: &Sentence) -> Vec<Measure<'s>> {
    let own = one.words.iter().enumerate().filter(|(_, word)| word.is_value() && !other.holds(word));
    own.map(|(place, word)| measure(word, &one.words, place)).collect()
}

fn measure<'s>(word: &Word, words: &'s [Word], place: usize) -> Measure<'s> {
    let back = |steps: usize| words.get(place.checked_sub(steps)?);
    let (before, after) = (back(1), words.get(place + 1));
    let suffix = word.spelling.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    let has_suffix = |suffixes: &[&str]| suffixes.iter().any(|each| suffix.eq_ignore_ascii_case(each));
    let is_beside_day = [before, after].into_iter().flatten().any(|other| other.class == Class::Day);

    if has_suffix(&["am", "pm"]) || suffix.starts_with(':') || after.is_some_and(|next| next.is_spelt(&["am", "pm"])) {
        return Measure::Clock;
    }
    if before.is_some_and(|word| word.is_spelt(&["at", "to", "from", "until", "by", "around", "every"])) {
        return Measure::Unknown;
    }
    if word.class == Class::Day || is_beside_day {
        return Measure::Day;
    }
    if has_suffix(&["st", "nd", "rd", "th"]) {
        // "On the 5th" is a day, and "on the 5th floor" is not.
        return if after.is_some_and(Word::is_telling) { Measure::Unknown } else { Measure::Day };
    }
    if let Some(thing) = before.filter(|word| word.class == Class::Ordinary && !word.meaning.is_stop)
        && back(2).is_some_and(|word| word.is_spelt(&["in", "on", "at", "from"]))
    {
        return Measure::Numbered(thing);
    }
    let may_be_year = word.spelling.len() == 4 && ["19", "20"].iter().any(|start| word.spelling.starts_with(start));
    if may_be_year || word.spelling.contains(['/', '-']) { Measure::Unknown } else { Measure::Amount }
}
