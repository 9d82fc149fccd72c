//! Tests of search, and the small corpora that they share.

mod behaviour;
mod dates;
mod layout;
mod naive;
mod properties;
#[cfg(not(target_arch = "wasm32"))]
mod tokens;
mod vectors;

use super::{Doc, Document, Hit, Index, Query};

const DAY_MS: i64 = 86_400_000;
/// Wednesday 2026-03-18.
const NOW_MS: i64 = 20_530 * DAY_MS;

/// A seeded generator (SplitMix64).
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ z >> 31
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound as u64) as usize
    }

    fn one_in(&mut self, n: usize) -> bool {
        self.below(n) == 0
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn vector(&mut self, dimensions: usize) -> Vec<f32> {
        (0..dimensions).map(|_| (self.below(1001) + self.below(1001)) as f32 / 1000.0 - 1.0).collect()
    }
}

fn note(text: &str) -> Document<'_> {
    Document { text, key: "", partition: 0, speaker: None, thread: None, stated_at_ms: NOW_MS }
}

fn turn<'a>(thread: u32, speaker: &'a str, text: &'a str) -> Document<'a> {
    Document { speaker: Some(speaker), thread: Some(thread), ..note(text) }
}

fn index_of(documents: &[Document]) -> Index {
    let mut index = Index::default();
    documents.iter().for_each(|document| index.push(Some(document)));
    index
}

fn notes(texts: &[&str]) -> Index {
    index_of(&texts.iter().map(|text| note(text)).collect::<Vec<_>>())
}

fn query(text: &str) -> Query<'_> {
    Query { text, vector: None, partitions: None, before: Doc::MAX, now_ms: NOW_MS, memo: None }
}

fn docs_of(hits: Vec<Hit>) -> Vec<Doc> {
    hits.into_iter().map(|hit| hit.doc).collect()
}

fn found(index: &Index, text: &str) -> Vec<Doc> {
    docs_of(index.search(&query(text), 10))
}
