//! The five invariants of the model.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use stillso_types::time::{DAY, Duration, Millis};

use super::calls::{self, KEEP_FOR};
use super::dice::{ACTORS, AGENT, Dice, SCOPES};
use super::probes::{Probe, each, items, standing, values};
use super::{Met, Verdict, holds};
use crate::step::{Step, World};

const STATUSES: [&str; 6] = ["conflicted", "challenged", "stale", "current", "ended", "unknown"];

#[test]
fn claims_with_their_own_times_give_the_same_answers_in_any_order() {
    holds(150, dated_claims, |steps, met| {
        let mut first = World::new();
        let timed = |step: &&Step| step.op != "remember" || step.args["stated_at"].is_string();
        let accepted: Vec<_> = steps.iter().filter(timed).filter(|step| first.play(step).is_ok()).cloned().collect();
        let expected = first.checks();
        for seed in 0..3 {
            let order = reorder(&accepted, &mut Dice::new(seed));
            for ((args, one), (_, other)) in expected.iter().zip(World::after(&order).checks()) {
                met.word(&one["status"]);
                let gist = |answer: &Value| json!([answer["status"], values(answer), standing(answer)]);
                let ids: Vec<_> = order.iter().map(|step| format!("{} {}", step.op, step.args["id"])).collect();
                ensure!(gist(one) == gist(&other), "{args} is {}, but {} after {ids:?}", gist(one), gist(&other));
            }
        }
        Ok(())
    })
    .require(&STATUSES);
}

/// Claims, and changes to them, that all arrive at one moment.
fn dated_claims(dice: &mut Dice) -> Vec<Step> {
    let (first, now) = (calls::call(dice, "host", "get_policy"), dice.tick());
    let step = |_| {
        let (op, id) =
            (dice.pick(&["remember", "remember", "remember", "remember", "confirm", "end", "retract"]), dice.id());
        let args = match op {
            "remember" => {
                let mut args = calls::claim(dice);
                args["stated_at"] = dice.past();
                dice.sprinkle(args, [(12, "replaces", json!([id]))])
            }
            _ => calls::arguments(dice, op),
        };
        Step { at: Some(now), actor: Some(dice.pick(&ACTORS).to_owned()), op: op.to_owned(), args, ..first.clone() }
    };
    (0..8).map(step).collect()
}

/// A random order in which the steps that name one record keep theirs.
fn reorder(steps: &[Step], dice: &mut Dice) -> Vec<Step> {
    let named = |step: &Step| [&step.args["id"], &step.args["replaces"][0]].map(|id| id.as_str().map(str::to_owned));
    let linked = |one: &Step, other: &Step| named(one).iter().any(|id| id.is_some() && named(other).contains(id));
    let mut order: Vec<Step> = Vec::new();
    for step in steps {
        let earliest = order.iter().rposition(|other| linked(step, other)).map_or(0, |index| index + 1);
        order.insert(dice.pick(&(earliest..=order.len()).collect::<Vec<_>>()), step.clone());
    }
    order
}

#[test]
fn later_writes_never_change_what_check_answered_at_an_earlier_position() {
    let lasting = |dice: &mut Dice| {
        let forgets =
            |step: &Step| ["erase", "sweep", "keep_for", "session"].iter().any(|word| step.to_string().contains(word));
        calls::history(dice, 20).into_iter().filter(|step| !forgets(step)).collect()
    };
    holds(40, lasting, |steps, met| {
        let (mut world, mut answered, mut position) = (World::new(), Vec::new(), json!(0));
        for step in steps {
            if let Some(answer) = world.play(step).ok().filter(|answer| answer["position"] != position) {
                position = answer["position"].clone();
                answered.extend(world.checks());
            }
        }
        world.host.reopen();
        for (mut args, then) in answered {
            met.word(&then["status"]);
            args["known_at"] = then["position"].clone();
            let mut now = world.ask("check", &args);
            now["position"] = then["position"].clone();
            ensure!(now == then, "{args} was\n{then}\nand is now\n{now}");
        }
        Ok(())
    })
    .require(&STATUSES);
}

