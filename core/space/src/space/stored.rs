//! A view of one stored record: its envelope and its content, read as one.

use std::{borrow::Cow, sync::LazyLock};

use stillso_types::api::{Conditions, Kind, Position};
use stillso_types::time::{Held, Millis, NEVER};

use super::Log;
use crate::log::{Act, Body, ClaimTerms, Content, Details, Entry, Event, Header, Keyed, Links, Ref};

static CONFIRMED: Event = Event::Confirm { at: None };
static NO_TERMS: LazyLock<ClaimTerms> = LazyLock::new(ClaimTerms::default);
static NO_DETAILS: LazyLock<Details> = LazyLock::new(Details::default);
static NO_LINKS: LazyLock<Links> = LazyLock::new(Links::default);

/// A record that is not erased.
#[derive(Clone, Copy)]
pub struct StoredRecord<'a> {
    pub at: Ref,
    pub log: &'a Log,
    pub entry: &'a Entry,
    pub head: &'a Header,
    pub body: &'a Body,
}

/// Something that was done to a record.
#[derive(Clone, Copy)]
pub struct LoggedEvent<'a> {
    pub at: Ref,
    pub time: Millis,
    pub event: &'a Event,
}

impl Log {
    /// What was done to the record at `record` within the first `known` entries, oldest first. Of an unbroken stretch of
    /// syncs that confirmed it, only the first and the last are given, since no status depends on those between.
    pub fn events(&self, record: Ref, known: Position) -> impl DoubleEndedIterator<Item = LoggedEvent<'_>> {
        self.events_with_syncs(record, known, 1)
    }

    /// As [`Self::events`], with the first and this many of the `latest` syncs of each stretch.
    pub fn events_with_syncs(
        &self,
        record: Ref,
        known: Position,
        latest: usize,
    ) -> impl DoubleEndedIterator<Item = LoggedEvent<'_>> {
        let (mut own, mut merged) = (self.referrers(record), Vec::new());
        if self.series.has(record) {
            for stretch in self.series.stretches(record, known) {
                merged.extend(stretch.first().into_iter().chain(stretch.iter().rev().take(latest)));
            }
            merged.extend(std::mem::take(&mut own));
            merged.sort_unstable();
            merged.dedup();
        }
        own.iter().copied().chain(merged).filter(move |&at| at <= known).filter_map(move |at| {
            let time = self.time(at)?;
            match &self.entry(at)?.act {
                Act::Event { record: target, event } if *target == record => Some(LoggedEvent { at, time, event }),
                Act::ConfirmAll { at: seen, .. } => {
                    Some(LoggedEvent { at, time: seen.map_or(time, |seen| seen.min(time)), event: &CONFIRMED })
                }
                _ => None,
            }
        })
    }

    /// Each unbroken stretch of `confirm_all` entries that confirmed the record at `record`.
    pub fn syncs(&self, record: Ref) -> Vec<&[Ref]> {
        self.series.stretches(record, self.len())
    }

    pub fn links(&self, at: Ref) -> &Links {
        self.header(at).and_then(|head| head.links.as_deref()).unwrap_or(&NO_LINKS)
    }

    /// Whether the record at `at` had expired, and was then erased by a sweep. What is based on it stays.
    pub fn is_swept(&self, at: Ref) -> bool {
        let erasure = self.erased_by(at).and_then(|by| self.entry(by));
        matches!(erasure, Some(Entry { act: Act::Erase(deletion), .. }) if deletion.expired)
            && self.header(at).is_some()
    }

    /// The swept record that the note at `at` is about, and the folded subject that the note keeps for it.
    pub fn swept_subject(&self, at: Ref) -> Option<(Ref, &str)> {
        let Act::Note { about } = self.entry(at)?.act else { return None };
        self.is_swept(about).then_some((about, self.text(at)?))
    }

    /// The later records, erased or not, that are based on the one at `at`.
    pub fn based_on(&self, at: Ref) -> impl Iterator<Item = Ref> {
        self.referrers(at).iter().copied().filter(move |&other| self.links(other).based_on.contains(&at))
    }

    /// Visits the names that the entry at `at` uses: its actor, and any scopes, sources and actors in its act.
    pub fn each_name(&self, at: Ref, visit: &mut dyn FnMut(Ref)) {
        let Some(entry) = self.entry(at) else { return };
        let mut visit = |name: Ref| {
            if name != Ref::NONE {
                visit(name);
            }
        };
        visit(entry.actor);
        match &entry.act {
            Act::Assert(head) => [head.scope, head.source].into_iter().for_each(visit),
            Act::Event { event, .. } => {
                if let Event::Doubt(doubt) = &**event {
                    visit(doubt.scope.unwrap_or(Ref::NONE));
                }
            }
            Act::Policy(change) => {
                let actors = [&change.owners, &change.trusted].into_iter().flatten().flatten();
                actors.chain(&change.scope).copied().for_each(visit);
            }
            Act::Alias { scope: name, .. } | Act::Version { source: name, .. } => visit(*name),
            _ => {}
        }
    }

    /// The record that corrects the one at `at`, within the first `known` entries.
    pub fn correction(&self, at: Ref, known: Position) -> Option<Ref> {
        self.referrers(at).iter().copied().find(|&other| other <= known && self.links(other).corrects == Some(at))
    }

    /// The record at `at` and those that it corrects, newest first, erased or not.
    pub fn versions(&self, at: Ref) -> impl Iterator<Item = Ref> {
        std::iter::successors(Some(at), |&at| self.links(at).corrects)
    }

    /// The last of the corrections that follow from the record at `at`, or the record itself.
    pub fn latest_version(&self, at: Ref, known: Position) -> Ref {
        std::iter::successors(Some(at), |&at| self.correction(at, known)).last().unwrap_or(at)
    }
}

