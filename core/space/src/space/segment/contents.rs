//! A whole segment in RAM, while it is being made from entries or from smaller segments.

use std::collections::BTreeMap;

use stillso_types::api::Position;

use super::documents::{self, SavedDocument};
use super::lists::{self, Lists};
use super::{PageId, PageKeys, Summary, Table};
use crate::log::Ref;
use crate::log::seal::Hash;
use crate::space::Space;
use crate::space::catalog::each_saved_list;
use crate::space::saved_log::Outline;

pub struct Contents {
    after: Position,
    until: Position,
    outline: Outline,
    documents: Vec<Option<SavedDocument>>,
    /// The summary's own lists are under `None`.
    tables: BTreeMap<Option<Table>, Lists>,
}

/// A summary, and the pages that are to be stored with it.
pub struct Encoded {
    pub summary: Summary,
    pub pages: Vec<(PageId, Vec<u8>)>,
}

impl Contents {
    /// The segment for the entries `after` a position, up to `until`. They must be in the space's tail.
    pub fn of(space: &Space, after: Position, until: Position) -> Self {
        debug_assert!(space.saved_position() <= after && until <= space.indexed());
        let mut tables: BTreeMap<Option<Table>, Lists> = BTreeMap::new();
        for at in Ref::between(after, until) {
            each_saved_list(&space.log, at, &mut |table, name, item| {
                let lists = tables.entry(table).or_default();
                match lists.get_mut(name) {
                    Some(items) => items.push(item.position()),
                    None => _ = lists.insert(name.to_vec(), vec![item.position()]),
                }
            });
        }
        for items in tables.values_mut().flat_map(Lists::values_mut) {
            items.sort();
        }
        let terms = tables.entry(Some(Table::ClaimTerms)).or_default();
        space.index().each_list_between(after, until, |term, postings| _ = terms.insert(term.into(), postings));

        let documents = Ref::between(after, until).map(|at| space.searchable.saved_document(&space.log, at)).collect();
        Self { after, until, outline: space.log.outline(after, until), documents, tables }
    }

    /// Reads a stored segment back. `pages` are those that its summary lists, in that order.
    pub fn decode(summary: Summary, pages: Vec<Vec<u8>>) -> Option<Self> {
        let mut tables = BTreeMap::from([(None, lists::decode(&summary.lists)?)]);
        for (id, stored) in summary.pages().into_iter().zip(pages) {
            let page = lists::decrypt(stored, summary.keys.get(id)?)?;
            tables.entry(Some(id.table)).or_default().extend(lists::decode(&page)?);
        }
        let documents = documents::decode_all(&summary.documents)?;
        Some(Self { after: summary.after, until: summary.until, outline: summary.outline, documents, tables })
    }

    /// Adds the segment that follows this one.
    pub fn append(&mut self, later: Self) {
        debug_assert_eq!(self.until, later.after);
        self.until = later.until;
        self.outline.append(later.outline);
        self.documents.extend(later.documents);
        for (table, lists) in later.tables {
            let own = self.tables.entry(table).or_default();
            for (name, items) in lists {
                let all = own.entry(name).or_default();
                all.extend(items);
                all.sort();
            }
        }
    }

    /// Describes each list and each document in which two segments of one range differ.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let mut found = Vec::new();
        for (side, own, theirs) in [("only here", self, other), ("only there", other, self)] {
            for (table, lists) in &own.tables {
                for (name, items) in lists {
                    if theirs.tables.get(table).and_then(|lists| lists.get(name)) != Some(items) {
                        found.push(format!("{side}: {table:?} {:?} {items:?}", String::from_utf8_lossy(name)));
                    }
                }
            }
        }
        let documents = Ref::between(self.after, self.until).zip(self.documents.iter().zip(&other.documents));
        let differing = documents.filter(|(_, (own, theirs))| own.is_some() != theirs.is_some());
        found.extend(differing.map(|(at, _)| format!("the document of entry {at}")));
        found
    }

    /// Cuts each table into pages of at most `page_bytes` on average.
    pub fn encode(mut self, page_bytes: usize, secret: Hash) -> Encoded {
        let mut summary = Summary {
            after: self.after,
            until: self.until,
            outline: self.outline,
            documents: documents::encode(&self.documents),
            lists: lists::encode(&self.tables.remove(&None).unwrap_or_default()),
            keys: PageKeys::default(),
        };
        let mut pages = Vec::new();
        for table in Table::ALL {
            let Some(all) = self.tables.get(&Some(table)).filter(|lists| !lists.is_empty()) else { continue };
            let packed: Vec<_> = all.iter().map(|(name, items)| (name.as_slice(), lists::pack(items))).collect();
            // A long list fills a page by itself, however many pages there are.
            let bytes: usize = packed.iter().map(|(name, items)| (name.len() + items.len()).min(page_bytes)).sum();
            let count = bytes.div_ceil(page_bytes).next_power_of_two();
            let mut by_page = vec![Vec::new(); count];
            for (name, items) in packed {
                if let Some(page) = by_page.get_mut((table.hash(name) % count as u64) as usize) {
                    page.push((name, items));
                }
            }
            for (number, page) in (0..).zip(by_page) {
                let id = summary.page(table, number);
                let key = lists::new_key(secret, id);
                summary.keys.set(id, key);
                pages.push((id, lists::encrypt(lists::join(&page), key)));
            }
        }
        Encoded { summary, pages }
    }
}
