//! `inspect`: everything that is known about one record.

use std::collections::BTreeSet;

use stillso_space::log::Ref;
use stillso_space::space::StoredRecord;
use stillso_types::api::{Inspect, Inspection, Kind, OPERATIONS, Reason, Receipt, Standing, Status, Use};
use stillso_types::error::Result;
use stillso_types::time::{Timestamp, WRITABLE};

use super::show::{changes, show};
use crate::authority::allows;
use crate::citations::describe;
use crate::judge::{Assessment, Judge};
use crate::lens::Lens;
use crate::plain::{Comparer, explain_change};
use crate::reasons::explain;
use crate::wording::latest;
use crate::wording::quoted;

pub(crate) fn inspect(lens: Lens, request: &Inspect, receipts: &[Receipt]) -> Result<Inspection> {
    let record = lens.find("id", &request.id)?;
    let judge = Judge::new(lens);
    let comparer = Comparer::new(&judge.beside(record), None);
    let (lens, found) = (&judge.lens, comparer.with_changes(judge.assess_alone(record)));
    let grant = found.acceptance.grant.filter(|grant| grant.terms.expires_at.is_none_or(|end| end > lens.now));
    let opponents: Vec<Ref> = found
        .opponents()
        .iter()
        .filter(|_| found.status != Status::Unknown)
        .flat_map(|side| &side.claims)
        .map(|claim| claim.at())
        .collect();
    let admitted = |receipt: &&Receipt| receipt.directives.iter().chain(&receipt.evidence).any(|id| id == record.id());
    let instant = |time| WRITABLE.contains(&time).then_some(Timestamp(time));
    Ok(Inspection {
        record: show(lens, record),
        message: message(lens, &found, explain_change(&comparer, &found)),
        status: found.status,
        reasons: found.reasons.clone(),
        standing: found.acceptance.standing,
        availability: lens.availability(record),
        owners: judge.policy(record.scope()).owner_names(),
        last_confirmed_at: found.last_known.map(Timestamp),
        age_days: found.age_days(lens.now),
        stale_at: found.side().and_then(|side| side.stale_at()).and_then(instant),
        expires_at: record.expires_at().and_then(instant),
        evidence: record.sources().filter_map(|at| lens.shown(at)).map(|source| show(lens, source)).collect(),
        conflicts: lens.ids(latest(&opponents).iter().copied()),
        superseded_by: found.successor.and_then(|at| lens.id(at)).map(Into::into),
        changed_by: lens.ids(found.changed_by.iter().copied()),
        citation: lens.citation(record),
        under_review: found.under_review(),
        approved_by: grant.map(|grant| lens.log().actor(grant.at).to_owned()),
        approved_when: grant.and_then(|grant| grant.when.cloned()),
        approved_until: grant.and_then(|grant| grant.terms.expires_at).map(Timestamp),
        changes: changes(lens, record),
        used_in: receipts
            .iter()
            .filter(admitted)
            .map(|receipt| Use { receipt: receipt.id.clone(), at: Timestamp(receipt.at) })
            .collect(),
        allowed: allowed(&judge, &found),
        dependents: dependents(lens, record),
        position: lens.known,
    })
}

fn dependents(lens: &Lens, record: StoredRecord) -> Vec<String> {
    let (mut open, mut found) = (vec![record], BTreeSet::new());
    while let Some(next) = open.pop() {
        open.extend(next.dependents().filter(|other| lens.reads(*other) && found.insert(other.at)));
    }
    found
        .into_iter()
        .filter_map(|at| lens.shown(at))
        .filter(|other| !other.is_past_state(lens.known))
        .map(|other| other.id().to_owned())
        .collect()
}

/// The operations that make sense for a record as it stands, and that the handle holds the permit for.
fn allowed<'a>(judge: &Judge<'a>, found: &Assessment<'a>) -> Vec<String> {
    let (lens, record, acceptance) = (&judge.lens, found.record, found.acceptance);
    let (kind, kept) = (record.kind(), acceptance.excluded.is_none());
    let is_memory = !matches!(kind, Kind::Draft | Kind::Task);
    let awaits =
        acceptance.standing != Standing::Vouched && (kind.is_claim() || matches!(kind, Kind::Lesson | Kind::Draft));
    let fits = |op: &str| match op {
        "confirm" | "end" => kept && is_memory && !found.reasons.contains(&Reason::Ended),
        "correct" | "add_exception" => kept && is_memory,
        "retract" => kept,
        "resolve" => found.status == Status::Conflicted,
        "approve" => kept && (awaits || found.under_review() || (kind == Kind::Decision && acceptance.grant.is_none())),
        "reject" => kept && (awaits || (found.under_review() && !matches!(kind, Kind::Decision | Kind::Outcome))),
        "revoke" => acceptance.grant.is_some() && kind != Kind::Draft,
        "set_availability" | "erase" => true,
        "set_task" => kind == Kind::Task,
        "record_outcome" | "reflect" => kept && kind == Kind::Decision,
        _ => false,
    };
    let policy = judge.policy(record.scope());
    let permitted = OPERATIONS.iter().filter(|row| {
        fits(row.name) && lens.handle.covers(record.scope()) && allows(lens, row.permit, &policy, Some(record))
    });
    permitted.map(|row| row.name.to_owned()).collect()
}

fn message(lens: &Lens, found: &Assessment, change: Option<String>) -> String {
    let record = found.record;
    let source = record.source().map(|source| format!(", from {}", quoted(source))).unwrap_or_default();
    let written = format!(
        "This {} was {} by {} on {}{source}.",
        record.kind(),
        record.body.origin,
        record.writer(),
        Timestamp(record.stated_at()).day()
    );
    let trust = match (found.acceptance.grant, found.acceptance.standing) {
        (Some(grant), _) => {
            Some(format!("{} approved it on {}.", lens.log().actor(grant.at), Timestamp(grant.time).day()))
        }
        (None, Standing::Reported) if record.kind().is_claim() => {
            Some("It is an agent's unreviewed report.".to_owned())
        }
        _ => None,
    };
    let state = if found.reasons.is_empty() { format!("It is {}.", found.status) } else { explain(&found.reasons) };
    let citation = lens.citation(record).map(|citation| format!("{}.", describe("Its source", &citation)));
    let protection =
        record.details().protected.as_deref().map(|reason| format!("It is protected: {}.", quoted(reason)));
    let kept = record.expires_at().map_or_else(
        || "It is kept until it is erased.".to_owned(),
        |end| format!("It is kept until {}.", Timestamp(end).minute()),
    );
    [Some(written), trust, Some(state), citation, change, protection, Some(kept)]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
}
