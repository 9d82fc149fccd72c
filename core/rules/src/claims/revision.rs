//! Revision: where each claim of a family stops, given the others.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::claim::{Cause, Claim, Rank, Stop};
use super::replacing::{Replacement, replaced_by};
use super::times::{Ending, Moment, Times};
use crate::api::Standing;
use crate::lens::Lens;
use crate::log::Ref;
use crate::names::{Role, within};
use crate::time::{DAY, Millis, NEVER};

/// Who gave an account, and from what source.
type Account<'a> = (&'a str, &'a str);

/// Sets the horizon and the stop of each claim. They are in log order.
pub(super) fn revise<'a>(lens: &Lens<'a>, claims: &mut [Claim<'a>]) {
    set_horizons(claims);
    end_values(claims);
    let mut changes = Changes::default();
    let mut named = Vec::new();
    for (place, claim) in claims.iter_mut().enumerate().filter(|(_, claim)| claim.record.is_referred_to()) {
        for replacement in replaced_by(lens, claim.record, &claim.footing) {
            match replacement.by.terms().temporary {
                true => claim.under.push(replacement.by.at),
                false => named.push((place, replacement)),
            }
        }
    }
    changes.replace(claims, named);
    changes.supersede(claims);
    changes.apply(claims);
}

/// A report counts only before the first vouched claim starts, in its scope or above.
fn set_horizons(claims: &mut [Claim]) {
    let mut firsts: BTreeMap<(&str, Option<&str>), (Millis, Ref)> = BTreeMap::new();
    for claim in claims.iter().filter(|claim| claim.is_vouched()) {
        let first = firsts.entry((claim.layer.scope, claim.layer.session)).or_insert((NEVER, Ref::NONE));
        *first = (*first).min((claim.start(), claim.at()));
    }
    for claim in claims.iter_mut().filter(|claim| claim.footing.standing == Standing::Reported) {
        let reaching = firsts.iter().filter(|&(&(scope, session), _)| {
            within(claim.layer.scope, scope) && session.is_none_or(|session| claim.layer.session == Some(session))
        });
        claim.horizon = reaching.map(|(_, &first)| first).min().unwrap_or(claim.horizon);
    }
}

/// A `valid_to` bounds its own claim. An `end` also stops the others of its value that had started by then.
fn end_values(claims: &mut [Claim]) {
    let mut ends: BTreeMap<(u32, u32), Vec<(Ending, Ref)>> = BTreeMap::new();
    for claim in claims.iter().filter(|claim| claim.counts() && !claim.times.ends.is_empty()) {
        let own = claim.times.ends.iter().map(|&end| (end, claim.at()));
        ends.entry((claim.layer.number, claim.value)).or_default().extend(own);
    }
    ends.values_mut().for_each(|ends| ends.sort_by_key(|(end, _)| (end.when.start, end.at)));
    for claim in claims {
        let (at, start) = (claim.at(), claim.times.start);
        claim.record.terms().valid_to.into_iter().for_each(|end| claim.stop.add(Stop::ended(end, at, true)));
        claim.times.ends.iter().for_each(|end| claim.stop.add(Stop::ended(end.when, at, end.authority)));
        let Some(ends) = ends.get(&(claim.layer.number, claim.value)).filter(|_| claim.counts()) else { continue };
        let earlier = ends.partition_point(|(end, _)| !Moment { time: end.when.start, order: end.at }.is_after(start));
        if let Some((end, by)) = ends.iter().skip(earlier).find(|(end, _)| end.authority || !claim.is_vouched()) {
            claim.stop.add(Stop::ended(end.when, *by, end.authority));
        }
    }
}

/// One record taking over from a claim.
#[derive(Clone, Copy)]
struct Change {
    by: Ref,
    vouched: bool,
    start: Millis,
    certain: Millis,
    /// Nobody said when it happened, so it may have been any time since the claim was last known to hold.
    undated: bool,
}

impl Change {
    fn to(by: Ref, vouched: bool, times: &Times) -> Self {
        let (start, certain) = times.takeover();
        Self { by, vouched, start: start.time, certain, undated: !times.dated }
    }
}

/// What supersedes what, by the claims' places in the family.
#[derive(Default)]
struct Changes {
    found: Vec<(usize, Change)>,
    /// The claims that are replaced from their very start.
    void: FxHashSet<Ref>,
    /// Each replacing record with a claim that it replaces.
    replaced: FxHashSet<(Ref, Ref)>,
}

impl Changes {
    fn add_replacement(&mut self, place: usize, claim: &Claim, replacement: &Replacement) {
        let change = Change::to(replacement.by.at, replacement.vouched, &replacement.times);
        // A value that is restated has no gap before its restatement.
        let restated = replacement.by.key().zip(claim.record.key()).is_some_and(|(new, old)| new.value == old.value);
        self.found.push((place, Change { undated: change.undated && !restated, ..change }));
        self.replaced.insert((replacement.by.at, claim.at()));
        if !replacement.times.takeover().0.is_after(claim.times.start) {
            self.void.insert(claim.at());
        }
    }

