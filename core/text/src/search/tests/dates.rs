//! The periods that queries name.

use chrono::NaiveDate;

use super::NOW_MS;
use crate::search::dates::Period;
use crate::words::{Cut, each_word};

/// The last span that `text` names, as text.
fn period(text: &str) -> Option<String> {
    let mut words = Vec::new();
    each_word(text, |word, cut| words.extend((cut != Cut::Letter).then(|| word.to_owned())));
    let period = Period::named_in(&words.iter().map(String::as_str).collect::<Vec<_>>(), NOW_MS);
    let date = |day: i32| NaiveDate::from_num_days_from_ce_opt(day + 719_163).unwrap();
    period.spans.last().map(|&(first, last)| format!("{} {}", date(first), date(last)))
}

#[test]
fn dates_are_read_however_they_are_spelt() {
    for text in ["on 8 May, 2023", "May 8th 2023", "the 8th of May 2023", "2023-05-08", "2023/05/08", "2023年5月8日"]
    {
        assert_eq!(period(text).as_deref(), Some("2023-05-08 2023-05-08"), "{text}");
    }
    for (text, expected) in [
        ("Feb 2024", "2024-02-01 2024-02-29"),
        ("in 2021", "2021-01-01 2021-12-31"),
        ("in January", "2026-01-01 2026-01-31"),
        ("yesterday", "2026-03-17 2026-03-17"),
        ("three days ago", "2026-03-15 2026-03-15"),
        ("last Wednesday", "2026-03-11 2026-03-11"),
        ("on Monday", "2026-03-16 2026-03-16"),
        ("last week", "2026-03-09 2026-03-15"),
        ("last weekend", "2026-03-14 2026-03-15"),
        ("last month", "2026-02-01 2026-02-28"),
        ("4 months ago", "2025-11-01 2025-11-30"),
        ("last year", "2025-01-01 2025-12-31"),
        ("last week, as said on 6 Nov 2023", "2023-11-06 2023-11-06"),
    ] {
        assert_eq!(period(text).as_deref(), Some(expected), "{text}");
    }
}

#[test]
fn names_numbers_and_impossible_days_are_no_period() {
    for text in ["may I ask April", "error 2024", "the rate today", "31 February 2023", "long long ago"] {
        assert_eq!(period(text), None, "{text}");
    }
}
