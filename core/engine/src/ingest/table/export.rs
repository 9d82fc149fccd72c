//! Writes the rules that stand, or are about to, as a table.

use serde_json::{Value, json};
use stillso_space::space::StoredRecord;
use stillso_types::api::{CsvTable, ExportCsv};
use stillso_types::api::{Kind, List, Listed, Reason, Scalar, Status};
use stillso_types::error::{Code, Error, Result};
use stillso_types::time::{DAY, Time, Timestamp};

use super::{columns::FIELDS, formula, looks_typed};
use crate::host::Session;
use crate::ingest::{messages::plain, steps::list_all};

/// Without it, Excel does not read a file as UTF-8.
const BOM: &str = "\u{feff}";

pub async fn export_csv(session: &Session, args: &ExportCsv) -> Result<CsvTable> {
    let kinds = vec![Kind::Fact, Kind::Constraint, Kind::Instruction, Kind::Preference];
    let filter = List { scope: args.scope.clone(), source: args.source.clone(), kinds: Some(kinds), ..List::default() };
    let listing = list_all(session, filter).await?;
    let home = session.handle.scope(args.scope.as_deref())?;
    let rows: Vec<Value> = session
        .look(|space| {
            let rules = listing.records.iter().filter(|listed| is_rule(listed));
            let stored = rules.filter_map(|listed| space.record(space.find(&listed.record.id)?));
            stored.map(|rule| row(rule, home, args.source.is_some())).collect()
        })
        .await?;
    let text = write(&rows).ok_or_else(|| Error::new(Code::Storage, "the table could not be written"))?;
    Ok(CsvTable { text, rows: rows.len() as u32, position: listing.position })
}

/// Proposals stay out: reading the table back must not be a way around review.
fn is_rule(listed: &Listed) -> bool {
    use Reason::{ApprovalEnded, AwaitingReview, NotYetValid, Rejected, Retracted};
    let stands = matches!(listed.status, Status::Current | Status::Stale | Status::Challenged | Status::Conflicted);
    listed.record.subject.is_some()
        && (stands || listed.reasons.contains(&NotYetValid))
        && !listed.reasons.iter().any(|reason| matches!(reason, AwaitingReview | Rejected | Retracted | ApprovalEnded))
}

fn row(rule: StoredRecord, home: &str, named: bool) -> Value {
    let (terms, key) = (rule.terms(), rule.key());
    let date = |time: Time| match time.precision {
        None if time.start % DAY == 0 => Timestamp(time.start).day(),
        _ => time.to_string(),
    };
    let value = key.map(|key| match &key.value {
        Scalar::Text(text) if looks_typed(text) => format!("'{text}"),
        Scalar::Text(text) => formula::guard(text),
        other => other.to_string(),
    });
    json!({
        "subject": key.map(|key| &key.subject),
        "attribute": key.map(|key| &key.attribute),
        "value": value,
        "kind": Some(rule.kind()).filter(|kind| *kind != Kind::Fact),
        "scope": Some(rule.scope()).filter(|scope| *scope != home),
        "text": rule.body.text,
        "valid_from": terms.valid_from.map(date),
        "valid_to": terms.valid_to.map(date),
        "when": terms.when,
        "many": terms.many.then_some(true),
        "temporary": terms.temporary.then_some(true),
        "fresh_for": terms.fresh_for,
        "sensitive": rule.is_sensitive().then_some(true),
        "source": rule.source().filter(|_| named),
    })
}

fn write(rows: &[Value]) -> Option<String> {
    let given = |row: &'_ Value, field: &str| row.get(field).filter(|cell| !cell.is_null()).map(plain);
    let used = |(index, field): &(usize, &str)| *index < 3 || rows.iter().any(|row| given(row, field).is_some());
    let fields: Vec<&str> = FIELDS.into_iter().enumerate().filter(used).map(|(_, field)| field).collect();
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::from(BOM));
    writer.write_record(&fields).ok()?;
    for row in rows {
        let cell = |field: &&str| {
            let text = given(row, field).unwrap_or_default();
            if *field == "value" { text } else { formula::guard(&text) }
        };
        writer.write_record(fields.iter().map(cell)).ok()?;
    }
    String::from_utf8(writer.into_inner().ok()?).ok()
}
