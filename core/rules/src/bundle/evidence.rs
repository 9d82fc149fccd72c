//! Admits evidence, best first, until the budget or the limit is reached.

use std::cmp::Reverse;

use stillso_space::log::Ref;
use stillso_space::space::Lookup;
use stillso_text::residency::has_missed;
use stillso_types::api::{Reason, Status};
use stillso_types::sorting::Sorting;

use super::fitting::Bounds;
use super::later::put_in_order;
use super::linked::place_of;
use super::{Item, LEFT_OUT, Selection, lines};
use crate::judge::Assessment;
use crate::plain::Relation;

/// The search for something that still fits gives up after this many misses.
const TRIES: usize = 20;
/// It looks past this many long records.
const POSTPONED: usize = 200;
/// Beside a profile, a match with less than this share of the best score is not worth its tokens.
const WEAK_SHARE: f32 = 0.3;
/// Once the bundle is full, this many further records are listed as misses.
const RUNNERS_UP: usize = 5;
/// Protected records have first claim on one part in this many of the budget and of the limit.
const PROTECTED_SHARE: u32 = 3;

impl<'a> Selection<'a> {
    pub(super) fn admit_evidence(&mut self) {
        self.page.open_evidence();
        let items = if self.page.holds_evidence() { self.limit } else { 0 };
        let bounds = Bounds { items, spared: 0, is_protected_round: false, is_last_round: false };
        self.admit_protected(bounds);
        self.admit_ranked(bounds);
        self.admit_waiting(0.0, bounds);
        self.admit_postponed(Bounds { is_last_round: true, ..bounds });
        self.admit_rest_of_profile(bounds);

        if self.evidence.iter().all(|item| item.score == 0.0) {
            self.evidence.order_by_key(|item| Reverse((item.found.record.stated_at(), item.found.record.at)));
        } else {
            self.evidence.order_by(|one, other| other.score.total_cmp(&one.score));
        }
        put_in_order(&self.reader.comparer, &mut self.evidence, Relation::Possible);
    }

    fn admit_ranked(&mut self, bounds: Bounds) {
        let (mut k, mut seen) = (self.free_places(bounds) + self.evidence.len() + RUNNERS_UP, 0);
        let (mut failures, mut runners_up) = (0, 0);
        loop {
            let hits = self.reader.ranked(k);
            let best = hits.first().map_or(0.0, |&(_, score)| score);
            for &(at, score) in hits.iter().skip(seen) {
                // The profile quotes a turn whatever was said since, so here that comes along.
                if let Some(item) =
                    self.profile.iter().find(|item| item.found.record.at == at && item.excerpt.is_none())
                {
                    self.admit_what_goes_first(&item.found.clone(), score, bounds);
                }
                if !self.profile.is_empty() && score < best * WEAK_SHARE {
                    return;
                }
                let is_full = self.free_places(bounds) == 0 || failures >= TRIES || self.postponed.len() >= POSTPONED;
                runners_up += usize::from(is_full);
                if runners_up > RUNNERS_UP {
                    return;
                }
                if !is_full && self.give_way(at, score, bounds) {
                    continue;
                }
                self.admit_waiting(score, bounds);
                let postponed = self.postponed.len();
                let fitted = self.consider(at, score, if is_full { Bounds { items: 0, ..bounds } } else { bounds });
                failures += usize::from(!fitted && self.postponed.len() == postponed);
            }
            if has_missed() || hits.len() < k || runners_up > 0 || self.evidence.len() >= bounds.items {
                return;
            }
            (seen, k) = (hits.len(), k.saturating_mul(4));
        }
    }

    fn admit_postponed(&mut self, bounds: Bounds) {
        for (at, score) in std::mem::take(&mut self.postponed).into_iter().take(TRIES) {
            if self.free_places(bounds) > 0
                && self.decided.get(&at).is_some_and(|reasons| *reasons == [Reason::OverBudget])
            {
                self.decided.remove(&at);
                self.misses.retain(|&miss| miss != at);
                self.consider(at, score, bounds);
            }
        }
    }

