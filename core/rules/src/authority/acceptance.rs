//! A record's acceptance: whether it counts at all, and on whose word.

use stillso_space::log::{Content, Event, Grant, Ref};
use stillso_space::space::StoredRecord;
use stillso_types::api::{Availability, Conditions, Kind, Reason, Standing};
use stillso_types::conditions::misfit;
use stillso_types::time::Millis;

use crate::lens::Lens;

/// An approval that has not been revoked.
#[derive(Clone, Copy)]
pub(crate) struct Granted<'a> {
    pub at: Ref,
    pub time: Millis,
    pub terms: &'a Grant,
    pub when: Option<&'a Conditions>,
}

impl Granted<'_> {
    /// When a keyed claim stops, if it was approved only until then. Such a claim is an exception, as a `temporary` one
    /// is: with 7 approved until 5 January over 5, the answer is 7 before that day and 5 from it on.
    pub fn end_of(&self, record: StoredRecord) -> Option<Millis> {
        self.terms.expires_at.filter(|_| record.key().is_some() && record.head.standing != Standing::Vouched)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Acceptance<'a> {
    /// As written, or vouched while a grant holds.
    pub standing: Standing,
    /// Why it neither counts nor awaits review.
    pub excluded: Option<Reason>,
    /// Why it no longer awaits review, though no grant holds: its item was settled, or its grant does not reach here.
    pub closed: Option<Reason>,
    /// The grant that holds.
    pub grant: Option<Granted<'a>>,
}

impl Acceptance<'_> {
    pub fn counts(&self) -> bool {
        self.excluded.is_none() && self.standing != Standing::Proposed
    }

    pub fn is_vouched(&self) -> bool {
        self.excluded.is_none() && self.standing == Standing::Vouched
    }

    /// Nobody with authority has ruled on it.
    pub fn is_open(&self) -> bool {
        self.excluded.is_none() && self.closed.is_none() && self.standing != Standing::Vouched
    }
}

impl<'a> Lens<'a> {
    pub fn acceptance(&self, record: StoredRecord<'a>) -> Acceptance<'a> {
        let mut acceptance = Acceptance { standing: record.head.standing, excluded: None, closed: None, grant: None };
        for logged in record.events(self.approvals_as_of().0) {
            match logged.event {
                Event::Revoke if acceptance.grant.take().is_some() => acceptance.closed = Some(Reason::ApprovalEnded),
                _ if logged.at > self.known => {}
                Event::Retract => acceptance.excluded = Some(Reason::Retracted),
                Event::Reject => acceptance.excluded = acceptance.excluded.or(Some(Reason::Rejected)),
                Event::Settle { .. } => acceptance.closed = Some(Reason::Superseded),
                Event::Grant(terms) => {
                    let when = match self.log().content(logged.at) {
                        Some(Content::Conditions(when)) => Some(when),
                        _ => None,
                    };
                    let time = terms.at.unwrap_or(logged.time);
                    acceptance.grant = Some(Granted { at: logged.at, time, terms, when });
                    acceptance.excluded = acceptance.excluded.filter(|&reason| reason != Reason::Rejected);
                }
                _ => {}
            }
        }
        if let Some(grant) = acceptance.grant {
            acceptance.closed = self.limit_passed(record, grant);
            match acceptance.closed {
                Some(_) => acceptance.grant = None,
                None => acceptance.standing = Standing::Vouched,
            }
        }
        acceptance.excluded = self.absence(record).or(acceptance.excluded);
        acceptance
    }

    /// As [`Self::acceptance`], wherever its grant's conditions hold.
    pub fn best_acceptance(&self, record: StoredRecord<'a>) -> Acceptance<'a> {
        self.clone().in_every_context().acceptance(record)
    }

    fn limit_passed(&self, record: StoredRecord, grant: Granted) -> Option<Reason> {
        let (_, time) = self.approvals_as_of();
        // A fact that was approved for some days stays the answer for those days. A directive just stops governing.
        let keeps_its_period = record.kind() == Kind::Fact && grant.end_of(record).is_some();
        if grant.terms.expires_at.is_some_and(|end| end <= time) && !keeps_its_period {
            return Some(Reason::ApprovalEnded);
        }
        self.misfit(record, grant.when).filter(|_| !self.is_in_every_context())
    }

    /// Why conditions keep a record from applying here. A constraint is not waived for want of a context.
    pub fn misfit(&self, record: StoredRecord, when: Option<&Conditions>) -> Option<Reason> {
        misfit(when, self.context.as_deref())
            .filter(|&reason| reason != Reason::ContextUnknown || record.kind() != Kind::Constraint)
    }

    fn absence(&self, record: StoredRecord) -> Option<Reason> {
        if record.at > self.known {
            Some(Reason::NotYetRecorded)
        } else if self.takes_as_erased(record.at) {
            Some(Reason::Erased)
        } else if !self.counts_expired() && record.is_expired(self.now) {
            Some(Reason::Expired)
        } else {
            self.log().correction(record.at, self.known).map(|_| Reason::Retracted)
        }
    }

    /// Always judged now, so that no read brings suppressed text back. A correction shares its original's.
    pub fn availability(&self, record: StoredRecord<'a>) -> Availability {
        self.last_availability_change(record).map(|(_, state)| state).unwrap_or_default()
    }

    /// The entry that last set the availability of any version of a record, and the state that it set.
    pub fn last_availability_change(&self, record: StoredRecord<'a>) -> Option<(Ref, Availability)> {
        let log = self.log();
        let latest = log.record(log.latest_version(record.at, log.len())).unwrap_or(record);
        let versions = log.versions(latest.at);
        let states = versions.flat_map(|at| log.events(at, log.len())).filter_map(|logged| match logged.event {
            Event::Availability(state) => Some((logged.at, *state)),
            _ => None,
        });
        states.max()
    }
}
