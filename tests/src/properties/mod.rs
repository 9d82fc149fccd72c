//! Seeded property tests. A case is a list of calls; a failing one is shrunk, and printed as scenario lines.

/// Fails the property, with a message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

mod agents;
mod agreement;
mod calls;
mod clocks;
mod dice;
mod diffs;
mod feed;
mod invariants;
mod naive;
mod paging;
mod plain;
mod probes;
mod quoting;
mod robustness;
mod syncing;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use dice::Dice;
use serde_json::Value;

use crate::step::Step;

type Verdict = Result<(), String>;

/// The situations that the cases met, which shows that the generators reach them.
#[derive(Default)]
struct Met(BTreeSet<String>);

impl Met {
    fn note(&mut self, word: &str) {
        self.0.insert(word.to_owned());
    }

    /// Notes a word of an answer, such as its status.
    fn word(&mut self, word: &Value) {
        self.note(word.as_str().unwrap_or_default());
    }

    fn require(&self, words: &[&str]) {
        let missing: Vec<_> = words.iter().filter(|word| !self.0.contains(**word)).collect();
        assert!(missing.is_empty(), "no case met {missing:?}");
    }
}

/// Checks a property on `cases` seeds, or on `STILLSO_EFFORT` times as many.
fn holds(
    cases: u64,
    generate: impl Fn(&mut Dice) -> Vec<Step>,
    property: impl Fn(&[Step], &mut Met) -> Verdict,
) -> Met {
    let effort: u64 = std::env::var("STILLSO_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let mut met = Met::default();
    let mut failure = |steps: &[Step]| {
        catch_unwind(AssertUnwindSafe(|| property(steps, &mut met))).unwrap_or(Err("a panic".to_owned())).err()
    };
    let mut reports = Vec::new();
    for seed in 0..cases * effort {
        let mut steps = generate(&mut Dice::new(seed));
        let Some(mut message) = failure(&steps) else { continue };
        while let Some(smaller) = simpler(&steps).into_iter().find_map(|steps| Some((failure(&steps)?, steps))) {
            (message, steps) = smaller;
        }
        let lines: Vec<_> = steps.iter().map(Step::to_string).collect();
        reports.push(format!("seed {seed}: {message}\n{}", lines.join("\n")));
        if reports.len() == 5 {
            break;
        }
    }
    assert!(reports.is_empty(), "\n{}", reports.join("\n\n"));
    met
}

/// The same case with fewer steps, or with one argument fewer.
fn simpler(steps: &[Step]) -> Vec<Vec<Step>> {
    let mut cases = Vec::new();
    for size in [8, 3, 1] {
        let starts = (0..steps.len()).step_by(size).rev();
        cases.extend(starts.map(|start| [&steps[..start], &steps[steps.len().min(start + size)..]].concat()));
    }
    for (index, step) in steps.iter().enumerate() {
        for name in step.args.as_object().into_iter().flat_map(|args| args.keys()).filter(|name| *name != "id") {
            let mut case = steps.to_vec();
            case[index].args.as_object_mut().unwrap().remove(name);
            cases.push(case);
        }
    }
    cases
}
