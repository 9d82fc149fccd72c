//! A rule as its owner thinks of it: the records that give one thing over time, and what they add up to on each date.
//!
//! With a key, those are the records on that key. With none, they are the records that replace or correct one another.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use stillso_space::log::Ref;
use stillso_space::space::{Key, StoredRecord};
use stillso_types::api::{DiffPeriod, Period, Position, Scalar, Status};
use stillso_types::conditions;
use stillso_types::sorting::Collecting;
use stillso_types::time::{DAWN, Millis, NEVER, Timestamp, WRITABLE};

use crate::claims::Claim;
use crate::judge::Judge;
use crate::lens::Lens;
use crate::reading::periods;
use crate::wording::LISTED_IDS;

/// A record's value, or else its text.
pub(super) fn gist(record: StoredRecord) -> Scalar {
    record.key().map_or_else(|| Scalar::Text(record.text().into_owned()), |key| key.value.clone())
}

/// Whether two records lie on the same key, given that they are of one claim set.
pub(super) fn side_by_side(one: StoredRecord, other: StoredRecord) -> bool {
    (one.scope(), one.session()) == (other.scope(), other.session()) && conditions::same(one.when(), other.when())
}

/// A record with those that it replaces or corrects, and that replace or correct it, directly or not. In log order.
pub(super) fn succession<'a>(lens: &Lens<'a>, record: StoredRecord<'a>) -> Vec<StoredRecord<'a>> {
    let (mut open, mut found) = (vec![record], BTreeMap::from([(record.at, record)]));
    while let Some(next) = open.pop() {
        let earlier = next.links().replaces.iter().copied().chain(next.links().corrects);
        let later = next.linked_from(|links| &links.replaces).map(|other| other.at);
        let correction = lens.log().correction(next.at, lens.log().len());
        for other in earlier.chain(later).chain(correction).filter_map(|at| lens.shown(at)) {
            if Key::of(other) == Key::of(record) && found.insert(other.at, other).is_none() {
                open.push(other);
            }
        }
    }
    found.into_values().collect()
}

/// The readable records that decide what a record's rule says, those of the scopes above too.
pub(super) fn members<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> Vec<StoredRecord<'a>> {
    let mut found = match Key::of(record) {
        Some(key) => judge.gather(&[record.scope()], &key, None),
        None => succession(&judge.lens, record),
    };
    found.retain(|&other| other.at <= judge.lens.known && judge.lens.reads(other));
    found
}

/// The rule's own claims that count at some time, in log order.
pub(super) fn claims<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> Vec<Rc<Claim<'a>>> {
    let (judge, scopes) = (judge.beside(record), [record.scope()]);
    let alone = |member: StoredRecord<'a>| judge.claim_set_of(&scopes, member).get(member.at).cloned();
    let mut found = match Key::of(record) {
        Some(key) => judge.claim_set(&scopes, key).claims.clone(),
        None => members(&judge, record).into_iter().filter_map(alone).collect(),
    };
    found.retain(|claim| claim.counts() && !claim.hidden && side_by_side(claim.record, record));
    found
}

/// The last entry that bears on a record's rule.
pub(super) fn last_change<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> Position {
    let known = judge.lens.known;
    let bears =
        |other: &StoredRecord| other.scope() != record.scope() || conditions::includes(record.when(), other.when());
    let entries = members(judge, record).into_iter().filter(bears).flat_map(|member| {
        let event = member.events(known).next_back().map(|logged| logged.at);
        let replacements = member.linked_from(|links| &links.replaces).filter(|&other| judge.lens.reads(other));
        let others: Vec<Ref> = replacements.map(|other| other.at).filter(|&at| at <= known).collect();
        others.into_iter().chain(event).chain([member.at])
    });
    entries.max().map_or(0, Ref::position)
}

/// What a record's rule says at every time, where the record applies. The judge must be [`Judge::beside`] it.
///
/// `None` if the rule has too many values to list.
pub(super) fn timeline<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> Option<Vec<DiffPeriod>> {
    let found = match Key::of(record) {
        Some(key) => of_key(judge, record.scope(), &key),
        None => of_texts(judge, record),
    };
    let mut all = vec![nothing_known()];
    for period in found? {
        if period.valid_from.is_none() {
            all.clear();
        }
        match all.last_mut() {
            Some(last) if says_the_same(last, &period) => continue,
            Some(last) => last.valid_to = period.valid_from,
            None => {}
        }
        all.push(DiffPeriod { valid_to: None, ..period });
    }
    Some(all)
}

