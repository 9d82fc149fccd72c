//! What is held about one scope, subject, source or actor: all that an erasure of it would take, written out.

use serde::Serialize;
use serde_json::{Value, json};
use stillso_space::log::{Act, Content, Ref};
use stillso_types::api::{Change, Erase, Export, ExportFormat, Record, Status};
use stillso_types::error::{Error, Result};
use stillso_types::sorting::Sorting;
use stillso_types::time::Timestamp;

use super::reach::{Reach, concerns};
use super::selection::select;
use super::traces::Traces;
use crate::judge::Judge;
use crate::lens::Lens;
use crate::quoting::quote;
use crate::reading::{changes, show};
use crate::wording::count;

/// The lines of an export, and how many records they hold.
pub struct Disclosure {
    pub lines: Vec<String>,
    pub records: u32,
}

#[derive(Serialize)]
struct Held {
    #[serde(flatten)]
    record: Record,
    status: Status,
    /// What was done to it, with the reasons that were given.
    changes: Vec<Change>,
}

pub(crate) fn disclose(lens: Lens, request: &Export) -> Result<Disclosure> {
    let Export { scope, subject, source, actor, format } = request.clone();
    if [&scope, &subject, &source, &actor].into_iter().flatten().count() != 1 {
        return Err(Error::invalid("", "give exactly one of `scope`, `subject`, `source` and `actor`")
            .help("with none of them and no `format`, the export is the whole space"));
    }
    let erase = Erase { scope, subject, source, actor, ..Erase::default() };
    let reach = Reach::of(&lens, &select(&lens, &erase)?, &erase);
    let mut records: Vec<_> = reach.gone.iter().filter_map(|&at| lens.log().record(at)).collect();
    records.order_by_key(|record| record.at);
    let traces = Traces::new(lens.space, &reach, Some(&erase)).find(&lens.handle.actor, &|_| true);

    let judge = Judge::new(lens.clone().with_expired(true));
    let is_text = format == Some(ExportFormat::Text);
    let mut lines = Vec::new();
    if is_text {
        lines.push(format!("{}, as held on {}.", count(records.len(), "record"), Timestamp(lens.now).day()));
    }
    for &record in &records {
        let status = judge.assess_alone(record).status;
        let held = Held { record: show(&lens, record), status, changes: changes(&lens, record) };
        if is_text {
            lines.extend(paragraph(&held));
        } else {
            lines.extend(serde_json::to_string(&held).ok());
        }
    }
    for trace in traces.into_iter().filter_map(|at| beside_records(&lens, &reach, at)) {
        if is_text {
            lines.push(String::new());
            lines.extend(field_lines(&trace, &[]));
        } else {
            lines.push(trace.to_string());
        }
    }
    Ok(Disclosure { lines, records: records.len() as u32 })
}

/// Words that are in none of the records: another name for a subject, or a reason that quotes one of them.
fn beside_records(lens: &Lens, reach: &Reach, at: Ref) -> Option<Value> {
    let log = lens.log();
    let recorded_at = Timestamp(log.time(at)?);
    match (&log.entry(at)?.act, log.content(at)?) {
        (Act::Alias { .. }, Content::Alias(joined)) => Some(json!({"alias": joined.names, "recorded_at": recorded_at})),
        (Act::Note { .. }, Content::Text(reason)) => {
            let about = concerns(log, at).filter(|about| !reach.gone.contains(about))?;
            Some(json!({"reason": reason, "about": lens.id(about), "recorded_at": recorded_at}))
        }
        _ => None,
    }
}

/// A record for a person to read. Each text stays on its line, in quotes.
fn paragraph(Held { record, status, changes }: &Held) -> Vec<String> {
    let heading = format!("{}, {} ({status}): {}", record.stated_at.day(), record.kind, quote(&record.text));
    let mut lines = vec![String::new(), heading];
    lines.extend(field_lines(&json!(record), &["kind", "text"]));
    for change in changes {
        let reason = change.reason.as_deref().map(|reason| format!(", because {}", quote(reason))).unwrap_or_default();
        let what = change.r#type.word().replace('_', " ");
        lines.push(format!("    {}: {what} by {}{reason}", change.recorded_at.day(), quote(&change.actor)));
    }
    lines
}

fn field_lines(fields: &Value, left_out: &[&str]) -> Vec<String> {
    let fields = fields.as_object().into_iter().flatten().filter(|(name, _)| !left_out.contains(&name.as_str()));
    let line = |(name, value): (&String, &Value)| {
        format!("    {}: {}", name.replace('_', " "), value.as_str().map_or_else(|| value.to_string(), quote))
    };
    fields.map(line).collect()
}
