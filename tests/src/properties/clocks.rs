//! Whatever the writers' clocks say, recorded time runs forwards and a sweep takes nothing early.

use serde_json::json;
use stillso_types::time::{DAY, Timestamp};

use super::calls;
use super::dice::Dice;
use super::holds;
use super::probes::{each, items};
use crate::step::{Step, World};

/// Longer than any case lasts by a right clock.
const LIFETIME: &str = "2y";

/// Episodes, of which some are written by a clock that is years ahead or has been reset. The last is by a right one.
fn unsteady(dice: &mut Dice) -> Vec<Step> {
    let error = dice.pick(&[3650 * DAY, 3650 * DAY, -20_000 * DAY]);
    let mut steps = Vec::new();
    for number in 0..12 {
        let mut step = calls::call(dice, "host", "remember");
        step.args = json!({"kind": "episode", "text": format!("Crossing {number}"), "keep_for": LIFETIME});
        if (1..11).contains(&number) && dice.chance(30) {
            step.at = Some(Timestamp(dice.now + error));
        }
        steps.push(step);
    }
    steps
}

#[test]
fn a_space_follows_the_right_clock_whatever_a_wrong_one_wrote() {
    let met = holds(100, unsteady, |steps, met| {
        let is_right = |step: Option<&Step>| step.is_some_and(|step| step.at.unwrap().day().starts_with("202"));
        if !is_right(steps.first()) || !is_right(steps.last()) {
            return Ok(());
        }
        let mut world = World::after(steps);
        let listed = world.ask("list", &json!({}));
        let times: Vec<_> = items(&listed["records"]).iter().map(|record| record["recorded_at"].as_str()).collect();
        ensure!(times.len() == steps.len() && times.is_sorted(), "the records are from {times:?}");
        ensure!(times.last().unwrap().unwrap() == Timestamp(world.host.now).to_string(), "the last is from {times:?}");
        world.host.reopen();
        ensure!(world.ask("list", &json!({})) == listed, "reloading the log changed an answer");
        each(items(&world.ask("report", &json!({}))["warnings"]), "code").iter().for_each(|code| met.note(code));

        let early = world.ask("sweep", &json!({}));
        ensure!(items(&early["erased"]).is_empty(), "{early}");
        world.host.now += 731 * DAY;
        let late = world.ask("sweep", &json!({}));
        ensure!(items(&late["erased"]).len() == steps.len(), "{late}");
        Ok(())
    });
    met.require(&["wrong_clock"]);
}
