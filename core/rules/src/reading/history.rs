//! `history`: a key's periods in valid time, and its changes in recorded time.

use std::{collections::BTreeMap, ops::Range, rc::Rc};

use rustc_hash::FxHashSet;
use stillso_types::api::{History, Period, Reason, Status, Timeline};
use stillso_types::error::Result;
use stillso_types::sorting::Sorting;
use stillso_types::time::{DAWN, Millis, NEVER, Timestamp, WRITABLE};

use super::check::key_of;
use super::show::{candidates, changes, safe_value, values};
use crate::claims::{Claim, ClaimSet, Phase};
use crate::judge::ClaimsAtTime;
use crate::judge::Judge;
use crate::judge::Side;
use crate::judge::Verdict;
use crate::lens::Lens;
use crate::wording::LISTED_IDS;

pub(crate) fn history<'a>(lens: Lens<'a>, request: &'a History) -> Result<Timeline> {
    let (key, scope) = (key_of(&request.subject, &request.attribute)?, lens.handle.scope(request.scope.as_deref())?);
    let judge = Judge::new(lens.at(request.known_at, None)?.in_setting(request.context.as_ref(), None, None)?);
    let lens = &judge.lens;
    let records = judge.gather(&[scope], &key, None).into_iter().filter(|&record| {
        lens.shown(record.at).is_some()
            && lens.in_session(record)
            && lens.misfit(record, record.when()) != Some(Reason::ContextMismatch)
    });
    let mut changes: Vec<_> = records.flat_map(|record| changes(lens, record)).collect();
    changes.order_by_key(|change| change.position);
    Ok(Timeline { periods: periods(&judge, &judge.claim_set(&[scope], key)), changes, position: lens.log().len() })
}

/// What happens at one time.
#[derive(Default)]
struct Turn<'f, 'a> {
    starting: Vec<&'f Rc<Claim<'a>>>,
    /// Something other than a start.
    shifts: bool,
}

fn turns<'f, 'a>(judge: &Judge<'a>, claim_set: &'f ClaimSet<'a>) -> BTreeMap<Millis, Turn<'f, 'a>> {
    let mut turns: BTreeMap<Millis, Turn> = BTreeMap::new();
    for claim in claim_set.claims.iter().filter(|claim| claim.counts() && judge.applies(claim)) {
        turns.entry(claim.start()).or_default().starting.push(claim);
        let doubts = claim.times.doubts.iter().flat_map(|doubt| [doubt.from, doubt.until]);
        for time in [claim.times.started_by, claim.stop.sure, claim.until()].into_iter().chain(doubts) {
            if time > claim.start() && time <= claim.until() && time < NEVER {
                turns.entry(time).or_default().shifts = true;
            }
        }
    }
    turns
}

/// Sweeps through time once. A claim that only repeats what holds, or joins a crowded conflict, begins no new period.
pub(crate) fn periods<'a>(judge: &Judge<'a>, claim_set: &Rc<ClaimSet<'a>>) -> Vec<Period> {
    let (mut at_time, mut periods) = (ClaimsAtTime::default(), Vec::new());
    let (mut from, mut held) = (None, FxHashSet::default());
    for (time, turn) in turns(judge, claim_set) {
        let is_crowd = held.len() > LISTED_IDS;
        let repeats = |claim: &&Rc<Claim>| {
            let is_plain = !claim.is_temporary() && claim.phase(time) == Phase::Firm;
            is_plain && (held.contains(&(claim.layer.number, claim.value)) || (is_crowd && !claim.is_many()))
        };
        let is_new = turn.shifts || !turn.starting.iter().all(repeats);
        if is_new {
            from.into_iter().for_each(|from| add(&mut periods, judge, claim_set, &at_time, from..time));
            at_time.advance(time);
            from = Some(time);
        }
        turn.starting.iter().for_each(|claim| at_time.add(claim, time));
        if is_new {
            let firm = at_time
                .present
                .iter()
                .filter(|claim| claim.phase(time) == Phase::Firm && !claim.hidden && !claim.yields(time));
            held = firm.map(|claim| (claim.layer.number, claim.value)).collect();
            // An exception may stand above one claim of a value and not above the next, so nothing is a mere repeat.
            if held.len() <= LISTED_IDS && at_time.present.iter().any(|claim| claim.is_temporary()) {
                held.clear();
            }
        }
    }
    from.into_iter().for_each(|from| add(&mut periods, judge, claim_set, &at_time, from..NEVER));
    periods
}

/// Adds a stretch in which no claim starts or stops. If the present went stale or was challenged in it, that is two.
fn add<'a>(
    periods: &mut Vec<Period>,
    judge: &Judge<'a>,
    claim_set: &Rc<ClaimSet<'a>>,
    at_time: &ClaimsAtTime<'a>,
    stretch: Range<Millis>,
) {
    let (Range { start, end }, now) = (stretch.clone(), judge.lens.known_time);
    let present = stretch.contains(&now).then(|| judge.rule(claim_set.clone(), now).verdict);
    let mut turns = Vec::new();
    if let Some(verdict) = present {
        turns.extend(verdict.sides.iter().filter_map(Side::stale_at).max().filter(|_| verdict.status == Status::Stale));
        turns.extend(verdict.challengers.iter().flat_map(|side| &side.claims).map(|claim| claim.start()).min());
    }
    let turn = turns.into_iter().find(|&turn| start < turn && turn <= now);
    turn.into_iter().for_each(|turn| extend(periods, period(judge, claim_set, at_time, start, turn)));
    extend(periods, period(judge, claim_set, at_time, turn.unwrap_or(start), end));
}

/// Age makes only the present period stale: an earlier one is what it was, however long it lasted.
fn period<'a>(
    judge: &Judge<'a>,
    claim_set: &Rc<ClaimSet<'a>>,
    at_time: &ClaimsAtTime<'a>,
    from: Millis,
    until: Millis,
) -> Period {
    let now = judge.lens.known_time;
    let is_present = (from..until).contains(&now);
    let mut verdict = if is_present {
        judge.rule(claim_set.clone(), now).verdict
    } else {
        Verdict::new(judge, claim_set, at_time, until - 1)
    };
    if !is_present {
        verdict
            .sides
            .iter_mut()
            .filter(|side| side.status == Status::Stale && !side.unsound)
            .for_each(|side| side.status = Status::Current);
    }
    let current = values(verdict.sides.iter().filter(|side| side.status == Status::Current));
    let bound = |time: Millis| (time > DAWN && time <= *WRITABLE.end()).then_some(Timestamp(time));
    Period {
        valid_from: bound(from),
        valid_to: bound(until),
        status: if current.is_some() { Status::Current } else { verdict.status },
        value: safe_value(judge, &verdict),
        candidates: candidates(&verdict, now, LISTED_IDS),
    }
}

/// Adds a period, or lengthens the last if it gives the same answer.
fn extend(periods: &mut Vec<Period>, mut next: Period) {
    let in_question =
        |period: &Period| period.candidates.iter().map(|candidate| candidate.value.clone()).collect::<FxHashSet<_>>();
    match periods.last_mut() {
        None if next.status == Status::Unknown && next.candidates.is_empty() => {}
        Some(last)
            if last.status == next.status && last.value == next.value && in_question(last) == in_question(&next) =>
        {
            next.valid_from = last.valid_from;
            *last = next;
        }
        _ => periods.push(next),
    }
}
