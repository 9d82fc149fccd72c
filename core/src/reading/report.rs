//! `report`: how old the picture of the world is.

use std::{collections::BTreeMap, rc::Rc};

use rustc_hash::FxHashSet;

use super::check::disputes;
use super::paging::{cursor_parts, page_size, shelves_in};
use super::show::{safe_value, show};
use super::unwritten::unwritten_work;
use crate::api::{Availability, Counts, Kind, Report, Situation, StandingFact, Status, TaskState, Warning};
use crate::claims::{Claim, Side};
use crate::conditions::canonical;
use crate::error::Result;
use crate::judge::{Case, Judge};
use crate::lens::Lens;
use crate::log::{Event, Ref};
use crate::names::within;
use crate::space::{Key, Shelf, Stored};
use crate::time::{DAY, Duration, HOUR, MINUTE, Millis, Timestamp, age_days};
use crate::warnings;

const PAGE: usize = 1000;

pub(crate) fn report<'a>(lens: Lens<'a>, request: &'a Report, head: &str) -> Result<Situation> {
    let (limit, after) = (page_size(request.limit, PAGE)?, cursor_parts::<1>(request.cursor.as_deref())?);
    let (scopes, judge) = (lens.scopes(request.scopes.as_deref())?, Judge::new(lens));
    let (lens, shelves) = (&judge.lens, shelves_in(&judge.lens, scopes));
    let mut tally = Tally { after: after.map_or(0, |[at]| at), limit, ..Tally::default() };
    shelves.iter().for_each(|&(scope, shelf)| tally.add_shelf(&judge, scope, shelf));
    let is_listed = |record: &Stored| {
        lens.shown(record.at).is_some() && record.session().is_none() && !record.is_past_state(lens.known)
    };
    let is_open = |task: &Stored<'a>| {
        matches!(task.details().state, Some(TaskState::Pending | TaskState::Deferred))
            && lens.footing(*task).out.is_none()
    };
    let tasks = shelves.iter().flat_map(|(_, shelf)| &shelf.tasks).filter_map(|&at| lens.log().record(at));
    let mut tasks: Vec<Stored> = tasks.filter(is_listed).filter(is_open).collect();
    tasks.sort_by_key(|task| task.at);
    let in_scope = |record: &Stored| {
        record.kind() != Kind::Draft
            && scopes.is_none_or(|scopes| scopes.iter().any(|scope| within(record.scope(), scope)))
    };
    let records = lens.log().records().filter(in_scope).filter(is_listed).count() as u32;
    let Tally { mut page, counts, mut stale, disputes, .. } = tally;
    stale.sort_by_key(|record| record.at);
    let next = (page.len() > limit).then(|| page.pop_last()).and_then(|_| Some(page.last_key_value()?.0.to_string()));
    Ok(Situation {
        facts: page.into_values().collect(),
        counts: Counts { records, open_tasks: tasks.len() as u32, ..counts },
        tasks: tasks.into_iter().map(|task| show(lens, task)).collect(),
        warnings: disputes
            .into_values()
            .flatten()
            .chain(warnings::stale(stale))
            .chain(unwritten_work(&judge, scopes))
            .collect(),
        head: head.to_owned(),
        next,
        position: lens.known,
    })
}

/// Counts every fact, and keeps the page after a cursor. Facts are in the order of their key's first record.
#[derive(Default)]
struct Tally<'a> {
    after: i64,
    limit: usize,
    /// One more than the limit, to tell whether another page follows.
    page: BTreeMap<Ref, StandingFact>,
    counts: Counts,
    stale: Vec<Stored<'a>>,
    disputes: BTreeMap<Ref, Vec<Warning>>,
}

impl<'a> Tally<'a> {
    fn add_shelf(&mut self, judge: &Judge<'a>, scope: &'a str, shelf: &'a Shelf) {
        let mut seen = FxHashSet::default();
        for record in
            shelf.fact_writes.iter().filter_map(|&at| judge.lens.shown(at)).filter(|record| record.session().is_none())
        {
            let key = Key::of(record).map(|key| judge.canonical(&[scope], key));
            if key.is_none() || seen.insert((key, canonical(record.when()))) {
                let judge = judge.within(record.when());
                self.add(&judge, record, &judge.case_of(&[scope], record));
            }
        }
    }

