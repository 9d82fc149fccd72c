//! Admits evidence, best first, until the budget or the limit is reached.

use super::kin::place_of;
use super::page::cost;
use super::{Item, LEFT_OUT, Selection, lines};
use crate::api::{Reason, Status};
use crate::judge::Assessment;
use crate::log::Ref;

/// No line is shorter than this, in tokens.
const SHORTEST_LINE: u32 = 25;
/// No token covers more bytes of ordinary text than this, so a longer text need not be measured.
const LONGEST_TOKEN: usize = 32;
/// The search for something that still fits gives up after this many misses.
const TRIES: usize = 20;
/// Once the bundle is full, this many further records are listed as misses.
const RUNNERS_UP: usize = 5;
/// Protected records have first claim on one part in this many of the budget and of the limit.
const PROTECTED_SHARE: u32 = 3;

/// How far the bundle may fill.
#[derive(Clone, Copy)]
struct Bounds {
    items: usize,
    /// The tokens that must stay free.
    spared: u32,
}

impl<'a> Selection<'a> {
    pub(super) fn admit_evidence(&mut self) {
        self.page.open_evidence();
        let limit = self.reader.request.limit.map_or(usize::MAX, |limit| limit as usize);
        let bounds = Bounds { items: if self.page.holds_evidence() { limit } else { 0 }, spared: 0 };
        self.admit_protected(bounds);
        let (mut k, mut seen) = (bounds.items.min((self.page.room / SHORTEST_LINE) as usize) + RUNNERS_UP, 0);
        let (mut failures, mut runners_up) = (0, 0);
        'search: loop {
            let hits = self.reader.ranked(k);
            for &(at, score) in hits.iter().skip(seen) {
                let is_full =
                    self.evidence.len() >= bounds.items || self.page.room < SHORTEST_LINE || failures >= TRIES;
                runners_up += usize::from(is_full);
                if runners_up > RUNNERS_UP {
                    break 'search;
                }
                failures += usize::from(!self.consider(
                    at,
                    score,
                    if is_full { Bounds { items: 0, ..bounds } } else { bounds },
                ));
            }
            if hits.len() < k || runners_up > 0 || self.evidence.len() >= bounds.items {
                break;
            }
            (seen, k) = (hits.len(), k.saturating_mul(4));
        }
        let is_dated = self.evidence.iter().all(|item| item.score == 0.0);
        self.evidence.sort_by(|one, other| match is_dated {
            true => (other.found.record.stated_at(), other.found.record.at)
                .cmp(&(one.found.record.stated_at(), one.found.record.at)),
            false => other.score.total_cmp(&one.score),
        });
    }

    fn admit_protected(&mut self, all: Bounds) {
        let protected = &self.reader.judge.lens.space.catalog.protected;
        let items = (all.items / PROTECTED_SHARE as usize).max(usize::from(all.items > 1));
        let bounds = Bounds { items, spared: self.page.room - self.page.room / PROTECTED_SHARE };
        let mut failures = 0;
        for (at, score) in self.reader.ranked_among(protected) {
            if self.evidence.len() >= bounds.items || failures >= TRIES {
                break;
            }
            failures += usize::from(!self.consider(at, score, bounds));
        }
        // What did not fit the share competes again with the rest.
        let crowded_out =
            |at: &Ref, reasons: &Vec<Reason>| *reasons == [Reason::OverBudget] && protected.binary_search(at).is_ok();
        self.misses.retain(|at| self.decided.get(at).is_none_or(|reasons| !crowded_out(at, reasons)));
        self.decided.retain(|at, reasons| !crowded_out(at, reasons));
    }

    /// Decides on one relevant record. False if it, or what stands in for it, did not fit.
    fn consider(&mut self, at: Ref, score: f32, bounds: Bounds) -> bool {
        let lens = &self.reader.judge.lens;
        let record = lens.log().record(at).filter(|&record| lens.reads(record) && !record.is_past_state(lens.known));
        let Some(record) = record.filter(|_| !self.decided.contains_key(&at)) else { return true };
        if self.misses.len() >= LEFT_OUT && self.reader.is_filtered(record) {
            return true;
        }
        let found = self.reader.assess(record);
        let (bars, heir) = (self.reader.bars(&found), self.heir(&found));
        let fitted = if bars.is_empty() {
            self.offer(found, score, bounds)
        } else {
            self.leave_out(at, bars);
            true
        };
        let heir =
            heir.filter(|heir| !self.reader.is_filtered(heir.record) && !self.decided.contains_key(&heir.record.at));
        heir.is_none_or(|heir| self.offer(heir, score, bounds)) && fitted
    }

    /// Admits a record, or the one that best says the same, with whatever must or should come along.
    fn offer(&mut self, hit: Assessment<'a>, score: f32, bounds: Bounds) -> bool {
        if let Some(summary) = self.displacement(&hit).map_or_else(|| self.stand_in(hit.record), |_| None) {
            self.admit(&[summary], score, bounds);
        }
        let (at, found) = (hit.record.at, self.spokesman(hit));
        if found.record.at != at {
            self.leave_out(at, vec![Reason::Echo]);
            if self.decided.contains_key(&found.record.at) {
                return true;
            }
        }
        if let Some(reason) = self.displacement(&found) {
            if !(reason == Reason::Echo && self.take_place(&found)) {
                self.leave_out(found.record.at, vec![reason]);
            }
            return true;
        }
        let free = bounds.items.saturating_sub(self.evidence.len()).min((self.page.room / SHORTEST_LINE) as usize);
        let sides = self.sides(&found, free);
        let fitted = sides.as_ref().is_some_and(|sides| self.admit(sides, score, bounds));
        if fitted {
            let companions = self.companions(&found);
            companions.iter().for_each(|other| _ = self.admit(std::slice::from_ref(other), score, bounds));
            self.warn_of_missed_prediction(&found);
        } else {
            let out = sides.into_iter().flatten().map(|side| side.record.at).chain([found.record.at]);
            out.for_each(|at| self.leave_out(at, vec![Reason::OverBudget]));
        }
        if fitted
            || (found.status == Status::Conflicted
                && bounds.spared == 0
                && (bounds.items > 0 || self.evidence.is_empty()))
        {
            self.warn_of_dispute(&found);
        }
        fitted
    }

    /// Admits all of these records, or none.
    fn admit(&mut self, group: &[Assessment<'a>], score: f32, bounds: Bounds) -> bool {
        let room = self.page.room.saturating_sub(bounds.spared);
        let is_long = |found: &Assessment| {
            found.record.body.text.as_ref().is_some_and(|text| text.len() / LONGEST_TOKEN > room as usize)
        };
        if self.evidence.len() + group.len() > bounds.items || group.iter().any(is_long) {
            return false;
        }
        let items: Vec<Item> = group
            .iter()
            .map(|found| Item { line: lines::evidence(&self.reader, found), found: found.clone(), score })
            .collect();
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

    /// Puts a record in the place of one with the same text, if it is fresher or better vouched for, and fits.
    fn take_place(&mut self, found: &Assessment<'a>) -> bool {
        let merit = |found: &Assessment| {
            (found.status == Status::Current, found.footing.is_vouched(), found.record.details().protected.is_some())
        };
        let holder = place_of(found)
            .iter()
            .find_map(|place| self.places.get(place))
            .and_then(|&index| self.evidence.get_mut(index));
        let Some(holder) = holder.filter(|holder| merit(found) > merit(&holder.found) && found.record.key().is_none())
        else {
            return false;
        };
        let line = lines::evidence(&self.reader, found);
        let Some(room) = (self.page.room + cost(&holder.line)).checked_sub(cost(&line)) else { return false };
        self.page.room = room;
        let old = std::mem::replace(holder, Item { found: found.clone(), score: holder.score, line }).found.record.at;
        self.decided.extend([(found.record.at, Vec::new()), (old, vec![Reason::Echo])]);
        self.misses.push(old);
        true
    }
}
