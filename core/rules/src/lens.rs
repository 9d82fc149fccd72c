//! A lens: who is looking at a space, at what time, and how much of it they may use.
//!
//! Who may see what is decided here alone: [`Lens::reads`] for one record, and [`Lens::may_search`] for a search.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use stillso_space::log::Ref;
use stillso_space::space::{Audience, Log, Neighbourhood, Space, StoredRecord};
use stillso_types::api::{Citation, Kind, KnownAt, NamedValues, Position};
use stillso_types::error::{Code, Error, Result};
use stillso_types::handle::Handle;
use stillso_types::names::{self, upwards, within};
use stillso_types::time::{Millis, NEVER, Time};

use crate::citations::Citations;
use crate::policy::PolicyInForce;

#[derive(Clone)]
pub(crate) struct Lens<'a> {
    pub space: &'a Space,
    pub handle: &'a Handle,
    /// Never before the time at which the log's last entry counts as recorded.
    pub now: Millis,
    /// What the caller's clock says.
    pub clock: Millis,
    /// Only this many entries are used.
    pub known: Position,
    pub known_time: Millis,
    /// The time asked about.
    pub valid_at: Millis,
    pub context: Option<Rc<NamedValues>>,
    pub session: Option<&'a str>,
    pub max_age: Millis,
    pub view: View<'a>,
    /// What the cited sources say. They speak only of the present, so a read of the past has none.
    pub citations: Option<&'a Citations<'a>>,
}

/// How a lens departs from an ordinary read. Each field is set by one method of [`Lens`], which says when it is used.
#[derive(Clone, Copy, Default)]
pub(crate) struct View<'a> {
    present_approvals: bool,
    every_context: bool,
    readable_only: bool,
    expired: bool,
    erased: Option<&'a FxHashSet<Ref>>,
}

impl<'a> Lens<'a> {
    /// The whole log, at the present.
    pub fn new(space: &'a Space, handle: &'a Handle, clock: Millis) -> Self {
        let now = space.log.time_at(space.position()).map_or(clock, |last| last.max(clock));
        Self {
            space,
            handle,
            now,
            clock,
            known: space.position(),
            known_time: now,
            valid_at: now,
            context: None,
            session: None,
            max_age: NEVER,
            view: View::default(),
            citations: None,
        }
    }

    /// For what is acted on, a bundle or the inbox: an approval that has lapsed by now does not count, even in a read
    /// of a time when it had not.
    pub fn with_present_approvals(mut self) -> Self {
        self.view.present_approvals = true;
        self
    }

    /// For approving and erasing, which reach every context: all sessions are read, and approvals count whatever their
    /// conditions.
    pub fn in_every_context(mut self) -> Self {
        self.view.every_context = true;
        self
    }

    /// For the answer to a write, which must not probe hidden records: those do not even supersede the others.
    pub fn readable_only(mut self) -> Self {
        self.view.readable_only = true;
        self
    }

    /// For seeing what expired records had displaced: whether they still count.
    pub fn with_expired(mut self, expired: bool) -> Self {
        self.view.expired = expired;
        self
    }

    /// For seeing what an erasure will change: these records are taken as erased already.
    pub fn after_erasing(mut self, records: &'a FxHashSet<Ref>) -> Self {
        self.view.erased = Some(records);
        self
    }

    /// How many entries can withdraw an approval, and the time at which its expiry is judged.
    pub fn approvals_as_of(&self) -> (Position, Millis) {
        if self.view.present_approvals { (self.log().len(), self.now) } else { (self.known, self.known_time) }
    }

    pub fn is_in_every_context(&self) -> bool {
        self.view.every_context
    }

    /// Whether a record has no bearing at all on the others, because the handle cannot read it.
    pub fn ignores(&self, record: StoredRecord) -> bool {
        self.view.readable_only && !self.reads(record)
    }

    pub fn counts_expired(&self) -> bool {
        self.view.expired
    }

    pub fn takes_as_erased(&self, at: Ref) -> bool {
        self.view.erased.is_some_and(|erased| erased.contains(&at))
    }

    /// Applies a read's `known_at` and `valid_at`.
    pub fn at(self, known_at: Option<KnownAt>, valid_at: Option<Time>) -> Result<Self> {
        let log = self.log();
        let (known, known_time) = match known_at {
            None => (log.len(), self.now),
            Some(KnownAt::Time(time)) => (log.position_at(time.start), time.start),
            Some(KnownAt::Position(position)) if position > log.len() => {
                return Err(Error::invalid(
                    "known_at",
                    format!("the log has no position {position}; its length is {}", log.len()),
                )
                .help("pass the `position` of an earlier result from this space, or a time as text"));
            }
            Some(KnownAt::Position(position)) => (position, log.time_at(position.max(1)).unwrap_or(self.now)),
        };
        let is_past = known_at.is_some() || valid_at.is_some_and(|time| time.end() < self.now);
        let citations = self.citations.filter(|_| !is_past);
        Ok(Self { known, known_time, valid_at: valid_at.map_or(known_time, |time| time.start), citations, ..self })
    }

    /// Whether a record's quote is still in its source. `None` if it cites nothing that the host reads.
    pub fn citation(&self, record: StoredRecord) -> Option<Citation> {
        let (citations, source) = (self.citations?, record.source().filter(|_| self.reads(record))?);
        match &record.details().quote {
            Some(quote) => citations.check(source, quote),
            None => citations.check_exists(source),
        }
    }

