//! One call in the form that scenarios use, and the space that it is played on.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use stillso_engine::testing::{TestHost, with_tiny_segments};
use stillso_types::error::Result;
use stillso_types::handle::{Handle, View};
use stillso_types::time::Timestamp;

/// A call, with who makes it and when.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    #[serde(rename = "as", skip_serializing_if = "Option::is_none")]
    pub actor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scopes: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sensitive: Option<bool>,
    pub op: String,
    pub args: Value,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).unwrap())
    }
}

/// A space on an in-memory store.
pub struct World {
    pub host: TestHost,
}

impl World {
    /// An empty one, at the time when scenarios start.
    pub fn new() -> Self {
        Self { host: TestHost { now: "2026-01-01".parse::<Timestamp>().unwrap().0, ..TestHost::default() } }
    }

    /// The same, kept in tiny segments.
    pub fn paged() -> Self {
        let mut world = Self::new();
        world.host.engine = with_tiny_segments(&world.host.engine);
        world
    }

    pub fn play(&mut self, step: &Step) -> Result<Value> {
        self.host.now = step.at.map_or(self.host.now, |at| at.0);
        let view = View { actor: step.actor.clone(), scopes: step.scopes.clone(), sensitive: step.sensitive };
        self.host.call(&Handle::default().narrow(&view)?, &step.op, &step.args)
    }

    /// Whether the store's bytes hold this ASCII text, in any letter case.
    pub fn stores(&self, text: &str) -> bool {
        self.host.store.bytes().windows(text.len()).any(|bytes| bytes.eq_ignore_ascii_case(text.as_bytes()))
    }
}
