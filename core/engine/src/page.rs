//! What the review page may ask. Its servers pass each request on as it came, so this is the only list of that.

use serde::Deserialize;
use serde_json::{Value, json};
use stillso_rules::ops;
use stillso_types::api::parse;
use stillso_types::error::{Code, Error, Result};
use stillso_types::time::Timestamp;

use crate::host::Session;

const READS: [&str; 7] = ["get_policy", "history", "inbox", "inspect", "list", "recall", "why"];
const WRITES: [&str; 12] = [
    "approve",
    "batch",
    "confirm",
    "correct",
    "end",
    "erase",
    "propose",
    "reject",
    "resolve",
    "retract",
    "revoke",
    "set_availability",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `op` and `args`")]
struct PageRequest {
    op: String,
    args: serde_json::Map<String, Value>,
    /// The actor whom the page shows as signed in.
    viewer: Option<String>,
}

pub(crate) enum Admitted {
    /// The page asked who is looking.
    Viewer(Value),
    Call(String, Value),
}

/// Lets a request of the page's through, or refuses it.
pub(crate) async fn admit(session: &Session, request: &Value) -> Result<Admitted> {
    let PageRequest { op, args, viewer } = parse(request)?;
    let (actor, args) = (&session.handle.actor, Value::Object(args));
    if viewer.is_some_and(|viewer| viewer != *actor) {
        return Err(Error::new(Code::Outdated, "someone else has signed in").at("viewer").help("reload the page"));
    }
    if op == "viewer" {
        let areas = session.look(|space| ops::areas(space, &session.handle)).await?;
        let areas: Vec<Value> = areas.iter().map(|(scope, owners)| json!({"scope": scope, "owners": owners})).collect();
        let now = Timestamp(session.now);
        return Ok(Admitted::Viewer(
            json!({"actor": actor, "can_draft": session.has_model, "now": now, "areas": areas}),
        ));
    }
    if !(READS.contains(&op.as_str()) || (op == "draft" && session.has_model)) {
        check_write(&op, &args, false)?;
    }
    Ok(Admitted::Call(op, args))
}

/// A batch or a draft holds only what could be asked alone, except that a draft is how the page adds a record. The
/// JSON reader bounds the depth.
fn check_write(op: &str, args: &Value, is_drafted: bool) -> Result<()> {
    if !(WRITES.contains(&op) || (is_drafted && op == "remember")) {
        return Err(Error::new(Code::Forbidden, "the review page does not offer this operation").at("op"));
    }
    for call in args.get("calls").and_then(Value::as_array).into_iter().flatten() {
        let inner = call.get("op").and_then(Value::as_str).unwrap_or_default();
        check_write(inner, call.get("args").unwrap_or(&Value::Null), op == "propose")?;
    }
    Ok(())
}
