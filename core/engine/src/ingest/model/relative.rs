//! Reads "last week" or "in March" against the day on which it was said, and never more exactly than it was said.

use chrono::{DateTime, Datelike, Months, NaiveDate};
use serde_json::Value;

use super::{grounding, output::text};
use crate::ingest::table::dates::{Dates, month_named, weekday_named};
use crate::names::fold;
use crate::time::{Millis, Time};

const COUNTS: [&str; 12] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
/// These say no more than the message's own time does.
const PRESENT: [&str; 6] = ["now", "today", "currently", "recently", "lately", "just"];
const FILLERS: [&str; 11] = ["since", "in", "on", "from", "starting", "as", "of", "the", "about", "back", "effective"];

/// The day of a time, with its weekday, for a prompt.
pub fn day_of(time: Millis) -> String {
    day(time).map(|day| format!("{} {day}", day.weekday())).unwrap_or_default()
}

fn day(time: Millis) -> Option<NaiveDate> {
    DateTime::from_timestamp_millis(time).map(|time| time.date_naive())
}

/// The start that a model's item gives, if its words for it (`since`) are in `said`.
///
/// Models are poor at calendars, so the model's own `date` is used only for words that are not understood here.
/// `ahead` says whether a bare "Monday" or "March" is the next one or the last, where the model does not show which.
pub fn start(item: &Value, said: &str, said_at: Option<Millis>, ahead: bool) -> Option<Time> {
    let since = fold(grounding::find(said, &text(item, "since"))?);
    let mut words: Vec<&str> = since.split([' ', ',']).collect();
    words.retain(|word| !word.is_empty() && !FILLERS.contains(word));
    if words.iter().any(|word| PRESENT.contains(word)) {
        return None;
    }
    let guess = text(item, "date").parse::<Time>().ok();
    if let Ok(Some(absolute)) = Dates::default().read(&words.join(" ")) {
        return Some(absolute);
    }
    let said_at = said_at?;
    let ahead = match since.split(' ').collect::<Vec<_>>()[..] {
        ["since", ..] => false,
        ["in", many, _] if count(many).is_some() => true,
        _ => guess.filter(|guess| day(guess.start) != day(said_at)).map_or(ahead, |guess| guess.start > said_at),
    };
    match resolve(&words, day(said_at)?, ahead) {
        Some(date) => date.parse().ok(),
        // A model that is unsure repeats the message's date.
        None => guess.filter(|guess| day(guess.start) != day(said_at)),
    }
}

fn count(word: &str) -> Option<i32> {
    let spelt = || (1..).zip(COUNTS).find(|(_, name)| *name == word).map(|(count, _)| count);
    if matches!(word, "a" | "an") { Some(1) } else { word.parse::<u8>().ok().map(i32::from).or_else(spelt) }
}

/// The date in ISO 8601, cut to a month or a year if the words give no more.
fn resolve(words: &[&str], today: NaiveDate, ahead: bool) -> Option<String> {
    let forwards = if ahead { 1 } else { -1 };
    match *words {
        ["yesterday"] | ["last", "night"] => shifted(today, -1, "day"),
        ["tomorrow"] => shifted(today, 1, "day"),
        ["last", unit] => shifted(today, -1, unit).or_else(|| nearest(today, -1, unit, true)),
        ["next", unit] => shifted(today, 1, unit).or_else(|| nearest(today, 1, unit, true)),
        ["this", unit] => shifted(today, 0, unit).or_else(|| nearest(today, forwards, unit, false)),
        [many, unit, "ago"] => shifted(today, -count(many)?, unit),
        ["for", many, unit] if !ahead => shifted(today, -count(many)?, unit),
        [name] => nearest(today, forwards, name, false),
        [one, other] => count(one).and_then(|many| shifted(today, forwards * many, other)).or_else(|| {
            let in_year = |year| Dates::default().read(&format!("{one} {other} {year}")).ok().flatten();
            let mut days = [0, forwards].into_iter().filter_map(|step| day(in_year(today.year() + step)?.start));
            days.find(|day| *day == today || (*day > today) == ahead).map(|day| day.to_string())
        }),
        _ => None,
    }
}

fn shifted(today: NaiveDate, steps: i32, unit: &str) -> Option<String> {
    let days = |days: i32| NaiveDate::from_num_days_from_ce_opt(today.num_days_from_ce() + days);
    let months = |months: i32| match months {
        ..0 => today.checked_sub_months(Months::new(months.unsigned_abs())),
        _ => today.checked_add_months(Months::new(months.unsigned_abs())),
    };
    let (date, length) = match unit.trim_end_matches('s') {
        "day" => (days(steps)?, 10),
        // A month that has begun would make a change that is still to come hold now.
        "week" if steps > 0 => (days(7 * steps - today.weekday().num_days_from_monday() as i32)?, 10),
        // No time is known to the week, so it is the month of that week's Thursday.
        "week" => (days(7 * steps + 3 - today.weekday().num_days_from_monday() as i32)?, 7),
        "month" => (months(steps)?, 7),
        "year" => (months(12 * steps)?, 4),
        _ => return None,
    };
    date.to_string().get(..length).map(str::to_owned)
}

/// The nearest weekday or month of this name in one direction. `strictly` rules out the present one.
fn nearest(today: NaiveDate, direction: i32, name: &str, strictly: bool) -> Option<String> {
    let (unit, cycle, wanted, present) = match weekday_named(name) {
        Some(weekday) => ("day", 7, weekday, today.weekday().num_days_from_monday()),
        None => ("month", 12, month_named(name)?, today.month()),
    };
    let distance = (direction * (wanted as i32 - present as i32)).rem_euclid(cycle);
    shifted(today, direction * if distance == 0 && strictly { cycle } else { distance }, unit)
}
