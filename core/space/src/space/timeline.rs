//! The times at which entries count as recorded, in a log that a wrong clock has written to.
//!
//! On 1 March 2026 a process whose clock says 2036 writes entry 7. On 2 March a reader finds that its own clock falls in
//! a gap of ten years, and counts entry 7 as recorded now. Its first write, entry 8, is dated 2 March 2026, so the log's
//! times step back, and from then on entry 7 counts as recorded at the time of entry 8.
//!
//! It may be the clock that stepped back that is wrong. So no entry is changed, and a step is disregarded once the clock
//! is at the later time again, unless writes went on from the step for longer than they had from the jump.

use stillso_types::api::Position;
use stillso_types::time::{DAWN, DAY, Millis, NEVER};

/// A log that is no further ahead of the clock than this is simply waited for.
const TOLERANCE: Millis = DAY;
/// The start of 2025. A clock that has been reset says something earlier.
const EARLIEST_PLAUSIBLE: Millis = 1_735_689_600_000;
const YEAR: Millis = 365 * DAY;

/// A time for each entry of a log, by position from 1.
pub(super) struct Times<'a> {
    pub len: Position,
    pub time: &'a dyn Fn(Position) -> Millis,
}

impl Times<'_> {
    /// The first position from `start` to `end` with a time after `limit`, or `end + 1`. They must be in order.
    pub fn first_after(&self, limit: Millis, start: Position, end: Position) -> Position {
        let (mut low, mut high) = (start, end + 1);
        while low < high {
            let middle = low + (high - low) / 2;
            if (self.time)(middle) > limit { high = middle } else { low = middle + 1 }
        }
        low
    }
}

/// The entries from `start` up to the next step back. Their times count as no less than `floor` and no more than `ceiling`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Run {
    start: Position,
    floor: Millis,
    ceiling: Millis,
}

#[derive(Default)]
pub(super) struct Timeline {
    /// The entries that are dated before the entry that they follow.
    steps: Vec<Position>,
    /// Empty unless a clock has been wrong.
    pub runs: Vec<Run>,
}

impl Timeline {
    pub fn push_step(&mut self, at: Position) {
        self.steps.push(at);
        self.runs.push(Run { start: at, floor: DAWN, ceiling: NEVER });
    }

    pub fn pop(&mut self, at: Position) {
        self.steps.pop_if(|step| *step == at);
        self.runs.pop_if(|run| run.start == at);
    }

    pub fn last_step(&self) -> Option<Position> {
        self.steps.last().copied()
    }

    /// The time that counts for the entry at `at`, which was written with the time `written`.
    pub fn time(&self, at: Position, written: Millis) -> Millis {
        let begun = self.runs.partition_point(|run| run.start <= at);
        match begun.checked_sub(1).and_then(|place| self.runs.get(place)) {
            Some(run) => written.max(run.floor).min(run.ceiling),
            None => written,
        }
    }

    /// The runs as a reader with this clock takes them. The times that they give never decrease along the log.
    pub fn runs_at(&self, log: &Times, clock: Millis) -> Vec<Run> {
        let mut ceiling = ceiling_after_jump(log, self.last_step().unwrap_or(1), clock).unwrap_or(NEVER);
        if self.steps.is_empty() && ceiling == NEVER {
            return Vec::new();
        }
        let (mut runs, mut end) = (Vec::new(), log.len);
        for (place, &step) in self.steps.iter().enumerate().rev() {
            runs.push(Run { start: step, floor: DAWN, ceiling });
            let before = place.checked_sub(1).and_then(|place| self.steps.get(place)).map_or(1, |&start| start);
            if step_holds(log, [before, step, end], clock) {
                ceiling = ceiling.min((log.time)(step));
            }
            end = step - 1;
        }
        runs.push(Run { start: 1, floor: DAWN, ceiling });
        runs.reverse();

        let mut reached = Run { start: 0, floor: DAWN, ceiling: NEVER };
        for run in &mut runs {
            if run.start > 1 {
                run.floor = (log.time)(run.start - 1).max(reached.floor).min(reached.ceiling);
            }
            reached = *run;
        }
        runs
    }
}

/// Whether a log whose last entry was written at `last` is too far ahead of a clock for mere skew.
pub fn is_far_ahead(last: Millis, clock: Millis) -> bool {
    last.saturating_sub(clock) > TOLERANCE
}

/// The present, if the entries from `start` on end in the future and got there mostly by one jump. A log that got there
/// little by little is taken to be right, and the clock to be behind.
fn ceiling_after_jump(log: &Times, start: Position, clock: Millis) -> Option<Millis> {
    let last = (log.time)(log.len);
    if log.len == 0 || !is_far_ahead(last, clock) {
        return None;
    }
    let distance = last.saturating_sub(clock);
    let predates_the_log = is_far_ahead((log.time)(1), clock) && is_far_ahead((log.time)(start), clock);
    if predates_the_log && (clock < EARLIEST_PLAUSIBLE || distance <= YEAR) {
        return None;
    }
    let landing = log.first_after(clock + distance / 2, start, log.len);
    let takeoff = if landing > start { (log.time)(landing - 1).max(clock) } else { clock };
    if (log.time)(landing).saturating_sub(takeoff) <= distance / 2 {
        return None;
    }
    // Entries from clocks that are only a little ahead keep their times.
    let first_far = log.first_after(clock + TOLERANCE, start, log.len);
    Some(if first_far > start { (log.time)(first_far - 1).max(clock) } else { clock })
}

/// Whether to believe the step back at `step`. The run before it starts at `before`, and its own ends at `end`.
fn step_holds(log: &Times, [before, step, end]: [Position; 3], clock: Millis) -> bool {
    let (high, low) = ((log.time)(step - 1), (log.time)(step));
    if clock < high {
        return true;
    }
    let time_ahead = high.saturating_sub((log.time)(log.first_after(low, before, step - 1)));
    let last_below = log.first_after(high - 1, step, end) - 1;
    let time_back = (log.time)(last_below).saturating_sub(low);
    time_back > time_ahead.saturating_add(TOLERANCE)
}
