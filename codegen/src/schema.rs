//! Builds the JSON Schema of the wire form, and the self-contained schemas that agent tools use.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};
use stillso_types::api::{OPERATIONS, Options, Preset};
use stillso_types::error::Code;
use stillso_types::handle::View;

/// One document: the types under `$defs`, and a row for each operation. Objects that go in are named `…Args`.
pub fn build() -> Value {
    let mut inputs = SchemaSettings::draft2020_12().for_deserialize().into_generator();
    let mut outputs = SchemaSettings::draft2020_12().for_serialize().into_generator();
    inputs.subschema_for::<View>();
    inputs.subschema_for::<Options>();
    inputs.subschema_for::<Preset>();
    outputs.subschema_for::<Code>();

    let mut operations = Map::new();
    for row in OPERATIONS {
        let described = json!({
            "description": row.doc,
            "writes": row.writes,
            "permit": row.permit,
            "positional": row.positional,
            "needs": row.needs,
            "args": (row.args)(&mut inputs),
            "answer": (row.answer)(&mut outputs),
        });
        operations.insert(row.name.into(), described);
    }

    let inputs = inputs.take_definitions(true);
    let renamed = |name: &str| if inputs[name]["type"] == "object" { format!("{name}Args") } else { name.to_owned() };
    let mut definitions = outputs.take_definitions(true);
    for (name, definition) in &inputs {
        let mut definition = definition.clone();
        rename_references(&mut definition, &renamed);
        definitions.insert(renamed(name), definition);
    }
    operations.values_mut().for_each(|row| rename_references(&mut row["args"], &renamed));
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$comment": crate::NOTICE,
        "title": "The wire form of stillso",
        "$defs": definitions,
        "operations": operations,
    })
}

/// The name of the definition that a schema refers to.
pub fn reference(schema: &Value) -> Option<&str> {
    schema.get("$ref")?.as_str()?.strip_prefix("#/$defs/")
}

fn rename_references(schema: &mut Value, renamed: &dyn Fn(&str) -> String) {
    if let Some(name) = reference(schema) {
        schema["$ref"] = format!("#/$defs/{}", renamed(name)).into();
    }
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|item| rename_references(item, renamed)),
        Value::Object(fields) => fields.values_mut().for_each(|field| rename_references(field, renamed)),
        _ => {}
    }
}

/// Each operation with schemas that refer to nothing, since many model providers follow no `$ref`.
pub fn for_tools(schema: &Value) -> Map<String, Value> {
    let rows = schema["operations"].as_object().into_iter().flatten();
    rows.map(|(name, row)| {
        let tool = json!({
            "description": row["description"],
            "writes": row["writes"],
            "permit": row["permit"],
            "positional": row["positional"],
            "input": inline(&row["args"], &schema["$defs"], true),
            "output": inline(&row["answer"], &schema["$defs"], false),
        });
        (name.clone(), tool)
    })
    .collect()
}

/// A tool's schema in the part of JSON Schema that every provider takes. Google's is the smallest: each node has one
/// type, or is an `anyOf` with no field beside it, and there is no `additionalProperties`. The core checks the rest.
pub fn portable(schema: &Value) -> Value {
    let mut node = schema.as_object().cloned().unwrap_or_default();
    node.remove("additionalProperties");
    if let Some(items) = node.get_mut("items") {
        *items = portable(items);
    }
    if let Some(Value::Object(properties)) = node.get_mut("properties") {
        for property in properties.values_mut() {
            *property = portable(property);
        }
    }
    let choices: Vec<Value> = match (node.get("type"), node.get("anyOf")) {
        (Some(Value::Array(types)), _) => types.iter().map(|name| json!({"type": name})).collect(),
        (None, Some(Value::Array(choices))) => choices.iter().map(portable).collect(),
        // Where a tool takes any JSON, it is the arguments of another operation.
        (None, _) => return json!({"type": "object"}),
        _ => return node.into(),
    };
    let mut flat = Vec::new();
    for choice in choices {
        match choice.get("anyOf") {
            Some(Value::Array(inner)) => flat.extend(inner.iter().cloned()),
            _ => flat.push(choice),
        }
    }
    if let (Some(first), Some(description)) = (flat.first_mut(), node.remove("description")) {
        first["description"] = description;
    }
    json!({"anyOf": flat})
}

/// Spells a schema out. An input's fields are optional rather than nullable, and an output loses its prose.
fn inline(schema: &Value, definitions: &Value, input: bool) -> Value {
    let Some(fields) = schema.as_object() else { return schema.clone() };
    let again = |schema: &Value| inline(schema, definitions, input);
    let spread = |schema: &Value| again(schema).as_object().cloned().unwrap_or_default();
    let mut result = reference(schema).map(|name| spread(&definitions[name])).unwrap_or_default();
    for (key, value) in fields {
        let options = value.as_array().into_iter().flatten();
        let (key, value) = match key.as_str() {
            "$ref" | "default" | "format" => continue,
            "description" if !input => continue,
            "type" if input && value.is_array() => {
                let types: Vec<_> = options.filter(|name| *name != "null").collect();
                ("type", if let [only] = types[..] { only.clone() } else { json!(types) })
            }
            "anyOf" => {
                let options: Vec<_> = options.filter(|option| !input || option["type"] != "null").collect();
                if let [only] = options[..] {
                    // `description` sorts after `anyOf`, so the field's own then replaces its type's.
                    result.extend(spread(only));
                    continue;
                }
                ("anyOf", options.into_iter().map(again).collect())
            }
            "oneOf" => {
                result.insert("type".into(), "string".into());
                ("enum", crate::model::words(schema).into_iter().map(|(word, _)| word).collect())
            }
            "properties" => {
                let properties = value.as_object().into_iter().flatten();
                ("properties", properties.map(|(name, field)| (name.clone(), again(field))).collect())
            }
            "items" | "additionalProperties" => (key.as_str(), again(value)),
            _ => (key.as_str(), value.clone()),
        };
        result.insert(key.into(), value);
    }
    if result.get("additionalProperties") == Some(&false.into()) {
        result.entry("properties").or_insert_with(|| json!({}));
    }
    result.into()
}
