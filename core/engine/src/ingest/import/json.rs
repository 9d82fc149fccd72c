//! Finds the items of a JSON file, whether it has one on each line, a list of them, or an object around the list.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;
use stillso_types::api::ImportFormat;
use stillso_types::error::{Error, Result};

use super::{Found, InputLocation, assistants, memories};
use crate::ingest::messages::{Conversation, is_message, plain, unknown_format};

/// The fields under which other systems put their lists.
const LISTS: [&str; 6] = ["messages", "results", "memories", "records", "entities", "relations"];
/// The fields that may name a conversation beside its messages.
const THREAD_NAMES: [&str; 5] = ["thread", "thread_id", "conversation_id", "session_id", "id"];

const MORE_PAGES: &str = "This file is one page of several: its `next` is set. Fetch and import the other pages too.";

/// Whether the text starts as JSON does, and not as a table's title such as `[Draft] Rules`.
pub fn starts(text: &str) -> bool {
    let text = text.trim_start();
    text.strip_prefix('[').map_or(text.starts_with('{'), |rest| rest.trim_start().starts_with(['{', '[', ']']))
}

struct Reader<'a, 'b> {
    text: &'a str,
    /// How far the lines have been counted, and the line there.
    counted: (usize, usize),
    format: Option<ImportFormat>,
    found: &'a mut Found<'b>,
    /// Whether the next message starts another conversation, and under which name.
    next_thread: Option<Option<String>>,
    /// Whether the latest page that was read points to another.
    has_next_page: bool,
}

pub fn read(text: &str, format: Option<ImportFormat>, found: &mut Found) -> Result<()> {
    let mut reader = Reader { text, counted: (0, 1), format, found, next_thread: Some(None), has_next_page: false };
    for document in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        reader.document(document.map_err(|error| not_json(&error, 1))?)?;
    }
    if reader.has_next_page {
        found.notes.push(MORE_PAGES.to_owned());
    }
    if matches!(found.format, ImportFormat::Chatgpt | ImportFormat::Claude) {
        assistants::put_in_order(found);
    }
    if found.format == ImportFormat::Mem0 {
        memories::note_users(found);
    }
    if found.conversations.iter().all(|(_, conversation)| conversation.turns.is_empty()) {
        found.conversations.iter().try_for_each(|(_, conversation)| conversation.require_known_format())?;
    }
    Ok(())
}

fn not_json(error: &serde_json::Error, first_line: usize) -> Error {
    let complaint = error.to_string();
    let cause =
        if error.is_eof() { "the file is cut short" } else { complaint.split(" at line ").next().unwrap_or_default() };
    Error::invalid(
        &format!("line {}", first_line + error.line().saturating_sub(1)),
        format!("this is not JSON: {cause}"),
    )
    .help("mend that line, or export the file again")
}

impl Reader<'_, '_> {
    /// The line on which a part of the text starts.
    fn line_of(&mut self, part: &RawValue) -> usize {
        let start = (part.get().as_ptr() as usize).saturating_sub(self.text.as_ptr() as usize);
        let (from, line) = self.counted;
        let breaks = |part: Option<&str>| part.unwrap_or_default().bytes().filter(|byte| *byte == b'\n').count();
        self.counted = (start, line + breaks(self.text.get(from..start)) - breaks(self.text.get(start..from)));
        self.counted.1
    }

    fn document(&mut self, document: &RawValue) -> Result<()> {
        match serde_json::from_str::<Vec<&RawValue>>(document.get()) {
            Ok(items) => self.list(document, &items, true),
            Err(_) => self.wrapper_or_item(document, None),
        }
    }

    /// A list at the top may hold conversations, each a list or an object itself.
    fn list(&mut self, list: &RawValue, items: &[&RawValue], top: bool) -> Result<()> {
        let on_one_line = !list.get().contains('\n');
        self.next_thread.get_or_insert(None);
        for (number, item) in (1..).zip(items) {
            let number = on_one_line.then_some(number);
            match serde_json::from_str::<Vec<&RawValue>>(item.get()) {
                _ if !top => self.item(item, number)?,
                Ok(inner) => self.list(item, &inner, false)?,
                Err(_) => self.wrapper_or_item(item, number)?,
            }
        }
        self.next_thread = Some(None);
        Ok(())
    }

