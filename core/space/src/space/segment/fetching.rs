//! Opens a space on its segments, and fills in what a read lacked.

use std::collections::{BTreeMap, BTreeSet};

use stillso_text::residency::{Residency, Wanted, unless_missed};
use stillso_types::api::Position;

use super::lists::{self, Lists};
use super::{PageId, PageKeys, Summary, Table, documents};
use crate::log::{Act, Entry, Ref};
use crate::space::Space;
use crate::space::catalog::Catalog;
use crate::space::searchable::Searchable;

/// What a list costs in RAM beside its items.
const LIST_BYTES: usize = 96;

/// Where a paged space's lists are.
#[derive(Default)]
pub(in crate::space) struct SegmentPages {
    /// Each segment's range and keys, in order.
    segments: Vec<(Position, Position, PageKeys)>,
    /// How many pages of each table have been fetched so far.
    fetched: BTreeMap<Table, usize>,
}

/// What to fetch in one round trip.
#[derive(Default)]
pub struct Fetch {
    /// Ascending.
    pub entries: Vec<Position>,
    /// Whether more entries were wanted than this.
    pub is_cut_short: bool,
    /// The older segments' first.
    pub pages: Vec<PageId>,
    wanted: BTreeMap<Table, Wanted>,
}

impl SegmentPages {
    fn count(&self, table: Table) -> usize {
        self.segments.iter().map(|(.., keys)| keys.of(table).len()).sum()
    }

    /// A mask that makes a group as large as it can be, and still lie in one page of every segment.
    fn widest_groups(&self, table: Table) -> u64 {
        self.segments.iter().map(|(.., keys)| keys.of(table).len() as u64).max().unwrap_or(0).saturating_sub(1)
    }

    /// The start of the segment that holds the entry after a position.
    fn start_at(&self, after: Position) -> Position {
        self.segments.iter().find(|(_, until, _)| *until > after).map_or(after, |&(start, ..)| start)
    }

    fn pages(&self, table: Table, wanted: &Wanted, residency: &Residency) -> BTreeSet<PageId> {
        let mut pages = BTreeSet::new();
        for &(after, until, ref keys) in &self.segments {
            let page = |number| PageId { after, until, table, number };
            if wanted.all {
                pages.extend((0..keys.of(table).len() as u32).map(page));
                continue;
            }
            for (&group, &needed_after) in &wanted.groups {
                if needed_after < until && until <= residency.loaded_after(group) {
                    pages.extend(keys.page_of(table, group).map(page));
                }
            }
        }
        pages
    }
}

/// A space that is taking in the summaries of its segments, in order.
pub struct Opening {
    space: Space,
    made_sensitive: Vec<Ref>,
}

impl Opening {
    /// The segments hold the first `saved` entries.
    pub fn new(saved: Position) -> Self {
        Self { space: Space { searchable: Searchable::paged(saved), ..Space::default() }, made_sensitive: Vec::new() }
    }

    /// `None` if the summary is damaged.
    pub fn add(&mut self, Summary { after, until, outline, documents, lists, keys }: Summary) -> Option<()> {
        let space = &mut self.space;
        documents::decode(&documents, &mut space.searchable)?;
        if after != space.position() || until != space.indexed() {
            return None;
        }
        self.made_sensitive.extend(outline.made_sensitive_by.iter().map(|&(at, _)| at));
        space.log.extend_saved(until, outline);
        for (name, packed) in lists::split(&lists)? {
            space.catalog.load(None, name, lists::unpack(packed)?)?;
        }
        space.pages.segments.push((after, until, keys));
        Some(())
    }

    /// The space, with none of its entries in RAM yet.
    pub fn finish(self) -> Space {
        let Self { mut space, made_sensitive } = self;
        space.searchable.index.finish_traits(space.searchable.partitions.len());
        for at in made_sensitive {
            space.searchable.make_sensitive(at);
        }
        space.log.saved.names = space.catalog.names().map(|(name, at)| (at, name.into())).collect();
        let residency = |table| Residency::new(space.position(), space.pages.widest_groups(table));
        space.catalog.set_residencies(Catalog::TABLES.map(residency));
        space
    }
}

impl Space {
    /// How many of its entries lie in segments, and are fetched on demand. 0 if it is all in RAM.
    pub fn saved_position(&self) -> Position {
        self.log.saved.len
    }

    /// Whether reading the entry at `at` would not miss.
    pub fn is_in_ram(&self, at: Ref) -> bool {
        let saved = &self.log.saved;
        !saved.holds(at) || saved.fetched.contains_key(&at) || saved.erased_by.contains_key(&at)
    }

