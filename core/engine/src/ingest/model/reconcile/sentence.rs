//! `remember` of a plain sentence, with a model: the sentence is stored as it is, with what it replaces and its lifetime.

use stillso_rules::ops::RECONCILED;
use stillso_types::api::{Kind, Record, Remember, Remembered, WriteEffect};
use stillso_types::error::Result;
use stillso_types::handle::Handle;
use stillso_types::names::Role;
use stillso_types::sorting::Sorting;
use stillso_types::time::Duration;

use super::super::extract::Said;
use super::super::{Work, as_agent};
use super::finding::{self, Action, Finding};
use super::{give_key, labels_of, named_records, prompt, settle};
use crate::host::Session;
use crate::ingest::steps::{Steps, together};

/// A longer text is a document, which has no one lifetime and replaces nothing whole.
const SENTENCE_BYTES: usize = 2000;

/// Whether a model is to be asked about this write. One that says for itself what it bears on needs none.
pub fn is_plain_sentence(session: &Session, given: &Remember) -> bool {
    let Remember { subject, replaces, based_on, session: own_session, when, derived_by, if_position, .. } = given;
    let says_more = subject.is_some() || replaces.is_some() || based_on.is_some() || own_session.is_some();
    session.has_model
        && session.options().is_some_and(|options| options.reconcile == Some(true))
        && session.handle.role() != Role::Agent
        && given.text.as_ref().is_some_and(|text| text.len() <= SENTENCE_BYTES)
        && given.kind.is_none_or(|kind| kind == Kind::Fact)
        && given.sensitive != Some(true)
        && !(says_more || when.is_some() || derived_by.is_some() || if_position.is_some())
}

/// If the model fails, the sentence is stored as it would be without one.
pub async fn remember(session: &Session, given: &Remember) -> Result<Remembered> {
    let caller = &session.handle;
    // A rehearsal refuses a credential, or any other fault, before the model sees it.
    let rehearse = |steps: &mut Steps| {
        given.id.iter().try_for_each(|id| steps.refuse_reserved_id(caller, id))?;
        let written = steps.remember(caller, as_first_written(steps, caller, given))?;
        Ok((steps.inspect(caller, &written.id)?.record, written))
    };
    let ((mut record, rehearsed), _) = together(session, true, &rehearse).await?;
    if rehearsed.effect == WriteEffect::Duplicate {
        return Ok(rehearsed);
    }

    let name = caller.actor.strip_prefix("person:").unwrap_or("user");
    record.source = Some(name.to_owned());
    let agent = as_agent(session, false)?;
    let said = [Said { episode: &record, text: &record.text, at: Some(record.stated_at.0), after: String::new() }];
    let known = prompt::known_records(&agent, &record.scope, &said).await?;
    let mut asking = Work::default();
    let items = prompt::ask(&agent, &said, &known, &mut asking).await;
    let (findings, problems) = finding::read(items.as_deref().unwrap_or_default(), &said, &known);
    problems.iter().for_each(|problem| asking.problem(problem));

    let write = |steps: &mut Steps| {
        let (mut work, labels) = (Work::default(), labels_of(&known));
        let may_change = |steps: &Steps, old: &Record| {
            let is_callers = old.writer == caller.actor && old.subject.is_none() && old.protected.is_none();
            old.kind == Kind::Fact && (is_callers || steps.is_users_own(caller, name, &old.id))
        };
        let bearing = findings.iter().filter(|finding| finding.action != Action::Forget);
        let named: Vec<(&Finding, Vec<Record>)> = bearing
            .map(|finding| (finding, named_records(steps, caller, finding, &labels, &may_change, &mut work)))
            .collect();
        let record = if named.is_empty() { given.clone() } else { informed(steps, caller, given, name, &named)? };
        let written = steps.remember(caller, record)?;
        for (finding, old) in named.iter().flat_map(|(finding, all)| all.iter().map(move |old| (finding, old))) {
            if let Err(error) = settle(steps, caller, finding, old, finding.action.writes_a_record(), &mut work) {
                work.problem(&error.message);
            }
        }
        Ok((written, work))
    };
    let ((mut written, work), position) = together(session, false, &write).await?;
    written.may_change.retain(|old| !work.ended.contains(&old.id) && !written.related.contains(&old.id));
    if !work.ended.is_empty() {
        written.message += &format!(" It ends: {}.", work.ended.join(", "));
    }
    if let Some(problem) = asking.problems.first().or(work.problems.first()) {
        written.message += &format!(" Some of the model's work could not be used: {problem}.");
    }
    Ok(Remembered { position, ..written })
}

/// The caller's record, with what the model found wherever the caller said nothing.
fn informed(
    steps: &Steps,
    caller: &Handle,
    given: &Remember,
    name: &str,
    named: &[(&Finding, Vec<Record>)],
) -> Result<Remember> {
    let written: Vec<_> = named.iter().filter(|(finding, _)| finding.action.writes_a_record()).collect();
    let mut replaced: Vec<&Record> = written.iter().flat_map(|(_, all)| all).collect();
    replaced.order_by_key(|old| &old.id);
    replaced.dedup_by_key(|old| &old.id);
    let replaces = Some(Vec::from_iter(replaced.iter().map(|old| old.id.clone()))).filter(|ids| !ids.is_empty());
    let mut record = Remember { replaces, derived_by: Some(RECONCILED.to_owned()), ..given.clone() };

    // A sentence with several facts lasts as long as the one that lasts longest.
    let periods = || written.iter().map(|(finding, _)| finding.fresh_for);
    let period = periods().find(|period| *period == Some(Duration::FOREVER)).or(periods().min_by_key(Option::is_some));
    let policy = steps.policy(caller, caller.scope(given.scope.as_deref())?)?;
    if policy.owners.is_empty() || policy.owners.iter().chain(&policy.trusted).any(|actor| *actor == caller.actor) {
        record.fresh_for = given.fresh_for.or(period.flatten());
    }
    if let [(only, _)] = written.as_slice() {
        if given.valid_from.is_none() && given.valid_to.is_none() && given.held_at.is_none() {
            record.valid_to = only.until;
        }
        if replaced.iter().any(|old| old.subject.is_some()) {
            give_key(steps, caller, only, name, &replaced, &mut record)?;
        }
    }
    Ok(record)
}

/// A retry must match what the first try stored, with all that the model added to it.
fn as_first_written(steps: &Steps, caller: &Handle, given: &Remember) -> Remember {
    let stored = given.id.as_ref().and_then(|id| steps.inspect(caller, id).ok()).map(|found| found.record);
    let Some(stored) = stored.filter(|stored| stored.derived_by.as_deref() == Some(RECONCILED)) else {
        return given.clone();
    };
    let Record { subject, attribute, value, many, replaces, derived_by, fresh_for, valid_to, .. } = stored;
    let valid_to = given.valid_to.or(valid_to.map(|end| stillso_types::time::Time::exact(end.0)));
    Remember {
        subject,
        attribute,
        value,
        many,
        replaces,
        derived_by,
        fresh_for: given.fresh_for.or(fresh_for),
        valid_to,
        ..given.clone()
    }
}
