//! Support: a derived record stands no better than its sources.

use std::rc::Rc;

use stillso_space::log::{Act, Event, Grant, Ref};
use stillso_space::space::StoredRecord;
use stillso_types::api::{Kind, Origin, Reason};
use stillso_types::names::Role;
use stillso_types::sorting::Sorting;
use stillso_types::time::{DAWN, Millis, NEVER};

use super::Judge;
use crate::claims::{Cause, Claim};

/// What has become of a record's sources.
pub(crate) struct Support {
    /// It is out of use from this time on: [`DAWN`] if a source was withdrawn, [`NEVER`] if it stays in use.
    pub out_from: Millis,
    /// As `out_from`, counting only the changes that an authority stands behind.
    firm_from: Millis,
    /// The sources that were retracted, corrected, rejected or erased since it was last approved.
    pub withdrawn: Vec<Ref>,
    /// The sources that were superseded or ended, likewise.
    pub outdated: Vec<Ref>,
    /// The records that were noted against it, likewise.
    pub exceptions: Vec<Ref>,
}

impl Support {
    pub fn needs_review(&self) -> bool {
        !(self.withdrawn.is_empty() && self.outdated.is_empty() && self.exceptions.is_empty())
    }
}

/// When a source stopped being one to rest on: [`DAWN`] if it was withdrawn.
#[derive(Clone, Copy)]
pub(super) struct SourceState {
    from: Millis,
    firm_from: Millis,
    /// The record that took over from it, or 0.
    by: Ref,
}

impl SourceState {
    const STANDS: Self = Self { from: NEVER, firm_from: NEVER, by: Ref::NONE };
    const WITHDRAWN: Self = Self { from: DAWN, firm_from: DAWN, by: Ref::NONE };
}

impl<'a> Judge<'a> {
    /// `None` for a record that rests on nothing.
    pub fn support(&self, record: StoredRecord<'a>) -> Option<Rc<Support>> {
        let noted = |at: Ref| self.notes.borrow().support.get(&at).cloned();
        if !self.has_support(record) {
            return None;
        }
        // Chains can be longer than the stack is deep. Links lead only to earlier entries, so there are no cycles.
        let mut open = vec![record];
        while let Some(&next) = open.last() {
            let waiting = open.len();
            if noted(next.at).is_none() {
                let sources = next.sources().filter_map(|at| self.lens.log().record(at));
                open.extend(sources.filter(|&source| self.has_support(source) && noted(source.at).is_none()));
                if open.len() > waiting {
                    continue;
                }
                let support = Rc::new(self.assess_sources(next));
                self.notes.borrow_mut().support.insert(next.at, support);
            }
            open.pop();
        }
        noted(record.at)
    }

    fn has_support(&self, record: StoredRecord) -> bool {
        let excepted = || record.events(self.lens.known).any(|logged| matches!(logged.event, Event::Exception(_)));
        record.kind() != Kind::Draft && (record.sources().next().is_some() || excepted())
    }

