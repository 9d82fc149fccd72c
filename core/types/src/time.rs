//! Instants, dates known only to the month or year, and durations, with their text forms.

use std::{fmt, str::FromStr};

use chrono::{DateTime, Datelike, Months, NaiveDate, NaiveDateTime, SecondsFormat, Timelike};
use serde::{Deserialize, Serialize};

/// Milliseconds since 1970-01-01 UTC.
pub type Millis = i64;

pub const MINUTE: Millis = 60_000;
pub const HOUR: Millis = 60 * MINUTE;
pub const DAY: Millis = 24 * HOUR;
/// Before every time that can be written. Far enough from the ends of `i64` for sums not to overflow.
pub const DAWN: Millis = -(1 << 52);
/// After every time that can be written.
pub const NEVER: Millis = 1 << 52;
/// The years 1 to 9999, which the date types of both languages can hold.
pub const WRITABLE: std::ops::RangeInclusive<Millis> = -62_135_596_800_000..=253_402_300_799_999;

/// Gives a type that is text on the wire its serde and schema forms, from `FromStr` and `Display`.
macro_rules! text_form {
    ($type:ty, $name:literal, $schema:tt) => {
        impl Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        named_schema!($type, $name, $schema);
    };
}

/// An instant in a result: RFC 3339 in UTC, with milliseconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(pub Millis);

impl Timestamp {
    fn utc(self) -> DateTime<chrono::Utc> {
        DateTime::from_timestamp_millis(self.0.clamp(*WRITABLE.start(), *WRITABLE.end())).unwrap_or_default()
    }

    /// The day alone, such as `2026-03-18`.
    pub fn day(self) -> String {
        self.utc().date_naive().to_string()
    }

    /// The day and, unless it is midnight, the minute.
    pub fn minute(self) -> String {
        match (self.utc().hour(), self.utc().minute()) {
            (0, 0) => self.day(),
            (hour, minute) => format!("{} {hour:02}:{minute:02}", self.day()),
        }
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.utc().to_rfc3339_opts(SecondsFormat::Millis, true))
    }
}

impl FromStr for Timestamp {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse::<Time>().map(|time| Self(time.start))
    }
}

text_form!(Timestamp, "Timestamp", {"type": "string", "format": "date-time"});

/// How coarsely a date is known, when it is not an instant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Precision {
    Month,
    Year,
}

/// A time as a caller gives it: an instant, or a window of one month or one year.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Time {
    pub start: Millis,
    pub precision: Option<Precision>,
}

impl Time {
    pub fn exact(start: Millis) -> Self {
        Self { start, precision: None }
    }

    /// The end of the window. For an instant, the instant.
    pub fn end(self) -> Millis {
        let months = match self.precision {
            None => return self.start,
            Some(Precision::Month) => 1,
            Some(Precision::Year) => 12,
        };
        Timestamp(self.start).utc().checked_add_months(Months::new(months)).map_or(NEVER, |end| end.timestamp_millis())
    }

    /// The shortest form that a reader needs, such as `2026-06` or `2026-06-02`.
    pub fn brief(self) -> String {
        if self.precision.is_some() { self.to_string() } else { Timestamp(self.start).minute() }
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let utc = Timestamp(self.start).utc();
        match self.precision {
            None => Timestamp(self.start).fmt(f),
            Some(Precision::Month) => write!(f, "{:04}-{:02}", utc.year(), utc.month()),
            Some(Precision::Year) => write!(f, "{:04}", utc.year()),
        }
    }
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        parse_time(text.trim()).filter(|time| WRITABLE.contains(&time.start)).ok_or_else(|| {
            "not a real date or time in ISO 8601; write 2026-03-18, 2026-03-18T14:30:00Z, 2026-03 or 2026".to_owned()
        })
    }
}

