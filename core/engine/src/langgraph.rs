//! How an item of a LangGraph store is kept as a record, so that each package reads what the other wrote.
//!
//! An item is a fact from the source `langgraph`. Its namespace is the scope, its key the subject, and its exact value is
//! JSON text in the metadata. Labels and keys are percent-encoded, which each package's own URL decoder undoes.

use std::fmt::Write;

use serde::Deserialize;
use serde_json::{Value, json};
use stillso_types::api;
use stillso_types::error::Result;

use crate::dispatch;

const SOURCE: &str = "langgraph";
const ATTRIBUTE: &str = "value";
const VALUE_CHARACTERS: usize = 1000;
const TEXT_CHARACTERS: usize = 60_000;

/// A namespace, or an item in it.
#[derive(Deserialize)]
struct Address {
    /// The scope below which all namespaces lie.
    root: Option<String>,
    namespace: Vec<String>,
    key: Option<String>,
}

#[derive(Deserialize)]
struct Put {
    address: Address,
    /// The value, as the package's own JSON library writes it.
    json: String,
    /// The texts by which it can be found.
    lines: Vec<String>,
    /// Whether the put limits which fields are indexed.
    has_index: bool,
    ttl_minutes: Option<f64>,
    /// The ids of the item's standing records.
    replaces: Vec<String>,
    /// When the item was first put, if this is not its first put.
    created_at: Option<String>,
}

/// The filters of `list` that find the records in and below a namespace, or those of one item. All is JSON.
pub fn langgraph_filters(address: &str) -> Result<String> {
    Ok(filters(&api::parse(&dispatch::json(address)?)?).to_string())
}

/// The arguments of `remember` for a put. All is JSON.
pub fn langgraph_record(put: &str) -> Result<String> {
    let put: Put = api::parse(&dispatch::json(put)?)?;
    let key = put.address.key.as_deref().unwrap_or_default();
    let mut text = format!("{key}:");
    for line in &put.lines {
        text.push('\n');
        text.push_str(line);
    }
    // A value is searched too, so it must hold no field that the put left out of the index.
    let value = if put.has_index { &text } else { &put.json };
    let kept = match &put.created_at {
        Some(created_at) => json!({"key": key, "json": put.json, "created_at": created_at}),
        None => json!({"key": key, "json": put.json}),
    };
    let record = json!({
        "scope": scope(&put.address).unwrap_or_default(),
        "subject": subject(key),
        "attribute": ATTRIBUTE,
        "value": value.chars().take(VALUE_CHARACTERS).collect::<String>(),
        "text": text.chars().take(TEXT_CHARACTERS).collect::<String>(),
        "source": SOURCE,
        // So an item is stale only when its successor was erased or expired, and then it must not come back.
        "fresh_for": "forever",
        "keep_for": put.ttl_minutes.map(|minutes| format!("{}m", minutes.ceil())),
        "replaces": Some(&put.replaces).filter(|ids| !ids.is_empty()),
        "metadata": {SOURCE: kept},
    });
    Ok(record.to_string())
}

fn filters(address: &Address) -> Value {
    let key = address.key.as_deref();
    json!({
        "kind": "fact",
        "source": SOURCE,
        "scope": scope(address),
        "subject": key.map(subject),
        "attribute": key.map(|_| ATTRIBUTE),
    })
}

/// `None` for the empty namespace of a store that has no root.
fn scope(address: &Address) -> Option<String> {
    let is_fit = |letter: char| !matches!(letter, '%' | '/') && !letter.is_control() && !letter.is_whitespace();
    let labels = address.namespace.iter().map(|label| percent_encoded(label, is_fit));
    let root = address.root.clone().filter(|root| !root.is_empty());
    let scope = root.into_iter().chain(labels).collect::<Vec<_>>().join("/");
    Some(scope).filter(|scope| !scope.is_empty())
}

/// Subjects match in any letter case and Unicode form, and keys do not.
fn subject(key: &str) -> String {
    if key.is_empty() {
        return "%".to_owned();
    }
    percent_encoded(key, |letter| letter.is_ascii_lowercase() || letter.is_ascii_digit() || "._:/@-".contains(letter))
}

fn percent_encoded(text: &str, is_fit: impl Fn(char) -> bool) -> String {
    let mut encoded = String::new();
    for letter in text.chars() {
        if is_fit(letter) {
            encoded.push(letter);
            continue;
        }
        for byte in letter.encode_utf8(&mut [0; 4]).bytes() {
            _ = write!(encoded, "%{byte:02X}");
        }
    }
    encoded
}
