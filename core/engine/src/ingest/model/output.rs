//! Asks the model, and reads what it returns without trusting its shape.

use serde_json::Value;

use super::Work;
use crate::host::Session;
use crate::ingest::messages::{cut, plain};

pub const TEXT: &str = r#"{"type":"string"}"#;
pub const FLAG: &str = r#"{"type":"boolean"}"#;
pub const NUMBER: &str = r#"{"type":"integer"}"#;
/// No honest answer has more items, and each costs a write.
const MOST_ITEMS: usize = 100;
const SHOWN_BYTES: usize = 60;
/// How many opening braces of a model's text are tried as the start of its answer. Each try may read all the rest.
const MOST_BRACES: usize = 64;

/// A JSON Schema that the providers' strict modes accept. A model writes the fields in this order.
pub fn object(fields: &[(&str, &str)]) -> String {
    let each = |show: &dyn Fn(&(&str, &str)) -> String| fields.iter().map(show).collect::<Vec<_>>().join(",");
    let properties = each(&|(name, schema)| format!(r#""{name}":{schema}"#));
    let required = each(&|(name, _)| format!(r#""{name}""#));
    format!(r#"{{"type":"object","properties":{{{properties}}},"required":[{required}],"additionalProperties":false}}"#)
}

pub fn list_of(items: &str) -> String {
    format!(r#"{{"type":"array","items":{items}}}"#)
}

pub fn one_of(words: &[&str]) -> String {
    format!(r#"{{"type":"string","enum":{}}}"#, Value::from(words))
}

/// One line of a prompt's data. It is JSON, so that no text can end its line or pose as an instruction's heading.
pub fn line(fields: &[(&str, &str)]) -> String {
    let given = fields.iter().filter(|(_, text)| !text.is_empty());
    let fields: Vec<String> = given.map(|(name, text)| format!(r#""{name}": {}"#, Value::from(*text))).collect();
    format!("{{{}}}\n", fields.join(", "))
}

/// A field of the model's as text: empty if it is missing, or says that there is nothing.
pub fn text(item: &Value, field: &str) -> String {
    let given = item.get(field).filter(|value| value.is_string() || value.is_number() || value.is_boolean());
    given.map(|value| plain(value).trim().to_owned()).filter(|text| text != "null").unwrap_or_default()
}

/// The start of something that the model wrote, for a problem's report.
pub fn shown(text: &str) -> String {
    let text = stillso_text::secret::redact(text);
    let (start, rest) = cut(&text, SHOWN_BYTES);
    format!("{}{}", Value::from(start), if rest.is_empty() { "" } else { "…" })
}

impl Work {
    /// The one field of the model's answer. `None`, with a problem noted, if there is no such answer.
    pub(super) async fn ask(&mut self, agent: &Session, prompt: String, field: &str, schema: &str) -> Option<Value> {
        // Some endpoints refuse a prompt that does not name JSON, and some never show the schema to the model.
        let prompt = format!("Answer with one JSON object that has the field `{field}`, and nothing else.\n{prompt}");
        let answer = agent.model(prompt, object(&[(field, schema)])).await;
        let answer = answer.map_err(|fault| self.problem(&format!("the model failed: {}", fault.message))).ok();
        self.failed = answer.is_none();
        let mut answer = answer?;
        if let Some(data) = answer.as_str().and_then(|text| data_in(text, field)) {
            answer = data;
        }
        let found = answer.get_mut(field).map(Value::take);
        if found.is_none() {
            self.problem(&format!("the model's answer is not JSON with `{field}`: {}", shown(&plain(&answer))));
        }
        found
    }

    /// As [`Self::ask`], for a list of objects with these fields.
    pub(super) async fn ask_for_list(
        &mut self,
        agent: &Session,
        prompt: String,
        field: &str,
        fields: &[(&str, &str)],
    ) -> Option<Vec<Value>> {
        match self.ask(agent, prompt, field, &list_of(&object(fields))).await? {
            Value::Array(items) if items.len() <= MOST_ITEMS => return Some(items),
            _ => self.problem(&format!("the model's `{field}` is not a list of at most {MOST_ITEMS} items")),
        }
        None
    }
}

/// The first object with `field` in a model's text, which may have reasoning, a code fence or remarks around it.
fn data_in(text: &str, field: &str) -> Option<Value> {
    let text = crate::host::surrogates::mend(text.rsplit("</think>").next()?);
    for (start, _) in text.match_indices('{').take(MOST_BRACES) {
        let mut values = serde_json::Deserializer::from_str(text.get(start..)?).into_iter::<Value>();
        if let Some(Ok(object)) = values.next()
            && object.get(field).is_some()
        {
            return Some(object);
        }
    }
    None
}
