//! Gives a JSON value to serde, and notes the path to whatever serde refuses.
//!
//! It reads as `serde_path_to_error` over a `&Value` does, which is its twin in the tests. That pair compiles several
//! layers of wrappers for each request type, and this compiles one, which keeps the WASM small.

use std::{fmt, iter, slice};

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, Expected, Unexpected, Visitor};
use serde_json::{Value, map};

type Result<T> = std::result::Result<T, Refusal>;

/// What serde refused. It is boxed so that each `?` moves one pointer.
#[derive(Debug)]
pub(super) struct Refusal(Box<Complaint>);

#[derive(Debug)]
struct Complaint {
    text: String,
    /// With a dot before each name, the first too: `.records[1].scope`.
    path: String,
}

impl Refusal {
    /// Such as `records[1].scope`. It is empty if the value as a whole was refused.
    pub fn path(&self) -> &str {
        self.0.path.strip_prefix('.').unwrap_or(&self.0.path)
    }

    fn in_field(mut self, name: &str) -> Self {
        self.0.path = format!(".{name}{}", self.0.path);
        self
    }

    fn in_item(mut self, index: usize) -> Self {
        self.0.path = format!("[{index}]{}", self.0.path);
        self
    }

    /// It does not say what was given, since no error repeats that.
    fn wrong_type(expected: &dyn Expected) -> Self {
        Self::invalid_type(Unexpected::Other("this value"), expected)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.text)
    }
}

impl std::error::Error for Refusal {}

impl de::Error for Refusal {
    fn custom<T: fmt::Display>(text: T) -> Self {
        Self(Box::new(Complaint { text: text.to_string(), path: String::new() }))
    }
}

/// A request's arguments. They are an object, so no code is compiled to read a request from a list.
pub(super) struct Arguments<'a>(pub &'a Value);

impl<'a> Deserializer<'a> for Arguments<'a> {
    type Error = Refusal;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        Reader(self.0).deserialize_map(visitor)
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct newtype_struct
        seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// Any value inside the arguments.
struct Reader<'a>(&'a Value);

impl<'a> Deserializer<'a> for Reader<'a> {
    type Error = Refusal;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (_, Some(negative)) => visitor.visit_i64(negative),
                _ => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            },
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Array(_) => self.deserialize_seq(visitor),
            Value::Object(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let Value::Array(list) = self.0 else { return Err(Refusal::wrong_type(&visitor)) };
        let mut items = Items(list.iter().enumerate());
        let read = visitor.visit_seq(&mut items)?;
        if items.0.len() > 0 {
            return Err(Refusal::invalid_length(list.len(), &"fewer elements in array"));
        }
        Ok(read)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let Value::Object(fields) = self.0 else { return Err(Refusal::wrong_type(&visitor)) };
        visitor.visit_map(Fields { rest: fields.iter(), current: ("", &Value::Null) })
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        if self.0.is_array() { self.deserialize_seq(visitor) } else { self.deserialize_map(visitor) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    /// Every enum of a request is a word: none has fields.
    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        let (word, content) = variant(self.0)?;
        let read = visitor.visit_enum(BorrowedStrDeserializer::new(word))?;
        if !content.is_null() {
            return Err(Refusal::wrong_type(&"unit").in_field(word));
        }
        Ok(read)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct tuple tuple_struct
        identifier
    }
}

/// A variant's name and content. As in `serde_json`, `{"fact": null}` is the same as `"fact"`.
fn variant(value: &Value) -> Result<(&str, &Value)> {
    match value {
        Value::String(word) => Ok((word, &Value::Null)),
        Value::Object(fields) => match fields.iter().next() {
            Some((word, content)) if fields.len() == 1 => Ok((word, content)),
            _ => Err(Refusal::wrong_type(&"map with a single key")),
        },
        _ => Err(Refusal::wrong_type(&"string or map")),
    }
}

struct Items<'a>(iter::Enumerate<slice::Iter<'a, Value>>);

impl<'a> de::SeqAccess<'a> for Items<'a> {
    type Error = Refusal;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(Reader(item)).map(Some).map_err(|refusal| refusal.in_item(index))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.0.len())
    }
}

struct Fields<'a> {
    rest: map::Iter<'a>,
    /// The field whose name was read last.
    current: (&'a str, &'a Value),
}

impl<'a> de::MapAccess<'a> for Fields<'a> {
    type Error = Refusal;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some((name, value)) = self.rest.next() else { return Ok(None) };
        self.current = (name, value);
        let read = seed.deserialize(Name(&mut self.current.0));
        read.map(Some).map_err(|refusal| refusal.in_field(self.current.0))
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value> {
        let (name, value) = self.current;
        seed.deserialize(Reader(value)).map_err(|refusal| refusal.in_field(name))
    }
}

/// A field's name. One that is read as an enum, as in `fresh_for`, appears in a path as `?`.
struct Name<'n, 'a>(&'n mut &'a str);

impl<'a> Deserializer<'a> for Name<'_, 'a> {
    type Error = Refusal;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.0)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        visitor.visit_enum(BorrowedStrDeserializer::new(std::mem::replace(self.0, "?")))
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct newtype_struct
        seq tuple tuple_struct map struct identifier ignored_any
    }
}
