//! The patterns that scenarios expect, and the values that they have filled in.

use serde_json::{Value, json};

pub fn matches(want: &Value, got: &Value) -> bool {
    match want {
        Value::Object(fields) => !got.is_null() && fields.iter().all(|(name, want)| field_matches(name, want, got)),
        Value::Array(items) => got.as_array().is_some_and(|others| {
            items.len() == others.len() && items.iter().zip(others).all(|(want, got)| matches(want, got))
        }),
        Value::Number(number) => number.as_f64() == got.as_f64(),
        _ => want == got,
    }
}

fn field_matches(name: &str, want: &Value, got: &Value) -> bool {
    let each = || want.as_array().unwrap().iter();
    let found = |want: &Value| match got {
        Value::String(text) => Some(text.contains(want.as_str()?)),
        _ => Some(got.as_array()?.iter().any(|item| matches(want, item))),
    };
    match name {
        "$has" => each().all(|want| found(want) == Some(true)),
        "$lacks" => each().all(|want| found(want) == Some(false)),
        "$set" => got.as_array().is_some_and(|items| items.len() == each().len()) && field_matches("$has", want, got),
        "$min" => got.is_number() && got.as_f64() >= want.as_f64(),
        "$max" => got.is_number() && got.as_f64() <= want.as_f64(),
        _ => got.is_object() && matches(want, &got[name]),
    }
}

/// Replaces each `$from` by a part of `kept`, and each `$repeat` by its repetition.
pub fn fill(value: &Value, kept: &Value) -> Value {
    if let Some(path) = value["$from"].as_str() {
        return kept.pointer(&format!("/{}", path.replace('.', "/"))).cloned().unwrap_or_else(|| json!({"no": path}));
    }
    if let Some(times) = value["$repeat"][1].as_u64() {
        return match &value["$repeat"][0] {
            Value::String(text) => text.repeat(times as usize).into(),
            list => (0..times).flat_map(|_| list.as_array().unwrap().clone()).collect(),
        };
    }
    match value {
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), fill(field, kept))).collect(),
        Value::Array(items) => items.iter().map(|item| fill(item, kept)).collect(),
        _ => value.clone(),
    }
}

#[test]
fn a_pattern_refuses_what_differs() {
    for (want, fits, differs) in [
        (json!(true), json!(true), json!(1)),
        (json!({"a": 1, "b": null}), json!({"a": 1.0, "c": 2}), json!({"a": 1, "b": 2})),
        (json!([1, 2]), json!([1, 2]), json!([2, 1])),
        (json!([{}]), json!([{"a": 1}]), json!([{}, {}])),
        (json!({"$has": ["a", "b"]}), json!("cab"), json!(["a"])),
        (json!({"$lacks": [{"a": 1}]}), json!([{"a": 2}]), json!([{"a": 1, "b": 2}])),
        (json!({"a": {"$lacks": [1]}}), json!({"a": []}), json!({})),
        (json!({"$set": [1, 2]}), json!([2, 1]), json!([1, 2, 3])),
        (json!({"$min": 1, "$max": 2}), json!(2), json!(2.5)),
    ] {
        assert!(matches(&want, &fits) && !matches(&want, &differs), "{want}");
    }
}
