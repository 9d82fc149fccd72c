//! `write_through`: notices work that has finished since a scope's last fact was written.

use std::collections::{BTreeMap, BTreeSet};

use stillso_space::log::{Act, Content, Entry, Ref};
use stillso_space::space::{Lookup, StoredRecord};
use stillso_types::api::{Kind, TaskState, Warning, WarningCode};
use stillso_types::names::{Role, upwards, within};
use stillso_types::time::{DAWN, Millis};

use super::paging::scopes_in;
use crate::judge::Judge;
use crate::quoting::quote;
use crate::warnings::{is_label, warning};
use crate::wording::count;
use crate::wording::latest;

/// Only this many of the latest closes, lapsed records and task states are looked at.
const RECENT: usize = 1000;

/// A time, and a place in the log to order what happened within it.
type Instant = (Millis, Ref);

#[derive(Default)]
struct Work<'a> {
    closes: Vec<Instant>,
    timeouts: BTreeMap<&'a str, Instant>,
    tasks: Vec<StoredRecord<'a>>,
}

pub(crate) fn unwritten_work<'a>(judge: &Judge<'a>, scopes: Option<&[String]>) -> Vec<Warning> {
    let (lens, space, log) = (&judge.lens, judge.lens.space, judge.lens.log());
    let asks = |&at: &Ref| matches!(log.content(at), Some(Content::Settings(set)) if set.write_through == Some(true));
    if !space.lookup(Lookup::Policies).iter().any(asks) {
        return Vec::new();
    }
    let watched = |scope: &'a str| {
        scopes.is_none_or(|own| own.iter().any(|above| within(scope, above))) && judge.policy(scope).write_through
    };
    // An agent can make up a scope whose name is an order. Its work counts for one above that others named.
    let is_settled = |scope: &&str| {
        scopes.is_some_and(|named| named.iter().any(|name| name == scope))
            || !space.lookup(Lookup::PoliciesOf(Some(scope))).is_empty()
    };
    let counted_in = |scope: &'a str, entry: Ref| {
        let is_plain = Role::of(log.actor(entry)) != Role::Agent || is_label(scope);
        if is_plain { scope } else { upwards(scope).find(is_settled).unwrap_or("") }
    };
    let (mut work, mut closed): (BTreeMap<&str, Work>, BTreeSet<Ref>) = Default::default();
    for &at in space.lookup(Lookup::Closes).iter().rev().take(RECENT) {
        let Some(Entry { act: Act::Close { scope, records }, .. }) = log.entry(at) else { continue };
        closed.extend(records);
        if let Some(scope) = log.text(*scope).filter(|scope| watched(scope)) {
            work.entry(counted_in(scope, at)).or_default().closes.extend(log.time(at).map(|time| (time, at)));
        }
    }
    let lapsed = space.expired_by(lens.now).rev().take(RECENT).filter(|(_, at)| !closed.contains(at));
    for (time, record) in lapsed.filter_map(|(time, at)| Some((time, log.record(at)?))) {
        let is_last = |session: &&str| space.lookup(Lookup::Session(session)).last() == Some(&record.at);
        if let Some(session) =
            record.session().filter(is_last).filter(|_| lens.reads(record) && watched(record.scope()))
        {
            work.entry(counted_in(record.scope(), record.at)).or_default().timeouts.insert(session, (time, Ref::NONE));
        }
    }
    for scope in scopes_in(lens, scopes) {
        let tasks = space.lookup(Lookup::Tasks(scope));
        if tasks.is_empty() || !watched(scope) {
            continue;
        }
        let tasks = tasks.iter().rev().take(RECENT).filter_map(|&at| lens.shown(at));
        let done = tasks
            .filter(|&task| task.details().state == Some(TaskState::Done) && lens.acceptance(task).excluded.is_none());
        for task in done {
            work.entry(counted_in(scope, task.at)).or_default().tasks.push(task);
        }
    }
    work.into_iter().filter_map(|(scope, work)| warn(scope, work, last_fact(judge, scope))).collect()
}

/// When a durable fact in or below a scope was last written, confirmed or ended.
fn last_fact(judge: &Judge, scope: &str) -> Instant {
    let (lens, log) = (&judge.lens, judge.lens.log());
    let durable = |&&at: &&Ref| {
        let record = if let Some(Entry { act: Act::Event { record, .. }, .. }) = log.entry(at) { *record } else { at };
        log.record(record).is_some_and(|fact| fact.session().is_none() && lens.reads(fact))
    };
    let scopes = lens.space.scopes_within(Some(scope).filter(|scope| !scope.is_empty()));
    let last =
        scopes.iter().filter_map(|scope| lens.space.lookup(Lookup::FactWrites(scope)).iter().rfind(durable)).max();
    let is_durable_here = |fact: StoredRecord| {
        fact.kind() == Kind::Fact && (scope.is_empty() || within(fact.scope(), scope)) && lens.reads(fact)
    };
    let confirms_here = |&&at: &&Ref| {
        log.confirmed_by(at).is_some_and(|rows| rows.iter().filter_map(|row| log.record(row)).any(is_durable_here))
    };
    let syncs = lens.space.lookup(Lookup::TableConfirmations).iter().rev().take(RECENT);
    let last = syncs.take_while(|&at| Some(at) > last).find(confirms_here).or(last);
    last.and_then(|&at| Some((log.time(at)?, at))).unwrap_or((DAWN, Ref::NONE))
}

fn warn(scope: &str, mut work: Work, since: Instant) -> Option<Warning> {
    let sessions = work.closes.iter().chain(work.timeouts.values()).filter(|&&instant| instant > since).count();
    work.tasks.retain(|task| task.at > since.1);
    work.tasks.reverse();
    let parts = [(sessions, "session", "ended"), (work.tasks.len(), "task", "finished")];
    let parts: Vec<String> = parts
        .into_iter()
        .filter(|part| part.0 > 0)
        .map(|(number, noun, verb)| format!("{} {verb}", count(number, noun)))
        .collect();
    let message = format!(
        "{} in {} since a fact was last written there. Its facts may be behind.",
        parts.join(" and "),
        if scope.is_empty() { "this space".to_owned() } else { quote(scope) }
    );
    (!parts.is_empty()).then(|| warning(WarningCode::UnwrittenWork, latest(&work.tasks).iter().copied(), message))
}
