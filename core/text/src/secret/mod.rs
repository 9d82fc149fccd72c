//! Finds credentials in text, so that a write can refuse them and an importer can drop them.
//!
//! This runs on every write, so it is one pass over the words, each with a bounded look ahead. It knows credentials by
//! their own shape (`formats`) or by the name that they are given (`named`), never by randomness alone: commit hashes
//! and UUIDs are ordinary text.

mod formats;
mod named;
#[cfg(test)]
mod tests;

use std::{borrow::Cow, ops::Range};

use stillso_types::error::{Code, Error, Result};

/// What stands in a credential's place after [`redact`].
pub const REDACTED: &str = "[redacted]";

/// A credential: where it lies, and what sort it is. Its ends are always at ASCII bytes or at the ends of the text.
struct Found {
    range: Range<usize>,
    sort: &'static str,
}

impl Found {
    fn new(start: usize, length: usize, sort: &'static str) -> Self {
        Self { range: start..start + length, sort }
    }
}

/// Refuses text that holds a credential. The error names its sort, and never repeats it.
pub fn check(path: &str, text: &str) -> Result<()> {
    find(text.as_bytes(), 0).map_or(Ok(()), |found| Err(refusal(path, found.sort)))
}

/// As [`check`], for a value under a name: an attribute such as `password`, or a metadata key such as `api_key`.
pub fn check_field(path: &str, name: &str, value: &str) -> Result<()> {
    named::field(name, value).map_or_else(|| check(path, value), |sort| Err(refusal(path, sort)))
}

/// The text with each credential replaced by [`REDACTED`]. The result passes [`check`].
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    // Dropping a long credential can bring a name within reach of a value, so the result is read again.
    while let Some(clean) = redact_once(&text) {
        text = Cow::Owned(clean);
    }
    text
}

/// As [`redact`], for a value under a name. The result passes [`check_field`].
pub fn redact_field<'a>(name: &str, value: &'a str) -> Cow<'a, str> {
    if named::field(name, value).is_some() { Cow::Borrowed(REDACTED) } else { redact(value) }
}

fn redact_once(text: &str) -> Option<String> {
    let (mut clean, mut done) = (String::new(), 0);
    while let Some(Found { range, .. }) = find(text.as_bytes(), done) {
        clean.extend([text.get(done..range.start)?, REDACTED]);
        done = range.end;
    }
    (done > 0).then(|| clean + text.get(done..).unwrap_or_default())
}

fn refusal(path: &str, sort: &str) -> Error {
    Error::new(Code::Secret, format!("this looks like {sort}, and credentials are not stored"))
        .at(path)
        .help("leave it out, or say where it is kept instead, such as the name of a vault entry")
}

/// The first credential at or after `at`.
fn find(text: &[u8], mut at: usize) -> Option<Found> {
    let mut previous: &[u8] = b"";
    loop {
        at += run(from(text, at), |byte| !is_word(byte));
        let end = at + run(from(text, at), is_word);
        let word = text.get(at..end).filter(|word| !word.is_empty())?;
        if let Some(found) = formats::starting(text, at, word).or_else(|| named::after(text, end, previous, word)) {
            return Some(found);
        }
        (previous, at) = (word, end);
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

fn from(text: &[u8], at: usize) -> &[u8] {
    text.get(at..).unwrap_or_default()
}

fn first(text: &[u8], length: usize) -> &[u8] {
    text.get(..length).unwrap_or(text)
}

/// How many bytes at the start pass the test.
fn run(text: &[u8], test: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|byte| test(**byte)).count()
}

/// Where `needle` first occurs, in any letter case.
fn position(text: &[u8], needle: &str) -> Option<usize> {
    text.windows(needle.len()).position(|window| window.eq_ignore_ascii_case(needle.as_bytes()))
}

/// Whether the text is one of the space-separated `words`, in any letter case.
fn among(text: &[u8], words: &str) -> bool {
    words.split(' ').any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether the text holds one of the space-separated `words`, in any letter case.
fn mentions(text: &[u8], words: &str) -> bool {
    words.split(' ').any(|word| position(text, word).is_some())
}
