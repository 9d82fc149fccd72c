//! The difference that a write made: each rule that it touched, as a timeline before and a timeline after.
//!
//! Nothing here knows what any call means. It reads the entries that were staged, so it cannot disagree with them.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use stillso_space::log::{Act, Event, Ref};
use stillso_space::space::{Key, StoredRecord};
use stillso_types::api::{Availability, Diff, DiffLine, DiffPeriod, Kind, Position, Scalar, Status};
use stillso_types::conditions::canonical;
use stillso_types::sorting::Collecting;
use stillso_types::time::{DAWN, DAY, Millis, NEVER, Timestamp};

use super::diff::{about, joined};
use super::rule::{self, gist, says_the_same, timeline};
use crate::judge::Judge;
use crate::lens::Lens;
use crate::wording::{self, LISTED_IDS, capitalised, count, quoted};

/// One call that was made.
pub(super) struct Made {
    pub op: &'static str,
    /// The length of the log before it, and after it.
    pub from: Position,
    pub to: Position,
    /// Its words for whatever no timeline shows.
    pub described: Vec<DiffLine>,
}

/// The operations whose whole effect on a claim shows in its rule's timeline.
const REWRITING: [&str; 9] =
    ["remember", "remember_many", "end", "correct", "retract", "resolve", "revoke", "approve", "sync"];

/// The same reader, with only the entries up to `known`.
fn as_of<'a>(judge: &Judge<'a>, known: Position) -> Judge<'a> {
    let mut lens = judge.lens.clone();
    lens.known = known;
    Judge::new(lens)
}

/// The readable records that a call wrote or acted on, each with whether it may have changed what the record says.
fn touched<'a>(lens: &Lens<'a>, call: &Made) -> Vec<(StoredRecord<'a>, bool)> {
    let mut found = Vec::new();
    for at in Ref::between(call.from, call.to) {
        match lens.log().entry(at).map(|entry| &entry.act) {
            Some(Act::Assert(_)) => {
                let links = lens.log().links(at);
                let all = [at].into_iter().chain(links.corrects).chain(links.replaces.iter().copied());
                found.extend(all.map(|at| (at, true)));
            }
            Some(Act::ConfirmAll { records, .. }) => found.extend(records.iter().map(|at| (at, false))),
            Some(Act::Event { record, event }) => {
                found.push((*record, !matches!(**event, Event::Confirm { .. } | Event::Settle { .. })));
                if matches!(**event, Event::Grant(_) | Event::Revoke | Event::Retract) {
                    found.extend(lens.log().links(*record).replaces.iter().map(|&old| (old, true)));
                }
            }
            _ => {}
        }
    }
    found.into_iter().filter_map(|(at, rewrites)| Some((lens.shown(at)?, rewrites))).collect()
}

/// Tells one rule from another.
#[derive(PartialEq, Eq, Hash)]
enum RuleName<'a> {
    Keyed(&'a str, Key, String, Option<&'a str>),
    FirstRecord(Ref),
}

fn rule_name<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> RuleName<'a> {
    match Key::of(record) {
        Some(key) => {
            let key = judge.canonical(&[record.scope()], key);
            RuleName::Keyed(record.scope(), key, canonical(record.when()), record.session())
        }
        None => {
            RuleName::FirstRecord(rule::succession(&judge.lens, record).first().map_or(record.at, |first| first.at))
        }
    }
}

/// One record of each rule that the calls touched.
fn rules<'a>(judge: &Judge<'a>, calls: &[Made]) -> Vec<StoredRecord<'a>> {
    let mut seen = FxHashSet::default();
    let all = calls.iter().flat_map(|call| touched(&judge.lens, call)).map(|(record, _)| record);
    all.filter(|&record| seen.insert(rule_name(judge, record))).collect()
}

/// What the calls changed, rule by rule.
pub(super) fn difference(judge: &Judge, calls: &[Made]) -> Diff {
    let Some(start) = calls.first().map(|call| call.from) else { return joined(Vec::new()) };
    let (mut lines, mut seen) = (Vec::new(), FxHashSet::default());
    for call in calls {
        let records: Vec<StoredRecord> = touched(&judge.lens, call)
            .into_iter()
            .filter(|&(_, rewrites)| rewrites)
            .map(|(record, _)| record)
            .collect();
        let is_shown = REWRITING.contains(&call.op)
            && !records.is_empty()
            && records.iter().all(|record| record.kind().is_claim());
        let unseen = records.into_iter().filter(|&record| is_shown && seen.insert(rule_name(judge, record)));
        match unseen.map(|record| line(judge, start, call.op, record)).collect::<Option<Vec<_>>>() {
            Some(found) if is_shown => {
                lines.extend(found);
                // A table's unchanged rows are counted in a line that is about no one rule.
                lines.extend(call.described.iter().filter(|line| line.op == "sync" && line.subject.is_none()).cloned());
            }
            _ => lines.extend(call.described.iter().cloned()),
        }
    }
    joined(lines)
}

