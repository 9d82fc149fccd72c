//! The warnings that `check`, `recall` and `report` share. A user's words in them are quoted as in a bundle.

use std::collections::BTreeSet;

use crate::api::{Kind, Warning, WarningCode};
use crate::bundle::quote;
use crate::claims::Side;
use crate::lens::Lens;
use crate::space::Stored;
use crate::wording::{count, excerpt};
use crate::writing::latest;

/// A message names this many values.
const NAMED: usize = 4;

pub(crate) fn warning<'a>(
    code: WarningCode,
    records: impl IntoIterator<Item = Stored<'a>>,
    message: String,
) -> Warning {
    Warning { code, ids: records.into_iter().map(|record| record.id().to_owned()).collect(), message }
}

fn records<'a>(sides: &[&Side<'a>]) -> Vec<Stored<'a>> {
    let mut all: Vec<Stored> = sides.iter().flat_map(|side| latest(&side.claims)).map(|claim| claim.record).collect();
    all.sort_by_key(|record| record.at);
    latest(&all).to_vec()
}

fn topic(record: Option<&Stored>) -> String {
    let words = record.map(|record| {
        record.key().map_or_else(|| record.text().into_owned(), |key| format!("{} {}", key.subject, key.attribute))
    });
    quote(&excerpt(&words.unwrap_or_default()))
}

/// The values of some sides, or for directives their ids alone: what does not govern stays out of a prompt.
fn named(sides: &[&Side]) -> String {
    let name = |side: &&Side| {
        let record = side.latest()?.record;
        Some(
            record
                .key()
                .filter(|_| !record.kind().is_directive())
                .map_or_else(|| quote(record.id()), |key| quote(&excerpt(&key.value.to_string()))),
        )
    };
    let more = (sides.len() > NAMED).then(|| count(sides.len() - NAMED, "other"));
    sides.iter().take(NAMED).filter_map(name).chain(more).collect::<Vec<_>>().join(", ")
}

pub(crate) fn conflict(sides: &[&Side]) -> Warning {
    let records = records(sides);
    let advice = match records.first().map(|record| record.kind()) {
        Some(Kind::Constraint) => "Keep to each; if that is impossible, ask a person.",
        Some(kind) if kind.is_directive() => "None of them governs until a person rules.",
        _ => "Take none as true until a person rules.",
    };
    let message = format!("Records conflict on {}: {}. {advice}", topic(records.first()), named(sides));
    warning(WarningCode::Conflict, records, message)
}

pub(crate) fn challenged(standing: &Side, challengers: &[Side]) -> Warning {
    let challengers: Vec<&Side> = challengers.iter().collect();
    let own = records(&[standing]);
    let message = format!(
        "An unreviewed report ({}) contradicts {}. Verify it before acting.",
        named(&challengers),
        topic(own.first())
    );
    warning(WarningCode::Challenged, own.into_iter().chain(records(&challengers)), message)
}

pub(crate) fn stale(records: Vec<Stored>) -> Option<Warning> {
    let which = match records.as_slice() {
        [] => return None,
        [only] => format!("{} is", topic(Some(only))),
        all => format!("{} are", count(all.len(), "record")),
    };
    Some(warning(WarningCode::Stale, records, format!("{which} only last known. Verify before relying on it.")))
}

pub(crate) fn context_unknown<'a>(lens: &Lens<'a>, records: &[Stored<'a>]) -> Option<Warning> {
    let conditions = records
        .iter()
        .flat_map(|&record| [record.when(), lens.best_footing(record).grant.and_then(|grant| grant.when)]);
    let is_missing = |name: &&String| lens.context.as_ref().is_none_or(|context| !context.contains_key(*name));
    let names: BTreeSet<&String> = conditions.flatten().flat_map(|when| when.keys()).filter(is_missing).collect();
    let names = names.iter().take(NAMED * 2).map(|name| quote(&excerpt(name))).collect::<Vec<_>>().join(", ");
    let message =
        format!("The context does not give {names}, so {} may or may not apply.", count(records.len(), "record"));
    (!records.is_empty()).then(|| warning(WarningCode::ContextUnknown, latest(records).iter().copied(), message))
}
