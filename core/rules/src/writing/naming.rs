//! Writes about names, not records: `alias` and `source_changed`.

use std::collections::BTreeSet;

use stillso_space::log::{Act, Content, Joined, Ref};
use stillso_space::space::Lookup;
use stillso_types::api::{Alias, Changed, Kind, SourceChanged};
use stillso_types::error::{Error, Result};
use stillso_types::limits::{self, at_most};
use stillso_types::names::{fold, fold_attribute};
use stillso_types::sorting::{Collecting, Sorting};

use super::{Mode, Writer, check_word};
use crate::claims::Aliases;
use crate::policy::PolicyInForce;

impl Writer<'_> {
    pub fn alias(&mut self, request: &Alias) -> Result<Changed> {
        let scope = self.handle.scope(request.scope.as_deref())?.to_owned();
        check_word("scope", &scope)?;
        self.permit(Alias::PERMIT, "join or part names", &scope, None)?;
        let (path, name, folded): (_, _, fn(&str) -> String) = match (&request.subject, &request.attribute) {
            (Some(subject), None) => ("subject", subject, fold),
            (None, Some(attribute)) => ("attribute", attribute, fold_attribute),
            _ => {
                return Err(Error::invalid("subject", "give either `subject` or `attribute`")
                    .help("`same_as` is the other name for it"));
            }
        };
        check_word(path, name).and_then(|()| check_word("same_as", &request.same_as))?;
        let (attribute, undo) = (request.attribute.is_some(), request.undo == Some(true));
        let mut names = [folded(name), folded(&request.same_as)];
        names.order();
        let (aliases, [one, other]) = (Aliases::of(self.space, &[&scope], self.space.position()), &names);
        let joined = aliases.joins(attribute, &names);
        if one == other || joined != undo {
            let state = if one == other || joined { "the same" } else { "not directly joined" };
            return Ok(self.changed(None, &[], format!("Nothing was written: the two names are {state} already.")));
        }
        let size = aliases.names(attribute, one).union(&aliases.names(attribute, other)).count();
        at_most("same_as", size, limits::SMALL_ITEMS, "names for one thing")?;
        let scope = self.name(&scope);
        self.push(Act::Alias { scope, undo }, Some(Content::Alias(Box::new(Joined { attribute, names }))));
        let message = if undo {
            "The names are parted again."
        } else {
            "The names are joined. Claims under either now share a key."
        };
        Ok(self.changed(None, &[], message))
    }

    /// The announcement reaches the scopes in which the actor is an authority.
    pub fn source_changed(&mut self, request: &SourceChanged) -> Result<Changed> {
        check_word("source", &request.source).and_then(|()| check_word("version", &request.version))?;
        let home = self.handle.scope(request.scope.as_deref())?;
        let (lens, source) = (self.lens(), self.space.find_name(&request.source));
        let writes = source.into_iter().flat_map(|source| self.space.lookup(Lookup::Using(source)));
        let mut facts: Vec<_> = writes.filter_map(|&at| lens.shown(at)).collect();
        facts.retain(|fact| {
            fact.kind() == Kind::Fact && Some(fact.head.source) == source && self.handle.covers(fact.scope())
        });
        facts.retain(|fact| request.scope.is_none() || stillso_types::names::within(fact.scope(), home));
        let homes: BTreeSet<&str> = facts.iter().map(|fact| fact.scope()).collect_set();
        let mut scopes: Vec<String> =
            homes.iter().filter(|scope| self.is_authority(scope)).map(|&scope| scope.to_owned()).collect();
        let outdated = facts
            .iter()
            .filter(|fact| fact.details().source_version.as_ref().is_some_and(|version| *version != request.version));
        let outdated: Vec<Ref> = outdated
            .filter(|fact| scopes.binary_search_by(|scope| scope.as_str().cmp(fact.scope())).is_ok())
            .map(|fact| fact.at)
            .collect();
        let everywhere = self.handle.scopes.is_none()
            && request.scope.is_none()
            && matches!(self.mode, Mode::Direct)
            && PolicyInForce::at(self.space, None, lens.known).is_authority(&self.handle.actor)
            && self.space.lookup(Lookup::Policies).iter().all(|&at| {
                match self.space.entry(at).map(|entry| &entry.act) {
                    Some(Act::Policy(change)) => {
                        change.scope.is_none_or(|scope| self.is_authority(lens.log().name(scope)))
                    }
                    _ => true,
                }
            });
        if scopes.is_empty() {
            scopes.push(homes.first().copied().unwrap_or(home).to_owned());
        }
        if let Mode::Applying { scopes: approved, .. } = &self.mode {
            scopes.retain(|scope| approved.contains(scope));
        }
        scopes
            .iter()
            .try_for_each(|scope| self.permit(SourceChanged::PERMIT, "announce a source's version", scope, None))?;
        if !scopes.is_empty() {
            let scopes = scopes.iter().filter(|_| !everywhere).map(|scope| self.name(scope)).collect();
            let source = self.name(&request.source);
            self.push(Act::Version { source, scopes }, Some(Content::Text(request.version.as_str().into())));
        }
        Ok(self.changed(
            None,
            &outdated,
            "Noted. Facts that were read from another version are stale until they are confirmed or read again.",
        ))
    }
}
