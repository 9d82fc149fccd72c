//! Lookups derived from the log. Filing an entry and unfiling it are one function, so they cannot drift apart.

mod filing;
mod lookups;
mod saved;
mod tags;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use stillso_text::residency::Residency;
use stillso_types::names::{fold, fold_attribute};
use stillso_types::time::Millis;

pub(super) use self::filing::CLAIM_SUFFIX_BYTES;
use self::filing::{ClaimList, Filing, ScopeList, SpaceList, each_erasable_filing, each_filing};
pub use self::lookups::Lookup;
pub(super) use self::saved::each_saved_list;
use self::tags::Tags;
use super::segment::Table;
use super::{Log, StoredRecord, markers::Markers};
use crate::log::{Keyed, Ref};

/// Every list of positions in here is ascending, and holds nothing erased.
#[derive(Default)]
pub(super) struct Catalog {
    /// Erased records too. A task's id leads to its latest state.
    ids: FxHashMap<Box<str>, Ref>,
    /// The records, erased too, whose id could be a bare digest of their content.
    digest_ids: Vec<Ref>,
    names: BTreeMap<Box<str>, Ref>,
    tags: Tags,
    by_scope: BTreeMap<Box<str>, ScopeLists>,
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
    /// `None` if every list is in RAM.
    residencies: Option<Box<[Residency; 4]>>,
}

/// What is filed under exactly one scope.
#[derive(Default, PartialEq)]
struct ScopeLists {
    keys: FxHashMap<Key, KeyLists>,
    directives: Vec<Ref>,
    policies: Vec<Ref>,
    /// Each under both of its names.
    aliases: BTreeMap<Box<str>, Vec<Ref>>,
    /// Facts, and their confirmations and ends.
    fact_writes: Vec<Ref>,
    plain_facts: Vec<Ref>,
    tasks: Vec<Ref>,
    rejections: Vec<Ref>,
    /// The records that may come up for review without a key: proposals, and whatever has sources or exceptions.
    reviewable: Vec<Ref>,
}

/// A subject and an attribute, folded. Facts and directives never share one.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    pub directive: bool,
    pub subject: String,
    pub attribute: String,
}

impl Key {
    pub fn new(directive: bool, subject: &str, attribute: &str) -> Self {
        Self { directive, subject: fold(subject), attribute: fold_attribute(attribute) }
    }

    pub fn of(record: StoredRecord) -> Option<Self> {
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

impl Catalog {
    /// Files the last entry of the log, or unfiles it.
    pub(super) fn file(&mut self, log: &Log, at: Ref, add: bool) {
        each_filing(log, at, &mut |filing, item| self.toggle(&filing, item, add));
        // A task's id goes back to its earlier state.
        if !add
            && let Some(earlier) = log.links(at).corrects
            && let Some((head, earlier_head)) = log.header(at).zip(log.header(earlier))
            && head.id == earlier_head.id
        {
            self.ids.insert(head.id.clone(), earlier);
        }
        self.tags.file(log, at, add);
    }

    /// Unfiles what depends on an entry's content before an erasure, or files it again.
    pub(super) fn file_content(&mut self, log: &Log, at: Ref, add: bool) {
        each_erasable_filing(log, at, &mut |filing, item| {
            // What a segment holds cannot be taken out of a list that is not in RAM.
            if !matches!(filing, Filing::Claim { .. }) || self.need(Table::Claims, &filing) {
                self.toggle(&filing, item, add);
            }
        });
    }

    /// Adds an entry to a list, or takes it out.
    fn toggle(&mut self, filing: &Filing, at: Ref, add: bool) {
        match *filing {
            Filing::Id(id) if add => _ = self.ids.insert(id.into(), at),
            Filing::Id(id) => _ = self.ids.remove(id),
            Filing::Name(name) if add => _ = self.names.insert(name.into(), at),
            Filing::Name(name) => _ = self.names.remove(name),
            Filing::Expiry(time) if add => _ = self.expiries.insert((time, at)),
            Filing::Expiry(time) => _ = self.expiries.remove(&(time, at)),
            Filing::Marker { salt, marker } => self.markers.file(salt, marker, add),
            Filing::Claim { scope, ref key, list, start } => change(&mut self.by_scope, scope, |scope_lists| {
                let (key, mut lists) =
                    scope_lists.keys.remove_entry(key).unwrap_or_else(|| (key.clone(), KeyLists::default()));
                let claims = match list {
                    ClaimList::Vouched => &mut lists.vouched,
                    ClaimList::Unvouched => &mut lists.unvouched,
                    ClaimList::Approved => &mut lists.approved,
                };
                toggle(claims, (Millis::from_le_bytes(start), at), add);
                if lists != KeyLists::default() {
                    scope_lists.keys.insert(key, lists);
                }
            }),
            _ => self.edit_list(filing, |list| toggle(list, at, add)),
        }
    }

    /// Edits a list that is a plain list of entries.
    fn edit_list(&mut self, filing: &Filing, edit: impl FnOnce(&mut Vec<Ref>)) {
        match *filing {
            Filing::InSpace(list) => edit(match list {
                SpaceList::DigestIds => &mut self.digest_ids,
                SpaceList::Policies => &mut self.policies,
                SpaceList::OwnPolicies => &mut self.space_policies,
                SpaceList::Closes => &mut self.closes,
                SpaceList::TableConfirmations => &mut self.table_confirmations,
                SpaceList::Erasures => &mut self.erasures,
                SpaceList::Protected => &mut self.protected,
            }),
            Filing::InScope(scope, list) => change(&mut self.by_scope, scope, |scope_lists| {
                edit(match list {
                    ScopeList::Directives => &mut scope_lists.directives,
                    ScopeList::Policies => &mut scope_lists.policies,
                    ScopeList::FactWrites => &mut scope_lists.fact_writes,
                    ScopeList::PlainFacts => &mut scope_lists.plain_facts,
                    ScopeList::Tasks => &mut scope_lists.tasks,
                    ScopeList::Rejections => &mut scope_lists.rejections,
                    ScopeList::Reviewable => &mut scope_lists.reviewable,
                });
            }),
            Filing::Alias { scope, name } => {
                change(&mut self.by_scope, scope, |scope_lists| change(&mut scope_lists.aliases, name, edit))
            }
            Filing::Session(session) => change(&mut self.sessions, session, edit),
            Filing::Id(_) | Filing::Name(_) | Filing::Expiry(_) | Filing::Marker { .. } | Filing::Claim { .. } => {}
        }
    }
}
