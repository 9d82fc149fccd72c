//! The three rules by which a record takes over from a claim, as "Change or conflict" in docs/concepts.md lists them.
//!
//! Two claims that differ, where no rule gives a reason to think that the world changed, are left to overlap.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use stillso_space::log::Ref;
use stillso_types::sorting::Sorting;
use stillso_types::time::{Millis, NEVER};

use super::claim::{Claim, Rank, ValueInLayer};
use super::replacing::{Replacement, replaced_by};
use super::successors::Successors;
use super::times::Times;
use crate::lens::Lens;

/// One record taking over from one claim.
#[derive(Clone, Copy)]
pub(super) struct Takeover {
    /// The index of the old claim among the key's claims.
    pub old: usize,
    /// The new record.
    pub by: Ref,
    pub vouched: bool,
    /// The earliest that the new record can have started, and the latest. For "from March" they are a month apart.
    pub start: Millis,
    pub started_by: Millis,
    /// The new record has no `valid_from`, so the change may have come before its start.
    pub has_no_date: bool,
}

impl Takeover {
    fn new(old: usize, by: Ref, vouched: bool, times: &Times) -> Self {
        let (start, started_by) = times.takeover();
        Self { old, by, vouched, start: start.time, started_by, has_no_date: !times.has_valid_from }
    }
}

/// Every takeover among one key's claims.
#[derive(Default)]
pub(super) struct Takeovers {
    pub found: Vec<Takeover>,
    /// The claims that are replaced from their very start. They take over from nothing themselves.
    pub never_held: FxHashSet<Ref>,
    /// Each replacing record, with a claim that it replaces.
    replacements: FxHashSet<(Ref, Ref)>,
}

impl Takeovers {
    /// Also sets `paused_by`: a `temporary` record stops nothing, and only stands above what it names while it lasts.
    pub fn find<'a>(lens: &Lens<'a>, claims: &mut [Claim<'a>]) -> Self {
        let mut named = Vec::new();
        for (index, claim) in claims.iter_mut().enumerate().filter(|(_, claim)| claim.record.is_referred_to()) {
            for replacement in replaced_by(lens, claim.record, &claim.acceptance) {
                if replacement.temporary {
                    claim.paused_by.push(replacement.by.at);
                } else {
                    named.push((index, replacement));
                }
            }
        }
        let mut takeovers = Self::default();
        takeovers.find_replacements(claims, named);
        takeovers.find_supersessions(claims);
        takeovers
    }

    /// Rule 1: a record replaces the claim that it names. If it gives another value, it also replaces the other claims
    /// of the old value that its writer could have known of.
    ///
    /// A wiki and a ticket both said "path A" in January. "Path B", written in March, names only the wiki's claim in
    /// `replaces`, and stops both. It does not stop a "path A" that is stated in April.
    fn find_replacements(&mut self, claims: &[Claim], mut named: Vec<(usize, Replacement)>) {
        if named.is_empty() {
            return;
        }
        // Latest start first, so that the claims which a replacement can reach are at the end of their list.
        let mut standing: FxHashMap<ValueInLayer, Vec<(usize, &Claim)>> = FxHashMap::default();
        for (index, claim) in claims.iter().enumerate().filter(|(_, claim)| claim.counts()) {
            standing.entry(claim.value_in_layer()).or_default().push((index, claim));
        }
        for list in standing.values_mut() {
            list.order_by_key(|(_, claim)| Reverse(claim.times.start));
        }
        let new_and_old: FxHashSet<(Ref, Ref)> =
            named.iter().filter_map(|(index, new)| Some((new.by.at, claims.get(*index)?.at()))).collect();

        named.order_by_key(|(_, new)| (new.times.takeover(), new.by.at));
        for (index, new) in &named {
            let Some(old) = claims.get(*index) else { continue };
            self.add_replacement(*index, old, new);
            let is_other_value = new.by.key().map(|key| &key.value) != old.record.key().map(|key| &key.value);
            if !is_other_value || !old.counts() {
                continue;
            }
            let Some(same_value) = standing.get_mut(&old.value_in_layer()) else { continue };
            let latest_start = old.times.start.bound().max(new.times.takeover().0.bound());
            let too_late = same_value.partition_point(|(_, other)| other.times.start > latest_start);
            for (index, other) in same_value.split_off(too_late) {
                let could_be_known = !other.times.stated.is_after(new.times.stated);
                let has_authority = new.vouched || !other.is_vouched();
                let replaces_the_new = new_and_old.contains(&(other.at(), new.by.at));
                if could_be_known && has_authority && !replaces_the_new {
                    self.add_replacement(index, other, new);
                } else {
                    same_value.push((index, other));
                }
            }
        }
    }

