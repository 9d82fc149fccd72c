//! A space in tiny segments, which lets go of them after each call, answers as one that is all in RAM.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::calls::{call, history};
use super::dice::Dice;
use super::{Met, Verdict, holds};
use crate::step::{Step, World};

fn with_erasures(dice: &mut Dice) -> Vec<Step> {
    let mut steps = history(dice, 40);
    for op in ["erase", "recall", "list", "sweep", "remember", "report", "inbox", "erase", "recall"] {
        steps.push(call(dice, "host", op));
    }
    steps
}

fn twins_agree(steps: &[Step], met: &mut Met) -> Verdict {
    let (mut whole, mut paged) = (World::new(), World::paged());
    for step in steps {
        let (expected, got) = (whole.play(step), paged.play(step));
        ensure!(expected == got, "{step} gives {got:?} when paged, and {expected:?} when not");
        if step.op == "erase" && expected.is_ok() {
            let differences = paged.host.segments_against_log();
            ensure!(differences.as_ref().is_none_or(Vec::is_empty), "after {step}, the segments have {differences:?}");
            met.note(if differences.is_some() { "erased from segments" } else { "erased" });
        }
    }
    ensure!(whole.host.store.rows("default") == paged.host.store.rows("default"), "the logs differ");
    Ok(())
}

#[test]
fn a_paged_space_answers_as_a_whole_one_and_its_segments_keep_nothing_erased() {
    holds(40, with_erasures, twins_agree).require(&["erased from segments"]);
}
