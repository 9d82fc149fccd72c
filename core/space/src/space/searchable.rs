//! Keeps the search index in step with the log, and numbers the partitions and threads that it speaks of.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use stillso_text::search::{Document, Index, Traits};
use stillso_types::api::{Kind, Position};
use xxhash_rust::xxh64::xxh64;

use super::relevance::doc_of;
use super::segment::{DocumentReader, SavedDocument};
use super::{Audience, Log, StoredRecord};
use crate::log::Ref;

/// An [`Audience`], with its scope as the entry that names it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Partition {
    pub scope: Ref,
    pub sensitive: bool,
    pub facts: bool,
}

impl Partition {
    pub fn audience(self, log: &Log) -> Audience<'_> {
        Audience { scope: log.name(self.scope), sensitive: self.sensitive, facts: self.facts }
    }
}

/// A hash of a thread's scope and name.
pub(super) type ThreadId = [u8; 8];

#[derive(Default)]
pub(super) struct Searchable {
    pub index: Index,
    /// By number.
    pub partitions: Vec<Partition>,
    partition_numbers: FxHashMap<Partition, u32>,
    /// The number of each thread of each scope, and how many records it has.
    threads: FxHashMap<ThreadId, (u32, u32)>,
    next_thread: u32,
}

impl StoredRecord<'_> {
    /// Directives govern whatever the query, and drafts are not memory, so neither is searched.
    pub fn is_searchable(self) -> bool {
        !self.kind().is_directive() && self.kind() != Kind::Draft
    }

    fn partition(self) -> Partition {
        Partition { scope: self.head.scope, sensitive: self.is_sensitive(), facts: self.kind() == Kind::Fact }
    }

    fn thread_id(self) -> Option<ThreadId> {
        let thread = self.body.thread.as_ref().filter(|_| self.kind() == Kind::Episode)?;
        Some(xxh64(thread.as_bytes(), self.head.scope.position().into()).to_le_bytes())
    }

    /// The terms under which the index has it.
    pub(super) fn indexed_terms(self) -> BTreeSet<String> {
        if self.is_searchable() { document(self, &self.key_words(), (0, None)).terms() } else { BTreeSet::new() }
    }

    /// The words that are searched beside its text.
    fn key_words(self) -> String {
        let key = self.key().map(|key| format!("{} {} {}", key.subject, key.attribute, key.value));
        key.or_else(|| self.details().check_first.as_ref().map(|items| items.join(" "))).unwrap_or_default()
    }
}

fn document<'a>(record: StoredRecord<'a>, key: &'a str, (partition, thread): (u32, Option<u32>)) -> Document<'a> {
    let speaker = record.source().filter(|_| record.kind() == Kind::Episode);
    let text = record.body.text.as_deref().unwrap_or_default();
    Document { text, key, partition, speaker, thread, stated_at_ms: record.stated_at() }
}

impl Searchable {
    /// Takes over a saved index, with the numbers that it was built with. `None` if it does not fit the log.
    pub fn adopt(index: Index, log: &Log) -> Option<Self> {
        let mut searchable = Self::default();
        for record in log.records().filter(|record| record.is_searchable()) {
            let (partition, thread) = index.place(doc_of(record.at)).filter(|place| place.0 < log.len())?;
            searchable.number(record, Some(partition), thread);
        }
        (index.len() == log.len()).then_some(Self { index, ..searchable })
    }

    /// The number of a partition. A new one gets the `given` number, or else the next.
    fn partition_number(&mut self, partition: Partition, given: Option<u32>) -> u32 {
        *self.partition_numbers.entry(partition).or_insert_with(|| {
            let number = given.unwrap_or(self.partitions.len() as u32);
            self.partitions.resize(self.partitions.len().max(number as usize + 1), Partition::default());
            if let Some(slot) = self.partitions.get_mut(number as usize) {
                *slot = partition;
            }
            number
        })
    }

    /// The number of a thread, which now has one more record.
    fn thread_number(&mut self, thread: ThreadId, given: Option<u32>) -> u32 {
        let (number, records) = self.threads.entry(thread).or_insert((given.unwrap_or(self.next_thread), 0));
        *records += 1;
        self.next_thread = self.next_thread.max(number.saturating_add(1));
        *number
    }

    fn number(&mut self, record: StoredRecord, partition: Option<u32>, thread: Option<u32>) -> (u32, Option<u32>) {
        let partition = self.partition_number(record.partition(), partition);
        (partition, record.thread_id().map(|id| self.thread_number(id, thread)))
    }

    /// An index that is to be given `saved` entries as a [`DocumentReader`].
    pub fn paged(saved: Position) -> Self {
        Self { index: Index::paged(saved), ..Self::default() }
    }

    pub fn saved_document(&self, log: &Log, at: Ref) -> Option<SavedDocument> {
        let (Traits { day, length, flags, .. }, record) = self.index.traits(doc_of(at)).zip(log.record(at))?;
        Some(SavedDocument { partition: record.partition(), thread: record.thread_id(), day, length, flags })
    }

    /// The partitions of one scope, each with its number.
    pub fn partitions_of(&self, scope: Ref) -> impl Iterator<Item = (Partition, u32)> {
        let all = [(false, false), (false, true), (true, false), (true, true)];
        all.into_iter().filter_map(move |(sensitive, facts)| {
            let partition = Partition { scope, sensitive, facts };
            Some((partition, *self.partition_numbers.get(&partition)?))
        })
    }

    /// Follows a record that a correction has made sensitive, so that it no longer moves other records' scores.
    pub fn make_sensitive(&mut self, at: Ref) {
        let old = self.index.place(doc_of(at)).and_then(|(number, _)| self.partitions.get(number as usize));
        if let Some(&old) = old {
            let number = self.partition_number(Partition { sensitive: true, ..old }, None);
            self.index.move_to(doc_of(at), number);
        }
    }

    /// Indexes the next entry of the log.
    pub fn push(&mut self, record: Option<StoredRecord>) {
        let Some(record) = record.filter(|record| record.is_searchable()) else { return self.index.push(None) };
        let place = self.number(record, None, None);
        self.index.push(Some(&document(record, &record.key_words(), place)));
    }

    pub fn remove<'a>(&mut self, records: impl Iterator<Item = StoredRecord<'a>>) {
        let placed =
            records.filter_map(|record| Some((record, record.key_words(), self.index.place(doc_of(record.at))?)));
        let placed: Vec<_> = placed.collect();
        if placed.is_empty() {
            return;
        }
        for name in placed.iter().filter_map(|(record, ..)| record.thread_id()) {
            if let Some((number, records @ 2..)) = self.threads.remove(&name) {
                self.threads.insert(name, (number, records - 1));
            }
        }
        let documents = placed.iter().map(|(record, key, place)| (doc_of(record.at), document(*record, key, *place)));
        self.index.remove(&documents.collect::<Vec<_>>());
    }
}

/// No saved document is ever removed from the index, so a thread's records need no counting.
impl DocumentReader for Searchable {
    type Partition = u32;
    type Thread = u32;

    fn partition(&mut self, partition: Partition) -> u32 {
        self.partition_number(partition, None)
    }

    fn thread(&mut self, thread: ThreadId) -> u32 {
        self.thread_number(thread, None)
    }

    fn push(&mut self, document: Option<SavedDocument<u32, u32>>) {
        let traits =
            |SavedDocument { partition, thread, day, length, flags }| Traits { partition, thread, day, length, flags };
        self.index.push_traits(document.map(traits));
    }
}
