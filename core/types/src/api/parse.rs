//! Turns JSON into a request type, and serde's complaints into errors with a path and a hint.

use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::reader::{Arguments, Refusal};
use crate::error::{Error, Result, suggest};

/// Reads `args` as `T`. `null` stands for no arguments.
pub fn parse<T: DeserializeOwned>(args: &Value) -> Result<T> {
    T::deserialize(Arguments(arguments(args)?)).map_err(explain_refusal)
}

fn arguments(args: &Value) -> Result<&Value> {
    static NONE: LazyLock<Value> = LazyLock::new(|| Value::Object(serde_json::Map::new()));
    match args {
        Value::Null => Ok(&NONE),
        Value::Array(_) => Err(Error::invalid("", "expected an object of arguments, not a list")),
        _ => Ok(args),
    }
}

fn explain_refusal(refusal: Refusal) -> Error {
    explain(refusal.path(), &refusal.to_string())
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

#[cfg(test)]
mod tests {
    use std::fmt::Debug;

    use serde_json::json;

    use super::*;
    use crate::api::{Batch, Recall, RememberMany, SetPolicy, Settings};

    fn twin<T: DeserializeOwned>(args: &Value) -> Result<T> {
        serde_path_to_error::deserialize(arguments(args)?)
            .map_err(|error| explain(&error.path().to_string(), &error.inner().to_string()))
    }

    /// The value with each of its parts in turn replaced by each kind of JSON, and each object given other fields.
    fn mutations(value: &Value) -> Vec<Value> {
        let others = json!([
            null, true, 1, -1, 1.5, 5_000_000_000u64, "", "fact", "a, expected b", [], [null], [1], ["a"], [[]], ["a", {}, 3],
            {}, {"fact": null}, {"fact": 1}, {"other": null}, {"a": 1, "b": 2}
        ]);
        let mut all = others.as_array().unwrap().clone();
        let mut put = |index: &dyn serde_json::value::Index, part: &Value| {
            for mutation in mutations(part) {
                let mut whole = value.clone();
                whole[index] = mutation;
                all.push(whole);
            }
        };
        match value {
            Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| put(&index, item)),
            Value::Object(fields) => {
                fields.iter().for_each(|(name, field)| put(name, field));
                ["", ".", "[0]", "scoep"].iter().for_each(|name| put(name, &Value::Null));
            }
            _ => {}
        }
        all
    }

    fn compare<T: DeserializeOwned + Debug>(valid: Value) {
        parse::<T>(&valid).unwrap();
        for args in mutations(&valid).into_iter().chain([valid]) {
            assert_eq!(format!("{:?}", parse::<T>(&args)), format!("{:?}", twin::<T>(&args)), "{args}");
        }
    }

    #[test]
    fn reads_and_refuses_as_its_twin_does() {
        compare::<RememberMany>(json!({"records": [{
            "text": "a", "kind": "fact", "value": 1, "many": true, "valid_from": "2026", "when": {"a": ["b"]},
            "metadata": {"a": [1]}
        }]}));
        compare::<Recall>(json!({"query": "a", "limit": 1, "scopes": ["a"], "known_at": 1, "kinds": ["fact"]}));
        compare::<SetPolicy>(json!({"fresh_for": {"fact": "1d"}}));
        compare::<Batch>(json!({"calls": [{"op": "remember", "args": {"text": "a"}}]}));
        compare::<Settings>(json!({"embedder": {"name": "a"}, "options": {}}));
    }
}
