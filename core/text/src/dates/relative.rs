//! Days, weeks, months and years that are counted from today.

use chrono::{Datelike, Months, NaiveDate, TimeDelta};

use super::names::{count_named, month_named, weekday_named};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Day,
    /// Monday to Sunday.
    Week,
    Weekend,
    Month,
    Year,
}

/// Where to look when the words do not say: a bare "Monday" is the last one, or the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Back = -1,
    Ahead = 1,
}

/// "Last week" is one week back, and "Monday", said on a Wednesday, is two days back or five ahead.
#[derive(Debug, Clone, Copy)]
pub struct Relative {
    /// Negative in the past.
    pub steps: i32,
    pub unit: Unit,
}

impl Relative {
    /// Reads a whole phrase of folded words.
    pub fn read(words: &[&str], today: NaiveDate, direction: Direction) -> Option<Self> {
        let counted = |steps, unit| Some(Self { steps, unit: unit_named(unit)? });
        match *words {
            ["yesterday"] | ["last", "night"] => counted(-1, "day"),
            ["tomorrow"] => counted(1, "day"),
            ["last", word] => counted(-1, word).or_else(|| Self::nearest(word, today, Direction::Back, true)),
            ["next", word] => counted(1, word).or_else(|| Self::nearest(word, today, Direction::Ahead, true)),
            ["this", word] => counted(0, word).or_else(|| Self::nearest(word, today, direction, false)),
            [count, unit, "ago"] => counted(-count_named(count)?, unit),
            ["for", count, unit] if direction == Direction::Back => counted(-count_named(count)?, unit),
            [count, unit] => counted(direction as i32 * count_named(count)?, unit),
            [name] => Self::nearest(name, today, direction, false),
            _ => None,
        }
    }

    /// The nearest weekday or month of this name in one direction.
    fn nearest(name: &str, today: NaiveDate, direction: Direction, skip_present: bool) -> Option<Self> {
        let (unit, cycle, wanted, present) = match weekday_named(name) {
            Some(weekday) => (Unit::Day, 7, weekday, today.weekday().num_days_from_monday()),
            None => (Unit::Month, 12, month_named(name)?, today.month()),
        };
        let sign = direction as i32;
        let distance = (sign * (wanted as i32 - present as i32)).rem_euclid(cycle);
        let distance = if distance == 0 && skip_present { cycle } else { distance };
        Some(Self { steps: sign * distance, unit })
    }

    /// Its first and last day.
    pub fn days(self, today: NaiveDate) -> Option<(NaiveDate, NaiveDate)> {
        let from_today = |days: i32| today.checked_add_signed(TimeDelta::try_days(days.into())?);
        let monday = 7 * self.steps - today.weekday().num_days_from_monday() as i32;
        match self.unit {
            Unit::Day => from_today(self.steps).map(|day| (day, day)),
            Unit::Week => from_today(monday).zip(from_today(monday + 6)),
            Unit::Weekend => from_today(monday + 5).zip(from_today(monday + 6)),
            Unit::Month => {
                let month = today.year() * 12 + today.month0() as i32 + self.steps;
                whole_months(month.div_euclid(12), month.rem_euclid(12) as u32 + 1, 1)
            }
            Unit::Year => whole_months(today.year() + self.steps, 1, 12),
        }
    }
}

fn unit_named(word: &str) -> Option<Unit> {
    match word.strip_suffix('s').unwrap_or(word) {
        "day" => Some(Unit::Day),
        "week" => Some(Unit::Week),
        "weekend" => Some(Unit::Weekend),
        "month" => Some(Unit::Month),
        "year" => Some(Unit::Year),
        _ => None,
    }
}

/// The first and last day of `count` months, from one on.
pub(super) fn whole_months(year: i32, month: u32, count: u32) -> Option<(NaiveDate, NaiveDate)> {
    let first = NaiveDate::from_ymd_opt(year, month, 1)?;
    Some((first, first.checked_add_months(Months::new(count))?.pred_opt()?))
}
