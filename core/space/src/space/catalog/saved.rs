//! The catalog's lists as segments hold them, and which of them are in RAM.

use serde::Serialize;
use stillso_text::residency::Residency;

use super::filing::{ClaimList, Filing, each_filing};
use super::tags::{each_erasure_tag, each_tag};
use super::{Catalog, Key};
use crate::log::Ref;
use crate::space::Log;
use crate::space::segment::Table;

/// Is given a list's table (`None` for the summary), its encoded name, and an entry that goes in it.
type Visit<'v> = &'v mut dyn FnMut(Option<Table>, &[u8], Ref);

/// All that the entry at `at` adds to a segment, but for its postings.
pub(in crate::space) fn each_saved_list(log: &Log, at: Ref, visit: Visit) {
    each_filing(log, at, &mut |filing, item| visit(filing.table(), &encode(&filing), item));
    each_tag(log, at, &mut |tag| visit(Some(Table::Tags), &encode(&tag), at));
    each_erasure_tag(log, at, &mut |tag| visit(Some(Table::ErasureTags), &encode(&tag), at));
}

fn encode(name: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(name).unwrap_or_default()
}

impl Filing<'_> {
    fn table(&self) -> Option<Table> {
        match self {
            Self::Id(_) => Some(Table::Ids),
            Self::Claim { .. } => Some(Table::Claims),
            _ => None,
        }
    }
}

impl Catalog {
    /// Its tables, in the order of its residencies.
    pub const TABLES: [Table; 4] = [Table::Ids, Table::Claims, Table::Tags, Table::ErasureTags];

    pub fn set_residencies(&mut self, residencies: [Residency; 4]) {
        self.residencies = Some(Box::new(residencies));
        self.tags.file_erasure_tags_from_now_on();
    }

    pub fn residency(&self, table: Table) -> Option<&Residency> {
        self.residencies.as_ref()?.get(Self::TABLES.iter().position(|&own| own == table)?)
    }

    pub fn residency_mut(&mut self, table: Table) -> Option<&mut Residency> {
        self.residencies.as_mut()?.get_mut(Self::TABLES.iter().position(|&own| own == table)?)
    }

    /// Whether the list with this name is in RAM. If not, this notes a miss.
    pub(super) fn need(&self, table: Table, name: &impl Serialize) -> bool {
        self.residency(table).is_none_or(|residency| residency.need(table.hash(&encode(name)), 0))
    }

    pub(super) fn need_claims(&self, scope: &str, key: &Key) {
        if self.residencies.is_some() {
            self.need(
                Table::Claims,
                &Filing::Claim { scope, key: key.clone(), list: ClaimList::Vouched, start: [0; 8] },
            );
        }
    }

    pub fn names(&self) -> impl Iterator<Item = (&str, Ref)> {
        self.names.iter().map(|(name, &at)| (&**name, at))
    }

    /// Takes in the items that segments hold for one list. `None` if its name is damaged.
    pub fn load(&mut self, table: Option<Table>, name: &[u8], items: Vec<u32>) -> Option<()> {
        let items: Vec<Ref> = items.into_iter().map(Ref::new).collect();
        if let Some(table @ (Table::Tags | Table::ErasureTags)) = table {
            self.tags.prepend(table, postcard::from_bytes(name).ok()?, items);
            return Some(());
        }
        match postcard::from_bytes(name).ok()? {
            // A later state of a task may hold the id already.
            Filing::Id(id) => _ = self.ids.entry(id.into()).or_insert(*items.last()?),
            filing @ (Filing::InSpace(_) | Filing::InScope(..)) => self.edit_list(&filing, |list| {
                let is_in_order = list.last() <= items.first();
                list.extend(items);
                if !is_in_order {
                    list.sort();
                }
            }),
            filing => items.into_iter().for_each(|at| self.toggle(&filing, at, true)),
        }
        Some(())
    }
}
