//! Shared spaces: how the claims of a handle's own space and of those that it shares bear on one another.
//!
//! Each space is judged alone, by its own policy. Only then are claims on one subject and attribute compared:
//!
//! - A shared fact stands. If the company says that returns take 30 days, and a customer's space later hears 14, that
//!   challenges the 30 for this customer and for nobody else.
//! - The host, or an owner of the shared fact, can make an exception in the customer's space.
//! - Directives compete as within one space, with the handle's own in the place of the deeper scope.

use std::rc::Rc;

use stillso_space::space::{Key, StoredRecord};
use stillso_text::search::Memo;
use stillso_types::api::{Kind, KnownAt, Origin, Reason, Scalar, Status, Warning};
use stillso_types::error::{Error, Result};
use stillso_types::handle::Handle;
use stillso_types::names::{DEFAULT_SCOPE, Role};
use stillso_types::time::Time;

use crate::claims::{Claim, Rank};
use crate::judge::{Assessment, Case, Judge, Side};
use crate::lens::Lens;
use crate::warnings;

/// The place of the handle's own space. The shared ones follow, in the order in which they were named.
pub(crate) const OWN: usize = 0;

/// One of the spaces that a read draws on.
#[derive(Clone)]
pub(crate) struct Member<'a> {
    pub name: &'a str,
    pub lens: Lens<'a>,
    pub memo: Option<&'a Memo>,
    /// Search by meaning was not fully available there.
    pub degraded: bool,
}

/// The scopes that are read in a shared space: the same ones, and `default`, where the rules for everyone lie.
pub(crate) fn shared_scopes(scopes: Option<&[String]>) -> Option<Vec<String>> {
    let mut scopes = scopes?.to_vec();
    if !scopes.iter().any(|scope| scope == DEFAULT_SCOPE) {
        scopes.push(DEFAULT_SCOPE.to_owned());
    }
    Some(scopes)
}

/// The handle that reads a shared space. Sensitive records are never shared.
pub(crate) fn shared_handle(handle: &Handle) -> Handle {
    let mut shared = handle.clone();
    (shared.scopes, shared.sensitive) = (shared_scopes(handle.scopes.as_deref()), false);
    shared
}

/// A position belongs to one log, so a shared space is read as of that position's time.
pub(crate) fn shared_known_at(own: &Lens, known_at: Option<KnownAt>) -> Result<Option<KnownAt>> {
    let time = own.clone().at(known_at, None)?.known_time;
    Ok(known_at.map(|_| KnownAt::Time(Time::exact(time))))
}

/// What a shared space says of a key, and what the handle's own says to that.
pub(crate) struct SharedFact<'a> {
    /// The first shared space in which a value stands, and the scope there.
    pub member: usize,
    pub scope: &'a str,
    pub case: Rc<Case<'a>>,
    pub own: Rc<Case<'a>>,
    /// The own space holds an exception, so it answers.
    pub is_excepted: bool,
    /// The own space's observations against it.
    pub challengers: Vec<Side<'a>>,
}

impl<'a> SharedFact<'a> {
    /// The value that its challengers go against.
    pub fn side(&self) -> Option<&Side<'a>> {
        standing(&self.case).next()
    }

    pub fn is_challenged_by(&self, record: StoredRecord) -> bool {
        self.challengers.iter().flat_map(|side| &side.claims).any(|claim| claim.at() == record.at)
    }

    pub fn warning(&self) -> Option<Warning> {
        let side = self.side().filter(|_| !self.challengers.is_empty())?;
        Some(warnings::challenged(side, &self.challengers))
    }
}

/// The sides of a case that stand, or may.
pub(crate) fn standing<'c, 'a>(case: &'c Case<'a>) -> impl Iterator<Item = &'c Side<'a>> {
    case.verdict.sides.iter().filter(|side| side.status != Status::Ended)
}

fn value_of(record: StoredRecord<'_>) -> Option<&Scalar> {
    record.key().map(|key| &key.value)
}

