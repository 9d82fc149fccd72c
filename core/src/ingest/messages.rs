//! Reads chat messages, in the shapes that the common SDKs give them, and keeps only what is memory.

use std::borrow::Cow;

use serde_json::Value;

use super::import::Place;
use crate::error::{Error, Result, suggest};
use crate::handle::Handle;
use crate::limits::TEXT_BYTES;
use crate::secret;
use crate::time::{Millis, Time, WRITABLE};

/// Our own bundle's sections. Storing them would make recalled text into new evidence.
const RECALLED: [&str; 3] = ["directives", "evidence", "warnings"];
/// Reasoning and hidden prompts, as models and frameworks mark them within a text.
const HIDDEN: [&str; 5] = ["think", "thinking", "reasoning", "system", "system-reminder"];
/// A system prompt shorter than this may be repeated by chance.
const DISTINCT_PROMPT_BYTES: usize = 24;
/// How many system prompts are looked for in the later turns.
const PROMPTS: usize = 8;
const TIME_FIELDS: [&str; 7] = ["stated_at", "created_at", "createdAt", "timestamp", "create_time", "time", "date"];
const ROLES: [(&str, Option<Party>); 9] = [
    ("user", Some(Party::User)),
    ("human", Some(Party::User)),
    ("assistant", Some(Party::Assistant)),
    ("ai", Some(Party::Assistant)),
    ("model", Some(Party::Assistant)),
    ("tool", Some(Party::Tool)),
    ("function", Some(Party::Tool)),
    ("system", None),
    ("developer", None),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Party {
    User,
    Assistant,
    Tool,
}

impl Party {
    pub fn word(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
        }
    }
}

/// What one message adds to a conversation.
#[derive(Debug, Clone)]
pub struct Turn {
    /// Where the message stands in the caller's list or file.
    pub place: Place,
    pub party: Party,
    pub name: Option<String>,
    /// The caller's own id for the message.
    pub id: Option<String>,
    pub at: Option<Time>,
    pub text: String,
    pub redacted: bool,
}

impl Turn {
    /// Who said it, as the source of its episode. A user with no name is the person who is calling, if one is.
    pub fn speaker(&self, caller: &Handle) -> String {
        let own = caller.actor.strip_prefix("person:").filter(|_| self.party == Party::User);
        self.name.as_deref().or(own).unwrap_or(self.party.word()).to_owned()
    }
}

/// A conversation, read one message at a time.
#[derive(Default)]
pub struct Conversation {
    pub turns: Vec<Turn>,
    pub skipped: u32,
    prompts: Vec<String>,
}

impl Conversation {
    pub fn push(&mut self, place: Place, message: &Value) -> Result<()> {
        self.read(place, &unwrapped(message)).map_err(|error| place.locate(error))
    }

    fn read(&mut self, place: Place, message: &Value) -> Result<()> {
        let party = party_of(message)?;
        let said = match party {
            Some(_) if message.get("role").is_some() && !has_content(message) => {
                return Err(Error::invalid("content", "`content` is required").help("give the message's text"));
            }
            _ => self.without_prompts(text_of(message)?, party),
        };
        let Some(party) = party.filter(|party| !said.is_empty() && !is_our_answer(*party, &said)) else {
            if party.is_none() && said.len() >= DISTINCT_PROMPT_BYTES && self.prompts.len() < PROMPTS {
                self.prompts.push(said);
            }
            self.skipped += 1;
            return Ok(());
        };
        let clean = secret::redact(&said);
        let field = |name| message.get(name).filter(|value| value.is_string() || value.is_number()).map(plain);
        let name = field("name").map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
        let (id, at, redacted) = (field("id"), time_in(message, &TIME_FIELDS)?, matches!(clean, Cow::Owned(_)));
        let turn =
            |text: &str| Turn { place, party, name: name.clone(), id: id.clone(), at, text: text.into(), redacted };
        let mut rest = &*clean;
        while !rest.is_empty() {
            let (piece, more) = cut(rest, TEXT_BYTES);
            self.turns.push(turn(piece));
            rest = more;
        }
        Ok(())
    }

    fn without_prompts(&self, mut text: String, party: Option<Party>) -> String {
        for tag in RECALLED.into_iter().chain(HIDDEN) {
            text = without_sections(&text, tag);
        }
        if party == Some(Party::Assistant) {
            // A chat template may open the reasoning for the model, and a token limit may cut it short.
            let answer = text.rsplit("</think>").next().and_then(|rest| rest.split("<think>").next());
            text = answer.unwrap_or_default().to_owned();
        }
        self.prompts.iter().fold(text, |text, prompt| text.replace(prompt, "")).trim().to_owned()
    }
}

