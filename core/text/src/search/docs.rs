//! What the index keeps of each document besides its terms.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Doc;
use super::column::Column;
use super::terms::remove_sorted;

/// No document, thread or partition.
pub(super) const NONE: u32 = u32::MAX;
/// Thread numbers are dense, so one this far past the number of documents is damage, and must not size a table.
const THREAD_SLACK: usize = 1 << 16;

/// The facts about a document that ranking uses.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Traits {
    pub partition: u32,
    pub thread: Option<u32>,
    /// When it was stated, in days since 1970.
    pub day: i32,
    /// In words.
    pub length: u16,
    pub flags: u8,
}

impl Traits {
    /// It has a speaker.
    pub const SPOKEN: u8 = 1;
    /// It holds a question mark.
    pub const ASKS: u8 = 2;
    /// It holds a word such as "yesterday".
    pub const TELLS_TIME: u8 = 4;
    /// It holds a number, or a word such as "moved".
    pub const HINTS_AT_CHANGE: u8 = 8;
}

#[derive(Default)]
pub(super) struct Partition {
    pub docs: Vec<Doc>,
    pub words: u64,
}

/// One column for each trait, so that a scan reads only what it needs. A hole is 0 in all of them.
#[derive(Default)]
pub(super) struct Docs {
    /// One more than the number of its partition, and of its thread.
    partition_of: Column,
    thread_of: Column,
    /// How far back the document before it in its thread lies, and how far on the one after it.
    to_previous: Column,
    to_next: Column,
    lengths: Column,
    days: Column,
    flags: Vec<u8>,
    partitions: FxHashMap<u32, Partition>,
    /// The newest document of each thread.
    tails: Vec<Doc>,
}

impl Docs {
    pub fn with_room_for(docs: usize) -> Self {
        let [partition_of, thread_of, to_previous, to_next, lengths, days] = [docs; 6].map(Column::zeros);
        let flags = Vec::with_capacity(docs);
        Self { partition_of, thread_of, to_previous, to_next, lengths, days, flags, ..Self::default() }
    }

    pub fn len(&self) -> Doc {
        self.flags.len() as Doc
    }

    pub fn thread_count(&self) -> usize {
        self.tails.len()
    }

    pub fn exists(&self, doc: Doc) -> bool {
        self.partition(doc) != NONE
    }

    pub fn partitions(&self) -> &FxHashMap<u32, Partition> {
        &self.partitions
    }

    /// `NONE` for a hole.
    #[inline(always)]
    pub fn partition(&self, doc: Doc) -> u32 {
        self.partition_of.get(doc).wrapping_sub(1)
    }

    #[inline(always)]
    pub fn length(&self, doc: Doc) -> u16 {
        self.lengths.get(doc) as u16
    }

    pub fn day(&self, doc: Doc) -> i32 {
        self.days.get(doc).cast_signed()
    }

    pub fn has(&self, doc: Doc, flag: u8) -> bool {
        self.flags.get(doc as usize).is_some_and(|flags| flags & flag != 0)
    }

    /// The number of its thread, or `NONE`.
    #[inline(always)]
    pub fn thread(&self, doc: Doc) -> u32 {
        self.thread_of.get(doc).wrapping_sub(1)
    }

    /// The document before it in its thread, or `NONE`.
    pub fn previous(&self, doc: Doc) -> Doc {
        match self.to_previous.get(doc) {
            0 => NONE,
            distance => doc - distance,
        }
    }

    /// The document after it in its thread, or `NONE`.
    pub fn next(&self, doc: Doc) -> Doc {
        match self.to_next.get(doc) {
            0 => NONE,
            distance => doc + distance,
        }
    }

    pub fn traits(&self, doc: Doc) -> Option<Traits> {
        self.exists(doc).then(|| Traits {
            partition: self.partition(doc),
            thread: Some(self.thread(doc)).filter(|&thread| thread != NONE),
            day: self.day(doc),
            length: self.length(doc),
            flags: self.flags.get(doc as usize).copied().unwrap_or(0),
        })
    }

    pub fn push(&mut self, traits: Option<Traits>) {
        let doc = self.len();
        self.push_unlisted(traits);
        if self.exists(doc) {
            let words = u64::from(self.length(doc));
            let partition = self.partitions.entry(self.partition(doc)).or_default();
            partition.docs.push(doc);
            partition.words += words;
        }
    }

