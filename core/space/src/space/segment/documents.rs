//! What the search index knows of each entry, in about two bytes: a field is written only where it changes.

use crate::log::Ref;
use crate::space::searchable::{Partition, ThreadId};

/// A searchable record, with its partition and thread by name, since their numbers are one process's own.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::space) struct SavedDocument {
    pub partition: Partition,
    pub thread: Option<ThreadId>,
    pub day: i32,
    pub length: u16,
    /// Four bits.
    pub flags: u8,
}

// The low half of an entry's first byte. The high half is its flags.
const IS_DOCUMENT: u8 = 1;
const NEW_PARTITION: u8 = 2;
const NEW_THREAD: u8 = 4;
const NEW_DAY: u8 = 8;

/// `None` is an entry that is not searched.
pub(super) fn encode(documents: &[Option<SavedDocument>]) -> Vec<u8> {
    let (mut bytes, mut last) = (Vec::new(), SavedDocument::default());
    for &document in documents {
        let Some(document) = document else {
            bytes.push(0);
            continue;
        };
        debug_assert!(document.flags < 16);
        let changed = (u8::from(document.partition != last.partition) * NEW_PARTITION)
            | (u8::from(document.thread != last.thread) * NEW_THREAD)
            | (u8::from(document.day != last.day) * NEW_DAY);
        bytes.push(document.flags << 4 | changed | IS_DOCUMENT);
        if changed & NEW_PARTITION != 0 {
            let Partition { scope, sensitive, facts } = document.partition;
            write(&mut bytes, &(scope, sensitive, facts));
        }
        if changed & NEW_THREAD != 0 {
            write(&mut bytes, &document.thread);
        }
        if changed & NEW_DAY != 0 {
            write(&mut bytes, &document.day);
        }
        write(&mut bytes, &document.length);
        last = document;
    }
    bytes
}

/// Visits each entry in turn. `None` if the bytes are damaged.
pub(super) fn decode(mut bytes: &[u8], mut visit: impl FnMut(Option<&SavedDocument>)) -> Option<()> {
    let mut document = SavedDocument::default();
    while let Some(&first) = bytes.split_off_first() {
        if first & IS_DOCUMENT == 0 {
            visit(None);
            continue;
        }
        document.flags = first >> 4;
        if first & NEW_PARTITION != 0 {
            let (scope, sensitive, facts): (Ref, bool, bool) = read(&mut bytes)?;
            document.partition = Partition { scope, sensitive, facts };
        }
        if first & NEW_THREAD != 0 {
            document.thread = read(&mut bytes)?;
        }
        if first & NEW_DAY != 0 {
            document.day = read(&mut bytes)?;
        }
        document.length = read(&mut bytes)?;
        visit(Some(&document));
    }
    Some(())
}

pub(super) fn decode_all(bytes: &[u8]) -> Option<Vec<Option<SavedDocument>>> {
    let mut documents = Vec::new();
    decode(bytes, |document| documents.push(document.copied()))?;
    Some(documents)
}

fn write(bytes: &mut Vec<u8>, value: &impl serde::Serialize) {
    *bytes = postcard::to_extend(value, std::mem::take(bytes)).unwrap_or_default();
}

fn read<T: serde::de::DeserializeOwned>(bytes: &mut &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    *bytes = rest;
    Some(value)
}
