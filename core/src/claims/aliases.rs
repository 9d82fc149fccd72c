//! The names that `alias` has joined, as seen from some scopes.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::Position;
use crate::authority::InForce;
use crate::log::{Act, Content, Ref};
use crate::names::upwards;
use crate::space::{Key, Space};

/// For subjects (`false`) and attributes (`true`), the names that each name is directly joined to.
#[derive(Default)]
pub(crate) struct Aliases<'a>(BTreeMap<bool, BTreeMap<&'a str, BTreeSet<&'a str>>>);

impl<'a> Aliases<'a> {
    /// A scope has its own aliases and those of the scopes above it. The latest word on a pair holds.
    ///
    /// One from above does not reach a scope in which its author had no authority.
    pub fn of(space: &'a Space, scopes: &[&str], known: Position) -> Self {
        let shelves = scopes.iter().flat_map(|scope| upwards(scope)).filter_map(|scope| space.catalog.shelf(scope));
        let entries: BTreeSet<Ref> = shelves.flat_map(|shelf| &shelf.aliases).copied().collect();
        let mut aliases = Self::default();
        for &at in entries.range(..=known) {
            let (Some(Act::Alias { undo, .. }), Some(Content::Alias(joined))) =
                (space.entry(at).map(|entry| &entry.act), space.log.content(at))
            else {
                continue;
            };
            let reaches = |scope: &&str| InForce::at(space, Some(scope), at).is_authority(space.log.actor(at));
            if !scopes.iter().any(reaches) {
                continue;
            }
            let [one, other] = &joined.names;
            for (from, to) in [(one, other), (other, one)] {
                let joined = aliases.0.entry(joined.attribute).or_default().entry(from).or_default();
                _ = if *undo { joined.remove(to.as_str()) } else { joined.insert(to) };
            }
        }
        aliases
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn joins(&self, attribute: bool, [one, other]: &[String; 2]) -> bool {
        self.0.get(&attribute).and_then(|names| names.get(one.as_str())).is_some_and(|to| to.contains(other.as_str()))
    }

    /// A folded name and all those that are joined to it, directly or not.
    pub fn names<'n>(&self, attribute: bool, name: &'n str) -> BTreeSet<&'n str>
    where
        'a: 'n,
    {
        let (mut found, mut open) = (BTreeSet::from([name]), vec![name]);
        while let Some(next) = open.pop() {
            let joined = self.0.get(&attribute).and_then(|names| names.get(next));
            open.extend(joined.into_iter().flatten().filter(|other| found.insert(other)));
        }
        found
    }

    /// Every spelling of a key, in order. The first stands for them all.
    pub fn spellings(&self, key: Key) -> Vec<Key> {
        if self.0.is_empty() {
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
