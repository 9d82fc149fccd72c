//! Whatever is sent, nothing panics, a refusal leaves no trace, and the log alone gives the same space back.

use serde_json::{Value, json};
use stillso_types::error::Code;

use super::dice::Dice;
use super::probes::{each, items};
use super::{calls, holds};
use crate::step::{Step, World};

/// Replaces one part of `value` by something at the edge of its type, or of another type.
fn spoil(value: &mut Value, dice: &mut Dice) {
    let mut parts: Vec<&mut Value> = match value {
        Value::Object(fields) => fields.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    if !parts.is_empty() && dice.chance(90) {
        let index = dice.pick(&(0..parts.len()).collect::<Vec<_>>());
        return spoil(parts[index], dice);
    }
    let edges = json!([
        null, true, 0, -1, 0.5, 1e308, 4_294_967_295_u32, u64::MAX, [], [[]], [null], {}, {"": ""}, "", " ", "/", "\0",
        "ß\u{301}İ", "🛳\u{200d}", "0001", "0001-01-01", "9999", "9999-12-31T23:59:59.999Z", "0m", "9999y", "forever",
        "unknown", "r0x", "r1x",
    ]);
    *value = dice.pick(items(&edges));
}

/// All that the host can see.
fn everything(world: &mut World) -> Value {
    let listed = world.ask("list", &json!({"session": "visit"}));
    let inspect = |id: String| world.ask("inspect", &json!({"id": id}));
    let records: Vec<_> = each(items(&listed["records"]), "id").into_iter().map(inspect).collect();
    let reads = ["report", "inbox", "recall"].map(|op| world.ask(op, &json!({"scopes": ["port/north"]})));
    json!([records, reads, world.ask("recall", &json!({"query": "ferry red"})), world.checks()])
}

#[test]
fn bad_input_is_refused_with_no_panic_and_no_change() {
    let spoilt = |dice: &mut Dice| {
        let mut steps = calls::history(dice, 30);
        for step in &mut steps {
            if dice.chance(40) {
                spoil(&mut step.args, dice);
            }
        }
        steps
    };
    holds(250, spoilt, |steps, met| {
        let mut world = World::new();
        for step in steps {
            let stored = world.host.store.bytes();
            let Err(error) = world.play(step) else { continue };
            met.word(&json!(error.code));
            ensure!(!matches!(error.code, Code::Storage | Code::Corrupt), "{step} gives {error}");
            ensure!(world.host.store.bytes() == stored, "{step} failed, and changed the store");
        }
        // A refusal that changed the space in memory would show as a difference from the log.
        let live = everything(&mut world);
        world.host.reopen();
        let reloaded = everything(&mut world);
        ensure!(live == reloaded, "reloading changed\n{live}\nto\n{reloaded}");
        Ok(())
    })
    .require(&["invalid", "not_found", "forbidden", "id_taken", "erased"]);
}

#[test]
fn the_text_of_an_erased_record_stays_only_in_records_that_survive() {
    let erasing = |dice: &mut Dice| {
        let mut steps = calls::history(dice, 16);
        steps.extend(["erase", "erase", "sweep"].map(|op| calls::call(dice, "host", op)));
        steps
    };
    holds(100, erasing, |steps: &[Step], met| {
        let mut world = World::new();
        let receipts: Vec<_> = steps.iter().filter_map(|step| world.play(step).ok()).collect();
        world.ask("sweep", &json!({}));
        let lists = [json!({"session": "visit"}), json!({"kind": "draft"})].map(|args| world.ask("list", &args));
        for id in receipts.iter().flat_map(|receipt| items(&receipt["erased"])) {
            let text = format!("note-{}", id.as_str().unwrap());
            ensure!(!world.stores(&text) || json!(lists).to_string().contains(&text), "{text} is still stored");
            met.note("erased");
        }
        Ok(())
    })
    .require(&["erased"]);
}
