//! The inverted index: for each term, the documents that hold it and how often.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::paged::term_hash;
use super::{Doc, Document};
use crate::residency::Residency;
use crate::words::{TopicReader, TopicStem, each_word, meaning, stem, topic_stem};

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
    #[inline(always)]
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

/// The postings up to and with `doc`. Quickest when `doc` is near the end, as in a walk over descending documents.
pub(super) fn seek_back(list: &[Posting], doc: Doc) -> &[Posting] {
    let mut step = 1;
    while list.get(list.len().wrapping_sub(step)).is_some_and(|posting| posting.doc() > doc) {
        step *= 2;
    }
    let (older, window) = list.split_at(list.len().saturating_sub(step));
    list.split_at(older.len() + window.partition_point(|posting| posting.doc() <= doc)).0
}

/// How often `doc` holds the term of `list`.
pub(super) fn count_in(list: &[Posting], doc: Doc) -> u32 {
    let at = list.partition_point(|posting| posting.doc() < doc);
    list.get(at).filter(|posting| posting.doc() == doc).map_or(0, |posting| posting.count())
}

pub(super) fn speaker_term(word: &str) -> String {
    [SPEAKER_MARK].into_iter().chain(word.chars()).collect()
}

/// A term as the dictionary's key. It sorts as its text does, but most comparisons need not follow the pointer to it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Term {
    first_bytes: u64,
    text: Box<str>,
}

impl Term {
    fn new(text: impl Into<Box<str>>) -> Self {
        let text = text.into();
        let first_bytes = std::array::from_fn(|place| text.as_bytes().get(place).copied().unwrap_or(0));
        Self { first_bytes: u64::from_be_bytes(first_bytes), text }
    }
}

#[derive(Default)]
pub(super) struct TermDictionary {
    numbers: BTreeMap<Term, u32>,
    lists: Vec<Vec<Posting>>,
    /// Numbers whose term was erased.
    free: Vec<u32>,
    /// Short words seen lately, with their terms' numbers. Stemming is most of the cost of indexing, and this spares it.
    recent: FxHashMap<ShortWord, (u32, WordTraits)>,
    /// `None` if every posting is in RAM.
    pub residency: Option<Residency>,
}

/// What the index needs to know of a word, beside its stem.
#[derive(Clone, Copy)]
pub(super) struct WordTraits {
    pub is_stop: bool,
    pub is_light: bool,
    pub tells_time: bool,
    pub hints_at_change: bool,
    pub topic_stem: Option<TopicStem>,
}

impl WordTraits {
    fn of(word: &str, stem: &str) -> Self {
        let meaning = meaning(word);
        Self {
            is_stop: meaning.is_stop,
            is_light: meaning.is_light,
            tells_time: meaning.tells_time,
            hints_at_change: meaning.hints_at_change || word.contains(char::is_numeric),
            topic_stem: topic_stem(stem),
        }
    }
}

/// The bytes of a word of up to twelve.
type ShortWord = [u32; 3];

fn short_word(word: &str) -> Option<ShortWord> {
    (word.len() <= size_of::<ShortWord>()).then(|| {
        let packed = word.bytes().fold(0u128, |packed, byte| packed << 8 | u128::from(byte));
        [packed as u32, (packed >> 32) as u32, (packed >> 64) as u32]
    })
}

impl TermDictionary {
    const MAX_RECENT: usize = 100_000;
    /// A small index keeps no recent words, since a process may hold thousands of them.
    const RECENT_FROM_DOC: Doc = 1000;

    fn seen_lately(&self, word: &str) -> Option<(u32, WordTraits)> {
        self.recent.get(&short_word(word)?).copied()
    }

    pub fn traits_of(&self, word: &str) -> WordTraits {
        self.seen_lately(word).map_or_else(|| WordTraits::of(word, &stem(word)), |(_, traits)| traits)
    }

    /// The postings of a word's stem.
    pub fn postings_of(&self, word: &str) -> &[Posting] {
        match self.seen_lately(word).filter(|_| self.residency.is_none()) {
            Some((number, _)) => self.list(number),
            None => self.postings(&stem(word)),
        }
    }

    pub fn vocabulary(&self) -> usize {
        self.numbers.len()
    }

    pub fn postings(&self, term: &str) -> &[Posting] {
        self.postings_from(term, 0)
    }

    /// A term's postings from one document on, and perhaps earlier ones.
    pub fn postings_from(&self, term: &str, first: Doc) -> &[Posting] {
        if let Some(residency) = &self.residency {
            residency.need(term_hash(term), first);
        }
        self.numbers.get(&Term::new(term)).map_or(&[], |&number| self.list(number))
    }

    fn list(&self, number: u32) -> &[Posting] {
        self.lists.get(number as usize).map_or(&[], Vec::as_slice)
    }

    /// Every term, in order, with those of its postings that are in RAM.
    pub fn in_ram(&self) -> impl Iterator<Item = (&str, &[Posting])> {
        self.numbers.iter().map(|(term, &number)| (&*term.text, self.list(number)))
    }

