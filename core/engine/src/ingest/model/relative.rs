//! Reads "last week" or "in March" against the day on which it was said, and never more exactly than it was said.

use chrono::{DateTime, Datelike, NaiveDate, TimeDelta};
use serde_json::Value;
use stillso_text::dates::{Dates, Direction, Relative, Unit, count_named};
use stillso_types::names::fold;
use stillso_types::time::{Millis, Time};

use super::{grounding, output::text};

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
        ["in", many, _] if count_named(many).is_some() => true,
        _ => guess.filter(|guess| day(guess.start) != day(said_at)).map_or(ahead, |guess| guess.start > said_at),
    };
    match resolve(&words, day(said_at)?, ahead) {
        Some(date) => date.parse().ok(),
        // A model that is unsure repeats the message's date.
        None => guess.filter(|guess| day(guess.start) != day(said_at)),
    }
}

/// The date in ISO 8601, cut to a month or a year if the words give no more.
fn resolve(words: &[&str], today: NaiveDate, ahead: bool) -> Option<String> {
    let direction = if ahead { Direction::Ahead } else { Direction::Back };
    let Some(relative) = Relative::read(words, today, direction) else {
        return day_with_no_year(words, today, direction).map(|day| day.to_string());
    };
    let (first, _) = relative.days(today)?;
    let (date, length) = match relative.unit {
        Unit::Day => (first, "2026-03-18".len()),
        // A month that has begun would make a change that is still to come hold now.
        Unit::Week if relative.steps > 0 => (first, "2026-03-18".len()),
        // No time is known to the week, so it is the month of that week's Thursday.
        Unit::Week => (first.checked_add_signed(TimeDelta::try_days(3)?)?, "2026-03".len()),
        Unit::Weekend => return None,
        Unit::Month => (first, "2026-03".len()),
        Unit::Year => (first, "2026".len()),
    };
    date.to_string().get(..length).map(str::to_owned)
}

/// The nearest "16 March" in one direction, which may be today.
fn day_with_no_year(words: &[&str], today: NaiveDate, direction: Direction) -> Option<NaiveDate> {
    let [one, other] = words else { return None };
    let in_year = |year| Dates::default().read(&format!("{one} {other} {year}")).ok().flatten();
    let mut days = [0, direction as i32].into_iter().filter_map(|step| day(in_year(today.year() + step)?.start));
    days.find(|day| *day == today || (*day > today) == (direction == Direction::Ahead))
}