pub(super) fn says_the_same(one: &DiffPeriod, other: &DiffPeriod) -> bool {
    one.status == other.status
        && one.values.len() == other.values.len()
        && one.values.iter().all(|value| other.values.contains(value))
}

/// The same reader on a later day. A directive whose approval has lapsed by then no longer counts for any time.
fn asking_on<'a>(judge: &Judge<'a>, time: Millis) -> Judge<'a> {
    let mut lens = judge.lens.clone();
    lens.known_time = time.max(lens.now);
    Judge::new(lens)
}

/// A key's periods. Those after a directive's approval lapses are as they will be read once it has.
fn of_key<'a>(judge: &Judge<'a>, scope: &'a str, key: &Key) -> Option<Vec<DiffPeriod>> {
    let claim_set = judge.claim_set(&[scope], key.clone());
    let mut all: Vec<DiffPeriod> = periods(judge, &claim_set).into_iter().map(of_value).collect::<Option<_>>()?;
    let directives = claim_set.claims.iter().filter(|_| key.directive);
    let lapses: BTreeSet<Millis> = directives.filter_map(|claim| claim.approved_until()).collect_set();
    for lapse in lapses {
        let (later, start) = (asking_on(judge, lapse), Some(Timestamp(lapse)));
        let periods = periods(&later, &later.claim_set(&[scope], key.clone()));
        let mut then: Vec<DiffPeriod> = periods.into_iter().map(of_value).collect::<Option<_>>()?;
        let rest = then.split_off(then.partition_point(|period| period.valid_from <= start));
        all.retain(|period| period.valid_from < start);
        all.push(DiffPeriod { valid_from: start, ..then.pop().unwrap_or_else(nothing_known) });
        all.extend(rest);
    }
    Some(all)
}

fn nothing_known() -> DiffPeriod {
    DiffPeriod { valid_from: None, valid_to: None, status: Status::Unknown, values: Vec::new() }
}

/// Age and challenges come and go without any change to what a rule says, so they are left out.
fn of_value(period: Period) -> Option<DiffPeriod> {
    let status = match period.status {
        Status::Stale | Status::Challenged => Status::Current,
        status => status,
    };
    let holds = matches!(status, Status::Current | Status::Conflicted);
    let standing = period.candidates.into_iter().filter(|candidate| holds && candidate.standing);
    let values: Vec<Scalar> = standing.map(|candidate| candidate.value).collect();
    (values.len() < LISTED_IDS).then_some(DiffPeriod { valid_from: period.valid_from, valid_to: None, status, values })
}

/// The texts of a rule with no key that hold from each time at which one of them may start or stop.
fn of_texts<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> Option<Vec<DiffPeriod>> {
    if members(judge, record).len() >= LISTED_IDS {
        return None;
    }
    let seen_on = |time: Millis| claims(&asking_on(judge, time), record);
    let mut times = BTreeSet::new();
    for claim in seen_on(DAWN).into_iter().chain(seen_on(NEVER)) {
        times.extend([claim.start(), claim.until()]);
        times.extend(claim.acceptance.grant.and_then(|grant| grant.terms.expires_at));
    }
    let period = |time: Millis| {
        let all = seen_on(time);
        let mut values: Vec<Scalar> = Vec::new();
        for claim in all.iter().filter(|claim| (claim.start()..claim.until()).contains(&time)) {
            if !values.contains(&gist(claim.record)) {
                values.push(gist(claim.record));
            }
        }
        let has_begun = all.iter().any(|claim| claim.start() <= time);
        let status = match (values.is_empty(), has_begun) {
            (false, _) => Status::Current,
            (true, true) => Status::Ended,
            (true, false) => Status::Unknown,
        };
        DiffPeriod { valid_from: (time > DAWN).then_some(Timestamp(time)), valid_to: None, status, values }
    };
    Some(times.into_iter().filter(|time| time <= WRITABLE.end()).map(period).collect())
}