    fn add(&mut self, judge: &Judge<'a>, first: Stored<'a>, case: &Case<'a>) {
        let verdict = &case.verdict;
        let is_own = |claim: &&Rc<Claim<'a>>| {
            claim.layer.scope == first.scope() && crate::conditions::same(claim.layer.when, first.when())
        };
        let in_use = |claim: &&Rc<Claim<'a>>| judge.lens.availability(claim.record) == Availability::Available;
        let leading = verdict.sides.iter().filter(|side| side.status == verdict.status && side.status != Status::Ended);
        let shown = leading.filter_map(|side| Some((side, side.claims.iter().filter(is_own).rfind(in_use)?)));
        let Some((side, latest)) = shown.max_by_key(|(_, claim)| claim.at()) else { return };
        self.counts.facts += 1;
        let Counts { current, stale, conflicted, challenged, .. } = &mut self.counts;
        let counters = [
            (Status::Current, current),
            (Status::Stale, stale),
            (Status::Conflicted, conflicted),
            (Status::Challenged, challenged),
        ];
        counters.into_iter().filter(|(status, _)| *status == verdict.status).for_each(|(_, counter)| *counter += 1);
        let aged =
            verdict.sides.iter().filter(|side| side.stale && matches!(side.status, Status::Stale | Status::Challenged));
        self.stale.extend(aged.filter_map(|side| Some(side.latest()?.record)));
        self.disputes.extend(Some((first.at, disputes(verdict))).filter(|(_, warnings)| !warnings.is_empty()));
        let is_full = self.page.len() > self.limit;
        if i64::from(first.at) > self.after
            && !(is_full && self.page.last_key_value().is_some_and(|(&last, _)| last < first.at))
        {
            let writes = case.family.claims.iter().filter(is_own).filter(|claim| claim.counts() && !claim.hidden);
            self.page.insert(first.at, fact(judge, case, side, latest.record, cadence(writes, judge.lens.known)));
            is_full.then(|| self.page.pop_last());
        }
    }
}

/// The entries that wrote or confirmed a claim.
fn touches<'a>(claim: &Claim<'a>, known: Ref) -> impl Iterator<Item = Ref> + use<'a> {
    let confirmations = claim.record.events(known).filter(|happening| matches!(happening.event, Event::Confirm { .. }));
    confirmations.map(|happening| happening.at).chain([claim.at()])
}

/// Twice the median time between a key's writes, once there are three at different times.
fn cadence<'c, 'a: 'c>(claims: impl Iterator<Item = &'c Rc<Claim<'a>>>, known: Ref) -> Option<Duration> {
    let when = |claim: &'c Rc<Claim<'a>>| {
        touches(claim, known).filter_map(move |at| {
            if at == claim.at() { Some(claim.record.stated_at()) } else { claim.record.log.time(at) }
        })
    };
    let mut times: Vec<Millis> = claims.flat_map(when).collect();
    times.sort_unstable();
    times.dedup();
    let mut gaps: Vec<Millis> =
        times.iter().zip(times.iter().skip(1)).map(|(earlier, later)| later - earlier).collect();
    gaps.sort_unstable();
    let twice = 2 * gaps.get(gaps.len() / 2).filter(|_| gaps.len() >= 2)?;
    let unit = [DAY, HOUR].into_iter().find(|&unit| twice >= unit).unwrap_or(MINUTE);
    Some(Duration((twice + unit - 1) / unit * unit))
}

fn fact<'a>(
    judge: &Judge<'a>,
    case: &Case<'a>,
    side: &Side<'a>,
    record: Stored<'a>,
    suggested_fresh_for: Option<Duration>,
) -> StandingFact {
    let (lens, claims) = (&judge.lens, case.verdict.sides.iter().flat_map(|side| &side.claims));
    let updated = claims.flat_map(|claim| touches(claim, lens.known)).max().unwrap_or(record.at);
    StandingFact {
        id: record.id().to_owned(),
        scope: record.scope().to_owned(),
        text: record.text().into_owned(),
        subject: record.key().map(|key| key.subject.to_string()),
        attribute: record.key().map(|key| key.attribute.to_string()),
        when: record.when().cloned(),
        status: case.verdict.status,
        value: safe_value(judge, &case.verdict),
        updated_at: Timestamp(lens.log().time(updated).unwrap_or_default()),
        updated_by: lens.log().actor(updated).to_owned(),
        age_days: side.last_known.map(|last| age_days(last, lens.now)),
        fresh_for: Duration(side.fresh_for),
        suggested_fresh_for,
    }
}
