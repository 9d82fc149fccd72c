//! Reads chat messages, in the shapes that the common SDKs give them, and keeps only what is memory.

use std::borrow::Cow;

use serde_json::Value;
use stillso_text::secret;
use stillso_text::statements::own_words;
use stillso_types::error::{Error, Result, suggest};
use stillso_types::handle::Handle;
use stillso_types::limits::TEXT_BYTES;
use stillso_types::time::{Millis, Time, WRITABLE};

use super::import::InputLocation;
use super::parts::{Parts, ToolResult, has_content, is_known_type};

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
    pub place: InputLocation,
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
    /// The complaint about the first message of no known shape.
    unknown: Option<Error>,
}

impl Conversation {
    pub fn push(&mut self, place: InputLocation, message: &Value) -> Result<()> {
        self.read(place, &unwrapped(message)).map_err(|error| place.locate(error))
    }

    /// Refuses a conversation that gave no turn because its messages are of no known shape.
    pub fn require_known_format(&self) -> Result<()> {
        match &self.unknown {
            Some(error) if self.turns.is_empty() => Err(error.clone()),
            _ => Ok(()),
        }
    }

    fn read(&mut self, place: InputLocation, message: &Value) -> Result<()> {
        let party = party_of(message)?;
        if party.is_some() && !has_content(message) {
            if message.get("role").is_none() {
                return Err(unknown_format(message));
            }
            return Err(Error::invalid("content", "`content` is required").help("give the message's text"));
        }
        let Parts { text, results, has_unknown } = Parts::of(message, party == Some(Party::Tool))?;
        if self.unknown.is_none() && (has_unknown || !is_message(message)) {
            self.unknown = Some(place.locate(unknown_format(message)));
        }
        let field = |name| message.get(name).filter(|value| value.is_string() || value.is_number()).map(plain);
        let stored_before = self.turns.len();
        for ToolResult { text, call, tool } in results {
            let text = self.without_prompts(&text, Some(Party::Tool));
            self.add(
                Turn { place, party: Party::Tool, name: tool, id: call, at: None, text, redacted: false },
                message,
            )?;
        }
        let text = self.without_prompts(&text, party);
        if let Some(party) = party {
            let (name, id) = (field("name"), field("id"));
            self.add(Turn { place, party, name, id, at: None, text, redacted: false }, message)?;
        } else if text.len() >= DISTINCT_PROMPT_BYTES && self.prompts.len() < PROMPTS {
            self.prompts.push(text);
        }
        self.skipped += u32::from(self.turns.len() == stored_before);
        Ok(())
    }

    /// Adds a turn with its message's time and without its credentials, in several pieces if it is long.
    fn add(&mut self, mut turn: Turn, message: &Value) -> Result<()> {
        let said = std::mem::take(&mut turn.text);
        if said.is_empty() || is_our_answer(turn.party, &said) {
            return Ok(());
        }
        let clean = secret::redact(&said);
        turn.name = turn.name.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
        turn.at = time_in(message, &TIME_FIELDS)?;
        turn.redacted = matches!(clean, Cow::Owned(_));
        let mut rest = &*clean;
        while !rest.is_empty() {
            let (piece, more) = cut(rest, TEXT_BYTES);
            self.turns.push(Turn { text: piece.to_owned(), ..turn.clone() });
            rest = more;
        }
        Ok(())
    }

    fn without_prompts(&self, text: &str, party: Option<Party>) -> String {
        let text = own_words(text, party == Some(Party::Assistant));
        self.prompts.iter().fold(text, |text, prompt| text.replace(prompt, "")).trim().to_owned()
    }
}

/// Says that an item is of no format that is read here, and what fields it has.
pub fn unknown_format(item: &Value) -> Error {
    let names = item.as_object().into_iter().flat_map(|fields| fields.keys()).take(8);
    let names: Vec<String> = names.map(|name| format!("`{}`", cut(&secret::redact(name), 40).0)).collect();
    Error::invalid("", format!("unknown format: no message or record can be read from the fields {}", names.join(", ")))
        .help("give each message a `role`, and a `content` that is text or a list of text parts")
}

/// Whether it has a role, or the `type` of a message or of another item that is known.
pub fn is_message(item: &Value) -> bool {
    let item = unwrapped(item);
    let kind = item.get("type").and_then(Value::as_str).unwrap_or_default().to_lowercase();
    let kind = kind.trim_end_matches("messagechunk");
    item.get("role").is_some()
        || is_known_type(kind)
        || (has_content(&item) && ROLES.iter().any(|(role, _)| *role == kind))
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
fn unwrapped(message: &Value) -> Cow<'_, Value> {
    let inner =
        ["data", "kwargs"].iter().find_map(|field| message.get(field).filter(|inner| has_content(inner))?.as_object());
    let is_wrapper = message.get("role").is_none() && !has_content(message);
    let Some(mut inner) = inner.filter(|_| is_wrapper).cloned() else {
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
        (None, _) if message.as_object().is_some_and(|fields| !fields.is_empty()) => Err(unknown_format(message)),
        (None, _) => Err(Error::invalid("", "not a message").help("give an object with `role` and `content`")),
    }
}

/// Whether it is a tool's result that came from this memory, as the answer to `check` does.
fn is_our_answer(party: Party, text: &str) -> bool {
    let has = |answer: &Value, field| answer.get(field).is_some();
    party == Party::Tool
        && serde_json::from_str(text)
            .is_ok_and(|answer| has(&answer, "position") && (has(&answer, "message") || has(&answer, "warnings")))
}
