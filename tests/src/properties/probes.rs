//! The reads by which a property sees a space.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use stillso_types::time::Timestamp;

use super::dice::SCOPES;
use crate::step::{Step, World};

/// Times on, between and around the dates that claims give.
const TIMES: [&str; 7] =
    ["2026-02-10", "2026-03-01", "2026-03-20", "2026-04-01", "2026-05-20", "2026-06-05", "2026-08-10"];

/// The arguments of a read, and its answer.
pub type Probe = (Value, Value);

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// One field of each item of a list.
pub fn each<'a>(list: impl IntoIterator<Item = &'a Value>, field: &str) -> BTreeSet<String> {
    list.into_iter().filter_map(|item| item[field].as_str().map(str::to_owned)).collect()
}

/// The values that a `check` gives out, whether one or many.
pub fn values(checked: &Value) -> BTreeSet<&str> {
    items(&checked["value"]).iter().chain([&checked["value"]]).filter_map(Value::as_str).collect()
}

/// The scopes and contexts in which to look.
pub fn places() -> [(&'static str, Value); 3] {
    let [above, below] = SCOPES;
    [(above, json!({"tide": "high"})), (below, json!({})), (below, json!({"tide": "high", "wind": "calm"}))]
}

impl World {
    /// A read by the host, which must succeed.
    pub fn ask(&mut self, op: &str, args: &Value) -> Value {
        let step = Step { op: op.to_owned(), args: args.clone(), ..Step::default() };
        self.play(&step).unwrap_or_else(|error| panic!("{step}: {error}"))
    }

    /// The world after these steps. Those that are refused do not matter.
    pub fn after(steps: &[Step]) -> Self {
        let mut world = Self::new();
        for step in steps {
            let _ = world.play(step);
        }
        world
    }

    /// The answer of `check` in each place, now and at each of the times.
    pub fn checks(&mut self) -> Vec<Probe> {
        let now = Timestamp(self.host.now).to_string();
        let mut probes = Vec::new();
        for (scope, context) in places() {
            for time in TIMES.into_iter().chain([now.as_str()]) {
                let args = json!({"subject": "ferry", "attribute": "colour", "scope": scope, "context": context, "valid_at": time});
                probes.push((args.clone(), self.ask("check", &args)));
            }
        }
        probes
    }

    /// The directives that govern in each place.
    pub fn governing(&mut self, session: Option<&str>) -> Vec<Probe> {
        let read = |(scope, context)| {
            let args = json!({"scopes": [scope], "context": context, "session": session, "query": "nothing"});
            (args.clone(), self.ask("recall", &args)["directives"].take())
        };
        places().into_iter().map(read).collect()
    }
}

/// The values in question, without the challengers.
pub fn standing(answer: &Value) -> BTreeSet<&str> {
    let standing = items(&answer["candidates"]).iter().filter(|candidate| candidate["standing"] == true);
    standing.filter_map(|candidate| candidate["value"].as_str()).collect()
}
