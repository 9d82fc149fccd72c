//! From the JSON that a binding passes to the function that does the work, and back.

use serde::Serialize;
use serde_json::Value;

use super::Session;
use super::api::{HostPermit, HostRequest};
use super::engine::check_space_name;
use crate::api::{self, Request};
use crate::error::{Code, Error, Result};
use crate::handle::Handle;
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
    serde_json::from_str(text).map_err(|error| {
        let complaint = error.to_string();
        if complaint.starts_with("recursion limit") {
            Error::new(Code::TooLarge, "the arguments are nested too deeply").help("flatten them")
        } else if complaint.contains("surrogate") || complaint.contains("hex escape") {
            Error::invalid("", "a text holds half of a surrogate pair").help("do not cut text inside a character")
        } else {
            Error::invalid("", "the arguments are not JSON").help("pass only text, finite numbers, lists and objects")
        }
    })
}
