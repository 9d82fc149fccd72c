//! Finds the words and the tools' results in a message, as each of the common SDKs lays them out.

use serde_json::Value;
use stillso_types::error::{Error, Result};

/// The fields that may hold a message's text or its parts. The last two are LangChain's.
const CONTENT_FIELDS: [&str; 4] = ["content", "parts", "content_blocks", "contentBlocks"];
/// The fields in which Gemini, Bedrock and the AI SDK 4 put a tool's result within a part.
const RESULT_WRAPPERS: [&str; 4] = ["functionResponse", "function_response", "toolResult", "toolInvocation"];
const RESULT_FIELDS: [&str; 4] = ["output", "result", "content", "response"];
/// The types of part that hold no words to keep, by how they start.
const WORDLESS: [&str; 16] = [
    "image",
    "input_",
    "output_audio",
    "audio",
    "video",
    "file",
    "media",
    "document",
    "resource",
    "reasoning",
    "think",
    "redacted",
    "refusal",
    "source",
    "step-",
    "data-",
];

/// What one message holds.
#[derive(Default)]
pub struct Parts {
    /// What its speaker said.
    pub text: String,
    pub results: Vec<ToolResult>,
    /// Whether it has a part of no known shape.
    pub has_unknown: bool,
}

pub struct ToolResult {
    pub text: String,
    /// The id of the call that it answers.
    pub call: Option<String>,
    pub tool: Option<String>,
}

/// The field, unless it is null: a dump of a Pydantic object has every field that its class could have.
fn given<'a>(object: &'a Value, names: &[&str]) -> Option<&'a Value> {
    names.iter().find_map(|name| object.get(name).filter(|value| !value.is_null()))
}

fn type_of(part: &Value) -> Option<&str> {
    part.get("type").and_then(Value::as_str)
}

pub fn has_content(message: &Value) -> bool {
    CONTENT_FIELDS.iter().chain(&["tool_calls", "function_call", "refusal"]).any(|field| message.get(field).is_some())
}

/// Whether a part, or an item of OpenAI's Responses API, is a tool's call, its result, or something else that is known
/// and is no turn.
pub fn is_known_type(kind: &str) -> bool {
    ["tool", "_call", "mcp_", "compaction", "item_reference", "program", "remove"]
        .iter()
        .any(|word| kind.contains(word))
        || WORDLESS.iter().any(|start| kind.starts_with(start))
}

impl Parts {
    pub fn of(message: &Value, is_from_tool: bool) -> Result<Self> {
        let mut parts = Self::default();
        if message.get("role").is_none() && type_of(message).is_some_and(|kind| kind != "tool" && is_known_type(kind)) {
            parts.results.extend(result_in(message));
            return Ok(parts);
        }
        let is_empty = |value: &Value| value.is_null() || *value == "" || value.as_array().is_some_and(Vec::is_empty);
        match CONTENT_FIELDS.iter().find_map(|field| message.get(field).filter(|value| !is_empty(value))) {
            None => {}
            Some(Value::String(text)) => parts.text.clone_from(text),
            Some(Value::Array(list)) => parts.read(list, is_from_tool),
            Some(data) if is_from_tool => parts.text = data.to_string(),
            Some(_) => return Err(Error::invalid("content", "expected text, or a list of parts")),
        }
        Ok(parts)
    }

    fn read(&mut self, list: &[Value], is_from_tool: bool) {
        let mut texts = Vec::new();
        for part in list {
            if let Some(result) = result_in(part) {
                self.results.push(result);
            } else if let Some(text) = spoken(part) {
                texts.push(text);
            } else if !is_wordless(part) {
                self.has_unknown = true;
            }
        }
        self.text = texts.join("\n");
        if is_from_tool && texts.is_empty() && self.results.is_empty() {
            self.text = text_of_list(list);
        }
    }
}

