//! What the owner approves is what happens: for random rules and edits, the answers after an approval are its diff's.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use stillso_types::time::{DAY, HOUR, Millis, Timestamp};

use super::dice::{AGENT, Dice};
use super::{Met, Verdict, holds};
use crate::step::{Step, World};

const OWNER: &str = "person:iris";
const WRITERS: [&str; 5] = [OWNER, OWNER, "person:omar", "person:guest", AGENT];

fn step(at: Millis, actor: &str, op: &str, args: Value) -> Step {
    Step { at: Some(Timestamp(at)), actor: Some(actor.to_owned()), op: op.to_owned(), args, ..Step::default() }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn time(value: &Value) -> Option<Millis> {
    Some(value.as_str()?.parse::<Timestamp>().unwrap().0)
}

fn texts<'v>(values: impl IntoIterator<Item = &'v Value>) -> BTreeSet<String> {
    values.into_iter().map(|value| value.as_str().unwrap().to_owned()).collect()
}

/// One rule, written to, edited and approved by several people. An edit names its record by a place in the list of
/// records, since those that drafts write have no id of the case's choosing.
fn case(dice: &mut Dice) -> Vec<Step> {
    let kind = dice.pick(&["fact", "fact", "instruction", "constraint"]);
    let (keyed, many) = dice.pick(&[(true, false), (true, false), (true, false), (true, true), (false, false)]);
    let content = |dice: &mut Dice| if keyed { json!({"value": dice.value()}) } else { json!({"text": dice.value()}) };
    let day = |dice: &mut Dice, days: &[i64]| json!(Timestamp(dice.now + dice.pick(days) * DAY).day());
    let mut steps = vec![step(dice.now, "host", "set_policy", json!({"owners": [OWNER, "person:omar"]}))];
    for round in 0..9 {
        let (now, writer) = (dice.tick().0, if round == 0 { OWNER } else { dice.pick(&WRITERS) });
        let (from, to) = (day(dice, &[-9, -2, 0, 0, 3, 8]), day(dice, &[5, 10, 30]));
        let mut record = content(dice);
        record["kind"] = json!(kind);
        if keyed {
            (record["subject"], record["attribute"], record["many"]) = (json!("ferry"), json!("flag"), json!(many));
        }
        let record = dice.sprinkle(record, [(40, "valid_from", from.clone()), (15, "valid_to", to.clone())]);
        let id = dice.new_id("any");
        match if round == 0 { "write" } else { dice.pick(&["write", "call", "edit", "edit", "edit"]) } {
            "write" => {
                let mut args = dice.sprinkle(record, [(50, "source", json!("wiki"))]);
                args["id"] = json!(id);
                steps.push(step(now, writer, "remember", args));
            }
            "call" => {
                let correction = json!({"op": "correct", "args": {"id": "r0x", "changes": content(dice)}});
                let calls = json!([dice.pick(&[json!({"op": "remember", "args": record}), correction])]);
                steps.push(step(now, writer, "propose", json!({"id": id, "calls": calls})));
            }
            _ => {
                let action = dice.pick(&["change", "change", "pause", "pause", "end", "cancel", "add"]);
                let mut edit = if action == "add" { record } else { content(dice) };
                edit.as_object_mut().unwrap().remove("many");
                (edit["action"], edit["id"]) = (json!(action), json!(dice.pick(&[0, 0, 1, 2])));
                let ends = if action == "pause" { 1000 } else { 0 };
                let edit = dice.sprinkle(edit, [(50, "valid_from", from), (ends, "valid_to", to.clone())]);
                steps.push(step(now, writer, "propose", json!({"id": id, "calls": [], "edits": [edit]})));
            }
        }
        if dice.chance(75) {
            let (id, now) = if dice.chance(75) { (id, now) } else { (dice.id(), dice.tick().0) };
            let args =
                dice.sprinkle(json!({"id": id}), [(10, "expires_at", to), (30, "replace_declared", json!(true))]);
            steps.push(step(now, OWNER, "approve", args));
        }
    }
    steps
}

