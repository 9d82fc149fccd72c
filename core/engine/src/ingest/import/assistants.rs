//! What other assistants hold on a user: the data exports of ChatGPT and Claude, and Letta's agent files.
//!
//! Of a conversation, only what the two sides said to each other is read: no reasoning, tool traffic or attachments.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use stillso_rules::derived_ids::digest;
use stillso_text::statements::sentences;
use stillso_types::api::ImportFormat;
use stillso_types::error::{Error, Result};
use stillso_types::sorting::Sorting;
use stillso_types::time::Time;

use super::{Found, InputLocation};
use crate::ingest::messages::{Conversation, time_in};

const NOT_SPEAKERS: [&str; 6] = ["system", "developer", "tool", "function", "approval", "summary"];

/// The format of an object at the top of a file, by the names of its fields.
pub fn format_of(has: &dyn Fn(&str) -> bool) -> Option<ImportFormat> {
    if has("mapping") && (has("current_node") || has("title") || has("conversation_id")) {
        Some(ImportFormat::Chatgpt)
    } else if has("chat_messages") || has("conversations_memory") {
        Some(ImportFormat::Claude)
    } else if (has("agents") && has("blocks")) || has("core_memory") {
        Some(ImportFormat::Letta)
    } else {
        None
    }
}

pub fn read(place: InputLocation, object: &Value, found: &mut Found) -> Result<()> {
    match found.format {
        ImportFormat::Chatgpt => chatgpt(place, object, found),
        ImportFormat::Claude => claude(place, object, found),
        _ => letta(place, object, found),
    }
}

/// Exports list the newest conversation first, and a model must read of a change after what it changed.
pub fn put_in_order(found: &mut Found) {
    let start = |conversation: &Conversation| conversation.turns.iter().find_map(|turn| turn.at).map(|at| at.start);
    found.conversations.order_by_key(|(_, conversation)| start(conversation));
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

fn list<'a>(value: &'a Value, pointer: &str) -> &'a [Value] {
    value.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The parts that are text, or are of one of these types.
fn joined(parts: &[Value], types: &[&str]) -> String {
    let texts = parts.iter().filter_map(|part| {
        let is_wanted = ["/type", "/content_type"].iter().any(|field| types.contains(&text(part, field)));
        part.as_str().or(is_wanted.then(|| text(part, "/text")))
    });
    Vec::from_iter(texts).join("\n")
}

/// Adds a turn of the user's or the assistant's, and counts the others' as skipped. An unknown role is an error.
fn push(
    conversation: &mut Conversation,
    place: InputLocation,
    role: &str,
    words: &str,
    id: &str,
    at: Option<&Value>,
) -> Result<()> {
    if NOT_SPEAKERS.contains(&role.trim().to_lowercase().as_str()) {
        conversation.skipped += 1;
        return Ok(());
    }
    conversation.push(
        place,
        &json!({"role": role, "content": words, "id": Some(id).filter(|id| !id.is_empty()), "created_at": at}),
    )
}

fn chatgpt(place: InputLocation, chat: &Value, found: &mut Found) -> Result<()> {
    let not_a_tree = || place.locate(Error::invalid("mapping", "expected an object").help("export the file again"));
    let nodes = chat.get("mapping").and_then(Value::as_object).ok_or_else(not_a_tree)?;
    // An edited or regenerated message leaves a branch behind. The user last saw the one that ends at `current_node`.
    let time = |node: &Value| node.pointer("/message/create_time").and_then(Value::as_f64).unwrap_or_default();
    let leaves = nodes.iter().filter(|(_, node)| list(node, "/children").is_empty());
    let newest = leaves.max_by(|one, other| time(one.1).total_cmp(&time(other.1))).map(|(id, _)| id.as_str());
    let mut next =
        Some(text(chat, "/current_node")).filter(|id| nodes.contains_key(*id)).or(newest).unwrap_or_default();
    let (mut branch, mut seen) = (Vec::new(), BTreeSet::new());
    while let Some(node) = nodes.get(next).filter(|_| seen.insert(next)) {
        branch.extend(node.get("message").filter(|message| message.is_object()));
        next = text(node, "/parent");
    }

    let mut conversation = Conversation::default();
    let mut at = chat.get("create_time");
    for message in branch.into_iter().rev() {
        at = message.get("create_time").filter(|time| time.as_f64().is_some_and(|time| time > 0.0)).or(at);
        // What the user wrote about themselves in the settings stands in a code fence, after a preamble.
        let about_user = text(message, "/content/user_profile");
        let about_user = about_user.split("```").nth(1).unwrap_or(about_user);
        add_notes(
            place,
            about_user,
            "chatgpt",
            time_in(chat, &["create_time"]).map_err(|error| place.locate(error))?,
            found,
        )?;

        let is_shown = message.pointer("/metadata/is_visually_hidden_from_conversation") != Some(&Value::Bool(true))
            && ["", "all"].contains(&text(message, "/recipient"))
            && ["", "text", "multimodal_text"].contains(&text(message, "/content/content_type"));
        let words = without_citations(&joined(list(message, "/content/parts"), &["audio_transcription"]));
        let role = if is_shown { text(message, "/author/role") } else { "system" };
        push(&mut conversation, place, role, &words, text(message, "/id"), at)?;
    }
    let name = ["/conversation_id", "/id"].iter().map(|field| text(chat, field)).find(|name| !name.is_empty());
    found.conversations.push((name.map(str::to_owned), conversation));
    Ok(())
}

