//! The checks on a request's own fields: sizes, credentials, and what makes no sense together.

use serde_json::Value;
use stillso_text::secret;
use stillso_types::api::{Conditions, Kind, NamedValues, Remember, Scalar};
use stillso_types::error::{Error, Result};
use stillso_types::limits::{self, at_most};
use stillso_types::names::{check_name, fold_attribute};
use stillso_types::time::{Held, MINUTE, Millis, Timestamp};

/// How far another machine's clock may run ahead.
const CLOCK_SKEW: Millis = 5 * MINUTE;

/// A name that is stored.
pub(crate) fn check_word(path: &str, name: &str) -> Result<()> {
    check_name(path, name).and_then(|()| secret::check(path, name))
}

pub(crate) fn check_phrase(path: &str, text: &str) -> Result<()> {
    at_most(path, text.len(), limits::PHRASE_BYTES, "bytes").and_then(|()| secret::check(path, text))
}

fn check_value(path: &str, name: &str, value: &Scalar) -> Result<()> {
    let Scalar::Text(text) = value else { return Ok(()) };
    at_most(path, text.len(), limits::PHRASE_BYTES, "bytes").and_then(|()| secret::check_field(path, name, text))
}

pub(crate) fn check_conditions(path: &str, when: &Conditions) -> Result<()> {
    at_most(path, when.len(), limits::SMALL_ITEMS, "conditions")?;
    for (name, values) in when {
        check_word(path, name)?;
        at_most(path, values.as_slice().len(), limits::SMALL_ITEMS, "values")?;
        if values.as_slice().is_empty() {
            return Err(Error::invalid(path, format!("`{name}` has an empty list, which no context matches"))
                .help("give a value, or leave the name out"));
        }
        values.as_slice().iter().try_for_each(|value| check_value(path, name, value))?;
    }
    Ok(())
}

pub(crate) fn check_named_values(path: &str, values: &NamedValues) -> Result<()> {
    at_most(path, values.len(), limits::SMALL_ITEMS, "names")?;
    values.iter().try_for_each(|(name, value)| check_word(path, name).and_then(|()| check_value(path, name, value)))
}

fn check_metadata(metadata: &Value) -> Result<()> {
    at_most("metadata", metadata.to_string().len(), limits::METADATA_BYTES, "bytes")?;
    let mut open = vec![("", metadata, 0)];
    while let Some((name, value, depth)) = open.pop() {
        at_most("metadata", depth, limits::METADATA_DEPTH, "levels of nesting")?;
        match value {
            Value::String(text) => secret::check_field("metadata", name, text)?,
            Value::Array(items) => open.extend(items.iter().map(|item| (name, item, depth + 1))),
            Value::Object(fields) => {
                fields.keys().try_for_each(|name| secret::check("metadata", name))?;
                open.extend(fields.iter().map(|(name, field)| (name.as_str(), field, depth + 1)));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Refuses a time that says something was seen or said in the future.
pub(super) fn check_past(path: &str, time: Millis, now: Millis) -> Result<()> {
    if time <= now + CLOCK_SKEW {
        return Ok(());
    }
    Err(Error::invalid(path, format!("it lies in the future; the time is {}", Timestamp(now)))
        .help("a time without an offset is UTC; for a planned change, use `valid_from`"))
}

pub(super) fn check_record(given: &Remember, now: Millis) -> Result<()> {
    check_texts(given)?;
    check_claim(given)?;
    check_times(given, now)?;
    if given.confidence.is_some_and(|confidence| !(0.0..=1.0).contains(&confidence)) {
        return Err(Error::invalid("confidence", "it must lie between 0 and 1").help("write 0.8 for 80%"));
    }
    given.when.iter().try_for_each(|when| check_conditions("when", when))?;
    given.metadata.iter().try_for_each(|metadata| check_metadata(&metadata.0))
}

fn check_texts(given: &Remember) -> Result<()> {
    let names = [
        ("id", &given.id),
        ("scope", &given.scope),
        ("subject", &given.subject),
        ("attribute", &given.attribute),
        ("source", &given.source),
        ("source_version", &given.source_version),
        ("session", &given.session),
        ("thread", &given.thread),
        ("derived_by", &given.derived_by),
        ("protected", &given.protected),
    ];
    for (path, name) in names {
        name.iter().try_for_each(|name| check_word(path, name))?;
    }
    for (path, text) in [("text", &given.text), ("quote", &given.quote)] {
        let Some(text) = text else { continue };
        at_most(path, text.len(), limits::TEXT_BYTES, "bytes")?;
        secret::check(path, text)?;
        if text.trim().is_empty() {
            return Err(Error::invalid(path, "it is empty").help("give some words, or leave the field out"));
        }
    }
    Ok(())
}

fn check_claim(given: &Remember) -> Result<()> {
    let kind = given.kind.unwrap_or(Kind::Fact);
    match (&given.subject, &given.attribute, &given.value) {
        (None, None, None) if given.text.is_none() => Err(Error::invalid("text", "there is nothing to remember")
            .help("give `text`, or `subject`, `attribute` and `value`")),
        (None, None, None) if given.many == Some(true) => {
            Err(Error::invalid("many", "only a record with a key has values")
                .help("give `subject`, `attribute` and `value`"))
        }
        (None, None, None) => Ok(()),
        _ if !kind.is_claim() => {
            Err(Error::invalid("kind", format!("a record of the kind `{kind}` has no subject, attribute or value"))
                .help("only facts and directives have a key; write the claim as a fact that is `based_on` this record"))
        }
        (Some(_), Some(attribute), Some(_)) if fold_attribute(attribute).is_empty() => {
            Err(Error::invalid("attribute", "it has no words").help("`_` and `-` count as spaces"))
        }
        (Some(_), Some(_), Some(Scalar::Text(text))) if text.is_empty() => {
            Err(Error::invalid("value", "it is empty").help("to say that a value no longer holds, `end` it"))
        }
        (Some(_), Some(attribute), Some(value)) => check_value("value", attribute, value),
        (subject, attribute, _) => {
            let missing = if subject.is_none() {
                "subject"
            } else if attribute.is_none() {
                "attribute"
            } else {
                "value"
            };
            Err(Error::invalid(missing, format!("`{missing}` is missing"))
                .help("give `subject`, `attribute` and `value` together, or none of them"))
        }
    }
}

fn check_times(given: &Remember, now: Millis) -> Result<()> {
    let held = given.held_at.and_then(|held| if let Held::At(time) = held { Some(time) } else { None });
    given.stated_at.iter().try_for_each(|time| check_past("stated_at", time.start, now))?;
    held.iter().try_for_each(|time| check_past("held_at", time.start, now))?;
    if given.temporary == Some(true) && given.valid_to.is_none() {
        return Err(
            Error::invalid("valid_to", "a temporary record needs `valid_to`").help("say when the exception ends")
        );
    }
    if given.valid_from.zip(given.valid_to).is_some_and(|(from, to)| to.end() <= from.start) {
        return Err(Error::invalid("valid_to", "it must come after `valid_from`")
            .help("periods are half-open, so a period of one day ends on the next"));
    }
    let before = held.zip(given.valid_from).is_some_and(|(held, from)| held.end() < from.start);
    if before || held.zip(given.valid_to).is_some_and(|(held, to)| held.start >= to.end()) {
        return Err(Error::invalid("held_at", "it lies outside the period from `valid_from` to `valid_to`")
            .help("for when it was said, use `stated_at`"));
    }
    Ok(())
}
