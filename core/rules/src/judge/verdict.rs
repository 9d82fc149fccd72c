//! A verdict: what a claim set's claims add up to at one time.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use stillso_space::log::Ref;
use stillso_types::api::{Origin, Reason, Status};
use stillso_types::sorting::Sorting;
use stillso_types::time::{Millis, NEVER};

use super::Judge;
use super::precedence::outranked;
use crate::claims::{Cause, Claim, ClaimSet, Phase, Rank};

/// The claims that bear on a time, gathered one by one so that a timeline can move it along.
#[derive(Default)]
pub(crate) struct ClaimsAtTime<'a> {
    /// Those whose own period covers the time, proposals included.
    pub present: Vec<Rc<Claim<'a>>>,
    /// Of those that have stopped, the one that has the last word.
    lapsed: Option<Rc<Claim<'a>>>,
}

impl<'a> ClaimsAtTime<'a> {
    pub fn at(judge: &Judge<'a>, claim_set: &ClaimSet<'a>, time: Millis) -> Self {
        let mut at_time = Self::default();
        claim_set.applying(&judge.lens).into_iter().for_each(|claim| at_time.add(claim, time));
        at_time
    }

    pub fn add(&mut self, claim: &Rc<Claim<'a>>, time: Millis) {
        if (claim.start()..claim.stop.until).contains(&time) {
            self.present.push(claim.clone());
        } else if claim.start() <= time && claim.counts() && claim.stop.until <= claim.first_vouched.0 {
            let held = claim.start() < claim.stop.until || claim.stop.cause == Cause::Ended;
            let weight = |claim: &Rc<Claim>| {
                let ended = claim.stop.cause == Cause::Ended;
                (
                    claim.is_vouched() && !claim.is_temporary(),
                    claim.layer.scope.len(),
                    claim.stop.until,
                    ended,
                    !claim.hidden,
                )
            };
            self.lapsed = self.lapsed.take().into_iter().chain(held.then(|| claim.clone())).max_by(|one, other| {
                weight(one)
                    .cmp(&weight(other))
                    .then_with(|| (one.value_text(), one.at()).cmp(&(other.value_text(), other.at())))
            });
        }
    }

    /// Moves on to a later time.
    pub fn advance(&mut self, time: Millis) {
        std::mem::take(&mut self.present).iter().for_each(|claim| self.add(claim, time));
    }
}

/// One value in question.
#[derive(Clone)]
pub(crate) struct Side<'a> {
    pub value: u32,
    /// Those that the handle can read, in log order. Never empty.
    pub claims: Vec<Rc<Claim<'a>>>,
    /// Proposals that only repeat the value.
    pub noted: Vec<Rc<Claim<'a>>>,
    pub status: Status,
    /// Whether it is stale, whatever status comes first.
    pub stale: bool,
    /// Each of its claims is in doubt for a reason other than age.
    pub unsound: bool,
    pub last_known: Option<Millis>,
    pub fresh_for: Millis,
}

impl<'a> Side<'a> {
    pub fn new(claims: Vec<Rc<Claim<'a>>>, status: Status) -> Self {
        let last_known = claims.iter().filter_map(|claim| claim.last_known()).max();
        let value = claims.first().map_or(0, |claim| claim.value);
        Self { value, claims, noted: Vec::new(), status, stale: false, unsound: false, last_known, fresh_for: NEVER }
    }

    /// Groups claims by value, in the order of each value's first claim.
    pub fn group(claims: impl IntoIterator<Item = Rc<Claim<'a>>>, status: Status) -> Vec<Self> {
        let mut claims: Vec<_> = claims.into_iter().collect();
        claims.order_by_key(|claim| (claim.value, claim.at()));
        claims.dedup_by_key(|claim| claim.at());
        let sides = claims.chunk_by(|one, other| one.value == other.value);
        let mut sides: Vec<Self> = sides.map(|claims| Self::new(claims.to_vec(), status)).collect();
        sides.order_by_key(|side| side.claims.first().map(|claim| claim.at()));
        sides
    }

    /// The last time at which it is not stale by age. `None` if it never goes stale.
    pub fn stale_at(&self) -> Option<Millis> {
        self.last_known.filter(|_| self.fresh_for < NEVER).map(|last| last + self.fresh_for)
    }

