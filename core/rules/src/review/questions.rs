//! What awaits a person: at most one question for each key, and one for each record or text that has none.

use std::{collections::BTreeMap, rc::Rc};

use rustc_hash::FxHashSet;
use stillso_space::space::{Key, KeyLists, Lookup, StoredRecord};
use stillso_types::api::{Availability, ItemType, Kind, Reason, Standing, Status};
use stillso_types::conditions::{canonical, compatible, example, includes};
use stillso_types::names::fold;
use stillso_types::sorting::Sorting;
use stillso_types::time::{DAWN, DAY, Millis};

use crate::claims::Claim;
use crate::judge::Side;
use crate::judge::{Case, Judge};

/// A fact comes up for re-validation in the last fifth of its freshness, but no sooner than this.
const LONGEST_NOTICE: Millis = 30 * DAY;
/// Conflicts between different conditions are sought on keys that have no more of them than this.
const PAIRED_CONDITIONS: usize = 32;

pub(super) struct Question<'a> {
    pub kind: ItemType,
    /// The records to rule on, oldest first. Never empty.
    pub records: Vec<StoredRecord<'a>>,
    pub case: Option<Rc<Case<'a>>>,
    /// When time alone brought it up.
    pub due: Millis,
}

impl Question<'_> {
    /// The lower, the more pressing.
    pub fn rank(&self) -> u8 {
        match self.kind {
            ItemType::Conflict => 0,
            ItemType::Proposal if self.case.as_ref().is_some_and(|case| !case.verdict.challengers.is_empty()) => 1,
            ItemType::Proposal => 2,
            ItemType::SupportChanged => 3,
            ItemType::Revalidate => 4,
        }
    }
}

/// The questions about exactly one scope.
pub(super) fn questions<'a>(judge: &Judge<'a>, scope: &'a str) -> Vec<Question<'a>> {
    let (space, log, owned) = (judge.lens.space, judge.lens.log(), !judge.policy(scope).owners.is_empty());
    let aliased = !judge.aliases(&[scope]).is_empty();
    let is_quiet = |lists: &KeyLists| match (lists.vouched.as_slice(), lists.unvouched.is_empty()) {
        (&[(_, only)], true) => {
            !owned && !aliased && log.referrers(only).is_empty() && log.links(only).all().next().is_none()
        }
        _ => false,
    };
    // Even a lone constraint may conflict with one of a scope above.
    let inherits = |key: &Key| key.directive && scope.contains('/');
    let mut seen = FxHashSet::default();
    let keys = space
        .keys_in(scope)
        .filter(|(key, lists)| inherits(key) || !is_quiet(lists))
        .map(|(key, _)| judge.canonical(&[scope], key.clone()));
    let mut found: Vec<Question> =
        keys.filter(|key| seen.insert(key.clone())).flat_map(|key| about_key(judge, scope, &key)).collect();
    let mut loose: Vec<_> = space.lookup(Lookup::Reviewable(scope)).to_vec();
    if owned {
        loose.extend(space.lookup(Lookup::FactWrites(scope)));
    }
    loose.sort_unstable();
    loose.dedup();
    let mut proposals: BTreeMap<_, Vec<StoredRecord>> = BTreeMap::new();
    for record in loose
        .into_iter()
        .filter_map(|at| judge.lens.shown(at))
        .filter(|record| record.key().is_none() && record.session().is_none())
    {
        let acceptance = judge.lens.acceptance(record);
        if acceptance.standing != Standing::Proposed || acceptance.closed.is_some() {
            found.extend(about_record(judge, record));
        } else if acceptance.is_open() && record.links().repeats.is_none() {
            let text = if record.kind() == Kind::Draft { record.id().to_owned() } else { fold(&record.text()) };
            proposals.entry((record.kind(), text, canonical(record.when()))).or_default().push(record);
        }
    }
    found.extend(proposals.into_values().map(|records| Question {
        kind: ItemType::Proposal,
        records,
        case: None,
        due: DAWN,
    }));
    found
}

pub(super) fn about_record<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> Option<Question<'a>> {
    if !record.kind().is_claim() && !judge.support(record)?.needs_review() {
        return None;
    }
    let found = judge.assess_alone(record);
    let is_alive = found.reasons.iter().all(|reason| matches!(reason, Reason::SupportChanged | Reason::NotYetValid));
    let (case, claim) = found.case.as_ref().filter(|_| record.kind() != Kind::Draft)?;
    let (kind, due) = match is_alive && found.under_review() {
        true => (ItemType::SupportChanged, DAWN),
        false => (ItemType::Revalidate, due_at(judge, case.verdict.side_of(claim)?)?),
    };
    Some(Question { kind, records: vec![record], case: found.case.map(|(case, _)| case), due })
}