/// The start of `text`, of at most `bytes` and in whole characters, and the rest.
pub fn cut(text: &str, bytes: usize) -> (&str, &str) {
    (0..=bytes).rev().find_map(|end| text.split_at_checked(end.min(text.len()))).unwrap_or((text, ""))
}

/// A string without its quotes, or anything else as JSON.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// The time in the first of these fields that is set: ISO 8601, or seconds or milliseconds since 1970.
pub fn time_in(object: &Value, fields: &[&str]) -> Result<Option<Time>> {
    let set = |field| Some((field, object.get(field).filter(|value| !value.is_null() && *value != "")?));
    let Some((field, value)) = fields.iter().copied().find_map(set) else { return Ok(None) };
    // As seconds, 10^11 is past the year 5000; as milliseconds, it is in 1973.
    let spelt = || value.as_str()?.parse().ok().filter(|count| *count >= 1e8);
    let since_1970 =
        value.as_f64().or_else(spelt).map(|count| if count < 1e11 { count * 1000.0 } else { count } as Millis);
    match since_1970.filter(|millis| WRITABLE.contains(millis)) {
        Some(millis) => Ok(Some(Time::exact(millis))),
        None => plain(value).parse().map(Some).map_err(|complaint: String| Error::invalid(field, complaint)),
    }
}

/// A message without the wrapper that LangChain saves it in: `data` beside a `type`, or `kwargs` beside a class's path.
pub fn unwrapped(message: &Value) -> Cow<'_, Value> {
    let inner = ["data", "kwargs"].iter().find_map(|field| message.get(field)?.as_object());
    let is_wrapper = message.get("role").is_none() && !has_content(message);
    let Some(mut inner) = inner.filter(|inner| is_wrapper && inner.contains_key("content")).cloned() else {
        return Cow::Borrowed(message);
    };
    let class = message.get("id").and_then(|path| path.as_array()?.last()?.as_str()?.split("Message").next());
    inner.insert("type".to_owned(), class.map(Value::from).or(message.get("type").cloned()).unwrap_or_default());
    Cow::Owned(inner.into())
}

/// `None` for what is not a turn: a system prompt, or an item with a `type` but no role, such as a function call.
fn party_of(message: &Value) -> Result<Option<Party>> {
    let named = |field| message.get(field).and_then(Value::as_str).map(|role| role.trim().to_lowercase());
    let known = |name: &str| ROLES.iter().find(|(role, _)| *role == name).map(|(_, party)| *party);
    match (named("role"), named("type")) {
        (Some(role), _) => known(&role).ok_or_else(|| {
            Error::invalid("role", "unknown role").help(suggest(&role, ROLES.iter().map(|(role, _)| *role)))
        }),
        (None, Some(kind)) if kind != "message" => Ok(known(kind.trim_end_matches("messagechunk")).flatten()),
        (None, _) => Err(Error::invalid("", "not a message").help("give an object with `role` and `content`")),
    }
}

fn has_content(message: &Value) -> bool {
    ["content", "parts", "tool_calls", "function_call", "refusal"].iter().any(|field| message.get(field).is_some())
}

fn text_of(message: &Value) -> Result<String> {
    let content = ["content", "parts"].iter().find_map(|field| message.get(field).filter(|value| !value.is_null()));
    match content {
        None => Ok(String::new()),
        Some(Value::String(text)) => Ok(text.clone()),
        Some(Value::Array(parts)) => Ok(parts.iter().filter_map(text_part).collect::<Vec<_>>().join("\n")),
        Some(result) if message.get("role").is_some_and(|role| role == "tool") => Ok(result.to_string()),
        Some(_) => Err(Error::invalid("content", "expected text, or a list of parts")),
    }
}

fn text_part(part: &Value) -> Option<&str> {
    let spoken = match part.get("type").and_then(Value::as_str) {
        Some(kind) => matches!(kind, "text" | "input_text" | "output_text"),
        None => part.get("thought") != Some(&Value::Bool(true)),
    };
    part.get("text").unwrap_or(part).as_str().filter(|_| spoken)
}

/// Whether it is a tool's result that came from this memory, as the answer to `check` does.
fn is_our_answer(party: Party, text: &str) -> bool {
    let has = |answer: &Value, field| answer.get(field).is_some();
    party == Party::Tool
        && serde_json::from_str(text)
            .is_ok_and(|answer| has(&answer, "position") && (has(&answer, "message") || has(&answer, "warnings")))
}

/// The text without whatever stands between `<tag>` and `</tag>`.
fn without_sections(mut text: &str, tag: &str) -> String {
    let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
    let mut kept = String::new();
    while let Some((before, (_, after))) =
        text.split_once(&open).and_then(|(before, rest)| Some((before, rest.split_once(&close)?)))
    {
        kept.push_str(before);
        text = after;
    }
    kept + text
}
