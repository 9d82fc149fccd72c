//! The part of a large log that lies in segments: what is known of every entry at once, and the entries that were fetched.

use std::sync::atomic::AtomicU32;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use stillso_text::residency::note_miss;
use stillso_types::api::Position;
use stillso_types::time::Millis;

use super::series::Table;
use super::slots::{Later, Slot};
use crate::log::{Entry, Ref, Runs};

/// Finding one entry's time decodes a chunk, and a chunk costs about 40 bytes beside its times.
pub(super) const TIMES_PER_CHUNK: Position = 256;
/// A read that scans a whole space asks for every entry. Only the first ones are fetched in one round.
const MOST_WANTED: usize = 1 << 21;

/// What a run of entries says of earlier ones, and when each was written. No erasure changes it: it holds no content.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Outline {
    pub times: Vec<TimeChunk>,
    /// Each of these pairs is an entry, and the later one that did this to it. They are sorted.
    pub referrers: Vec<(Ref, Ref)>,
    pub erased_by: Vec<(Ref, Ref)>,
    pub made_sensitive_by: Vec<(Ref, Ref)>,
    /// The entries that are dated before the one that they follow.
    pub steps_back: Vec<Position>,
    pub table_confirmations: Vec<(Ref, Table, Runs)>,
}

/// The times of the entries after a position: the first, and then each one's difference from the one before.
#[derive(Serialize, Deserialize)]
pub(super) struct TimeChunk {
    after: Position,
    #[serde(with = "serde_bytes")]
    differences: Vec<u8>,
}

impl TimeChunk {
    pub fn new(after: Position, times: impl Iterator<Item = Millis>) -> Self {
        let (mut differences, mut last) = (Vec::new(), 0);
        for time in times {
            differences = postcard::to_extend(&time.wrapping_sub(last), differences).unwrap_or_default();
            last = time;
        }
        Self { after, differences }
    }

    fn time(&self, at: Ref) -> Option<Millis> {
        let (mut time, mut rest): (Millis, &[u8]) = (0, &self.differences);
        for _ in self.after..at.position() {
            let difference;
            (difference, rest) = postcard::take_from_bytes(rest).ok()?;
            time = time.wrapping_add(difference);
        }
        Some(time)
    }
}

impl Outline {
    pub fn append(&mut self, later: Self) {
        self.times.extend(later.times);
        self.referrers.extend(later.referrers);
        self.referrers.sort();
        self.erased_by.extend(later.erased_by);
        self.made_sensitive_by.extend(later.made_sensitive_by);
        self.steps_back.extend(later.steps_back);
        self.table_confirmations.extend(later.table_confirmations);
    }
}

/// Empty for a log that is all in RAM.
#[derive(Default)]
pub(super) struct SavedLog {
    pub len: Position,
    /// Each with its fingerprint.
    pub fetched: FxHashMap<Ref, (Slot, AtomicU32)>,
    /// Nearly every read needs a few names, so all are here.
    pub names: FxHashMap<Ref, Box<str>>,
    pub erased_by: FxHashMap<Ref, Ref>,
    /// What the last saved entry of each series confirmed.
    pub last_confirmed: FxHashMap<Table, Runs>,
    made_sensitive_by: FxHashMap<Ref, Ref>,
    /// One sorted list for each segment.
    referrers: Vec<Vec<(Ref, Ref)>>,
    times: Vec<TimeChunk>,
    /// In the order asked for.
    wanted: Mutex<Vec<Ref>>,
}

impl SavedLog {
    pub fn holds(&self, at: Ref) -> bool {
        at != Ref::NONE && at <= self.len
    }

    /// Takes in the next segment's outline. The log takes in the rest of it.
    pub fn extend(&mut self, until: Position, outline: Outline) {
        self.len = until;
        self.times.extend(outline.times);
        self.referrers.push(outline.referrers);
        self.erased_by.extend(outline.erased_by);
        self.made_sensitive_by.extend(outline.made_sensitive_by);
    }

    /// A saved entry, or else a miss.
    pub fn slot(&self, at: Ref) -> Option<&(Slot, AtomicU32)> {
        let found = self.fetched.get(&at);
        if found.is_none() && self.holds(at) {
            note_miss();
            let mut wanted = self.wanted.lock().unwrap_or_else(PoisonError::into_inner);
            if wanted.last() != Some(&at) && wanted.len() < MOST_WANTED {
                wanted.push(at);
            }
        }
        found
    }

    pub fn take_wanted(&self) -> Vec<Ref> {
        std::mem::take(&mut self.wanted.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The time with which a saved entry was written. It never misses.
    pub fn written_time(&self, at: Ref) -> Option<Millis> {
        if let Some((slot, _)) = self.fetched.get(&at) {
            return Some(slot.entry.time);
        }
        let begun = self.times.partition_point(|chunk| at > chunk.after);
        self.times.get(begun.checked_sub(1)?)?.time(at)
    }

    pub fn insert(&mut self, at: Ref, entry: Entry) {
        let mut referrers = Vec::new();
        for pairs in &self.referrers {
            let from_here = pairs.iter().skip(pairs.partition_point(|&(target, _)| target < at));
            referrers.extend(from_here.take_while(|&&(target, _)| target == at).map(|&(_, referrer)| referrer));
        }
        let made_sensitive_by = self.made_sensitive_by.get(&at).copied();
        let has_later = !referrers.is_empty() || made_sensitive_by.is_some();
        let later = has_later.then(|| Box::new(Later { referrers, made_sensitive_by, erased_by: None }));
        self.fetched.entry(at).or_insert((Slot { entry, later }, AtomicU32::default()));
    }
}
