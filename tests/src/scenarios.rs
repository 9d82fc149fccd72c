//! Plays the scenario files, one test for each: on a space that is all in RAM, and again on one in tiny segments.

use serde_json::{Value, json};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::pattern::{fill, matches};
use crate::step::World;

/// WASM has no file system, so the files are compiled in.
macro_rules! files {
    ($($name:ident),*) => {
        const FILES: &[(&str, &str)] =
            &[$((stringify!($name), include_str!(concat!("../scenarios/", stringify!($name), ".jsonl")))),*];

        $(#[test]
        fn $name() {
            play_file(stringify!($name), World::new);
            play_file(stringify!($name), World::paged);
        })*
    };
}

files!(
    agents,
    aliases,
    approving,
    bundle,
    clocks,
    conditions,
    corrections,
    derived,
    directives,
    drafts,
    erasure,
    feed,
    fitting,
    filters,
    input,
    keeping,
    learning,
    leftovers,
    looking,
    periods,
    permissions,
    plain,
    profile,
    records,
    report,
    review,
    revision,
    scopes,
    sessions,
    staleness,
    standings,
    syncing,
    tables
);

fn lines(text: &str) -> impl Iterator<Item = Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap())
}

/// The lines of all the files.
pub fn all_lines() -> Vec<Value> {
    FILES.iter().flat_map(|(_, text)| lines(text)).collect()
}

/// Plays every line, so that one run shows all that is wrong.
fn play_file(name: &str, new_world: fn() -> World) {
    let (_, text) = FILES.iter().find(|(file, _)| *file == name).unwrap();
    let (mut scenario, mut world, mut kept) = (String::new(), new_world(), json!({}));
    let mut failures = Vec::new();
    for (index, line) in lines(text).enumerate() {
        if let Some(title) = line["scenario"].as_str() {
            (scenario, world, kept) = (title.to_owned(), new_world(), json!({}));
        } else if let Err(got) = play_line(&mut world, &line, &mut kept) {
            failures.push(format!("{name}.jsonl:{}: {scenario}\n  {line}\n  got {got:.2000}", index + 1));
        }
    }
    assert!(failures.is_empty(), "{} steps failed:\n{}", failures.len(), failures.join("\n"));
}

/// The error is what came instead.
fn play_line(world: &mut World, line: &Value, kept: &mut Value) -> Result<(), String> {
    if line["reopen"] == true {
        world.host.reopen();
        return Ok(());
    }
    if let Some(text) = line["not_stored"].as_str() {
        return if world.stores(text) { Err("it in the store".to_owned()) } else { Ok(()) };
    }
    let mut call = fill(line, kept);
    let [expect, error, keep, _] = ["expect", "error", "keep", "note"].map(|name| call.as_object_mut()?.remove(name));
    let want = match error {
        Some(Value::String(code)) => json!({"error": {"code": code}}),
        Some(pattern) => json!({"error": pattern}),
        None => json!({"answer": expect.unwrap_or(json!({}))}),
    };
    let got = match world.play(&serde_json::from_value(call).unwrap()) {
        Ok(answer) => json!({"answer": answer}),
        Err(error) => json!({"error": error}),
    };
    if let Some(Value::String(name)) = keep {
        kept[name] = got["answer"].clone();
    }
    if matches(&want, &got) { Ok(()) } else { Err(got.to_string()) }
}

#[cfg(not(target_arch = "wasm32"))]
#[test]
fn every_file_is_played() {
    assert_eq!(std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap().count(), FILES.len());
}
