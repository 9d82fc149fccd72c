//! `report`: how old the picture of the world is.

use std::collections::{BTreeMap, BTreeSet};
use std::{fmt, rc::Rc};

use rustc_hash::FxHashSet;
use stillso_space::log::{Event, Ref};
use stillso_space::space::{Key, Lookup, StoredRecord};
use stillso_types::api::{
    Availability, Counts, Kind, List, Position, Report, Situation, StandingFact, Status, TaskState, Warning,
    WarningCode,
};
use stillso_types::conditions::canonical;
use stillso_types::error::{Error, Result};
use stillso_types::names::within;
use stillso_types::sorting::Sorting;
use stillso_types::time::{DAY, Duration, HOUR, MINUTE, Millis, Timestamp, age_days};

use super::broken_citations::broken_citations;
use super::check::disputes;
use super::clock::wrong_clock;
use super::narrowing::candidates;
use super::paging::{page_size, scopes_in};
use super::show::{safe_value, show};
use super::unwritten::unwritten_work;
use crate::claims::Claim;
use crate::judge::Side;
use crate::judge::{Case, Judge};
use crate::lens::Lens;
use crate::plain::Comparer;
use crate::warnings;

const PAGE: usize = 1000;
/// A cursor carries this many disputed facts and as many stale ones, which keeps it short enough for a URL.
const CARRIED: usize = 20;
/// Beside the facts of its page, a report compares this many with later statements, for its counts.
const COMPARED: usize = 1000;
/// The time between a fact's writes is taken from this many of the latest syncs that confirmed it.
const SYNCS_TIMED: usize = 16;

pub(crate) fn report<'a>(lens: Lens<'a>, request: &'a Report, head: &str) -> Result<Situation> {
    let (limit, Cursor { after, summary }) =
        (page_size(request.limit, PAGE)?, Cursor::parse(request.cursor.as_deref())?);
    let (scopes, judge) = (lens.scopes(request.scopes.as_deref())?, Judge::new(lens));
    let lens = &judge.lens;
    let in_scope = |record: &StoredRecord| {
        record.kind() != Kind::Draft
            && scopes.is_none_or(|scopes| scopes.iter().any(|scope| within(record.scope(), scope)))
    };
    let filter = List { scopes: scopes.map(<[String]>::to_vec), ..List::default() };
    let mut tally = Tally { after, limit, ..Tally::default() };
    match &summary {
        None => scopes_in(lens, scopes).iter().for_each(|scope| tally.add_scope(&judge, scope)),
        Some(summary) => {
            let facts = List { kind: Some(Kind::Fact), ..filter.clone() };
            let later = candidates(lens, &facts, after.next()..Ref::new(lens.known).next());
            tally.add_page(&judge, later, &summary.warned, &in_scope);
        }
    }
    let is_listed = |record: &StoredRecord| {
        lens.shown(record.at).is_some() && record.session().is_none() && !record.is_past_state(lens.known)
    };
    let is_open = |task: &StoredRecord<'a>| {
        matches!(task.details().state, Some(TaskState::Pending | TaskState::Deferred))
            && lens.acceptance(*task).excluded.is_none()
    };
    let whole_log = Ref::new(1)..Ref::new(lens.known).next();
    let tasks = candidates(lens, &List { kind: Some(Kind::Task), ..filter.clone() }, whole_log.clone());
    let tasks = tasks.filter_map(|at| lens.log().record(at)).filter(|record| record.kind() == Kind::Task);
    let tasks: Vec<StoredRecord> = tasks.filter(in_scope).filter(is_listed).filter(is_open).collect();
    let Tally { mut page, counts, stale, disputes, .. } = tally;
    let summary = summary.unwrap_or_else(|| {
        let records = candidates(lens, &filter, whole_log.clone()).filter_map(|at| lens.log().record(at));
        let records = records.filter(in_scope).filter(is_listed).count() as u32;
        let warned = disputes.keys().take(CARRIED).chain(stale.keys().take(CARRIED)).copied().collect();
        Summary { counts: Counts { records, ..counts }, warned }
    });
    let mut broken = Vec::new();
    if lens.citations.is_some() && request.cursor.is_none() {
        let records = candidates(lens, &filter, whole_log);
        broken = broken_citations(&judge, records.filter_map(|at| lens.shown(at)).filter(in_scope));
        if scopes.is_some() && summary.counts.records == 0 {
            let message = "These scopes hold no record, so no citation was checked.";
            broken.push(warnings::warning(WarningCode::NothingFound, [], message.to_owned()));
        }
    }
    let mut next = None;
    if page.len() > limit {
        page.pop_last();
        let after = page.last_key_value().map_or(Ref::NONE, |(&at, _)| at);
        let is_large = summary.counts.records as usize > PAGE;
        next = Some(Cursor { after, summary: is_large.then(|| summary.clone()) }.to_string());
    }
    let mut stale: Vec<StoredRecord> = stale.into_values().flatten().collect();
    stale.order_by_key(|record| record.at);
    Ok(Situation {
        facts: page.into_values().collect(),
        counts: Counts { open_tasks: tasks.len() as u32, ..summary.counts },
        tasks: tasks.into_iter().map(|task| show(lens, task)).collect(),
        warnings: disputes
            .into_values()
            .flatten()
            .chain(broken)
            .chain(warnings::stale(stale))
            .chain(unwritten_work(&judge, scopes))
            .chain(wrong_clock(lens))
            .collect(),
        head: head.to_owned(),
        next,
        position: lens.known,
    })
}

