//! The warning that a space was written to with a wrong clock.

use stillso_space::log::Ref;
use stillso_space::space::is_far_ahead;
use stillso_types::api::{Warning, WarningCode};
use stillso_types::time::{DAY, Millis, Timestamp};

use crate::lens::Lens;
use crate::warnings::warning;

/// A recovery is reported for as long as a fact that it dated stays fresh by default.
const REPORTED_FOR: Millis = 90 * DAY;

pub(super) fn wrong_clock(lens: &Lens) -> Option<Warning> {
    let log = lens.log();
    let is_recent = |&step: &_| log.time(step).is_some_and(|time| lens.now.saturating_sub(time) < REPORTED_FOR);
    let last = Ref::new(log.len());
    let is_ahead = log.entry(last).is_some_and(|entry| is_far_ahead(entry.time, lens.clock));
    let latest = if is_ahead { last } else { Ref::new(log.last_step_back().filter(is_recent)?.position_before()) };
    let (written, counted) = (log.entry(latest)?.time, log.time(latest)?);
    let (written_day, today) = (Timestamp(written).day(), Timestamp(lens.clock).day());
    let message = if counted < written {
        format!(
            "A clock seems to have jumped ahead: some entries are dated {written_day}, and this clock says {today}. \
             They count as recorded on {}, so they may be older than they look.",
            Timestamp(counted).day()
        )
    } else if is_ahead {
        format!(
            "This clock seems to be behind: it says {today}, and the last entry is dated {written_day}. \
             Answers are for that later day."
        )
    } else {
        format!("A clock was behind, and what it wrote counts as recorded on {written_day}.")
    };
    Some(warning(WarningCode::WrongClock, [], message))
}
