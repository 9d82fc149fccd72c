//! Records, values and changes in the form in which answers carry them.

use std::collections::BTreeSet;

use stillso_space::log::{Act, Event, Ref};
use stillso_space::space::StoredRecord;
use stillso_types::api::{
    Availability, Candidate, Change, ChangeType, Json, Origin, Record, Standing, Status, Values, WhileChallenged,
};
use stillso_types::sorting::Collecting;
use stillso_types::time::{DAWN, Held, Millis, Timestamp, age_days};

use crate::claims::Times;
use crate::judge::Judge;
use crate::judge::Side;
use crate::judge::Verdict;
use crate::lens::Lens;
use crate::policy::PolicyInForce;
use crate::wording::LISTED_IDS;
use crate::wording::latest;

/// A record as it was given. Its links hold only the ids that the handle may learn of.
pub(crate) fn show(lens: &Lens, record: StoredRecord) -> Record {
    let (terms, details, links, key) = (record.terms(), record.details().clone(), record.links(), record.key());
    let ids = |list: &[Ref]| Some(lens.ids(list.iter().copied())).filter(|ids| !ids.is_empty());
    let flag = |set: bool| set.then_some(true);
    Record {
        id: record.id().to_owned(),
        kind: record.kind(),
        text: record.text().into_owned(),
        scope: record.scope().to_owned(),
        writer: record.writer().to_owned(),
        origin: record.body.origin,
        recorded_at: Timestamp(record.recorded_at()),
        stated_at: Timestamp(record.stated_at()),
        subject: key.map(|key| key.subject.to_string()),
        attribute: key.map(|key| key.attribute.to_string()),
        value: key.map(|key| key.value.clone()),
        source: record.source().map(Into::into),
        source_version: details.source_version,
        confidence: details.confidence,
        valid_from: terms.valid_from.map(|time| Timestamp(time.start)),
        valid_from_precision: terms.valid_from.and_then(|time| time.precision),
        valid_to: terms.valid_to.map(|time| Timestamp(time.start)),
        valid_to_precision: terms.valid_to.and_then(|time| time.precision),
        held_at: if let Some(Held::At(time)) = terms.held_at { Some(Timestamp(time.start)) } else { None },
        undated: flag(record.kind().is_claim() && Times::given(record).has_no_start),
        temporary: flag(terms.temporary),
        fresh_for: terms.fresh_for,
        many: flag(terms.many),
        replaces: ids(&links.replaces),
        based_on: ids(&links.based_on),
        supported_by: ids(&links.supported_by),
        exceptions: ids(&exceptions(lens, record)),
        corrects: links.corrects.and_then(|at| lens.id(at)).filter(|&id| id != record.id()).map(Into::into),
        when: terms.when.clone(),
        session: record.session().map(Into::into),
        quote: details.quote,
        derived_by: details.derived_by,
        thread: record.body.thread.as_deref().map(Into::into),
        protected: details.protected,
        sensitive: flag(record.is_sensitive()),
        keep_for: details.keep_for,
        metadata: details.metadata,
        prediction: details.prediction,
        alternatives: details.alternatives,
        result: details.result,
        outcome: details.outcome,
        check_first: details.check_first,
        state: details.state,
        not_before: details.not_before.map(Timestamp),
        space: None,
        calls: details.calls.and_then(|calls| serde_json::to_value(calls).ok()).map(Json),
    }
}

/// The exceptions that a record was written with, and those that were added.
pub(crate) fn exceptions(lens: &Lens, record: StoredRecord) -> Vec<Ref> {
    let added = record
        .events(lens.known)
        .filter_map(|logged| if let Event::Exception(other) = logged.event { Some(*other) } else { None });
    record.links().exceptions.iter().copied().chain(added).collect()
}

/// `None` for a record that has no key.
pub(crate) fn candidate(side: &Side, standing: bool, now: Millis) -> Option<Candidate> {
    let value = side.latest()?.record.key()?.value.clone();
    let all = || side.claims.iter().chain(&side.noted);
    // Neither an echo nor an unapproved inference is a source of its own.
    let noted = side
        .noted
        .iter()
        .filter(|claim| claim.record.body.origin != Origin::Inferred && claim.record.links().echoes.is_none());
    let observed = side.claims.iter().chain(noted).map(|claim| claim.record);
    let sources: BTreeSet<&str> = observed.map(|record| record.source().unwrap_or(record.writer())).collect_set();
    Some(Candidate {
        value,
        ids: latest(&side.claims).iter().map(|claim| claim.record.id().to_owned()).collect(),
        support: sources.len() as u32,
        sources: sources.into_iter().take(LISTED_IDS).map(Into::into).collect(),
        last_confirmed_at: side.last_known.map(Timestamp),
        age_days: side.last_known.map(|last| age_days(last, now)),
        observations: all().map(|claim| 1 + claim.echoes.len() as u32).sum(),
        standing,
        vouched: side.claims.iter().any(|claim| claim.is_vouched()),
    })
}