/// Where the next page starts.
struct Cursor {
    after: Ref,
    /// `None` in a scope so small that each page judges all of it again.
    summary: Option<Summary>,
}

/// What the first page found out about the whole scope. Later pages would be as slow as it if they found it out anew.
#[derive(Clone)]
struct Summary {
    counts: Counts,
    /// Some facts that it warned of, by their first records.
    warned: BTreeSet<Ref>,
}

impl Cursor {
    fn parse(cursor: Option<&str>) -> Result<Self> {
        let parts = cursor.unwrap_or("0").split('.').take(7 + 2 * CARRIED).map(|part| part.parse().ok());
        match parts.collect::<Option<Vec<u32>>>().as_deref() {
            Some(&[after]) => Ok(Self { after: Ref::new(after), summary: None }),
            Some(&[after, records, facts, current, stale, conflicted, challenged, ref warned @ ..]) => {
                let counts = Counts { records, facts, current, stale, conflicted, challenged, open_tasks: 0 };
                Ok(Self {
                    after: Ref::new(after),
                    summary: Some(Summary { counts, warned: warned.iter().copied().map(Ref::new).collect() }),
                })
            }
            _ => Err(Error::invalid("cursor", "that is not a cursor of this read")
                .help("pass the `next` of the page before")),
        }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.after)?;
        if let Some(Summary { counts, warned }) = &self.summary {
            let Counts { records, facts, current, stale, conflicted, challenged, .. } = counts;
            for part in [records, facts, current, stale, conflicted, challenged]
                .into_iter()
                .copied()
                .chain(warned.iter().map(|at| at.position()))
            {
                write!(f, ".{part}")?;
            }
        }
        Ok(())
    }
}

/// Counts every fact, and keeps the page after a cursor. Facts are in the order of their key's first record.
#[derive(Default)]
struct Tally<'a> {
    after: Ref,
    limit: usize,
    /// One more than the limit, to tell whether another page follows.
    page: BTreeMap<Ref, StandingFact>,
    counts: Counts,
    /// Like the disputes, under the first record of the fact that they belong to.
    stale: BTreeMap<Ref, Vec<StoredRecord<'a>>>,
    disputes: BTreeMap<Ref, Vec<Warning>>,
}

impl<'a> Tally<'a> {
    fn add_scope(&mut self, judge: &Judge<'a>, scope: &'a str) {
        let writes = judge.lens.space.lookup(Lookup::FactWrites(scope));
        let mut seen = FxHashSet::default();
        for record in writes.iter().filter_map(|&at| judge.lens.shown(at)).filter(|record| record.session().is_none()) {
            let key = Key::of(record).map(|key| judge.canonical(&[scope], key));
            if key.is_none() || seen.insert((key, canonical(record.when()))) {
                let judge = judge.within(record.when());
                self.add(&judge, record, &judge.case_of(&[scope], record));
            }
        }
    }

    /// Adds the facts that begin at the `later` positions until the page is full, and the warnings about `warned`.
    fn add_page(
        &mut self,
        judge: &Judge<'a>,
        later: impl Iterator<Item = Ref>,
        warned: &BTreeSet<Ref>,
        in_scope: &dyn Fn(&StoredRecord) -> bool,
    ) {
        let is_fact = |record: &StoredRecord| {
            record.kind() == Kind::Fact
                && record.session().is_none()
                && judge.lens.shown(record.at).is_some()
                && in_scope(record)
        };
        let (mut seen_keys, mut firsts) = (FxHashSet::default(), FxHashSet::default());
        let mut add = |tally: &mut Self, at: Ref| {
            let Some(record) = judge.lens.log().record(at).filter(is_fact) else { return };
            let scope = record.scope();
            if let Some(key) = Key::of(record).map(|key| judge.canonical(&[scope], key)) {
                if seen_keys.insert((scope, key.clone())) {
                    let mut whens = FxHashSet::default();
                    let own = judge.gather(&[scope], &key, None).into_iter().filter(|other| other.scope() == scope);
                    let own = own.filter(is_fact).filter(|other| whens.insert(canonical(other.when())));
                    firsts.extend(own.map(|other| other.at));
                }
                if !firsts.contains(&at) {
                    return;
                }
            }
            let judge = judge.within(record.when());
            tally.add(&judge, record, &judge.case_of(&[scope], record));
        };
        let mut reached = self.after;
        for at in later {
            add(self, at);
            reached = at;
            if self.page.len() > self.limit {
                break;
            }
        }
        for &at in warned {
            if at <= self.after || at > reached {
                add(self, at);
            }
        }
    }

