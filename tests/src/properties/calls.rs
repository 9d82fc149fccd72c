//! Random arguments for every operation, and histories made of them.

use serde_json::{Value, json};
use stillso_types::api::{Class, OPERATIONS};

use super::dice::{ACTORS, Dice, SCOPES};
use crate::step::Step;

/// Far enough from any step of the clock that nothing else happens at the moment when a record expires.
pub const KEEP_FOR: &str = "3001m";

/// A keyed claim with its times, and nothing that ties it to the clock or to other records.
pub fn claim(dice: &mut Dice) -> Value {
    let (id, value) = (dice.new_id("remember"), dice.value());
    let args =
        json!({"id": id, "scope": dice.scope(), "subject": dice.subject(), "attribute": "colour", "value": value});
    let fields = [
        (45, "source", dice.source()),
        (40, "valid_from", dice.time()),
        (15, "held_at", dice.past()),
        (4, "held_at", json!("unknown")),
        (15, "stated_at", dice.past()),
        (12, "valid_to", dice.time()),
        (12, "when", dice.conditions()),
        (6, "many", json!(true)),
    ];
    let mut args = dice.sprinkle(args, fields);
    if args["valid_to"].is_string() && dice.chance(50) {
        args["temporary"] = json!(true);
    }
    args
}

/// Any record. Its text holds its id, so that copies can be traced.
pub fn record(dice: &mut Dice) -> Value {
    let fields = [
        (15, "replaces", json!([dice.id()])),
        (12, "based_on", json!([dice.id()])),
        (8, "supported_by", json!([dice.id()])),
        (4, "origin", json!(dice.pick(&["declared", "observed", "inferred", "imported"]))),
        (6, "session", json!("visit")),
        (5, "sensitive", json!(true)),
        (8, "keep_for", json!(KEEP_FOR)),
        (4, "fresh_for", json!(dice.pick(&["2d", "forever"]))),
        (3, "protected", json!("audit")),
        (8, "source_version", json!("v1")),
        (3, "quote", json!("ferry")),
    ];
    let (kind, source) = (dice.kind(), dice.id());
    let mut args = claim(dice);
    if matches!(kind, "episode" | "summary" | "lesson") || dice.chance(8) {
        args = json!({"id": args["id"], "scope": args["scope"]});
    }
    if kind == "summary" {
        args["based_on"] = json!([source]);
    }
    args["kind"] = json!(kind);
    args["text"] = json!(format!("Ferry note-{}", args["id"].as_str().unwrap()));
    dice.sprinkle(args, fields)
}

fn changes(dice: &mut Dice) -> Value {
    let choices = [
        json!({"value": dice.value()}),
        json!({"value": dice.value()}),
        json!({"valid_from": dice.time()}),
        json!({"valid_to": null, "temporary": null}),
        json!({"subject": dice.subject(), "scope": dice.scope()}),
        json!({"kind": dice.kind()}),
        json!({"replaces": [dice.id()]}),
        json!({"when": dice.conditions()}),
    ];
    dice.pick(&choices)
}

fn policy(dice: &mut Dice) -> Value {
    let fields = [
        (30, "owners", dice.pick(&[json!(["person:iris"]), json!([])])),
        (20, "trusted", json!(["host"])),
        (50, "share", json!(dice.chance(80))),
        (15, "challenge_after", json!(2)),
        (15, "fresh_for", json!({"fact": dice.pick(&["10d", "1y"])})),
        (15, "write_through", json!(true)),
    ];
    let args = json!({"scope": dice.pick(&SCOPES)});
    dice.sprinkle(args, fields)
}

pub fn recall(dice: &mut Dice) -> Value {
    let fields = [
        (60, "query", json!(dice.pick(&["ferry", "ferry colour", "red", "boat amber"]))),
        (40, "budget", json!(dice.pick(&[1, 40, 90, 150, 250, 400]))),
        (15, "limit", json!(dice.pick(&[1, 2]))),
        (10, "kinds", json!([dice.kind()])),
        (20, "valid_at", dice.past()),
        (10, "known_at", json!("2026-06-10")),
        (10, "since", dice.past()),
        (40, "context", dice.conditions()),
        (20, "session", json!("visit")),
        (20, "include_history", json!(true)),
    ];
    let args = json!({"scopes": [dice.scope()]});
    dice.sprinkle(args, fields)
}

fn writes(dice: &mut Dice) -> Value {
    let ops = ["remember", "confirm", "end", "correct", "retract", "resolve", "set_availability"];
    let ops = [dice.pick(&ops), dice.pick(&ops)];
    ops[..dice.pick(&[1, 2])].iter().map(|op| json!({"op": op, "args": arguments(dice, op)})).collect()
}