    /// Rule 1: a replacement takes the claim that it names, and the others of that value that it could have known of.
    fn replace(&mut self, claims: &[Claim], mut named: Vec<(usize, Replacement)>) {
        if named.is_empty() {
            return;
        }
        // Latest start first, so that the claims which a replacement can reach are at the end of their list.
        let mut untaken: FxHashMap<(u32, u32), Vec<(usize, &Claim)>> = FxHashMap::default();
        for (place, claim) in claims.iter().enumerate().filter(|(_, claim)| claim.counts()) {
            untaken.entry((claim.layer.number, claim.value)).or_default().push((place, claim));
        }
        untaken.values_mut().for_each(|list| list.sort_by_key(|(_, claim)| std::cmp::Reverse(claim.times.start)));
        let pairs = named.iter().filter_map(|(place, replacement)| Some((replacement.by.at, claims.get(*place)?.at())));
        let pairs: FxHashSet<(Ref, Ref)> = pairs.collect();
        named.sort_by_key(|(_, replacement)| (replacement.times.takeover(), replacement.by.at));
        for (place, replacement) in &named {
            let Some(claim) = claims.get(*place) else { continue };
            self.add_replacement(*place, claim, replacement);
            let differs = replacement.by.key().map(|key| &key.value) != claim.record.key().map(|key| &key.value);
            let others = untaken.get_mut(&(claim.layer.number, claim.value));
            let Some(others) = others.filter(|_| differs && claim.counts()) else { continue };
            let limit = claim.times.start.bound().max(replacement.times.takeover().0.bound());
            let mut reached = others.split_off(others.partition_point(|(_, other)| other.times.start > limit));
            reached.retain(|&(place, other)| {
                let taken = !other.times.stated.is_after(replacement.times.stated)
                    && (replacement.vouched || !other.is_vouched())
                    && !pairs.contains(&(other.at(), replacement.by.at));
                taken.then(|| self.add_replacement(place, other, replacement)).is_none()
            });
            others.append(&mut reached);
        }
    }

    fn can_supersede(&self, claim: &Claim) -> bool {
        claim.counts()
            && !claim.weak
            && !claim.is_temporary()
            && claim.layer.rank != Rank::Constraint
            && !self.void.contains(&claim.at())
    }

    /// Rules 2 and 3, for one pair.
    fn supersedes(&self, new: &Claim, old: &Claim) -> bool {
        let (was, is) = (&old.times, &new.times);
        let rivals = self.can_supersede(new)
            && new.layer.number == old.layer.number
            && new.is_vouched() == old.is_vouched()
            && new.disagrees(old)
            && !self.replaced.contains(&(old.at(), new.at()));
        if !rivals || old.weak {
            return rivals;
        }
        let own_account = || accounts(old).any(|account| accounts(new).any(|other| other == account));
        old.record.terms().valid_to.is_none()
            && is.start.is_after(was.start)
            && is.start.time >= was.certain
            && was.sighted.is_none_or(|sighted| is.start.is_after(sighted) || sighted.time < is.certain)
            && (is.dated || (own_account() && !(was.dated && was.stated.is_after(is.stated))))
    }

    /// Finds each claim's earliest successor without trying every pair.
    fn supersede(&mut self, claims: &[Claim]) {
        let mut rising: Vec<&Claim> = claims.iter().filter(|claim| self.can_supersede(claim)).collect();
        if rising.is_empty() || claims.len() < 2 {
            return;
        }
        rising.sort_by_key(|claim| (claim.times.start, claim.at()));
        let (any_weak, any_many) = (claims.iter().any(|claim| claim.weak), claims.iter().any(Claim::is_many));
        let mut queues: FxHashMap<(u32, bool, Ground, bool), Queue> = FxHashMap::default();
        for claim in rising {
            let dated = if claim.times.certain > claim.start() { Ground::Window } else { Ground::Date };
            let grounds = [claim.times.dated.then_some(dated), any_weak.then_some(Ground::Any)].into_iter().flatten();
            for ground in grounds.chain(accounts(claim).map(Ground::Account)) {
                for for_many in [false, true].into_iter().take(if any_many && !claim.is_many() { 2 } else { 1 }) {
                    queues.entry((claim.layer.number, claim.is_vouched(), ground, for_many)).or_default().push(claim);
                }
            }
        }
        for (place, old) in claims.iter().enumerate().filter(|(_, claim)| claim.counts()) {
            let after = old.times.sighted.into_iter().map(Moment::bound).fold(old.times.start.bound(), Moment::max);
            let grounds = if old.weak { &[Ground::Any][..] } else { &[Ground::Date, Ground::Window] };
            for ground in grounds.iter().copied().chain(accounts(old).map(Ground::Account)) {
                let Some(queue) = queues.get(&(old.layer.number, old.is_vouched(), ground, old.is_many())) else {
                    continue;
                };
                // A sighting inside a window does not contradict it, and no window is longer than a year.
                let after = match ground {
                    Ground::Any => Moment::given(-NEVER),
                    Ground::Window => Moment::given(after.time - 367 * DAY).max(old.times.start),
                    _ => after,
                };
                let mut until = NEVER;
                for new in queue.after(after, old.value) {
                    if new.start() > until {
                        break;
                    }
                    if self.supersedes(new, old) {
                        self.found.push((place, Change::to(new.at(), new.is_vouched(), &new.times)));
                        until = until.min(new.times.certain);
                    }
                }
            }
        }
    }

