//! An assessment: one record's status, and everything that keeps it out of a bundle.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use stillso_space::log::Ref;
use stillso_space::space::StoredRecord;
use stillso_types::api::{Availability, Kind, Reason, Standing, Status};
use stillso_types::sorting::Sorting;
use stillso_types::time::{Millis, age_days};

use super::{Case, Judge, Support};
use crate::authority::Acceptance;
use crate::claims::{Cause, Claim, Phase};
use crate::judge::Side;

#[derive(Clone)]
pub(crate) struct Assessment<'a> {
    pub record: StoredRecord<'a>,
    pub acceptance: Acceptance<'a>,
    pub status: Status,
    /// In the order of [`Reason`].
    pub reasons: Vec<Reason>,
    /// Whether it is stale, whatever status comes first.
    pub stale: bool,
    pub last_known: Option<Millis>,
    /// The record that superseded, overrode or corrected it.
    pub successor: Option<Ref>,
    /// The later plain statements that clearly change it, latest first. `plain` works them out where they are shown.
    pub changed_by: Vec<Ref>,
    pub support: Option<Rc<Support>>,
    /// Its claim set's verdict, and the claim that it is or echoes.
    pub case: Option<(Rc<Case<'a>>, Rc<Claim<'a>>)>,
}

impl<'a> Assessment<'a> {
    /// The side that it is on.
    pub fn side(&self) -> Option<&Side<'a>> {
        let (case, claim) = self.case.as_ref()?;
        let within = !self.reasons.iter().any(|reason| {
            matches!(
                reason,
                Reason::Superseded | Reason::Ended | Reason::Overridden | Reason::NotYetValid | Reason::AwaitingReview
            )
        });
        case.verdict.side_of(claim).or_else(|| case.verdict.standing(claim.value)).filter(|_| within)
    }

    /// The sides that dispute it: its rivals in a conflict or a gap, or its challengers.
    pub fn opponents(&self) -> Vec<&Side<'a>> {
        let (Some((case, _)), Some(own)) = (&self.case, self.side()) else { return Vec::new() };
        match own.status {
            Status::Challenged => case.verdict.challengers.iter().collect(),
            Status::Conflicted | Status::Unknown => {
                case.verdict.sides.iter().filter(|side| side.status == own.status && side.value != own.value).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn is_echo(&self) -> bool {
        self.case.as_ref().is_some_and(|(_, claim)| claim.at() != self.record.at)
    }

    /// Whether a bundle may hold it. With `history`, what once counted may come in too.
    pub fn is_admissible(&self, history: bool) -> bool {
        let once_counted = self.case.as_ref().is_some_and(|(_, claim)| claim.counts());
        self.reasons.iter().all(|reason| match reason {
            Reason::Superseded | Reason::Ended | Reason::Archived | Reason::Overridden => history,
            Reason::AwaitingReview => history && once_counted,
            _ => false,
        })
    }

    pub fn age_days(&self, at: Millis) -> Option<u32> {
        self.last_known.map(|last| age_days(last, at))
    }

    pub fn under_review(&self) -> bool {
        self.acceptance.counts() && self.support.as_ref().is_some_and(|support| support.needs_review())
    }

    fn bar(&mut self, reason: Reason, status: Status) {
        self.reasons.push(reason);
        self.status = status;
    }

    /// Places it by its own period, and says whether that covers the time.
    fn place_in_time(&mut self, claim: &Claim, time: Millis) -> bool {
        self.last_known = claim.last_known();
        self.successor = claim.successor(time);
        if claim.is_proposal(time) {
            self.reasons.push(self.acceptance.closed.unwrap_or(Reason::AwaitingReview));
        }
        match claim.phase(time) {
            _ if !claim.counts() => self.successor = None,
            Phase::Before => self.bar(Reason::NotYetValid, Status::Unknown),
            Phase::After if claim.stop.cause == Cause::Ended && claim.stop.until <= claim.first_vouched.0 => {
                self.bar(Reason::Ended, Status::Ended);
                self.reasons
                    .extend((claim.approved_until() == Some(claim.stop.until)).then_some(Reason::ApprovalEnded));
            }
            Phase::After => self.bar(Reason::Superseded, Status::Superseded),
            _ => return true,
        }
        false
    }

    /// Places it among the other claims that cover the time.
    fn place_in_verdict(&mut self, case: &Case, claim: &Claim) {
        if let Some(&winner) = case.verdict.outranked.get(&claim.at()) {
            self.successor = Some(winner);
            return self.bar(Reason::Overridden, Status::Superseded);
        }
        let Some(side) = case.verdict.side_of(claim).or_else(|| case.verdict.standing(claim.value)) else {
            return self.bar(Reason::Superseded, Status::Superseded);
        };
        (self.status, self.stale, self.last_known) = (side.status, side.stale, side.last_known);
        let kind = self.record.kind();
        let doubted = side.unsound && !self.reasons.contains(&Reason::SupportChanged);
        match side.status {
            _ if !kind.is_directive() => {}
            // A directive that is merely old still governs. One whose rival was erased does not.
            _ if doubted && !claim.times.has_no_start => self.reasons.push(Reason::Superseded),
            Status::Conflicted | Status::Unknown if kind != Kind::Constraint => self.reasons.push(Reason::Conflicted),
            _ => {}
        }
    }
}

impl<'a> Judge<'a> {
    /// Assesses a record where it applies: in its own scope, session and context.
    pub fn assess_alone(&self, record: StoredRecord<'a>) -> Assessment<'a> {
        self.beside(record).assess(&[record.scope()], record)
    }

    /// Assesses a record for a reader of `scopes`.
    pub fn assess(&self, scopes: &[&'a str], record: StoredRecord<'a>) -> Assessment<'a> {
        let mut found = self.assess_own(scopes, record);
        if record.kind() == Kind::Summary && found.status == Status::Current {
            found.status = self.worst_source(record);
            found.stale = found.status == Status::Stale;
        }
        if found.status == Status::Historical && self.lens.citation(record).is_some_and(|citation| !citation.holds()) {
            (found.status, found.stale) = (Status::Stale, true);
        }
        found
    }

    fn assess_own(&self, scopes: &[&'a str], record: StoredRecord<'a>) -> Assessment<'a> {
        let (lens, kind) = (&self.lens, record.kind());
        let is_history = matches!(kind, Kind::Episode | Kind::Decision | Kind::Outcome);
        let acceptance = lens.acceptance(record);
        let mut found = Assessment {
            record,
            acceptance,
            status: Status::Unknown,
            reasons: acceptance.excluded.into_iter().collect(),
            stale: false,
            last_known: Some(record.stated_at()),
            successor: lens.log().correction(record.at, lens.known),
            changed_by: Vec::new(),
            support: self.support(record),
            case: None,
        };
        if is_history && record.body.terms.is_none() && record.head.links.is_none() && !record.is_referred_to() {
            return Assessment { status: Status::Historical, ..found };
        }
        let misfit = lens.misfit(record, record.when());
        found.reasons.extend(misfit.into_iter().chain(self.obstacles(&found)).collect::<Vec<_>>());
        if acceptance.excluded.is_none() && lens.in_session(record) {
            let case = self.case_of(scopes, record);
            if let Some(claim) = case.claim_set.holder(record).cloned() {
                if found.place_in_time(&claim, lens.valid_at) && misfit.is_none() {
                    found.place_in_verdict(&case, &claim);
                }
                let doubted = claim.doubts(lens.valid_at).next().is_some();
                found.reasons.extend((doubted && kind == Kind::Summary).then_some(Reason::SupportChanged));
                if is_history && matches!(found.status, Status::Current | Status::Stale) && !doubted {
                    (found.status, found.stale) = (Status::Historical, false);
                }
                found.case = Some((case, claim));
            }
        } else if acceptance.excluded.is_none() && acceptance.standing == Standing::Proposed {
            found.reasons.push(acceptance.closed.unwrap_or(Reason::AwaitingReview));
        }
        if found.successor.is_some() && acceptance.excluded.is_some() {
            found.status = Status::Superseded;
            found.reasons.extend((kind == Kind::Lesson).then_some(Reason::Superseded));
        }
        found.reasons.order();
        found.reasons.dedup();
        found
    }

    /// What keeps a record out whatever its times say.
    fn obstacles(&self, found: &Assessment<'a>) -> impl Iterator<Item = Reason> + use<> {
        let lens = &self.lens;
        let availability = match lens.availability(found.record) {
            Availability::Available => None,
            Availability::Archived => Some(Reason::Archived),
            Availability::Suppressed => Some(Reason::Suppressed),
        };
        let out_of_use = found.support.as_ref().is_some_and(|support| support.out_from <= lens.valid_at);
        let elsewhere = !lens.in_session(found.record);
        [availability, out_of_use.then_some(Reason::SupportChanged), elsewhere.then_some(Reason::OtherSession)]
            .into_iter()
            .flatten()
    }

    /// A summary shows the worst status among the claims whose content it holds, and is unknown if one is only proposed.
    fn worst_source(&self, summary: StoredRecord<'a>) -> Status {
        let (mut open, mut seen, mut worst) = (vec![summary], FxHashSet::default(), Status::Current);
        let mut unreviewed = false;
        while let Some(next) = open.pop() {
            let sources =
                next.links().based_on.iter().filter(|&&at| seen.insert(at)).filter_map(|&at| self.lens.shown(at));
            for source in sources {
                open.push(source);
                if source.kind().is_claim() || source.kind() == Kind::Lesson {
                    let found = self.beside(source).assess_own(&[source.scope()], source);
                    worst = worst.min(found.status);
                    unreviewed |=
                        found.acceptance.standing == Standing::Proposed && found.record.links().repeats.is_none();
                }
            }
        }
        if unreviewed && worst == Status::Current { Status::Unknown } else { worst }
    }
}
