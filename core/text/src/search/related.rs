//! Shortlists the documents that may speak of the same matter as a text, in little and bounded time: every hit of a
//! recall asks, and so does every write. `statements` then reads the shortlist with care.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh64::xxh64;

use super::docs::Traits;
use super::rank::Best;
use super::terms::Posting;
use super::view::View;
use super::{Doc, Index};
use crate::residency::{note_miss, unless_missed};
use crate::words::{Cut, TopicReader, each_word, prefix};

/// The part of a text that is read, in bytes.
const READ_BYTES: usize = 8 * 1024;
/// Candidates come from this many words. The longest are taken, since a word's count would tell of hidden documents.
const WORDS: usize = 14;
/// Short words tend to have the longest postings, so they are taken only to make up this many.
const WORDS_WITH_SHORT: usize = 6;
const SHORT_BYTES: usize = 4;
const TOPICS: usize = 10;
/// Of each word and topic, the newest postings are read, up to this many.
const POSTINGS: usize = 256;
/// What a topic counts for, beside a word.
const TOPIC_SHARE: f32 = 0.7;
/// A later document that hints at a change is this much likelier to be one.
const HINT_FACTOR: f32 = 1.3;
/// Added to a document's length in words, so that a very short one does not win for its shortness.
const LENGTH_OFFSET: f32 = 24.0;
/// With no hint of a change and no topic in common, a document must hold one in this many of the words.
const UNHINTED_ONE_IN: usize = 3;

/// Where to look.
pub struct Surroundings<'a> {
    /// The numbers of the partitions.
    pub partitions: &'a [u32],
    /// Only documents below this number exist.
    pub before: Doc,
    /// Whether the documents sought were said after the text, and not before it.
    pub later: bool,
    /// Whether a document, stated on a day counted from 1970, may be listed.
    pub accepts: &'a dyn Fn(Doc, i32) -> bool,
}

/// What a document has in common with the text.
#[derive(Default)]
struct Overlap {
    weight: f32,
    terms: u8,
    has_topic: bool,
}

/// The postings of a text's most telling words and of its topics.
struct Leads<'a> {
    words: Vec<&'a [Posting]>,
    topics: Vec<&'a [Posting]>,
    hints_at_change: bool,
}

impl Index {
    /// Up to `k` documents that share words or topics with a text, likeliest first.
    pub fn related(&self, text: &str, around: &Surroundings, k: usize) -> Vec<Doc> {
        let view = View::of_partitions(&self.docs, around.partitions, around.before);
        // A shortlist from only some of the postings would have the wrong records fetched.
        let Some(leads) = unless_missed(|| self.leads(prefix(text, READ_BYTES))) else {
            note_miss();
            return Vec::new();
        };

        let newest: Vec<_> = leads.words.iter().chain(&leads.topics).map(|list| view.newest(list, POSTINGS)).collect();
        let mut overlaps: FxHashMap<Doc, Overlap> = FxHashMap::default();
        overlaps.reserve(newest.iter().map(|list| list.len()).sum());
        for (place, list) in newest.iter().enumerate() {
            let is_topic = place >= leads.words.len();
            let idf = libm::log1pf(view.count as f32 / list.len().max(1) as f32);
            for posting in list.iter() {
                let overlap = overlaps.entry(posting.doc()).or_default();
                overlap.weight += if is_topic { idf * TOPIC_SHARE } else { idf };
                overlap.terms += 1;
                overlap.has_topic |= is_topic;
            }
        }

        // The best are the same in whatever order they are offered.
        let mut best = Best::new(k);
        for (doc, overlap) in overlaps {
            let is_hinted =
                if around.later { self.docs.has(doc, Traits::HINTS_AT_CHANGE) } else { leads.hints_at_change };
            if !(is_hinted || overlap.has_topic || usize::from(overlap.terms) * UNHINTED_ONE_IN >= leads.words.len()) {
                continue;
            }
            let factor = if is_hinted { HINT_FACTOR } else { 1.0 };
            let score = overlap.weight * factor / libm::sqrtf(f32::from(self.docs.length(doc)) + LENGTH_OFFSET);
            if best.would_take(doc, score) && (around.accepts)(doc, self.docs.day(doc)) {
                best.offer(doc, score);
            }
        }
        best.into_hits().into_iter().map(|hit| hit.doc).collect()
    }

    /// The latest `limit` documents of these partitions that hold a stem or a topic, oldest first.
    pub fn holding(&self, term: &str, partitions: &[u32], before: Doc, limit: usize) -> Vec<Doc> {
        let view = View::of_partitions(&self.docs, partitions, before);
        view.newest(self.terms.postings(term), limit).iter().map(|posting| posting.doc()).collect()
    }

    /// The first `limit` documents of each of these partitions.
    pub fn earliest(&self, partitions: &[u32], before: Doc, limit: usize) -> Vec<Doc> {
        let parts = partitions.iter().filter_map(|number| self.docs.partitions().get(number));
        parts.flat_map(|part| part.docs.iter().copied().take(limit)).filter(|&doc| doc < before).collect()
    }

    /// How many documents these partitions hold.
    pub fn count(&self, partitions: &[u32], before: Doc) -> usize {
        View::of_partitions(&self.docs, partitions, before).count
    }

    fn leads(&self, text: &str) -> Leads<'_> {
        let (mut words, mut topics, mut reader) = (Vec::new(), Vec::new(), TopicReader::default());
        let (mut hints_at_change, mut spellings) = (false, String::new());
        each_word(text, |word, cut| {
            let traits = self.terms.traits_of(word);
            hints_at_change |= traits.hints_at_change;
            reader.read(traits.topic_stem, |topic, _| {
                if topics.len() < TOPICS && !topics.contains(&topic) {
                    topics.push(topic);
                }
            });
            if !traits.is_stop && cut != Cut::Letter {
                words.push((traits.is_light, Reverse(word.len()), xxh64(word.as_bytes(), 0), spellings.len()));
                spellings.push_str(word);
            }
        });
        words.sort_unstable_by_key(|&(is_light, length, hash, _)| (is_light, length, hash));
        words.dedup_by_key(|&mut (_, _, hash, _)| hash);
        let has_telling_word = words.first().is_some_and(|&(is_light, ..)| !is_light);
        words.retain(|&(is_light, ..)| !(is_light && has_telling_word));
        let long = words.iter().filter(|&&(_, Reverse(bytes), ..)| bytes > SHORT_BYTES).count();
        words.truncate(long.clamp(WORDS_WITH_SHORT, WORDS));
        let chosen = words.iter().filter_map(|&(_, Reverse(bytes), _, start)| spellings.get(start..start + bytes));
        Leads {
            words: chosen.map(|word| self.terms.postings_of(word)).collect(),
            topics: topics.iter().map(|topic| self.terms.postings(topic.term())).collect(),
            hints_at_change,
        }
    }
}