pub(super) fn candidates(verdict: &Verdict, now: Millis, most: usize) -> Vec<Candidate> {
    let sides =
        verdict.sides.iter().map(|side| (side, true)).chain(verdict.challengers.iter().map(|side| (side, false)));
    sides.filter_map(|(side, standing)| candidate(side, standing, now)).take(most).collect()
}

/// The value that is safe to act on.
pub(super) fn safe_value<'a>(judge: &Judge<'a>, verdict: &Verdict<'a>) -> Option<Values> {
    let is_safe = |side: &&Side<'a>| match side.status {
        Status::Current => true,
        Status::Challenged => {
            !side.stale
                && side
                    .latest()
                    .is_some_and(|claim| judge.policy(claim.layer.scope).while_challenged == WhileChallenged::Warn)
        }
        _ => false,
    };
    values(verdict.sides.iter().filter(is_safe))
}

pub(super) fn values<'s, 'a: 's>(sides: impl Iterator<Item = &'s Side<'a>>) -> Option<Values> {
    let sides: Vec<&Side> = sides.collect();
    let mut values = sides.iter().filter_map(|side| Some(side.latest()?.record.key()?.value.clone()));
    match sides.first()?.is_many() {
        true => Some(Values::Many(values.collect())),
        false => values.next().map(Values::One),
    }
}

/// A record's writing and what was done to it since, oldest first.
pub(crate) fn changes(lens: &Lens, record: StoredRecord) -> Vec<Change> {
    let log = lens.log();
    let change = |entry: Ref, r#type: ChangeType, at: Option<Millis>| {
        let is_note = |&&note: &&Ref| matches!(log.entry(note).map(|entry| &entry.act), Some(Act::Note { .. }));
        Change {
            r#type,
            id: record.id().to_owned(),
            value: record.key().map(|key| key.value.clone()),
            actor: log.actor(entry).to_owned(),
            recorded_at: Timestamp(log.time(entry).unwrap_or_default()),
            at: at.map(Timestamp),
            reason: log.referrers(entry).iter().take(1).find(is_note).and_then(|&note| log.text(note)).map(Into::into),
            policy_version: PolicyInForce::version(lens.space, entry.position()),
            position: entry.position(),
        }
    };
    let written = match (record.links().corrects, record.head.standing) {
        (Some(_), _) => ChangeType::Corrected,
        (_, Standing::Proposed) => ChangeType::Proposed,
        _ => ChangeType::Stated,
    };
    let start = Some(Times::given(record).start.time).filter(|&start| start > DAWN);
    let later = log.events_with_syncs(record.at, lens.known, usize::MAX).filter_map(|logged| {
        let (r#type, at) = match *logged.event {
            Event::Confirm { at } => (ChangeType::Confirmed, at.or(Some(logged.time))),
            Event::End { at, .. } => (ChangeType::Ended, Some(at.map_or(logged.time, |time| time.start))),
            Event::Retract => (ChangeType::Retracted, None),
            Event::Replace { .. } => (ChangeType::Resolved, None),
            Event::Grant(_) => (ChangeType::Approved, None),
            Event::Revoke => (ChangeType::Revoked, None),
            Event::Reject => (ChangeType::Rejected, None),
            Event::Availability(Availability::Available) => (ChangeType::Restored, None),
            Event::Availability(Availability::Archived) => (ChangeType::Archived, None),
            Event::Availability(Availability::Suppressed) => (ChangeType::Suppressed, None),
            Event::Exception(_) => (ChangeType::ExceptionAdded, None),
            Event::Doubt(_) => (ChangeType::Doubted, None),
            Event::Settle { .. } => return None,
        };
        Some(change(logged.at, r#type, at))
    });
    [change(record.at, written, start)].into_iter().chain(later).collect()
}