fn disagree(one: StoredRecord, other: StoredRecord) -> bool {
    value_of(one) != value_of(other) && !(one.terms().many && other.terms().many)
}

/// Whether a record disagrees with all that stands in a case of another space.
fn goes_against(record: StoredRecord, case: &Case) -> bool {
    standing(case).filter_map(Side::latest).all(|claim| disagree(record, claim.record))
}

/// The spaces of one read, each with its own judge.
pub(crate) struct Spaces<'a> {
    /// Judges facts, at the times asked about.
    pub judges: Vec<Judge<'a>>,
    /// Judges directives, which is always done now.
    pub present: Vec<Judge<'a>>,
    /// The scopes whose directives govern in the own space.
    pub scopes: Vec<&'a str>,
}

impl<'a> Spaces<'a> {
    /// For a read of the present.
    pub fn new(judges: Vec<Judge<'a>>, scopes: Vec<&'a str>) -> Self {
        Self { present: judges.clone(), judges, scopes }
    }

    /// `None` if no value stands on this key in any shared space, for a reader of `scope`.
    pub fn fact(&self, scope: &'a str, key: &Key) -> Option<SharedFact<'a>> {
        let homes: &[&str] = if scope == DEFAULT_SCOPE { &[scope] } else { &[scope, DEFAULT_SCOPE] };
        let own_judge = self.judges.get(OWN)?;
        for (member, judge) in self.judges.iter().enumerate().skip(1) {
            for &home in homes {
                let case = judge.case(&[home], key.clone());
                if standing(&case).next().is_none() {
                    continue;
                }
                let (own, policy) = (own_judge.case(&[scope], key.clone()), judge.policy(home));
                let is_excepted =
                    standing(&own).flat_map(|side| &side.claims).any(|claim| is_exception(claim, &policy.owners));
                let mut challengers = if is_excepted { Vec::new() } else { challengers(own_judge, &own, &case) };
                challengers.retain(|side| side.claims.len() >= policy.challenge_after as usize);
                return Some(SharedFact { member, scope: home, case, own, is_excepted, challengers });
            }
        }
        None
    }

    /// Adds what the other spaces do to a record that stands in its own. Returns the warning that goes with it.
    pub fn adjust(&self, member: usize, found: &mut Assessment<'a>) -> Option<Warning> {
        let key = Key::of(found.record).filter(|_| found.reasons.is_empty())?;
        if found.record.kind() != Kind::Fact {
            return self.adjust_directive(member, &key, found);
        }
        let (record, home) = (found.record, found.record.scope());
        // A fact in a shared space's `default` speaks to whichever scopes are read.
        let scopes = if member != OWN && home == DEFAULT_SCOPE { self.scopes.as_slice() } else { &[home] };
        for fact in scopes.iter().filter_map(|scope| self.fact(scope, &key)) {
            let (winner, case) = if fact.is_excepted { (OWN, &fact.own) } else { (fact.member, &fact.case) };
            if member == OWN && fact.is_challenged_by(record) {
                found.reasons.push(Reason::AwaitingReview);
                return None;
            }
            if member != winner && goes_against(record, case) {
                found.status = Status::Superseded;
                found.reasons.push(Reason::Overridden);
                return None;
            }
            if member == winner && fact.scope == home && !fact.challengers.is_empty() {
                found.status = found.status.min(Status::Challenged);
                return fact.warning();
            }
        }
        None
    }

    fn adjust_directive(&self, member: usize, key: &Key, found: &mut Assessment<'a>) -> Option<Warning> {
        let strength = |member: usize, found: &Assessment| {
            let rank = found.case.as_ref().map(|(_, claim)| claim.layer.rank);
            let is = |wanted: Rank| rank == Some(wanted);
            (is(Rank::Constraint), found.record.session().is_some(), is(Rank::Declared), std::cmp::Reverse(member))
        };
        let mut warning = None;
        for other in (0..self.present.len()).filter(|&other| other != member) {
            for rival in self.governing(other, key).into_iter().filter(|rival| disagree(found.record, rival.record)) {
                if found.record.kind() == Kind::Constraint && rival.record.kind() == Kind::Constraint {
                    let sides =
                        if member < other { [found.side(), rival.side()] } else { [rival.side(), found.side()] };
                    warning = Some(warnings::conflict(&sides.into_iter().flatten().collect::<Vec<_>>()));
                    found.status = Status::Conflicted;
                } else if strength(other, &rival) > strength(member, found) {
                    found.status = Status::Superseded;
                    found.reasons.push(Reason::Overridden);
                    return None;
                }
            }
        }
        warning
    }

    /// The directives on a key that govern in one space, were it read alone.
    fn governing(&self, member: usize, key: &Key) -> Vec<Assessment<'a>> {
        let Some(judge) = self.present.get(member) else { return Vec::new() };
        let mut scopes = self.scopes.clone();
        if member != OWN && !scopes.contains(&DEFAULT_SCOPE) {
            scopes.push(DEFAULT_SCOPE);
        }
        let case = judge.case(&scopes, key.clone());
        let assessed = standing(&case).filter_map(Side::latest).map(|claim| judge.assess(&scopes, claim.record));
        assessed.filter(|found| found.reasons.is_empty()).collect()
    }
}

