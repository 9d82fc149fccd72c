//! One claim within its family: the period that is left to it, and the layer in which it competes.

use super::Times;
use crate::api::{Conditions, Kind, Origin, Standing};
use crate::authority::Footing;
use crate::conditions::strictly_includes;
use crate::log::{Doubt, Ref};
use crate::names::within;
use crate::space::Stored;
use crate::time::{Millis, NEVER, Time};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    Superseded,
    Ended,
    Open,
}

/// When a claim stops holding. Between `sure` and `until`, nobody knows whether it still did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stop {
    pub sure: Millis,
    pub until: Millis,
    pub cause: Cause,
    /// The record that superseded it, or whose `end` reached it.
    pub by: Ref,
    /// An authority stands behind the stop, or the claim itself gave it.
    pub vouched: bool,
}

impl Stop {
    pub const OPEN: Self = Self { sure: NEVER, until: NEVER, cause: Cause::Open, by: Ref::NONE, vouched: true };

    pub fn ended(when: Time, by: Ref, vouched: bool) -> Self {
        Self { sure: when.start, until: when.end(), cause: Cause::Ended, by, vouched }
    }

    /// Adds another way of stopping. The earliest holds, and of equals the first that was added.
    pub fn add(&mut self, other: Self) {
        let sure = self.sure.min(other.sure);
        let first = std::cmp::min_by_key(*self, other, |stop| (stop.until, stop.cause, !stop.vouched));
        *self = Self { sure, ..first };
    }
}

/// Claims revise one another only within a layer. Between layers, one outranks the other or they conflict.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    /// Equal within a family for equal layers.
    pub number: u32,
    pub scope: &'a str,
    pub when: Option<&'a Conditions>,
    pub session: Option<&'a str>,
    pub rank: Rank,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Rank {
    Evidence,
    Constraint,
    Declared,
    Approved,
}

impl<'a> Layer<'a> {
    pub fn of(record: Stored<'a>) -> Self {
        let rank = match (record.kind(), record.body.origin) {
            (Kind::Constraint, _) => Rank::Constraint,
            (kind, _) if !kind.is_directive() => Rank::Evidence,
            (_, Origin::Declared) => Rank::Declared,
            _ => Rank::Approved,
        };
        Self { number: 0, scope: record.scope(), when: record.when(), session: record.session(), rank }
    }

    /// The order of precedence. The first difference decides.
    pub fn outranks(&self, other: &Self) -> bool {
        let constraints = (self.rank == Rank::Constraint, other.rank == Rank::Constraint);
        let steps = [
            constraints,
            (self.session.is_some(), other.session.is_some()),
            (self.rank == Rank::Declared, other.rank == Rank::Declared),
            (within(self.scope, other.scope), within(other.scope, self.scope)),
        ];
        let decided = steps.into_iter().find(|(own, theirs)| own != theirs);
        constraints != (true, true) && decided.map_or_else(|| strictly_includes(self.when, other.when), |(own, _)| own)
    }
}

/// Where a time falls in a claim's period.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Before,
    /// Inside the month or year in which it started.
    Opening,
    Firm,
    /// It may have stopped already.
    Closing,
    After,
}

#[derive(Clone)]
pub(crate) struct Claim<'a> {
    pub record: Stored<'a>,
    pub footing: Footing<'a>,
    pub times: Times,
    pub layer: Layer<'a>,
    /// Equal within a family for equal values.
    pub value: u32,
    /// The handle cannot read it.
    pub hidden: bool,
    pub stop: Stop,
    /// For a report, the start of the first vouched claim, and that claim. From there on it is a proposal.
    pub horizon: (Millis, Ref),
    /// It is stale throughout, and gives way to any other claim.
    pub weak: bool,
    /// The exceptions that name it as what they stand above.
    pub under: Vec<Ref>,
    pub echoes: Vec<Stored<'a>>,
}

impl Claim<'_> {
    pub fn at(&self) -> Ref {
        self.record.at
    }

    pub fn start(&self) -> Millis {
        self.times.start.time
    }

    /// When it stops counting.
    pub fn until(&self) -> Millis {
        self.stop.until.min(self.horizon.0)
    }

    pub fn is_vouched(&self) -> bool {
        self.footing.standing == Standing::Vouched
    }

    /// Whether it counts for any time at all, other claims' revisions aside.
    pub fn counts(&self) -> bool {
        self.footing.counts() && self.start() < self.horizon.0
    }

    /// Whether it is only a proposal at `time`.
    pub fn is_proposal(&self, time: Millis) -> bool {
        !self.counts() || (self.horizon.0 <= time && self.horizon.0 < self.stop.until)
    }

    /// For breaking ties in a way that does not depend on the order of writing.
    pub fn value_text(&self) -> Option<String> {
        self.record.key().map(|key| key.value.to_string())
    }

    pub fn is_many(&self) -> bool {
        self.record.terms().many
    }

    pub fn is_temporary(&self) -> bool {
        self.record.terms().temporary
    }

    /// Whether the two cannot both be so.
    pub fn disagrees(&self, other: &Self) -> bool {
        self.value != other.value && !(self.is_many() && other.is_many())
    }

    /// Whether its period overlaps the other's.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.start().max(other.start()) < self.until().min(other.until())
    }

    /// An exception stands above what held when it began, above an exception that encloses it, and above what it names.
    pub fn stands_above(&self, other: &Self) -> bool {
        let began_first = match other.is_temporary() {
            true => self.times.start.is_after(other.times.start) && self.stop.until <= other.stop.until,
            false if other.times.dated => other.start() <= self.start(),
            false => other.start() <= self.start() || !other.times.stated.is_after(self.times.stated),
        };
        let same_layer = self.layer.number == other.layer.number && self.layer.rank != Rank::Constraint;
        self.is_temporary()
            && (other.under.contains(&self.at()) || (same_layer && began_first && self.disagrees(other)))
    }

    pub fn phase(&self, time: Millis) -> Phase {
        if time >= self.until() {
            Phase::After
        } else if time < self.start() {
            Phase::Before
        } else if time < self.times.certain {
            Phase::Opening
        } else if time < self.stop.sure {
            Phase::Firm
        } else {
            Phase::Closing
        }
    }

    /// What erased or expired claims have left on it at `time`.
    pub fn doubts(&self, time: Millis) -> impl Iterator<Item = &Doubt> {
        self.times.doubts.iter().filter(move |doubt| (doubt.from..doubt.until).contains(&time))
    }

    pub fn yields(&self, time: Millis) -> bool {
        self.weak || self.doubts(time).any(|doubt| doubt.yields)
    }

    /// When it was last known to hold, within its own period.
    pub fn last_known(&self) -> Option<Millis> {
        let limit = if self.counts() { self.until() } else { self.stop.until };
        self.times.last_known(limit.max(self.start() + 1))
    }

    /// The record that took over from it by `time`.
    pub fn successor(&self, time: Millis) -> Option<Ref> {
        let superseded = (self.stop.cause == Cause::Superseded && self.stop.sure <= time).then_some(self.stop.by);
        superseded.or((self.horizon.0 <= time && self.horizon.0 < self.stop.until).then_some(self.horizon.1))
    }
}
