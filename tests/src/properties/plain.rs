//! What always holds of plain statements, whatever their wording is taken to mean.

use serde_json::{Value, json};

use super::dice::{AGENT, Dice};
use super::holds;
use super::probes::{each, items};
use crate::step::{Step, World};

/// Few matters, so that statements often meet.
const SENTENCES: [&str; 14] = [
    "I live in Paris",
    "I moved to Berlin",
    "I now live in Lisbon",
    "I might move to Rome",
    "My sister moved to Madrid",
    "The office is in Ghent",
    "The office moved to Leeds",
    "The office moved back to Ghent",
    "The rent is 800 euros",
    "The rent went up to 900 euros",
    "Install with pnpm",
    "Use bun, not pnpm",
    "The ferry is red",
    "The ferry is now green",
];
const QUERIES: [&str; 7] = ["where do I live?", "Paris", "office", "Ghent", "800", "pnpm", "red ferry"];
const PEOPLE: [&str; 4] = ["person:iris", "person:iris", "person:omar", "host"];

fn step(dice: &mut Dice, actor: &str, op: &str, args: Value) -> Step {
    Step { at: Some(dice.tick()), actor: Some(actor.to_owned()), op: op.to_owned(), args, ..Step::default() }
}

fn statement(dice: &mut Dice, actor: &str) -> Step {
    let kind = dice.pick(&["fact", "fact", "fact", "fact", "episode", "instruction"]);
    let source = if actor == AGENT { json!(dice.pick(&["user", "iris", "web"])) } else { Value::Null };
    let args = json!({"id": dice.new_id("remember"), "text": dice.pick(&SENTENCES), "kind": kind, "source": source});
    let fields = [(10, "stated_at", dice.past()), (8, "valid_from", dice.time())];
    let args = dice.sprinkle(args, fields);
    step(dice, actor, "remember", args)
}

fn statements(dice: &mut Dice, actors: &[&str], count: usize) -> Vec<Step> {
    let say = |_| {
        let actor = dice.pick(actors);
        statement(dice, actor)
    };
    (0..count).map(say).collect()
}

fn is_by_agent(step: &Step) -> bool {
    step.actor.as_deref() == Some(AGENT)
}

/// The world after the steps that `is_played` accepts, at the time of the last of them all.
fn world_of(steps: &[Step], is_played: impl Fn(&Step) -> bool) -> World {
    let mut world = World::after(&steps.iter().filter(|step| is_played(step)).cloned().collect::<Vec<_>>());
    world.host.now = steps.last().and_then(|step| step.at).map_or(world.host.now, |at| at.0);
    world
}

fn listed(world: &mut World) -> Vec<Value> {
    items(&world.ask("list", &json!({}))["records"]).to_vec()
}

#[test]
fn an_agents_words_mark_nothing_of_a_persons_and_stop_no_directive() {
    let mixed = |dice: &mut Dice| statements(dice, &["person:iris", "host", AGENT, AGENT], 12);
    holds(60, mixed, |steps, met| {
        let (mut quiet, mut world) = (world_of(steps, |step| !is_by_agent(step)), world_of(steps, |_| true));
        for was in listed(&mut quiet) {
            let is = world.ask("inspect", &json!({"id": was["id"]}));
            let gist = |record: &Value| json!([record["status"], record["changed_by"]]);
            ensure!(gist(&was) == gist(&is), "{} went from {} to {}", was["id"], gist(&was), gist(&is));
            items(&is["changed_by"]).iter().for_each(|_| met.note("marked"));
        }
        for query in QUERIES {
            let args = json!({"query": query});
            let (was, is) = (quiet.ask("recall", &args), world.ask("recall", &args));
            let governing = |bundle: &Value| each(items(&bundle["directives"]), "id");
            ensure!(governing(&was) == governing(&is), "{:?} govern, not {:?}", governing(&is), governing(&was));
            if is["text"].as_str().unwrap().contains("may dispute") {
                met.note("disputed");
            }
        }
        Ok(())
    })
    .require(&["marked", "disputed"]);
}

