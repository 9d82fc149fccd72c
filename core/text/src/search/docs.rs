//! What the index keeps of each document besides its terms.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Doc;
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

/// A document's place in its thread.
#[derive(Clone, Copy)]
pub(super) struct ThreadLinks {
    pub thread: u32,
    pub previous: Doc,
    pub next: Doc,
}

const UNLINKED: ThreadLinks = ThreadLinks { thread: NONE, previous: NONE, next: NONE };

#[derive(Default)]
pub(super) struct Partition {
    pub docs: Vec<Doc>,
    pub words: u64,
}

/// One column for each trait, so that a scan reads only what it needs. A hole's partition is `NONE`.
#[derive(Default)]
pub(super) struct Docs {
    partition_of: Vec<u32>,
    lengths: Vec<u16>,
    days: Vec<i32>,
    flags: Vec<u8>,
    /// It ends at the last document that has a thread.
    links: Vec<ThreadLinks>,
    partitions: FxHashMap<u32, Partition>,
    /// The newest document of each thread.
    tails: Vec<Doc>,
}

fn set<T>(column: &mut [T], at: u32, value: T) {
    if let Some(cell) = column.get_mut(at as usize) {
        *cell = value;
    }
}

impl Docs {
    pub fn len(&self) -> Doc {
        self.lengths.len() as Doc
    }

    pub fn reserve(&mut self, docs: usize) {
        self.partition_of.reserve_exact(docs);
        self.lengths.reserve_exact(docs);
        self.days.reserve_exact(docs);
        self.flags.reserve_exact(docs);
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

    pub fn partition(&self, doc: Doc) -> u32 {
        self.partition_of.get(doc as usize).copied().unwrap_or(NONE)
    }

    pub fn length(&self, doc: Doc) -> u16 {
        self.lengths.get(doc as usize).copied().unwrap_or(0)
    }

    pub fn day(&self, doc: Doc) -> i32 {
        self.days.get(doc as usize).copied().unwrap_or(0)
    }

    pub fn has(&self, doc: Doc, flag: u8) -> bool {
        self.flags.get(doc as usize).is_some_and(|flags| flags & flag != 0)
    }

    pub fn links(&self, doc: Doc) -> ThreadLinks {
        self.links.get(doc as usize).copied().unwrap_or(UNLINKED)
    }

    /// The number of its thread, or `NONE`. A space without threads is spared the look-up.
    pub fn thread(&self, doc: Doc) -> u32 {
        if self.tails.is_empty() { NONE } else { self.links(doc).thread }
    }

    pub fn traits(&self, doc: Doc) -> Option<Traits> {
        self.exists(doc).then(|| Traits {
            partition: self.partition(doc),
            thread: Some(self.links(doc).thread).filter(|&thread| thread != NONE),
            day: self.day(doc),
            length: self.length(doc),
            flags: self.flags.get(doc as usize).copied().unwrap_or(0),
        })
    }

    pub fn push(&mut self, traits: Option<Traits>) {
        let doc = self.len();
        let hole = Traits { partition: NONE, thread: None, day: 0, length: 0, flags: 0 };
        let traits = traits.filter(|traits| traits.partition != NONE).unwrap_or(hole);
        self.partition_of.push(traits.partition);
        self.lengths.push(traits.length);
        self.days.push(traits.day);
        self.flags.push(traits.flags);
        let thread = traits.thread.filter(|&thread| (thread as usize) < doc as usize + THREAD_SLACK);
        if let Some(thread) = thread {
            let links = self.append(thread, doc);
            self.links.resize(doc as usize, UNLINKED);
            self.links.push(links);
        }
        if traits.partition != NONE {
            let partition = self.partitions.entry(traits.partition).or_default();
            partition.docs.push(doc);
            partition.words += u64::from(traits.length);
        }
    }

    fn append(&mut self, thread: u32, doc: Doc) -> ThreadLinks {
        self.tails.resize(self.tails.len().max(thread as usize + 1), NONE);
        let previous = self.tails.get(thread as usize).copied().unwrap_or(NONE);
        set(&mut self.tails, thread, doc);
        if let Some(links) = self.links.get_mut(previous as usize) {
            links.next = doc;
        }
        ThreadLinks { thread, previous, next: NONE }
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
        set(&mut self.partition_of, doc, number);
    }

    /// Turns documents into holes, and closes the gaps in their threads.
    pub fn remove(&mut self, docs: impl Iterator<Item = Doc>) {
        let mut gone: FxHashMap<u32, Partition> = FxHashMap::default();
        for doc in docs {
            let Some(traits) = self.traits(doc) else { continue };
            let part = gone.entry(traits.partition).or_default();
            part.docs.push(doc);
            part.words += u64::from(traits.length);
            let ThreadLinks { thread, previous, next } = self.links(doc);
            if let Some(links) = self.links.get_mut(previous as usize) {
                links.next = next;
            }
            match self.links.get_mut(next as usize) {
                Some(links) => links.previous = previous,
                None => set(&mut self.tails, thread, previous),
            }
            set(&mut self.partition_of, doc, NONE);
            set(&mut self.lengths, doc, 0);
            set(&mut self.days, doc, 0);
            set(&mut self.flags, doc, 0);
            set(&mut self.links, doc, UNLINKED);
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
