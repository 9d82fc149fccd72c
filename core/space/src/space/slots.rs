//! The log by position. Each entry knows the later ones that refer to it.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use stillso_types::api::Position;
use stillso_types::names::{ERASED_NAME, fold};
use stillso_types::time::Millis;
use xxhash_rust::xxh64::xxh64;

use super::StoredRecord;
use super::saved_log::{Outline, SavedLog, TIMES_PER_CHUNK, TimeChunk};
use super::series::{Series, Table};
use super::timeline::{Run, Timeline, Times};
use crate::log::{Act, Content, Entry, Event, Header, Ref, Runs};

#[derive(Default)]
pub struct Log {
    pub(super) saved: SavedLog,
    /// The entries after the saved ones. For a small space, that is all of them.
    slots: Vec<Slot>,
    /// The values of [`Self::fingerprint`], or 0 until one is asked for. They lie together, to be scanned quickly.
    fingerprints: Vec<AtomicU32>,
    timeline: Timeline,
    pub(super) series: Series,
}

pub(super) struct Slot {
    pub entry: Entry,
    pub later: Option<Box<Later>>,
}

/// What later entries did to one. Most entries have none of it.
#[derive(Default)]
pub(super) struct Later {
    /// Ascending.
    pub referrers: Vec<Ref>,
    /// Not used for a saved entry, whose erasure is known without fetching it.
    pub erased_by: Option<Ref>,
    /// The correction that made it sensitive after the fact.
    pub made_sensitive_by: Option<Ref>,
}

impl Log {
    pub fn len(&self) -> Position {
        self.saved.len + self.slots.len() as Position
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where an entry lies in `slots`. For a saved one, past their end.
    fn place_of(&self, at: Ref) -> usize {
        at.position().wrapping_sub(self.saved.len + 1) as usize
    }

    fn slot(&self, at: Ref) -> Option<&Slot> {
        self.slots.get(self.place_of(at)).or_else(|| Some(&self.saved.slot(at)?.0))
    }

    fn slot_mut(&mut self, at: Ref) -> Option<&mut Slot> {
        if self.saved.holds(at) {
            self.saved.slot(at)?;
            return self.saved.fetched.get_mut(&at).map(|(slot, _)| slot);
        }
        let place = self.place_of(at);
        self.slots.get_mut(place)
    }

    fn later(&self, at: Ref) -> Option<&Later> {
        self.slot(at)?.later.as_deref()
    }

    fn change_later(&mut self, at: Ref, change: impl FnOnce(&mut Later)) {
        if let Some(slot) = self.slot_mut(at) {
            change(slot.later.get_or_insert_default());
        }
    }

    pub fn entry(&self, at: Ref) -> Option<&Entry> {
        self.slot(at).map(|slot| &slot.entry)
    }

    /// Only for a log that is all in RAM.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = &Entry> + DoubleEndedIterator {
        debug_assert_eq!(self.saved.len, 0);
        self.slots.iter().map(|slot| &slot.entry)
    }

    /// When the entry at `at` counts as recorded: at its own time, unless its writer's clock was wrong.
    pub fn time(&self, at: Ref) -> Option<Millis> {
        self.written_time(at).map(|written| self.timeline.time(at.position(), written))
    }

    fn written_time(&self, at: Ref) -> Option<Millis> {
        if self.saved.holds(at) { self.saved.written_time(at) } else { self.entry(at).map(|entry| entry.time) }
    }

    /// When the log reached this length. `None` for an empty log.
    pub fn time_at(&self, position: Position) -> Option<Millis> {
        self.time(Ref::new(position))
    }

    /// The length of the log at a time.
    pub fn position_at(&self, time: Millis) -> Position {
        let counted = Times { len: self.len(), time: &|at| self.time_at(at).unwrap_or_default() };
        counted.first_after(time, 1, self.len()) - 1
    }

    /// Whether some entry may count as recorded at another time than its own.
    pub fn has_wrong_times(&self) -> bool {
        !self.timeline.runs.is_empty()
    }

    /// The latest entry that is dated before the one that it follows.
    pub fn last_step_back(&self) -> Option<Ref> {
        self.timeline.last_step().map(Ref::new)
    }

    fn runs_at(&self, clock: Millis) -> Vec<Run> {
        let time = |at| self.written_time(Ref::new(at)).unwrap_or(0);
        self.timeline.runs_at(&Times { len: self.len(), time: &time }, clock)
    }

    pub(super) fn is_set_to(&self, clock: Millis) -> bool {
        self.timeline.runs == self.runs_at(clock)
    }

    pub(super) fn set_clock(&mut self, clock: Millis) {
        self.timeline.runs = self.runs_at(clock);
    }

    pub fn content(&self, at: Ref) -> Option<&Content> {
        if self.erased_by(at).is_some() { None } else { self.entry(at)?.content.as_ref() }
    }

