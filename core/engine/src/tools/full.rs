//! The nine tools. Each is the operation of its name, with its advice put in terms of the tools.

use serde_json::{Map, Value, json};
use stillso_text::search::estimate_tokens;
use stillso_types::api::{Answer, Bundle, Class, Kind, List, OPERATIONS, Origin, Read, Reason, Request, Write};
use stillso_types::error::{Code, Error, Result};

use super::{Setting, backticked, perform};
use crate::host::Session;
use crate::ingest::steps::list;

pub(super) const NAMES: [&str; 9] =
    ["recall", "check", "remember", "propose", "why", "report", "decide", "record_outcome", "reflect"];
const READS_IN_SETTING: [&str; 3] = ["recall", "check", "why"];
const DEFAULT_BUDGET: u32 = 2000;

pub(super) async fn call(
    session: &Session,
    name: &str,
    mut args: Map<String, Value>,
    setting: Setting,
) -> Result<String> {
    if READS_IN_SETTING.contains(&name) {
        args.extend(setting.session.map(|session| ("session".to_owned(), json!(session))));
        args.extend(setting.context.map(|context| ("context".to_owned(), json!(context))));
    }
    let mut request = Request::parse(name, &args.into())?;
    if let Some(options) = session.options() {
        options.fill(&mut request);
        if let Request::Write(Write::Remember(note)) = &mut request
            && options.own_notes == Some(true)
            && note.kind.is_none_or(|kind| kind == Kind::Fact)
        {
            note.origin.get_or_insert(Origin::Observed);
        }
    }
    let mut answer = perform(session, &request).await.map_err(reworded)?;
    match (&request, &mut answer) {
        (Request::Read(Read::Recall(recall)), Answer::Bundle(bundle)) => {
            note_waiting_matches(session, bundle, recall.budget.unwrap_or(DEFAULT_BUDGET)).await?;
        }
        (_, Answer::Remembered(remembered)) => {
            remembered.message += &how_to_draft(&remembered.message).map(|how| format!(" {how}.")).unwrap_or_default();
        }
        _ => {}
    }
    Ok(serde_json::to_string(&answer).unwrap_or_default())
}

/// What to add to advice that names a write which is no tool.
fn how_to_draft(advice: &str) -> Option<String> {
    let is_draftable = |name: &&str| {
        !NAMES.contains(name) && OPERATIONS.iter().any(|row| row.name == *name && row.class == Class::Write)
    };
    let name = backticked(advice).find(is_draftable)?;
    Some(format!("You have no tool `{name}`: ask for it with `propose`, as a call with that `op`"))
}

fn reworded(error: Error) -> Error {
    // Help that speaks of a shared space explains why an id from `recall` was refused.
    if error.code == Code::NotFound && !error.help.as_deref().is_some_and(|help| help.contains("shared space")) {
        return error.help("take the id from `recall`, `report` or the answer to a write");
    }
    match error.help.as_deref().and_then(|help| Some(format!("{help}. {}", how_to_draft(help)?))) {
        Some(help) => error.help(help),
        None => error,
    }
}

/// A model that has just saved something, and does not find it, would take it for lost and save it again.
async fn note_waiting_matches(session: &Session, bundle: &mut Bundle, budget: u32) -> Result<()> {
    let waiting = bundle.left_out.iter().filter(|miss| miss.reasons == [Reason::AwaitingReview]);
    let ids: Vec<String> = waiting.map(|miss| miss.id.clone()).collect();
    if ids.is_empty() {
        return Ok(());
    }
    // Directives are left out whatever the query, so only the others are matches.
    let records = list(session, List { ids: Some(ids), ..List::default() }).await?.records;
    let line = match records.iter().filter(|listed| !listed.record.kind.is_directive()).count() {
        0 => return Ok(()),
        1 => "\n1 matching record is stored, but is not shown until a person approves it.".to_owned(),
        count => format!("\n{count} matching records are stored, but are not shown until a person approves them."),
    };
    let tokens = bundle.tokens + estimate_tokens(&line) as u32 + 1;
    if tokens <= budget {
        bundle.text += &line;
        bundle.tokens = tokens;
    }
    Ok(())
}
