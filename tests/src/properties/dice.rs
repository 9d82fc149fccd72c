//! Random choices from a tiny world, so that claims often meet on one key, value or date.

use serde_json::{Value, json};
use stillso_types::time::{DAY, HOUR, Millis, Timestamp};

/// The agent that no policy trusts.
pub const AGENT: &str = "agent:helper";
pub const ACTORS: [&str; 6] = ["person:iris", "person:iris", "person:omar", "host", AGENT, AGENT];
pub const SCOPES: [&str; 2] = ["port", "port/north"];
const VALUES: [&str; 3] = ["red", "green", "blue"];
const PAST: [&str; 5] = ["2026-02-01", "2026-03-01", "2026-03-15", "2026-04-01", "2026-05-01"];
const WINDOWS_AND_FUTURE: [&str; 3] = ["2026-03", "2026-06-10", "2026-08-01"];

pub struct Dice {
    rng: fastrand::Rng,
    /// Always on the hour, and never at midnight, when the dates above fall.
    pub now: Millis,
    /// The ids that were handed out, each with the operation that it was for.
    ids: Vec<(String, &'static str)>,
    /// One case leans to facts and another to directives, to one scope or to both: otherwise few claims would meet.
    kinds: &'static [&'static str],
    scopes: &'static [&'static str],
    /// Scales the chance of each optional field.
    ornate: u32,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        let now = "2026-06-01T01:00:00Z".parse::<Timestamp>().unwrap().0;
        let mut dice =
            Self { rng: fastrand::Rng::with_seed(seed), now, ids: vec![], kinds: &[], scopes: &[], ornate: 0 };
        dice.kinds = dice.pick(&[
            &["fact"][..],
            &["fact", "fact", "fact", "episode", "summary"],
            &["preference", "preference", "instruction", "constraint"],
            &["fact", "fact", "preference", "preference", "constraint", "episode", "episode", "summary", "lesson"],
        ]);
        dice.scopes = dice.pick(&[&SCOPES[1..], &SCOPES]);
        dice.ornate = dice.pick(&[1, 2, 3]);
        dice
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    /// Adds each field to `args` with about its chance, in percent.
    pub fn sprinkle<const N: usize>(&mut self, mut args: Value, fields: [(u32, &str, Value); N]) -> Value {
        for (percent, name, value) in fields {
            if self.chance(percent * self.ornate / 2) {
                args[name] = value;
            }
        }
        args
    }

    pub fn tick(&mut self) -> Timestamp {
        self.now += self.pick(&[0, 0, 2 * HOUR, 2 * HOUR, DAY, DAY, 3 * DAY, 20 * DAY]);
        Timestamp(self.now)
    }

    pub fn new_id(&mut self, op: &'static str) -> String {
        let id = format!("r{}x", self.ids.len());
        self.ids.push((id.clone(), op));
        id
    }

    /// An id from earlier in the case, most often a recent one.
    pub fn id(&mut self) -> String {
        let back = self.rng.usize(..4).max(if self.chance(50) { self.rng.usize(..=self.ids.len()) } else { 0 });
        self.ids.iter().rev().nth(back).or(self.ids.first()).map_or("none".to_owned(), |(id, _)| id.clone())
    }

    /// The id of the latest call of `op`.
    pub fn id_of(&mut self, op: &str) -> String {
        self.ids.iter().rfind(|(_, made_by)| *made_by == op).map_or("none".to_owned(), |(id, _)| id.clone())
    }

    pub fn kind(&mut self) -> &'static str {
        self.pick(self.kinds)
    }

    pub fn scope(&mut self) -> &'static str {
        self.pick(self.scopes)
    }

    pub fn subject(&mut self) -> &'static str {
        if self.chance(92) { "ferry" } else { "boat" }
    }

    pub fn value(&mut self) -> Value {
        json!(self.pick(&VALUES))
    }

    pub fn source(&mut self) -> Value {
        json!(self.pick(&["wiki", "wiki", "radio"]))
    }

    pub fn past(&mut self) -> Value {
        json!(self.pick(&PAST))
    }

    /// A day, a month or a day in the future.
    pub fn time(&mut self) -> Value {
        if self.chance(70) { self.past() } else { json!(self.pick(&WINDOWS_AND_FUTURE)) }
    }

    pub fn conditions(&mut self) -> Value {
        self.pick(&[json!({"tide": "high"}), json!({"wind": "calm"}), json!({"tide": "high", "wind": "calm"})])
    }
}