fn parse_time(text: &str) -> Option<Time> {
    // chrono takes a year of any length, so it would read 01-02-03 as a day in the year 1.
    if text.len() > 64 || !text.get(..4)?.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let (day, precision) = match text.len() {
        4 => (format!("{text}-01-01"), Some(Precision::Year)),
        7 => (format!("{text}-01"), Some(Precision::Month)),
        _ => (text.to_owned(), None),
    };
    if let Ok(day) = NaiveDate::parse_from_str(&day, "%Y-%m-%d") {
        return Some(Time { start: day.and_hms_opt(0, 0, 0)?.and_utc().timestamp_millis(), precision });
    }
    let text = text.to_ascii_uppercase().replacen(' ', "T", 1);
    let instant = ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M"].into_iter().find_map(|form| {
        let offset = DateTime::parse_from_str(&text, &format!("{form}%#z")).map(|time| time.to_utc());
        offset.or_else(|_| NaiveDateTime::parse_from_str(&text, form).map(|time| time.and_utc())).ok()
    })?;
    Some(Time::exact(instant.timestamp_millis()))
}

text_form!(Time, "TimeInput", {
    "type": "string",
    "description": "ISO 8601, such as 2026-03-18 or 2026-03-18T14:30:00Z. Without an offset it is UTC."
});

/// When a claim was seen to hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Held {
    At(Time),
    Unknown,
}

impl fmt::Display for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::At(time) => time.fmt(f),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}

impl FromStr for Held {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "unknown" { Ok(Self::Unknown) } else { text.parse().map(Self::At) }
    }
}

text_form!(Held, "HeldAt", {"type": "string", "description": "A time in ISO 8601, or `unknown`."});

/// A length of time. `forever` is [`NEVER`] milliseconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duration(pub Millis);

impl Duration {
    pub const FOREVER: Self = Self(NEVER);
    const UNITS: [(&str, Millis); 6] =
        [("y", 365 * DAY), ("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", 1000), ("w", 7 * DAY)];
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::UNITS.into_iter().find(|(_, size)| self.0 % size == 0) {
            Some((unit, size)) if *self != Self::FOREVER => write!(f, "{}{unit}", self.0 / size),
            _ => f.write_str("forever"),
        }
    }
}

impl FromStr for Duration {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text == "forever" {
            return Ok(Self::FOREVER);
        }
        let length =
            |(unit, size): (&str, Millis)| size.checked_mul(text.strip_suffix(unit)?.parse::<u32>().ok()?.into());
        let length = Self::UNITS.into_iter().find_map(length);
        length.map(|millis| Self(millis.min(NEVER))).ok_or_else(|| {
            "not a duration; write a whole number and a unit, as in 90m, 12h, 7d, 2w, 1y, or forever".into()
        })
    }
}

text_form!(Duration, "Duration", {"type": "string", "description": "Such as 90m, 12h, 7d, 2w, 1y or forever."});

/// Whole days from `then` to `now`, never below zero.
pub fn age_days(then: Millis, now: Millis) -> u32 {
    u32::try_from(now.saturating_sub(then).max(0) / DAY).unwrap_or(u32::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_iso_forms() {
        for (text, expected) in [
            ("2026-03-18", "2026-03-18T00:00:00.000Z"),
            ("2026-03-18T14:30", "2026-03-18T14:30:00.000Z"),
            ("2026-03-18 14:30:05.123456", "2026-03-18T14:30:05.123Z"),
            ("2026-03-18t14:30:00z", "2026-03-18T14:30:00.000Z"),
            ("2026-03-18T01:00:00+02:00", "2026-03-17T23:00:00.000Z"),
            ("2026-03-18T01:00-0800", "2026-03-18T09:00:00.000Z"),
            ("2026-03", "2026-03"),
            ("1900", "1900"),
        ] {
            assert_eq!(text.parse::<Time>().unwrap().to_string(), expected);
        }
    }

    #[test]
    fn refuses_what_is_not_a_date() {
        for text in ["", "2026-02-30", "2026-13", "01-02-03", "03/04/2026", "0000", "20260", "yesterday", "二〇二六"]
        {
            assert!(text.parse::<Time>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_window_ends_where_the_next_begins() {
        assert_eq!("2026-12".parse::<Time>().unwrap().end(), "2027".parse::<Time>().unwrap().start);
    }

    #[test]
    fn durations_keep_their_length() {
        for (text, expected) in
            [("90m", "90m"), ("2w", "14d"), ("365d", "1y"), ("forever", "forever"), ("4000000000y", ""), ("1.5d", "")]
        {
            assert_eq!(text.parse::<Duration>().map(|length| length.to_string()).unwrap_or_default(), expected);
        }
    }
}
