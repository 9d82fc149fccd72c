//! The warnings that `check`, `recall` and `report` share. A user's words in them are quoted as in a bundle.
//!
//! A model takes a warning as the memory's own voice. So words that only an agent chose appear in one only if they are
//! too short to give an order.

use std::collections::BTreeSet;

use stillso_space::log::Event;
use stillso_space::space::StoredRecord;
use stillso_types::api::{Kind, Standing, Warning, WarningCode};
use stillso_types::sorting::Sorting;

use crate::judge::Side;
use crate::lens::Lens;
use crate::quoting::quote;
use crate::wording::latest;
use crate::wording::{count, excerpt};

/// A message names this many values.
const NAMED: usize = 4;
/// Room for a date, a place or a version.
const LABEL_CHARS: usize = 24;
const LABEL_WORDS: usize = 2;
const HEX_ID_CHARS: usize = 64;
const WITHHELD_ID: &str = "id-withheld";

/// Whether a text is a mere label, such as `eu-west-1` or `New York`, and no sentence.
pub(crate) fn is_label(text: &str) -> bool {
    let words = text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
    text.len() <= LABEL_CHARS && words.count() <= LABEL_WORDS
}

/// Whether some words of a record may stand outside the evidence: not if an agent chose them, they are more than a label,
/// and no person has read them.
pub(crate) fn may_repeat(record: StoredRecord, words: &str) -> bool {
    let is_reviewed = || record.events(record.log.len()).any(|logged| matches!(logged.event, Event::Grant(_)));
    let is_trusted = record.head.standing == Standing::Vouched || !record.is_by_agent();
    is_trusted || is_label(words) || (record.details().quote.is_none() && is_reviewed())
}

/// Words of a record in quotes, if they may be repeated.
pub(crate) fn quoted_from(record: StoredRecord, words: &str) -> Option<String> {
    may_repeat(record, words).then(|| quote(&excerpt(words)))
}

/// A record's id, for use outside the evidence. Nobody reviews an id, so an agent's is shown only if it cannot be a
/// sentence: a short code of one or two words, or hexadecimal digits such as a UUID.
pub(crate) fn safe_id(record: StoredRecord<'_>) -> &str {
    let id = record.id();
    let parts = id.split(|sign: char| !sign.is_alphanumeric()).filter(|part| part.contains(char::is_alphabetic));
    let is_code = id.len() <= LABEL_CHARS && parts.count() <= LABEL_WORDS;
    let is_hex = id.len() <= HEX_ID_CHARS && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let is_trusted = record.head.standing == Standing::Vouched || !record.is_by_agent();
    if is_trusted || is_code || is_hex { id } else { WITHHELD_ID }
}

/// The id on a record's own line. A directive's line is there to be followed, and what was approved is its text.
pub(crate) fn shown_id(record: StoredRecord<'_>) -> &str {
    if record.kind().is_directive() { safe_id(record) } else { record.id() }
}

/// The source on a record's own line, likewise.
pub(crate) fn shown_source(record: StoredRecord<'_>) -> Option<&str> {
    record.source().filter(|source| !record.kind().is_directive() || may_repeat(record, source))
}

pub(crate) fn warning<'a>(
    code: WarningCode,
    records: impl IntoIterator<Item = StoredRecord<'a>>,
    message: String,
) -> Warning {
    Warning { code, ids: records.into_iter().map(|record| record.id().to_owned()).collect(), message }
}

fn records<'a>(sides: &[&Side<'a>]) -> Vec<StoredRecord<'a>> {
    let mut all: Vec<StoredRecord> =
        sides.iter().flat_map(|side| latest(&side.claims)).map(|claim| claim.record).collect();
    all.order_by_key(|record| record.at);
    latest(&all).to_vec()
}

/// What some records are about, in the words of the first that may be quoted.
fn topic(records: &[StoredRecord]) -> Option<String> {
    records.iter().find_map(|&record| {
        let Some(key) = record.key() else { return quoted_from(record, &record.text()) };
        let words = format!("{} {}", key.subject, key.attribute);
        let is_short = is_label(&key.subject) && is_label(&key.attribute);
        quoted_from(record, &words).or_else(|| is_short.then(|| quote(&words)))
    })
}

/// The values of some sides, or for directives their ids alone: what does not govern stays out of a prompt. Those that
/// may not be quoted are only counted.
fn named(sides: &[&Side]) -> String {
    let name = |side: &&Side| {
        let record = side.latest()?.record;
        match record.key() {
            Some(key) if !record.kind().is_directive() => quoted_from(record, &key.value.to_string()),
            _ => (!record.is_by_agent()).then(|| quote(&excerpt(record.id()))),
        }
    };
    let mut names: Vec<String> = sides.iter().take(NAMED).filter_map(name).collect();
    if names.len() < sides.len() {
        names.push(count(sides.len() - names.len(), "other value"));
    }
    names.join(", ")
}

pub(crate) fn conflict(sides: &[&Side]) -> Warning {
    let records = records(sides);
    let advice = match records.first().map(|record| record.kind()) {
        Some(Kind::Constraint) => "Keep to each; if that is impossible, ask a person.",
        Some(kind) if kind.is_directive() => "None of them governs until a person rules.",
        _ => "Take none as true until a person rules.",
    };
    let message = format!(
        "Records conflict on {}: {}. {advice}",
        topic(&records).unwrap_or_else(|| "one key".to_owned()),
        named(sides)
    );
    warning(WarningCode::Conflict, records, message)
}

pub(crate) fn challenged(standing: &Side, challengers: &[Side]) -> Warning {
    let challengers: Vec<&Side> = challengers.iter().collect();
    let own = records(&[standing]);
    let message = format!(
        "An unreviewed report ({}) contradicts {}. Verify it before acting.",
        named(&challengers),
        topic(&own).unwrap_or_else(|| "a record".to_owned())
    );
    warning(WarningCode::Challenged, own.into_iter().chain(records(&challengers)), message)
}

pub(crate) fn stale(records: Vec<StoredRecord>) -> Option<Warning> {
    let which = match records.as_slice() {
        [] => return None,
        only @ [_] => format!("{} is", topic(only).unwrap_or_else(|| "1 record".to_owned())),
        all => format!("{} are", count(all.len(), "record")),
    };
    Some(warning(WarningCode::Stale, records, format!("{which} only last known. Verify before relying on it.")))
}

pub(crate) fn context_unknown<'a>(lens: &Lens<'a>, records: &[StoredRecord<'a>]) -> Option<Warning> {
    let is_missing = |name: &&String| lens.context.as_ref().is_none_or(|context| !context.contains_key(*name));
    let mut names = BTreeSet::new();
    for &record in records {
        let own = record.when().into_iter().flat_map(|when| when.keys()).filter(is_missing);
        names.extend(own.filter_map(|name| quoted_from(record, name)));
        let granted = lens.best_acceptance(record).grant.and_then(|grant| grant.when);
        names.extend(
            granted.into_iter().flat_map(|when| when.keys()).filter(is_missing).map(|name| quote(&excerpt(name))),
        );
    }
    let names: Vec<String> = names.into_iter().take(NAMED * 2).collect();
    let names = if names.is_empty() { "every name that is asked for".to_owned() } else { names.join(", ") };
    let message =
        format!("The context does not give {names}, so {} may or may not apply.", count(records.len(), "record"));
    (!records.is_empty()).then(|| warning(WarningCode::ContextUnknown, latest(records).iter().copied(), message))
}