    /// Turns changes into stops. After an undated change, the time since the value was last known to hold is a gap.
    fn apply(mut self, claims: &mut [Claim]) {
        if self.found.is_empty() {
            return;
        }
        let mut known: Vec<(u32, u32, Millis)> = Vec::new();
        for claim in claims.iter().filter(|claim| claim.counts() && !self.void.contains(&claim.at())) {
            let times = [Some(claim.start()), claim.times.sighted.map(|seen| seen.time), claim.last_known()];
            known.extend(times.into_iter().flatten().map(|time| (claim.layer.number, claim.value, time)));
        }
        known.sort_unstable();
        // Dated changes go first: once one has said when a claim stopped, a later undated one casts no doubt back.
        // Of changes at one time the value decides, so that the order of arrival does not.
        let value = |at: Ref| claims.get(claims.binary_search_by_key(&at, Claim::at).ok()?).map(Claim::value_text);
        let order = |(place, change): &(usize, Change)| (*place, change.undated, change.certain);
        self.found
            .sort_by(|one, other| order(one).cmp(&order(other)).then_with(|| value(one.1.by).cmp(&value(other.1.by))));
        for (place, change) in self.found {
            let Some(claim) = claims.get_mut(place) else { continue };
            let (layer, value) = (claim.layer.number, claim.value);
            let before = known.partition_point(|&entry| entry < (layer, value, change.start)).checked_sub(1);
            let last = before.and_then(|place| known.get(place)).filter(|entry| (entry.0, entry.1) == (layer, value));
            let outlasts =
                claim.times.last_known(NEVER) >= Some(change.start) || claim.record.terms().valid_to.is_some();
            let has_gap = change.undated
                && change.start < claim.stop.until
                && claim.record.kind().is_claim()
                && !claim.weak
                && !outlasts;
            let sure = last.filter(|_| has_gap).map_or(change.start, |&(.., time)| time + 1);
            let Change { by, vouched, certain: until, .. } = change;
            claim.stop.add(Stop { sure, until, cause: Cause::Superseded, by, vouched });
        }
    }
}

/// On what ground a claim could supersede another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Ground<'a> {
    Date,
    Window,
    Account(Account<'a>),
    /// It has a start, which is all that it takes against a claim that has none.
    Any,
}

/// Claims by their start, in runs of one value, so that a search can step over its own value.
#[derive(Default)]
struct Queue<'c, 'a> {
    claims: Vec<&'c Claim<'a>>,
    /// Where each run begins.
    runs: Vec<usize>,
}

impl<'c, 'a> Queue<'c, 'a> {
    fn push(&mut self, claim: &'c Claim<'a>) {
        if self.claims.last().is_none_or(|last| last.value != claim.value) {
            self.runs.push(self.claims.len());
        }
        self.claims.push(claim);
    }

    /// The claims of other values that start after a moment.
    fn after(&self, moment: Moment, value: u32) -> impl Iterator<Item = &'c Claim<'a>> {
        let mut place = self.claims.partition_point(|claim| claim.times.start <= moment);
        std::iter::from_fn(move || {
            if self.claims.get(place)?.value == value {
                place = *self.runs.get(self.runs.partition_point(|&start| start <= place))?;
            }
            place += 1;
            self.claims.get(place - 1).copied()
        })
    }
}

/// The accounts that a claim belongs to: its own, and that of the original whose place it took.
fn accounts<'a>(claim: &Claim<'a>) -> impl Iterator<Item = Account<'a>> + use<'a> {
    let record = claim.record;
    let original = record.links().original.and_then(|at| record.log.record(at));
    [record].into_iter().chain(original).filter_map(|record| {
        let writer = record.writer();
        Some((writer, record.source().or((Role::of(writer) == Role::Person).then_some(writer))?))
    })
}