    /// The content of a name, a note or a version.
    pub fn text(&self, at: Ref) -> Option<&str> {
        if self.saved.holds(at)
            && let Some(name) = self.saved.names.get(&at)
        {
            return self.erased_by(at).is_none().then_some(name);
        }
        match self.content(at)? {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn name(&self, at: Ref) -> &str {
        self.text(at).unwrap_or(ERASED_NAME)
    }

    /// Who did what the entry at `at` holds.
    pub fn actor(&self, at: Ref) -> &str {
        self.name(self.entry(at).map_or(Ref::NONE, |entry| entry.actor))
    }

    /// What remains of a record even after erasure.
    pub fn header(&self, at: Ref) -> Option<&Header> {
        match &self.entry(at)?.act {
            Act::Assert(header) => Some(header),
            _ => None,
        }
    }

    pub fn record(&self, at: Ref) -> Option<StoredRecord<'_>> {
        match (self.content(at)?, self.entry(at)?) {
            (Content::Record(body), entry @ Entry { act: Act::Assert(head), .. }) => {
                Some(StoredRecord { at, log: self, entry, head, body })
            }
            _ => None,
        }
    }

    /// A number that is the same for any two records whose texts are the same once folded.
    pub fn fingerprint(&self, at: Ref) -> u32 {
        let kept = self.fingerprints.get(self.place_of(at)).or_else(|| Some(&self.saved.slot(at)?.1));
        let Some(kept) = kept else { return 0 };
        if kept.load(Relaxed) == 0
            && let Some(record) = self.record(at)
        {
            kept.store(xxh64(fold(record.body.text.as_deref().unwrap_or_default()).as_bytes(), 0) as u32 | 1, Relaxed);
        }
        kept.load(Relaxed)
    }

    /// Every record that is not erased, in log order.
    pub fn records(&self) -> impl DoubleEndedIterator<Item = StoredRecord<'_>> {
        Ref::between(0, self.len()).filter_map(|at| self.record(at))
    }

    /// The later entries that link to the one at `at`, act on it or give its reason.
    pub fn referrers(&self, at: Ref) -> &[Ref] {
        self.later(at).map_or(&[], |later| &later.referrers)
    }

    pub fn erased_by(&self, at: Ref) -> Option<Ref> {
        if self.saved.holds(at) { self.saved.erased_by.get(&at).copied() } else { self.later(at)?.erased_by }
    }

    pub(super) fn was_made_sensitive(&self, at: Ref) -> bool {
        self.later(at).is_some_and(|later| later.made_sensitive_by.is_some())
    }

    /// The entries whose content the entry at `at` deletes.
    pub(super) fn deleted_by(&self, at: Ref) -> Vec<Ref> {
        match self.entry(at).map(|entry| &entry.act) {
            Some(Act::Erase(deletion)) => deletion.entries.clone(),
            _ => Vec::new(),
        }
    }

    pub(super) fn set_erased_by(&mut self, at: Ref, by: Option<Ref>) {
        match by {
            _ if !self.saved.holds(at) => self.change_later(at, |later| later.erased_by = by),
            Some(by) => _ = self.saved.erased_by.insert(at, by),
            None => _ = self.saved.erased_by.remove(&at),
        }
    }

    pub(super) fn drop_content(&mut self, at: Ref) {
        if let Some(slot) = self.slot_mut(at) {
            slot.entry.content = None;
        }
        self.fingerprints.get(self.place_of(at)).inspect(|kept| kept.store(0, Relaxed));
    }

    pub(super) fn push(&mut self, entry: Entry) -> Ref {
        let targets = targets(&entry.act);
        if self.written_time(Ref::new(self.len())).is_some_and(|last| entry.time < last) {
            self.timeline.push_step(self.len() + 1);
        }
        self.slots.push(Slot { entry, later: None });
        self.fingerprints.push(AtomicU32::default());
        let at = Ref::new(self.len());
        targets.into_iter().for_each(|target| self.change_later(target, |later| later.referrers.push(at)));
        self.spread_sensitivity(at, None, Some(at));
        self.file_in_series(at, true);
        at
    }

    pub(super) fn pop(&mut self) -> Option<Entry> {
        let last = Ref::new(self.len());
        self.spread_sensitivity(last, Some(last), None);
        self.file_in_series(last, false);
        self.timeline.pop(self.len());
        self.fingerprints.pop();
        let entry = self.slots.pop()?.entry;
        for target in targets(&entry.act) {
            self.change_later(target, |later| _ = later.referrers.pop());
        }
        Some(entry)
    }

    /// The records that the entry at `at` confirms, if it is a `confirm_all`.
    pub fn confirmed_by(&self, at: Ref) -> Option<&Runs> {
        match &self.entry(at)?.act {
            Act::ConfirmAll { records, .. } => Some(records),
            _ => None,
        }
    }

    fn table_of(&self, records: &Runs) -> Table {
        let first = records.iter().next().and_then(|first| self.header(first));
        first.map(|head| (head.source, head.scope)).unwrap_or_default()
    }

