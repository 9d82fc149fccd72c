//! What the search index knows of each entry, in a few bytes: a field is written only where it changes, and a partition or
//! a thread is spelt out only the first time.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::lists::take_number;
use crate::space::searchable::{Partition, ThreadId};

/// A searchable record. Its partition and thread are saved by name, since their numbers are one process's own.
#[derive(Clone, Copy, Default)]
pub(in crate::space) struct SavedDocument<P = Partition, T = ThreadId> {
    pub partition: P,
    pub thread: Option<T>,
    pub day: i32,
    pub length: u16,
    /// Four bits.
    pub flags: u8,
}

/// Takes in a segment's documents, with what it makes of each partition and thread.
pub(in crate::space) trait DocumentReader {
    type Partition: Copy + Default;
    type Thread: Copy + Default;

    fn partition(&mut self, partition: Partition) -> Self::Partition;
    fn thread(&mut self, thread: ThreadId) -> Self::Thread;
    /// `None` is an entry that is not searched.
    fn push(&mut self, document: Option<SavedDocument<Self::Partition, Self::Thread>>);
}

impl DocumentReader for Vec<Option<SavedDocument>> {
    type Partition = Partition;
    type Thread = ThreadId;

    fn partition(&mut self, partition: Partition) -> Partition {
        partition
    }

    fn thread(&mut self, thread: ThreadId) -> ThreadId {
        thread
    }

    fn push(&mut self, document: Option<SavedDocument>) {
        Vec::push(self, document);
    }
}

// The low half of an entry's first byte. The high half is its flags.
const IS_DOCUMENT: u8 = 1;
const NEW_PARTITION: u8 = 2;
const NEW_THREAD: u8 = 4;
const NEW_DAY: u8 = 8;

pub(super) fn encode(documents: &[Option<SavedDocument>]) -> Vec<u8> {
    let (mut bytes, mut last) = (Vec::new(), SavedDocument::default());
    let (mut partitions, mut threads) = (FxHashMap::default(), FxHashMap::default());
    for &document in documents {
        let Some(document) = document else {
            bytes.push(0);
            continue;
        };
        debug_assert!(document.flags < 16);
        let changed = (u8::from(document.partition != last.partition || partitions.is_empty()) * NEW_PARTITION)
            | (u8::from(document.thread != last.thread) * NEW_THREAD)
            | (u8::from(document.day != last.day) * NEW_DAY);
        bytes.push(document.flags << 4 | changed | IS_DOCUMENT);
        if changed & NEW_PARTITION != 0 {
            write_numbered(&mut bytes, &mut partitions, document.partition);
        }
        if changed & NEW_THREAD != 0 {
            write_numbered(&mut bytes, &mut threads, document.thread);
        }
        if changed & NEW_DAY != 0 {
            write(&mut bytes, &document.day);
        }
        write(&mut bytes, &document.length);
        last = document;
    }
    bytes
}

/// `None` if the bytes are damaged.
// WASM engines optimise a function between calls, so a long loop must not be inlined into a task.
#[inline(never)]
pub(super) fn decode<R: DocumentReader>(mut bytes: &[u8], reader: &mut R) -> Option<()> {
    let mut document = SavedDocument::<R::Partition, R::Thread>::default();
    let (mut partitions, mut threads) = (Vec::new(), Vec::new());
    while let Some(&first) = bytes.split_off_first() {
        if first & IS_DOCUMENT == 0 {
            reader.push(None);
            continue;
        }
        document.flags = first >> 4;
        if first & NEW_PARTITION != 0 {
            document.partition = read_numbered(&mut bytes, &mut partitions, |partition| reader.partition(partition))?;
        }
        if first & NEW_THREAD != 0 {
            let convert = |thread: Option<ThreadId>| thread.map(|thread| reader.thread(thread));
            document.thread = read_numbered(&mut bytes, &mut threads, convert)?;
        }
        if first & NEW_DAY != 0 {
            document.day = read(&mut bytes)?;
        }
        document.length = take_number(&mut bytes)?.try_into().ok()?;
        reader.push(Some(document));
    }
    Some(())
}

pub(super) fn decode_all(bytes: &[u8]) -> Option<Vec<Option<SavedDocument>>> {
    let mut documents = Vec::new();
    decode(bytes, &mut documents).map(|()| documents)
}

/// Writes a value's number among those `seen`, and then the value itself if that is the next number.
fn write_numbered<V: Serialize + Hash + Eq + Copy>(bytes: &mut Vec<u8>, seen: &mut FxHashMap<V, u32>, value: V) {
    let next = seen.len() as u32;
    let number = *seen.entry(value).or_insert(next);
    write(bytes, &number);
    if number == next {
        write(bytes, &value);
    }
}

fn read_numbered<V: DeserializeOwned, C: Copy>(
    bytes: &mut &[u8],
    seen: &mut Vec<C>,
    convert: impl FnOnce(V) -> C,
) -> Option<C> {
    let number = take_number(bytes)? as usize;
    if number == seen.len() {
        seen.push(convert(read(bytes)?));
    }
    seen.get(number).copied()
}

fn write(bytes: &mut Vec<u8>, value: &impl Serialize) {
    *bytes = postcard::to_extend(value, std::mem::take(bytes)).unwrap_or_default();
}

fn read<T: DeserializeOwned>(bytes: &mut &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    *bytes = rest;
    Some(value)
}
