//! The options of `open`, and the presets: each is a row of options and of policy, and nothing more.

use serde_json::{Value, json};

use super::{Read, Request};

words! {
    /// Options and policy for one kind of use.
    pub enum Preset {
        /// A personal assistant: one user to a scope or a space, and nobody who reads an inbox.
        Assistant = "assistant",
        /// A coding agent: a lean text, and five tools in place of the nine.
        Coding = "coding",
    }
}

impl Preset {
    /// Its `options`, and in `defaults` the policy of a new space, both in the wire form.
    fn row(self) -> Value {
        match self {
            Self::Assistant => json!({
                "options": {"lean": true, "budget": 1000, "profile": true, "replies": false, "reconcile": true, "own_notes": true},
                "defaults": {
                    "own_word": true,
                    "forget_requests": "hide",
                    "fresh_for": {"fact": "1095d"},
                    "fresh_by_words": true,
                },
            }),
            Self::Coding => json!({"options": {"lean": true}}),
        }
    }

    /// Adds what the preset sets to the JSON of [`Settings`](super::Settings), wherever that says nothing.
    pub fn fill(self, settings: &mut Value) {
        fill_gaps(settings, self.row());
    }
}

fn fill_gaps(given: &mut Value, preset: Value) {
    match (given, preset) {
        (Value::Object(given), Value::Object(preset)) => {
            for (name, value) in preset {
                fill_gaps(given.entry(name).or_insert(Value::Null), value);
            }
        }
        (given @ Value::Null, preset) => *given = preset,
        _ => {}
    }
}

requests! {
    /// How the calls of one `open` behave when their own arguments do not say. None of it is stored.
    pub struct Options {
        /// The default `budget` of `recall`.
        pub budget: Option<u32>,
        /// The default `lean` of `recall`.
        pub lean: Option<bool>,
        /// The default `profile` of `recall`.
        pub profile: Option<bool>,
        /// The default `replies` of `recall`.
        pub replies: Option<bool>,
        /// Have the model say which records a message changes, ends, corrects or confirms, and how long each fact
        /// lasts. It is then also asked about a plain sentence that is passed to `remember`.
        pub reconcile: Option<bool>,
        /// A fact that a model saves with the `remember` tool counts at once, as its own report, and does not wait for a
        /// person as an inference does.
        pub own_notes: Option<bool>,
        /// Your own guidance to the model on what to extract. It cannot lift a check.
        pub instructions: Option<String>,
    }
}

impl Options {
    /// Gives a caller's request the arguments that it left out.
    pub fn fill(&self, request: &mut Request) {
        macro_rules! fill {
            ($request:ident) => {{
                $request.budget = $request.budget.or(self.budget);
                $request.lean = $request.lean.or(self.lean);
                $request.profile = $request.profile.or(self.profile);
                $request.replies = $request.replies.or(self.replies);
            }};
        }
        match request {
            Request::Read(Read::Recall(recall)) => fill!(recall),
            Request::Read(Read::Why(why)) => fill!(why),
            _ => {}
        }
    }
}
