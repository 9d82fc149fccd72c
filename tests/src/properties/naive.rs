//! The rules of revision and conflict, written out naively for vouched facts on one key, as an oracle for `check`.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use stillso_types::time::{DAY, Millis, Timestamp};

use super::dice::Dice;
use super::probes::{items, values};
use super::{calls, holds};
use crate::step::{Step, World};

struct Claim {
    id: Value,
    value: String,
    /// The writer and the source, if it has one.
    account: Option<(String, String)>,
    /// Whether its start is a `valid_from`.
    dated: bool,
    says_so: bool,
    start: Millis,
    stated: Millis,
    valid_to: Option<Millis>,
    sightings: Vec<Millis>,
    ends: Vec<Millis>,
    replaces: Value,
}

fn time(value: &Value) -> Option<Millis> {
    Some(value.as_str()?.parse::<Timestamp>().unwrap().0)
}

impl Claim {
    fn new(step: &Step) -> Self {
        let (args, writer) = (&step.args, step.actor.clone().unwrap());
        let (from, stated) = (time(&args["valid_from"]), time(&args["stated_at"]).unwrap_or(step.at.unwrap().0));
        let held = time(&args["held_at"]).or(from.is_none().then_some(stated));
        let source = args["source"].as_str().or(writer.starts_with("person:").then_some(&writer));
        Self {
            id: args["id"].clone(),
            value: args["value"].as_str().unwrap().to_owned(),
            account: source.map(|source| (writer.clone(), source.to_owned())),
            dated: from.is_some(),
            says_so: from.is_some() && held.is_none(),
            start: from.or(held).unwrap(),
            stated,
            valid_to: time(&args["valid_to"]),
            sightings: held.into_iter().collect(),
            ends: Vec::new(),
            replaces: args["replaces"][0].clone(),
        }
    }

    fn last_known(&self) -> Millis {
        self.sightings.iter().copied().fold(self.start, Millis::max)
    }
}

/// The claims that count.
struct Key(Vec<Claim>);

impl Key {
    fn apply(&mut self, step: &Step) {
        let at = time(&step.args["at"]).unwrap_or(step.at.unwrap().0);
        let named = self.0.iter_mut().find(|claim| claim.id == step.args["id"]);
        match (step.op.as_str(), named) {
            ("remember", None) => self.0.push(Claim::new(step)),
            ("confirm", Some(claim)) => claim.sightings.push(at),
            ("end", Some(claim)) => claim.ends.push(at),
            _ => self.0.retain(|claim| claim.id != step.args["id"]),
        }
    }

    /// Rule 1.
    fn replaces(&self, b: &Claim, a: &Claim) -> bool {
        let along =
            |named: &Claim| named.value == a.value && a.stated <= b.stated && a.start <= named.start.max(b.start);
        let reaches = a.value != b.value && a.replaces != b.id;
        self.0.iter().any(|named| named.id == b.replaces && (named.id == a.id || reaches && along(named)))
    }

    fn supersedes(&self, b: &Claim, a: &Claim) -> bool {
        let updates = b.account.is_some() && a.account == b.account && !(a.dated && a.stated > b.stated);
        let open = a.valid_to.is_none() && a.last_known() < b.start && !self.replaces(a, b);

        self.replaces(b, a) || a.value != b.value && !self.is_void(b) && open && (b.dated || updates)
    }

    /// When the claim stops by its own `valid_to`, or by an end of its value.
    fn end(&self, claim: &Claim) -> Option<Millis> {
        let peers = self.0.iter().filter(|peer| peer.value == claim.value);
        peers
            .flat_map(|peer| peer.ends.clone())
            .filter(|end| *end > claim.start)
            .chain(claim.ends.clone())
            .chain(claim.valid_to)
            .min()
    }

    /// When a claim's value was last known to hold before a change. To date a claim is also to say that it holds now.
    fn last_known(&self, claim: &Claim, change: Millis) -> Millis {
        let times = |peer: &Claim| [peer.start, peer.last_known(), if peer.says_so { peer.stated } else { peer.start }];
        if times(claim).iter().any(|time| *time >= change) || claim.valid_to.is_some() {
            return change;
        }
        let peers = self.0.iter().filter(|peer| peer.value == claim.value && !self.is_void(peer));
        let within = |peer: &Claim| {
            let end = self.end(peer);
            times(peer).into_iter().filter(move |time| end.is_none_or(|end| *time < end))
        };
        peers
            .flat_map(|peer| within(peer).chain([peer.start]))
            .filter(|time| *time < change)
            .fold(claim.start, Millis::max)
    }

