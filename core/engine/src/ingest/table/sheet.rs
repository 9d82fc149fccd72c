//! Finds the table in a CSV file: its separator, its header and its rows.

use crate::error::{Error, Result, suggest};
use crate::limits::{self, at_most};
use crate::names::fold_attribute;

/// The fields of `remember` that a column can give.
pub const FIELDS: [&str; 23] = [
    "subject",
    "attribute",
    "value",
    "kind",
    "scope",
    "text",
    "valid_from",
    "valid_to",
    "held_at",
    "stated_at",
    "when",
    "many",
    "temporary",
    "fresh_for",
    "keep_for",
    "sensitive",
    "protected",
    "confidence",
    "source",
    "source_version",
    "thread",
    "metadata",
    "id",
];
const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many rows of titles may stand above the header.
const TITLE_ROWS: usize = 50;
/// Put after the text. A quote that is never closed swallows it, which the CSV reader does not otherwise report.
const END: &str = "\u{1}end";

pub struct Column {
    /// As the header spells it.
    pub title: String,
    /// `None` for a column of the user's own.
    pub field: Option<&'static str>,
}

pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

pub struct Sheet {
    pub separator: u8,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

/// The rows that are not empty, with their cells trimmed.
fn rows_of(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let (mut line, mut counted) = (1, 0);
    let rows = reader.into_records().map_while(|record| record.ok()).map(move |record| {
        // The reader's own position is that of any empty lines before the row.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let start = start + text.bytes().skip(start).take_while(|byte| *byte == b'\n').count();
        line += text.get(counted..start).unwrap_or_default().matches('\n').count();
        counted = start;
        Row { line, cells: record.iter().map(|cell| cell.trim().to_owned()).collect() }
    });
    rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
}

fn field_named(title: &str) -> Option<&'static str> {
    let name: String = fold_attribute(title).chars().filter(|each| each.is_alphanumeric()).collect();
    let name = match name.as_str() {
        "validsince" | "effectivefrom" | "effectivedate" | "startdate" => "validfrom",
        "validuntil" | "effectiveto" | "effectiveuntil" | "enddate" => "validto",
        name => name,
    };
    FIELDS.into_iter().find(|field| field.replace('_', "") == name)
}

impl Sheet {
    pub fn read(text: &str) -> Result<Self> {
        let text = format!("{}\n{END}", text.replace("\r\n", "\n").replace('\r', "\n"));
        let known = |row: &Row| row.cells.iter().filter_map(|cell| field_named(cell)).count();
        let candidates = SEPARATORS.into_iter().flat_map(|separator| {
            rows_of(&text, separator).take(TITLE_ROWS).map(move |row| (known(&row), separator, row))
        });
        let best = candidates.min_by_key(|(known, _, row)| (std::cmp::Reverse(*known), row.line));
        let Some((1.., separator, header)) = best else {
            return Err(Error::invalid("", "this is neither JSON nor a table with a header")
                .help("a table needs the columns subject, attribute and value, or text"));
        };
        let columns = columns_of(&header).map_err(|error| error.at(&format!("line {}", header.line)))?;
        let mut rows: Vec<Row> = rows_of(&text, separator).filter(|row| row.line > header.line).collect();
        if let Some(last) = rows.pop().filter(|last| last.cells != [END]) {
            return Err(Error::invalid(&format!("line {}", last.line), "a quote is opened and never closed")
                .help("close it, and write a quote within a cell twice"));
        }
        rows.retain(|row| row.cells != header.cells && !is_comment(row));
        // A spreadsheet pads every row alike, so one longer row has a separator where none was meant.
        let padded = rows.iter().map(|row| row.cells.len()).min().unwrap_or_default().max(columns.len());
        let spills =
            |row: &&Row| row.cells.len() > padded || row.cells.iter().skip(columns.len()).any(|c| !c.is_empty());
        if let Some(row) = rows.iter().find(spills) {
            let message = format!("it has {} cells, and the header has {}", row.cells.len(), columns.len());
            return Err(Error::invalid(&format!("line {}", row.line), message)
                .help("put quotes around a cell that holds the separator"));
        }
        Ok(Self { separator, columns, rows })
    }

    /// Each cell that is not empty, with its column.
    pub fn cells<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = (&'a Column, &'a str)> {
        self.columns.iter().zip(row.cells.iter().map(String::as_str)).filter(|(_, cell)| !cell.is_empty())
    }

    /// The cell of a field, unless it is empty.
    pub fn cell<'a>(&'a self, row: &'a Row, field: &str) -> Option<&'a str> {
        self.cells(row).find(|(column, _)| column.field == Some(field)).map(|(_, cell)| cell)
    }
}

fn is_comment(row: &Row) -> bool {
    matches!(&row.cells[..], [only] if only.starts_with("# "))
}

fn columns_of(header: &Row) -> Result<Vec<Column>> {
    at_most("", header.cells.len(), limits::SMALL_ITEMS, "columns")?;
    let mut columns: Vec<Column> = Vec::new();
    for (index, title) in header.cells.iter().enumerate() {
        let title = if title.is_empty() { format!("column {}", index + 1) } else { title.chars().take(64).collect() };
        let field = field_named(&title);
        let hint = suggest(&title, FIELDS.into_iter().filter(|field| field.len() > 4));
        if field.is_none() && hint.starts_with("did you mean") {
            return Err(Error::invalid("", format!("unknown column `{title}`")).help(hint));
        }
        if columns.iter().any(|other| other.title == title || (field.is_some() && other.field == field)) {
            return Err(Error::invalid("", format!("there are two columns named `{title}`")).help("rename one"));
        }
        columns.push(Column { title, field });
    }
    let has = |field: &&str| columns.iter().any(|column| column.field == Some(field));
    let key = ["subject", "attribute", "value"];
    match key.into_iter().find(|field| !has(field)) {
        Some(missing) if key.iter().any(has) || !has(&"text") => {
            Err(Error::invalid("", format!("the header has no column `{missing}`"))
                .help("a table needs the columns subject, attribute and value, or text"))
        }
        _ => Ok(columns),
    }
}
