//! One entry that confirms a whole table gives the answers that a `confirm` of each row would.

use serde_json::{Value, json};

use super::dice::Dice;
use super::probes::items;
use super::{calls, holds};
use crate::step::{Step, World};

const SUBJECTS: [&str; 4] = ["ferry", "boat", "barge", "tug"];

/// Tables from two sources in two scopes, whose rows come, change and go.
fn tables(dice: &mut Dice) -> Vec<Step> {
    let mut steps = Vec::new();
    for _ in 0..14 {
        let mut step = calls::call(dice, "host", "sync");
        let mut rows = Vec::new();
        for subject in SUBJECTS {
            let value = if dice.chance(93) { json!("red") } else { dice.value() };
            rows.extend(dice.chance(93).then(|| json!({"subject": subject, "attribute": "colour", "value": value})));
        }
        step.args["records"] = json!(rows);
        steps.push(step);
    }
    steps
}

/// What is known of every row, without the ids and positions, in which the two logs differ.
fn answers(world: &mut World) -> Vec<Value> {
    let mut answers = Vec::new();
    for fact in items(&world.ask("report", &json!({}))["facts"]) {
        let fields = ["subject", "status", "value", "updated_at", "age_days", "suggested_fresh_for"];
        answers.push(json!(fields.map(|field| &fact[field])));
        for day in ["2026-06-05", "2026-06-20", "2026-07-10"] {
            for time in ["valid_at", "known_at"] {
                let args =
                    json!({"subject": fact["subject"], "attribute": "colour", "scope": fact["scope"], time: day});
                let checked = world.ask("check", &args);
                let ages: Vec<_> =
                    items(&checked["candidates"]).iter().map(|candidate| &candidate["age_days"]).collect();
                answers.push(json!([args, checked["status"], checked["value"], ages]));
            }
        }
    }
    answers
}

#[test]
fn a_sync_confirms_as_single_confirmations_do() {
    let met = holds(30, tables, |steps, met| {
        let (mut synced, mut by_hand) = (World::new(), World::new());
        for step in steps {
            if synced.play(step).is_err() {
                return Ok(());
            }
            let mut dry_run = step.clone();
            dry_run.args["dry_run"] = json!(true);
            let plan = by_hand.play(&dry_run).unwrap();
            // A sync cannot leave out a row without ending it, so a table with changes goes through `sync` in both.
            if items(&plan["diff"]).iter().any(|change| change["action"] != "confirm") {
                by_hand.play(step).unwrap();
                continue;
            }
            for change in items(&plan["diff"]) {
                met.note("confirmed");
                by_hand.ask("confirm", &json!({"id": change["id"]}));
            }
        }
        for (one, other) in answers(&mut synced).into_iter().zip(answers(&mut by_hand)) {
            ensure!(one == other, "{one} after syncs, but {other} after single confirmations");
        }
        Ok(())
    });
    met.require(&["confirmed"]);
}
