//! The files of other memory systems, as records: the MCP reference server's graph, and mem0's memories.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use stillso_rules::derived_ids::digest;
use stillso_types::error::{Error, Result};
use stillso_types::limits::PHRASE_BYTES;
use stillso_types::sorting::Collecting;
use stillso_types::time::{DAY, WRITABLE};

use super::{Found, InputLocation};
use crate::ingest::messages::{plain, time_in};

/// The fields of a memory that are kept in its metadata, as Python's and TypeScript's SDKs spell them.
const MEM0_KEPT: [[&str; 2]; 8] = [
    ["id", "id"],
    ["user_id", "userId"],
    ["agent_id", "agentId"],
    ["app_id", "appId"],
    ["run_id", "runId"],
    ["actor_id", "actorId"],
    ["created_at", "createdAt"],
    ["categories", "categories"],
];

/// Where relatives of the MCP memory server put the time of an observation, an entity or a relation.
const MCP_TIMES: [&str; 4] = ["timestamp", "createdAt", "created_at", "date"];

fn required<'a>(item: &'a Value, field: &str, place: InputLocation) -> Result<&'a str> {
    let text = item.get(field).and_then(Value::as_str).map(str::trim).filter(|text| !text.is_empty());
    text.ok_or_else(|| {
        place.locate(
            Error::invalid(field, format!("`{field}` is required, as text")).help("add it, or remove this item"),
        )
    })
}

/// An entity or a relation. Each fact is keyed by its entity, so that erasing that subject finds it.
pub fn mcp(place: InputLocation, item: &Value, found: &mut Found) -> Result<()> {
    let source = found.source.clone().unwrap_or_else(|| "mcp".to_owned());
    let mut add = |subject: &str, attribute: &str, value: &str, text: String, dated: &Value| {
        let mut fact = match value.len() {
            ..=PHRASE_BYTES => {
                json!({"subject": subject, "attribute": attribute, "value": value, "many": true, "text": text, "source": source})
            }
            _ => json!({"text": text, "source": source}),
        };
        let stated_at = time_in(dated, &MCP_TIMES).map_err(|error| place.locate(error))?;
        fact.as_object_mut().into_iter().for_each(|fields| _ = fields.insert("stated_at".to_owned(), json!(stated_at)));
        found.add(place, fact).map(drop)
    };
    if item.get("type").map_or(item.get("relationType").is_some(), |kind| kind == "relation") {
        let [from, relation, to] = ["from", "relationType", "to"].map(|field| required(item, field, place));
        let (from, relation, to) = (from?, relation?, to?);
        return add(from, relation, to, format!("{from} {} {to}", relation.replace('_', " ")), item);
    }
    let name = required(item, "name", place)?;
    if let Ok(kind) = required(item, "entityType", place) {
        add(name, "type", kind, format!("{name} is of type {kind}"), item)?;
    }
    let not_texts = || place.locate(Error::invalid("observations", "expected a list of texts").help("write [\"…\"]"));
    for observation in item.get("observations").and_then(Value::as_array).ok_or_else(not_texts)? {
        let dated = if MCP_TIMES.iter().any(|field| observation.get(field).is_some()) { observation } else { item };
        let text = ["text", "content"].iter().find_map(|field| observation.get(field)).unwrap_or(observation);
        let observation = text.as_str().ok_or_else(not_texts)?.trim();
        if !observation.is_empty() {
            add(name, "observation", observation, format!("{name}: {observation}"), dated)?;
        }
    }
    Ok(())
}

/// One memory. Each user's go to a scope of their own, so that no user reads another's.
pub fn mem0(place: InputLocation, item: &Value, found: &mut Found) -> Result<()> {
    // A store with a graph lists its relations after the memories that they were drawn from.
    if item.get("memory").is_none() && item.get("relationship").is_some() {
        let note = "The graph's relations were left out: they repeat the memories, and name no user.".to_owned();
        found.notes.extend(Some(note).filter(|_| found.notes.is_empty()));
        return Ok(());
    }
    let text = required(item, "memory", place)?;
    let given =
        |names: &[&str]| names.iter().find_map(|name| item.get(name).filter(|field| !field.is_null() && *field != ""));
    let time = |names: &[&str]| time_in(item, names).map_err(|error| place.locate(error));
    let user = given(&["user_id", "userId"]).map(|user| plain(user).replace('%', "%25").replace('/', "%2F"));
    let scope = match user {
        Some(user) if found.scoped => format!("{}/{user}", found.scope),
        user => user.unwrap_or_else(|| found.scope.to_owned()),
    };
    let kept: Map<String, Value> =
        MEM0_KEPT.iter().filter_map(|names| Some((names[0].to_owned(), given(names)?.clone()))).collect();
    let mut metadata = match given(&["metadata"]) {
        Some(Value::Object(own)) => own.clone(),
        own => own.map(|own| ("metadata".to_owned(), own.clone())).into_iter().collect(),
    };
    metadata.extend((!kept.is_empty()).then(|| ("mem0".to_owned(), kept.into())));
    let fact = json!({
        "text": text,
        "scope": scope,
        "source": found.source.as_deref().unwrap_or("mem0"),
        "stated_at": time(&["updated_at", "updatedAt", "created_at", "createdAt"])?,
        "valid_to": time(&["expiration_date", "expirationDate"])?,
        "metadata": Some(metadata).filter(|metadata| !metadata.is_empty()),
    });
    let added = found.add(place, fact)?;
    // A memory that expires on 31 January holds through that day, where `valid_to` is the first day that it does not.
    let is_day = given(&["expiration_date", "expirationDate"]).and_then(Value::as_str).is_some_and(is_day);
    if let Some(end) = added.record.valid_to.as_mut().filter(|_| is_day) {
        end.start = (end.start + DAY).min(*WRITABLE.end());
    }
    if let Some(id) = given(&["id"]) {
        (added.digest, added.revisable) = (digest(&["mem0", &scope, &plain(id)]), true);
    }
    Ok(())
}

fn is_day(text: &str) -> bool {
    text.trim().parse::<chrono::NaiveDate>().is_ok()
}

/// Says where the users' memories went.
pub fn note_users(found: &mut Found) {
    let scopes = found.items.iter().filter_map(|item| item.record.scope.as_deref());
    let scopes: BTreeSet<&str> = scopes.filter(|scope| *scope != found.scope).collect_set();
    if let Some(first) = scopes.first() {
        let note =
            format!("Each user's memories have a scope of their own, such as `{first}`. Users: {}.", scopes.len());
        found.notes.push(note);
    }
}
