//! The caller's own data: values, conditions and free JSON, in the one form that both languages share.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Deserializer, Serialize, de::Error as _};
use serde_json::{Number, Value};
use unicode_normalization::UnicodeNormalization;

use crate::time::Time;

/// A length of the log, or the place of its last entry.
pub type Position = u32;

/// The largest integer that JavaScript holds exactly.
const SAFE_INTEGER: u64 = (1 << 53) - 1;

/// JavaScript cannot tell `1.0` from `1`, nor hold every large integer, so neither may Python's input.
fn canonical_number(number: &Number) -> Result<Number, &'static str> {
    let float = number.as_f64().unwrap_or_default();
    if float.fract() == 0.0 && float.abs() <= SAFE_INTEGER as f64 {
        Ok((float as i64).into())
    } else if number.is_f64() {
        Ok(number.clone())
    } else {
        Err("an integer beyond 2^53 would lose digits in JavaScript; pass it as a string")
    }
}

/// A string, number or boolean. Strings are trimmed and in NFC, so equal values compare equal.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub enum Scalar {
    Bool(bool),
    Number(Number),
    Text(String),
}

impl TryFrom<Value> for Scalar {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::Bool(flag) => Ok(Self::Bool(flag)),
            Value::Number(number) => canonical_number(&number).map(Self::Number),
            Value::String(text) => Ok(Self::Text(text.trim().nfc().collect())),
            Value::Array(_) => {
                Err("expected a string, a number or a boolean; for several values, write one record each, with `many`")
            }
            _ => Err("expected a string, a number or a boolean"),
        }
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer)?.try_into().map_err(D::Error::custom)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(flag) => flag.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => f.write_str(text),
        }
    }
}

named_schema!(Scalar, "Scalar", {"type": ["string", "number", "boolean"]});

/// One value, or a list of them.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Values {
    One(Scalar),
    Many(Vec<Scalar>),
}

impl Values {
    pub fn as_slice(&self) -> &[Scalar] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Many(values) => values,
        }
    }
}

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::Array(items) => items.into_iter().map(Scalar::try_from).collect::<Result<_, _>>().map(Self::Many),
            value => value.try_into().map(Self::One),
        }
        .map_err(D::Error::custom)
    }
}

/// The contexts that a record is limited to: for each name, the values that match.
pub type Conditions = BTreeMap<String, Values>;
/// Names with one value each: a read's context, a prediction or a result.
pub type NamedValues = BTreeMap<String, Scalar>;

/// For each name in a record's metadata, what it must match.
pub type MetadataFilter = BTreeMap<String, Json>;

/// Free JSON. Its keys are the caller's, and are never converted.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Json(pub Value);

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut root = Value::deserialize(deserializer)?;
        let mut open = vec![&mut root];
        while let Some(value) = open.pop() {
            match value {
                Value::Number(number) => *number = canonical_number(number).map_err(D::Error::custom)?,
                Value::Array(items) => open.extend(items),
                Value::Object(fields) => open.extend(fields.values_mut()),
                _ => {}
            }
        }
        Ok(Self(root))
    }
}

named_schema!(Json, "Json", {"description": "Any JSON. Its keys are never converted."});

/// How much of the log a read may use: what was recorded by a time, or up to a position.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KnownAt {
    Position(Position),
    Time(Time),
}

impl<'de> Deserialize<'de> for KnownAt {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => text.parse().map(Self::Time).map_err(D::Error::custom),
            other => Position::deserialize(other)
                .map(Self::Position)
                .map_err(|_| D::Error::custom("expected a time in ISO 8601, or the `position` of an earlier result")),
        }
    }
}

named_schema!(KnownAt, "KnownAt", {
    "type": ["string", "integer"],
    "description": "A time in ISO 8601, or the position of an earlier result."
});
