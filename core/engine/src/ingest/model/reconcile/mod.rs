//! Has a model say how new messages bear on what is known: what they add, change, correct, end or confirm.
//!
//! The model names only records that it was shown, and reaches only those that are the speaker's own.

mod finding;
mod prompt;
mod sentence;

use std::collections::BTreeMap;

use finding::{Action, Finding};
pub use sentence::{is_plain_sentence, remember};
use stillso_rules::ops::{Forget, RECONCILED};
use stillso_types::api::{Confirm, End, Kind, List, Origin, Record, Remember, Retract, Scalar, Write, WriteEffect};
use stillso_types::error::{Error, Result};
use stillso_types::handle::Handle;
use stillso_types::sorting::Collecting;
use stillso_types::time::{Held, Millis, Time};

use super::extract::{in_prompts, said_in};
use super::{Work, known, speaker};
use crate::host::Session;
use crate::ingest::steps::Steps;
use crate::ingest::table::numbers::typed;

/// For each label that the model may use, the id of its record.
type Labels = BTreeMap<String, String>;

/// Reconciles turns of one scope. Each prompt's findings are committed before the next is asked, which then shows them.
pub async fn reconcile(agent: &Session, episodes: &[Record], work: &mut Work) -> Result<()> {
    let Some(first) = episodes.first() else { return Ok(()) };
    for said in in_prompts(said_in(agent, episodes).await?) {
        let known = prompt::known_records(agent, &first.scope, &said).await?;
        let items = prompt::ask(agent, &said, &known, work).await;
        if work.failed {
            break;
        }
        let (findings, problems) = finding::read(&items.unwrap_or_default(), &said, &known);
        problems.iter().for_each(|problem| work.problem(problem));
        let write = |steps: &mut Steps, work: &mut Work| {
            let mut labels = labels_of(&known);
            // Forgetting comes last, since it may erase a turn that other findings are based on.
            let (forgettings, others): (Vec<_>, Vec<_>) = findings.iter().partition(|one| one.action == Action::Forget);
            for finding in others.into_iter().chain(forgettings) {
                if let Err(error) = apply(steps, &agent.handle, finding, &mut labels, work) {
                    work.problem(&format!("a record was refused: {}", error.message));
                }
            }
        };
        work.commit(agent, &[], &write).await?;
    }
    Ok(())
}

fn labels_of(known: &[Record]) -> Labels {
    prompt::labelled(known).map(|(label, record)| (label, record.id.clone())).collect_map()
}

fn apply(steps: &mut Steps, agent: &Handle, finding: &Finding, labels: &mut Labels, work: &mut Work) -> Result<()> {
    let (turn, name) = (finding.said.episode, speaker(finding.said.episode));
    if finding.action == Action::Forget {
        let records: Vec<String> = finding.about.iter().filter_map(|label| labels.get(label)).cloned().collect();
        let words: Vec<String> =
            finding.value.split(';').map(str::trim).filter(|words| !words.is_empty()).map(Into::into).collect();
        let request = Forget { turn: &turn.id, quote: finding.quote, records: &records, words: &words };
        work.forgotten.extend(steps.forget(agent, &request)?);
        return Ok(());
    }
    let may_change = |steps: &Steps, record: &Record| steps.is_users_own(agent, name, &record.id);
    let named = named_records(steps, agent, finding, labels, &may_change, work);
    // Under `own_word`, what the speaker says of their own records is done in their name.
    let person =
        steps.own_word_of(agent, &turn.id).map(|name| Handle { actor: format!("person:{name}"), ..agent.clone() });
    let actor = person.as_ref().unwrap_or(agent);

    let mut replaced = Vec::new();
    if finding.action.writes_a_record() {
        let record = record_of(steps, agent, finding, &named)?;
        replaced = record.replaces.clone().unwrap_or_default();
        let id = match stored_before(steps, turn, finding) {
            Some(id) => id,
            None => {
                let written = steps.remember(agent, record)?;
                let (id, counts) = (written.id.clone(), written.effect != WriteEffect::Proposed);
                work.results.push(written);
                if !counts {
                    return Ok(());
                }
                id
            }
        };
        labels.entry(finding.label.clone()).or_insert(id);
    }
    for old in &named {
        settle(steps, actor, finding, old, replaced.contains(&old.id), work)?;
    }
    Ok(())
}

/// The records that a finding names and may act on. Each of the others is a problem.
fn named_records(
    steps: &Steps,
    agent: &Handle,
    finding: &Finding,
    labels: &Labels,
    may_change: &dyn Fn(&Steps, &Record) -> bool,
    work: &mut Work,
) -> Vec<Record> {
    let mut named = Vec::<Record>::new();
    for label in &finding.about {
        let record = labels.get(label).and_then(|id| steps.inspect(agent, id).ok()).map(|found| found.record);
        let is_earlier =
            |old: &Record| old.undated.is_some() || finding.said.at.is_some_and(|at| old.stated_at.0 <= at);
        let is_over = |old: &Record| old.valid_to.zip(finding.said.at).is_some_and(|(end, at)| end.0 <= at);
        match record {
            None => {
                work.problem(&format!("the model named no record that it was shown: {}", super::output::shown(label)))
            }
            Some(old) if !may_change(steps, &old) => {
                work.problem(&format!("the record `{}` stays as it is: it is not the speaker's own to change", old.id));
            }
            Some(old) if is_over(&old) => {}
            // A message that arrives late says nothing of what was said after it.
            Some(old) if is_earlier(&old) && named.iter().all(|other| other.id != old.id) => named.push(old),
            Some(_) => {}
        }
    }
    named
}

