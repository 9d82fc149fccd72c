//! A space in memory: its log, and the lookups that are derived from it. It holds no rules.
//!
//! Everything above this crate reads a space in three ways, and no other: an entry by its position ([`Log`]), a list of
//! entries ([`Space::lookup`] and its neighbours), and the records that are relevant to a text ([`Space::search`]).

mod catalog;
mod markers;
mod relevance;
mod saved_log;
mod searchable;
pub mod segment;
mod series;
mod slots;
mod stored;
mod timeline;

use catalog::Catalog;
pub use catalog::{Key, KeyLists, Lookup};
pub use markers::markers_of;
pub use relevance::{Audience, Neighbourhood};
use searchable::Searchable;
pub use slots::Log;
use stillso_text::search::Index;
use stillso_types::api::Position;
use stillso_types::error::{Code, Error, Result};
use stillso_types::time::Millis;
pub use stored::StoredRecord;
pub use timeline::is_far_ahead;

use crate::log::{Entry, Ref};

/// One independent log, with its lookups.
#[derive(Default)]
pub struct Space {
    pub log: Log,
    catalog: Catalog,
    searchable: Searchable,
    pages: segment::SegmentPages,
}

impl Space {
    /// Rebuilds a space from its entries and from the index that was saved with them.
    pub fn restore(entries: impl IntoIterator<Item = Entry>, index: Index) -> Result<Self> {
        let mut space = Self::default();
        for mut entry in entries {
            space.check_refs(&mut entry)?;
            space.stage(entry);
        }
        space.searchable = Searchable::adopt(index, &space.log)
            .ok_or_else(|| Error::new(Code::Corrupt, "the saved index does not match the log"))?;
        Ok(space)
    }

    /// Whether the entries' times are counted as a reader with this clock would count them.
    pub fn is_set_to(&self, clock: Millis) -> bool {
        self.log.is_set_to(clock)
    }

    /// Counts the entries' times by this clock. It changes nothing unless some clock has been wrong by over a day.
    pub fn set_clock(&mut self, clock: Millis) {
        self.log.set_clock(clock);
    }

    /// The length of the log.
    pub fn position(&self) -> Position {
        self.log.len()
    }

    /// Appends an entry that the store has committed. For an erasure, this drops the content from memory too.
    pub fn apply(&mut self, mut entry: Entry) -> Result<()> {
        self.check_refs(&mut entry)?;
        // The commit of an erasure also takes what it erases out of the segments.
        let doomed: Vec<Ref> = entry.act.erases().iter().copied().filter(|&at| !self.log.saved.holds(at)).collect();
        self.searchable.remove(doomed.iter().filter_map(|&at| self.log.record(at)));
        let at = self.stage(entry);
        doomed.iter().for_each(|&at| self.log.drop_content(at));
        self.searchable.push(self.log.record(at));
        for hidden in self.log.made_sensitive_by(at) {
            self.searchable.make_sensitive(hidden);
        }
        Ok(())
    }

    fn check_refs(&self, entry: &mut Entry) -> Result<()> {
        let mut latest = entry.actor;
        entry.act.map_refs(&mut |at| latest = latest.max(*at));
        if latest <= self.position() {
            return Ok(());
        }
        Err(Error::new(Code::Corrupt, format!("entry {} refers to a later one", self.position() + 1))
            .help("run `verify_store`, then `repair`"))
    }

    /// Appends an entry in a way that [`Self::truncate`] can undo. Search does not see it.
    pub fn stage(&mut self, entry: Entry) -> Ref {
        let at = self.log.push(entry);
        self.catalog.file(&self.log, at, true);
        for gone in self.log.deleted_by(at).into_iter().rev() {
            if self.log.erased_by(gone).is_none() {
                self.catalog.file_content(&self.log, gone, false);
                self.log.set_erased_by(gone, Some(at));
            }
        }
        at
    }

    /// Takes back the entries that were staged after `position`, and returns them in order.
    pub fn truncate(&mut self, position: Position) -> Vec<Entry> {
        let mut taken = Vec::new();
        for at in Ref::between(position, self.position()).rev() {
            for gone in self.log.deleted_by(at) {
                if self.log.erased_by(gone) == Some(at) {
                    self.log.set_erased_by(gone, None);
                    self.catalog.file_content(&self.log, gone, true);
                }
            }
            self.catalog.file(&self.log, at, false);
            taken.extend(self.log.pop());
        }
        taken.reverse();
        taken
    }

    pub fn entry(&self, at: Ref) -> Option<&Entry> {
        self.log.entry(at)
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = &Entry> + DoubleEndedIterator {
        self.log.entries()
    }

    /// The erasure that took the content of the entry at `at`.
    pub fn erased_by(&self, at: Ref) -> Option<Ref> {
        self.log.erased_by(at)
    }

    /// The record at a position, unless it is erased.
    pub fn record(&self, at: Ref) -> Option<StoredRecord<'_>> {
        self.log.record(at)
    }

    /// For saving, and for weighing.
    pub fn index(&self) -> &Index {
        &self.searchable.index
    }
}
