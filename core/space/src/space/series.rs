//! Which `confirm_all` entries confirmed a record, at a cost that follows a table's changes and not its size.
//!
//! The entries about one source and scope form a series. A record notes only the entry at which it joined a series, and
//! the one at which it left. A row that is in every daily table for a year notes one entry.

use rustc_hash::FxHashMap;
use stillso_types::api::Position;
use stillso_types::sorting::Collecting;

use crate::log::{Ref, Runs};

/// The names of a source and a scope. Any grouping would give the same answers; this one keeps the notes few.
pub(super) type Table = (Ref, Ref);

#[derive(Default)]
pub(super) struct Series {
    /// Ascending.
    entries: FxHashMap<Table, Vec<Ref>>,
    /// For each record, the entries at which it joined or left a series, ascending.
    turns: FxHashMap<Ref, Vec<(Table, Ref)>>,
}

impl Series {
    pub fn last(&self, table: Table) -> Option<Ref> {
        self.entries.get(&table)?.last().copied()
    }

    /// Adds the entry at `at`. `before` is what the last entry of its series confirmed.
    pub fn push(&mut self, table: Table, at: Ref, records: &Runs, before: Option<&Runs>) {
        self.entries.entry(table).or_default().push(at);
        for record in differing(records, before) {
            self.turns.entry(record).or_default().push((table, at));
        }
    }

    /// The first half of undoing a push. It leaves [`Self::last`] at the entry before.
    pub fn pop_entry(&mut self, table: Table) {
        self.entries.entry(table).or_default().pop();
    }

    pub fn pop_turns(&mut self, records: &Runs, before: Option<&Runs>) {
        for record in differing(records, before) {
            let turns = self.turns.entry(record).or_default();
            turns.pop();
            if turns.is_empty() {
                self.turns.remove(&record);
            }
        }
    }

    pub fn has(&self, record: Ref) -> bool {
        self.turns.contains_key(&record)
    }

    /// Each unbroken stretch of entries, up to `known`, that confirmed a record.
    pub fn stretches(&self, record: Ref, known: Position) -> Vec<&[Ref]> {
        let Some(turns) = self.turns.get(&record) else { return Vec::new() };
        let mut found = Vec::new();
        for table in turns.iter().map(|&(table, _)| table).collect_set() {
            let entries = self.entries.get(&table).map_or(&[][..], Vec::as_slice);
            let mut own = turns.iter().filter(|turn| turn.0 == table).map(|&(_, at)| at);
            while let Some(joined) = own.next() {
                let left = own.next().unwrap_or(Ref::MAX);
                let start = entries.partition_point(|&at| at < joined);
                let end = entries.partition_point(|&at| at < left && at <= known);
                found.extend(entries.get(start..end));
            }
        }
        found
    }
}

/// The positions that are in one set and not in the other.
fn differing(records: &Runs, before: Option<&Runs>) -> Vec<Ref> {
    if before == Some(records) {
        return Vec::new();
    }
    let (mut found, mut before) = (Vec::new(), before.into_iter().flat_map(Runs::iter).peekable());
    for record in records.iter() {
        while let Some(gone) = before.next_if(|&other| other < record) {
            found.push(gone);
        }
        if before.next_if_eq(&record).is_none() {
            found.push(record);
        }
    }
    found.extend(before);
    found
}