    /// What a segment keeps of the entries `after` a position, up to `until`.
    pub(super) fn outline(&self, after: Position, until: Position) -> Outline {
        let mut outline = Outline::default();
        for start in (after..until).step_by(TIMES_PER_CHUNK as usize) {
            let entries = Ref::between(start, until.min(start + TIMES_PER_CHUNK));
            outline.times.push(TimeChunk::new(start, entries.filter_map(|at| self.written_time(at))));
        }
        for at in Ref::between(after, until) {
            let Some(entry) = self.entry(at) else { continue };
            outline.referrers.extend(targets(&entry.act).into_iter().map(|target| (target, at)));
            let erased = entry.act.erases().iter().filter(|&&gone| self.erased_by(gone) == Some(at));
            outline.erased_by.extend(erased.map(|&gone| (gone, at)));
            outline.made_sensitive_by.extend(self.made_sensitive_by(at).into_iter().map(|hidden| (hidden, at)));
            if self.written_time(Ref::new(at.position_before())).is_some_and(|last| entry.time < last) {
                outline.steps_back.push(at.position());
            }
            if let Some(records) = self.confirmed_by(at) {
                outline.table_confirmations.push((at, self.table_of(records), records.clone()));
            }
        }
        outline.referrers.sort();
        outline
    }

    /// Takes in the next segment, while there is no tail yet.
    pub(super) fn extend_saved(&mut self, until: Position, mut outline: Outline) {
        for &step in &outline.steps_back {
            self.timeline.push_step(step);
        }
        for (at, table, records) in std::mem::take(&mut outline.table_confirmations) {
            let before = self.saved.last_confirmed.insert(table, records.clone());
            self.series.push(table, at, &records, before.as_ref());
        }
        self.saved.extend(until, outline);
    }

    /// Files the last entry in its series if it is a `confirm_all`, or unfiles it.
    fn file_in_series(&mut self, at: Ref, add: bool) {
        let Some(records) = self.confirmed_by(at).cloned() else { return };
        let table = self.table_of(&records);
        if !add {
            self.series.pop_entry(table);
        }
        let before = self.series.last(table).and_then(|last| self.confirmed_by(last)).cloned();
        if add {
            self.series.push(table, at, &records, before.as_ref());
        } else {
            self.series.pop_turns(&records, before.as_ref());
        }
    }

    /// The records that the entry at `correction` has made sensitive.
    pub(super) fn made_sensitive_by(&self, correction: Ref) -> Vec<Ref> {
        let mut found = BTreeSet::new();
        let mut open: Vec<Ref> = self.links(correction).corrects.into_iter().collect();
        while let Some(at) = open.pop() {
            if self.later(at).is_some_and(|later| later.made_sensitive_by == Some(correction)) && found.insert(at) {
                open.extend(self.links(at).corrects);
                open.extend(self.referrers(at));
            }
        }
        found.into_iter().collect()
    }

    /// When a correction makes a record sensitive, its earlier versions and what is based on them are hidden too.
    /// Their mark goes `from` one value `to` another, so that this can also be undone.
    fn spread_sensitivity(&mut self, correction: Ref, from: Option<Ref>, to: Option<Ref>) {
        let links = |log: &Self, at: Ref| log.header(at).and_then(|head| head.links.clone()).unwrap_or_default();
        if !self.header(correction).is_some_and(|head| head.sensitive) {
            return;
        }
        let mut open: Vec<Ref> = links(self, correction).corrects.into_iter().collect();
        while let Some(at) = open.pop() {
            let plain = self.header(at).is_some_and(|head| !head.sensitive);
            if plain && self.later(at).and_then(|later| later.made_sensitive_by) == from {
                self.change_later(at, |later| later.made_sensitive_by = to);
                open.extend(links(self, at).corrects);
                open.extend(self.referrers(at).iter().filter(|&&other| links(self, other).based_on.contains(&at)));
            }
        }
    }
}

/// The entries that an act makes itself known to.
fn targets(act: &Act) -> Vec<Ref> {
    let mut targets: Vec<Ref> = match act {
        Act::Assert(head) => head.links.iter().flat_map(|links| links.all()).collect(),
        Act::Event { record, event } => {
            let others: &[Ref] = match &**event {
                Event::Replace { others } => others,
                Event::Grant(grant) => &grant.replaces,
                Event::Exception(other) => std::slice::from_ref(other),
                _ => &[],
            };
            others.iter().chain([record]).copied().collect()
        }
        Act::Note { about: at } | Act::Version { source: at, .. } => vec![*at],
        Act::Close { records, .. } => records.to_vec(),
        Act::Name | Act::ConfirmAll { .. } | Act::Policy(_) | Act::Alias { .. } | Act::Erase(_) | Act::Skip => {
            Vec::new()
        }
    };
    targets.sort_unstable();
    targets.dedup();
    targets
}