    fn admit_protected(&mut self, all: Bounds) {
        let protected = self.reader.judge.lens.space.lookup(Lookup::Protected);
        let items = (all.items / PROTECTED_SHARE as usize).max(usize::from(all.items > 1));
        let spared = self.page.room - self.page.room / PROTECTED_SHARE;
        let bounds = Bounds { items, spared, is_protected_round: true, ..all };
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
        self.postponed.clear();
        self.admit_what_follows_protected(bounds, all);
    }

    /// Later statements come in second, or they would crowd the protected records out of their share. Those of the
    /// best one may use the whole bundle, and the others what is left of the share.
    fn admit_what_follows_protected(&mut self, share: Bounds, all: Bounds) {
        let admitted: Vec<_> = self.evidence.iter().map(|item| (item.found.clone(), item.score)).collect();
        for (index, (found, score)) in admitted.iter().enumerate() {
            self.admit_what_goes_first(found, *score, if index == 0 { all } else { share });
            // Its line can now point to them.
            let line = lines::evidence(&self.reader, found, &self.relations(found), None);
            let Some(item) = self.evidence.get_mut(index) else { continue };
            if item.excerpt.is_none() && self.page.exchange(&item.line, &line) {
                item.line = line;
            }
        }
    }

    /// Decides on one relevant record. False if it, or what stands in for it, did not fit.
    pub(super) fn consider(&mut self, at: Ref, score: f32, bounds: Bounds) -> bool {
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
            if !(bars == [Reason::NotYetValid] && bounds.items > 0 && self.admit_upcoming(found, score)) {
                self.leave_out(at, bars);
            }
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
            let found = self.reader.comparer.with_changes(found);
            if !(reason == Reason::Echo && self.take_place(&found)) {
                self.leave_out(found.record.at, vec![reason]);
            }
            return true;
        }
        if !bounds.is_protected_round && !self.admit_what_goes_first(&found, score, bounds) {
            self.leave_out(found.record.at, vec![Reason::OverBudget]);
            return false;
        }
        let fitted = self.admit_with_its_company(&found, score, bounds);
        if fitted {
            self.admit_dispute(&found, score, bounds);
        }
        fitted
    }

    /// Admits a record with the other sides of its conflict, and then its companions as far as they fit.
    pub(super) fn admit_with_its_company(&mut self, found: &Assessment<'a>, score: f32, bounds: Bounds) -> bool {
        let sides = self.sides(found, self.free_places(bounds));
        let fitted = sides.as_ref().is_some_and(|sides| self.admit(sides, score, bounds));
        if fitted {
            let companions = self.companions(found);
            companions.iter().for_each(|other| _ = self.admit(std::slice::from_ref(other), score, bounds));
            self.warn_of_missed_prediction(found);
        } else {
            let out = sides.into_iter().flatten().map(|side| side.record.at).chain([found.record.at]);
            out.for_each(|at| self.leave_out(at, vec![Reason::OverBudget]));
        }
        if fitted
            || (found.status == Status::Conflicted
                && !bounds.is_protected_round
                && (bounds.items > 0 || self.evidence.is_empty()))
        {
            self.warn_of_dispute(found);
        }
        fitted
    }

    /// Puts a record in the place of one with the same text, if it is fresher or better vouched for, and fits.
    fn take_place(&mut self, found: &Assessment<'a>) -> bool {
        let merit = |found: &Assessment| {
            (found.status == Status::Current, found.acceptance.is_vouched(), found.record.details().protected.is_some())
        };
        let line = lines::evidence(&self.reader, found, &self.relations(found), None);
        let holder = place_of(found)
            .iter()
            .find_map(|place| self.places.get(place))
            .and_then(|&index| self.evidence.get_mut(index));
        let Some(holder) = holder.filter(|holder| merit(found) > merit(&holder.found) && found.record.key().is_none())
        else {
            return false;
        };
        if !self.page.exchange(&holder.line, &line) {
            return false;
        }
        let old = std::mem::replace(holder, Item { found: found.clone(), score: holder.score, line, excerpt: None })
            .found
            .record
            .at;
        self.decided.extend([(found.record.at, Vec::new()), (old, vec![Reason::Echo])]);
        self.misses.push(old);
        true
    }
}