fn spoken(part: &Value) -> Option<&str> {
    let is_spoken = match type_of(part) {
        Some(kind) => matches!(kind, "text" | "input_text" | "output_text"),
        None => part.get("thought") != Some(&Value::Bool(true)),
    };
    part.get("text").unwrap_or(part).as_str().filter(|_| is_spoken)
}

/// Gemini's and Bedrock's parts have no `type`, and are known by their one field.
fn is_wordless(part: &Value) -> bool {
    const FIELDS: [&str; 13] = [
        "thought",
        "inlineData",
        "inline_data",
        "fileData",
        "file_data",
        "functionCall",
        "function_call",
        "toolUse",
        "reasoningContent",
        "image",
        "document",
        "video",
        "cachePoint",
    ];
    type_of(part).map_or_else(|| given(part, &FIELDS).is_some(), is_known_type)
}

fn result_in(part: &Value) -> Option<ToolResult> {
    let holder = match given(part, &RESULT_WRAPPERS) {
        Some(inner) => inner,
        None => {
            let kind = type_of(part)?;
            // The AI SDK's UI messages have a part of the type `tool-NAME` for each call, with its output once known.
            let is_result = ["tool_result", "call_output", "call_result", "mcp_call", "dynamic-tool"]
                .iter()
                .any(|ending| kind.ends_with(ending));
            (is_result || kind.starts_with("tool-")).then_some(part)?
        }
    };
    let name = |names: &[&str]| given(holder, names).and_then(Value::as_str).map(str::to_owned);
    Some(ToolResult {
        text: text_of_result(given(holder, &RESULT_FIELDS)?),
        call: name(&["tool_use_id", "toolUseId", "toolCallId", "tool_call_id", "call_id", "callId", "id"]),
        tool: name(&["toolName", "name"]),
    })
}

/// A result as text: its words, or else its data as JSON, without images and files. The JSON reader bounds the depth.
fn text_of_result(result: &Value) -> String {
    let wrapped = match type_of(result) {
        Some("text" | "input_text" | "output_text" | "json" | "error-text" | "error-json" | "content") => {
            given(result, &["value", "text", "json"])
        }
        Some(_) if is_media(result) => return String::new(),
        _ if result.as_object().is_some_and(|fields| fields.len() == 1) => given(result, &["text", "json"]),
        _ => None,
    };
    match (wrapped, result) {
        (Some(inner), _) => text_of_result(inner),
        (None, Value::String(text)) => text.clone(),
        (None, Value::Array(list)) => text_of_list(list),
        (None, data) => data.to_string(),
    }
}

/// A list of parts gives their texts. Any other list is a tool's own data.
fn text_of_list(list: &[Value]) -> String {
    let is_part = |item: &Value| {
        let is_bare = item.as_object().is_some_and(|fields| fields.len() == 1);
        let is_typed = type_of(item).is_some_and(|kind| kind == "json" || kind.ends_with("text"));
        is_media(item) || ((is_bare || is_typed) && given(item, &["text", "json"]).is_some())
    };
    if !list.is_empty() && !list.iter().any(is_part) {
        return Value::from(list).to_string();
    }
    let mut texts: Vec<String> = list.iter().filter(|item| !is_media(item)).map(text_of_result).collect();
    texts.retain(|text| !text.is_empty());
    texts.join("\n")
}

/// Whether it is a part with bytes or a link to some. A tool's own `{"type": "file", "name": "a.txt"}` is not.
fn is_media(part: &Value) -> bool {
    const BYTES: [&str; 13] = [
        "source",
        "data",
        "base64",
        "url",
        "image",
        "image_url",
        "file",
        "file_data",
        "file_id",
        "fileId",
        "file_url",
        "resource",
        "encrypted_content",
    ];
    let is_named = match type_of(part) {
        Some("computer_screenshot" | "web_search_result") => true,
        Some(kind) => WORDLESS.iter().any(|start| kind.starts_with(start)),
        None => {
            return ["image", "document", "video"]
                .iter()
                .any(|name| part.pointer(&format!("/{name}/source")).is_some());
        }
    };
    is_named && given(part, &BYTES).is_some()
}