/// A world, with the steps that made it.
struct Story {
    world: World,
    played: Vec<Step>,
}

impl Story {
    fn play(&mut self, step: &Step) -> Option<Value> {
        let answer = self.world.play(step).ok()?;
        self.played.push(step.clone());
        Some(answer)
    }

    fn read(&mut self, at: Millis, op: &str, args: Value) -> Value {
        self.world.play(&step(at, OWNER, op, args)).unwrap()
    }

    /// The step with its edit's place turned into the id of a record that stands or is coming.
    fn aimed(&mut self, step: &Step) -> Step {
        let mut step = step.clone();
        let Some(place) = step.args["edits"][0]["id"].as_u64() else { return step };
        let statuses = ["current", "stale", "challenged", "conflicted"];
        let filter = json!({"statuses": statuses, "include_upcoming": true, "newest_first": true});
        let listed = self.read(step.at.unwrap().0, "list", filter);
        let records = list(&listed["records"]);
        step.args["edits"][0]["id"] =
            records.get(place as usize).or(records.first()).map_or(json!(""), |one| one["id"].clone());
        step
    }

    /// Compares a timeline with `check` on every date, and with `recall` as each date comes.
    fn agrees_with(&self, timeline: &Value, now: Millis, met: &mut Met) -> Verdict {
        let mut later = Story { world: World::new(), played: Vec::new() };
        self.played.iter().for_each(|step| _ = later.play(step));
        let listed = later.read(now, "list", json!({}));
        let Some(rule) = list(&listed["records"]).first().cloned() else { return Ok(()) };
        // Shrinking a case can part its records into several rules, and then it shows nothing.
        let is_other = |one: &Value| one["kind"] != rule["kind"] || one["subject"] != rule["subject"];
        if list(&listed["records"]).iter().any(is_other) {
            return Ok(());
        }
        let (is_fact, is_keyed) = (rule["kind"] == "fact", rule["subject"].is_string());
        let edges = list(timeline).iter().filter_map(|period| time(&period["valid_from"]));
        let fixed = [-20, -1, 0, 1, 4, 9, 12, 40].map(|days| now + days * DAY);
        let dates: BTreeSet<Millis> = edges.flat_map(|edge| [edge - HOUR, edge]).chain(fixed).collect();
        for &today in dates.iter().filter(|&&date| date >= now) {
            let asked = dates.iter().filter(|&&date| {
                is_fact && is_keyed && (today == now || date == today || Some(&today) == dates.last())
            });
            for &date in asked {
                let args = json!({"subject": "ferry", "attribute": "flag", "valid_at": Timestamp(date)});
                let (checked, period) = (later.read(today, "check", args), period_at(timeline, date));
                let status = match checked["status"].as_str().unwrap() {
                    "stale" | "challenged" => "current",
                    status => status,
                };
                let holds = |one: &&Value| one["standing"] == true && matches!(status, "current" | "conflicted");
                let values = texts(list(&checked["candidates"]).iter().filter(holds).map(|one| &one["value"]));
                met.note(status);
                ensure!(
                    period["status"] == status && texts(list(&period["values"])) == values,
                    "on {}, asked on {}, `check` gives {status} {values:?}, and the diff {timeline}",
                    Timestamp(date),
                    Timestamp(today)
                );
            }
            let (bundle, period) = (later.read(today, "recall", json!({})), period_at(timeline, today));
            let items = list(&bundle[if is_fact { "evidence" } else { "directives" }]);
            let stands = items.iter().filter(|item| item["status"] != "unknown");
            let given = texts(stands.map(|item| &item[if is_keyed { "value" } else { "text" }]));
            let is_withheld = period["status"] == "conflicted" && rule["kind"] == "instruction";
            let said = if is_withheld { BTreeSet::new() } else { texts(list(&period["values"])) };
            // Records with no key may be of other rules than this one.
            let agrees = if is_keyed { given == said } else { given.is_superset(&said) };
            ensure!(agrees, "on {} `recall` gives {given:?}, and the diff {timeline}", Timestamp(today));
        }
        Ok(())
    }
}

