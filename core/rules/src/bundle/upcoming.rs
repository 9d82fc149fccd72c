//! Admits what starts after the time asked about, in a section of its own.

use super::Selection;
use super::page::{Page, cost};
use crate::judge::Assessment;

const UPCOMING_ITEMS: usize = 5;

impl<'a> Selection<'a> {
    /// Takes a record that nothing keeps out but its start. False if it is not to come, or does not fit.
    pub(super) fn admit_upcoming(&mut self, found: Assessment<'a>, score: f32) -> bool {
        let (lens, record) = (&self.reader.judge.lens, found.record);
        // To a read of February, a change in March was upcoming only if it had been announced by then.
        let was_announced = record.stated_at() <= lens.valid_at;
        let is_to_come = record.terms().valid_from.is_some_and(|from| was_announced || from.start > lens.known_time);
        let takes_effect = found.case.as_ref().is_some_and(|(_, claim)| claim.start() < claim.until());
        if !is_to_come || !takes_effect || self.upcoming.len() >= UPCOMING_ITEMS {
            return false;
        }
        let frame = if self.upcoming.is_empty() { Page::upcoming_frame() } else { 0 };
        let Some(item) = self.whole_item(&found, score, self.page.room) else { return false };
        if !self.page.take(frame + cost(&item.line)) {
            return false;
        }
        self.decided.insert(record.at, Vec::new());
        self.upcoming.push(item);
        true
    }
}
