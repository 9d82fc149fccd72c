//! Finds the period that a query names: "on 8 May 2023", "in June", "2023-05-08", "last week", "three days ago".

use chrono::{Datelike, NaiveDate};

use super::weights;
use crate::dates::{CalendarDate, Direction, Relative, is_weekday};

const DAY_MS: i64 = 86_400_000;
/// chrono's number for 1970-01-01.
const EPOCH_FROM_CE: i32 = 719_163;
/// A month with no year stands for that month in each of this many years, up to the present one.
const YEARS_BACK: i32 = 12;
const MAX_SPANS: usize = 32;
/// Without one of these before it, "May" or "2024" is as likely a name or a number.
const LEADS: [&str; 14] =
    ["in", "on", "of", "during", "since", "from", "by", "around", "until", "last", "this", "early", "mid", "late"];

/// Days since 1970, in UTC, held to some thousands of years so that sums of days cannot overflow.
pub fn day_of(time_ms: i64) -> i32 {
    time_ms.div_euclid(DAY_MS).clamp(-4_000_000, 4_000_000) as i32
}

/// The first and last day of a period.
type Span = (i32, i32);

#[derive(Default, Debug, PartialEq)]
pub(super) struct Period {
    pub spans: Vec<Span>,
}

impl Period {
    /// Reads folded words. A calendar date wins over a relative one, which may then be relative to that date.
    pub fn named_in(words: &[&str], now_ms: i64) -> Self {
        let Some(today) = NaiveDate::from_num_days_from_ce_opt(day_of(now_ms) + EPOCH_FROM_CE) else {
            return Self::default();
        };
        let (mut spans, mut at) = (Vec::new(), 0);
        while let Some(rest) = words.get(at..).filter(|rest| !rest.is_empty() && spans.len() < MAX_SPANS) {
            let led = words.get(at.wrapping_sub(1)).is_some_and(|word| LEADS.contains(word));
            let found = CalendarDate::at_start_of(rest, led);
            at += found.map_or(1, |(_, words_used)| words_used);
            if let Some((date, _)) = found {
                let years = date.year.map_or(today.year() - YEARS_BACK + 1..=today.year(), |year| year..=year);
                spans.extend(years.filter_map(|year| date.days_in(year)).map(span));
            }
        }
        if spans.is_empty() {
            spans.extend((0..words.len()).find_map(|at| relative_period(words.get(at..)?, today)).map(span));
        }
        Self { spans }
    }

    /// Whether the period is short enough for its turns to be relevant whatever they say.
    pub fn is_narrow(&self) -> bool {
        !self.spans.is_empty() && self.spans.iter().all(|(first, last)| last - first <= 31)
    }

    /// 1 for a day in the period, less for one soon after, else 0.
    pub fn nearness(&self, day: i32) -> f32 {
        let near = |&(first, last): &Span| match day.saturating_sub(last) {
            _ if day < first => 0.0,
            ..=0 => 1.0,
            1..=weights::DATE_SOON_DAYS => weights::DATE_SOON_AFTER,
            _ => 0.0,
        };
        self.spans.iter().map(near).fold(0.0, f32::max)
    }
}

fn span((first, last): (NaiveDate, NaiveDate)) -> Span {
    (first.num_days_from_ce() - EPOCH_FROM_CE, last.num_days_from_ce() - EPOCH_FROM_CE)
}

/// The past period that `words` start with. "Today" is none: a query that says so asks what holds now, not what was
/// said today.
fn relative_period(words: &[&str], today: NaiveDate) -> Option<(NaiveDate, NaiveDate)> {
    let phrase: &[&str] = match *words {
        ["yesterday", ..] => words.get(..1)?,
        ["this", "week" | "month", ..] | ["last", "night" | "week" | "weekend" | "month" | "year", ..] => {
            words.get(..2)?
        }
        ["last" | "on", name, ..] if is_weekday(name) => &["last", name],
        [_, _, "ago", ..] => words.get(..3)?,
        _ => return None,
    };
    Relative::read(phrase, today, Direction::Back)?.days(today)
}