#[test]
fn an_untrusted_agent_changes_no_directive_and_no_vouched_fact() {
    let besieged = |dice: &mut Dice| {
        let mut steps = calls::history(dice, 10);
        for _ in 0..16 {
            let op = calls::operation(dice);
            steps.push(Step { sensitive: Some(dice.chance(30)), ..calls::call(dice, AGENT, op) });
        }
        steps
    };
    let met = holds(150, besieged, |steps, met| {
        let by_agent = steps.iter().rev().take_while(|step| step.actor.as_deref() == Some(AGENT)).count();
        let (before, attempts) = steps.split_at(steps.len() - by_agent);
        let (mut quiet, mut world) = (World::after(before), World::after(before));
        for step in attempts {
            met.note(&step.op);
            if world.play(step).is_ok() {
                met.note(&format!("accepted {}", step.op));
            }
        }
        // Look again later, once whatever the agent gave a lifetime has expired.
        for now in [world.host.now, world.host.now + 3 * DAY] {
            (quiet.host.now, world.host.now) = (now, now);
            same_authority(&mut quiet, &mut world, met)?;
        }
        Ok(())
    });
    met.require(&super::calls::reads_and_writes());
    met.require(&["accepted end", "accepted correct", "accepted retract", "accepted propose", "governs", "challenged"]);
}

fn same_authority(quiet: &mut World, world: &mut World, met: &mut Met) -> Verdict {
    for session in [None, Some("visit")] {
        for ((args, one), (_, other)) in quiet.governing(session).into_iter().zip(world.governing(session)) {
            let (one, other) = (each(items(&one), "id"), each(items(&other), "id"));
            ensure!(one == other, "for {args}, {other:?} govern in place of {one:?}");
            one.iter().for_each(|_| met.note("governs"));
        }
    }
    for ((args, one), (_, other)) in quiet.checks().into_iter().zip(world.checks()) {
        let vouched =
            |answer: &Value| items(&answer["candidates"]).iter().any(|candidate| candidate["vouched"] == true);
        if vouched(&one) && one["status"] != "unknown" || vouched(&other) && other["status"] != "unknown" {
            met.word(&other["status"]);
            ensure!(values(&one) == values(&other), "{args} went from\n{one}\nto\n{other}");
        }
    }
    Ok(())
}

#[test]
fn forgetting_never_revives_an_older_or_rival_value() {
    let forgetful = |dice: &mut Dice| {
        let mut steps = Vec::new();
        for length in [9, 4, 3] {
            steps.extend(calls::history(dice, length));
            let op = dice.pick(&["erase", "erase", "erase", "set_availability", "sweep"]);
            steps.push(calls::call(dice, "host", op));
        }
        steps
    };
    holds(100, forgetful, |steps, met| {
        let (mut world, mut expiries) = (World::new(), BTreeSet::<Millis>::new());
        for step in steps {
            let now = step.at.unwrap().0;
            while let Some(moment) = expiries.first().copied().filter(|moment| *moment < now) {
                expiries.remove(&moment);
                world.host.now = moment - 1;
                nothing_revives(&mut world, met, |world| world.host.now = moment)?;
            }
            world.host.now = now;
            if step.op == "erase"
                || step.op == "sweep"
                || step.op == "set_availability" && step.args["state"] != "available"
            {
                nothing_revives(&mut world, met, |world| drop(world.play(step)))?;
            } else if world.play(step).is_ok() && step.to_string().contains(KEEP_FOR) {
                expiries.insert(now + KEEP_FOR.parse::<Duration>().unwrap().0);
            }
        }
        Ok(())
    })
    .require(&["from current to stale", "from conflicted to stale", "stopped governing"]);
}

