//! Rule tables: from the cells of a CSV file to the arguments of `remember`, and back.

mod columns;
mod export;
mod formula;
pub(super) mod numbers;
mod sheet;

pub use export::export_csv;
use serde_json::{Map, Value};
use stillso_text::dates::{self, Dates};
use stillso_types::api::{DecimalMark, Import};
use stillso_types::error::{Error, Result};
use stillso_types::time::Timestamp;

use self::columns::{Column, Mapping};
use self::sheet::{Row, Sheet};
use super::import::{Found, InputLocation};

const TIMES: [&str; 4] = ["valid_from", "valid_to", "held_at", "stated_at"];
/// What people type for a date or a duration that they do not have.
const BLANKS: [&str; 8] = ["-", "–", "—", "n/a", "na", "none", "null", "unknown"];
/// What a spreadsheet saves in place of a formula's result.
const FAILURES: [&str; 9] = ["#REF!", "#N/A", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#ERROR!", "#NV", "#WERT!"];

/// Reads a table's rows into `found`, and returns the name that its `source` column gives it, if that has just one.
pub fn read(text: &str, args: &Import, found: &mut Found) -> Result<Option<String>> {
    let sheet = Sheet::read(text, &Mapping::new(args.columns.as_ref())?)?;
    if sheet.rows.is_empty() {
        return Err(Error::invalid("", "the table has a header and no rows")
            .help("to end all of a table's rules, call `sync` with no records"));
    }
    let cells = || sheet.rows.iter().flat_map(|row| sheet.cells(row));
    let column = |wanted: &'static [&str]| {
        cells()
            .filter(move |(column, _)| column.field.is_some_and(|field| wanted.contains(&field)))
            .map(|(_, cell)| cell)
    };
    let values = sheet.rows.iter().filter(|row| !is_version(&sheet, row)).filter_map(|row| sheet.cell(row, "value"));
    let mut sources = sheet.rows.iter().map(|row| sheet.cell(row, "source"));
    let name = sources.next().flatten().filter(|first| sources.all(|source| source == Some(first)));
    let reader = Reader {
        sheet: &sheet,
        dates: Dates { given: args.date_order, shown: dates::order_shown(column(&TIMES).chain(values.clone())) },
        mark: args.decimal.or_else(|| numbers::mark_shown(values.chain(column(&["confidence"])))),
        named_by_source: name.is_some() && args.source.as_deref().is_none_or(|source| Some(source) == name),
    };
    for row in &sheet.rows {
        found.add(InputLocation::Line(row.line), reader.record(row)?)?;
    }
    let own = sheet.columns.iter().filter(|column| reader.is_own(column));
    let used = own.filter(|column| cells().any(|(each, _)| each.title == column.title));
    found.notes.extend(used.map(|column| format!("The column `{}` is kept in each row's metadata.", column.title)));
    Ok(name.map(formula::unguard))
}

/// Version 3.10 is not 3.1, and version 1.2.2026 is no date.
fn is_version(sheet: &Sheet, row: &Row) -> bool {
    let dotted = sheet.cell(row, "value").is_some_and(|value| value.contains('.'));
    dotted && sheet.cell(row, "attribute").is_some_and(names_a_version)
}

fn names_a_version(attribute: &str) -> bool {
    attribute.to_lowercase().split([' ', '_', '-']).any(|word| word == "version")
}

struct Reader<'a> {
    sheet: &'a Sheet,
    dates: Dates,
    mark: Option<DecimalMark>,
    /// The `source` column holds nothing but the table's name.
    named_by_source: bool,
}