    fn add(&mut self, judge: &Judge<'a>, first: StoredRecord<'a>, case: &Case<'a>) {
        let verdict = &case.verdict;
        let is_own = |claim: &&Rc<Claim<'a>>| {
            claim.layer.scope == first.scope() && stillso_types::conditions::same(claim.layer.when, first.when())
        };
        let in_use = |claim: &&Rc<Claim<'a>>| judge.lens.availability(claim.record) == Availability::Available;
        let leading = verdict.sides.iter().filter(|side| side.status == verdict.status && side.status != Status::Ended);
        let shown = leading.filter_map(|side| Some((side, side.claims.iter().filter(is_own).rfind(in_use)?)));
        let Some((side, latest)) = shown.max_by_key(|(_, claim)| claim.at()) else { return };
        self.counts.facts += 1;
        let is_full = self.page.len() > self.limit;
        let is_on_page =
            first.at > self.after && !(is_full && self.page.last_key_value().is_some_and(|(&last, _)| last < first.at));
        let changed_by = if is_on_page || self.counts.facts as usize <= COMPARED {
            Comparer::new(judge, None).with_changes(judge.assess_alone(latest.record)).changed_by
        } else {
            Vec::new()
        };
        // A key's status is the one that `check` gives, which no wording alters.
        let is_changed = !changed_by.is_empty() && first.key().is_none() && verdict.status == Status::Current;
        let status = if is_changed { Status::Stale } else { verdict.status };
        if is_changed {
            self.stale.entry(first.at).or_default().push(latest.record);
        }
        let Counts { current, stale, conflicted, challenged, .. } = &mut self.counts;
        let counters = [
            (Status::Current, current),
            (Status::Stale, stale),
            (Status::Conflicted, conflicted),
            (Status::Challenged, challenged),
        ];
        counters.into_iter().filter(|(counted, _)| *counted == status).for_each(|(_, counter)| *counter += 1);
        let aged =
            verdict.sides.iter().filter(|side| side.stale && matches!(side.status, Status::Stale | Status::Challenged));
        for record in aged.filter_map(|side| Some(side.latest()?.record)) {
            self.stale.entry(first.at).or_default().push(record);
        }
        self.disputes.extend(Some((first.at, disputes(verdict))).filter(|(_, warnings)| !warnings.is_empty()));
        if is_on_page {
            let writes = case
                .claim_set
                .applying(&judge.lens)
                .into_iter()
                .filter(is_own)
                .filter(|claim| claim.counts() && !claim.hidden);
            let fact = fact(judge, case, side, latest.record, cadence(writes, judge.lens.known));
            self.page.insert(first.at, StandingFact { status, changed_by: judge.lens.ids(changed_by), ..fact });
            is_full.then(|| self.page.pop_last());
        }
    }
}

/// The entries that wrote or confirmed a claim.
fn touches<'a>(claim: &Claim<'a>, known: Position) -> impl Iterator<Item = Ref> + use<'a> {
    let events = claim.record.log.events_with_syncs(claim.at(), known, SYNCS_TIMED);
    let confirmations = events.filter(|logged| matches!(logged.event, Event::Confirm { .. }));
    confirmations.map(|logged| logged.at).chain([claim.at()])
}

/// Twice the median time between a key's writes, once there are three at different times.
fn cadence<'c, 'a: 'c>(claims: impl Iterator<Item = &'c Rc<Claim<'a>>>, known: Position) -> Option<Duration> {
    let when = |claim: &'c Rc<Claim<'a>>| {
        touches(claim, known).filter_map(move |at| {
            if at == claim.at() { Some(claim.record.stated_at()) } else { claim.record.log.time(at) }
        })
    };
    let mut times: Vec<Millis> = claims.flat_map(when).collect();
    times.order();
    times.dedup();
    let mut gaps: Vec<Millis> =
        times.iter().zip(times.iter().skip(1)).map(|(earlier, later)| later - earlier).collect();
    gaps.order();
    let twice = 2 * gaps.get(gaps.len() / 2).filter(|_| gaps.len() >= 2)?;
    let unit = [DAY, HOUR].into_iter().find(|&unit| twice >= unit).unwrap_or(MINUTE);
    Some(Duration((twice + unit - 1) / unit * unit))
}

fn fact<'a>(
    judge: &Judge<'a>,
    case: &Case<'a>,
    side: &Side<'a>,
    record: StoredRecord<'a>,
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
        changed_by: Vec::new(),
    }
}