/// The last entry up to `known` that bears on what the calls did. Whoever has seen it has seen this difference.
pub(super) fn version(judge: &Judge, calls: &[Made], known: Position) -> Position {
    let (earlier, log) = (as_of(judge, known), judge.lens.log());
    let changes = rules(judge, calls).into_iter().map(|record| rule::last_change(&earlier, record));
    let entries = calls.iter().flat_map(|call| Ref::between(call.from, call.to)).filter_map(|at| log.entry(at));
    let erased = entries.flat_map(|entry| entry.act.erases()).copied();
    changes
        .chain(erased.filter(|&at| at <= known && judge.lens.id(at).is_some()).map(Ref::position))
        .max()
        .unwrap_or_default()
}

/// Whether a rule that the calls rewrote has come to say something else since `seen`. Additions to a list of values do
/// not get in one another's way.
pub(super) fn was_overtaken(judge: &Judge, calls: &[Made], seen: Position) -> bool {
    let Some(start) = calls.first().map(|call| call.from) else { return false };
    rules(judge, calls).into_iter().filter(|record| !record.terms().many).any(|record| {
        let beside = judge.beside(record);
        let [then, since] = [seen, start].map(|known| timeline(&as_of(&beside, known), record).unwrap_or_default());
        !differing(&then, &since).is_empty()
    })
}

/// A stretch of time in which two timelines differ.
struct Stretch<'t> {
    from: Millis,
    until: Millis,
    before: &'t DiffPeriod,
    after: &'t DiffPeriod,
}

fn period_at(timeline: &[DiffPeriod], time: Millis) -> Option<&DiffPeriod> {
    timeline.get(timeline.partition_point(|period| period.valid_to.is_some_and(|end| end.0 <= time)))
}

fn differing<'t>(before: &'t [DiffPeriod], after: &'t [DiffPeriod]) -> Vec<Stretch<'t>> {
    let starts: BTreeSet<Millis> =
        before.iter().chain(after).map(|period| period.valid_from.map_or(DAWN, |start| start.0)).collect_set();
    let ends = starts.iter().skip(1).copied().chain([NEVER]);
    let stretches = starts.iter().zip(ends).filter_map(|(&from, until)| {
        Some(Stretch { from, until, before: period_at(before, from)?, after: period_at(after, from)? })
    });
    stretches.filter(|stretch| !says_the_same(stretch.before, stretch.after)).collect()
}

/// The line for the rule that a record is part of. `None` if the rule is too large for timelines.
fn line<'a>(judge: &Judge<'a>, start: Position, op: &str, record: StoredRecord<'a>) -> Option<DiffLine> {
    let (judge, now) = (judge.beside(record), judge.lens.now);
    let earlier = as_of(&judge, start);
    let (mut before, mut after) = (timeline(&earlier, record)?, timeline(&judge, record)?);
    let mut stretches = differing(&before, &after);
    // What changes from today on is the news. The past is told only if nothing else changes.
    if stretches.iter().any(|stretch| stretch.until > now) {
        stretches.retain(|stretch| stretch.until > now);
    }
    let time = stretches.first().map_or(now, |first| now.clamp(first.from, first.until - 1));
    let (was, is) = (period_at(&before, time)?, period_at(&after, time)?);
    let only_in = |one: &DiffPeriod, other: &DiffPeriod| {
        let single = one.values.first().filter(|_| !record.terms().many);
        one.values.iter().find(|value| !other.values.contains(value)).or(single).cloned()
    };
    let (old_value, new_value) = (only_in(was, is), only_in(is, was));
    let old = old_value.as_ref().and_then(|value| giving(&earlier, record, value, time));
    let new = new_value.as_ref().and_then(|value| giving(&judge, record, value, time));
    let notes = new.map(|new| notes(&judge, old, new)).unwrap_or_default();

    let mut sentences: Vec<String> = stretches.iter().take(SPELT_OUT).map(|each| sentence(record, each, now)).collect();
    if stretches.len() > SPELT_OUT {
        sentences.push(format!("It changes in {} too.", count(stretches.len() - SPELT_OUT, "later period")));
    }
    if stretches.is_empty() {
        sentences.push(unchanged(record, is));
    }
    sentences.extend(notes.iter().cloned());

    let shared = before.iter().zip(&after).take_while(|(one, other)| one == other).count();
    let dropped = shared.saturating_sub(LISTED_IDS);
    let named = if op == "approve" { Some(record) } else { old.or(Some(record).filter(|record| record.at <= start)) };
    Some(DiffLine {
        id: named.map(|record| record.id().to_owned()),
        before: old_value,
        after: new_value.filter(|_| is.status == Status::Current),
        timeline_before: before.split_off(dropped),
        timeline_after: after.split_off(dropped),
        notes,
        ..about(op, record, sentences.join(" "))
    })
}

/// The latest record of a rule that gives this value at this time.
fn giving<'a>(judge: &Judge<'a>, record: StoredRecord<'a>, value: &Scalar, time: Millis) -> Option<StoredRecord<'a>> {
    let covering =
        rule::claims(judge, record).into_iter().filter(|claim| (claim.start()..claim.until()).contains(&time));
    covering.map(|claim| claim.record).rfind(|&other| gist(other) == *value)
}

