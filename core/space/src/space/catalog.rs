//! Lookups derived from the log. Filing an entry and unfiling it are one function, so they cannot drift apart.

mod lookups;
mod tags;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use rustc_hash::FxHashMap;

pub use self::lookups::Lookup;
use self::tags::Tags;
use super::{Log, Stored, markers::Markers};
use crate::api::{Kind, Standing};
use crate::log::{Act, Content, Entry, Event, Keyed, Ref};
use crate::names::{self, fold, fold_attribute};
use crate::time::Millis;

/// Every list of positions in here is ascending, and holds nothing erased.
#[derive(Default)]
pub(super) struct Catalog {
    /// Erased records too. A task's id leads to its latest state.
    ids: FxHashMap<Box<str>, Ref>,
    /// The records, erased too, whose id could be a bare digest of their content.
    digest_ids: Vec<Ref>,
    names: BTreeMap<Box<str>, Ref>,
    tags: Tags,
    shelves: BTreeMap<Box<str>, Shelf>,
    policies: Vec<Ref>,
    /// The changes to the policy of the whole space.
    space_policies: Vec<Ref>,
    closes: Vec<Ref>,
    table_confirmations: Vec<Ref>,
    erasures: Vec<Ref>,
    /// Only evidence: a directive needs no protection to be admitted.
    protected: Vec<Ref>,
    sessions: BTreeMap<Box<str>, Vec<Ref>>,
    expiries: BTreeSet<(Millis, Ref)>,
    markers: Markers,
}

/// What is filed under exactly one scope.
#[derive(Default, PartialEq)]
struct Shelf {
    keys: FxHashMap<Key, KeyLists>,
    directives: Vec<Ref>,
    policies: Vec<Ref>,
    /// Each under both of its names.
    aliases: BTreeMap<Box<str>, Vec<Ref>>,
    /// Facts, and their confirmations and ends.
    fact_writes: Vec<Ref>,
    tasks: Vec<Ref>,
    rejections: Vec<Ref>,
    /// The records that may come up for review without a key: proposals, and whatever has sources or exceptions.
    reviewable: Vec<Ref>,
}

/// A subject and an attribute, folded. Facts and directives never share one.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    pub directive: bool,
    pub subject: String,
    pub attribute: String,
}

impl Key {
    pub fn new(directive: bool, subject: &str, attribute: &str) -> Self {
        Self { directive, subject: fold(subject), attribute: fold_attribute(attribute) }
    }

    pub fn of(record: Stored) -> Option<Self> {
        record.key().map(|Keyed { subject, attribute, .. }| Self::new(record.kind().is_directive(), subject, attribute))
    }
}

/// A key's claims by their start, so that a write can find its neighbours among thousands.
#[derive(Default, PartialEq)]
pub struct KeyLists {
    pub vouched: Vec<(Millis, Ref)>,
    pub unvouched: Vec<(Millis, Ref)>,
    /// Once for each approval.
    pub approved: Vec<(Millis, Ref)>,
}

fn toggle<T: Ord>(list: &mut Vec<T>, item: T, add: bool) {
    match (list.binary_search(&item), add) {
        (Ok(place) | Err(place), true) => list.insert(place, item),
        (Ok(place), false) => _ = list.remove(place),
        (Err(_), false) => {}
    }
}

/// Changes the value under a name, and drops the name once nothing is filed under it.
fn change<V: Default + PartialEq>(map: &mut BTreeMap<Box<str>, V>, name: &str, edit: impl FnOnce(&mut V)) {
    let value = match map.get_mut(name) {
        Some(value) => value,
        None => map.entry(name.into()).or_default(),
    };
    edit(value);
    if *value == V::default() {
        map.remove(name);
    }
}

/// The values under `scope` and the names below it; with none, all of them.
fn in_and_below<'a, V>(
    map: &'a BTreeMap<Box<str>, V>,
    scope: Option<&str>,
) -> impl Iterator<Item = (&'a str, &'a V)> + use<'a, V> {
    // `0` is the character after `/`.
    let bounds = scope.map(|scope| [format!("{scope}/"), format!("{scope}0")]);
    let below = match &bounds {
        Some([first, end]) => map.range::<str, _>((Bound::Included(first.as_str()), Bound::Excluded(end.as_str()))),
        None => map.range::<str, _>(..),
    };
    scope.and_then(|scope| map.get_key_value(scope)).into_iter().chain(below).map(|(name, value)| (&**name, value))
}

impl Shelf {
    fn file_claim(&mut self, record: Stored, list: fn(&mut KeyLists) -> &mut Vec<(Millis, Ref)>, add: bool) {
        let Some(key) = Key::of(record) else { return };
        let mut lists = self.keys.remove(&key).unwrap_or_default();
        toggle(list(&mut lists), (record.nominal_start(), record.at), add);
        if lists != KeyLists::default() {
            self.keys.insert(key, lists);
        }
    }
}

