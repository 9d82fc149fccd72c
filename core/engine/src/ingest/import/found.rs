//! What a file holds, as records that are ready to store, each with its place in the file.

use std::borrow::Cow;
use std::fmt;

use serde_json::Value;
use stillso_rules::derived_ids::digest;
use stillso_text::secret;
use stillso_types::api::{self, Origin, Remember};
use stillso_types::api::{Import, ImportFormat};
use stillso_types::error::{Error, Result};
use stillso_types::handle::Handle;
use stillso_types::limits::{self, at_most};

use crate::ingest::messages::Conversation;

/// Where something stands in the caller's input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InputLocation {
    Line(usize),
    /// In a list that is all on one line. Items count from 1, as lines do.
    Item {
        line: usize,
        item: usize,
    },
    /// An index into the `messages` of `ingest`.
    Message(usize),
}

impl fmt::Display for InputLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Item { line, item } => write!(f, "line {line}, item {item}"),
            Self::Message(index) => write!(f, "messages[{index}]"),
        }
    }
}

impl InputLocation {
    /// Puts this place in front of the error's path.
    pub fn locate(self, error: Error) -> Error {
        match (self, &error.path) {
            (Self::Message(_), _) | (_, None) => error.at(&self.to_string()),
            (_, Some(field)) => {
                let path = format!("{self}, {field}");
                error.renamed(&path)
            }
        }
    }
}

pub struct Item {
    pub place: InputLocation,
    pub record: Remember,
    /// Names it in every import of the same content, unless it has an id of its own.
    pub digest: String,
    /// The digest names a memory of another system, whose text may have been edited there.
    pub revisable: bool,
    pub redacted: bool,
}

pub struct Found<'a> {
    pub format: ImportFormat,
    pub scope: &'a str,
    /// Whether the scope was chosen, by the caller or by the bounds of the handle.
    pub scoped: bool,
    pub source: Option<String>,
    pub thread: Option<&'a str>,
    pub items: Vec<Item>,
    /// Each with the name that the file gives it.
    pub conversations: Vec<(Option<String>, Conversation)>,
    pub notes: Vec<String>,
}

impl<'a> Found<'a> {
    pub fn new(args: &'a Import, handle: &Handle, scope: &'a str) -> Self {
        Self {
            format: args.format.unwrap_or(ImportFormat::Records),
            scope,
            scoped: args.scope.is_some() || handle.scopes.is_some(),
            source: args.source.clone(),
            thread: args.thread.as_deref(),
            items: Vec::new(),
            conversations: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Takes the arguments of `remember`.
    pub fn add(&mut self, place: InputLocation, mut fields: Value) -> Result<&mut Item> {
        at_most("", self.items.len() + 1, limits::IMPORT_ITEMS, "records")?;
        if let Some(fields) = fields.as_object_mut() {
            fields.retain(|_, field| !field.is_null());
        }
        let attribute = fields.get("attribute").and_then(Value::as_str).unwrap_or_default().to_owned();
        let mut redacted = false;
        for (name, field) in fields.as_object_mut().into_iter().flatten() {
            redacted |= redact(if name == "value" { &attribute } else { name }, field);
        }
        let mut record: Remember = api::parse(&fields).map_err(|error| place.locate(error))?;
        // No file can say that a person declared something here.
        record.origin = record.origin.filter(|origin| *origin == Origin::Inferred).or(Some(Origin::Imported));
        let scope = record.scope.as_deref().unwrap_or(self.scope);
        let digest = digest(&[scope, self.source.as_deref().unwrap_or_default(), &canonical(&record)]);
        self.items.push(Item { place, record, digest, revisable: false, redacted });
        self.items.last_mut().ok_or_else(crate::ingest::steps::unexpected)
    }
}

/// A record's content, in a form that stays the same when `remember` gains a field.
fn canonical(record: &Remember) -> String {
    let mut fields = serde_json::to_value(record).unwrap_or_default();
    fields.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, field| !field.is_null()));
    fields.to_string()
}

/// Removes the credentials in a field, and says whether there were any. The JSON reader bounds the depth.
fn redact(name: &str, field: &mut Value) -> bool {
    match field {
        Value::String(text) => match secret::redact_field(name, text) {
            Cow::Borrowed(same) if same == text => false,
            clean => {
                *text = clean.into_owned();
                true
            }
        },
        Value::Array(items) => items.iter_mut().filter_map(|item| redact(name, item).then_some(())).count() > 0,
        Value::Object(fields) => {
            fields.iter_mut().filter_map(|(name, field)| redact(name, field).then_some(())).count() > 0
        }
        _ => false,
    }
}