/// A line's sentence spells out this many stretches, and this many values in each.
const SPELT_OUT: usize = 4;

fn listed<'v>(values: impl IntoIterator<Item = &'v Scalar>, joint: &str) -> String {
    let mut all: Vec<String> = values.into_iter().map(wording::value).collect();
    if all.len() > SPELT_OUT + 1 {
        let rest = all.split_off(SPELT_OUT);
        all.push(count(rest.len(), "other"));
    }
    all.join(joint)
}

fn unchanged(record: StoredRecord, period: &DiffPeriod) -> String {
    let (values, place) = (listed(&period.values, " and "), wording::conditions(record.when()));
    match (record.key().map(|key| wording::key(&key.subject, &key.attribute)), period.status) {
        (Some(key), Status::Current) => format!("{} stays {values}{place}.", capitalised(&key)),
        (Some(key), _) => format!("Nothing changes in {key}{place}."),
        (None, _) => format!("Nothing changes for {}.", wording::claim(record)),
    }
}

fn sentence(record: StoredRecord, stretch: &Stretch, now: Millis) -> String {
    let Stretch { from, until, before, after } = *stretch;
    let key = record.key().map(|key| wording::key(&key.subject, &key.attribute));
    let joint = if before.status == Status::Conflicted { " or " } else { " and " };
    let gone = listed(before.values.iter().filter(|value| !after.values.contains(value)), joint);
    let added = listed(after.values.iter().filter(|value| !before.values.contains(value)), " and ");
    let words = match (key, gone.is_empty(), added.is_empty()) {
        (Some(key), ..) if after.status == Status::Conflicted => {
            format!("Leave {key} in dispute, between {}", listed(&after.values, " and "))
        }
        (Some(key), _, true) if before.status == Status::Conflicted && !after.values.is_empty() => {
            format!("Settle {key} as {}", listed(&after.values, " and "))
        }
        (Some(key), false, false) => format!("Change {key} from {gone} to {added}"),
        (Some(key), true, false) if before.values.is_empty() => format!("Set {key} to {added}"),
        (Some(key), true, false) => format!("Add {added} to {key}"),
        (Some(key), false, true) if after.status == Status::Unknown => format!("Withdraw {gone} as {key}"),
        (Some(key), false, true) => format!("End {gone} as {key}"),
        (Some(key), true, true) => format!("Leave {key} with no value"),
        (None, false, false) => format!("Replace {gone} with {added}"),
        (None, true, false) => format!("Add {added}"),
        (None, false, true) => format!("End {gone}"),
        (None, true, true) => format!("Leave {} out of use", wording::claim(record)),
    };
    // The moment at which something happened to be said is no date that anyone chose.
    let is_chosen = from > now || (from > DAWN && from % DAY == 0 && now - from >= DAY);
    let starting = if is_chosen { format!(", starting {}", Timestamp(from).minute()) } else { String::new() };
    let ending = if until < NEVER { format!(", until {}", Timestamp(until).minute()) } else { String::new() };
    format!("{words}{}{starting}{ending}.", wording::conditions(record.when()))
}

/// What else differs between the record that stood and the one that stands, so that nothing is approved unseen.
fn notes<'a>(judge: &Judge<'a>, old: Option<StoredRecord<'a>>, new: StoredRecord<'a>) -> Vec<String> {
    let mut notes = Vec::new();
    let own_words = |record: StoredRecord<'a>| record.body.text.as_deref().filter(|_| record.key().is_some());
    match (old.and_then(own_words), own_words(new)) {
        (was, Some(words)) if was != Some(words) || old.map(gist) != Some(gist(new)) => {
            notes.push(format!("In words: {}.", quoted(words)));
        }
        (Some(words), None) => notes.push(format!("The words {} go.", quoted(words))),
        _ => {}
    }
    if old.map_or(Kind::Fact, StoredRecord::kind) != new.kind() {
        notes.push(match new.kind() {
            Kind::Constraint => "It is a firm rule, which nothing overrides.".to_owned(),
            kind => format!("It is a standing {kind}."),
        });
    }
    let days = |period: Millis| count(usize::try_from(period / DAY).unwrap_or_default().max(1), "day");
    if old.is_some_and(|old| old.key().is_some() && judge.fresh_for(old) != judge.fresh_for(new)) {
        notes.push(match judge.fresh_for(new) {
            NEVER.. => "It will never be due for a check.".to_owned(),
            period => format!("It is due for a check every {}.", days(period)),
        });
    }
    if old.is_some_and(StoredRecord::is_sensitive) != new.is_sensitive() {
        notes.push(if new.is_sensitive() { "It is sensitive." } else { "It is no longer sensitive." }.to_owned());
    }
    if let Some(end) = new.expires_at() {
        notes.push(format!("It is kept until {}.", Timestamp(end).day()));
    }
    if judge.lens.availability(new) != Availability::Available {
        notes.push("It is put away, so the agent is not given it.".to_owned());
    }
    if judge.assess_alone(new).stale {
        notes.push("It still needs checking.".to_owned());
    }
    notes
}
