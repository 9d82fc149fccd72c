//! Cuts the caller's input into numbered lines.

use stillso_types::error::{Error, Result};
use stillso_types::limits::{self, at_most};

use super::Session;

/// A reader of the caller's input. It skips blank lines, and a byte order mark.
#[derive(Default)]
pub struct Lines {
    buffer: Vec<u8>,
    /// Where the next line starts, and how far past that no line ends.
    start: usize,
    searched: usize,
    ended: bool,
    /// The number of the line last returned, from 1.
    pub number: usize,
}

impl Lines {
    /// A reader of input whose first bytes have been pulled already.
    pub fn starting_with(buffer: Vec<u8>) -> Self {
        Self { buffer, ..Self::default() }
    }

    /// The next line, without the white space around it.
    pub async fn next(&mut self, session: &Session) -> Result<Option<String>> {
        loop {
            let rest = self.buffer.get(self.start..).unwrap_or_default();
            let end = rest.iter().skip(self.searched).position(|&byte| byte == b'\n').map(|at| self.searched + at);
            let line = rest.get(..end.unwrap_or(rest.len())).unwrap_or_default();
            if line.len() > limits::LINE_BYTES {
                at_most(&format!("line {}", self.number + 1), line.len(), limits::LINE_BYTES, "bytes")?;
            }
            if end.is_none() && !self.ended {
                self.searched = line.len();
                self.buffer.drain(..std::mem::take(&mut self.start));
                match session.pull().await? {
                    Some(chunk) => self.buffer.extend(chunk),
                    None => self.ended = true,
                }
                continue;
            }
            if rest.is_empty() {
                return Ok(None);
            }
            (self.start, self.searched, self.number) = (self.start + line.len() + 1, 0, self.number + 1);
            let text =
                str::from_utf8(line).map_err(|_| self.error("it is not UTF-8").help("save the file as UTF-8"))?;
            let text = text.trim_start_matches('\u{feff}').trim();
            if !text.is_empty() {
                return Ok(Some(text.to_owned()));
            }
        }
    }

    /// A fault in the line last returned.
    pub fn error(&self, message: &str) -> Error {
        Error::invalid(&format!("line {}", self.number), format!("line {} cannot be read: {message}", self.number))
    }
}
