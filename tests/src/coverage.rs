//! Checks that every operation, and every word that an answer or an error can hold, has a case.

use serde_json::{Value, json};
use stillso_engine::host::{Effect, Fault, Reply};
use stillso_engine::testing::{MemoryStore, TestHost};
use stillso_space::log::seal::{FORMAT, Hash};
use stillso_types::api::{Class, OPERATIONS, Permit};
use stillso_types::error::{Code, Result};
use stillso_types::handle::Handle;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::scenarios::all_lines;

/// The values of an enum of the wire form.
fn words(name: &str) -> Vec<String> {
    let schema: Value = serde_json::from_str(include_str!("../../schema/stillso.schema.json")).unwrap();
    let whole = &schema["$defs"][name];
    let parts = whole["oneOf"].as_array().cloned().unwrap_or_else(|| vec![whole.clone()]);
    let values = parts.iter().flat_map(|part| part["enum"].as_array().cloned().unwrap_or(vec![part["const"].clone()]));
    values.map(|word| word.as_str().unwrap().to_owned()).collect()
}

/// Whether a pattern asks for the word to be present, somewhere inside a field of this name.
fn asks_for(want: &Value, field: &str, word: &str, inside: bool) -> bool {
    match want {
        Value::Object(fields) => {
            fields.iter().any(|(name, want)| name != "$lacks" && asks_for(want, field, word, inside || name == field))
        }
        Value::Array(items) => items.iter().any(|want| asks_for(want, field, word, inside)),
        _ => inside && want == word,
    }
}

/// The values of an enum that no scenario expects in this field.
fn unexpected(name: &str, field: &str) -> Vec<String> {
    let mut lines = all_lines();
    lines.iter_mut().for_each(|line| drop(line.as_object_mut().unwrap().remove("args")));
    words(name).into_iter().filter(|word| !lines.iter().any(|line| asks_for(line, field, word, false))).collect()
}

#[test]
fn every_operation_succeeds_somewhere_and_is_refused_unless_anyone_may_call_it() {
    let lines = all_lines();
    for row in OPERATIONS.iter().filter(|row| row.class != Class::Workflow) {
        let calls = || lines.iter().filter(|line| line["op"] == row.name);
        assert!(calls().any(|line| line["error"].is_null()), "`{}` never succeeds", row.name);
        let refused = calls().any(|line| asks_for(line, "error", "forbidden", false));
        assert!(refused || row.permit == Permit::Anyone, "`{}` is never forbidden", row.name);
    }
}

#[test]
fn every_word_of_an_answer_is_expected_somewhere() {
    let enums = [
        ("Status", "status"),
        ("Reason", "reasons"),
        ("Effect", "effect"),
        ("Standing", "standing"),
        ("Origin", "origin"),
        ("ItemType", "type"),
        ("ChangeType", "type"),
        ("FeedType", "type"),
        ("RowAction", "action"),
        ("WritePolicy", "write_policy"),
    ];
    let missing: Vec<_> = enums.iter().flat_map(|(name, field)| unexpected(name, field)).collect();
    assert!(missing.is_empty(), "no scenario expects {missing:?}");
}

/// A handle on a store with one record, with an embedder of this name.
fn embedding(store: &MemoryStore, name: &str) -> Result<TestHost> {
    let mut host = TestHost::open(store.clone(), "default", &json!({"embedder": {"name": name}}))?;
    host.embedder = Some(Box::new(|texts, _| Ok(vec![vec![1.0, 0.5]; texts.len()])));
    host.call(&Handle::default(), "remember", &json!({"id": "a", "text": "The ferry is late"}))?;
    Ok(host)
}

fn recall(host: &mut TestHost) -> Result<Value> {
    host.call(&Handle::default(), "recall", &json!({"query": "ferry"}))
}

/// Scenarios have no embedder and no files. Each host's tests of sources expect `citation_broken`.
#[test]
fn the_warnings_that_no_scenario_has_come_from_a_failing_embedder_or_a_changed_file() {
    assert_eq!(unexpected("WarningCode", "warnings"), ["citation_broken", "degraded"]);
    let mut host = embedding(&MemoryStore::default(), "small").unwrap();
    assert_eq!(recall(&mut host).unwrap()["warnings"], json!([]));
    host.embedder = Some(Box::new(|_, _| Err("it is down".to_owned())));
    let bundle = recall(&mut host).unwrap();
    assert_eq!([&bundle["warnings"][0]["code"], &bundle["evidence"][0]["id"]], ["degraded", "a"]);
}

/// Scenarios have no way to damage a store.
#[test]
fn the_errors_that_no_scenario_has_come_from_the_store_or_the_embedder() {
    for word in unexpected("ErrorCode", "error") {
        let (code, store) = (serde_json::from_value(json!(word)).unwrap(), MemoryStore::default());
        let mut host = embedding(&store, "small").unwrap();
        let change_envelope = |change: &dyn Fn(&mut Vec<u8>)| {
            change(&mut store.0.borrow_mut().get_mut("default").unwrap().rows.get_mut(&1).unwrap().1);
        };
        let failing = |code| Reply::Fault(Fault { message: "it is gone".to_owned(), code, retry: None });
        match code {
            Code::Corrupt => change_envelope(&|envelope| envelope.truncate(50)),
            Code::NewerFormat => change_envelope(&|envelope| *envelope = in_next_format(envelope)),
            Code::EmbedderMismatch => {
                host.engine = stillso_engine::Engine::new("default", r#"{"embedder": {"name": "large"}}"#).unwrap();
            }
            Code::Storage | Code::Closed => {
                let told = Some(code).filter(|code| *code == Code::Closed);
                host.meddler =
                    Some(Box::new(move |effect| matches!(effect, Effect::Read { .. }).then(|| failing(told))));
            }
            _ => panic!("no scenario expects `{word}`"),
        }
        host.reopen();
        let error = recall(&mut host).unwrap_err();
        assert!(error.code == code && error.help.is_some(), "{word}: {error:?}");
    }
}

/// The same envelope as a later release would write it, with its hash intact.
fn in_next_format(envelope: &[u8]) -> Vec<u8> {
    let (_, fields) = str::from_utf8(envelope).unwrap().split_once(',').unwrap();
    let fields = fields.replace(&format!(r#""format":{FORMAT}"#), &format!(r#""format":{}"#, FORMAT + 1));
    format!(r#"{{"hash":{},{fields}"#, json!(Hash::of(&[fields.as_bytes()]))).into_bytes()
}
