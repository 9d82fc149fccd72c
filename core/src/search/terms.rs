//! The inverted index: for each term, the documents that hold it and how often.

use std::collections::BTreeMap;
use std::ops::Bound;

use rustc_hash::FxHashMap;

use super::words::each_word;
use super::{Doc, Document, english};

/// Starts the term for a word of a speaker's name. No word of a text can hold it.
const SPEAKER_MARK: char = '@';
const COUNT_BITS: u32 = 4;
const MAX_COUNT: u32 = (1 << COUNT_BITS) - 1;
/// Documents from this number on do not fit a posting, and are not searchable. A space's limit is far lower.
pub(super) const MAX_DOCS: Doc = 1 << (32 - COUNT_BITS);

/// A document and the number of times, up to 15, that it holds a term. Postings sort by document.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(super) struct Posting(pub u32);

impl Posting {
    pub fn doc(self) -> Doc {
        self.0 >> COUNT_BITS
    }

    pub fn count(self) -> u32 {
        self.0 & MAX_COUNT
    }
}

/// The postings from `doc` on. Quickest when `doc` is near the start, as in a walk over ascending documents.
pub(super) fn seek(list: &[Posting], doc: Doc) -> &[Posting] {
    let mut step = 1;
    while list.get(step).is_some_and(|posting| posting.doc() < doc) {
        step *= 2;
    }
    let window = list.get(step / 2..step.min(list.len())).unwrap_or_default();
    list.get(step / 2 + window.partition_point(|posting| posting.doc() < doc)..).unwrap_or_default()
}

/// How often `doc` holds the term of `list`.
pub(super) fn count_in(list: &[Posting], doc: Doc) -> u32 {
    let at = list.partition_point(|posting| posting.doc() < doc);
    list.get(at).filter(|posting| posting.doc() == doc).map_or(0, |posting| posting.count())
}

pub(super) fn speaker_term(word: &str) -> String {
    [SPEAKER_MARK].into_iter().chain(word.chars()).collect()
}

#[derive(Default)]
pub(super) struct Terms {
    numbers: BTreeMap<Box<str>, u32>,
    lists: Vec<Vec<Posting>>,
    /// Numbers whose term was erased.
    free: Vec<u32>,
    /// Short words seen lately, with their terms' numbers, each in the one place that its hash gives. Stemming is
    /// most of the cost of indexing, and this spares it for common words. A small index has none.
    recent: Vec<([u8; 12], u32)>,
}

impl Terms {
    const RECENT_BITS: u32 = 15;
    const RECENT_FROM_DOC: Doc = 2000;

    pub fn postings(&self, term: &str) -> &[Posting] {
        self.numbers.get(term).map_or(&[], |&number| self.list(number))
    }

    fn list(&self, number: u32) -> &[Posting] {
        self.lists.get(number as usize).map_or(&[], Vec::as_slice)
    }

    /// The terms that start with `prefix`, in order, with their postings.
    pub fn starting_with(&self, prefix: &str) -> impl Iterator<Item = (&str, &[Posting])> {
        let from_prefix = self.numbers.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        from_prefix.take_while(move |(term, _)| term.starts_with(prefix)).map(|(term, &at)| (&**term, self.list(at)))
    }

    /// Indexes the newest document, and shows `seen` each word of its text and key.
    pub fn add(&mut self, doc: Doc, document: &Document, mut seen: impl FnMut(&str)) {
        if doc >= Self::RECENT_FROM_DOC && self.recent.is_empty() {
            self.recent = vec![([0; 12], 0); 1 << Self::RECENT_BITS];
        }
        for text in [document.text, document.key] {
            each_word(text, |word, _| {
                let number = self.number_of_word(word);
                self.count(number, doc);
                seen(word);
            });
        }
        each_word(document.speaker.unwrap_or_default(), |word, _| {
            let number = self.number_of_term(&speaker_term(word));
            self.count(number, doc);
        });
    }

    /// Takes documents out, and with them every term that only they held.
    pub fn remove(&mut self, docs: &[(Doc, Document)]) {
        let mut gone: FxHashMap<String, Vec<Doc>> = FxHashMap::default();
        for (doc, document) in docs {
            for text in [document.text, document.key] {
                each_word(text, |word, _| gone.entry(english::stem(word).into_owned()).or_default().push(*doc));
            }
            each_word(document.speaker.unwrap_or_default(), |word, _| {
                gone.entry(speaker_term(word)).or_default().push(*doc);
            });
        }
        for (term, mut docs) in gone {
            let Some(&number) = self.numbers.get(term.as_str()) else { continue };
            let Some(list) = self.lists.get_mut(number as usize) else { continue };
            docs.sort_unstable();
            docs.dedup();
            remove_sorted(list, &docs, |posting| posting.doc());
            if list.is_empty() {
                *list = Vec::new();
                self.numbers.remove(term.as_str());
                self.free.push(number);
            }
        }
        self.recent = Vec::new();
    }

    pub fn from_lists(terms: Vec<(Box<str>, Vec<Posting>)>) -> Self {
        let (names, lists): (Vec<_>, Vec<_>) = terms.into_iter().unzip();
        Self { numbers: names.into_iter().zip(0..).collect(), lists, ..Self::default() }
    }

    fn number_of_word(&mut self, word: &str) -> u32 {
        let mut key = [0; 12];
        let Some(start) = key.get_mut(..word.len()) else { return self.number_of_term(&english::stem(word)) };
        start.copy_from_slice(word.as_bytes());
        let hash = word.bytes().fold(0u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x9E37_79B1));
        let place = (hash >> (32 - Self::RECENT_BITS)) as usize;
        if let Some(&(_, number)) = self.recent.get(place).filter(|entry| entry.0 == key) {
            return number;
        }
        let number = self.number_of_term(&english::stem(word));
        if let Some(entry) = self.recent.get_mut(place) {
            *entry = (key, number);
        }
        number
    }

    fn number_of_term(&mut self, term: &str) -> u32 {
        if let Some(&number) = self.numbers.get(term) {
            return number;
        }
        let number = self.free.pop().unwrap_or_else(|| {
            self.lists.push(Vec::new());
            self.lists.len() as u32 - 1
        });
        self.numbers.insert(term.into(), number);
        number
    }

    fn count(&mut self, number: u32, doc: Doc) {
        let Some(list) = self.lists.get_mut(number as usize) else { return };
        match list.last_mut() {
            Some(last) if last.doc() == doc => last.0 += u32::from(last.count() < MAX_COUNT),
            _ => {
                // Postings are most of the index, so they grow by a quarter where a `Vec` would double.
                if list.len() == list.capacity() {
                    list.reserve_exact(list.len() / 4 + 6);
                }
                list.push(Posting(doc << COUNT_BITS | 1));
            }
        }
    }
}

/// Removes the items of the ascending `docs` from a list in the same order, moving each survivor at most once.
pub(super) fn remove_sorted<T: Copy>(list: &mut Vec<T>, docs: &[Doc], doc_of: impl Fn(&T) -> Doc) {
    let places: Vec<usize> = docs.iter().filter_map(|doc| list.binary_search_by_key(doc, &doc_of).ok()).collect();
    let ends = places.iter().skip(1).copied().chain([list.len()]);
    for (removed, (&place, end)) in places.iter().zip(ends).enumerate() {
        list.copy_within(place + 1..end, place - removed);
    }
    list.truncate(list.len() - places.len());
}