    fn wrapper_or_item(&mut self, object: &RawValue, number: Option<usize>) -> Result<()> {
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(object.get()).unwrap_or_default();
        let list = |name: &&str| {
            let list = *fields.get(*name)?;
            Some((list, serde_json::from_str::<Vec<&RawValue>>(list.get()).ok()?))
        };
        let is_item = ["memory", "role", "text"].iter().any(|name| fields.contains_key(*name));
        let lists: Vec<_> = LISTS.iter().filter(|_| !is_item).filter_map(list).collect();
        if lists.is_empty() || assistants::format_of(&|name| fields.contains_key(name)).is_some() {
            return self.item(object, number);
        }
        self.has_next_page = fields.get("next").is_some_and(|next| !matches!(next.get(), "null" | "false" | r#""""#));
        let name = THREAD_NAMES.iter().find_map(|name| serde_json::from_str::<Value>(fields.get(*name)?.get()).ok());
        self.next_thread = Some(name.filter(|name| name.is_string() || name.is_number()).map(|name| plain(&name)));
        lists.iter().try_for_each(|(list, items)| self.list(list, items, false))
    }

    fn item(&mut self, item: &RawValue, number: Option<usize>) -> Result<()> {
        let line = self.line_of(item);
        let place = number.map_or(InputLocation::Line(line), |item| InputLocation::Item { line, item });
        let item: Value = serde_json::from_str(item.get()).map_err(|error| not_json(&error, line))?;
        if !item.is_object() {
            return Err(place.locate(Error::invalid("", "expected an object").help("give one object for each record")));
        }
        let format = self.format.or_else(|| format_of(&item));
        self.found.format = format.ok_or_else(|| place.locate(unknown_format(&item).help(FORMATS)))?;
        self.format = format;
        match self.found.format {
            ImportFormat::Chatgpt | ImportFormat::Claude | ImportFormat::Letta => {
                if assistants::format_of(&|name| item.get(name).is_some()) != format {
                    return Err(place.locate(unknown_format(&item).help(FORMATS)));
                }
                assistants::read(place, &item, self.found)
            }
            ImportFormat::Mcp => memories::mcp(place, &item, self.found),
            ImportFormat::Mem0 => memories::mem0(place, &item, self.found),
            ImportFormat::Chat => {
                self.found.conversations.extend(self.next_thread.take().map(|name| (name, Conversation::default())));
                self.found.conversations.last_mut().map_or(Ok(()), |(_, conversation)| conversation.push(place, &item))
            }
            _ => self.found.add(place, item).map(drop),
        }
    }
}

const FORMATS: &str = "`import` reads messages with `role` and `content`, records with `text` or a key, mem0's \
    memories, the MCP memory server's graph, the exports of ChatGPT, Claude and Letta, CSV tables and its own exports";

/// The format that a file's first item shows, if any.
fn format_of(item: &Value) -> Option<ImportFormat> {
    let has = |field| item.get(field).is_some();
    let is_record = ["text", "subject", "attribute", "value"].into_iter().any(has);
    if let Some(format) = assistants::format_of(&|name| item.get(name).is_some()).filter(|_| !is_record) {
        Some(format)
    } else if has("memory") {
        Some(ImportFormat::Mem0)
    } else if has("entityType") || has("relationType") || has("observations") {
        Some(ImportFormat::Mcp)
    } else if has("role") || has("type") && is_message(item) {
        Some(ImportFormat::Chat)
    } else if !has("text") && ["user_id", "userId"].into_iter().any(has) {
        Some(ImportFormat::Mem0)
    } else {
        is_record.then_some(ImportFormat::Records)
    }
}
