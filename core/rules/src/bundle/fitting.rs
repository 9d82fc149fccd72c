//! Fits evidence into what is left of the budget: whole if it can, and a long record as its best passage.

use stillso_text::statements::best_passage;

use super::linked::place_of;
use super::page::cost;
use super::{Item, Selection, lines};
use crate::judge::Assessment;

/// No line is shorter than this, in tokens.
const SHORTEST_LINE: u32 = 25;
const SHORTEST_LEAN_LINE: u32 = 10;
/// No token covers more bytes of ordinary text than this, so a longer text need not be measured.
const LONGEST_TOKEN: usize = 32;
/// A text of more bytes is long: it may be shown in part, and waits its turn for the last of the room.
const LONG_TEXT: usize = 400;
/// The sizes that are tried for a passage, in bytes.
const PASSAGE_BYTES: [usize; 4] = [800, 400, 200, 100];
/// Until the last round, long records leave this many tokens for a short one, and this many are shown in part.
const KEPT_FOR_SHORT: u32 = 80;
const EARLY_EXCERPTS: usize = 3;

/// How far the bundle may fill.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub items: usize,
    /// The tokens that must stay free.
    pub spared: u32,
    /// Protected records are taking their share, and what does not fit will compete again.
    pub is_protected_round: bool,
    /// No other record waits for the room.
    pub is_last_round: bool,
}

impl<'a> Selection<'a> {
    /// At most this many more items can come in.
    pub(super) fn free_places(&self, bounds: Bounds) -> usize {
        let shortest = if self.reader.lean { SHORTEST_LEAN_LINE } else { SHORTEST_LINE };
        bounds.items.saturating_sub(self.evidence.len()).min((self.page.room / shortest) as usize)
    }

    /// Admits all of these records, or none.
    pub(super) fn admit(&mut self, group: &[Assessment<'a>], score: f32, bounds: Bounds) -> bool {
        if self.evidence.len() + group.len() > bounds.items {
            return false;
        }
        if let [only] = group
            && let Some(parts) = self.parts_of(only)
        {
            return self.admit_parts(only, parts, score, bounds);
        }
        let room = self.page.room.saturating_sub(bounds.spared);
        let items: Option<Vec<Item>> = match group {
            [only] if only.record.text().len() > LONG_TEXT => {
                self.long_item(only, score, bounds).map(|item| vec![item])
            }
            _ => group.iter().map(|found| self.whole_item(found, score, room)).collect(),
        };
        let Some(items) = items else {
            if let [only] = group
                && only.record.text().len() > LONG_TEXT
            {
                self.postponed.push((only.record.at, score));
            }
            return false;
        };
        let needed = items.iter().map(|item| cost(&item.line)).fold(0, u32::saturating_add);
        if needed > room || !self.page.take(needed) {
            return false;
        }
        for item in items {
            self.decided.insert(item.found.record.at, Vec::new());
            self.places.extend(place_of(&item.found).into_iter().map(|place| (place, self.evidence.len())));
            self.evidence.push(item);
        }
        true
    }

    /// Admits the best of a passage in place of a whole record.
    pub(super) fn admit_passage(&mut self, found: &Assessment<'a>, passage: &str, score: f32, bounds: Bounds) -> bool {
        let query = self.reader.request.query.as_deref().unwrap_or_default();
        let passage = if passage.len() > LONG_TEXT { best_passage(passage, query, LONG_TEXT) } else { passage };
        let item = self.item(found, score, Some(passage));
        let has_room = self.evidence.len() < bounds.items && cost(&item.line) + bounds.spared <= self.page.room;
        if !has_room || !self.page.take(cost(&item.line)) {
            return false;
        }
        self.decided.insert(found.record.at, Vec::new());
        self.evidence.push(item);
        true
    }

    /// `None` if the text is surely over `room`.
    pub(super) fn whole_item(&self, found: &Assessment<'a>, score: f32, room: u32) -> Option<Item<'a>> {
        let may_fit = found.record.text().len() / LONGEST_TOKEN <= room as usize;
        may_fit.then(|| self.item(found, score, None))
    }

    fn long_item(&self, found: &Assessment<'a>, score: f32, bounds: Bounds) -> Option<Item<'a>> {
        let room = self.page.room.saturating_sub(bounds.spared);
        if let Some(item) = self.whole_item(found, score, room).filter(|item| cost(&item.line) <= room) {
            let is_only_place = bounds.items == 1 || bounds.is_protected_round;
            return (bounds.is_last_round || is_only_place || cost(&item.line) + KEPT_FOR_SHORT <= room)
                .then_some(item);
        }
        let excerpts = self.evidence.iter().filter(|item| item.excerpt.is_some()).count();
        let has_turn = excerpts < EARLY_EXCERPTS.min(bounds.items.div_ceil(2));
        // A protected record gets a second chance to come in whole, beside the rest.
        if bounds.is_protected_round || !(has_turn || bounds.is_last_round) {
            return None;
        }
        let room = if bounds.is_last_round { room } else { room / 2 };
        let text = found.record.text();
        let longest = best_passage(&text, self.reader.request.query.as_deref().unwrap_or_default(), PASSAGE_BYTES[0]);
        let items =
            PASSAGE_BYTES.into_iter().map(|bytes| self.item(found, score, Some(best_passage(longest, "", bytes))));
        { items }.find(|item| cost(&item.line) <= room)
    }

    fn item(&self, found: &Assessment<'a>, score: f32, passage: Option<&str>) -> Item<'a> {
        let found = self.reader.comparer.with_changes(found.clone());
        let line = lines::evidence(&self.reader, &found, &self.relations(&found), passage);
        Item { found, score, line, excerpt: passage.map(Into::into) }
    }
}
