//! The names that `alias` has joined, as seen from some scopes.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use stillso_space::log::{Act, Content, Ref};
use stillso_space::space::{Key, Space};
use stillso_types::api::Position;
use stillso_types::names::upwards;
use stillso_types::sorting::Collecting;

use crate::policy::PolicyInForce;

/// Looks up only the names that it is asked about, so that a scope may have any number of aliases.
pub(crate) struct Aliases<'a> {
    space: &'a Space,
    scopes: Vec<String>,
    known: Position,
    /// Those of the scopes, and of the ones above, that have aliases.
    homes: Vec<String>,
    /// For a subject (`false`) or an attribute (`true`), the names that it is directly joined to.
    partners: RefCell<BTreeMap<(bool, &'a str), BTreeSet<&'a str>>>,
}

impl<'a> Aliases<'a> {
    /// A scope has its own aliases and those of the scopes above it. The latest word on a pair holds.
    ///
    /// One from above does not reach a scope in which its author had no authority. If "NYC" was joined to "New York" in
    /// March and parted from it in May, a read with `known_at` in April still takes them for one subject.
    pub fn of(space: &'a Space, scopes: &[&str], known: Position) -> Self {
        let above = scopes.iter().flat_map(|scope| upwards(scope));
        let homes: Vec<String> =
            above.filter(|scope| space.aliases_in(scope).next().is_some()).map(str::to_owned).collect();
        let scopes = scopes.iter().filter(|_| !homes.is_empty()).map(|&scope| scope.to_owned()).collect();
        Self { space, scopes, known, homes, partners: RefCell::default() }
    }

    fn partners(&self, attribute: bool, name: &str) -> BTreeSet<&'a str> {
        let lists = self.homes.iter().filter_map(|home| self.space.aliases_on(home, name));
        let Some((name, _)) = lists.clone().next() else { return BTreeSet::new() };
        let find = || {
            let (log, mut partners) = (&self.space.log, BTreeSet::new());
            let entries: BTreeSet<Ref> = lists.flat_map(|(_, list)| list).copied().collect_set();
            for &at in entries.range(..=Ref::new(self.known)) {
                let (Some(Act::Alias { undo, .. }), Some(Content::Alias(joined))) =
                    (log.entry(at).map(|entry| &entry.act), log.content(at))
                else {
                    continue;
                };
                let reaches = |scope: &String| {
                    PolicyInForce::at(self.space, Some(scope), at.position()).is_authority(log.actor(at))
                };
                if joined.attribute == attribute && self.scopes.iter().any(reaches) {
                    for other in joined.names.iter().map(String::as_str).filter(|&other| other != name) {
                        _ = if *undo { partners.remove(other) } else { partners.insert(other) };
                    }
                }
            }
            partners
        };
        self.partners.borrow_mut().entry((attribute, name)).or_insert_with(find).clone()
    }

    pub fn is_empty(&self) -> bool {
        self.homes.is_empty()
    }

    pub fn joins(&self, attribute: bool, [one, other]: &[String; 2]) -> bool {
        self.partners(attribute, one).contains(other.as_str())
    }

    /// A folded name and all those that are joined to it, directly or not.
    pub fn names<'n>(&self, attribute: bool, name: &'n str) -> BTreeSet<&'n str>
    where
        'a: 'n,
    {
        let (mut found, mut open) = ([name].into_iter().collect_set(), vec![name]);
        while let Some(next) = open.pop() {
            for other in self.partners(attribute, next) {
                if found.insert(other) {
                    open.push(other);
                }
            }
        }
        found
    }

    /// Every spelling of a key, in order. The first stands for them all.
    pub fn spellings(&self, key: Key) -> Vec<Key> {
        if self.is_empty() {
            return vec![key];
        }
        let attributes = self.names(true, &key.attribute);
        let spell = |subject: &str, attribute: &str| Key {
            directive: key.directive,
            subject: subject.to_owned(),
            attribute: attribute.to_owned(),
        };
        let subjects = self.names(false, &key.subject);
        subjects.iter().flat_map(|subject| attributes.iter().map(|attribute| spell(subject, attribute))).collect()
    }
}
