//! One claim within its claim set: the period that is left to it, and the layer in which it competes.

use stillso_space::log::{Doubt, Ref};
use stillso_space::space::StoredRecord;
use stillso_types::api::{Conditions, Kind, Origin, Standing};
use stillso_types::conditions::strictly_includes;
use stillso_types::names::{Role, within};
use stillso_types::time::{Millis, NEVER, Time};

use super::Times;
use crate::authority::Acceptance;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    Superseded,
    Ended,
    Open,
}

/// When a claim stops holding. It surely held before `sure`, and no longer did from `until`. Between them nobody knows.
///
/// With `valid_to` 1 June, both are 1 June. With `valid_to` "June", `sure` is 1 June and `until` is 1 July.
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
        debug_assert!(other.sure <= other.until);
        let sure = self.sure.min(other.sure);
        let first = std::cmp::min_by_key(*self, other, |stop| (stop.until, stop.cause, !stop.vouched));
        *self = Self { sure, ..first };
    }
}

/// The claims on a key that share a scope, conditions, a session and a rank. Claims supersede and end one another only
/// within a layer. Between layers, one outranks the other or they conflict.
///
/// "Path A" for all, and "path B" from March `when` env is staging, are in two layers. So path A never stops: from March
/// on it is outranked in staging, and holds elsewhere.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    /// Equal within a claim set for equal layers.
    pub number: u32,
    pub scope: &'a str,
    pub when: Option<&'a Conditions>,
    pub session: Option<&'a str>,
    pub rank: Rank,
}

/// What sort of claim it is, as far as precedence goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Rank {
    /// Anything but a directive.
    Evidence,
    Constraint,
    /// An instruction or a preference that a person or the host declared.
    Declared,
    /// One that was proposed, and then approved.
    Approved,
}

impl<'a> Layer<'a> {
    pub fn of(record: StoredRecord<'a>) -> Self {
        let rank = match (record.kind(), record.body.origin) {
            (Kind::Constraint, _) => Rank::Constraint,
            (kind, _) if !kind.is_directive() => Rank::Evidence,
            (_, Origin::Declared) => Rank::Declared,
            _ => Rank::Approved,
        };
        Self { number: 0, scope: record.scope(), when: record.when(), session: record.session(), rank }
    }

    /// The order of precedence, as "Directives" in docs/concepts.md lists it. The first difference decides.
    pub fn outranks(&self, other: &Self) -> bool {
        if self.rank == Rank::Constraint || other.rank == Rank::Constraint {
            return other.rank != Rank::Constraint;
        }
        if self.session.is_some() != other.session.is_some() {
            return self.session.is_some();
        }
        if (self.rank == Rank::Declared) != (other.rank == Rank::Declared) {
            return self.rank == Rank::Declared;
        }
        if within(self.scope, other.scope) != within(other.scope, self.scope) {
            return within(self.scope, other.scope);
        }
        strictly_includes(self.when, other.when)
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

/// The numbers of a layer and of a value.
pub(super) type ValueInLayer = (u32, u32);

/// A writer, and the source that they name. A person who names none is their own source.
pub(super) type Voice<'a> = (&'a str, &'a str);

/// A record on a key, with all that the rules of time have worked out for it.
#[derive(Clone)]
pub(crate) struct Claim<'a> {
    pub record: StoredRecord<'a>,
    pub acceptance: Acceptance<'a>,
    pub times: Times,
    pub layer: Layer<'a>,
    /// Equal within a claim set for equal values.
    pub value: u32,
    /// The handle cannot read it.
    pub hidden: bool,
    pub stop: Stop,
    /// For a report, the start of the first vouched claim, and that claim. From there on it is a proposal.
    pub first_vouched: (Millis, Ref),
    /// Nobody knows when it held: it was imported with no date, or echoes a claim that is gone. It is stale throughout,
    /// and gives way to any other claim.
    pub has_no_start: bool,
    /// The `temporary` records that name it in `replaces`. It gives way to each while that lasts.
    pub paused_by: Vec<Ref>,
    /// The records that only repeat it, and are based on it.
    pub echoes: Vec<StoredRecord<'a>>,
}

impl<'a> Claim<'a> {
    pub fn at(&self) -> Ref {
        self.record.at
    }