    fn add_replacement(&mut self, index: usize, old: &Claim, new: &Replacement) {
        let mut takeover = Takeover::new(index, new.by.at, new.vouched, &new.times);
        // A value that is only restated did not change, so it has no gap before its restatement.
        if new.by.key().zip(old.record.key()).is_some_and(|(new, old)| new.value == old.value) {
            takeover.has_no_date = false;
        }
        self.found.push(takeover);
        self.replacements.insert((new.by.at, old.at()));
        if !new.times.takeover().0.is_after(old.times.start) {
            self.never_held.insert(old.at());
        }
    }

    /// Finds, for each claim, the earliest that supersede it by rules 2 and 3.
    fn find_supersessions(&mut self, claims: &[Claim]) {
        if claims.len() < 2 {
            return;
        }
        let successors = Successors::new(claims, |claim| self.can_supersede(claim));
        for (index, old) in claims.iter().enumerate().filter(|(_, claim)| claim.counts()) {
            for candidates in successors.of(old) {
                let mut stopped_by = NEVER;
                for new in candidates {
                    if new.start() > stopped_by {
                        break;
                    }
                    if self.supersedes(new, old) {
                        self.found.push(Takeover::new(index, new.at(), new.is_vouched(), &new.times));
                        stopped_by = stopped_by.min(new.times.started_by);
                    }
                }
            }
        }
    }

    /// A constraint never supersedes another by its date alone: both are shown, with a warning.
    fn can_supersede(&self, new: &Claim) -> bool {
        new.counts()
            && !new.has_no_start
            && !new.is_temporary()
            && new.layer.rank != Rank::Constraint
            && !self.never_held.contains(&new.at())
    }

    /// Rules 2 and 3, for one pair. The host wrote "path A" on 1 January, with the wiki as its source.
    ///
    /// - Rule 2: "path B" with `valid_from` 1 March supersedes it, whatever its source.
    /// - Rule 3: "path B" with no `valid_from`, written on 1 March, supersedes it if the host wrote that too, from the
    ///   wiki too. From a ticket, it conflicts.
    /// - Neither applies if "path A" was confirmed on 1 April, or has a `valid_to`. The two then conflict.
    fn supersedes(&self, new: &Claim, old: &Claim) -> bool {
        let are_rivals = self.can_supersede(new)
            && new.layer.number == old.layer.number
            && new.is_vouched() == old.is_vouched()
            && new.disagrees(old)
            && !self.replacements.contains(&(old.at(), new.at()));
        if !are_rivals {
            return false;
        }
        if old.has_no_start {
            return true;
        }
        let starts_later = new.times.start.is_after(old.times.start) && new.start() >= old.times.started_by;
        // "Path A" seen on 10 March does not contradict "path B from some time in March".
        let old_was_seen_since =
            old.times.sighted.is_some_and(|seen| !new.times.start.is_after(seen) && seen.time >= new.times.started_by);
        if !starts_later || old_was_seen_since || old.record.terms().valid_to.is_some() {
            return false;
        }
        if new.times.has_valid_from {
            return true;
        }
        let is_same_voice = old.voices().any(|voice| new.voices().any(|other| other == voice));
        // "Path A since January", said in April, is later news than a "path B" that was said in March.
        let old_is_later_news = old.times.has_valid_from && old.times.stated.is_after(new.times.stated);
        is_same_voice && !old_is_later_news
    }
}
