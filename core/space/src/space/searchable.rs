//! Keeps the search index in step with the log, and numbers the partitions and threads that it speaks of.

use rustc_hash::FxHashMap;

use super::relevance::doc_of;
use super::{Audience, Log, Stored};
use crate::api::Kind;
use crate::log::Ref;
use crate::search::{Document, Index};

/// An [`Audience`], with its scope as the entry that names it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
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

#[derive(Default)]
pub(super) struct Searchable {
    pub index: Index,
    /// By number.
    pub partitions: Vec<Partition>,
    partition_numbers: FxHashMap<Partition, u32>,
    /// The number of each thread of each scope, and how many records it has.
    threads: FxHashMap<(Ref, Box<str>), (u32, u32)>,
    next_thread: u32,
}

impl Stored<'_> {
    /// Directives govern whatever the query, and drafts are not memory, so neither is searched.
    pub fn is_searchable(self) -> bool {
        !self.kind().is_directive() && self.kind() != Kind::Draft
    }

    fn partition(self) -> Partition {
        Partition { scope: self.head.scope, sensitive: self.is_sensitive(), facts: self.kind() == Kind::Fact }
    }

    fn thread_name(self) -> Option<(Ref, Box<str>)> {
        Some((self.head.scope, self.body.thread.as_ref().filter(|_| self.kind() == Kind::Episode)?.clone()))
    }

    /// The words that are searched beside its text.
    fn key_words(self) -> String {
        let key = self.key().map(|key| format!("{} {} {}", key.subject, key.attribute, key.value));
        key.or_else(|| self.details().check_first.as_ref().map(|items| items.join(" "))).unwrap_or_default()
    }
}

fn document<'a>(record: Stored<'a>, key: &'a str, (partition, thread): (u32, Option<u32>)) -> Document<'a> {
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

    fn partition_number(&mut self, record: Stored, partition: Option<u32>) -> u32 {
        *self.partition_numbers.entry(record.partition()).or_insert_with(|| {
            let number = partition.unwrap_or(self.partitions.len() as u32);
            self.partitions.resize(self.partitions.len().max(number as usize + 1), Partition::default());
            self.partitions.get_mut(number as usize).into_iter().for_each(|slot| *slot = record.partition());
            number
        })
    }

    fn number(&mut self, record: Stored, partition: Option<u32>, thread: Option<u32>) -> (u32, Option<u32>) {
        let partition = self.partition_number(record, partition);
        let thread = record.thread_name().map(|name| {
            let (number, records) = self.threads.entry(name).or_insert((thread.unwrap_or(self.next_thread), 0));
            *records += 1;
            self.next_thread = self.next_thread.max(number.saturating_add(1));
            *number
        });
        (partition, thread)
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
    pub fn move_to_its_partition(&mut self, record: Stored) {
        let partition = self.partition_number(record, None);
        self.index.move_to(doc_of(record.at), partition);
    }

    /// Indexes the next entry of the log.
    pub fn push(&mut self, record: Option<Stored>) {
        let Some(record) = record.filter(|record| record.is_searchable()) else { return self.index.push(None) };
        let place = self.number(record, None, None);
        self.index.push(Some(&document(record, &record.key_words(), place)));
    }

    pub fn remove<'a>(&mut self, records: impl Iterator<Item = Stored<'a>>) {
        let placed =
            records.filter_map(|record| Some((record, record.key_words(), self.index.place(doc_of(record.at))?)));
        let placed: Vec<_> = placed.collect();
        if placed.is_empty() {
            return;
        }
        for name in placed.iter().filter_map(|(record, ..)| record.thread_name()) {
            if let Some((number, records @ 2..)) = self.threads.remove(&name) {
                self.threads.insert(name, (number, records - 1));
            }
        }
        let documents = placed.iter().map(|(record, key, place)| (doc_of(record.at), document(*record, key, *place)));
        self.index.remove(&documents.collect::<Vec<_>>());
    }
}
