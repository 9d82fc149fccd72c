//! The entries beside the records that an erasure takes: reasons, conditions, aliases and names.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use stillso_space::log::{Act, Content, Ref};
use stillso_space::space::{Key, Lookup, Space, StoredRecord};
use stillso_types::api::Erase;
use stillso_types::names::{fold, fold_attribute, within};

use super::reach::{Reach, concerns};

/// A search for the entries whose content goes with some records.
pub(super) struct Traces<'a> {
    space: &'a Space,
    reach: &'a Reach,
    /// `None` for a sweep.
    request: Option<&'a Erase>,
    found: BTreeSet<Ref>,
    /// The names that go unless something that stays needs them.
    freed: BTreeSet<Ref>,
    /// The records, gone or going, on which no surviving record is based.
    without_heirs: FxHashSet<Ref>,
    /// The stretches of syncs whose actors' names have been freed, by first entry and length.
    stretches: FxHashSet<(Option<Ref>, usize)>,
}

impl<'a> Traces<'a> {
    pub fn new(space: &'a Space, reach: &'a Reach, request: Option<&'a Erase>) -> Self {
        let (found, freed, without_heirs, stretches) = Default::default();
        Self { space, reach, request, found, freed, without_heirs, stretches }
    }

    /// Every such entry. The name of `eraser` stays. `may_erase_in` says where the eraser is an authority, and so may
    /// erase what belongs to no record.
    pub fn find(&mut self, eraser: &str, may_erase_in: &dyn Fn(&str) -> bool) -> BTreeSet<Ref> {
        let (space, log) = (self.space, &self.space.log);
        let mut open: Vec<Ref> = self.reach.gone.iter().chain(&self.reach.passed).copied().collect();
        let mut seen: FxHashSet<Ref> = open.iter().copied().collect();
        while let Some(record) = open.pop() {
            self.take_record(record);
            // Its sources were looked at when it was erased. A draft of many erasures is met again in each of them.
            if log.record(record).is_none() && !log.is_swept(record) {
                continue;
            }
            // A swept source kept its names for the sake of what was based on it.
            for &source in &log.links(record).based_on {
                if log.is_swept(source) && seen.insert(source) && !self.has_heirs(source) {
                    open.push(source);
                }
            }
        }
        self.reach.notes.iter().for_each(|&note| self.take(note));
        if let Some(request) = self.request {
            self.take_aliases(request, may_erase_in);
            let scopes = request.scope.iter().flat_map(|scope| space.names_within(scope));
            self.freed.extend(scopes.filter(|&name| may_erase_in(log.name(name))));
            // Sources and actors belong to the whole space, which no scope but the empty one holds.
            let others = [&request.source, &request.actor].into_iter().flatten().filter(|_| may_erase_in(""));
            self.freed.extend(others.filter_map(|name| space.find_name(name)));
        }
        for name in std::mem::take(&mut self.freed) {
            if log.text(name).is_some_and(|text| text != eraser) && !self.is_needed(name) {
                // The entries that refer to a name announce its versions.
                self.found.extend(log.referrers(name).iter().chain([&name]).filter(|&&at| log.content(at).is_some()));
            }
        }
        std::mem::take(&mut self.found)
    }

    /// Takes the content of an entry other than a record, and frees its names.
    fn take(&mut self, at: Ref) {
        if self.space.log.content(at).is_some() {
            self.found.insert(at);
        }
        self.space.log.each_name(at, &mut |name| _ = self.freed.insert(name));
    }

    /// Takes what was said about a record. After an erasure by id, its scope keeps its name, so that a bounded handle
    /// can still be told that the id was erased.
    fn take_record(&mut self, record: Ref) {
        let log = &self.space.log;
        let frees_scope = self.request.is_some_and(|request| request.ids.is_none());
        let scope = log.header(record).map(|head| head.scope).filter(|_| !frees_scope);
        log.each_name(record, &mut |name| {
            if Some(name) != scope {
                self.freed.insert(name);
            }
        });
        for &at in log.referrers(record).iter().filter(|&&at| concerns(log, at) == Some(record)) {
            self.take(at);
            log.referrers(at).iter().for_each(|&note| self.take(note));
        }
        for stretch in log.syncs(record) {
            // The rows of a table mostly share one stretch.
            if self.stretches.insert((stretch.first().copied(), stretch.len())) {
                stretch.iter().for_each(|&sync| self.take(sync));
            }
        }
    }

    fn stays(&self, record: Ref) -> bool {
        self.space.record(record).is_some() && !self.reach.gone.contains(&record)
    }

    /// Whether a surviving record is based on this one, directly or by way of others that are gone.
    pub fn has_heirs(&mut self, record: Ref) -> bool {
        let (mut open, mut seen) = (vec![record], FxHashSet::default());
        while let Some(next) = open.pop() {
            if !self.without_heirs.contains(&next) && seen.insert(next) {
                for heir in self.space.log.based_on(next) {
                    if self.stays(heir) {
                        return true;
                    }
                    open.push(heir);
                }
            }
        }
        self.without_heirs.extend(seen);
        false
    }

