//! The times that one record gives for itself, with what was later confirmed or ended.

use stillso_space::log::{Doubt, Event, Ref};
use stillso_space::space::StoredRecord;
use stillso_types::api::Origin;
use stillso_types::time::{DAWN, Held, Millis, Time};

use crate::authority::Acceptance;
use crate::lens::Lens;

/// A time, with its place in the log if the engine supplied it. Two given times that are equal are simply equal, so
/// that the order of arrival never matters to them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment {
    pub time: Millis,
    /// [`Ref::NONE`] if the time was given.
    pub order: Ref,
}

impl Moment {
    pub fn given(time: Millis) -> Self {
        Self { time, order: Ref::NONE }
    }

    /// What another moment must exceed to come after this one.
    pub fn bound(self) -> Self {
        Self { order: if self.order == Ref::NONE { Ref::MAX } else { self.order }, ..self }
    }

    /// Stricter than `>`, which only sorts: of two equal times, one comes after the other only if the engine supplied both.
    pub fn is_after(self, other: Self) -> bool {
        self > other.bound()
    }
}

/// An `end`.
#[derive(Clone, Copy)]
pub(crate) struct Ending {
    pub when: Time,
    /// Its place in the log.
    pub at: Ref,
    pub authority: bool,
}

/// "Paris since March", said on 10 March, has `start` 1 March and `started_by` 10 March. A bare "Paris", said then,
/// starts and is sighted on 10 March, and says nothing of the time before.
#[derive(Clone)]
pub(crate) struct Times {
    /// [`DAWN`] if it has none.
    pub start: Moment,
    /// When it had surely started. This is later than `start` if that was given only as a month or a year.
    pub started_by: Millis,
    pub has_valid_from: bool,
    /// A claim of which nobody knows when it held.
    pub has_no_start: bool,
    pub stated: Moment,
    /// Whether saying it is evidence that it held when it was said.
    saying_is_evidence: bool,
    /// Its latest sighting.
    pub sighted: Option<Moment>,
    /// The entry that last confirmed or approved it, or [`Ref::NONE`].
    pub renewed: Ref,
    pub ends: Vec<Ending>,
    /// Those that no later confirmation has cleared.
    pub doubts: Vec<Doubt>,
}

impl Times {
    /// A claim with no start gets one from its first confirmation or approval: an import with no date that is confirmed
    /// on 1 May holds from 1 May.
    pub fn of(lens: &Lens, record: StoredRecord, acceptance: &Acceptance) -> Self {
        let mut times = Self::given(record);
        let first_confirmed = times.read_events(lens, record);
        if let Some(grant) = acceptance.grant.filter(|grant| grant.at > times.renewed) {
            times.renewed = grant.at;
        }
        let approved = acceptance.grant.map(|grant| Moment { time: grant.time, order: grant.at });
        let in_time = |moment: &Moment| record.terms().valid_to.is_none_or(|end| moment.time < end.start);
        if let Some(first) =
            first_confirmed.into_iter().chain(approved).filter(in_time).min().filter(|_| times.has_no_start)
        {
            (times.start, times.started_by, times.has_no_start) = (first, first.time, false);
            times.sight(first);
        }
        times
    }

