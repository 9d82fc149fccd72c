//! Reads the schema into the few shapes that the writers of TypeScript, Python and the reference need.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::schema::reference;

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Text,
    Integer,
    Number,
    Boolean,
    Named(String),
    List(Box<Type>),
    /// An object whose keys are the caller's.
    Map(Box<Type>),
    /// An object with some of the words of the named type as its keys.
    Keyed(String, Box<Type>),
    Union(Vec<Type>),
}

pub struct Field {
    pub name: String,
    pub doc: String,
    pub of: Type,
    pub required: bool,
    pub nullable: bool,
}

pub enum Shape {
    /// Required fields first.
    Object(Vec<Field>),
    /// Each with its documentation.
    Words(Vec<(String, String)>),
    Alias(Type),
    /// Free JSON.
    Any,
}

pub struct Definition {
    pub doc: String,
    pub shape: Shape,
}

pub struct Operation {
    pub name: String,
    pub doc: String,
    pub permit: String,
    pub positional: Vec<String>,
    pub by_hand: bool,
    /// If it takes a model, whether it must have one.
    pub requires_model: Option<bool>,
    pub args: String,
    pub answer: String,
}

pub struct Model {
    pub types: BTreeMap<String, Definition>,
    pub operations: Vec<Operation>,
}

/// The text types that also take the language's own dates.
pub const TAKES_DATES: [&str; 3] = ["HeldAt", "KnownAt", "TimeInput"];
/// The type that results turn into the language's own dates.
pub const TIMESTAMP: &str = "Timestamp";
/// The one input in which `null` means something.
pub const CHANGES: &str = "ChangesArgs";

pub fn is_input(name: &str) -> bool {
    name.ends_with("Args")
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The words that a schema allows, each with its documentation.
pub fn words(schema: &Value) -> Vec<(String, String)> {
    let plain = items(&schema["enum"]).map(|word| (text(word), String::new()));
    let documented = schema.get("const").map(|word| (text(word), text(&schema["description"])));
    plain.chain(documented).chain(items(&schema["oneOf"]).flat_map(words)).collect()
}

impl Model {
    pub fn read(schema: &Value) -> Self {
        let all = &schema["$defs"];
        let types = entries(all).map(|(name, definition)| {
            (name.clone(), Definition { doc: text(&definition["description"]), shape: shape(definition, all) })
        });
        let operations = entries(&schema["operations"]).map(|(name, row)| Operation {
            name: name.clone(),
            doc: text(&row["description"]),
            permit: text(&row["permit"]),
            positional: items(&row["positional"]).map(text).collect(),
            by_hand: row["needs"] == "stream",
            requires_model: text(&row["needs"]).ends_with("model").then(|| row["needs"] == "model"),
            args: reference(&row["args"]).unwrap_or_default().into(),
            answer: reference(&row["answer"]).unwrap_or_default().into(),
        });
        Self { types: types.collect(), operations: operations.collect() }
    }

    pub fn fields(&self, name: &str) -> &[Field] {
        match &self.types[name].shape {
            Shape::Object(fields) => fields,
            _ => &[],
        }
    }

    /// An operation's positional arguments in their order, and its other arguments.
    pub fn arguments(&self, operation: &Operation) -> (Vec<&Field>, Vec<&Field>) {
        let place = |field: &Field| operation.positional.iter().position(|name| *name == field.name);
        let (mut first, rest): (Vec<_>, Vec<_>) = self.fields(&operation.args).iter().partition(|f| place(f).is_some());
        first.sort_by_key(|field| place(field));
        (first, rest)
    }

    /// The operations that get a generated method.
    pub fn methods(&self) -> impl Iterator<Item = &Operation> {
        self.operations.iter().filter(|operation| !operation.by_hand)
    }
}

fn shape(schema: &Value, all: &Value) -> Shape {
    let words = words(schema);
    if !words.is_empty() {
        return Shape::Words(words);
    }
    if schema["type"] != "object" {
        return if options(schema).is_empty() { Shape::Any } else { Shape::Alias(type_of(schema, all)) };
    }
    let mut fields: Vec<_> = entries(&schema["properties"])
        .map(|(name, field)| Field {
            name: name.clone(),
            doc: text(&field["description"]),
            of: type_of(field, all),
            required: items(&schema["required"]).any(|required| required == name),
            nullable: options(field).iter().any(|option| option["type"] == "null"),
        })
        .collect();
    fields.sort_by_key(|field| !field.required);
    Shape::Object(fields)
}

/// A schema as a list of alternatives, each of one type.
fn options(schema: &Value) -> Vec<Value> {
    let of_type = |name: &Value| {
        let mut option = schema.clone();
        option["type"] = name.clone();
        option
    };
    match (&schema["anyOf"], &schema["type"]) {
        (Value::Array(each), _) => each.iter().flat_map(options).collect(),
        (_, Value::Array(names)) => names.iter().map(of_type).collect(),
        (_, Value::Null) if reference(schema).is_none() => Vec::new(),
        _ => vec![schema.clone()],
    }
}

fn type_of(schema: &Value, all: &Value) -> Type {
    let options = options(schema);
    let mut types: Vec<_> = options.iter().filter(|option| option["type"] != "null").map(|o| single(o, all)).collect();
    if types.len() == 1 { types.remove(0) } else { Type::Union(types) }
}

fn single(schema: &Value, all: &Value) -> Type {
    let inner = |schema: &Value| Box::new(type_of(schema, all));
    match (reference(schema), schema["type"].as_str(), entries(&schema["properties"]).next()) {
        (Some(name), ..) => Type::Named(name.into()),
        (_, Some("string"), _) => Type::Text,
        (_, Some("integer"), _) => Type::Integer,
        (_, Some("number"), _) => Type::Number,
        (_, Some("boolean"), _) => Type::Boolean,
        (_, Some("array"), _) => Type::List(inner(&schema["items"])),
        (_, Some("object"), None) => Type::Map(inner(&schema["additionalProperties"])),
        (_, Some("object"), Some((_, value))) => {
            let has_keys = |keys: Vec<(String, String)>| {
                entries(&schema["properties"]).all(|(name, _)| keys.iter().any(|(word, _)| word == name))
            };
            let (keys, _) = entries(all).find(|(_, keys)| has_keys(words(keys))).expect("a map's keys are words");
            Type::Keyed(keys.clone(), inner(value))
        }
        _ => panic!("the generators have no type for {schema}"),
    }
}