    pub fn latest(&self) -> Option<&Rc<Claim<'a>>> {
        self.claims.last()
    }

    pub fn is_many(&self) -> bool {
        self.claims.iter().all(|claim| claim.is_many())
    }

    /// Silence is not evidence: a value that still stands goes stale once it has gone unconfirmed for too long.
    fn find_staleness(&mut self, judge: &Judge<'a>, claim_set: &ClaimSet<'a>, time: Millis) {
        let sound: Vec<_> = self.claims.iter().filter(|claim| judge.is_sound(claim, time)).collect();
        let weighed = if sound.is_empty() { self.claims.iter().collect() } else { sound.clone() };
        let all_sound = sound.len() == self.claims.len();
        let known =
            weighed.iter().flat_map(|claim| [claim.last_known(), claim_set.last_seen(claim).filter(|_| all_sound)]);
        self.last_known = known.flatten().max();
        self.fresh_for = weighed.iter().map(|claim| judge.fresh_for(claim.record)).max().unwrap_or(NEVER);
        let stands = self.claims.iter().any(|claim| claim.until() > judge.lens.known_time);
        let too_old = self.last_known.is_some_and(|last| time - last > self.fresh_for.min(judge.lens.max_age));
        self.unsound = sound.is_empty();
        self.stale = self.unsound || (stands && too_old);
        if judge.lens.citations.is_some() && time >= judge.lens.valid_at {
            self.check_citations(judge, time);
        }
    }

    /// A value is fresh at any age while one quote for it is in its source. It is stale once every claim for it has
    /// lost its quote, or those that cite nothing are too old.
    fn check_citations(&mut self, judge: &Judge<'a>, time: Millis) {
        let (mut is_broken, mut has_fresh_claim) = (false, false);
        for claim in &self.claims {
            let is_sound = judge.is_sound(claim, time);
            match judge.lens.citation(claim.record) {
                Some(citation) if !citation.holds() => is_broken = true,
                Some(_) if is_sound || claim.times.has_no_start => {
                    (self.stale, self.fresh_for) = (false, NEVER);
                    return;
                }
                Some(_) => {}
                None => {
                    let period = judge.fresh_for(claim.record).min(judge.lens.max_age);
                    has_fresh_claim |= is_sound && claim.last_known().is_some_and(|last| time - last <= period);
                }
            }
        }
        self.stale |= is_broken && !has_fresh_claim;
    }
}

pub(crate) struct Verdict<'a> {
    pub status: Status,
    /// The values that stand or may stand. If the key has ended, the last value.
    pub sides: Vec<Side<'a>>,
    pub challengers: Vec<Side<'a>>,
    /// The claims that cover the time and lose, each with the claim that it loses to.
    pub outranked: FxHashMap<Ref, Ref>,
    /// The place among the sides of each value.
    places: FxHashMap<u32, usize>,
}

impl<'a> Verdict<'a> {
    pub fn new(judge: &Judge<'a>, claim_set: &ClaimSet<'a>, at_time: &ClaimsAtTime<'a>, time: Millis) -> Self {
        let (proposals, mut live): (Vec<_>, Vec<_>) = at_time.present.iter().partition(|claim| claim.is_proposal(time));
        let outranked = outranked(&live, at_time.lapsed.as_ref(), time);
        live.retain(|claim| !outranked.contains_key(&claim.at()));
        let mut sides = contend(claim_set, &live, time);
        // A value that only hidden claims give makes the whole unknown, unless it merely stands beside the others.
        let has_hidden_value = sides.iter().any(|side| side.claims.iter().all(|claim| claim.hidden) && !side.is_many());
        sides.retain_mut(|side| {
            side.claims.retain(|claim| !claim.hidden);
            side.find_staleness(judge, claim_set, time);
            side.status = match side.status {
                _ if has_hidden_value => Status::Unknown,
                Status::Current if side.stale => Status::Stale,
                status => status,
            };
            !side.claims.is_empty()
        });
        let lapsed = at_time.lapsed.iter().filter(|claim| live.is_empty() && !claim.hidden);
        sides.extend(lapsed.map(|claim| Side::new(vec![claim.clone()], Status::Ended)));
        let places = sides.iter().enumerate().map(|(place, side)| (side.value, place)).collect();
        let mut verdict = Self { status: Status::Unknown, sides, challengers: Vec::new(), outranked, places };
        verdict.apply_proposals(judge, &proposals);
        // Sides differ in status only on a key with `many`, which is current if any one of its values is.
        let best_first = [Status::Conflicted, Status::Current, Status::Challenged, Status::Stale, Status::Ended];
        let given = |status: &Status| verdict.sides.iter().any(|side| side.status == *status);
        verdict.status = best_first.into_iter().find(given).unwrap_or(Status::Unknown);
        verdict
    }

