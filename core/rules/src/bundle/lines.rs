//! One line for each item: what it is and its status, its quoted text, and where it comes from.

use stillso_space::space::StoredRecord;
use stillso_types::api::{Conditions, Kind, NamedValues, Reason, Standing, Status};
use stillso_types::names::DEFAULT_SCOPE;
use stillso_types::time::{Millis, NEVER, Timestamp};

use super::lean;
use super::reader::Reader;
use crate::judge::Assessment;
use crate::quoting::{name, quote};
use crate::reading::exceptions;
use crate::sharing::OWN;
use crate::warnings::{shown_id, shown_source};
use crate::wording::excerpt;

/// A line tells of this many changes, and this many exceptions, at most.
const CHANGES: usize = 3;
/// This many of the records drawn from it are looked at.
const DRAWN: usize = 64;

/// The actor who declared or approved a directive.
pub(super) fn authoriser<'a>(found: &Assessment<'a>) -> &'a str {
    found.acceptance.grant.map_or(found.record.writer(), |grant| found.record.log.actor(grant.at))
}

pub(super) fn directive(reader: &Reader, found: &Assessment) -> String {
    let lens = &reader.present.lens;
    let notes = super::notes::notes(lens, found.record).chain(shared_by(reader));
    if reader.lean {
        return lean::line(found, &found.record.text(), conditions(found).chain(notes).collect());
    }
    let approval = found.acceptance.grant.map(|_| format!("approved by {}", name(authoriser(found))));
    let status = if found.stale { "stale, but still in force" } else { found.status.word() };
    line(found, None, status, lens.now, approval.into_iter().chain(notes).collect())
}

/// The note on a line that is from a shared space.
fn shared_by(reader: &Reader) -> Option<String> {
    reader.among.as_ref().filter(|among| among.place != OWN).map(|among| format!("shared by {}", name(among.name)))
}

/// A line of the profile is always lean, since the usual form counts days.
pub(super) fn profile(found: &Assessment, passage: Option<&str>) -> String {
    let whole = found.record.text();
    let text = passage.map_or_else(|| whole.to_string(), |passage| lean::marked(passage, &whole));
    lean::line(found, &text, conditions(found).collect())
}

/// `relations` are its notes on other items, and `passage` stands in for a text that is too long.
pub(super) fn evidence<'a>(
    reader: &Reader<'a>,
    found: &Assessment<'a>,
    relations: &[String],
    passage: Option<&str>,
) -> String {
    let (record, details) = (found.record, found.record.details());
    let status = match found.status {
        _ if found.reasons == [Reason::NotYetValid] => "upcoming",
        Status::Stale => "stale (last known; verify before use)",
        Status::Challenged if found.stale => "challenged and stale (last known; verify before use)",
        Status::Unknown => "unknown (may or may not hold)",
        status => details.state.map_or(status.word(), |state| state.word()),
    };
    let is_report = record.kind().is_claim() && found.acceptance.standing == Standing::Reported;
    let listed = |label: &str, values: &NamedValues| {
        let each: Vec<String> =
            values.iter().map(|(key, value)| format!("{}={}", name(key), name(&value.to_string()))).collect();
        format!("{label} {}", each.join(" "))
    };
    let notes = [
        shared_by(reader),
        details.prediction.as_ref().map(|values| listed("predicted", values)),
        details.result.as_ref().map(|values| listed("measured", values)),
        details.outcome.map(|outcome| outcome.word().to_owned()),
        details.not_before.map(|time| format!("not before {}", Timestamp(time).minute())),
        details.check_first.as_ref().map(|checks| {
            format!("check first: {}", checks.iter().map(|check| quote(check)).collect::<Vec<_>>().join(" "))
        }),
        found.under_review().then(|| "under review, as what it rests on has changed".to_owned()),
        (reader.scopes.is_none_or(|scopes| *scopes != [record.scope()]) && record.scope() != DEFAULT_SCOPE)
            .then(|| format!("in {}", name(record.scope()))),
    ];
    // A lean line leaves out the sentences that facts were drawn from.
    let changes = if reader.lean && passage.is_some() { Vec::new() } else { changes_since(reader, record) };
    let notes = notes.into_iter().flatten().chain(exceptions_to(reader, record)).chain(changes);
    let notes = notes.chain(relations.iter().cloned()).chain(super::notes::notes(&reader.judge.lens, record));
    if reader.lean {
        let is_own = lean::is_agents_note(found) && record.writer() == reader.judge.lens.handle.actor;
        let notes = is_own.then(|| "your own".to_owned()).into_iter().chain(notes);
        let text = passage.map_or_else(|| record.text(), |passage| lean::marked(passage, &record.text()).into());
        return lean::line(found, &text, conditions(found).chain(notes).collect());
    }
    let provenance = [
        passage.map(|_| "an excerpt".to_owned()),
        is_report.then(|| "an agent's unreviewed report".to_owned()),
        found.acceptance.grant.map(|_| format!("approved by {}", name(authoriser(found)))),
    ];
    line(found, passage, status, reader.judge.lens.known_time, provenance.into_iter().flatten().chain(notes).collect())
}

