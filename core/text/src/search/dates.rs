//! Finds the period that a query names: "on 8 May 2023", "in June", "2023-05-08", "last week", "three days ago".

use chrono::{Datelike, Months, NaiveDate};

use super::weights;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

const DAY_MS: i64 = 86_400_000;
/// chrono's number for 1970-01-01.
const EPOCH_FROM_CE: i32 = 719_163;
/// A month with no year stands for that month in each of this many years, up to the present one.
const YEARS_BACK: i32 = 12;
const MAX_SPANS: usize = 32;
/// Without one of these before it, "May" or "2024" is as likely a name or a number.
const LEADS: [&str; 14] =
    ["in", "on", "of", "during", "since", "from", "by", "around", "until", "last", "this", "early", "mid", "late"];
const COUNTS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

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
            let found = calendar_date(rest, led);
            at += found.map_or(1, |(_, words_used)| words_used);
            if let Some((date, _)) = found {
                let years = date.year.map_or(today.year() - YEARS_BACK + 1..=today.year(), |year| year..=year);
                spans.extend(years.filter_map(|year| date.span_in(year)));
            }
        }
        if spans.is_empty() {
            spans.extend((0..words.len()).find_map(|at| relative_date(words.get(at..)?, today)));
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

#[derive(Clone, Copy)]
struct CalendarDate {
    year: Option<i32>,
    month: Option<u32>,
    day: Option<u32>,
}

impl CalendarDate {
    fn span_in(self, year: i32) -> Option<Span> {
        let first = NaiveDate::from_ymd_opt(year, self.month.unwrap_or(1), self.day.unwrap_or(1))?;
        match (self.month, self.day) {
            (_, Some(_)) => Some((number(first), number(first))),
            (Some(_), None) => months_from(first, 1),
            (None, None) => months_from(first, 12),
        }
    }
}

fn number(date: NaiveDate) -> i32 {
    date.num_days_from_ce() - EPOCH_FROM_CE
}

fn months_from(first: NaiveDate, months: u32) -> Option<Span> {
    Some((number(first), number(first.checked_add_months(Months::new(months))?) - 1))
}

/// The date at the start of `words`, and how many words it takes.
fn calendar_date(words: &[&str], led: bool) -> Option<(CalendarDate, usize)> {
    let word = |at: usize| words.get(at).copied().unwrap_or_default();
    let year = |at| word(at).parse().ok().filter(|year| (1900..2200).contains(year));
    let day = |at| {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word(at).strip_suffix(end)).unwrap_or(word(at));
        digits.parse().ok().filter(|day| (1..=31).contains(day))
    };
    let month = |at| {
        let short = word(at).len() == 3 || word(at) == "sept";
        let found = MONTHS.iter().position(|name| *name == word(at) || short && name.starts_with(word(at)));
        found.map(|index| index as u32 + 1)
    };
    let date = |year, month, day, words_used| Some((CalendarDate { year, month, day }, words_used));
    let with_year = |month, day, at| date(year(at), month, day, at + usize::from(year(at).is_some()));

    if year(0).is_some() {
        let numbered_month = |at| day(at).filter(|&month| month <= 12);
        return match (word(1), word(3)) {
            ("年", "月") => date(year(0), numbered_month(2), numbered_month(2).and(day(4)), 5),
            ("年", _) => date(year(0), None, None, 2),
            (digits, _) if digits.len() == 2 && numbered_month(1).is_some() => date(year(0), day(1), day(2), 3),
            _ => date(year(0), None, None, 1).filter(|_| led),
        };
    }
    let month_at = if word(1) == "of" { 2 } else { 1 };
    if day(0).is_some() && month(month_at).is_some() {
        return with_year(month(month_at), day(0), month_at + 1);
    }
    month(0)?;
    match day(1) {
        Some(_) => with_year(month(0), day(1), 2),
        None => with_year(month(0), None, month_at).filter(|(date, _)| led || date.year.is_some()),
    }
}

/// "Today" is not among these: a query that says so asks what holds now, not what was said today.
fn relative_date(words: &[&str], today: NaiveDate) -> Option<Span> {
    let (back, unit): (u32, &str) = match words {
        ["yesterday", ..] | ["last", "night", ..] => (1, "day"),
        ["this", unit @ ("week" | "month"), ..] => (0, unit),
        ["last", unit @ ("week" | "weekend" | "month" | "year"), ..] => (1, unit),
        ["last" | "on", name, ..] if WEEKDAYS.contains(name) => {
            let weekday = WEEKDAYS.iter().position(|day| day == name)? as u32;
            ((today.weekday().num_days_from_monday() + 6 - weekday) % 7 + 1, "day")
        }
        [count, unit, "ago", ..] => {
            let spelt = COUNTS.iter().position(|name| name == count).map(|index| index as u16 + 1);
            let count = spelt.or((*count == "a").then_some(1)).or(count.parse().ok())?;
            (count.into(), unit.strip_suffix('s').unwrap_or(unit))
        }
        _ => return None,
    };
    let monday = number(today) - (today.weekday().num_days_from_monday() + 7 * back) as i32;
    match unit {
        "day" => Some((number(today) - back as i32, number(today) - back as i32)),
        "week" => Some((monday, monday + 6)),
        "weekend" => Some((monday + 5, monday + 6)),
        "month" => months_from(today.with_day(1)?.checked_sub_months(Months::new(back))?, 1),
        "year" => months_from(NaiveDate::from_ymd_opt(today.year() - back as i32, 1, 1)?, 12),
        _ => None,
    }
}