/// Since when a value has needed confirming: a fact that has an owner, or a directive that is in doubt.
fn due_at<'a>(judge: &Judge<'a>, side: &Side<'a>) -> Option<Millis> {
    let (claim, now) = (side.latest()?, judge.lens.now);
    let (record, kind) = (claim.record, claim.record.kind());
    let in_use = matches!(side.status, Status::Current | Status::Stale)
        && judge.lens.availability(record) == Availability::Available;
    let owned = kind == Kind::Fact && !judge.policy(record.scope()).owners.is_empty();
    if !in_use || !(owned || (kind.is_directive() && claim.doubts(now).next().is_some())) {
        return None;
    }
    let stale_at = side.stale_at().filter(|&time| side.claims.iter().any(|claim| claim.until() > time));
    let notice = stale_at.map(|time| time - (side.fresh_for / 5).min(LONGEST_NOTICE));
    if side.unsound { Some(DAWN) } else { notice.filter(|&due| due <= now) }
}

pub(super) fn about_key<'a>(judge: &Judge<'a>, scope: &'a str, key: &Key) -> Vec<Question<'a>> {
    let claim_set = judge.claim_set(&[scope], key.clone());
    let mut groups: BTreeMap<String, Vec<&Rc<Claim>>> = BTreeMap::new();
    for claim in claim_set.claims.iter().filter(|claim| claim.layer.scope == scope && !claim.hidden) {
        groups.entry(canonical(claim.layer.when)).or_default().push(claim);
    }
    let whens: Vec<_> = groups.values().filter_map(|claims| Some(claims.first()?.layer.when)).collect();
    let mut found = Vec::new();
    for (place, (claims, &when)) in groups.values().zip(&whens).enumerate() {
        let crossing = whens.iter().take(place).filter(|&&other| {
            whens.len() <= PAIRED_CONDITIONS
                && compatible(when, other)
                && !includes(when, other)
                && !includes(other, when)
        });
        let cases = [None]
            .iter()
            .chain(crossing)
            .map(|&other| judge.in_context(example([when, other])).case(&[scope], key.clone()));
        let cases: Vec<_> = cases.collect();
        let disputed = cases.iter().find_map(|case| conflict(case, claims));
        found.extend(disputed.or_else(|| undisputed(&judge.within(when), cases.first()?, claims)));
    }
    found
}

fn conflict<'a>(case: &Rc<Case<'a>>, own: &[&Rc<Claim<'a>>]) -> Option<Question<'a>> {
    let is_disputed = |side: &&Side| side.status == Status::Conflicted;
    own.iter().find_map(|claim| case.verdict.side_of(claim).filter(is_disputed))?;
    let mut records: Vec<StoredRecord> =
        case.verdict.sides.iter().filter(is_disputed).flat_map(|side| &side.claims).map(|claim| claim.record).collect();
    records.order_by_key(|record| record.at);
    Some(Question { kind: ItemType::Conflict, records, case: Some(case.clone()), due: DAWN })
}

fn undisputed<'a>(judge: &Judge<'a>, case: &Rc<Case<'a>>, own: &[&Rc<Claim<'a>>]) -> Option<Question<'a>> {
    let (verdict, now) = (&case.verdict, judge.lens.now);
    let ask = |kind, records: Vec<StoredRecord<'a>>, due| {
        (!records.is_empty()).then(|| Question { kind, records, case: Some(case.clone()), due })
    };
    let challenging: FxHashSet<_> =
        verdict.challengers.iter().flat_map(|side| &side.claims).map(|claim| claim.at()).collect();
    let is_proposed = |claim: &Claim| {
        let (record, standing) = (claim.record, verdict.standing(claim.value));
        let repeats = standing.is_some_and(|side| side.claims.iter().any(|other| other.record.kind() == record.kind()))
            && record.terms().valid_to.is_none()
            && record.links().replaces.is_empty();
        let withdrawn = !claim.times.ends.is_empty() && claim.stop.until <= now;
        claim.acceptance.is_open()
            && (challenging.contains(&claim.at()) || (!claim.counts() && record.links().repeats.is_none()))
            && !repeats
            && !withdrawn
    };
    let is_shaken = |claim: &Claim<'a>| {
        claim.counts()
            && claim.until() > now
            && judge.support(claim.record).is_some_and(|support| support.needs_review())
    };
    let those =
        |test: &dyn Fn(&Claim<'a>) -> bool| own.iter().filter(|claim| test(claim)).map(|claim| claim.record).collect();
    ask(ItemType::Proposal, those(&is_proposed), DAWN)
        .or_else(|| ask(ItemType::SupportChanged, those(&is_shaken), DAWN))
        .or_else(|| {
            let mut sides: Vec<&Side> = own.iter().filter_map(|claim| verdict.side_of(claim)).collect();
            sides.order_by_key(|side| side.value);
            sides.dedup_by_key(|side| side.value);
            // A list of values is asked about as a whole, once any of them is due.
            let due = sides.iter().filter_map(|side| due_at(judge, side)).min()?;
            sides.retain(|side| matches!(side.status, Status::Current | Status::Stale));
            let mut records: Vec<StoredRecord> =
                sides.iter().flat_map(|side| &side.claims).map(|claim| claim.record).collect();
            records.order_by_key(|record| record.at);
            ask(ItemType::Revalidate, records, due)
        })
}