/// Anyone may be an authority in a customer's space, the customer too. So it takes the host's declaration, or the word
/// of someone who is named as an owner of the shared fact.
fn is_exception(claim: &Claim, owners: &[&str]) -> bool {
    let (record, writer) = (claim.record, claim.record.writer());
    let may_declare = Role::of(writer) == Role::Host || owners.contains(&writer);
    (claim.is_vouched() && record.body.origin == Origin::Declared && may_declare)
        || claim.acceptance.grant.is_some_and(|grant| owners.contains(&record.log.actor(grant.at)))
}

/// As within one space, a challenge is an observation that disagrees, and is no older than the last word for the value.
fn challengers<'a>(judge: &Judge<'a>, own: &Case<'a>, shared: &Case<'a>) -> Vec<Side<'a>> {
    let holds = |side: &&Side| matches!(side.status, Status::Current | Status::Stale | Status::Challenged);
    let Some(side) = standing(shared).next().filter(holds) else { return Vec::new() };
    let challenges = |claim: &&Rc<Claim<'a>>| {
        let is_open = claim.acceptance.excluded.is_none() && claim.acceptance.closed.is_none() && !claim.hidden;
        let holds_now = (claim.start()..claim.stop.until).contains(&judge.lens.valid_at)
            && !own.verdict.outranked.contains_key(&claim.at());
        is_open
            && holds_now
            && claim.record.body.origin != Origin::Inferred
            && claim.last_known() >= side.last_known
            && goes_against(claim.record, shared)
    };
    Side::group(own.claim_set.applying(&judge.lens).into_iter().filter(challenges).cloned(), Status::Challenged)
}

pub(crate) fn own<'m, 'a>(members: &'m [Member<'a>]) -> Result<&'m Member<'a>> {
    members.get(OWN).ok_or_else(|| Error::invalid("space", "there is no space to read"))
}

/// The space of the record that a call names: the one that it says, or else the first that has the id.
pub(crate) fn holder<'m, 'a>(
    members: &'m [Member<'a>],
    id: &str,
    space: Option<&str>,
) -> Result<(usize, &'m Member<'a>)> {
    let mut all = members.iter().enumerate();
    let Some(space) = space else {
        return all
            .find(|(_, member)| member.lens.locate("id", id).is_ok())
            .map_or_else(|| Ok((OWN, own(members)?)), Ok);
    };
    all.find(|(_, member)| member.name == space).ok_or_else(|| {
        Error::invalid("space", "this handle does not read that space")
            .help("name its own space, or one that it shares")
    })
}
