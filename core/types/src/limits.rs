//! The stated limits. Each lies above real use, and passing one is refused at once with `too_large`.

use crate::error::{Code, Error, Result};

/// A record's text, a quote or a query.
pub const TEXT_BYTES: usize = 256 * 1024;
/// A value, a reason, or any other short text.
pub const PHRASE_BYTES: usize = 16 * 1024;
/// An id, scope, actor, source, subject, attribute, thread or session.
pub const NAME_BYTES: usize = 1024;
/// The segments of a scope.
pub const SCOPE_SEGMENTS: usize = 32;
/// A record's metadata, as JSON.
pub const METADATA_BYTES: usize = 256 * 1024;
/// The nesting of metadata.
pub const METADATA_DEPTH: usize = 32;
/// The records or calls of one request, and the ids of one erasure.
pub const BATCH_ITEMS: usize = 100_000;
/// The records of one imported file, other than an export. Its size is limited as a request is.
pub const IMPORT_ITEMS: usize = 1_000_000;
/// The ids in one list of links, and the scopes of one handle or read.
pub const LINKS: usize = 10_000;
/// The entries of a `when`, a context, a prediction, or any other small collection.
pub const SMALL_ITEMS: usize = 256;
/// The other spaces that one handle shares.
pub const SHARED_SPACES: usize = 16;
/// The items of one page.
pub const PAGE_ITEMS: usize = 10_000;
/// The tokens of one bundle.
pub const BUDGET_TOKENS: usize = 2_000_000;
/// The arguments of one call, as JSON.
pub const REQUEST_BYTES: usize = 256 << 20;
/// A source that a record cites.
pub const SOURCE_BYTES: usize = 4 << 20;
/// One line of an import.
pub const LINE_BYTES: usize = 64 << 20;
/// The log of one space, which is held in memory. Erasure is allowed past it.
pub const SPACE_ENTRIES: usize = 10_000_000;
/// The receipts of logged recalls that a space keeps. Beyond it the oldest go, and nothing is refused.
pub const RECEIPTS: usize = 10_000;

/// Refuses a `size` above `limit`, naming the field.
pub fn at_most(path: &str, size: usize, limit: usize, unit: &str) -> Result<()> {
    if size <= limit {
        return Ok(());
    }
    Err(Error::new(Code::TooLarge, format!("{size} {unit} is over the limit of {limit}"))
        .at(path)
        .help("shorten it, or split it into several"))
}