/// ChatGPT puts each of its references to a web page between two characters of the private use area.
fn without_citations(words: &str) -> String {
    let mut pieces = words.split('\u{e200}');
    let first = pieces.next().into_iter();
    first.chain(pieces.map(|piece| piece.split_once('\u{e201}').map_or(piece, |(_, rest)| rest))).collect()
}

fn claude(place: InputLocation, object: &Value, found: &mut Found) -> Result<()> {
    let projects = object.get("project_memories").and_then(Value::as_object).into_iter().flat_map(|all| all.values());
    for notes in object.get("conversations_memory").into_iter().chain(projects).filter_map(Value::as_str) {
        add_notes(place, notes, "claude", None, found)?;
    }
    let mut conversation = Conversation::default();
    for message in list(object, "/chat_messages") {
        // `text` may repeat the reasoning and the tool calls, so it serves only where there are no parts.
        let parts = list(message, "/content");
        let words = if parts.is_empty() { text(message, "/text").to_owned() } else { joined(parts, &["text"]) };
        let at = message.get("created_at").or(object.get("created_at"));
        push(&mut conversation, place, text(message, "/sender"), &words, text(message, "/uuid"), at)?;
    }
    let name = Some(text(object, "/uuid")).filter(|name| !name.is_empty());
    found.conversations.push((name.map(str::to_owned), conversation));
    Ok(())
}

/// An older file is one agent, with its blocks in `core_memory`.
fn letta(place: InputLocation, file: &Value, found: &mut Found) -> Result<()> {
    let saved = time_in(file, &["updated_at", "created_at"]).map_err(|error| place.locate(error))?;
    for block in [list(file, "/blocks"), list(file, "/core_memory")].concat() {
        let value = text(&block, "/value").trim();
        if text(&block, "/label") != "persona" {
            add_notes(place, value, "letta", saved, found)?;
        } else if !value.is_empty() {
            // "I am Sam" is the assistant's word on itself, and no fact about the user.
            let persona = json!({"kind": "episode", "text": value, "source": "assistant", "stated_at": saved});
            found.add(place, persona)?.digest = digest(&["letta", found.scope, value]);
        }
    }
    let agents = if file.get("agents").is_some() { list(file, "/agents") } else { std::slice::from_ref(file) };
    for agent in agents {
        let mut conversation = Conversation::default();
        for message in list(agent, "/messages") {
            // Its ids are only places in the list, which differ between exports.
            push(
                &mut conversation,
                place,
                text(message, "/role"),
                &letta_words(message),
                "",
                message.get("created_at"),
            )?;
        }
        let name = Some(text(agent, "/name")).filter(|name| !name.is_empty());
        found.conversations.push((name.map(|name| format!("letta-{name}")), conversation));
    }
    Ok(())
}

/// An agent that calls tools speaks through `send_message`, and its own text is thought. A user's may be wrapped in JSON.
fn letta_words(message: &Value) -> String {
    let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap_or_default();
    let calls = list(message, "/tool_calls");
    if !calls.is_empty() {
        let sent = calls.iter().filter(|call| text(call, "/function/name") == "send_message");
        let sent = sent.map(|call| text(&parsed(text(call, "/function/arguments")), "/message").to_owned());
        return Vec::from_iter(sent).join("\n");
    }
    let words = [text(message, "/content"), &joined(list(message, "/content"), &["text"])].concat();
    let wrapper = parsed(&words);
    match text(&wrapper, "/type") {
        "user_message" => text(&wrapper, "/message").to_owned(),
        "heartbeat" | "login" | "system_alert" => String::new(),
        _ => words,
    }
}

/// Adds a fact for each sentence of some notes, so that each can change by itself.
fn add_notes(place: InputLocation, notes: &str, source: &str, at: Option<Time>, found: &mut Found) -> Result<()> {
    let is_heading = |line: &&str| line.starts_with('#') || (line.starts_with('*') && line.ends_with('*'));
    let lines = notes.lines().map(str::trim).filter(|line| !is_heading(line));
    for sentence in lines.flat_map(|line| sentences(line.trim_start_matches(['-', '*', '•', ' ']))) {
        // "Age: ?" is a blank in a form.
        if sentence.contains(char::is_alphabetic) && !sentence.ends_with([':', '?']) {
            let fact = json!({"text": sentence, "source": found.source.as_deref().unwrap_or(source), "stated_at": at});
            found.add(place, fact)?.digest = digest(&[source, found.scope, sentence]);
        }
    }
    Ok(())
}