impl Reader<'_> {
    /// A rule is known by its table's name and its key, so a row's own source or id is only kept beside it.
    fn is_own(&self, column: &Column) -> bool {
        matches!(column.field, None | Some("id")) || (column.field == Some("source") && !self.named_by_source)
    }

    fn record(&self, row: &Row) -> Result<Value> {
        let (mut record, mut own) = (Map::new(), Map::new());
        for (column, cell) in self.sheet.cells(row) {
            match column.field {
                _ if self.is_own(column) => _ = own.insert(column.title.clone(), formula::unguard(cell).into()),
                None | Some("source") => {}
                Some(field) => {
                    let value = self.field(row, field, cell);
                    let own_title =
                        self.sheet.cell(row, "attribute").filter(|_| self.sheet.was_wide && field == "value");
                    let place = || format!("line {}, column {}", row.line, own_title.unwrap_or(&column.title));
                    record.insert(field.to_owned(), value.map_err(|error| error.at(&place()))?);
                }
            }
        }
        if !own.is_empty() {
            match record.remove("metadata") {
                Some(Value::Object(given)) => own.extend(given),
                other => own.extend(other.map(|given| ("metadata".to_owned(), given))),
            }
            record.insert("metadata".to_owned(), own.into());
        }
        Ok(record.into())
    }

    fn field(&self, row: &Row, field: &str, cell: &str) -> Result<Value> {
        let lower = cell.to_lowercase();
        let blank = BLANKS.contains(&lower.as_str());
        Ok(match field {
            "value" if FAILURES.contains(&cell) => {
                return Err(Error::invalid("", format!("`{cell}` is a spreadsheet's error"))
                    .help("mend the formula, or put an apostrophe in front to mean this text"));
            }
            "value" if is_version(self.sheet, row) && !cell.starts_with('\'') => formula::unguard(cell).into(),
            "value" => self.value(cell)?,
            "held_at" if lower == "unknown" => lower.into(),
            "fresh_for" | "keep_for" | "many" | "temporary" | "sensitive" | "when" if blank => Value::Null,
            "fresh_for" | "keep_for" => duration(&lower).into(),
            "kind" => lower.into(),
            "many" | "temporary" | "sensitive" => flag(&lower)?.into(),
            "confidence" => numbers::read(cell, self.mark)?.map_or_else(|| cell.into(), Value::from),
            "when" => conditions(&formula::unguard(cell))?,
            "metadata" => serde_json::from_str(&formula::unguard(cell)).unwrap_or_else(|_| cell.into()),
            _ if !TIMES.contains(&field) => formula::unguard(cell).into(),
            _ if blank => Value::Null,
            _ => self.dates.read(cell)?.ok_or_else(|| not_a_date(cell))?.to_string().into(),
        })
    }

    fn value(&self, cell: &str) -> Result<Value> {
        // As in a spreadsheet, an apostrophe in front says that what follows is text.
        if let Some(text) = cell.strip_prefix('\'').filter(|text| looks_typed(text)) {
            return Ok(text.into());
        }
        // Between commas, a lone point is a decimal point unless other numbers say otherwise.
        let usual = (self.sheet.separator == b',' && !cell.contains(',')).then_some(DecimalMark::Point);
        if let Some(number) = numbers::read(cell, self.mark.or(usual))? {
            return Ok(number.into());
        }
        let day = if Dates::is_day(cell) { self.dates.read(cell)? } else { None };
        let text = || day.map_or_else(|| formula::unguard(cell), |day| Timestamp(day.start).day()).into();
        Ok(numbers::boolean(cell).map_or_else(text, Value::from))
    }
}

/// Whether a value with this text, after any apostrophes, would be read as something else.
fn looks_typed(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    numbers::read(text, None) != Ok(None)
        || numbers::boolean(text).is_some()
        || Dates::is_day(text)
        || FAILURES.contains(&text)
}

fn not_a_date(cell: &str) -> Error {
    let help = if cell.len() == 5 && cell.parse::<u32>().is_ok() {
        "it looks like a spreadsheet's day number: format the column as dates, and save it again"
    } else {
        "write it like 2026-03-18, 18.03.2026 or 18 March 2026"
    };
    let shown: String = stillso_text::secret::redact(cell).chars().take(40).collect();
    Error::invalid("", format!("`{shown}` is not a real date")).help(help)
}

fn flag(cell: &str) -> Result<bool> {
    match cell {
        "yes" | "y" | "ja" | "x" | "1" => Ok(true),
        "no" | "n" | "nein" | "0" => Ok(false),
        _ => numbers::boolean(cell).ok_or_else(|| Error::invalid("", "expected yes or no")),
    }
}

/// `90 days` as `90d`. Months are left to be refused, since `m` means minutes.
fn duration(cell: &str) -> String {
    let unit = cell.trim_start_matches(|each: char| each.is_ascii_digit());
    let count = cell.strip_suffix(unit).unwrap_or_default();
    match unit.trim().trim_end_matches('s') {
        word @ ("minute" | "hour" | "day" | "week" | "year") => count.chars().chain(word.chars().take(1)).collect(),
        _ => cell.replace(' ', ""),
    }
}

/// JSON, or `env=prod; purpose=support|billing`.
fn conditions(cell: &str) -> Result<Value> {
    let condition = |pair: &str| {
        let (name, values) = pair.split_once(['=', ':'])?;
        let values: Vec<Value> = values.split('|').map(|value| value.trim().into()).collect();
        Some((name.trim().to_owned(), if let [only] = &values[..] { only.clone() } else { values.into() }))
    };
    let pairs = || cell.split([';', ',']).filter(|pair| !pair.trim().is_empty()).map(condition).collect();
    let read = if cell.starts_with('{') { serde_json::from_str(cell).ok() } else { pairs() };
    read.ok_or_else(|| Error::invalid("", "these are not conditions").help("write env=prod; purpose=support|billing"))
}
