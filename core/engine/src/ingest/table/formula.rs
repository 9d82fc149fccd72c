//! Keeps text from running as a formula in a spreadsheet, by an apostrophe that reading takes away again.
//!
//! A spreadsheet that expects another separator also starts a cell after a semicolon, a tab or a line break, whatever
//! the quotes say, so those places are guarded like the start.

const BREAKS: [char; 4] = [';', '\t', '\n', '\r'];

fn is_formula(piece: &str) -> bool {
    let start = piece.trim_start_matches(|each: char| each == '\'' || each == '"' || each.is_whitespace());
    start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

pub fn guard(text: &str) -> String {
    text.split_inclusive(BREAKS).flat_map(|piece| [if is_formula(piece) { "'" } else { "" }, piece]).collect()
}

pub fn unguard(text: &str) -> String {
    let pieces = text.split_inclusive(BREAKS);
    pieces.map(|piece| piece.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(piece)).collect()
}
