//! Reads a cell as a number, a boolean or text, whichever decimal mark its sheet uses.

use serde_json::Value;
use stillso_types::api::DecimalMark;
use stillso_types::api::Scalar;
use stillso_types::error::{Error, Result};

/// A double holds no more digits exactly, so a longer number is an identifier.
const MOST_DIGITS: usize = 15;

/// The number that the cell spells with this decimal mark. `007` and `+49 30 1234` are not numbers.
fn number(cell: &str, mark: DecimalMark) -> Option<f64> {
    let (point, comma) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (sign, size) = cell.strip_prefix(['-', '−']).map_or(("", cell), |size| ("-", size));
    let (size, exponent) = match size.split_once(['E', 'e']) {
        Some((size, exponent)) if exponent.starts_with(['+', '-']) => (size, exponent),
        _ => (size, "0"),
    };
    let (whole, fraction) = size.split_once(point).unwrap_or((size, "0"));
    let groups: Vec<&str> = whole.split([comma, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let (lead, thousands) = groups.split_first()?;
    // Four groups with points are an IP address, and three with spaces and no fraction a telephone number.
    let most_groups = if whole.contains(' ') && !size.contains(point) {
        2
    } else if whole.contains('.') {
        3
    } else {
        5
    };
    let grouped = lead.len() <= 3 && groups.len() <= most_groups && thousands.iter().all(|group| group.len() == 3);
    let whole = groups.concat();
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let plain = digits(&whole) && digits(fraction) && !lead.is_empty() && whole.len() <= MOST_DIGITS;
    let padded = whole.len() > 1 && whole.starts_with('0');
    let parsed = format!("{sign}{whole}.{fraction}e{exponent}").parse().ok();
    parsed.filter(|number: &f64| number.is_finite() && plain && !padded && (thousands.is_empty() || grouped))
}

/// The decimal mark that these cells show, if those that can be read in only one way agree.
pub fn mark_shown<'a>(cells: impl Iterator<Item = &'a str>) -> Option<DecimalMark> {
    let mut shown =
        cells.filter_map(|cell| match (number(cell, DecimalMark::Point), number(cell, DecimalMark::Comma)) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        });
    shown.next().filter(|first| shown.all(|mark| mark == *first))
}

pub fn boolean(cell: &str) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "true" | "wahr" | "vrai" => Some(true),
        "false" | "falsch" | "faux" => Some(false),
        _ => None,
    }
}

/// The number in a cell, if it has one. Without a `mark`, one that can be read in two ways is refused.
pub fn read(cell: &str, mark: Option<DecimalMark>) -> Result<Option<f64>> {
    match (number(cell, DecimalMark::Point), number(cell, DecimalMark::Comma), mark) {
        (Some(point), Some(comma), None) if point != comma => {
            Err(Error::invalid("", format!("`{cell}` could be {point} or {comma}"))
                .help("say which decimal mark the table uses: set `decimal` (--decimal) to point or comma"))
        }
        (point, comma, Some(DecimalMark::Comma)) => Ok(comma.or(point)),
        (point, comma, _) => Ok(point.or(comma)),
    }
}

/// Text that a model gave as a value, as the number or boolean that it plainly is.
pub fn typed(text: &str) -> Result<Scalar> {
    let number = text.parse::<f64>().ok().filter(|number| number.to_string() == text && text.len() <= MOST_DIGITS);
    let value = text.parse::<bool>().ok().map(Value::from).or(number.map(Value::from)).filter(|value| !value.is_null());
    value.unwrap_or_else(|| text.into()).try_into().map_err(|complaint: &str| Error::invalid("value", complaint))
}