    /// The side that a claim is on.
    pub fn side_of(&self, claim: &Claim) -> Option<&Side<'a>> {
        let side = self.sides.get(*self.places.get(&claim.value)?)?;
        side.claims.binary_search_by_key(&claim.at(), |member| member.at()).ok().map(|_| side)
    }

    /// The side of this value, if the value stands undisputed by any claim that counts.
    pub fn standing(&self, value: u32) -> Option<&Side<'a>> {
        let side = self.sides.get(*self.places.get(&value)?)?;
        matches!(side.status, Status::Current | Status::Stale | Status::Challenged).then_some(side)
    }

    /// Notes the proposals that repeat a value, and finds those that challenge one.
    fn apply_proposals(&mut self, judge: &Judge<'a>, proposals: &[&Rc<Claim<'a>>]) {
        let mut contrary = Vec::new();
        for &proposal in proposals.iter().filter(|claim| !claim.hidden) {
            let is_support = proposal.acceptance.closed.is_none_or(|reason| reason == Reason::Superseded);
            match self.places.get(&proposal.value).and_then(|&place| self.sides.get_mut(place)) {
                Some(side) if is_support && side.status != Status::Ended => side.noted.push(proposal.clone()),
                None if can_challenge(proposal) => contrary.push(proposal),
                _ => {}
            }
        }
        let mut challengers = FxHashSet::default();
        let standing = self.sides.iter_mut().filter(|side| matches!(side.status, Status::Current | Status::Stale));
        for side in standing.filter(|_| !contrary.is_empty()) {
            let last_word = side.claims.iter().map(|claim| claim.times.last_heard()).max();
            let (Some(last_word), Some(latest)) = (last_word, side.latest()) else { continue };
            let against = contrary.iter().filter(|proposal| {
                let beneath = latest.layer.rank == Rank::Evidence && latest.layer.outranks(&proposal.layer);
                proposal.disagrees(latest) && !beneath && !last_word.is_after(proposal.times.stated)
            });
            let needed = judge.policy(latest.layer.scope).challenge_after as usize;
            for challenger in Side::group(against.map(|&proposal| proposal.clone()), Status::Challenged) {
                if challenger.claims.len() >= needed {
                    side.status = Status::Challenged;
                    if challengers.insert(challenger.value) {
                        self.challengers.push(challenger);
                    }
                }
            }
        }
    }
}

/// An observation can challenge. An inference, an echo and a claim with no start cannot.
fn can_challenge(proposal: &Claim) -> bool {
    proposal.acceptance.is_open()
        && proposal.record.body.origin != Origin::Inferred
        && !proposal.has_no_start
        && proposal.record.links().echoes.is_none()
}

/// Sorts the claims that remain into sides: conflicted, unknown, or for now current.
///
/// Two values that both surely hold are in conflict. A claim that may or may not hold, such as "Berlin from March" read on
/// 10 March, makes the answer unknown.
fn contend<'a>(claim_set: &ClaimSet<'a>, live: &[&Rc<Claim<'a>>], time: Millis) -> Vec<Side<'a>> {
    let (firm, unsure): (Vec<_>, Vec<_>) =
        live.iter().copied().cloned().partition(|claim| claim.phase(time) == Phase::Firm);
    let mut sides = Side::group(firm, Status::Current);
    let mark = |sides: &mut [Side], status| sides.iter_mut().for_each(|side| side.status = status);
    if sides.len() > 1 && !sides.iter().all(Side::is_many) {
        mark(&mut sides, Status::Conflicted);
        return sides;
    }
    let held: FxHashSet<u32> = sides.iter().map(|side| side.value).collect();
    let all_many = sides.iter().all(Side::is_many);
    let (mut possible, mut status) = (Vec::new(), Status::Current);
    for claim in unsure.into_iter().filter(|claim| !held.contains(&claim.value)) {
        let next = claim.successor(time).and_then(|by| claim_set.get(by)).cloned();
        let stands_beside = all_many && claim.is_many();
        if !sides.is_empty() && !stands_beside {
            let status_with_it = match &next {
                _ if claim.phase(time) == Phase::Opening || claim.is_temporary() => Status::Unknown,
                // Whether or not the change had happened, the firm value is contradicted.
                Some(next) if !held.contains(&next.value) => Status::Conflicted,
                _ => continue,
            };
            if status != Status::Conflicted {
                status = status_with_it;
            }
        }
        possible.extend([claim].into_iter().chain(next.filter(|next| !held.contains(&next.value))));
    }
    mark(&mut sides, status);
    sides.extend(Side::group(possible, if status == Status::Conflicted { status } else { Status::Unknown }));
    sides
}
