//! Every way to find entries without walking the log. Nothing outside this crate sees how the lists are kept.

use std::collections::BTreeSet;

use stillso_types::api::Kind;
use stillso_types::sorting::Collecting;
use stillso_types::time::Millis;

use super::filing::Filing;
use super::{Key, KeyLists, ScopeLists, in_and_below};
use crate::log::{Body, Content, Ref};
use crate::space::segment::Table;
use crate::space::{Space, StoredRecord};

/// A list of entries, in log order. A scope means exactly that scope, and subjects, attributes and texts are folded.
#[derive(Clone, Copy)]
pub enum Lookup<'a> {
    /// Every change of policy.
    Policies,
    /// The changes to the policy of one scope; with none, of the whole space.
    PoliciesOf(Option<&'a str>),
    /// The entries that closed a session.
    Closes,
    /// The `confirm_all` entries. They are in no list of a scope, since one may reach many scopes.
    TableConfirmations,
    Erasures,
    /// The protected evidence. A directive needs no protection to be admitted.
    Protected,
    /// The records, erased too, whose id could be a bare digest of their content.
    DigestIds,
    /// The records that last only for this session.
    Session(&'a str),
    Directives(&'a str),
    /// A scope's facts, and their confirmations and ends.
    FactWrites(&'a str),
    /// A scope's facts that have no key.
    PlainFacts(&'a str),
    Tasks(&'a str),
    /// A scope's records that were rejected once.
    Rejected(&'a str),
    /// A scope's records that may come up for review without a key: proposals, and whatever has sources or exceptions.
    Reviewable(&'a str),

    // The lists below may hold too much: entries that were erased since, and those whose hash is the same by chance.
    // Whoever reads one tests each entry.
    /// The entries that use this name, in any role.
    Using(Ref),
    OfKind(Kind),
    /// The records with this subject, and the notes that keep it for a swept one.
    Subject(&'a str),
    Attribute(&'a str),
    Thread(&'a str),
    /// The aliases, of any scope, that have this name on either side.
    Aliases(&'a str),
    /// A scope's proposals, drafts and keyed reports that say what this body says, under one spelling of its key.
    Unvouched(&'a str, Option<&'a Key>, &'a Body),
    /// The events that rejected such records.
    Rejections(&'a str, Option<&'a Key>, &'a Body),
    /// The records of this one's scope that have its text.
    SameText(StoredRecord<'a>),
    /// The drafts that have this text as an argument, a scope or their whole reason.
    Argument(&'a str),
    /// The notes and drafts whose reason may quote this text.
    Quoting(&'a str),
    /// The erased records, but perhaps not those that this process has erased.
    Erased,
}

impl Space {
    /// The entries of one list.
    pub fn lookup(&self, lookup: Lookup) -> &[Ref] {
        let catalog = &self.catalog;
        let list = match lookup {
            Lookup::Policies => Some(&catalog.policies),
            Lookup::PoliciesOf(None) => Some(&catalog.space_policies),
            Lookup::PoliciesOf(Some(scope)) => self.scope_lists(scope).map(|scope_lists| &scope_lists.policies),
            Lookup::Closes => Some(&catalog.closes),
            Lookup::TableConfirmations => Some(&catalog.table_confirmations),
            Lookup::Erasures => Some(&catalog.erasures),
            Lookup::Protected => Some(&catalog.protected),
            Lookup::DigestIds => Some(&catalog.digest_ids),
            Lookup::Session(session) => catalog.sessions.get(session),
            Lookup::Directives(scope) => self.scope_lists(scope).map(|scope_lists| &scope_lists.directives),
            Lookup::FactWrites(scope) => self.scope_lists(scope).map(|scope_lists| &scope_lists.fact_writes),
            Lookup::PlainFacts(scope) => self.scope_lists(scope).map(|scope_lists| &scope_lists.plain_facts),
            Lookup::Tasks(scope) => self.scope_lists(scope).map(|scope_lists| &scope_lists.tasks),
            Lookup::Rejected(scope) => self.scope_lists(scope).map(|scope_lists| &scope_lists.rejections),
            Lookup::Reviewable(scope) => self.scope_lists(scope).map(|scope_lists| &scope_lists.reviewable),
            _ => return catalog.tagged(&self.log, lookup),
        };
        list.map_or(&[], Vec::as_slice)
    }

    fn scope_lists(&self, scope: &str) -> Option<&ScopeLists> {
        self.catalog.by_scope.get(scope)
    }

    /// The claims of exactly one scope on one spelling of a key.
    pub fn claims_on(&self, scope: &str, key: &Key) -> Option<&KeyLists> {
        self.catalog.need_claims(scope, key);
        self.scope_lists(scope)?.keys.get(key)
    }

    /// Every key of exactly one scope with its claims, in no fixed order.
    pub fn keys_in(&self, scope: &str) -> impl ExactSizeIterator<Item = (&Key, &KeyLists)> + use<'_> {
        if let Some(residency) = self.catalog.residency(Table::Claims) {
            residency.need_all();
        }
        self.scope_lists(scope).map(|scope_lists| scope_lists.keys.iter()).unwrap_or_default()
    }

    /// Each name that the aliases of exactly one scope join, with those aliases.
    pub fn aliases_in(&self, scope: &str) -> impl Iterator<Item = (&str, &[Ref])> + use<'_> {
        let aliases = self.scope_lists(scope).into_iter().flat_map(|scope_lists| &scope_lists.aliases);
        aliases.map(|(name, list)| (&**name, list.as_slice()))
    }

    /// As [`Self::aliases_in`], for one name.
    pub fn aliases_on(&self, scope: &str, name: &str) -> Option<(&str, &[Ref])> {
        let (name, list) = self.scope_lists(scope)?.aliases.get_key_value(name)?;
        Some((name, list))
    }

    /// A folded name, and all that an alias of any scope has ever joined to it, directly or not.
    pub fn ever_joined<'a>(&'a self, attribute: bool, name: &'a str) -> BTreeSet<&'a str> {
        let (mut found, mut open) = ([name].into_iter().collect_set(), vec![name]);
        while let Some(next) = open.pop() {
            for &at in self.lookup(Lookup::Aliases(next)) {
                if let Some(Content::Alias(joined)) = self.log.content(at)
                    && joined.attribute == attribute
                {
                    open.extend(joined.names.iter().map(String::as_str).filter(|other| found.insert(other)));
                }
            }
        }
        found
    }

    /// The scopes in and below one that have claims, tasks, proposals, aliases or a policy. With none, all such scopes.
    pub fn scopes_within(&self, scope: Option<&str>) -> Vec<&str> {
        in_and_below(&self.catalog.by_scope, scope).map(|(name, _)| name).collect()
    }

    /// The entries that introduce the name of `scope`, and the names that lie below it.
    pub fn names_within(&self, scope: &str) -> impl Iterator<Item = Ref> + use<'_> {
        in_and_below(&self.catalog.names, Some(scope)).map(|(_, &at)| at)
    }

    /// The records that have expired by a time and are not yet swept, each with when it did, earliest first.
    pub fn expired_by(&self, time: Millis) -> impl DoubleEndedIterator<Item = (Millis, Ref)> {
        self.catalog.expiries.range(..=(time, Ref::MAX)).copied()
    }

    /// The salt of the markers that erasures have left.
    pub fn marker_salt(&self) -> Option<&str> {
        self.catalog.markers.salt()
    }

    /// The position of the record with this id, erased or not.
    pub fn find(&self, id: &str) -> Option<Ref> {
        self.catalog.need(Table::Ids, &Filing::Id(id));
        self.catalog.ids.get(id).copied()
    }

    /// The position of the entry that introduces this name, unless it is erased.
    pub fn find_name(&self, name: &str) -> Option<Ref> {
        self.catalog.names.get(name).copied()
    }

    /// Whether an erasure left a marker against this content in this scope.
    pub fn is_marked(&self, scope: &str, body: &Body) -> bool {
        self.catalog.markers.holds(scope, body)
    }

    /// When `sweep` will next have something to erase.
    pub fn next_expiry(&self) -> Option<Millis> {
        self.catalog.expiries.first().map(|&(time, _)| time)
    }
}