    /// By the record alone.
    pub fn given(record: StoredRecord) -> Self {
        let terms = record.terms();
        let order = if record.body.stated_at.is_some() { Ref::NONE } else { record.original() };
        let stated = Moment { time: record.stated_at(), order };
        let is_claim = record.kind().is_claim();
        let is_over = terms.valid_to.is_some_and(|end| end.start <= stated.time);
        let undated_import = record.body.origin == Origin::Imported && record.body.stated_at.is_none();
        let held = match terms.held_at {
            Some(Held::At(time)) => Some(Moment::given(time.start.min(record.recorded_at()))),
            None if is_claim && terms.valid_from.is_none() && !is_over && !undated_import => Some(stated),
            _ => None,
        };
        let window = match (terms.valid_from, terms.held_at) {
            (Some(window), _) => Some(window),
            (None, Some(Held::At(window))) => Some(window).filter(|window| window.precision.is_some()),
            _ => None,
        };
        let start = window.map(|window| Moment::given(window.start)).or(held).unwrap_or(Moment::given(DAWN));
        let exactly_held = held.filter(|_| matches!(terms.held_at, Some(Held::At(Time { precision: None, .. }))));
        // "Since March", said or seen to hold on 10 March, had started by then.
        let witnesses = exactly_held.into_iter().chain([stated]).map(|moment| moment.time);
        let started_by = window.map_or(start.time, |window| {
            witnesses.filter(|&time| time >= window.start).fold(window.end(), Millis::min)
        });
        Self {
            start,
            started_by,
            has_valid_from: terms.valid_from.is_some(),
            has_no_start: is_claim && start.time == DAWN,
            stated,
            saying_is_evidence: terms.held_at.is_none() && (terms.valid_from.is_some() || !is_claim),
            sighted: held,
            renewed: Ref::NONE,
            ends: Vec::new(),
            doubts: Vec::new(),
        }
    }

    /// Takes in what was done to the record and to the versions that it corrects, and returns its first confirmation.
    ///
    /// A confirmation was of one value, and an end is overruled by a corrected `valid_to`.
    fn read_events(&mut self, lens: &Lens, record: StoredRecord) -> Option<Moment> {
        let log = lens.log();
        let (mut first_confirmed, mut doubts) = (None, Vec::new());
        let value = |record: StoredRecord<'_>| record.key().map(|key| key.value.clone());
        for version in record.line() {
            let earlier = log.record(version).filter(|_| version != record.at);
            let same_value = earlier.is_none_or(|earlier| value(earlier) == value(record));
            let same_end = earlier.is_none_or(|earlier| earlier.terms().valid_to == record.terms().valid_to);
            for logged in log.events(version, lens.known) {
                match *logged.event {
                    Event::Confirm { at } if same_value => {
                        let unstated = Moment { time: logged.time, order: logged.at };
                        let moment = at.filter(|&at| at <= logged.time).map_or(unstated, Moment::given);
                        self.sight(moment);
                        self.renewed = self.renewed.max(logged.at);
                        first_confirmed = first_confirmed.into_iter().chain([moment]).min();
                    }
                    Event::End { at, authority } if same_end => {
                        let when = at.unwrap_or(Time::exact(logged.time));
                        self.ends.push(Ending { when, at: logged.at, authority });
                    }
                    Event::Grant(_) => doubts.retain(|&(at, _)| at > logged.at),
                    Event::Doubt(doubt) if same_value => doubts.push((logged.at, doubt)),
                    _ => {}
                }
            }
        }
        self.doubts = doubts.into_iter().filter(|&(at, _)| at > self.renewed).map(|(_, doubt)| doubt).collect();
        first_confirmed
    }

    fn sight(&mut self, moment: Moment) {
        self.sighted = self.sighted.into_iter().chain([moment]).max_by_key(|moment| moment.bound());
        if (self.start.time..self.started_by).contains(&moment.time) {
            self.started_by = moment.time;
        }
    }

    /// The last time before `limit` at which it is known to have held.
    pub fn last_known(&self, limit: Millis) -> Option<Millis> {
        let stated = Some(self.stated).filter(|stated| self.saying_is_evidence && stated.time >= self.start.time);
        let moments = [Some(self.start), self.sighted, stated].into_iter().flatten();
        moments.map(|moment| moment.time).filter(|&time| time < limit && time != DAWN).max()
    }

    /// When it was last stated or sighted.
    pub fn last_heard(&self) -> Moment {
        self.sighted.map_or(self.stated, |sighted| sighted.max(self.stated))
    }

    /// The window in which it takes over from what it replaces. With no start, that is when it was said.
    pub fn takeover(&self) -> (Moment, Millis) {
        if self.start.time == DAWN { (self.stated, self.stated.time) } else { (self.start, self.started_by) }
    }
}