    /// As [`Self::push`], but leaves the partitions' lists to [`Self::list_all`].
    pub fn push_unlisted(&mut self, traits: Option<Traits>) {
        let doc = self.len();
        let Some(traits) = traits.filter(|traits| traits.partition != NONE) else { return self.flags.push(0) };
        self.flags.push(traits.flags);
        self.partition_of.set(doc, traits.partition + 1);
        self.lengths.set(doc, traits.length.into());
        self.days.set(doc, traits.day.cast_unsigned());
        let Some(thread) = traits.thread.filter(|&thread| (thread as usize) < doc as usize + THREAD_SLACK) else {
            return;
        };
        self.thread_of.set(doc, thread + 1);
        if thread as usize >= self.tails.len() {
            self.tails.resize(thread as usize + 1, NONE);
        }
        if let Some(tail) = self.tails.get_mut(thread as usize) {
            let previous = std::mem::replace(tail, doc);
            self.link(previous, doc);
        }
    }

    /// Makes the lists of so many partitions. It counts first, so that no list takes more room than it needs.
    pub fn list_all(&mut self, partitions: usize) {
        let mut counts = vec![0; partitions];
        for doc in 0..self.len() {
            if let Some(count) = counts.get_mut(self.partition(doc) as usize) {
                *count += 1;
            }
        }
        let empty = |count: usize| Partition { docs: Vec::with_capacity(count + count / 16), words: 0 };
        let mut all: Vec<Partition> = counts.into_iter().map(empty).collect();
        for doc in 0..self.len() {
            if let Some(partition) = all.get_mut(self.partition(doc) as usize) {
                partition.docs.push(doc);
                partition.words += u64::from(self.length(doc));
            }
        }
        self.partitions = (0..).zip(all).filter(|(_, partition)| !partition.docs.is_empty()).collect();
    }

    /// Makes two documents neighbours in their thread. Either may be `NONE`.
    #[inline(always)]
    fn link(&mut self, previous: Doc, next: Doc) {
        let distance = if previous == NONE || next == NONE { 0 } else { next - previous };
        self.to_next.set(previous, distance);
        self.to_previous.set(next, distance);
    }

    pub fn move_to(&mut self, doc: Doc, number: u32) {
        let (old, words) = (self.partition(doc), u64::from(self.length(doc)));
        let Some(from) = self.partitions.get_mut(&old) else { return };
        remove_sorted(&mut from.docs, &[doc], |&doc| doc);
        from.words -= words;
        if from.docs.is_empty() {
            self.partitions.remove(&old);
        }
        let to = self.partitions.entry(number).or_default();
        to.docs.insert(to.docs.partition_point(|&other| other < doc), doc);
        to.words += words;
        self.partition_of.set(doc, number + 1);
    }

    /// Turns documents into holes, and closes the gaps in their threads.
    pub fn remove(&mut self, docs: impl Iterator<Item = Doc>) {
        let mut gone: FxHashMap<u32, Partition> = FxHashMap::default();
        for doc in docs {
            let Some(traits) = self.traits(doc) else { continue };
            let part = gone.entry(traits.partition).or_default();
            part.docs.push(doc);
            part.words += u64::from(traits.length);
            let (thread, previous, next) = (self.thread(doc), self.previous(doc), self.next(doc));
            self.link(previous, next);
            if let Some(tail) = self.tails.get_mut(thread as usize).filter(|_| next == NONE) {
                *tail = previous;
            }
            let Self { partition_of, thread_of, to_previous, to_next, lengths, days, flags, .. } = self;
            for column in [partition_of, thread_of, to_previous, to_next, lengths, days] {
                column.set(doc, 0);
            }
            if let Some(flags) = flags.get_mut(doc as usize) {
                *flags = 0;
            }
        }
        for (number, mut part) in gone {
            let Some(partition) = self.partitions.get_mut(&number) else { continue };
            part.docs.sort_unstable();
            remove_sorted(&mut partition.docs, &part.docs, |&doc| doc);
            partition.words -= part.words;
            if partition.docs.is_empty() {
                self.partitions.remove(&number);
            }
        }
    }
}
