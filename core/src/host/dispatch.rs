//! From the JSON that a binding passes to the function that does the work, and back.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;

use super::Session;
use super::api::{HostPermit, HostRequest};
use super::engine::check_space_name;
use crate::api::{self, Request};
use crate::error::{Code, Error, Result};
use crate::handle::Handle;
use crate::host::surrogates;
use crate::ingest;
use crate::limits::{self, at_most};

pub(super) async fn run(session: &Session, op: &str, text: String) -> Result<String> {
    let args = json(&text)?;
    drop(text);
    let Some(request) = HostRequest::parse(&session.handle, op, &args)? else {
        let request = Request::parse(op, &args)?;
        drop(args);
        return session.perform(&request).await.map(wire);
    };
    // These futures are large and rare, so they are kept out of the one that every call allocates.
    Box::pin(run_on_store(session, request)).await
}

async fn run_on_store(session: &Session, request: HostRequest) -> Result<String> {
    match request {
        HostRequest::VerifyStore(_) => session.verify_store().await.map(wire),
        HostRequest::Repair(_) => session.repair().await.map(wire),
        HostRequest::Resume(_) => session.resume().await.map(wire),
        HostRequest::Reembed(_) => session.reembed().await.map(wire),
        HostRequest::Spaces(request) => session.spaces(&request).await.map(wire),
        HostRequest::DropSpace(request) => session.drop_space(&request).await.map(wire),
        HostRequest::Export(_) => session.export().await.map(wire),
        HostRequest::Import(request) => ingest::import(session, &request).await.map(wire),
        HostRequest::ExportCsv(request) => ingest::export_csv(session, &request).await.map(wire),
        HostRequest::Ingest(request) => ingest::ingest(session, &request).await.map(wire),
        HostRequest::Draft(request) => ingest::draft(session, &request).await.map(wire),
        HostRequest::Summarise(request) => ingest::summarise(session, &request).await.map(wire),
        HostRequest::Consolidate(request) => ingest::consolidate(session, &request).await.map(wire),
        HostRequest::Rebuild(_) => ingest::rebuild(session).await.map(wire),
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
    HostPermit::Host.check(&handle(from)?, "space")?;
    check_space_name("id", space)
}

fn wire(answer: impl Serialize) -> String {
    serde_json::to_string(&answer).unwrap_or_default()
}

pub(super) fn handle(text: &str) -> Result<Handle> {
    serde_json::from_str(text).map_err(|_| Error::invalid("handle", "not a handle"))
}

pub(super) fn json(text: &str) -> Result<Value> {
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
