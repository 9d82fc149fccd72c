//! The golden test of the index: whatever changes what it holds for a text must raise `INDEX_LAYOUT`.

use xxhash_rust::xxh64::xxh64;

use super::{index_of, note, turn};
use crate::search::{Document, INDEX_LAYOUT};
use crate::words::INDEXED_LISTS;

/// The checksum of each layout's index of the texts below, with its word lists. Add a line for a new layout, and change none.
const CHECKSUMS: &[(u32, u64)] = &[(1, 0xdf89e15965d326fd), (2, 0xa8c8ef2f9adc1bd9), (3, 0xe31e9a8454b5fbb8)];

#[test]
fn the_index_changes_only_with_its_layout() {
    let index = index_of(&[
        note("I moved to Berlin last week, and I don't eat meat any more. The children ran 5 km."),
        note("retry_limit, retryLimit, INC-2041, 10.0.0.1, C++ and C# at the Café Łódź 🎉"),
        note("Я живу в Москве. 我住在北京。東京に住んでいます。 서울에 살아요 ฉันอยู่กรุงเทพ"),
        Document { key: "payments write path B", ..note("Payments use path B") },
        turn(0, "Ann Lee", "When is my dentist's appointment on Tuesday?"),
        turn(0, "assistant", "Yesterday you said three o'clock."),
    ]);
    let checksum = xxh64(&postcard::to_allocvec(&(index, INDEXED_LISTS)).unwrap(), 0);
    assert_eq!(CHECKSUMS.last(), Some(&(INDEX_LAYOUT, checksum)), "raise INDEX_LAYOUT, and add its checksum");
}
