//! Turns JSON into a request type, and serde's complaints into errors with a path and a hint.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result, suggest};

/// Reads `args` as `T`. `null` stands for no arguments.
pub fn parse<T: DeserializeOwned>(args: &Value) -> Result<T> {
    let none = Value::Object(serde_json::Map::new());
    let args = if args.is_null() { &none } else { args };
    if args.is_array() {
        return Err(Error::invalid("", "expected an object of arguments, not a list"));
    }
    serde_path_to_error::deserialize(args)
        .map_err(|error| explain(&error.path().to_string(), &error.inner().to_string()))
}

fn explain(path: &str, complaint: &str) -> Error {
    let path: String = if path == "." { String::new() } else { path.chars().take(200).collect() };
    if let Some(field) = complaint.strip_prefix("missing field `") {
        let field = field.trim_end_matches('`');
        return Error::invalid(field, format!("`{field}` is required")).at(&path).help(format!("add `{field}`"));
    }
    for (prefix, what) in [("unknown field `", "field"), ("unknown variant `", "value")] {
        if let Some(rest) = complaint.strip_prefix(prefix) {
            let (given, known) = rest.rsplit_once("`, expected ").or(rest.rsplit_once("`, ")).unwrap_or((rest, ""));
            let given: String = given.chars().take(64).collect();
            let known = known.split('`').skip(1).step_by(2);
            let help = if known.clone().next().is_some() { suggest(&given, known) } else { "leave it out".to_owned() };
            return Error::invalid(&path, format!("unknown {what} `{given}`")).help(help);
        }
    }
    // serde repeats the offending value, which may be huge or a credential, so only what was expected is kept.
    if let Some((_, expected)) = complaint.rsplit_once(", expected ") {
        let expected = match expected {
            "u32" | "usize" => "a whole number, zero or more",
            "f64" => "a number",
            "a sequence" => "a list",
            "a map" => "an object",
            "string or map" => "a string",
            other => other,
        };
        return Error::invalid(&path, format!("expected {expected}")).help(format!("pass {expected}"));
    }
    let (message, help) = complaint.split_once("; ").unwrap_or((complaint, "see the reference for this field"));
    Error::invalid(&path, message).help(help)
}