#[test]
fn a_statement_that_a_handle_cannot_read_leaves_no_trace() {
    let with_secrets = |dice: &mut Dice| {
        let mut steps = statements(dice, &PEOPLE, 12);
        for step in &mut steps {
            step.args["sensitive"] = json!(dice.chance(40));
        }
        if dice.chance(40) {
            let secrets = steps.iter().filter(|step| step.args["sensitive"] == true).map(|step| &step.args["id"]);
            let args = json!({"ids": secrets.collect::<Vec<_>>(), "marker": false});
            steps.push(step(dice, "host", "erase", args));
        }
        steps
    };
    holds(20, with_secrets, |steps, met| {
        let is_open = |step: &Step| step.op == "remember" && step.args["sensitive"] != true;
        let mut worlds = [world_of(steps, is_open), world_of(steps, |_| true)];
        let mut calls = vec![("list", json!({})), ("report", json!({}))];
        calls.extend(QUERIES.map(|query| ("recall", json!({"query": query}))));
        for id in steps.iter().filter(|step| is_open(step)).map(|step| &step.args["id"]) {
            calls.extend([("inspect", json!({"id": id})), ("why", json!({"id": id, "query": "Paris"}))]);
        }
        calls.push(("remember", json!({"id": "last", "text": "The office moved to Oslo", "source": "web"})));
        let seen_by_host = worlds.each_mut().map(|world| each(&listed(world), "status"));
        if seen_by_host[0] != seen_by_host[1] {
            met.note("the host sees more");
        }
        for (op, args) in calls {
            let actor = Some(AGENT.to_owned());
            let call = Step { actor, sensitive: Some(false), op: op.to_owned(), args, ..Step::default() };
            let [one, other] = worlds.each_mut().map(|world| world.play(&call).map(without_positions));
            ensure!(one == other, "{call} gives\n{}\nor\n{}", json!(one), json!(other));
        }
        Ok(())
    })
    .require(&["the host sees more"]);
}

/// The length of the log is no secret.
fn without_positions(mut value: Value) -> Value {
    match &mut value {
        Value::Object(fields) => {
            fields.retain(|name, _| !["position", "head", "version"].contains(&name.as_str()));
            fields.values_mut().for_each(|field| *field = without_positions(field.take()));
        }
        Value::Array(list) => list.iter_mut().for_each(|item| *item = without_positions(item.take())),
        _ => {}
    }
    value
}

#[test]
fn a_changed_statement_never_travels_alone_or_first() {
    let history = |dice: &mut Dice| statements(dice, &PEOPLE, 10);
    holds(60, history, |steps, met| {
        let mut world = World::after(steps);
        for (query, limit) in QUERIES.into_iter().flat_map(|query| [1, 2, 3, 20].map(|limit| (query, limit))) {
            let bundle = world.ask("recall", &json!({"query": query, "limit": limit}));
            let evidence = items(&bundle["evidence"]);
            for (place, item) in evidence.iter().enumerate().filter(|(_, item)| item["changed_by"] != json!([])) {
                met.note("changed");
                // What changed it may have been changed in turn, or be said by another record too.
                let (mut open, mut texts) = (items(&item["changed_by"]).to_vec(), Vec::new());
                while let Some(id) = open.pop() {
                    let later = world.ask("inspect", &json!({"id": id}));
                    open.extend_from_slice(items(&later["changed_by"]));
                    texts.push(later["record"]["text"].clone());
                }
                let follows = evidence[..place].iter().any(|before| texts.contains(&before["text"]));
                ensure!(follows, "{} follows none of its changes, for {query:?} in\n{}", item["id"], bundle["text"]);
            }
        }
        Ok(())
    })
    .require(&["changed"]);
}

#[test]
fn plain_statements_never_alter_what_check_says() {
    let beside_a_key = |dice: &mut Dice| {
        let args = json!({"id": "key", "text": "The office is in Ghent", "subject": "office", "attribute": "town", "value": "Ghent"});
        let mut steps = vec![step(dice, "person:iris", "remember", args)];
        steps.extend(statements(dice, &PEOPLE, 8));
        if dice.chance(50) {
            let args = json!({"ids": steps[1..].iter().map(|step| &step.args["id"]).collect::<Vec<_>>()});
            steps.push(step(dice, "host", "erase", args));
        }
        steps
    };
    holds(60, beside_a_key, |steps, met| {
        let mut worlds = [world_of(steps, |step| step.args["id"] == "key"), world_of(steps, |_| true)];
        let args = json!({"subject": "office", "attribute": "town"});
        let [alone, among] = worlds.each_mut().map(|world| without_positions(world.ask("check", &args)));
        ensure!(alone == among, "check went from\n{alone}\nto\n{among}");
        if listed(&mut worlds[1]).iter().any(|record| record["id"] == "key" && record["changed_by"] != json!([])) {
            met.note("marked");
        }
        Ok(())
    })
    .require(&["marked"]);
}

#[test]
fn erasing_a_statement_makes_no_changed_fact_current() {
    let forgetful = |dice: &mut Dice| {
        let mut steps = statements(dice, &PEOPLE, 10);
        let args = json!({"ids": [dice.id()]});
        steps.push(step(dice, "host", "erase", args));
        steps
    };
    holds(100, forgetful, |steps, met| {
        let mut before = world_of(steps, |step| step.op != "erase");
        for is in listed(&mut world_of(steps, |_| true)) {
            let was = before.ask("inspect", &json!({"id": is["id"]}));
            ensure!(was["status"] != "stale" || is["status"] == "stale", "{} became {}", is["id"], is["status"]);
            if is["status"] == "stale" && was["changed_by"] != is["changed_by"] {
                met.note("outlived its change");
            }
        }
        Ok(())
    })
    .require(&["outlived its change"]);
}
