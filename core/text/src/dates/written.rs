//! Reads a date as a spreadsheet or a person spells it, and refuses one that can be read in two ways.

use stillso_types::api::DateOrder;
use stillso_types::error::{Error, Result};
use stillso_types::time::Time;

use super::names::{month_named, weekday_named, without_ordinal};

/// As in POSIX, a year of two digits from here on is in the 1900s.
const CENTURY_PIVOT: u32 = 69;
const LONGEST_BYTES: usize = 64;

#[derive(Clone, Copy)]
enum Part {
    Year(u32),
    Month(u32),
    /// One or two digits.
    Small(u32),
}

/// The parts of the date, and the time of day after it.
fn split(cell: &str) -> Option<(Vec<Part>, String)> {
    let cell = Some(cell).filter(|cell| cell.len() <= LONGEST_BYTES)?.to_lowercase();
    let clock = cell.split_once(':').map(|(before, _)| before.trim_end_matches(|each: char| each.is_ascii_digit()));
    let (date, clock) = cell.split_at_checked(clock.map_or(cell.len(), str::len))?;
    let words = date.split([' ', '\u{a0}', '.', '/', '-', ',', '年', '月', '日']);
    let part = |word: &str| {
        // A `T` parts the day from the time in ISO 8601.
        let digits = without_ordinal(word).trim_end_matches('t');
        match (digits.len(), digits.parse().ok().filter(|_| !digits.starts_with('+'))) {
            (4, Some(year)) => Some(Part::Year(year)),
            (1 | 2, Some(number)) => Some(Part::Small(number)),
            _ => month_named(word).map(Part::Month),
        }
    };
    let parts = words.filter(|word| !matches!(*word, "" | "of" | "at") && weekday_named(word).is_none()).map(part);
    Some((parts.collect::<Option<_>>()?, time_of_day(clock)?))
}

/// `2:30 pm` as `T14:30`.
fn time_of_day(clock: &str) -> Option<String> {
    let Some((hour, rest)) = clock.split_once(':') else { return Some(String::new()) };
    let (hour, rest) = (hour.parse::<u32>().ok()?, rest.split_whitespace().collect::<String>());
    let (hour, rest) = match (rest.strip_suffix("am"), rest.strip_suffix("pm")) {
        (Some(rest), _) => (hour % 12, rest),
        (_, Some(rest)) => (hour % 12 + 12, rest),
        _ => (hour, rest.trim_end_matches("utc").trim_end_matches("gmt")),
    };
    Some(format!("T{hour:02}:{rest}"))
}

/// The order that these cells show, if those that can be read in only one way agree.
pub fn order_shown<'a>(cells: impl Iterator<Item = &'a str>) -> Option<DateOrder> {
    let mut shown = cells.filter_map(|cell| match split(cell)?.0[..] {
        [Part::Small(13..=31), Part::Small(..=12), Part::Year(_)] => Some(DateOrder::Dmy),
        [Part::Small(..=12), Part::Small(13..=31), Part::Year(_)] => Some(DateOrder::Mdy),
        _ => None,
    });
    shown.next().filter(|first| shown.all(|order| order == *first))
}

/// How one sheet's dates are read.
#[derive(Clone, Copy, Default)]
pub struct Dates {
    /// What the caller said.
    pub given: Option<DateOrder>,
    /// What the sheet's other dates show.
    pub shown: Option<DateOrder>,
}

impl Dates {
    /// Whether the cell is a whole day with a year of four digits, and so cannot be anything but a date.
    pub fn is_day(cell: &str) -> bool {
        let is_year = |part: &Part| matches!(part, Part::Year(1900..2200));
        split(cell).is_some_and(|(parts, clock)| parts.len() == 3 && parts.iter().any(is_year) && clock.is_empty())
    }

    /// `None` if it is not a real date.
    pub fn read(self, cell: &str) -> Result<Option<Time>> {
        use Part::{Month, Small, Year};
        if let Ok(time) = cell.parse() {
            return Ok(Some(time));
        }
        let compact = cell.parse::<u32>().ok().filter(|_| cell.len() == 8);
        let compact =
            compact.map(|all| (vec![Year(all / 10_000), Small(all / 100 % 100), Small(all % 100)], "".into()));
        let Some((mut parts, clock)) = compact.or_else(|| split(cell)) else { return Ok(None) };
        if let [Small(_) | Month(_), Small(_) | Month(_), last @ Small(_)] = &mut parts[..] {
            let (Some(_), Small(year)) = (self.given, *last) else {
                return Err(unsettled(format!("`{cell}` has no year of four digits, so its order is unclear")));
            };
            *last = Year(year + if year < CENTURY_PIVOT { 2000 } else { 1900 });
        }
        let (year, month, day) = match parts[..] {
            [Year(year), Small(month) | Month(month)] | [Small(month) | Month(month), Year(year)] => {
                return Ok(format!("{year:04}-{month:02}{clock}").parse().ok());
            }
            [Year(year), Small(month) | Month(month), Small(day)]
            | [Small(day), Month(month), Year(year)]
            | [Month(month), Small(day), Year(year)] => (year, month, day),
            [Small(one), Small(two), Year(year)] => match self.order(cell, one, two)? {
                DateOrder::Dmy => (year, two, one),
                DateOrder::Mdy => (year, one, two),
            },
            _ => return Ok(None),
        };
        Ok(format!("{year:04}-{month:02}-{day:02}{clock}").parse().ok())
    }

    fn order(self, cell: &str, one: u32, two: u32) -> Result<DateOrder> {
        // Whoever writes points between the parts puts the day first.
        let dotted = cell.split(':').next().is_some_and(|date| date.contains('.'));
        let own = match (one, two) {
            (_, 13..) => Some(DateOrder::Mdy),
            _ => (one > 12 || one == two).then_some(DateOrder::Dmy),
        };
        let order = self.given.or(own).or(self.shown).or(dotted.then_some(DateOrder::Dmy));
        order.ok_or_else(|| unsettled(format!("`{cell}` could have the day or the month first")))
    }
}

fn unsettled(message: String) -> Error {
    Error::invalid("", message).help("set `date_order` (--date-order) to dmy or mdy, or write it like 2026-03-18")
}
