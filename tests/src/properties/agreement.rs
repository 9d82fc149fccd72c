//! Reads that answer one question in two ways must agree.

use serde_json::{Value, json};
use stillso_types::error::Code;
use stillso_types::time::Timestamp;

use super::dice::{ACTORS, Dice};
use super::probes::{each, items, standing, values};
use super::{calls, holds};
use crate::step::{Step, World};

fn stands(answer: &Value) -> bool {
    ["current", "stale", "challenged"].iter().any(|status| answer["status"] == *status)
}

#[test]
fn history_agrees_with_check() {
    holds(
        100,
        |dice| calls::history(dice, 14),
        |steps, met| {
            let mut world = World::after(steps);
            for (mut args, checked) in world.checks() {
                let time = |time: &Value| time.as_str().map(|text| text.parse::<Timestamp>().unwrap());
                let asked = time(&args.as_object_mut().unwrap().remove("valid_at").unwrap());
                let history = world.ask("history", &args);
                let covers = |period: &&Value| {
                    time(&period["valid_from"]) <= asked
                        && time(&period["valid_to"]).is_none_or(|end| asked < Some(end))
                };
                let periods: Vec<_> = items(&history["periods"]).iter().filter(covers).collect();
                let agrees = match periods[..] {
                    [] => checked["status"] == "unknown",
                    [period] if period["status"] == checked["status"] && period["status"] != "challenged" => {
                        values(period) == values(&checked)
                    }
                    // A timeline shows age and challenges as of the present, so only the values in question must agree.
                    [period] => stands(period) && stands(&checked) && standing(period) == standing(&checked),
                    _ => false,
                };
                ensure!(agrees, "{args} at {} is\n{checked}\nbut history has\n{}", json!(asked), json!(periods));
                met.word(&checked["status"]);
            }
            Ok(())
        },
    )
    .require(&["conflicted", "challenged", "stale", "current", "ended", "unknown"]);
}

/// A history, and then some recalls.
fn recalls(dice: &mut Dice) -> Vec<Step> {
    let mut steps = calls::history(dice, 16);
    for actor in ACTORS {
        steps.push(calls::call(dice, actor, "recall"));
    }
    steps
}

#[test]
fn why_agrees_with_recall() {
    holds(80, recalls, |steps, met| {
        let mut world = World::new();
        for step in steps {
            let Some(bundle) = world.play(step).ok().filter(|_| step.op == "recall") else { continue };
            let admitted = each([&bundle["directives"], &bundle["evidence"]].into_iter().flat_map(items), "id");
            let written = each(steps.iter().map(|step| &step.args), "id");
            for id in admitted.union(&written) {
                let mut why = Step { op: "why".to_owned(), ..step.clone() };
                why.args["id"] = json!(id);
                let Ok(answer) = world.play(&why) else {
                    ensure!(!admitted.contains(id), "{why} fails for a record in the bundle");
                    continue;
                };
                let reasons = items(&answer["reasons"]);
                let admits = |reason: &Value| reason == "governs" || reason == "relevant";
                let listed = items(&bundle["left_out"]).iter().find(|miss| miss["id"] == *id);
                let agrees = answer["included"] == admitted.contains(id)
                    && !reasons.is_empty()
                    && reasons.iter().all(|reason| admits(reason) == admitted.contains(id))
                    && listed.is_none_or(|miss| items(&miss["reasons"]).iter().all(|reason| reasons.contains(reason)));
                ensure!(agrees, "{why} gives {answer}, but the bundle has {admitted:?} and left out {listed:?}");
                reasons.iter().for_each(|reason| met.word(reason));
            }
        }
        Ok(())
    })
    .require(&[
        "governs",
        "relevant",
        "superseded",
        "overridden",
        "conflicted",
        "support_changed",
        "echo",
        "over_budget",
    ]);
}

#[test]
fn a_bundle_keeps_to_its_budget_and_calls_current_only_what_check_does() {
    holds(150, recalls, |steps, met| {
        let mut world = World::new();
        for step in steps {
            let bundle = match world.play(step) {
                Ok(bundle) if step.op == "recall" => bundle,
                Err(error) if error.code == Code::BudgetTooSmall => {
                    met.note("refused");
                    continue;
                }
                _ => continue,
            };
            let budget = step.args["budget"].as_u64().unwrap_or(2000);
            ensure!(bundle["tokens"].as_u64().unwrap() <= budget, "{step} takes {} tokens", bundle["tokens"]);
            let evidence = items(&bundle["evidence"]);
            ensure!(
                step.args["limit"].as_u64().is_none_or(|limit| evidence.len() as u64 <= limit),
                "{step} is over its limit"
            );
            for fact in evidence.iter().filter(|item| item["kind"] == "fact" && item["value"].is_string()) {
                let mut args =
                    json!({"subject": fact["subject"], "attribute": fact["attribute"], "scope": fact["scope"]});
                for name in ["valid_at", "known_at", "context", "session"] {
                    args[name] = step.args[name].clone();
                }
                let checked = world.play(&Step { op: "check".to_owned(), args, ..step.clone() }).unwrap();
                let stands = values(&checked).contains(fact["value"].as_str().unwrap());
                ensure!(
                    fact["status"] != "current" || stands,
                    "{step} calls {} current, but check gives {checked}",
                    fact["id"]
                );
                met.word(&fact["status"]);
            }
        }
        Ok(())
    })
    .require(&["refused", "current", "stale", "conflicted", "challenged"]);
}