/// Panics for an operation that has no generator, so a new one cannot go untested.
pub fn arguments(dice: &mut Dice, op: &str) -> Value {
    let (id, scope, half) = (dice.id(), dice.scope(), dice.chance(50));
    let key = json!({"subject": dice.subject(), "attribute": "colour", "scope": scope});
    match op {
        "check" => {
            let fields = [(40, "valid_at", dice.past()), (40, "context", dice.conditions())];
            dice.sprinkle(key, fields)
        }
        "history" => key,
        "recall" => recall(dice),
        "why" => json!({"id": id, "query": "ferry", "scopes": [scope]}),
        "list" | "report" | "inbox" | "changes" | "sweep" => json!({}),
        "get_policy" => json!({"scope": scope}),
        "inspect" | "retract" | "reject" | "revoke" => json!({"id": id}),
        "remember" => record(dice),
        "remember_many" => json!({"records": [record(dice), record(dice)]}),
        "batch" => json!({"calls": writes(dice)}),
        "confirm" => json!({"id": id, "at": half.then(|| dice.past())}),
        "end" => json!({"id": id, "at": half.then(|| dice.time())}),
        "correct" => json!({"id": id, "changes": changes(dice), "new_id": dice.new_id("correct")}),
        "resolve" => json!({"id": id, "others": if half { "wrong" } else { "outdated" }}),
        "alias" => json!({"scope": scope, "subject": "boat", "same_as": "ferry", "undo": dice.chance(25)}),
        "sync" => {
            let row = json!({"subject": "ferry", "attribute": "colour", "value": dice.value()});
            json!({"source": dice.source(), "scope": scope, "records": if half { vec![row] } else { vec![] }})
        }
        "set_task" => json!({"id": if half { "task" } else { &id }, "text": "Paint", "scope": scope, "state": "done"}),
        "set_policy" => policy(dice),
        "propose" => json!({"calls": writes(dice), "id": dice.new_id("propose")}),
        "approve" => {
            let fields = [(15, "when", dice.conditions()), (15, "expires_at", json!("2026-07-01"))];
            dice.sprinkle(json!({"id": id}), fields)
        }
        "end_session" => json!({"session": "visit", "scope": scope}),
        "source_changed" => json!({"source": dice.source(), "version": dice.pick(&["v1", "v2"])}),
        "set_availability" => json!({"id": id, "state": dice.pick(&["available", "archived", "suppressed"])}),
        "add_exception" => json!({"id": id, "exception": dice.id()}),
        "erase" if dice.chance(80) => json!({"ids": [id], "marker": dice.chance(20)}),
        "erase" => {
            dice.pick(&[json!({"source": "radio"}), json!({"actor": "person:omar"}), json!({"subject": "boat"})])
        }
        "decide" => {
            let new = dice.new_id("decide");
            json!({"id": new, "text": "Sail the ferry", "scope": scope, "prediction": {"late": 1}, "supported_by": [id]})
        }
        "record_outcome" => {
            json!({"decision": dice.id_of("decide"), "id": dice.new_id("outcome"), "result": {"late": 5}})
        }
        "reflect" => json!({"decision": dice.id_of("decide"), "id": dice.new_id("reflect")}),
        _ => panic!("`{op}` has no generator"),
    }
}

/// A call of `op`, a little later than the one before.
pub fn call(dice: &mut Dice, actor: &str, op: &str) -> Step {
    let (at, args) = (Some(dice.tick()), arguments(dice, op));
    Step { at, actor: Some(actor.to_owned()), op: op.to_owned(), args, ..Step::default() }
}

pub fn reads_and_writes() -> Vec<&'static str> {
    OPERATIONS.iter().filter(|row| row.class != Class::Workflow).map(|row| row.name).collect()
}

/// Any operation, and most often one that changes a claim.
pub fn operation(dice: &mut Dice) -> &'static str {
    if dice.chance(50) {
        "remember"
    } else if dice.chance(50) {
        dice.pick(&["confirm", "end", "correct", "retract", "resolve", "approve", "approve", "set_policy"])
    } else {
        dice.pick(&reads_and_writes())
    }
}

/// A policy, and then any calls by anyone.
pub fn history(dice: &mut Dice, length: usize) -> Vec<Step> {
    let first = call(dice, "host", "set_policy");
    let rest = (1..length).map(|_| {
        let (actor, op) = (dice.pick(&ACTORS), operation(dice));
        call(dice, actor, op)
    });
    [first].into_iter().chain(rest).collect()
}