    /// Notes which saved entries the `tail` erases, before it is applied. The segments are without them already.
    pub fn expect_erasures(&mut self, tail: &[Entry]) {
        for (erasure, entry) in Ref::between(self.position(), Position::MAX).zip(tail) {
            for &gone in entry.act.erases() {
                if self.log.saved.holds(gone) {
                    self.log.saved.erased_by.entry(gone).or_insert(erasure);
                }
            }
        }
    }

    /// Whether [`Self::apply`] could take these entries without a miss. If not, the misses are noted.
    pub fn can_apply(&mut self, entries: &[Entry]) -> bool {
        let refers_back = |entry: &Entry| match &entry.act {
            Act::Name | Act::Erase(_) => false,
            Act::Assert(head) => head.links.is_some(),
            _ => true,
        };
        if self.saved_position() == 0 || !entries.iter().any(refers_back) {
            return true;
        }
        let position = self.position();
        let rehearsal = unless_missed(|| {
            for entry in entries {
                self.stage(entry.clone());
            }
            self.truncate(position);
        });
        rehearsal.is_some()
    }

    fn residency(&self, table: Table) -> Option<&Residency> {
        if table == Table::ClaimTerms { self.index().residency() } else { self.catalog.residency(table) }
    }

    /// What reads have lacked since the last call, with no more than `most_entries` entries.
    pub fn take_wanted(&self, most_entries: usize) -> Fetch {
        let mut fetch = Fetch::default();
        let mut entries = BTreeSet::new();
        for at in self.log.saved.take_wanted() {
            if entries.len() == most_entries {
                fetch.is_cut_short = true;
                break;
            }
            entries.insert(at.position());
        }
        fetch.entries = entries.into_iter().collect();

        for table in Table::ALL {
            let Some(residency) = self.residency(table) else { continue };
            let mut wanted = residency.take_wanted();
            if !wanted.all && wanted.groups.is_empty() {
                continue;
            }
            // Once the parts have cost as much as the whole would have, the whole is cheaper than going on.
            wanted.all |= self.pages.fetched.get(&table).is_some_and(|&pages| pages > self.pages.count(table));
            fetch.pages.extend(self.pages.pages(table, &wanted, residency));
            fetch.wanted.insert(table, wanted);
        }
        fetch
    }

    /// Takes in a saved entry. False if it is not the one that the segments were made from.
    pub fn add_entry(&mut self, at: Ref, mut entry: Entry) -> bool {
        if self.log.saved.written_time(at) != Some(entry.time) {
            return false;
        }
        if self.erased_by(at).is_some() {
            entry.content = None;
        }
        self.log.saved.insert(at, entry);
        true
    }

    /// Takes in the pages of a fetch, in its order, and returns about how many bytes of RAM that took. `None` if one is
    /// damaged or has been rewritten.
    pub fn add_pages(&mut self, fetch: &Fetch, stored: Vec<Vec<u8>>) -> Option<usize> {
        let mut found: BTreeMap<Table, Lists> = BTreeMap::new();
        for (&id, stored) in fetch.pages.iter().zip(stored) {
            let (.., keys) = self.pages.segments.iter().find(|(after, ..)| *after == id.after)?;
            let page = lists::decrypt(stored, keys.get(id)?)?;
            let (wanted, residency) = (fetch.wanted.get(&id.table)?, self.residency(id.table)?);
            for (name, packed) in lists::split(&page)? {
                let group = residency.group(id.table.hash(name));
                let is_wanted = wanted.all || wanted.groups.get(&group).is_some_and(|&after| after < id.until);
                // Another call may have fetched it meanwhile.
                if is_wanted && id.until <= residency.loaded_after(group) {
                    lists::unpack_onto(packed, found.entry(id.table).or_default().entry(name.to_vec()).or_default())?;
                }
            }
            *self.pages.fetched.entry(id.table).or_default() += 1;
        }

        let mut bytes = 0;
        for (table, lists) in found {
            for (name, items) in lists {
                bytes += LIST_BYTES + size_of_val(items.as_slice());
                match table {
                    Table::ClaimTerms => {
                        self.searchable.index.prepend(str::from_utf8(&name).ok()?, items).then_some(())?
                    }
                    _ => self.catalog.load(Some(table), &name, items)?,
                }
            }
        }
        for (&table, wanted) in &fetch.wanted {
            let residency = match table {
                Table::ClaimTerms => self.searchable.index.residency_mut()?,
                _ => self.catalog.residency_mut(table)?,
            };
            for (&group, &after) in &wanted.groups {
                residency.set_loaded(group, self.pages.start_at(after));
            }
            if wanted.all {
                residency.set_whole();
            }
            bytes += LIST_BYTES / 4 * wanted.groups.len();
        }
        Some(bytes)
    }
}