impl<'a> StoredRecord<'a> {
    pub fn id(self) -> &'a str {
        &self.head.id
    }

    pub fn kind(self) -> Kind {
        self.body.kind
    }

    pub fn scope(self) -> &'a str {
        self.log.name(self.head.scope)
    }

    pub fn writer(self) -> &'a str {
        self.log.name(self.entry.actor)
    }

    pub fn is_by_agent(self) -> bool {
        stillso_types::names::Role::of(self.writer()) == stillso_types::names::Role::Agent
    }

    pub fn source(self) -> Option<&'a str> {
        (self.head.source != Ref::NONE).then(|| self.log.name(self.head.source))
    }

    pub fn is_sensitive(self) -> bool {
        self.head.sensitive || self.log.was_made_sensitive(self.at)
    }

    pub fn terms(self) -> &'a ClaimTerms {
        self.body.terms.as_deref().unwrap_or(&NO_TERMS)
    }

    pub fn details(self) -> &'a Details {
        self.body.details.as_deref().unwrap_or(&NO_DETAILS)
    }

    pub fn links(self) -> &'a Links {
        self.head.links.as_deref().unwrap_or(&NO_LINKS)
    }

    pub fn key(self) -> Option<&'a Keyed> {
        self.body.key()
    }

    pub fn when(self) -> Option<&'a Conditions> {
        self.terms().when.as_ref()
    }

    pub fn session(self) -> Option<&'a str> {
        self.terms().session.as_deref()
    }

    /// Its text, or else its key and value in words.
    pub fn text(self) -> Cow<'a, str> {
        match (&self.body.text, self.key()) {
            (Some(text), _) => Cow::Borrowed(text),
            (None, Some(key)) => Cow::Owned(format!("{} {}: {}", key.subject, key.attribute, key.value)),
            (None, None) => Cow::Borrowed(""),
        }
    }

    /// The record whose place it has in the order of writing: the first of its line of corrections.
    pub fn original(self) -> Ref {
        self.links().original.unwrap_or(self.at)
    }

    pub fn recorded_at(self) -> Millis {
        self.log.time(self.at).unwrap_or(self.entry.time)
    }

    /// When it was said. A time that clock skew put after the recording counts as the recording's.
    pub fn stated_at(self) -> Millis {
        self.body.stated_at.or_else(|| self.log.time(self.original())).unwrap_or(NEVER).min(self.recorded_at())
    }

    /// The time that it gives for itself, by which a key's claims are kept in order. It is the same by any clock.
    pub fn nominal_start(self) -> Millis {
        match (self.terms().valid_from, self.terms().held_at) {
            (Some(time), _) | (None, Some(Held::At(time))) => time.start,
            _ => {
                let written = || Some(self.log.entry(self.original())?.time);
                self.body.stated_at.or_else(written).unwrap_or(NEVER).min(self.entry.time)
            }
        }
    }

    /// When its lifetime runs out, or its session was closed if that is earlier.
    pub fn expires_at(self) -> Option<Millis> {
        let limit = self.end_of_lifetime()?;
        Some(self.closed_at().map_or(limit, |closed| closed.min(limit)))
    }

    /// When its session was closed.
    pub fn closed_at(self) -> Option<Millis> {
        let is_close = |&&at: &&Ref| self.log.entry(at).is_some_and(|entry| matches!(entry.act, Act::Close { .. }));
        self.log.time(*self.referrers().iter().find(is_close)?)
    }

    /// A lifetime that a wrong clock counted keeps its length, and runs from when that entry counts as recorded.
    fn end_of_lifetime(self) -> Option<Millis> {
        let end = self.terms().expires_at?;
        if !self.log.has_wrong_times() {
            return Some(end);
        }
        let versions = self.log.versions(self.at).map_while(|at| self.log.record(at));
        let first = versions.take_while(|version| version.terms().expires_at == Some(end)).last().unwrap_or(self);
        let lifetime = end.saturating_sub(first.entry.time);
        Some(if lifetime > 0 { first.recorded_at().saturating_add(lifetime) } else { end })
    }

    pub fn is_expired(self, now: Millis) -> bool {
        self.expires_at().is_some_and(|end| end <= now)
    }

    pub fn referrers(self) -> &'a [Ref] {
        self.log.referrers(self.at)
    }

    pub fn events(self, known: Position) -> impl DoubleEndedIterator<Item = LoggedEvent<'a>> {
        self.log.events(self.at, known)
    }

    /// Itself and the versions whose place it took, newest first. A correction that moved it to another key starts
    /// a new line.
    pub fn line(self) -> impl Iterator<Item = Ref> + use<'a> {
        std::iter::successors(Some(self.at), move |&at| {
            let links = self.log.links(at);
            links.original.and(links.corrects)
        })
    }

    /// Whether a later entry may have a bearing on it.
    pub fn is_referred_to(self) -> bool {
        !self.referrers().is_empty() || self.links().original.is_some() || self.log.series.has(self.at)
    }

    /// The conditions of each approval that had any, whether or not it still holds.
    pub fn grant_conditions(self) -> impl Iterator<Item = &'a Conditions> + use<'a> {
        self.referrers().iter().filter_map(move |&at| match self.log.content(at)? {
            Content::Conditions(when) => Some(when),
            _ => None,
        })
    }

    pub fn has_conditional_grant(self) -> bool {
        self.events(self.log.len()).any(|logged| matches!(logged.event, Event::Grant(grant) if grant.conditional))
    }

    /// The records that it is based on, then those that it cites.
    pub fn sources(self) -> impl Iterator<Item = Ref> + use<'a> {
        self.links().based_on.iter().chain(&self.links().supported_by).copied()
    }

    /// The later records that are based on it or cite it. A draft only names it.
    pub fn dependents(self) -> impl Iterator<Item = Self> + use<'a> {
        let others = self.referrers().iter().filter_map(move |&at| self.log.record(at));
        others.filter(move |other| other.kind() != Kind::Draft && other.sources().any(|source| source == self.at))
    }

    /// Whether it is an earlier state of a task, whose id now leads to a later one.
    pub fn is_past_state(self, known: Position) -> bool {
        self.kind() == Kind::Task && self.log.correction(self.at, known).is_some()
    }

    /// The later records whose links, as picked by `list`, name this one.
    pub fn linked_from(self, list: fn(&Links) -> &[Ref]) -> impl Iterator<Item = Self> + use<'a> {
        let others = self.referrers().iter().filter_map(move |&at| self.log.record(at));
        others.filter(move |other| list(other.links()).contains(&self.at))
    }
}
