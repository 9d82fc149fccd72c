//! Finds the table in a CSV file: its separator, its header and its rows.

use stillso_types::error::{Error, Result};
use stillso_types::limits::{self, at_most};

use super::columns::{Column, Mapping, NEEDED};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// What a spreadsheet calls the row that adds up its columns.
const TOTALS: [&str; 6] = ["total", "totals", "grand total", "sum", "summe", "gesamt"];
/// How many rows of titles may stand above the header.
const TITLE_ROWS: usize = 50;
/// Put after the text. A quote that is never closed swallows it, which the CSV reader does not otherwise report.
const END: &str = "\u{1}end";

pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

pub struct Sheet {
    pub separator: u8,
    /// In the file, each attribute had a column of its own.
    pub was_wide: bool,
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

impl Sheet {
    pub fn read(text: &str, mapping: &Mapping) -> Result<Self> {
        let text = format!("{}\n{END}", text.replace("\r\n", "\n").replace('\r', "\n"));
        let known = |row: &Row| row.cells.iter().filter(|cell| mapping.knows(cell)).count();
        let candidates = SEPARATORS.into_iter().flat_map(|separator| {
            rows_of(&text, separator).take(TITLE_ROWS).map(move |row| (known(&row), separator, row))
        });
        let best = candidates.min_by_key(|(known, _, row)| (std::cmp::Reverse(*known), row.line));
        let Some((1.., separator, header)) = best else {
            return Err(Error::invalid("", "this is neither JSON nor a table with a header").help(NEEDED));
        };
        let columns = mapping.columns(&header.cells).map_err(|error| error.at(&format!("line {}", header.line)))?;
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
        let sheet = Self { separator, was_wide: false, columns, rows };
        let has = |field| sheet.columns.iter().any(|column| column.field == Some(field));
        if has("value") && !has("attribute") { sheet.lengthened() } else { Ok(sheet) }
    }

    /// Turns a wide table into one with a row for each value, whose attribute is the title of the value's column.
    fn lengthened(self) -> Result<Self> {
        if let Some(last) = self.rows.last()
            && self.cell(last, "subject").is_some_and(|subject| TOTALS.contains(&subject.to_lowercase().as_str()))
        {
            return Err(Error::invalid(&format!("line {}", last.line), "the last row looks like a sum of the others")
                .help("remove it, or if it holds rules, move it up"));
        }
        let (values, others): (Vec<_>, Vec<_>) =
            self.columns.iter().enumerate().partition(|(_, column)| column.field == Some("value"));
        let (mut rows, mut bytes) = (Vec::new(), 0);
        for row in &self.rows {
            let cell = |index: usize| row.cells.get(index).cloned().unwrap_or_default();
            for &(index, column) in values.iter().filter(|(index, _)| !cell(*index).is_empty()) {
                let mut cells = vec![column.title.clone(), cell(index)];
                cells.extend(others.iter().map(|&(index, _)| cell(index)));
                bytes += cells.iter().map(|cell| cell.len() + size_of::<String>()).sum::<usize>();
                at_most("", bytes, limits::REQUEST_BYTES, "bytes of rows")?;
                rows.push(Row { line: row.line, cells });
            }
        }
        let mut columns = Vec::from(["attribute", "value"].map(|it| Column { title: it.to_owned(), field: Some(it) }));
        columns.extend(others.into_iter().map(|(_, column)| column.clone()));
        Ok(Self { separator: self.separator, was_wide: true, columns, rows })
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
