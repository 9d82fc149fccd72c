//! Words for people: the small pieces that messages and diffs are made of.

use stillso_space::log::Keyed;
use stillso_space::space::StoredRecord;
use stillso_types::api::{Conditions, Scalar};

/// A sentence quotes at most this many characters of a text.
const EXCERPT_CHARS: usize = 240;

/// The start of a text, on one line.
pub(crate) fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(EXCERPT_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect();
    let cut = text.chars().nth(EXCERPT_CHARS).is_some();
    format!("{}{}", start.trim(), if cut { "…" } else { "" })
}

pub(crate) fn quoted(text: &str) -> String {
    format!("“{}”", excerpt(text))
}

pub(crate) fn value(value: &Scalar) -> String {
    match value {
        Scalar::Text(text) => quoted(text),
        other => other.to_string(),
    }
}

/// Such as "the write path of payments".
pub(crate) fn key(subject: &str, attribute: &str) -> String {
    format!("the {} of {}", excerpt(&attribute.replace('_', " ")), excerpt(subject))
}

/// A record as the object of a sentence.
pub(crate) fn claim(record: StoredRecord) -> String {
    match record.key() {
        Some(Keyed { subject, attribute, value: own }) => format!("{} as {}", value(own), key(subject, attribute)),
        None => quoted(&record.text()),
    }
}

/// Such as " where env is prod", or nothing.
pub(crate) fn conditions(when: Option<&Conditions>) -> String {
    let each = when.into_iter().flatten().map(|(name, values)| {
        let values: Vec<String> = values.as_slice().iter().map(Scalar::to_string).collect();
        format!("{name} is {}", values.join(" or "))
    });
    let all = each.collect::<Vec<_>>().join(" and ");
    if all.is_empty() { all } else { format!(" where {}", excerpt(&all)) }
}

pub(crate) fn any_of(actors: &[&str], otherwise: &str) -> String {
    if actors.is_empty() { otherwise.to_owned() } else { actors.join(" or ") }
}

/// Such as "1 record" or "3 records".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The most ids that an answer lists for one purpose.
pub(crate) const LISTED_IDS: usize = 100;

/// The end of a list, as much as an answer holds.
pub(crate) fn latest<T>(all: &[T]) -> &[T] {
    all.get(all.len().saturating_sub(LISTED_IDS)..).unwrap_or(all)
}
