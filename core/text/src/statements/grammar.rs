//! The little grammar that is needed, which is English: a sentence's subject, its tense, and the numbers that are names.

use super::sentence::{Class, Word};
use crate::words::Sign;

/// The subject of "my X is Y" has at most this many words.
const SUBJECT_WORDS: usize = 7;

/// A number is a label after a word such as "ticket", and at the end of a subject: "Van 3 is in bay 4".
pub(super) fn find_labels(words: &mut [Word]) {
    for place in 0..words.len() {
        let before = place.checked_sub(1).and_then(|before| words.get(before));
        let follows_label = before.is_some_and(|word| word.signs.has(Sign::Label) && !word.ends_clause);
        let ends_subject = place <= 2 && words.get(place + 1).is_some_and(|next| next.signs.has(Sign::Copula));
        let Some(word) = words.get_mut(place) else { continue };
        let is_plain = word.spelling.chars().all(|letter| letter.is_alphanumeric() || letter == '-');
        if word.class == Class::Number && word.meaning.value.is_none() && is_plain && (follows_label || ends_subject) {
            word.class = Class::Label;
        }
    }
}

/// The word that names another person as the subject: "my *sister* moved", "*Omar* lives in Ghent".
pub(super) fn person_meant(words: &[Word], folded: &[String]) -> Option<usize> {
    for (place, (word, spelt)) in words.iter().zip(folded).enumerate().take(5) {
        if word.meaning.person.is_some() || (place == 0 && word.signs.has(Sign::Other)) {
            return Some(place);
        }
        if word.signs.has(Sign::Speaker) && spelt != "my" && spelt != "user" {
            return None;
        }
    }
    let ([first, second, ..], [name, verb, ..]) = (words, folded) else { return None };
    let is_name = first.spelling.starts_with(char::is_uppercase)
        && first.is_telling()
        && first.topics.is_empty()
        && !["ed", "ing", "ly", "s"].iter().any(|ending| name.len() > 5 && name.ends_with(ending));
    let is_verb = second.signs.has_any(&[Sign::Copula, Sign::Change, Sign::Ending, Sign::News])
        || verb.ends_with("ed")
        || verb.ends_with('s');
    // "Mattias is the reviewer" is about the role as much as about him.
    let gives_role = second.signs.has(Sign::Copula) && opens_role(words.get(2..).unwrap_or_default());
    (is_name && is_verb && second.class == Class::Ordinary && !gives_role).then_some(0)
}

pub(super) fn subject_length(words: &[Word]) -> usize {
    let length = words.iter().take(SUBJECT_WORDS + 1).position(|word| word.signs.has(Sign::Copula)).unwrap_or(0);
    let names_something = words.iter().take(length).any(Word::is_telling);
    if names_something { length } else { 0 }
}

/// Whether the words after "is" name a role: "the reviewer", "now our CEO".
pub(super) fn opens_role(words: &[Word]) -> bool {
    words.iter().find(|word| !word.only_tells_news()).is_some_and(|word| word.is_spelt(&["the", "our", "my"]))
}

/// The words that name a thing as the subject: "the *head office* moved".
pub(super) fn thing_meant(words: &[Word]) -> impl Iterator<Item = &Word> + Clone {
    let is_thing = words.first().is_some_and(|word| word.is_spelt(&["the", "our"]));
    let verbs = [Sign::Copula, Sign::Change, Sign::Ending, Sign::News, Sign::PastTense];
    words.iter().skip(1).take_while(move |word| is_thing && word.is_telling() && !word.signs.has_any(&verbs))
}

pub(super) fn opens_in_past_tense(words: &[Word], folded: &[String], about: Option<usize>) -> bool {
    let is_past = |place: usize| {
        let ends_in_ed =
            folded.get(place).is_some_and(|word| word.len() > 4 && word.ends_with("ed") && !word.ends_with("eed"));
        ends_in_ed || words.get(place).is_some_and(|word| word.signs.has(Sign::PastTense))
    };
    let is_present = |word: &Word| word.signs.has(Sign::Copula) && !word.signs.has(Sign::PastTense);
    let pronoun = words.iter().take(4).position(|word| word.is_spelt(&["i", "we", "user"]));
    let thing = thing_meant(words).count();
    // "Based in Ghent" and "Married to Ann" are of the present.
    let is_participle = words.get(1).is_some_and(|word| word.is_spelt(&["in", "to", "with", "on", "at", "by"]));
    let opens_so = match pronoun.or(about) {
        Some(subject) => is_past(subject + 1),
        None if thing > 0 => (2..=thing.min(2) + 1).any(is_past),
        None => is_past(0) && !is_participle,
    };
    opens_so && !words.iter().any(is_present)
}

/// "I'm married" reads as "I married", since the index drops these endings.
pub(super) fn has_contracted_verb(text: &str) -> bool {
    let mut endings = text.split_whitespace().filter_map(|word| word.rsplit_once(['\'', '’']));
    endings.any(|(_, ending)| ["m", "re", "s"].contains(&ending))
}
