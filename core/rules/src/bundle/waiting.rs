//! Matches that wait for their turn as weaker ones, so that what was said later is not crowded out by them.

use stillso_space::log::Ref;
use stillso_space::space::StoredRecord;
use stillso_text::statements::{Statement, bears_on};

use super::Selection;
use super::fitting::Bounds;
use super::reader::is_reply;
use crate::authority::USER;

/// The share of its score that a statement keeps once it seems to have changed.
const CHANGED_SHARE: f32 = 0.7;
/// Likewise for the talk around what a user said of themselves.
const TALK_SHARE: f32 = 0.4;
/// This many matches may wait. Where all are alike, each would otherwise be compared in turn.
const MOST_WAITING: usize = 20;

impl<'a> Selection<'a> {
    /// True if the match now waits.
    pub(super) fn give_way(&mut self, at: Ref, score: f32, bounds: Bounds) -> bool {
        if self.waiting.len() >= MOST_WAITING || self.decided.contains_key(&at) {
            return false;
        }
        let Some(record) = self.reader.judge.lens.shown(at).filter(|&record| !self.reader.is_filtered(record)) else {
            return false;
        };
        let share = if self.is_only_talk(record) {
            TALK_SHARE
        } else if self.bring_what_changed(record, score, bounds) {
            CHANGED_SHARE
        } else {
            return false;
        };
        let place = self.waiting.partition_point(|&(_, other)| other >= score * share);
        self.waiting.insert(place, (at, score * share));
        true
    }

    /// Admits the matches that have waited, down to a score.
    pub(super) fn admit_waiting(&mut self, least: f32, bounds: Bounds) {
        while let Some(&(at, score)) = self.waiting.front().filter(|(_, score)| *score >= least) {
            self.waiting.pop_front();
            self.consider(at, score, bounds);
        }
    }

    /// "How much is my rent?" is answered by the user's own turns. The assistant's reply repeats one of them, and the
    /// turn after that matches only as its neighbour.
    fn is_only_talk(&self, turn: StoredRecord) -> bool {
        let Some(thread) = turn.body.thread.as_deref().filter(|_| self.reader.asks_of_user()) else { return false };
        if is_reply(turn) {
            return true;
        }
        let query = self.reader.request.query.as_deref().unwrap_or_default();
        turn.source() == Some(USER)
            && !self.reader.has_vector()
            && self.evidence.iter().any(|item| item.found.record.body.thread.as_deref() == Some(thread))
            && !bears_on(&Statement::read(query), &turn.text())
    }

    /// If a statement seems to have changed, admits what changed it.
    fn bring_what_changed(&mut self, record: StoredRecord<'a>, score: f32, bounds: Bounds) -> bool {
        // Comparing is the costly part, and thousands of matches may be superseded or only proposed.
        let Some(found) = self.reader.usable(record.at) else { return false };
        let gives_way = self.reader.comparer.may_have_changed(record)
            && self.displacement(&found).is_none()
            && self.stand_in(record).is_none();
        if gives_way {
            self.admit_what_goes_first(&found, score, bounds);
        }
        gives_way
    }
}