impl Catalog {
    /// Files the last entry of the log, or unfiles it.
    pub(super) fn file(&mut self, log: &Log, at: Ref, add: bool) {
        match log.entry(at).map(|entry| &entry.act) {
            Some(Act::Assert(head)) => {
                let same_id = |&earlier: &Ref| log.assertion(earlier).is_some_and(|other| other.id == head.id);
                match if add { Some(at) } else { log.links(at).corrects.filter(same_id) } {
                    Some(holder) => self.ids.insert(head.id.clone(), holder),
                    None => self.ids.remove(&head.id),
                };
                if names::is_bare_digest_id(&head.id) {
                    toggle(&mut self.digest_ids, at, add);
                }
            }
            Some(Act::Event { record, event }) => {
                log.record(*record).into_iter().for_each(|record| self.file_event(record, at, event, add));
            }
            Some(Act::Close { records, .. }) => {
                toggle(&mut self.closes, at, add);
                records.iter().filter_map(|&at| log.record(at)).for_each(|record| self.file_close(record, at, add));
            }
            Some(Act::ConfirmAll { .. }) => toggle(&mut self.table_confirmations, at, add),
            Some(Act::Erase(deletion)) => {
                toggle(&mut self.erasures, at, add);
                self.markers.file(deletion, add);
            }
            _ => {}
        }
        self.file_content(log, at, add);
        self.tags.file(log, at, add);
    }

    /// Files what depends on an entry's content, or unfiles it before an erasure.
    pub(super) fn file_content(&mut self, log: &Log, at: Ref, add: bool) {
        let Some(Entry { act, .. }) = log.entry(at).filter(|_| log.content(at).is_some()) else { return };
        match act {
            Act::Name if add => _ = self.names.insert(log.name(at).into(), at),
            Act::Name => _ = self.names.remove(log.name(at)),
            Act::Assert(_) => log.record(at).into_iter().for_each(|record| self.file_record(record, add)),
            Act::Alias { scope, .. } => {
                let Some(Content::Alias(joined)) = log.content(at) else { return };
                for name in &joined.names {
                    change(&mut self.shelves, log.name(*scope), |shelf| {
                        change(&mut shelf.aliases, name, |list| toggle(list, at, add))
                    });
                }
            }
            Act::Policy(policy) => {
                toggle(&mut self.policies, at, add);
                match policy.scope.map(|scope| log.name(scope)) {
                    Some(scope) => change(&mut self.shelves, scope, |shelf| toggle(&mut shelf.policies, at, add)),
                    None => toggle(&mut self.space_policies, at, add),
                }
            }
            _ => {}
        }
    }

    fn file_record(&mut self, record: Stored, add: bool) {
        let (at, kind) = (record.at, record.kind());
        if kind.is_claim() || kind == Kind::Task {
            change(&mut self.shelves, record.scope(), |shelf| {
                let list = match kind {
                    Kind::Fact => &mut shelf.fact_writes,
                    Kind::Task => &mut shelf.tasks,
                    _ => &mut shelf.directives,
                };
                toggle(list, at, add);
                match record.head.standing {
                    Standing::Vouched => shelf.file_claim(record, |lists| &mut lists.vouched, add),
                    _ => shelf.file_claim(record, |lists| &mut lists.unvouched, add),
                }
            });
        }
        if record.key().is_none() && (record.head.standing == Standing::Proposed || record.sources().next().is_some()) {
            change(&mut self.shelves, record.scope(), |shelf| toggle(&mut shelf.reviewable, at, add));
        }
        if record.body.details.is_some() && record.details().protected.is_some() && record.is_searchable() {
            toggle(&mut self.protected, at, add);
        }
        if let Some(session) = record.session() {
            change(&mut self.sessions, session, |list| toggle(list, at, add));
        }
        record.terms().expires_at.into_iter().for_each(|time| self.file_expiry(time, at, add));
        for &later in record.referrers() {
            match record.log.entry(later).map(|entry| &entry.act) {
                Some(Act::Event { record: target, event }) if *target == at => {
                    self.file_event(record, later, event, add)
                }
                Some(Act::Close { .. }) => self.file_close(record, later, add),
                _ => {}
            }
        }
    }

    fn file_event(&mut self, record: Stored, at: Ref, event: &Event, add: bool) {
        change(&mut self.shelves, record.scope(), |shelf| match event {
            Event::Confirm { .. } | Event::End { .. } if record.kind() == Kind::Fact => {
                toggle(&mut shelf.fact_writes, at, add);
            }
            Event::Grant(_) => shelf.file_claim(record, |lists| &mut lists.approved, add),
            Event::Exception(_) | Event::Doubt(_) if record.key().is_none() => {
                toggle(&mut shelf.reviewable, record.at, add)
            }
            Event::Reject => toggle(&mut shelf.rejections, record.at, add),
            _ => {}
        });
    }

    fn file_close(&mut self, record: Stored, close: Ref, add: bool) {
        let time =
            record.log.entry(close).map(|close| close.time).filter(|&time| Some(time) != record.terms().expires_at);
        time.into_iter().for_each(|time| self.file_expiry(time, record.at, add));
    }

    fn file_expiry(&mut self, time: Millis, at: Ref, add: bool) {
        _ = if add { self.expiries.insert((time, at)) } else { self.expiries.remove(&(time, at)) };
    }
}
