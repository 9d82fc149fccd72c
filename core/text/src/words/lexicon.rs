//! What the lists say of a single word, as it is spelt.

use std::borrow::Cow;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use super::signs;

static MEANINGS: LazyLock<FxHashMap<&str, Meaning>> = LazyLock::new(read_meanings);
static BASE_FORMS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(read_base_forms);

#[derive(Clone, Copy, Default)]
pub struct Meaning {
    /// It carries no topic: "the".
    pub is_stop: bool,
    /// It is so common that sharing it says little: "thing".
    pub is_light: bool,
    /// It places what is said in time: "yesterday".
    pub tells_time: bool,
    /// A sentence that holds it may tell of a change: "moved", "not", "Tuesday".
    pub hints_at_change: bool,
    pub value: Option<Value>,
    /// Equal for the words for one relative or acquaintance.
    pub person: Option<u16>,
    pub contrast: Option<Contrast>,
}

/// A value that is spelt as a word, in digits: "two" is `Number("2")`, and "Tues" is `Weekday("2")`.
#[derive(Clone, Copy)]
pub enum Value {
    Number(&'static str),
    Weekday(&'static str),
    Month(&'static str),
}

/// "Small" and "large" are different members of one group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Contrast {
    pub group: u16,
    pub member: u16,
}

pub fn meaning(word: &str) -> Meaning {
    MEANINGS.get(word).copied().unwrap_or_default()
}

pub fn is_stop_word(word: &str) -> bool {
    meaning(word).is_stop
}

/// The term under which a folded word is indexed.
pub fn stem(word: &str) -> Cow<'_, str> {
    if word.len() < 3 || !word.bytes().all(|b| b.is_ascii_lowercase()) {
        return Cow::Borrowed(word);
    }
    let base = BASE_FORMS.get(word).copied().unwrap_or(word);
    if may_have_suffix(base) { Stemmer::create(Algorithm::English).stem(base) } else { Cow::Borrowed(base) }
}

/// Every suffix that the Porter2 stemmer changes ends in one of these ways. Other words are spared its work.
fn may_have_suffix(word: &str) -> bool {
    matches!(
        word.as_bytes(),
        [.., b's' | b'e' | b'y']
            | [.., b'e', b'd']
            | [.., b'n', b'g' | b't']
            | [.., b'a' | b'u' | b'l', b'l']
            | [.., b'c' | b'g' | b'l' | b't', b'i']
            | [.., b'e' | b'o', b'r']
            | [.., b'o', b'n']
            | [.., b's', b'm']
            | [.., b'i', b'c']
    )
}

fn read_base_forms() -> FxHashMap<&'static str, &'static str> {
    let mut base_forms = FxHashMap::default();
    for (base, forms) in list!("irregular").lines().filter_map(|line| line.split_once(' ')) {
        base_forms.extend(forms.split(' ').map(|form| (form, base)));
    }
    base_forms
}

fn read_meanings() -> FxHashMap<&'static str, Meaning> {
    let mut all = FxHashMap::<&str, Meaning>::default();
    let mut set = |words: &'static str, change: &dyn Fn(&mut Meaning)| {
        for word in words.split([' ', '\n', '/']).filter(|word| !word.is_empty()) {
            change(all.entry(word).or_default());
        }
    };
    set(list!("stop-words"), &|meaning| meaning.is_stop = true);
    set(list!("light-words"), &|meaning| meaning.is_light = true);
    set(list!("time-words"), &|meaning| meaning.tells_time = true);
    for word in signs::words_of_change() {
        set(word, &|meaning| meaning.hints_at_change = true);
    }
    for (person, words) in (0..).zip(list!("people").lines()) {
        set(words, &|meaning| meaning.person = Some(person));
    }
    for (group, line) in (0..).zip(list!("contrasts").lines()) {
        for (member, words) in (0..).zip(line.split(' ')) {
            set(words, &|meaning| meaning.contrast = Some(Contrast { group, member }));
        }
    }
    for (name, words) in list!("values").lines().filter_map(|line| line.split_once(": ")) {
        let value = match name.split_once(' ') {
            Some(("number", digits)) => Value::Number(digits),
            Some(("weekday", digits)) => Value::Weekday(digits),
            Some(("month", digits)) => Value::Month(digits),
            _ => continue,
        };
        set(words, &|meaning| (meaning.value, meaning.hints_at_change) = (Some(value), true));
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_that_is_spared_the_stemmer_would_not_have_been_changed_by_it() {
        let stemmer = Stemmer::create(Algorithm::English);
        let letters = || 'a'..='z';
        let starts = ["", "y", "generat", "nationali", "activi", "analo", "relevan", "depend", "replacem", "hope"];
        for start in starts {
            for ending in letters().flat_map(|a| letters().flat_map(move |b| letters().map(move |c| [a, b, c]))) {
                let word: String = start.chars().chain(ending).collect();
                assert!(may_have_suffix(&word) || stemmer.stem(&word) == word, "{word}");
            }
        }
    }
}