    /// Puts postings in front of a term's. False unless they are all older than those.
    pub fn prepend(&mut self, term: &str, mut older: Vec<Posting>) -> bool {
        let number = self.number_of_term(term);
        let Some(list) = self.lists.get_mut(number as usize) else { return false };
        if older.last().zip(list.first()).is_some_and(|(last, first)| last.doc() >= first.doc()) {
            return false;
        }
        older.reserve_exact(list.len());
        older.append(list);
        *list = older;
        true
    }

    /// The terms that start with `prefix`, in order, with their postings. It has enough letters for them to share a hash.
    pub fn starting_with(&self, prefix: &str) -> impl Iterator<Item = (&str, &[Posting])> {
        if let Some(residency) = &self.residency {
            residency.need(term_hash(prefix), 0);
        }
        let from_prefix = self.numbers.range(Term::new(prefix)..).map(|(term, &at)| (&*term.text, self.list(at)));
        from_prefix.take_while(move |(term, _)| term.starts_with(prefix))
    }

    /// Indexes the newest document, and shows `seen` each word of its text and key.
    pub fn add(&mut self, doc: Doc, document: &Document, mut seen: impl FnMut(WordTraits)) {
        let mut numbers = Vec::with_capacity(64);
        for text in [document.text, document.key] {
            let mut topics = TopicReader::default();
            each_word(text, |word, _| {
                let (number, traits) = self.number_of_word(word, doc);
                numbers.push(number);
                topics.read(traits.topic_stem, |topic, _| numbers.push(self.number_of_term(topic.term())));
                seen(traits);
            });
        }
        each_word(document.speaker.unwrap_or_default(), |word, _| {
            numbers.push(self.number_of_term(&speaker_term(word)))
        });
        // Counting here, and not in the lists, spares a cache miss for each word.
        numbers.sort_unstable();
        for same in numbers.chunk_by(u32::eq) {
            let Some(list) = same.first().and_then(|&number| self.lists.get_mut(number as usize)) else { continue };
            // Postings are most of the index, so they grow by a quarter where a `Vec` would double.
            if list.len() == list.capacity() {
                list.reserve_exact(list.len() / 4 + 6);
            }
            list.push(Posting(doc << COUNT_BITS | MAX_COUNT.min(same.len() as u32)));
        }
    }

    /// Takes documents out, and with them every term that only they held.
    pub fn remove(&mut self, docs: &[(Doc, Document)]) {
        let mut gone: FxHashMap<String, Vec<Doc>> = FxHashMap::default();
        for (doc, document) in docs {
            each_term(document, |term| gone.entry(term).or_default().push(*doc));
        }
        for (term, mut docs) in gone {
            let term = Term::new(term);
            let Some(&number) = self.numbers.get(&term) else { continue };
            let Some(list) = self.lists.get_mut(number as usize) else { continue };
            docs.sort_unstable();
            docs.dedup();
            remove_sorted(list, &docs, |posting| posting.doc());
            if list.is_empty() {
                *list = Vec::new();
                self.numbers.remove(&term);
                self.free.push(number);
            }
        }
        self.recent = FxHashMap::default();
    }

    pub fn from_lists(terms: Vec<(Box<str>, Vec<Posting>)>) -> Self {
        let (names, lists): (Vec<_>, Vec<_>) = terms.into_iter().unzip();
        Self { numbers: names.into_iter().map(Term::new).zip(0..).collect(), lists, ..Self::default() }
    }

    fn number_of_word(&mut self, word: &str, doc: Doc) -> (u32, WordTraits) {
        let short = short_word(word);
        if let Some(&known) = short.and_then(|short| self.recent.get(&short)) {
            return known;
        }
        let stem = stem(word);
        let known = (self.number_of_term(&stem), WordTraits::of(word, &stem));
        if self.recent.len() == Self::MAX_RECENT {
            self.recent.clear();
        }
        self.recent.extend(short.filter(|_| doc >= Self::RECENT_FROM_DOC).map(|short| (short, known)));
        known
    }

    fn number_of_term(&mut self, term: &str) -> u32 {
        let term = Term::new(term);
        if let Some(&number) = self.numbers.get(&term) {
            return number;
        }
        let number = self.free.pop().unwrap_or_else(|| {
            self.lists.push(Vec::new());
            self.lists.len() as u32 - 1
        });
        self.numbers.insert(term, number);
        number
    }
}

/// Visits each term under which a document is indexed, perhaps more than once.
pub(super) fn each_term(document: &Document, mut visit: impl FnMut(String)) {
    for text in [document.text, document.key] {
        let mut topics = TopicReader::default();
        each_word(text, |word, _| {
            let stem = stem(word);
            topics.read(topic_stem(&stem), |topic, _| visit(topic.term().into()));
            visit(stem.into_owned());
        });
    }
    each_word(document.speaker.unwrap_or_default(), |word, _| visit(speaker_term(word)));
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