    fn is_void(&self, claim: &Claim) -> bool {
        self.0.iter().any(|other| self.replaces(other, claim) && other.start <= claim.start)
    }

    /// The values that hold at a time, and whether it lies in the gap before an undated change.
    fn at(&self, time: Millis) -> (BTreeSet<&str>, bool) {
        let (mut held, mut doubtful) = (BTreeSet::new(), false);
        for a in self.0.iter().filter(|a| a.start <= time && self.end(a).is_none_or(|end| time < end)) {
            match self.0.iter().filter(|b| self.supersedes(b, a)).min_by_key(|b| (b.start, !b.dated)) {
                Some(b) if b.start <= time => {}
                Some(b) if self.end(a).is_some_and(|end| end <= b.start) => drop(held.insert(a.value.as_str())),
                Some(b) if !b.dated && b.value != a.value && self.last_known(a, b.start) < time => doubtful = true,
                _ => drop(held.insert(a.value.as_str())),
            }
        }
        (held, doubtful)
    }
}

fn plain_claims(dice: &mut Dice) -> Vec<Step> {
    let step = |_| {
        let actor = dice.pick(&["person:iris", "person:iris", "person:omar", "host"]);
        let op = dice.pick(&["remember", "remember", "remember", "remember", "remember", "confirm", "end", "retract"]);
        let (id, day) = (dice.id(), dice.past());
        let mut args = json!({"id": id, "at": (op != "retract").then_some(day)});
        if op == "remember" {
            args = json!({"id": dice.new_id("remember"), "subject": "ferry", "attribute": "colour", "value": dice.value()});
            let fields = [
                (50, "valid_from", dice.past()),
                (30, "held_at", dice.past()),
                (30, "stated_at", dice.past()),
                (30, "source", dice.source()),
                (15, "valid_to", json!(dice.pick(&["2026-03-15", "2026-05-10"]))),
                (15, "replaces", json!([id])),
            ];
            args = dice.sprinkle(args, fields);
        }
        args.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        dice.now += DAY;
        Step { args, op: op.to_owned(), ..calls::call(dice, actor, "list") }
    };
    (0..7).map(step).collect()
}

#[test]
fn check_follows_the_rules_of_revision_as_they_are_written() {
    holds(300, plain_claims, |steps, met| {
        let (mut world, mut key) = (World::new(), Key(Vec::new()));
        world.ask("set_policy", &json!({"fresh_for": {"fact": "forever"}}));
        let undated = |args: &Value| args["valid_to"].is_string() && args["valid_from"].is_null();
        for step in steps.iter().filter(|step| !undated(&step.args) && world.play(step).is_ok()) {
            key.apply(step);
        }
        for day in
            items(&json!(["02-01", "02-10", "03-01", "03-10", "03-15", "04-01", "04-10", "05-01", "05-20", "12-01"]))
        {
            let day = json!(format!("2026-{}", day.as_str().unwrap()));
            let checked = world.ask("check", &json!({"subject": "ferry", "attribute": "colour", "valid_at": day}));
            let (held, doubtful) = key.at(time(&day).unwrap());
            let agrees = match (held.len(), doubtful) {
                (0, true) => checked["status"] == "unknown",
                (0, false) => checked["status"] == "unknown" || checked["status"] == "ended",
                (1, false) => checked["status"] == "current" && values(&checked) == held,
                // The rules do not say whether a value that holds outweighs a doubt about another.
                (1, true) => values(&checked).is_subset(&held),
                _ => checked["status"] == "conflicted",
            };
            ensure!(agrees, "on {day}, {held:?} hold (in a gap: {doubtful}), but check gives {checked}");
            met.word(&checked["status"]);
        }
        Ok(())
    })
    .require(&["conflicted", "current", "ended", "unknown"]);
}
