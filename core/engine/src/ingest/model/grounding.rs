//! Checks that what a model wrote comes from the text that it was given.

use std::ops::Range;

use stillso_text::words::{Value, meaning};
use stillso_types::names::fold;

/// Words that start alike for this long are taken for forms of one word.
const STEM_CHARS: usize = 4;
/// From here on, Unicode's scripts are mostly written without spaces.
const UNSPACED: char = '\u{e00}';

/// Each word of the text, folded, with its place. In a script without spaces each character is a word.
fn words(text: &str) -> Vec<(String, Range<usize>)> {
    let mut places: Vec<Range<usize>> = Vec::new();
    let mut open = false;
    for (at, each) in text.char_indices() {
        let (end, spaced) = (at + each.len_utf8(), each < UNSPACED || ('\u{1e00}'..'\u{2000}').contains(&each));
        let in_word = each.is_alphanumeric() || unicode_normalization::char::is_combining_mark(each);
        match places.last_mut() {
            Some(word) if open && spaced && in_word => word.end = end,
            _ => places.extend(in_word.then_some(at..end)),
        }
        open = spaced && in_word;
    }
    places.into_iter().filter_map(|place| Some((fold(text.get(place.clone())?), place))).collect()
}

/// The part of `text` that `quote` repeats word for word, whatever its letter case and punctuation.
pub fn find<'a>(text: &'a str, quote: &str) -> Option<&'a str> {
    let (all, wanted) = (words(text), words(quote));
    let same = |run: &&[(String, Range<usize>)]| run.iter().zip(&wanted).all(|(one, other)| one.0 == other.0);
    let run = all.windows(wanted.len().max(1)).find(same).filter(|_| !wanted.is_empty())?;
    text.get(run.first()?.1.start..run.last()?.1.end)
}

/// Whether `said` has a form of any of the words of `text`. Short words count only if it has no others.
pub fn shares_a_word(text: &str, said: &str) -> bool {
    let stems = |text| words(text).into_iter().map(|(word, _)| word.chars().take(STEM_CHARS).collect::<String>());
    let (mut own, said): (Vec<String>, Vec<String>) = (stems(text).collect(), stems(said).collect());
    let is_long = |stem: &String| stem.len() >= STEM_CHARS || !stem.is_ascii();
    if own.iter().any(is_long) {
        own.retain(is_long);
    }
    own.iter().any(|stem| said.iter().any(|other| other == stem || (stem.len() > 2 && other.starts_with(stem))))
}

/// A name or a number in `text` that is not in `said`. A model may work out a date, so the parts of one do not count.
pub fn invention(text: &str, said: &str) -> Option<String> {
    let is_date = |word: &str| {
        let number = word.trim_end_matches(char::is_alphabetic).parse::<u32>();
        let name = fold(word);
        number.is_ok_and(|number| number <= 31 || (1900..2200).contains(&number))
            || matches!(meaning(&name).value, Some(Value::Month(_) | Value::Weekday(_)))
            || name == "may"
    };
    let known = words(said);
    // A model may write "Leeds University" for "Leeds Uni".
    let is_short_name = |(word, place): &&(String, Range<usize>)| {
        let has_capital = said.get(place.clone()).is_some_and(|spelt| spelt.starts_with(char::is_uppercase));
        has_capital && word.chars().count() == STEM_CHARS - 1 && !meaning(word).is_stop
    };
    let is_known = |word: &str| {
        let stem: String = word.chars().take(STEM_CHARS).collect();
        known.iter().any(|(other, _)| other.starts_with(&stem))
            || known.iter().filter(is_short_name).any(|(short, _)| word.starts_with(short))
    };
    // The first word has a capital whatever it is.
    let written = words(text).into_iter().skip(1).filter_map(|(word, place)| Some((word, text.get(place)?)));
    let mut names =
        written.filter(|(word, spelt)| spelt.starts_with(char::is_uppercase) && word != "user" && word != "i");
    let name = names.find(|(word, _)| !is_date(word) && !is_known(word)).map(|(_, spelt)| spelt.to_owned());
    let undated = text
        .split_whitespace()
        .filter(|chunk| !chunk.split(|it: char| !it.is_alphanumeric()).all(|part| part.is_empty() || is_date(part)));
    name.or_else(|| new_number(&Vec::from_iter(undated).join(" "), said))
}

/// A number in `text` that is not in `said`. One digit alone may have been spelt out there.
pub fn new_number(text: &str, said: &str) -> Option<String> {
    let numbers = |text: &str| -> Vec<String> {
        let runs = text.split(|each: char| !each.is_ascii_digit() && each != ',' && each != '.');
        let whole = runs.map(|run| run.replace([',', '.'], ""));
        whole.chain(text.split(|each: char| !each.is_ascii_digit()).map(str::to_owned)).collect()
    };
    let known = numbers(said);
    let is_known = |digits: &str| digits.len() < 2 || known.iter().any(|number| number == digits);
    let runs = text.split(|each: char| !each.is_ascii_digit() && each != ',' && each != '.');
    let mut fresh = runs.filter(|run| !is_known(&run.replace([',', '.'], "")) && !run.split([',', '.']).all(is_known));
    fresh.next().map(|run| run.trim_matches([',', '.']).to_owned())
}
