//! From the JSON that a binding passes to the function that does the work, and back.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;
use stillso_types::api::{self, OPERATIONS, Permit, Request, Workflow};
use stillso_types::error::{Code, Error, Result};
use stillso_types::handle::Handle;
use stillso_types::limits::{self, at_most};

use crate::host::Session;
use crate::host::state::check_space_name;
use crate::host::surrogates;
use crate::ingest;
use crate::page::{self, Admitted};
use crate::tools;

pub(crate) async fn run(session: &Session, op: &str, text: String) -> Result<String> {
    let args = json(&text)?;
    drop(text);
    match op {
        "tool" => return Box::pin(tools::call(session, api::parse(&args)?)).await,
        "briefing" => return Box::pin(tools::briefing(session, api::parse(&args)?)).await.map(wire),
        _ => {}
    }
    let (op, args) = match op {
        "page" => match Box::pin(page::admit(session, &args)).await? {
            Admitted::Viewer(viewer) => return Ok(wire(viewer)),
            Admitted::Call(op, args) => (Cow::Owned(op), args),
        },
        _ => (Cow::Borrowed(op), args),
    };
    let op = &*op;
    if let Some(row) = OPERATIONS.iter().find(|row| row.name == op) {
        session.handle.check_whole_space(row.permit, op)?;
    }
    let mut request = Request::parse(op, &args)?;
    drop(args);
    if let Some(options) = session.options() {
        options.fill(&mut request);
    }
    match request {
        Request::Read(read) => session.read(&read).await.map(wire),
        Request::Write(api::Write::Remember(given)) if ingest::is_plain_sentence(session, &given) => {
            Box::pin(ingest::remember(session, &given)).await.map(wire)
        }
        Request::Write(write) => session.write_beside_shared(&write).await.map(wire),
        // These futures are large and rare, so they are kept out of the one that every call allocates.
        Request::Workflow(workflow) => Box::pin(run_workflow(session, workflow)).await,
    }
}

async fn run_workflow(session: &Session, request: Workflow) -> Result<String> {
    match request {
        Workflow::VerifyStore(_) => session.verify_store().await.map(wire),
        Workflow::Repair(_) => session.repair().await.map(wire),
        Workflow::Resume(_) => session.resume(Box::pin(ingest::resume(session))).await.map(wire),
        Workflow::Reembed(_) => session.reembed(Box::pin(ingest::resume(session))).await.map(wire),
        Workflow::Spaces(request) => session.spaces(&request).await.map(wire),
        Workflow::DropSpace(request) => session.drop_space(&request).await.map(wire),
        Workflow::Export(request) if request.is_whole_space() => session.export().await.map(wire),
        Workflow::Export(request) => session.export_part(&request).await.map(wire),
        Workflow::Import(request) => ingest::import(session, &request).await.map(wire),
        Workflow::ExportCsv(request) => ingest::export_csv(session, &request).await.map(wire),
        Workflow::Ingest(request) => ingest::ingest(session, &request).await.map(wire),
        Workflow::Draft(request) => ingest::draft(session, &request).await.map(wire),
        Workflow::Summarise(request) => ingest::summarise(session, &request).await.map(wire),
        Workflow::Consolidate(request) => ingest::consolidate(session, &request).await.map(wire),
        Workflow::Rebuild(_) => ingest::rebuild(session).await.map(wire),
    }
}

/// The handle that `open` returns.
pub fn root_handle() -> String {
    wire(Handle::default())
}

/// The handle for `view`.
pub fn narrow(from: &str, view: &str) -> Result<String> {
    handle(from)?.narrow(&api::parse(&json(view)?)?).map(wire)
}

/// Refuses `space` for a bad name, or for a handle that may not leave its own.
pub fn check_space(from: &str, space: &str) -> Result<()> {
    handle(from)?.check_whole_space(Permit::WholeSpaceHost, "space")?;
    check_space_name("id", space)
}

fn wire(answer: impl Serialize) -> String {
    serde_json::to_string(&answer).unwrap_or_default()
}

pub(crate) fn handle(text: &str) -> Result<Handle> {
    serde_json::from_str(text).map_err(|_| Error::invalid("handle", "not a handle"))
}

pub(crate) fn json(text: &str) -> Result<Value> {
    at_most("", text.len(), limits::REQUEST_BYTES, "bytes of arguments")?;
    let mended = surrogates::mend(text);
    let args = serde_json::from_str(&mended).map_err(|error| {
        if error.to_string().starts_with("recursion limit") {
            Error::new(Code::TooLarge, "the arguments are nested too deeply").help("flatten them")
        } else {
            Error::invalid("", "the arguments are not JSON").help("pass only text, finite numbers, lists and objects")
        }
    })?;
    if matches!(mended, Cow::Owned(_)) {
        refuse_mended_names(&args, false)?;
    }
    Ok(args)
}

/// Mending could make one name of two, and these names decide who reads what. The JSON reader bounds the depth.
fn refuse_mended_names(value: &Value, is_name: bool) -> Result<()> {
    match value {
        Value::String(text) if is_name && text.contains(char::REPLACEMENT_CHARACTER) => {
            Err(Error::invalid("", "this name holds half of a surrogate pair")
                .help("do not cut a name inside a character"))
        }
        Value::Array(items) => items.iter().try_for_each(|item| refuse_mended_names(item, is_name)),
        Value::Object(fields) => {
            for (name, field) in fields {
                if !matches!(name.as_str(), "messages" | "metadata" | "when" | "context" | "prediction" | "result") {
                    let is_name =
                        matches!(name.as_str(), "scope" | "scopes" | "actor" | "owners" | "trusted" | "session");
                    refuse_mended_names(field, is_name).map_err(|error| error.at(name))?;
                }
            }
            Ok(())
        }
        _ => Ok(()),
    }
}