    pub fn start(&self) -> Millis {
        self.times.start.time
    }

    pub(super) fn value_in_layer(&self) -> ValueInLayer {
        (self.layer.number, self.value)
    }

    /// Its own voice, if it has one, and that of the record which it corrects.
    pub(super) fn voices(&self) -> impl Iterator<Item = Voice<'a>> + use<'a> {
        let record = self.record;
        let original = record.links().original.and_then(|at| record.log.record(at));
        [record].into_iter().chain(original).filter_map(|record| {
            let writer = record.writer();
            match record.source() {
                Some(source) => Some((writer, source)),
                None if Role::of(writer) == Role::Person => Some((writer, writer)),
                None => None,
            }
        })
    }

    /// When it stops counting: at its stop, or for a report when the first vouched claim starts, if that is sooner.
    pub fn until(&self) -> Millis {
        self.stop.until.min(self.first_vouched.0)
    }

    pub fn is_vouched(&self) -> bool {
        self.acceptance.standing == Standing::Vouched
    }

    /// Whether it counts for any time at all, other claims' revisions aside.
    pub fn counts(&self) -> bool {
        self.acceptance.counts() && self.start() < self.first_vouched.0
    }

    /// Whether it is only a proposal at `time`.
    pub fn is_proposal(&self, time: Millis) -> bool {
        !self.counts() || (self.first_vouched.0 <= time && self.first_vouched.0 < self.stop.until)
    }

    /// For breaking ties in a way that does not depend on the order of writing.
    pub fn value_text(&self) -> Option<String> {
        self.record.key().map(|key| key.value.to_string())
    }

    pub fn is_many(&self) -> bool {
        self.record.terms().many
    }

    pub fn is_temporary(&self) -> bool {
        self.record.terms().temporary || self.approved_until().is_some()
    }

    pub fn approved_until(&self) -> Option<Millis> {
        self.acceptance.grant?.end_of(self.record)
    }

    /// Whether the two cannot both be so.
    pub fn disagrees(&self, other: &Self) -> bool {
        self.value != other.value && !(self.is_many() && other.is_many())
    }

    /// Whether its period overlaps the other's.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.start().max(other.start()) < self.until().min(other.until())
    }

    /// A `temporary` claim stands above what held when it began, above a temporary one that encloses it, and above what
    /// it names. It stops none of them.
    ///
    /// The limit is 5 from 1 January, and temporarily 7 for the first week of March. On 3 March it is 7, and on 10 March
    /// it is 5 again. A limit of 6 from 2 March began later than the 7, so those two conflict until the week is over.
    pub fn stands_above(&self, other: &Self) -> bool {
        let began_first = match other.is_temporary() {
            true => self.times.start.is_after(other.times.start) && self.stop.until <= other.stop.until,
            false if other.times.has_valid_from => other.start() <= self.start(),
            false => other.start() <= self.start() || !other.times.stated.is_after(self.times.stated),
        };
        let same_layer = self.layer.number == other.layer.number && self.layer.rank != Rank::Constraint;
        let over_report = self.approved_until().is_some() && !other.is_vouched();
        self.is_temporary()
            && (other.paused_by.contains(&self.at())
                || (same_layer && (began_first || over_report) && self.disagrees(other)))
    }

    pub fn phase(&self, time: Millis) -> Phase {
        if time >= self.until() {
            Phase::After
        } else if time < self.start() {
            Phase::Before
        } else if time < self.times.started_by {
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

    /// Whether it gives way to any other value at `time`, in place of conflicting with it.
    pub fn yields(&self, time: Millis) -> bool {
        self.has_no_start || self.doubts(time).any(|doubt| doubt.yields)
    }

    /// When it was last known to hold, within its own period.
    pub fn last_known(&self) -> Option<Millis> {
        let limit = if self.counts() { self.until() } else { self.stop.until };
        self.times.last_known(limit.max(self.start() + 1))
    }

    /// The record that took over from it by `time`.
    pub fn successor(&self, time: Millis) -> Option<Ref> {
        let superseded = (self.stop.cause == Cause::Superseded && self.stop.sure <= time).then_some(self.stop.by);
        superseded
            .or((self.first_vouched.0 <= time && self.first_vouched.0 < self.stop.until)
                .then_some(self.first_vouched.1))
    }
}
