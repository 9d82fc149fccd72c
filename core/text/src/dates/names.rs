//! The names of months, weekdays and small numbers.

/// Each month in English, and then in German.
const MONTHS: [&str; 12] = [
    "january januar",
    "february februar",
    "march märz mrz",
    "april",
    "may mai",
    "june juni",
    "july juli",
    "august",
    "september",
    "october oktober",
    "november",
    "december dezember",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const COUNTS: [&str; 12] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

/// The month, from 1, of a word that is known to be part of a date. Three letters or more of any name will do.
pub(super) fn month_named(word: &str) -> Option<u32> {
    let is_named = |names: &str| word.len() >= 3 && names.split(' ').any(|name| name.starts_with(word));
    (1..).zip(MONTHS).find(|&(_, names)| is_named(names)).map(|(number, _)| number)
}

/// The month of a word in a sentence, where "Marc" and "Mai" are more likely people. It takes only an English name,
/// whole or in its usual short form.
pub(super) fn month_in_sentence(word: &str) -> Option<u32> {
    let number = month_named(word)?;
    let english = MONTHS.get(number as usize - 1)?.split(' ').next()?;
    let is_short = (word.len() == 3 || word == "sept") && english.starts_with(word);
    (word == english || is_short).then_some(number)
}

/// The weekday's distance from Monday. Three letters or more will do.
pub(super) fn weekday_named(word: &str) -> Option<u32> {
    (0..).zip(WEEKDAYS).find(|(_, name)| word.len() >= 3 && name.starts_with(word)).map(|(number, _)| number)
}

/// Whether a word is the whole name of a weekday.
pub fn is_weekday(word: &str) -> bool {
    WEEKDAYS.contains(&word)
}

/// "3", "three" or "a".
pub fn count_named(word: &str) -> Option<i32> {
    if matches!(word, "a" | "an") {
        return Some(1);
    }
    let spelt = (1..).zip(COUNTS).find(|&(_, name)| name == word).map(|(count, _)| count);
    spelt.or_else(|| word.parse::<u16>().ok().map(i32::from))
}

/// "18th" as "18".
pub(super) fn without_ordinal(word: &str) -> &str {
    ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word)
}
