//! Segments: the lookups and postings of a large space, saved by ranges of its log, so that it opens without being read.
//!
//! A segment has a **summary**, which is read when the space opens, and **pages**, which are fetched when a read misses.
//! The entries themselves are fetched from the log. Those after the last segment, the tail, are read at once.
//!
//! | file | job |
//! |---|---|
//! | `lists.rs` | a page's bytes |
//! | `documents.rs` | the bytes of what the search index knows of each entry |
//! | `contents.rs` | making a segment from entries, or from smaller segments |
//! | `fetching.rs` | opening a space on segments, and filling in what a read lacked |
//! | `erasing.rs` | rewriting the pages that an erasure touches |

mod contents;
mod documents;
mod erasing;
mod fetching;
mod lists;

pub use contents::{Contents, Encoded};
pub(super) use documents::{DocumentReader, SavedDocument};
pub use erasing::Edits;
pub(super) use fetching::SegmentPages;
pub use fetching::{Fetch, Opening};
use serde::{Deserialize, Serialize};
use stillso_text::search::term_hash;
use stillso_types::api::Position;
use xxhash_rust::xxh64::xxh64;

use super::catalog::CLAIM_SUFFIX_BYTES;
use super::saved_log::Outline;
use crate::log::seal::Hash;

/// The version of a segment's bytes. Segments of another layout are built again from the log.
pub const SEGMENT_LAYOUT: u32 = 2;

/// The lists that are too large to read when a space opens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    ClaimTerms,
    Ids,
    Claims,
    Tags,
    ErasureTags,
}

impl Table {
    const ALL: [Self; 5] = [Self::ClaimTerms, Self::Ids, Self::Claims, Self::Tags, Self::ErasureTags];

    /// The hash that decides the page of a list. Lists that are needed together have the same one.
    pub(super) fn hash(self, name: &[u8]) -> u64 {
        match self {
            Self::ClaimTerms => term_hash(str::from_utf8(name).unwrap_or_default()),
            Self::Claims => xxh64(name.get(..name.len().saturating_sub(CLAIM_SUFFIX_BYTES)).unwrap_or_default(), 0),
            Self::Ids | Self::Tags | Self::ErasureTags => xxh64(name, 0),
        }
    }
}

/// One page of a space.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PageId {
    /// The segment holds the entries after this position, up to `until`.
    pub after: Position,
    pub until: Position,
    pub table: Table,
    pub number: u32,
}

/// What is read of a segment when its space opens.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    after: Position,
    until: Position,
    outline: Outline,
    #[serde(with = "serde_bytes")]
    documents: Vec<u8>,
    /// The lists that are in no table, as one page.
    #[serde(with = "serde_bytes")]
    lists: Vec<u8>,
    keys: PageKeys,
}

/// For each table, the key of each of its pages, one after the other. A table has no pages, or a power of two.
#[derive(Default, Serialize, Deserialize)]
struct PageKeys([serde_bytes::ByteBuf; Table::ALL.len()]);

impl PageKeys {
    fn of(&self, table: Table) -> &[[u8; 16]] {
        self.0.get(table as usize).map_or(&[], |keys| keys.as_chunks().0)
    }

    fn get(&self, page: PageId) -> Option<Hash> {
        self.of(page.table).get(page.number as usize).copied().map(Hash)
    }

    fn set(&mut self, page: PageId, key: Hash) {
        let Some(keys) = self.0.get_mut(page.table as usize) else { return };
        match keys.as_chunks_mut().0.get_mut(page.number as usize) {
            Some(old) => *old = key.0,
            None => keys.extend(key.0),
        }
    }

    /// The number of the page for a hash. `None` if the table is empty.
    fn page_of(&self, table: Table, hash: u64) -> Option<u32> {
        hash.checked_rem(self.of(table).len() as u64).map(|number| number as u32)
    }
}

impl Summary {
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }

    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).unwrap_or_default()
    }

    /// It holds the entries after the first of these positions, up to the second.
    pub fn range(&self) -> (Position, Position) {
        (self.after, self.until)
    }

    pub fn pages(&self) -> Vec<PageId> {
        let numbers = |table| 0..self.keys.of(table).len() as u32;
        Table::ALL.into_iter().flat_map(|table| numbers(table).map(move |number| self.page(table, number))).collect()
    }

    fn page(&self, table: Table, number: u32) -> PageId {
        PageId { after: self.after, until: self.until, table, number }
    }
}
