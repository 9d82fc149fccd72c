//! Citations: a record with a `source` that the host can read, and a `quote`, is as fresh as that quote.
//!
//! The rules cannot wait for the host. So they take a quote that has not been looked for as holding, and note the
//! question. The engine then has those sources read, and runs the operation again if any quote did not hold.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use stillso_text::quotes;
use stillso_text::secret;
use stillso_types::api::{Citation, CitationState};
use stillso_types::error::{Error, Result};
use stillso_types::limits::SOURCE_BYTES;

use crate::quoting::{name, quote};
use crate::wording::excerpt;

/// What one call has learnt of its sources. Nothing of it is kept, so each checkout gets its own answers.
#[derive(Debug)]
pub struct Citations<'a> {
    /// The host reads each source that starts with one of these.
    prefixes: &'a [String],
    sources: Mutex<BTreeMap<String, Quotes>>,
}

/// The quotes of one source that the rules have asked about.
#[derive(Debug, Default)]
struct Quotes {
    known: BTreeMap<String, Citation>,
    /// Those that are still to be looked for, in the order of asking.
    open: Vec<String>,
}

fn citation(state: CitationState) -> Citation {
    Citation { state, now: None, problem: None }
}

impl<'a> Citations<'a> {
    pub fn new(prefixes: &'a [String]) -> Self {
        Self { prefixes, sources: Mutex::default() }
    }

    fn sources(&self) -> MutexGuard<'_, BTreeMap<String, Quotes>> {
        self.sources.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Which of the host's readers a source is for: that with the longest prefix.
    pub fn reader_of(&self, source: &str) -> Option<usize> {
        let fitting = self.prefixes.iter().enumerate().filter(|(_, prefix)| source.starts_with(prefix.as_str()));
        fitting.max_by_key(|(_, prefix)| prefix.len()).map(|(reader, _)| reader)
    }

    /// `None` if the host does not read that source.
    pub(crate) fn check(&self, source: &str, quote: &str) -> Option<Citation> {
        self.reader_of(source)?;
        let mut sources = self.sources();
        let quotes = sources.entry(source.to_owned()).or_default();
        if let Some(known) = quotes.known.get(quote) {
            return Some(known.clone());
        }
        quotes.known.insert(quote.to_owned(), citation(CitationState::Holds));
        quotes.open.push(quote.to_owned());
        Some(citation(CitationState::Holds))
    }

    /// With no quote, all that can be told of a file is that it is gone.
    pub(crate) fn check_exists(&self, source: &str) -> Option<Citation> {
        let citation = source.starts_with("file:").then(|| self.check(source, ""))??;
        (citation.state == CitationState::Gone).then_some(citation)
    }

    /// The sources that the host has to read.
    pub fn unread(&self) -> Vec<String> {
        self.sources().iter().filter(|(_, quotes)| !quotes.open.is_empty()).map(|(source, _)| source.clone()).collect()
    }

    /// Takes a source's bytes, or why it could not be read. True if every quote that was asked about holds.
    pub fn settle(&self, source: &str, read: Result<Option<Vec<u8>>, String>) -> bool {
        let unreadable = |problem: &str| Citation {
            problem: Some(excerpt(&secret::redact(problem))),
            ..citation(CitationState::Unreadable)
        };
        let text = match &read {
            Ok(Some(bytes)) if bytes.len() <= SOURCE_BYTES => Ok(String::from_utf8_lossy(bytes)),
            Ok(Some(_)) => Err(unreadable(&format!("it is over the limit of {SOURCE_BYTES} bytes"))),
            Ok(None) => Err(citation(CitationState::Gone)),
            Err(problem) => Err(unreadable(problem)),
        };
        let mut sources = self.sources();
        let Some(Quotes { known, open }) = sources.get_mut(source) else { return true };
        // The passages of a long document are asked about in order, so each search starts where the last one ended.
        let (mut from, mut all_hold) = (0, true);
        let mut redacted = None;
        for quote in std::mem::take(open) {
            let broken = match &text {
                Err(broken) => broken.clone(),
                Ok(_) if quote.is_empty() => continue,
                Ok(text) => {
                    if let Some(place) = quotes::find(text, &quote, from).or_else(|| quotes::find(text, &quote, 0)) {
                        from = place;
                        continue;
                    }
                    // A private key spans lines, so the whole text is redacted before a line is taken from it.
                    let now = quotes::nearest_line(redacted.get_or_insert_with(|| secret::redact(text)), &quote);
                    Citation { now: now.map(str::to_owned), ..citation(CitationState::Changed) }
                }
            };
            known.insert(quote, broken);
            all_hold = false;
        }
        all_hold
    }
}

/// What a bundle's line or a warning says of a citation. `source` is the source's name, or words for it.
pub(crate) fn describe(source: &str, citation: &Citation) -> String {
    match (citation.state, &citation.now) {
        (CitationState::Holds, _) => format!("{source} still says so"),
        (CitationState::Changed, Some(now)) => format!("{source} has changed, and now says {}", quote(now)),
        (CitationState::Changed, None) => format!("{source} no longer has the words that it cites"),
        (CitationState::Gone, _) => format!("{source} no longer exists"),
        (CitationState::Unreadable, _) => format!("{source} could not be read"),
    }
}

/// Refuses a new record whose quote is not in its source.
pub(crate) fn require(source: &str, citation: &Citation) -> Result<()> {
    let source = name(source);
    match citation.state {
        CitationState::Holds => Ok(()),
        CitationState::Changed => {
            let nearest = citation.now.as_ref().map(|line| format!("; the nearest line is {}", quote(line)));
            Err(Error::invalid("quote", format!("these words are not in {source}"))
                .help(format!("copy them exactly{}", nearest.unwrap_or_default())))
        }
        CitationState::Gone => Err(Error::invalid("source", format!("{source} does not exist"))
            .help("check its name; a file's path starts at the root")),
        CitationState::Unreadable => {
            let problem = citation.problem.as_deref().unwrap_or_default();
            Err(Error::invalid("source", format!("{source} cannot be read: {problem}"))
                .help("cite something else, or leave `quote` out"))
        }
    }
}
