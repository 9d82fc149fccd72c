//! The tools that a model is given. Their definitions are generated; this is what a call to one does.
//!
//! The packages reach it through two calls that are not in the table of operations: `tool` and `briefing`. Each only
//! runs ordinary operations, as the caller's handle.

mod briefing;
mod coding;
mod full;

pub(crate) use briefing::briefing;
use serde::Deserialize;
use serde_json::{Map, Value};
use stillso_types::api::{Answer, Class, NamedValues, OPERATIONS, Request};
use stillso_types::error::{Code, Error, Result};

use crate::host::{Session, surrogates};

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ToolSet {
    /// Nine tools, each the operation of its name.
    Full,
    /// Five tools for a coding agent.
    Coding,
}

/// A model's call, with what the application has fixed for it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(crate) struct ToolCall {
    tools: ToolSet,
    name: String,
    /// An object, or its JSON text.
    #[serde(default)]
    args: Value,
    #[serde(default)]
    setting: Setting,
    /// Only the tools that store nothing may run.
    #[serde(default)]
    read_only: bool,
}

/// The session and the context of every read.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct Setting {
    session: Option<String>,
    context: Option<NamedValues>,
}

/// Returns the operation's answer in the wire form, or for the coding tools, a `message` for the model.
pub(crate) async fn call(session: &Session, call: ToolCall) -> Result<String> {
    let mut names = match call.tools {
        ToolSet::Full => full::NAMES.to_vec(),
        ToolSet::Coding => coding::NAMES.to_vec(),
    };
    if call.read_only {
        names.retain(|name| OPERATIONS.iter().any(|row| row.name == *name && row.class == Class::Read));
    }
    if !names.contains(&call.name.as_str()) {
        return Err(Error::invalid("", "there is no such tool").help(format!("use one of: {}", names.join(", "))));
    }
    let args = arguments(call.args)?;
    if call.read_only && args.get("log") == Some(&Value::Bool(true)) {
        let refusal = Error::new(Code::Forbidden, "these tools store nothing, not even a receipt");
        return Err(refusal.at("log").help("leave it out"));
    }
    match call.tools {
        ToolSet::Full => full::call(session, &call.name, args, call.setting).await,
        ToolSet::Coding => coding::call(session, &call.name, args, call.setting).await,
    }
}

async fn run(session: &Session, op: &str, args: &Value) -> Result<Answer> {
    perform(session, &Request::parse(op, args)?).await
}

async fn perform(session: &Session, request: &Request) -> Result<Answer> {
    match request {
        Request::Read(read) => Box::pin(session.read(read)).await,
        Request::Write(write) => Box::pin(session.write_beside_shared(write)).await,
        Request::Workflow(_) => Err(Error::invalid("", "no tool runs this operation")),
    }
}

/// Some clients fill every optional argument, so one that is blank counts as absent.
fn arguments(given: Value) -> Result<Map<String, Value>> {
    let given = match given {
        Value::String(text) if !text.trim().is_empty() => {
            serde_json::from_str(&surrogates::mend(&text)).unwrap_or(Value::Bool(false))
        }
        Value::String(_) | Value::Null => Value::Object(Map::new()),
        given => given,
    };
    let Value::Object(mut args) = given else {
        return Err(Error::invalid("", "the arguments are not a JSON object").help("follow the tool's schema"));
    };
    for list in args.values_mut().filter_map(Value::as_array_mut) {
        list.retain(|item| !is_blank(item));
    }
    args.retain(|_, value| !is_blank(value));
    Ok(args)
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// The names that a message puts in backticks.
fn backticked(message: &str) -> impl Iterator<Item = &str> {
    message.split('`').skip(1).step_by(2)
}
