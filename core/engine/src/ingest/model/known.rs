//! The claims that a model is shown, so that it reuses their keys and can say which of them changed.

use stillso_types::api::{Answer, Kind, List, Listed, Read, Recall, Record, Scalar, Status};
use stillso_types::error::Result;
use stillso_types::names::{fold, fold_attribute, within};

use super::{is_refusal, is_usable, newest, output::line};
use crate::host::Session;
use crate::ingest::messages::cut;
use crate::ingest::table::numbers::typed;

/// How many claims each way of finding them gives.
const EACH: u32 = 30;
/// How much of their text one prompt holds.
const KNOWN_BYTES: usize = 5000;
const FIELD_BYTES: usize = 200;
const QUERY_BYTES: usize = 4000;
const RECALL_TOKENS: u32 = 100_000;

/// Whether the claim gives a value now, or did when last heard of.
pub fn stands(listed: &Listed) -> bool {
    let status = matches!(listed.status, Status::Current | Status::Stale | Status::Challenged | Status::Conflicted);
    status && is_usable(&listed.reasons)
}

/// The claims of these kinds in or below `scope` that stand: those about `subjects`, those like `text`, the newest.
pub async fn claims(
    agent: &Session,
    scope: Option<&str>,
    kinds: &[Kind],
    subjects: &[&str],
    text: &str,
) -> Result<Vec<Record>> {
    let statuses = Some(vec![Status::Current, Status::Stale, Status::Challenged, Status::Conflicted]);
    let filter = List { scope: scope.map(str::to_owned), kinds: Some(kinds.to_vec()), statuses, ..List::default() };
    let mut found = Vec::new();
    for subject in subjects {
        let about = List { subject: Some((*subject).to_owned()), ..filter.clone() };
        found.extend(newest(agent, about, EACH).await?.into_iter().map(|listed| listed.record));
    }
    let recall = Recall {
        query: Some(cut(text, QUERY_BYTES).0.to_owned()),
        scopes: scope.map(|scope| vec![scope.to_owned()]),
        kinds: Some(vec![Kind::Fact]),
        limit: Some(EACH),
        budget: Some(RECALL_TOKENS),
        ..Recall::default()
    };
    match agent.read(&Read::Recall(recall.into())).await {
        Ok(Answer::Bundle(bundle)) => found.extend(bundle.evidence.into_iter().map(|item| item.record)),
        Err(error) if !is_refusal(&error) => return Err(error),
        _ => {}
    }
    found.extend(newest(agent, filter, EACH).await?.into_iter().map(|listed| listed.record));

    let (mut kept, mut size) = (Vec::<Record>::new(), 0);
    for record in found {
        let in_scope = agent.handle.covers(&record.scope) && scope.is_none_or(|scope| within(&record.scope, scope));
        if size < KNOWN_BYTES && in_scope && kept.iter().all(|other| other.id != record.id) {
            size += described(&record, "").len();
            kept.push(record);
        }
    }
    Ok(kept)
}

/// The newest claims of these kinds that stand in or below `scope`.
pub async fn newest_claims(agent: &Session, scope: &str, kinds: &[Kind]) -> Result<Vec<Record>> {
    let statuses = Some(vec![Status::Current, Status::Stale, Status::Challenged, Status::Conflicted]);
    let filter = List { scope: Some(scope.to_owned()), kinds: Some(kinds.to_vec()), statuses, ..List::default() };
    Ok(newest(agent, filter, 2 * EACH).await?.into_iter().map(|listed| listed.record).collect())
}

/// A claim as a line of a prompt.
pub fn described(claim: &Record, number: &str) -> String {
    let short = |text| cut(text, FIELD_BYTES).0;
    let value = claim.value.as_ref().map(Scalar::to_string).unwrap_or_default();
    let when = claim.when.as_ref().and_then(|when| serde_json::to_string(when).ok()).unwrap_or_default();
    line(&[
        ("number", number),
        ("kind", claim.kind.word()),
        ("subject", short(claim.subject.as_deref().unwrap_or_default())),
        ("attribute", short(claim.attribute.as_deref().unwrap_or_default())),
        ("value", short(&value)),
        ("when", short(&when)),
        ("text", if claim.subject.is_none() { short(&claim.text) } else { "" }),
    ])
}

pub fn has_key(claim: &Record, subject: &str, attribute: &str) -> bool {
    claim.subject.as_deref().is_some_and(|own| fold(own) == fold(subject))
        && claim.attribute.as_deref().is_some_and(|own| fold_attribute(own) == fold_attribute(attribute))
}

/// A model's text as a value. Values match exactly, so it takes the spelling and the type of a known one that it repeats.
pub fn value<'a>(text: &str, known: impl Iterator<Item = &'a Record>) -> Result<Scalar> {
    let same = known.filter_map(|claim| claim.value.as_ref()).find(|value| fold(&value.to_string()) == fold(text));
    same.map_or_else(|| typed(text), |value| Ok(value.clone()))
}
