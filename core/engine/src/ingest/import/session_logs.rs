//! The session logs of Claude Code and Codex, as conversations: the user's turns, and the final reply to each.
//!
//! Tool calls and their results are left out. They are most of a log, and the files that they show have moved on.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};
use stillso_types::api::{ImportFormat, Kind, List, Origin};
use stillso_types::error::{Error, Result};

use super::{Found, InputLocation};
use crate::host::Session;
use crate::ingest::messages::Conversation;
use crate::ingest::steps::list_all;

/// A log shows whose it is within this many lines.
const OPENING_LINES: usize = 20;
/// How the turns begin that a client writes in the user's name, other than those in tags.
const NOT_THE_USERS: [&str; 3] = ["# AGENTS.md instructions", "[Request interrupted by user", "Caveat: The messages"];

pub fn format_of(text: &str) -> Option<ImportFormat> {
    let opening = text.lines().filter(|line| line.contains("\"type\"") && line.starts_with('{')).take(OPENING_LINES);
    opening.filter_map(|line| serde_json::from_str::<Value>(line).ok()).find_map(|line| {
        let has = |field: &str| line.get(field).is_some();
        match line.get("type")?.as_str()? {
            "session_meta" | "response_item" | "event_msg" if has("payload") => Some(ImportFormat::Codex),
            "user" | "assistant" if has("sessionId") && has("message") => Some(ImportFormat::ClaudeCode),
            "summary" if has("leafUuid") => Some(ImportFormat::ClaudeCode),
            "file-history-snapshot" | "queue-operation" => Some(ImportFormat::ClaudeCode),
            _ => None,
        }
    })
}

/// Whether a client wrote it, as with `<environment_context>…</environment_context>` and `<command-name>…`.
fn is_the_clients(text: &str) -> bool {
    let tag = text.strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next());
    let is_wrapped = tag.is_some_and(|tag| tag.contains(['_', '-']) || tag == "skill") && text.ends_with('>');
    is_wrapped || NOT_THE_USERS.iter().any(|opening| text.starts_with(opening))
}

/// The role and the words of a line, if it is a turn of the main conversation.
fn turn_of(line: &Value, format: ImportFormat) -> Option<(&str, String)> {
    let is_set = |field: &&str| line.get(*field) == Some(&Value::Bool(true));
    let message = match (format, line.get("type")?.as_str()?) {
        (ImportFormat::Codex, "response_item") => line.get("payload")?,
        (ImportFormat::ClaudeCode, "user" | "assistant") => line.get("message")?,
        _ => return None,
    };
    if ["isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage"].iter().any(is_set) {
        return None;
    }
    let role = message.get("role")?.as_str().filter(|role| matches!(*role, "user" | "assistant"))?;
    let content = message.get("content")?;
    let parts = content.as_array().into_iter().flatten().filter_map(|part| {
        part.get("type")?.as_str().filter(|kind| matches!(*kind, "text" | "input_text" | "output_text"))?;
        part.get("text")?.as_str()
    });
    let parts = content.as_str().into_iter().chain(parts).map(str::trim);
    let parts: Vec<&str> =
        parts.filter(|text| !(text.is_empty() || (role == "user" && is_the_clients(text)))).collect();
    (!parts.is_empty()).then(|| (role, parts.join("\n")))
}

fn session_of(line: &Value) -> Option<&str> {
    let opens = line.get("type")? == "session_meta";
    (if opens { line.pointer("/payload/id") } else { line.get("sessionId") })?.as_str()
}

/// One session of a log.
struct Logged {
    name: Option<String>,
    turns: Vec<(InputLocation, Value)>,
    /// How many of its lines are no turn.
    skipped: u32,
}

/// Leaves out the turns that a hook stored as they were said, and returns how many. Those lack the log's times.
pub async fn drop_hooked_turns(session: &Session, found: &mut Found<'_>) -> Result<u32> {
    let mut dropped = 0;
    for (name, conversation) in found.conversations.iter_mut().filter(|(name, _)| name.is_some()) {
        let (scope, kind) = (Some(found.scope.to_owned()), Some(Kind::Episode));
        let stored = list_all(session, List { scope, kind, thread: name.clone(), ..List::default() }).await?.records;
        let hooked = stored.iter().map(|listed| &listed.record).filter(|turn| turn.origin != Origin::Imported);
        let texts: FxHashSet<&str> = hooked.map(|turn| turn.text.as_str()).collect();
        let before = conversation.turns.len();
        conversation.turns.retain(|turn| !texts.contains(turn.text.as_str()));
        dropped += (before - conversation.turns.len()) as u32;
    }
    Ok(dropped)
}

pub fn read(text: &str, found: &mut Found) -> Result<()> {
    let mut sessions: Vec<Logged> = Vec::new();
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).peekable();
    while let Some((number, line)) = lines.next() {
        let line: Value = match serde_json::from_str(line) {
            Ok(line) => line,
            Err(error) if error.is_eof() && lines.peek().is_none() && !sessions.is_empty() => {
                found.notes.push("The last line is cut short, as in a session that is still going on.".to_owned());
                break;
            }
            Err(_) => {
                let error = Error::invalid("", "this is not JSON").help("a session log has one object on each line");
                return Err(InputLocation::Line(number).locate(error));
            }
        };
        let name = session_of(&line);
        if sessions.last().is_none_or(|last| name.is_some() && last.name.as_deref() != name) {
            sessions.push(Logged { name: name.map(str::to_owned), turns: Vec::new(), skipped: 0 });
        }
        let Some(Logged { turns, skipped, .. }) = sessions.last_mut() else { continue };
        let Some((role, words)) = turn_of(&line, found.format) else {
            *skipped += 1;
            continue;
        };
        let is_reply = |turn: &mut (InputLocation, Value)| turn.1.get("role").is_some_and(|role| role == "assistant");
        if role == "assistant" && turns.pop_if(is_reply).is_some() {
            *skipped += 1;
        }
        turns.push((
            InputLocation::Line(number),
            json!({"role": role, "content": words, "timestamp": line.get("timestamp")}),
        ));
    }
    for Logged { name, turns, skipped } in sessions {
        let mut conversation = Conversation::default();
        conversation.skipped = skipped;
        turns.iter().try_for_each(|(place, turn)| conversation.push(*place, turn))?;
        found.conversations.push((name, conversation));
    }
    Ok(())
}
