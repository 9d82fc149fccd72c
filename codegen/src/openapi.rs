//! Builds the OpenAPI document of the HTTP API: openapi.json beside this file, with a route for each operation.

use serde_json::{Map, Value, json};

use crate::NOTICE;
use crate::model::words;
use crate::schema::reference;

/// The failures that only the server has, beside those of the core.
const SERVER_CODES: [(&str, &str); 3] = [
    ("unauthorized", "The token is missing, expired or not valid."),
    ("rate_limited", "The caller is over a limit. Try again after the seconds in `Retry-After`."),
    ("internal", "The server met a fault of its own."),
];
const FAILURE_STATUSES: [&str; 10] = ["400", "401", "403", "404", "409", "410", "413", "429", "500", "503"];

/// `inlined` has each operation's schemas spelt out, for the arguments that go in a query.
pub fn build(schema: &Value, inlined: &Map<String, Value>) -> Value {
    let mut document: Value = serde_json::from_str(include_str!("openapi.json")).expect("openapi.json is JSON");
    document["info"]["version"] = env!("CARGO_PKG_VERSION").into();

    let mut definitions = schema["$defs"].as_object().cloned().unwrap_or_default();
    let codes = definitions["ErrorCode"]["oneOf"].as_array_mut().expect("error codes are documented words");
    codes.extend(SERVER_CODES.map(|(code, about)| json!({"const": code, "description": about})));
    // The arguments of `open` and `view` belong to no route.
    let whole = schema.to_string();
    definitions.retain(|name, _| name == "ErrorCode" || whole.contains(&format!("\"#/$defs/{name}\"")));

    for (name, row) in schema["operations"].as_object().into_iter().flatten() {
        let route = route(name, row, &inlined[name]["input"]);
        document["paths"][format!("/v1/{name}")] = json!({"post": route});
    }
    document["paths"]["/v1/events"] = json!({"get": events(&inlined["changes"]["input"])});
    for (name, definition) in &definitions {
        document["components"]["schemas"][name] = for_generators(definition);
    }
    document
}

fn route(name: &str, row: &Value, input: &Value) -> Value {
    let as_json = |schema: &Value| json!({"application/json": {"schema": for_generators(schema)}});
    let mut route = json!({
        "operationId": name,
        "summary": row["description"],
        "tags": ["memory"],
        "parameters": [component("parameters", "space")],
        "requestBody": {"required": true, "content": as_json(&row["args"])},
        "responses": responses("The answer.", &as_json(&row["answer"])),
    });
    if name == "import" {
        let bytes = json!({"schema": {"type": "string", "format": "binary"}});
        route["parameters"] = query(input).into();
        route["requestBody"]["description"] = "The file itself.".into();
        route["requestBody"]["content"] = json!({"application/octet-stream": bytes});
    }
    if name == "export" {
        let lines = json!({"application/x-ndjson": {"schema": {"type": "string", "format": "binary"}}});
        route["responses"] = responses("JSON Lines, which `import` reads.", &lines);
    }
    route
}

fn events(input: &Value) -> Value {
    let mut parameters = query(input);
    parameters.retain(|parameter| parameter["name"] != "limit");
    parameters.push(component("parameters", "lastEventId"));
    let about = "Server-sent events. Each has a FeedEntry as its data, and that entry's position as its id.";
    json!({
        "operationId": "events",
        "summary": "Streams what `changes` lists, and then each change as it happens.",
        "tags": ["server"],
        "parameters": parameters,
        "responses": responses(about, &json!({"text/event-stream": {"schema": {"type": "string"}}})),
    })
}

/// The space, and a query parameter for each field. A map is written as JSON, and a list by repeating its name.
fn query(input: &Value) -> Vec<Value> {
    let mut parameters = vec![component("parameters", "space")];
    for (name, field) in input["properties"].as_object().into_iter().flatten() {
        let mut schema = for_generators(field);
        let about = schema.as_object_mut().and_then(|fields| fields.remove("description")).unwrap_or("".into());
        let mut parameter = json!({"name": name, "in": "query", "description": about});
        if field["type"] == "object" {
            parameter["content"] = json!({"application/json": {"schema": schema}});
        } else if field["type"].is_array() {
            parameter["schema"] = json!({"type": "string"});
        } else {
            parameter["schema"] = schema;
        }
        parameters.push(parameter);
    }
    parameters
}