    fn assess_sources(&self, record: StoredRecord<'a>) -> Support {
        let (log, kind) = (self.lens.log(), record.kind());
        let mut support = Support {
            out_from: NEVER,
            firm_from: NEVER,
            withdrawn: Vec::new(),
            outdated: Vec::new(),
            exceptions: Vec::new(),
        };
        let mut accepted = &Grant::default();
        for logged in record.events(self.lens.known) {
            match logged.event {
                Event::Grant(grant) => (accepted, support.exceptions) = (grant, Vec::new()),
                Event::Exception(other) => support.exceptions.push(*other),
                _ => {}
            }
        }
        let declared = record.body.origin == Origin::Declared && Role::of(record.writer()) == Role::Person;
        let stays = declared || matches!(kind, Kind::Decision | Kind::Outcome | Kind::Task);
        let inferred = record.body.origin == Origin::Inferred;
        let follows = (kind == Kind::Summary || inferred || record.links().echoes.is_some()) && !kind.is_directive();
        // An agent's later word must not unseat what a person has vouched for.
        let guarded = (kind.is_claim() || kind == Kind::Lesson) && self.lens.best_acceptance(record).is_vouched();
        let versions: Vec<Ref> = log.versions(record.at).collect();
        for (place, source) in record.sources().enumerate() {
            let holds_content = place < record.links().based_on.len();
            let source_state = self.source_state(source);
            let withdrawn = source_state.from == DAWN;
            let known = if withdrawn { &accepted.withdrawn } else { &accepted.outdated };
            let its_own_doing = versions.contains(&source) || versions.contains(&source_state.by);
            if source_state.from == NEVER || known.contains(&source) || its_own_doing {
                continue;
            }
            if withdrawn {
                support.withdrawn.push(source);
            } else if source_state.from <= self.lens.known_time {
                support.outdated.push(source);
            }
            if !stays && if withdrawn { holds_content || inferred } else { holds_content && follows } {
                support.out_from =
                    support.out_from.min(if guarded { source_state.firm_from } else { source_state.from });
                support.firm_from = support.firm_from.min(source_state.firm_from);
            }
        }
        support
    }

    /// A source's own state, or that of its sources if they have put it out of use.
    fn source_state(&self, source: Ref) -> SourceState {
        if let Some(&source_state) = self.notes.borrow().source_states.get(&source) {
            return source_state;
        }
        let mut source_state = self.own_source_state(source);
        let mut notes = self.notes.borrow_mut();
        if let Some(support) = notes.support.get(&source) {
            (source_state.from, source_state.firm_from) =
                (source_state.from.min(support.out_from), source_state.firm_from.min(support.firm_from));
        }
        notes.source_states.insert(source, source_state);
        source_state
    }

    fn own_source_state(&self, at: Ref) -> SourceState {
        let log = self.lens.log();
        let Some(source) = log.record(at) else {
            let erasure = log.erased_by(at).and_then(|by| log.entry(by)).map(|entry| &entry.act);
            return if matches!(erasure, Some(Act::Erase(deletion)) if deletion.expired) {
                SourceState::STANDS
            } else {
                SourceState::WITHDRAWN
            };
        };
        if source.kind() == Kind::Task || (source.body.terms.is_none() && !source.is_referred_to()) {
            return SourceState::STANDS;
        }
        let mut judge = self.beside(source);
        judge.lens = judge.lens.with_expired(source.is_expired(self.lens.now));
        let acceptance = judge.lens.acceptance(source);
        if acceptance.excluded.is_some() {
            return SourceState::WITHDRAWN;
        }
        if !acceptance.counts() && acceptance.closed == Some(Reason::ApprovalEnded) {
            return SourceState { from: self.lens.known_time, firm_from: self.lens.known_time, by: Ref::NONE };
        }
        let claim_set = judge.claim_set_of(&[source.scope()], source);
        let Some(claim) = claim_set.holder(source).filter(|claim| claim.counts()) else { return SourceState::STANDS };
        // Its value may live on in other claims after it has stopped itself.
        let same = |other: &&Rc<Claim>| other.value == claim.value && other.layer.number == claim.layer.number;
        let mut last = claim;
        if claim.until() < NEVER {
            let mut others: Vec<_> = claim_set.claims.iter().filter(same).filter(|other| other.counts()).collect();
            others.order_by_key(|other| other.start());
            last = others.into_iter().fold(claim, |last, other| {
                if other.start() <= last.until() && other.until() > last.until() { other } else { last }
            });
        }
        let lost = last.times.doubts.iter().filter(|doubt| doubt.yields && doubt.until > self.lens.known_time);
        let firm = lost.map(|doubt| doubt.from).fold(last.first_vouched.0, Millis::min).max(DAWN + 1);
        let stop = last.stop.sure.max(DAWN + 1);
        let by = if last.stop.cause == Cause::Superseded { last.stop.by } else { last.first_vouched.1 };
        SourceState { from: firm.min(stop), firm_from: if last.stop.vouched { firm.min(stop) } else { firm }, by }
    }
}
