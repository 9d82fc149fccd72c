//! How long a statement is likely to stay true, judged by its words.

use super::sentence::{Sentence, Statement};
use crate::words::{Sign, hints_at_lifetime};

/// A longer text says too many things to have one lifetime.
const SENTENCES: usize = 4;
const BYTES: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// "My birthday is 4 May", or something that is over: "Version 1.0 shipped in 2022".
    Lasting,
    /// "I have a cold today".
    Passing,
    Ordinary,
}

pub fn lifetime(text: &str) -> Lifetime {
    if !may_have_own_lifetime(text) {
        return Lifetime::Ordinary;
    }
    let statement = Statement::read(text);
    let mut told = statement.sentences.iter().filter(|sentence| !sentence.asks);
    if statement.sentences.len() > SENTENCES {
        Lifetime::Ordinary
    } else if told.clone().any(lasts) {
        Lifetime::Lasting
    } else if told.next().is_some_and(passes) && told.all(passes) {
        Lifetime::Passing
    } else {
        Lifetime::Ordinary
    }
}

/// A quick look, since every plain fact is asked about as it is written.
fn may_have_own_lifetime(text: &str) -> bool {
    let mut words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    text.len() <= BYTES && words.any(|word| is_year(word) || hints_at_lifetime(word))
}

fn lasts(sentence: &Sentence) -> bool {
    let signs = sentence.signs;
    let is_history = signs.has(Sign::Past)
        || (sentence.words.iter().any(|word| is_year(&word.spelling)) && is_in_past_tense(sentence));
    let lasting = [Sign::Lasting, Sign::Unchanging];
    // "Always will" is no plan.
    let is_plan = sentence.words.iter().any(|word| word.signs.has(Sign::Future) && !word.signs.has_any(&lasting));
    let is_lasting = signs.has_any(&lasting) && !signs.has(Sign::Errand) && !is_plan && !names_a_role(sentence);
    is_lasting || (is_history && !signs.has_any(&[Sign::Change, Sign::Future, Sign::Wish]))
}

/// "My manager's name is Tom" lasts only as long as Tom is the manager.
fn names_a_role(sentence: &Sentence) -> bool {
    let person = sentence.about.and_then(|place| sentence.words.get(place));
    person.is_some_and(|word| word.topics.iter().any(|topic| topic.has_one_value()))
        && sentence.words.iter().any(|word| word.spelling == "name")
}

fn passes(sentence: &Sentence) -> bool {
    let lasting_news = [Sign::Change, Sign::Ending, Sign::News, Sign::Future, Sign::Wish];
    sentence.signs.has(Sign::Brief) && !sentence.signs.has_any(&lasting_news)
}

fn is_year(word: &str) -> bool {
    word.len() == 4 && word.parse().is_ok_and(|year: u16| (1800..2200).contains(&year))
}

/// "Shipped in 2022" is, and "has lived here since 2022" is not.
fn is_in_past_tense(sentence: &Sentence) -> bool {
    let spelt = |wanted: &[&str]| sentence.words.iter().any(|word| word.is_spelt(wanted));
    let has_past_verb = sentence.signs.has(Sign::PastTense)
        || sentence.words.iter().any(|word| word.spelling.len() > 4 && word.spelling.ends_with("ed"));
    has_past_verb && !spelt(&["since", "is", "are", "am", "has", "have", "until"])
}