fn responses(about: &str, content: &Value) -> Value {
    let mut responses = json!({"200": {"description": about, "content": content}});
    for status in FAILURE_STATUSES {
        responses[status] = component("responses", "Failure");
    }
    responses
}

fn component(section: &str, name: &str) -> Value {
    json!({"$ref": format!("#/components/{section}/{name}")})
}

/// The same schema in the forms that client generators understand: words as an `enum`, several types as an `anyOf`,
/// and only the formats that OpenAPI names.
fn for_generators(schema: &Value) -> Value {
    let Some(mut node) = schema.as_object().cloned() else { return schema.clone() };
    node.remove("default");
    if let Some(name) = reference(schema) {
        node.insert("$ref".into(), component("schemas", name)["$ref"].clone());
    }
    if node.remove("oneOf").is_some() {
        let words = words(schema);
        let mut about = schema["description"].as_str().unwrap_or_default().to_owned();
        about.extend(words.iter().filter(|(_, doc)| !doc.is_empty()).map(|(word, doc)| format!("\n- `{word}`: {doc}")));
        node.insert("description".into(), about.into());
        node.insert("type".into(), "string".into());
        node.insert("enum".into(), words.into_iter().map(|(word, _)| word).collect());
    }
    if schema["format"].as_str().is_some_and(|format| format.starts_with("uint")) {
        node.insert("format".into(), "int64".into());
    }
    for (key, value) in &mut node {
        match (key.as_str(), value) {
            ("items" | "additionalProperties", inner) => *inner = for_generators(inner),
            ("anyOf", Value::Array(each)) => each.iter_mut().for_each(|inner| *inner = for_generators(inner)),
            ("properties", Value::Object(each)) => each.values_mut().for_each(|inner| *inner = for_generators(inner)),
            _ => {}
        }
    }
    if let Some(types) = schema["type"].as_array()
        && types.iter().filter(|name| *name != "null").count() > 1
    {
        // With no format, a generator would read a number with 32 bits.
        let of_type = |name: &Value| match name.as_str() {
            Some("number") => json!({"type": name, "format": "double"}),
            _ => json!({"type": name}),
        };
        node.remove("type");
        node.insert("anyOf".into(), types.iter().map(of_type).collect());
    }
    node.into()
}

pub fn json(document: &Value) -> String {
    written(document, &Value::Null, 0, 6) + "\n"
}

/// The document as a module, with a line for each route and each schema.
pub fn typescript(document: &Value) -> String {
    let text = written(document, &Value::Null, 0, 3);
    format!("// {NOTICE}\n\nexport const openapi: Record<string, unknown> = {text};\n")
}

/// JSON, with a line for each field down to `line_depth`. The fields named in `first` come first, in that order.
///
/// Generators give a constructor its parameters in the order of `properties`. In the order of the alphabet, that of
/// `check` would take the attribute before the subject.
fn written(value: &Value, first: &Value, depth: usize, line_depth: usize) -> String {
    let Some(fields) = value.as_object().filter(|fields| !fields.is_empty()) else { return value.to_string() };
    let place = |key: &str| first.as_array().and_then(|names| names.iter().position(|name| name == key));
    let mut keys: Vec<&String> = fields.keys().collect();
    keys.sort_by_key(|key| place(key).unwrap_or(usize::MAX));
    let mut entries = Vec::new();
    for key in keys {
        let first = if key == "properties" { &value["required"] } else { &Value::Null };
        entries.push(format!("{key:?}: {}", written(&fields[key], first, depth + 1, line_depth)));
    }
    if depth >= line_depth {
        return format!("{{{}}}", entries.join(", "));
    }
    let indent = "  ".repeat(depth);
    format!("{{\n{indent}  {}\n{indent}}}", entries.join(&format!(",\n{indent}  ")))
}