fn period_at(timeline: &Value, date: Millis) -> &Value {
    list(timeline).iter().find(|period| time(&period["valid_to"]).is_none_or(|end| date < end)).unwrap()
}

fn timelines(diff: &Value) -> Vec<[&Value; 2]> {
    list(&diff["changes"]).iter().map(|line| [&line["timeline_before"], &line["timeline_after"]]).collect()
}

#[test]
fn after_an_approval_check_and_recall_give_what_its_diff_said() {
    holds(60, case, |steps, met| {
        let mut story = Story { world: World::new(), played: Vec::new() };
        for step in steps {
            let (mut step, now) = (story.aimed(step), step.at.unwrap().0);
            if step.op != "approve" {
                story.play(&step);
                continue;
            }
            let inbox = story.read(now, "inbox", json!({"types": ["proposal"]}));
            let Some(item) = list(&inbox["items"]).iter().find(|item| list(&item["ids"]).contains(&step.args["id"]))
            else {
                continue;
            };
            step.args["version"] = item["version"].clone();
            let shown = if item["kind"] == "draft" {
                step.args.as_object_mut().unwrap().remove("expires_at");
                item["diff"].clone()
            } else {
                let mut tried = step.clone();
                tried.args["dry_run"] = json!(true);
                let Ok(answer) = story.world.play(&tried) else { continue };
                answer["diff"].clone()
            };
            timelines(&shown).iter().try_for_each(|[before, _]| story.agrees_with(before, now, met))?;
            let approved = story.play(&step);
            ensure!(
                approved.is_none() == shown["problem"].is_string(),
                "{shown} was shown, and {approved:?} came of it"
            );
            let Some(approved) = approved else { continue };
            ensure!(timelines(&approved["diff"]) == timelines(&shown), "{shown} was shown, and {approved} came of it");
            met.note(if step.args["expires_at"].is_string() { "for a while" } else { "for good" });
            timelines(&shown).iter().try_for_each(|[_, after]| story.agrees_with(after, now, met))?;
        }
        Ok(())
    })
    .require(&["current", "conflicted", "ended", "unknown", "for a while", "for good"]);
}

#[test]
fn an_edit_does_what_its_name_says() {
    holds(100, case, |steps, met| {
        let mut story = Story { world: World::new(), played: Vec::new() };
        for step in steps {
            let (step, now) = (story.aimed(step), step.at.unwrap().0);
            let (answer, edit) = (story.play(&step), &step.args["edits"][0]);
            let (Some(drafted), Some(action)) = (answer, edit["action"].as_str()) else { continue };
            let diff = &drafted["diff"];
            ensure!(diff["problem"].is_null(), "a new draft cannot be applied: {diff}");
            let Some(&[before, after]) = timelines(diff).first() else { continue };
            let from = time(&edit["valid_from"]).unwrap_or(now).max(now);
            let value = if edit["value"].is_null() { &edit["text"] } else { &edit["value"] };
            let gives_it = |period: &Value| period["status"] == "current" && list(&period["values"]).contains(value);
            let ahead = |timeline: &'_ Value| -> Vec<Value> {
                list(timeline)
                    .iter()
                    .filter(|period| time(&period["valid_to"]).is_none_or(|end| end > from))
                    .cloned()
                    .collect()
            };
            let is_disputed = |timeline| list(timeline).iter().any(|period| period["status"] == "conflicted");
            let is_list =
                list(&story.read(now, "list", json!({}))["records"]).iter().any(|record| record["many"] == true);
            let did_it = match action {
                "pause" => gives_it(period_at(after, from)),
                "change" | "add" => list(after).iter().any(gives_it),
                "end" => is_list || ahead(after).iter().all(|period| list(&period["values"]).is_empty()),
                _ => true,
            };
            met.note(action);
            ensure!(did_it, "{edit} turns {before} into {after}");
            ensure!(
                action == "cancel" || is_disputed(before) || !is_disputed(after),
                "{edit} leaves a conflict: {after}"
            );
        }
        Ok(())
    })
    .require(&["add", "change", "pause", "end", "cancel"]);
}