fn line(found: &Assessment, passage: Option<&str>, status: &str, now: Millis, notes: Vec<String>) -> String {
    let (record, terms) = (found.record, found.record.terms());
    let text = passage.map_or_else(|| record.text(), Into::into);
    let is_upcoming = found.reasons == [Reason::NotYetValid];
    let unsaid = record.key().filter(|key| !text.contains(&key.value.to_string()));
    let key = unsaid
        .map(|key| format!(" {}", quote(&format!("{} {}: {}", key.subject, key.attribute, key.value))))
        .unwrap_or_default();
    let until = found
        .case
        .as_ref()
        .map(|(_, claim)| claim.until())
        .filter(|&until| until < NEVER && (is_upcoming || found.status != Status::Unknown));
    let about = [
        Some(match found.age_days(now) {
            _ if is_upcoming => format!("said on {}", Timestamp(record.stated_at()).day()),
            Some(days) => format!("{}, {days}d old", Timestamp(found.last_known.unwrap_or(now)).day()),
            None => "undated".to_owned(),
        }),
        terms
            .valid_from
            .filter(|from| is_upcoming || Some(from.start) != found.last_known || from.precision.is_some())
            .map(|from| format!("{} {}", if is_upcoming { "starts" } else { "since" }, from.brief())),
        until.map(|until| {
            format!(
                "until {}",
                terms
                    .valid_to
                    .filter(|end| end.end() == until)
                    .map_or_else(|| Timestamp(until).day(), |end| end.brief())
            )
        }),
        shown_source(record).map(|source| format!("from {}", name(source))),
        Some(format!("{} by {}", record.body.origin, name(record.writer()))),
    ];
    let about: Vec<String> = about.into_iter().flatten().chain(conditions(found)).chain(notes).collect();
    format!("- [{}] {}, {status}: {}{key} ({})", name(shown_id(record)), record.kind(), quote(&text), about.join(", "))
}

fn conditions<'a>(found: &Assessment<'a>) -> impl Iterator<Item = String> + use<'a> {
    [found.record.when(), found.acceptance.grant.and_then(|grant| grant.when)].into_iter().flatten().map(condition)
}

fn condition(when: &Conditions) -> String {
    let each = when.iter().map(|(key, values)| {
        let values: Vec<String> = values.as_slice().iter().map(|value| name(&value.to_string())).collect();
        format!("{} is {}", name(key), values.join(" or "))
    });
    format!("only when {}", each.collect::<Vec<_>>().join(" and "))
}

/// A pattern never comes without the latest of the cases that go against it.
fn exceptions_to<'a>(reader: &Reader<'a>, record: StoredRecord<'a>) -> Vec<String> {
    let usable = exceptions(&reader.judge.lens, record).into_iter().rev().filter_map(|at| reader.usable(at));
    let note =
        |found: Assessment| format!("except [{}] {}", name(found.record.id()), quote(&excerpt(&found.record.text())));
    usable.take(CHANGES).map(note).collect()
}

/// What has become of the claims that were drawn from an episode, or from a summary's episodes.
fn changes_since<'a>(reader: &Reader<'a>, record: StoredRecord<'a>) -> Vec<String> {
    let lens = &reader.judge.lens;
    let episodes = match record.kind() {
        Kind::Episode if record.is_referred_to() => vec![record],
        Kind::Summary => record.links().based_on.iter().filter_map(|&at| lens.shown(at)).collect(),
        _ => return Vec::new(),
    };
    let drawn = episodes.into_iter().flat_map(|episode| episode.linked_from(|links| &links.based_on));
    let claims = drawn
        .filter(|&claim| claim.kind().is_claim() && lens.shown(claim.at).is_some() && reader.reaches(claim))
        .take(DRAWN);
    let mut notes: Vec<String> = Vec::new();
    for found in claims.map(|claim| reader.assess(claim)) {
        let is_change = |reason: &Reason| matches!(reason, Reason::Superseded | Reason::Ended | Reason::Retracted);
        let once_counted = found.acceptance.standing != Standing::Proposed;
        if !once_counted || !found.reasons.iter().any(is_change) || found.reasons.contains(&Reason::Suppressed) {
            continue;
        }
        let value = |record: StoredRecord<'a>| record.key().map(|key| &key.value);
        let note = match reader.heir(&found) {
            Some(heir) if value(heir.record).is_some() && value(heir.record) == value(found.record) => continue,
            Some(heir) => format!(
                "changed since, to [{}] {} ({})",
                name(heir.record.id()),
                quote(&excerpt(&heir.record.text())),
                heir.status
            ),
            None if found.reasons.contains(&Reason::Retracted) => {
                format!("since withdrawn as wrong: {}", quote(&excerpt(&found.record.text())))
            }
            None => format!("no longer so: {}", quote(&excerpt(&found.record.text()))),
        };
        notes.extend((notes.len() < CHANGES && !notes.contains(&note)).then_some(note));
    }
    notes
}
