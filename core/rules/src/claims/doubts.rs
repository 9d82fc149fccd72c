//! What claims leave behind when they are erased or expire, so that nothing which they had displaced comes back.
//!
//! "Berlin" from 1 March superseded "Paris", and is then erased. Paris does not become current again: it gets a
//! [`Doubt`] from 1 March on, which makes it stale until someone confirms it. The doubt holds no word of Berlin.

use stillso_space::log::{Doubt, Ref};
use stillso_types::conditions::{compatible, includes};
use stillso_types::names::within;
use stillso_types::sorting::Sorting;
use stillso_types::time::{Millis, NEVER};

use super::claim::{Claim, Rank};
use crate::lens::Lens;

/// Compares one claim set `before` and `after` some records go, and returns the doubts that fall on the survivors.
pub(crate) fn displaced(
    lens: &Lens,
    before: &[&Claim],
    after: &[&Claim],
    is_gone: &dyn Fn(Ref) -> bool,
) -> Vec<(Ref, Doubt)> {
    let gone: Vec<&Claim> = before.iter().copied().filter(|claim| is_gone(claim.at()) && claim.counts()).collect();
    let periods = Periods::of(&gone, after);
    let mut doubts = Vec::new();
    for survivor in after.iter().filter(|claim| claim.acceptance.counts()) {
        let place = before.binary_search_by_key(&survivor.at(), |claim| claim.at());
        let Some(was) = place.ok().and_then(|place| before.get(place)) else { continue };
        let stopped = stopped(was, survivor, is_gone, gone.first().map(|claim| claim.at()));
        let mut found: Vec<Doubt> = Vec::new();
        let rivals = periods.meeting(was.start(), survivor.until());
        let doubt_from = |rival: &&Claim| rivalled(was, survivor.until(), rival);
        debug_assert!(rivals.iter().filter_map(doubt_from).eq(gone.iter().filter_map(doubt_from)));
        for doubt in stopped.chain(rivals.iter().filter_map(doubt_from)) {
            let covers = |other: &Doubt| {
                other.from <= doubt.from
                    && other.until >= doubt.until
                    && other.yields >= doubt.yields
                    && other.scope == doubt.scope
            };
            if !outlived(lens, survivor, doubt.cause) && !found.iter().any(covers) {
                found.push(doubt);
            }
        }
        doubts.extend(found.into_iter().map(|doubt| (survivor.at(), doubt)));
    }
    doubts
}

/// The claims that go by their starts, each with the latest time to which it or one before it can be a rival.
struct Periods<'c, 'a>(Vec<(&'c Claim<'a>, Millis)>);

impl<'c, 'a> Periods<'c, 'a> {
    fn of(gone: &[&'c Claim<'a>], survivors: &[&Claim]) -> Self {
        let top = survivors.iter().map(|claim| claim.layer.scope.len()).min().unwrap_or(0);
        let mut periods: Vec<_> = gone.iter().map(|&claim| (claim, claim.until())).collect();
        periods.order_by_key(|(claim, _)| claim.start());
        let mut latest = Millis::MIN;
        for (claim, until) in &mut periods {
            // A claim in a lower scope shadows those above it even after its end.
            latest = latest.max(if claim.layer.scope.len() > top { NEVER } else { *until });
            *until = latest;
        }
        Self(periods)
    }

    /// Those that may overlap a period, in log order.
    fn meeting(&self, from: Millis, until: Millis) -> Vec<&'c Claim<'a>> {
        let later = self.0.iter().skip(self.0.partition_point(|&(_, latest)| latest <= from));
        let mut found: Vec<&Claim> = later.map(|&(claim, _)| claim).take_while(|claim| claim.start() < until).collect();
        found.order_by_key(|claim| claim.at());
        found
    }
}

/// The doubts on a claim that had been superseded, ended or turned into a proposal by what goes.
fn stopped(
    before: &Claim,
    after: &Claim,
    is_gone: &dyn Fn(Ref) -> bool,
    first_gone: Option<Ref>,
) -> impl Iterator<Item = Doubt> {
    let lasts_longer = before.stop.until < after.stop.until || before.stop.sure < after.stop.sure;
    let stopped_by = if is_gone(before.stop.by) {
        Some(before.stop.by)
    } else {
        // What stopped it stays, and did so only through something that goes. Any of those can stand as the cause.
        first_gone.filter(|_| lasts_longer)
    };
    let made_proposal = Some(before.first_vouched).filter(|&(time, by)| is_gone(by) && time < after.first_vouched.0);
    let causes = stopped_by.map(|cause| (before.stop.sure, cause)).into_iter().chain(made_proposal);
    causes.map(|(from, cause)| Doubt { cause, from, until: NEVER, yields: true, scope: None })
}

/// The doubt on a claim that had conflicted with what goes, or been outranked by it, within the period that it now `lasts`.
///
/// "Paris" and "Rome" were in conflict from March on, and Rome is erased. Paris is stale from March on, and not current.
fn rivalled(survivor: &Claim, lasts: Millis, gone: &Claim) -> Option<Doubt> {
    let (own, theirs) = (&survivor.layer, &gone.layer);
    let is_below = theirs.scope != own.scope && within(theirs.scope, own.scope);
    // A scope's own fact keeps a shared one out even after it has ended.
    let kept_it_out = is_below && theirs.rank == Rank::Evidence && gone.is_vouched() && !gone.is_temporary();
    let from = survivor.start().max(gone.start());
    let mut until = if kept_it_out { NEVER } else { gone.until() };
    if let Some(approval_ends) = gone.acceptance.grant.and_then(|grant| grant.terms.expires_at) {
        until = until.min(approval_ends);
    }
    let were_rivals = from < until.min(lasts)
        && (gone.disagrees(survivor) || (kept_it_out && gone.until() < NEVER))
        && (gone.is_vouched() || !survivor.is_vouched())
        && theirs.session.is_none_or(|session| own.session == Some(session))
        && (own.rank, theirs.rank) != (Rank::Constraint, Rank::Constraint)
        && compatible(own.when, theirs.when);
    let survivor_had_won = own.outranks(theirs)
        || survivor.stands_above(gone)
        || (gone.yields(from) && !survivor.yields(from) && own.number == theirs.number);
    if !were_rivals || survivor_had_won {
        return None;
    }
    // A doubt holds in every context. If the survivor had lost only in staging and now gave way everywhere, a third value
    // that it conflicts with in production would become current.
    let lost_everywhere = (theirs.outranks(own) || gone.stands_above(survivor))
        && includes(own.when, theirs.when)
        && gone.acceptance.grant.is_none_or(|grant| grant.when.is_none());
    let scope = is_below.then_some(gone.record.head.scope);
    Some(Doubt { cause: gone.at(), from, until, yields: lost_everywhere, scope })
}

/// It was written or confirmed after the cause had expired, so the two never met.
fn outlived(lens: &Lens, survivor: &Claim, cause: Ref) -> bool {
    let expired = lens.log().record(cause).and_then(|cause| cause.expires_at()).filter(|&end| end <= lens.now);
    let renewed = lens.log().time(survivor.times.renewed.max(survivor.record.original()));
    expired.is_some() && renewed >= expired
}