/// Does to a named record what writing the new one has not done.
fn settle(
    steps: &mut Steps,
    actor: &Handle,
    finding: &Finding,
    old: &Record,
    is_replaced: bool,
    work: &mut Work,
) -> Result<()> {
    let (id, said_at) = (old.id.clone(), finding.said.at.map(Time::exact));
    let write = match finding.action {
        Action::Confirm => Write::Confirm(Confirm { id, at: said_at, ..Confirm::default() }.into()),
        Action::Correct => Write::Retract(Retract { id, ..Retract::default() }.into()),
        _ if is_replaced => return Ok(()),
        _ => {
            let last_heard: Millis = old.held_at.unwrap_or(old.stated_at).0;
            let at = finding.since.filter(|at| at.start > last_heard).or(said_at);
            Write::End(End { id, at, ..End::default() }.into())
        }
    };
    steps.write(actor, &write)?;
    work.ended.extend(matches!(write, Write::End(_)).then(|| old.id.clone()));
    Ok(())
}

/// The record that an earlier try, which a crash cut short, drew from the same words.
fn stored_before(steps: &Steps, turn: &Record, finding: &Finding) -> Option<String> {
    let space = &*steps.space;
    let mut drawn = space.log.based_on(space.find(&turn.id)?).filter_map(|at| space.record(at));
    drawn.find(|fact| fact.text() == finding.text).map(|fact| fact.id().to_owned())
}

fn record_of(steps: &Steps, agent: &Handle, finding: &Finding, named: &[Record]) -> Result<Remember> {
    let (turn, said_at) = (finding.said.episode, finding.said.at);
    let imported = turn.origin == Origin::Imported;
    // No file can set a directive, so a preference in an imported log is kept as a fact about the user.
    let kind = if imported { Kind::Fact } else { finding.kind };
    let replaced: Vec<&Record> = named.iter().filter(|old| old.kind == kind).collect();
    let mut replaces: Vec<String> = replaced.iter().map(|old| old.id.clone()).collect();
    if finding.action == Action::Correct {
        // Retracting the wrong record must not bring back what that had replaced.
        let older = replaced.iter().flat_map(|old| old.replaces.iter().flatten());
        replaces.extend(older.filter(|id| steps.inspect(agent, id).is_ok()).cloned());
    }
    let holds_now = finding.since.is_some_and(|start| said_at.is_some_and(|at| start.start <= at));
    let may_set_lifetime = kind == Kind::Fact && steps.policy(agent, &turn.scope)?.own_word;
    let mut record = Remember {
        kind: Some(kind),
        text: Some(finding.text.clone()),
        scope: Some(turn.scope.clone()),
        origin: imported.then_some(Origin::Imported),
        source: Some(speaker(turn).to_owned()),
        stated_at: said_at.map(Time::exact),
        valid_from: finding.since,
        valid_to: finding.until,
        held_at: said_at.filter(|_| holds_now).map(|at| Held::At(Time::exact(at))),
        fresh_for: finding.fresh_for.filter(|_| may_set_lifetime),
        replaces: Some(replaces).filter(|replaces| !replaces.is_empty()),
        based_on: Some(vec![turn.id.clone()]),
        quote: Some(finding.quote.to_owned()),
        derived_by: Some(RECONCILED.to_owned()),
        ..Remember::default()
    };
    give_key(steps, agent, finding, speaker(turn), &replaced, &mut record)?;
    Ok(record)
}

/// Gives a record the key of what it replaces, or else the one that the model named.
///
/// It stays plain if that key holds a value that the model did not say had changed: a second allergy is no change.
fn give_key(
    steps: &Steps,
    agent: &Handle,
    finding: &Finding,
    name: &str,
    replaced: &[&Record],
    record: &mut Remember,
) -> Result<()> {
    let inherited = replaced.iter().find_map(|old| Some((old.subject.clone()?, old.attribute.clone()?, old.many)));
    let (subject, attribute, many) = inherited.unwrap_or_else(|| (name.to_owned(), finding.attribute.clone(), None));
    if attribute.is_empty() || finding.value.is_empty() {
        return Ok(());
    }
    let (subject, attribute) = (Some(subject), Some(attribute));
    let on_key =
        List { scope: record.scope.clone(), subject: subject.clone(), attribute: attribute.clone(), ..List::default() };
    let mut standing =
        steps.list(agent, List { newest_first: Some(true), ..on_key })?.into_iter().filter(known::stands);
    if many.is_some() || standing.all(|old| replaced.iter().any(|named| named.id == old.record.id)) {
        let value = typed(&finding.value).unwrap_or_else(|_: Error| Scalar::Text(finding.value.as_str().into()));
        (record.subject, record.attribute, record.value, record.many) = (subject, attribute, Some(value), many);
    }
    Ok(())
}