    pub fn log(&self) -> &'a Log {
        &self.space.log
    }

    /// Whether the handle may learn of this record.
    pub fn reads(&self, record: StoredRecord) -> bool {
        self.is_cleared_for(record.is_sensitive())
            && self.handle.scopes.as_ref().is_none_or(|own| self.reaches(own, record))
            && (record.kind() != Kind::Draft
                || record.details().scopes.iter().flatten().all(|scope| self.handle.covers(scope)))
    }

    /// Whether a search of `scopes` (with none, of all) may find the records of an audience.
    pub fn may_search(&self, scopes: Option<&[String]>, audience: Audience) -> bool {
        let kind = if audience.facts { Kind::Fact } else { Kind::Episode };
        self.is_cleared_for(audience.sensitive)
            && scopes.is_none_or(|scopes| self.scopes_include(scopes, audience.scope, kind))
    }

    /// The partitions of the index that a search of `scopes` may look into. `None` if that is all of them.
    pub fn searched_partitions(&self, scopes: Option<&[String]>) -> Option<Vec<bool>> {
        let sees = |audience: Audience| self.may_search(scopes, audience);
        let Some(scopes) = scopes else {
            let finds_all = self.handle.sensitive || !self.space.has_sensitive_partitions();
            return (!finds_all).then(|| self.space.partitions(sees));
        };
        let mut near: Vec<Ref> = Vec::new();
        for scope in scopes {
            near.extend(self.space.names_within(scope));
            near.extend(upwards(scope).skip(1).filter_map(|above| self.space.find_name(above)));
        }
        Some(self.space.partitions_in(&near, sees))
    }

    /// The searchable records of a record's own scope, as far as the handle may find them.
    pub fn neighbourhood(&self, record: StoredRecord) -> Neighbourhood<'a> {
        self.space.neighbourhood(record.head.scope, self.known, |audience| self.may_search(None, audience))
    }

    /// Whether reading `scopes` can give this record.
    pub fn reaches(&self, scopes: &[String], record: StoredRecord) -> bool {
        self.scopes_include(scopes, record.scope(), record.kind())
    }

    /// Reading a scope gives what lies in or below it, the directives above it, and the facts shared from above.
    fn scopes_include(&self, scopes: &[String], home: &str, kind: Kind) -> bool {
        let comes_down = || kind.is_directive() || (kind == Kind::Fact && self.shares(home));
        scopes.iter().any(|scope| within(home, scope))
            || (scopes.iter().any(|scope| within(scope, home)) && comes_down())
    }

    fn is_cleared_for(&self, sensitive: bool) -> bool {
        self.handle.sensitive || !sensitive
    }

    pub fn shares(&self, scope: &str) -> bool {
        PolicyInForce::now(self.space, scope).share
    }

    /// The record at `at`, if the handle may read it and it has not expired.
    pub fn shown(&self, at: Ref) -> Option<StoredRecord<'a>> {
        self.log().record(at).filter(|&record| self.reads(record) && !record.is_expired(self.now))
    }

    /// The id of the record at `at`, erased or not, if the handle may learn of it.
    pub fn id(&self, at: Ref) -> Option<&'a str> {
        let head = self.log().header(at)?;
        let readable = match self.log().record(at) {
            Some(record) => self.reads(record),
            None => {
                let scope = self.log().text(head.scope);
                self.is_cleared_for(head.sensitive)
                    && scope.map_or(self.handle.scopes.is_none(), |scope| self.handle.covers(scope))
            }
        };
        readable.then_some(&*head.id)
    }

    pub fn ids(&self, positions: impl IntoIterator<Item = Ref>) -> Vec<String> {
        positions.into_iter().filter_map(|at| self.id(at)).map(str::to_owned).collect()
    }

    /// The position of the record that a call names, which may be erased or expired.
    pub fn locate(&self, path: &str, id: &str) -> Result<Ref> {
        names::check_name(path, id)?;
        self.space.find(id).filter(|&at| self.id(at).is_some()).ok_or_else(|| not_found(path))
    }

    /// The record that a call names, which may have expired.
    pub fn find_kept(&self, path: &str, id: &str) -> Result<StoredRecord<'a>> {
        self.log().record(self.locate(path, id)?).ok_or_else(|| erased().at(path))
    }

    /// The record that a call names.
    pub fn find(&self, path: &str, id: &str) -> Result<StoredRecord<'a>> {
        Some(self.find_kept(path, id)?).filter(|record| !record.is_expired(self.now)).ok_or_else(|| not_found(path))
    }

    pub fn in_session(&self, record: StoredRecord) -> bool {
        self.view.every_context || record.session().is_none_or(|own| self.session == Some(own))
    }

    /// The scopes that a read names, else the handle's. `None` is all of them.
    pub fn scopes(&self, named: Option<&'a [String]>) -> Result<Option<&'a [String]>> {
        named.into_iter().try_for_each(|scopes| self.handle.check_scopes("scopes", scopes))?;
        Ok(named.or(self.handle.scopes.as_deref()))
    }
}

fn not_found(path: &str) -> Error {
    Error::new(Code::NotFound, "no record that this handle can read has that id")
        .at(path)
        .help("take the id from `list`, `recall` or the answer to a write")
}

pub(crate) fn erased() -> Error {
    Error::new(Code::Erased, "that record was erased").help("nothing can refer to it any more")
}
