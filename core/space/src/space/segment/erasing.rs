//! Takes erased entries out of a segment, by rewriting its summary and only the pages that list them.
//!
//! The result is the segment that would be built from the log once their content has gone.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use stillso_text::search::doc_of_posting;
use stillso_types::api::Position;
use stillso_types::sorting::Collecting;

use super::lists::{self, Lists};
use super::{Encoded, PageId, Summary, Table, documents};
use crate::log::Ref;
use crate::log::seal::Hash;
use crate::space::Space;
use crate::space::catalog::each_saved_list;
use crate::space::relevance::doc_of;

/// For each list by name, how many more times each item is to be in it. For a term, the item is a document.
type ListEdits = FxHashMap<Vec<u8>, BTreeMap<u32, i32>>;

/// What an erasure changes in one segment.
#[derive(Default)]
pub struct Edits {
    erased: BTreeSet<Ref>,
    /// Those of the summary's own lists are under `None`.
    tables: BTreeMap<Option<Table>, ListEdits>,
}

impl Edits {
    /// The edits for each segment that an erasure touches, by its index. `ends` are the segments' last positions.
    pub fn by_segment(space: &mut Space, erased: &BTreeSet<Ref>, ends: &[Position]) -> BTreeMap<usize, Self> {
        let segment_of = |at: Ref| Some(ends.partition_point(|&end| at > end)).filter(|&index| index < ends.len());
        let is_new = |&at: &Ref| segment_of(at).is_some() && space.erased_by(at).is_none();
        let erased: Vec<Ref> = erased.iter().copied().filter(is_new).collect();
        let referrers = erased.iter().flat_map(|&at| space.log.referrers(at));
        let affected: BTreeSet<Ref> = erased.iter().chain(referrers).copied().collect_set();

        let mut edits: BTreeMap<usize, Self> = BTreeMap::new();
        for &at in &erased {
            let Some(edits) = segment_of(at).map(|index| edits.entry(index).or_default()) else { continue };
            edits.erased.insert(at);
            for term in space.record(at).map(|record| record.indexed_terms()).unwrap_or_default() {
                edits.count(Some(Table::ClaimTerms), term.as_bytes(), doc_of(at), -1);
            }
        }
        let mut count_lists = |space: &Space, change: i32| {
            for &at in &affected {
                let Some(edits) = segment_of(at).map(|index| edits.entry(index).or_default()) else { continue };
                each_saved_list(&space.log, at, &mut |table, name, item| {
                    edits.count(table, name, item.position(), change)
                });
            }
        };
        count_lists(space, -1);
        for &at in &erased {
            space.log.set_erased_by(at, Some(Ref::MAX));
        }
        count_lists(space, 1);
        for &at in &erased {
            space.log.set_erased_by(at, None);
        }
        edits
    }

    fn count(&mut self, table: Option<Table>, name: &[u8], item: u32, change: i32) {
        let lists = self.tables.entry(table).or_default();
        let counts = lists.entry(name.to_vec()).or_default();
        let count = counts.entry(item).or_default();
        *count += change;
        if *count == 0 {
            counts.remove(&item);
        }
        if counts.is_empty() {
            lists.remove(name);
        }
    }

    /// The names of the lists to edit, by the page that has them.
    fn by_page(&self, summary: &Summary) -> BTreeMap<PageId, Vec<&[u8]>> {
        let mut pages: BTreeMap<PageId, Vec<&[u8]>> = BTreeMap::new();
        for table in Table::ALL {
            for name in self.tables.get(&Some(table)).into_iter().flat_map(ListEdits::keys) {
                if let Some(number) = summary.keys.page_of(table, table.hash(name)) {
                    pages.entry(summary.page(table, number)).or_default().push(name);
                }
            }
        }
        pages
    }

    /// The pages that [`Self::apply`] needs.
    pub fn pages(&self, summary: &Summary) -> Vec<PageId> {
        self.by_page(summary).into_keys().collect()
    }

    /// `None` if the summary or a page is damaged.
    pub fn apply(&self, mut summary: Summary, stored: Vec<Vec<u8>>, secret: Hash) -> Option<Encoded> {
        let mut pages = Vec::new();
        for ((id, names), stored) in self.by_page(&summary).into_iter().zip(stored) {
            let mut page = lists::decode(&lists::decrypt(stored, summary.keys.get(id)?)?)?;
            for name in names {
                self.edit(Some(id.table), name, &mut page);
            }
            let key = lists::new_key(secret, id);
            summary.keys.set(id, key);
            pages.push((id, lists::encrypt(lists::encode(&page), key)));
        }

        let mut own = lists::decode(&summary.lists)?;
        for name in self.tables.get(&None).into_iter().flat_map(ListEdits::keys) {
            self.edit(None, name, &mut own);
        }
        summary.lists = lists::encode(&own);

        let mut documents = documents::decode_all(&summary.documents)?;
        for &at in &self.erased {
            *documents.get_mut(doc_of(at).checked_sub(summary.after)? as usize)? = None;
        }
        summary.documents = documents::encode(&documents);
        Some(Encoded { summary, pages })
    }

    fn edit(&self, table: Option<Table>, name: &[u8], lists: &mut Lists) {
        let Some(mut counts) = self.tables.get(&table).and_then(|lists| lists.get(name)).cloned() else { return };
        let mut items = Vec::new();
        for item in lists.remove(name).unwrap_or_default() {
            let counted_as = if table == Some(Table::ClaimTerms) { doc_of_posting(item) } else { item };
            match counts.get_mut(&counted_as).filter(|count| **count < 0) {
                Some(count) => *count += 1,
                None => items.push(item),
            }
        }
        items.extend(counts.iter().filter(|&(_, &count)| count > 0).map(|(&item, _)| item));
        items.sort();
        if !items.is_empty() {
            lists.insert(name.to_vec(), items);
        }
    }
}