    fn is_needed(&mut self, name: Ref) -> bool {
        let users = self.space.lookup(Lookup::Using(name));
        // Records are often erased from one end of the log to the other, so a survivor is soonest met from both ends.
        let from_both_ends = users.iter().zip(users.iter().rev()).flat_map(|(&early, &late)| [early, late]);
        from_both_ends.take(users.len()).any(|at| self.needs_its_names(at))
    }

    fn needs_its_names(&mut self, at: Ref) -> bool {
        let log = &self.space.log;
        match log.entry(at).map(|entry| &entry.act) {
            // By these names, a later erasure finds what was drawn from a record that has expired.
            Some(Act::Assert(_)) => {
                let has_expired = log.is_swept(at) || (self.request.is_none() && self.reach.gone.contains(&at));
                self.stays(at) || (has_expired && self.has_heirs(at))
            }
            Some(Act::Event { record, .. }) => self.stays(*record),
            Some(Act::ConfirmAll { records, .. }) => records.iter().any(|record| self.stays(record)),
            Some(Act::Note { .. } | Act::Alias { .. }) => log.content(at).is_some() && !self.found.contains(&at),
            Some(Act::Policy(_) | Act::Erase(_)) => true,
            _ => false,
        }
    }

    /// Takes the aliases of the erased subjects and attributes, and those of an erased scope, that no record needs.
    fn take_aliases(&mut self, request: &Erase, may_erase_in: &dyn Fn(&str) -> bool) {
        let (space, log) = (self.space, &self.space.log);
        let mut suspects: BTreeSet<Ref> = BTreeSet::new();
        let mut names = BTreeSet::new();
        for record in self.reach.gone.iter().filter_map(|&at| log.record(at)) {
            let Some(Key { subject, attribute, .. }) = Key::of(record) else { continue };
            for (is_attribute, name) in [(false, subject), (true, attribute)] {
                if !space.lookup(Lookup::Aliases(&name)).is_empty() {
                    names.insert((is_attribute, name, Some(record.scope())));
                }
            }
        }
        names.extend(request.subject.as_deref().map(|subject| (false, fold(subject), None)));
        for (is_attribute, name, home) in &names {
            for joined in space.ever_joined(*is_attribute, name) {
                for &at in space.lookup(Lookup::Aliases(joined)) {
                    let Some((scope, alias)) = self.alias(at) else { continue };
                    if alias.attribute == *is_attribute
                        && home.map_or_else(|| may_erase_in(scope), |home| are_related(home, scope))
                    {
                        suspects.insert(at);
                    }
                }
            }
        }
        for scope in request.scope.iter().flat_map(|scope| space.scopes_within(Some(scope))) {
            suspects.extend(space.aliases_in(scope).flat_map(|(_, list)| list).filter(|_| may_erase_in(scope)));
        }
        for at in suspects {
            let Some((scope, alias)) = self.alias(at) else { continue };
            let is_in_erased_scope = request.scope.as_ref().is_some_and(|erased| within(scope, erased));
            let needs_it = |record: StoredRecord| {
                within(record.scope(), scope) || (!is_in_erased_scope && within(scope, record.scope()))
            };
            let [name, _] = &alias.names;
            let mut joined = space.ever_joined(alias.attribute, name).into_iter();
            if !joined.any(|name| self.is_used(alias.attribute, name, &needs_it)) {
                self.take(at);
            }
        }
    }

    fn alias(&self, at: Ref) -> Option<(&'a str, &'a stillso_space::log::Joined)> {
        match (&self.space.entry(at)?.act, self.space.log.content(at)?) {
            (Act::Alias { scope, .. }, Content::Alias(joined)) => Some((self.space.log.name(*scope), joined)),
            _ => None,
        }
    }

    /// Whether a surviving record that `counts` has this folded subject or attribute.
    fn is_used(&self, is_attribute: bool, name: &str, counts: &dyn Fn(StoredRecord) -> bool) -> bool {
        let (space, log) = (self.space, &self.space.log);
        let listed =
            if is_attribute { space.lookup(Lookup::Attribute(name)) } else { space.lookup(Lookup::Subject(name)) };
        let records = listed.iter().rev().filter(|&&at| self.stays(at)).filter_map(|&at| log.record(at));
        let mut keys = records.filter(|&record| counts(record)).filter_map(StoredRecord::key);
        keys.any(|key| name == if is_attribute { fold_attribute(&key.attribute) } else { fold(&key.subject) })
    }
}

fn are_related(one: &str, other: &str) -> bool {
    within(one, other) || within(other, one)
}