/// Compares what stands before and after `forget`, and again after reloading from the log.
fn nothing_revives(world: &mut World, met: &mut Met, forget: impl FnOnce(&mut World)) -> Verdict {
    let look = |world: &mut World| -> (Vec<Probe>, Vec<Probe>) { (world.checks(), world.governing(None)) };
    let before = look(world);
    forget(world);
    let after = look(world);
    world.host.reopen();
    ensure!(look(world) == after, "reloading the log changed an answer");
    for ((args, was), (_, is)) in before.0.iter().zip(&after.0) {
        met.note(&format!("from {} to {}", was["status"], is["status"]).replace('"', ""));
        // A value that was only last known is no rival to itself.
        let known = if ["current", "stale", "challenged"].iter().any(|status| was["status"] == *status)
            || was["status"] == "unknown" && standing(was).len() == 1
        {
            standing(was)
        } else {
            values(was)
        };
        ensure!(values(is).is_subset(&known), "{args} went from\n{was}\nto\n{is}");
    }
    for ((args, was), (_, is)) in before.1.iter().zip(&after.1) {
        // Another record of the same value may take the place of one that went.
        let word = |directive: &Value| directive.get("value").unwrap_or(&directive["text"]).to_string();
        let [was, is] = [was, is].map(|directives| items(directives).iter().map(word).collect::<BTreeSet<_>>());
        ensure!(is.is_subset(&was), "for {args}, {is:?} govern in place of {was:?}");
        was.difference(&is).for_each(|_| met.note("stopped governing"));
    }
    Ok(())
}

/// Stands for the content that differs between the two worlds.
const SECRET: &str = "SECRET";

#[test]
fn a_handle_learns_nothing_of_what_it_cannot_read() {
    holds(100, secrets, |steps, met| {
        let mut worlds = [("amber", World::new()), ("violet ferry boat", World::new())];
        let is_open = |step: &Step| step.args["sensitive"] != true && step.args["scope"] != "yard";
        if steps.iter().any(|step| step.to_string().contains(SECRET) && is_open(step)) {
            return Ok(()); // Shrinking has laid a secret open.
        }
        for step in steps {
            let [one, other] = worlds.each_mut().map(|(secret, world)| {
                let step = serde_json::from_str(&step.to_string().replace(SECRET, secret)).unwrap();
                // The head is a salted hash, and so differs between any two stores.
                world.play(&step).map(|mut answer| (answer.as_object_mut().unwrap().remove("head"), answer).1)
            });
            if step.actor.as_deref() == Some(AGENT) {
                met.word(&one.as_ref().map_or_else(|error| json!(error.code), |answer| answer["status"].clone()));
                ensure!(one == other, "{step} gives\n{}\nor\n{}", json!(one), json!(other));
            }
        }
        Ok(())
    })
    .require(&["current", "unknown", "not_found", "forbidden"]);
}

/// Others write secrets, sensitive or in another scope, among ordinary calls. The agent calls anything, and guesses.
fn secrets(dice: &mut Dice) -> Vec<Step> {
    let (mut steps, guesses) = (Vec::new(), dice.chance(60));
    for mut step in calls::history(dice, 16) {
        if step.actor.as_deref() == Some(AGENT) {
            if guesses && step.args["value"].is_string() && dice.chance(70) {
                step.args["value"] = json!("amber");
            }
        } else if guesses && ["approve", "correct", "erase"].contains(&step.op.as_str()) {
            // An authority who vouches for a guess, or erases the secret with its copies, answers the guess.
            continue;
        } else if step.op == "remember" && dice.chance(50) {
            let (field, hidden) =
                dice.pick(&[("sensitive", json!(true)), ("sensitive", json!(true)), ("scope", json!("yard"))]);
            step.args[field] = hidden;
            // An echo is known by its content, and shares the fate of what it repeats.
            step.args.as_object_mut().unwrap().retain(|name, _| name != "based_on" || !guesses);
            step.args["text"] = json!(format!("Ferry {SECRET}"));
            step.args["value"] = json!(step.args["value"].as_str().map(|_| SECRET));
        } else if step.op == "correct" {
            // Moving a record into the agent's scope would show it on purpose.
            step.args["changes"].as_object_mut().unwrap().remove("scope");
        }
        steps.push(step);
        let read =
            dice.pick(&["check", "check", "recall", "recall", "why", "history", "inspect", "list", "report", "inbox"]);
        steps.push(calls::call(dice, AGENT, read));
    }
    for step in steps.iter_mut().filter(|step| step.actor.as_deref() == Some(AGENT)) {
        step.scopes = Some(vec![SCOPES[0].to_owned()]);
    }
    steps
}
