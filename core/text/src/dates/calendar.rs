//! Finds a day, a month or a year of the calendar among the words of a sentence.

use chrono::NaiveDate;

use super::names::{month_in_sentence, without_ordinal};
use super::relative::whole_months;

/// As much of a date as was said.
#[derive(Clone, Copy)]
pub struct CalendarDate {
    pub year: Option<i32>,
    month: Option<u32>,
    day: Option<u32>,
}

impl CalendarDate {
    /// The date at the start of some folded words, and how many of them it takes.
    ///
    /// "May" or "2024" alone is as likely a name or a number, so it counts only `after_preposition`.
    pub fn at_start_of(words: &[&str], after_preposition: bool) -> Option<(Self, usize)> {
        let word = |index: usize| words.get(index).copied().unwrap_or_default();
        let year = |index| word(index).parse().ok().filter(|year| (1900..2200).contains(year));
        let month = |index| month_in_sentence(word(index));
        let day = |index| without_ordinal(word(index)).parse().ok().filter(|day| (1..=31).contains(day));
        let numbered_month = |index| day(index).filter(|&month| month <= 12);
        let date = |year, month, day, words_used| Some((Self { year, month, day }, words_used));
        let perhaps_with_year =
            |month, day, index| date(year(index), month, day, index + usize::from(year(index).is_some()));

        if year(0).is_some() {
            return match (word(1), word(3)) {
                ("年", "月") => date(year(0), numbered_month(2), numbered_month(2).and(day(4)), 5),
                ("年", _) => date(year(0), None, None, 2),
                (digits, _) if digits.len() == 2 && numbered_month(1).is_some() => date(year(0), day(1), day(2), 3),
                _ if after_preposition => date(year(0), None, None, 1),
                _ => None,
            };
        }
        let second = if word(1) == "of" { 2 } else { 1 };
        if day(0).is_some() && month(second).is_some() {
            return perhaps_with_year(month(second), day(0), second + 1);
        }
        if month(0).is_some() && day(1).is_some() {
            return perhaps_with_year(month(0), day(1), 2);
        }
        if month(0).is_some() && (after_preposition || year(second).is_some()) {
            return perhaps_with_year(month(0), None, second);
        }
        None
    }

    /// Its first and last day, if it falls in this year.
    pub fn days_in(self, year: i32) -> Option<(NaiveDate, NaiveDate)> {
        match (self.month, self.day) {
            (month, Some(day)) => NaiveDate::from_ymd_opt(year, month.unwrap_or(1), day).map(|day| (day, day)),
            (Some(month), None) => whole_months(year, month, 1),
            (None, None) => whole_months(year, 1, 12),
        }
    }
}
