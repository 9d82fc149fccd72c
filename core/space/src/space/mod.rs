//! A space in memory: its log, and the lookups that are derived from it. It holds no rules.

mod catalog;
mod markers;
mod searchable;
mod slots;
mod stored;

pub use catalog::{Catalog, Key, KeyLists, Shelf};
pub use markers::markers_of;
pub use searchable::Partition;
use searchable::Searchable;
pub use slots::Log;
pub use stored::Stored;

use crate::api::Position;
use crate::error::{Code, Error, Result};
use crate::log::{Act, Body, Entry, Ref};
use crate::search::Index;
use crate::time::Millis;

/// One independent log, with its lookups.
#[derive(Default)]
pub struct Space {
    pub log: Log,
    pub catalog: Catalog,
    searchable: Searchable,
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

    /// The length of the log.
    pub fn position(&self) -> Position {
        self.log.len()
    }

    /// Appends an entry that the store has committed. For an erasure, this drops the content from memory too.
    pub fn apply(&mut self, mut entry: Entry) -> Result<()> {
        self.check_refs(&mut entry)?;
        let doomed = match &entry.act {
            Act::Erase(deletion) => deletion.entries.clone(),
            _ => Vec::new(),
        };
        self.searchable.remove(doomed.iter().filter_map(|&at| self.log.record(at)));
        let at = self.stage(entry);
        doomed.iter().for_each(|&at| self.log.drop_content(at));
        self.searchable.push(self.log.record(at));
        for veiled in self.log.veiled_by(at).into_iter().filter_map(|at| self.log.record(at)) {
            self.searchable.move_to_its_partition(veiled);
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
                self.log.set_erased_by(gone, at);
            }
        }
        at
    }

    /// Takes back the entries that were staged after `position`, and returns them in order.
    pub fn truncate(&mut self, position: Position) -> Vec<Entry> {
        let mut taken = Vec::new();
        for at in (position + 1..=self.position()).rev() {
            for gone in self.log.deleted_by(at) {
                if self.log.erased_by(gone) == Some(at) {
                    self.log.set_erased_by(gone, 0);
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

    /// How many erasures the log holds.
    pub fn erasures(&self) -> u32 {
        self.catalog.erasures.len() as u32
    }

    /// The record at a position, unless it is erased.
    pub fn record(&self, at: Ref) -> Option<Stored<'_>> {
        self.log.record(at)
    }

    /// The position of the record with this id, erased or not.
    pub fn find(&self, id: &str) -> Option<Ref> {
        self.catalog.ids.get(id).copied()
    }

    /// The position of the entry that introduces this name, unless it is erased.
    pub fn find_name(&self, name: &str) -> Option<Ref> {
        self.catalog.names.get(name).copied()
    }

    /// Whether an erasure left a marker against this content in this scope.
    pub fn is_marked(&self, scope: &str, body: &Body) -> bool {
        self.catalog.markers.holds(scope, body)
    }

    /// When `sweep` will next have something to erase.
    pub fn next_expiry(&self) -> Option<Millis> {
        self.catalog.expiries.first().map(|&(time, _)| time)
    }

    pub fn index(&self) -> &Index {
        &self.searchable.index
    }

    pub fn index_mut(&mut self) -> &mut Index {
        &mut self.searchable.index
    }

    /// The numbers of the index's partitions that lie in exactly this scope.
    pub fn partitions_of(&self, scope: Ref, with_sensitive: bool) -> Vec<u32> {
        self.searchable.partitions_of(scope, with_sensitive)
    }

    /// For each of the index's partitions, whether `sees` accepts it.
    pub fn partitions(&self, sees: impl Fn(&str, Partition) -> bool) -> Vec<bool> {
        self.searchable.partitions.iter().map(|&partition| sees(self.log.name(partition.scope), partition)).collect()
    }
}
