//! What can be said of a stored record: that it still holds, has ended, was never true, or wins a conflict.

use stillso_space::log::{Event, Ref};
use stillso_types::api::{Changed, Confirm, End, Kind, Others, Permit, Position, Reason, Resolve, Retract, Status};
use stillso_types::error::{Error, Result};
use stillso_types::time::Timestamp;

use super::Writer;
use super::effect::rivals;
use super::fields::check_past;
use super::likeness::last_touch;
use crate::authority::is_own_authority;
use crate::claims::Cause;
use crate::judge::Judge;
use crate::policy::PolicyInForce;

impl Writer<'_> {
    /// Finds a record to act on, and checks that the caller has seen its key's last change.
    pub(super) fn target_at(&mut self, permit: Permit, action: &str, id: &str, seen: Option<Position>) -> Result<Ref> {
        let at = self.target(permit, action, id)?;
        let record = self.record(at)?;
        if matches!(record.kind(), Kind::Draft | Kind::Task) && action != "retract" {
            let help = if record.kind() == Kind::Task { "change it with `set_task`" } else { "approve or reject it" };
            return Err(Error::invalid("id", format!("there is no way to {action} a {}", record.kind())).help(help));
        }
        seen.into_iter()
            .try_for_each(|seen| self.check_unchanged("if_position", seen, |judge| last_touch(judge, record)))?;
        Ok(at)
    }

    /// Refuses a record that was retracted, corrected or rejected.
    pub fn require_kept(&self, at: Ref) -> Result<()> {
        let (lens, log) = (self.lens(), &self.space.log);
        let Some(reason) = lens.acceptance(self.record(at)?).excluded else { return Ok(()) };
        Err(match log.correction(at, log.len()) {
            Some(_) => Error::invalid("id", "that record was corrected").help(
                match lens.id(log.latest_version(at, log.len())) {
                    Some(id) => format!("its place was taken by `{id}`"),
                    None => "use the correction".to_owned(),
                },
            ),
            None => Error::invalid("id", format!("that record was {reason}")).help("state it anew with `remember`"),
        })
    }

    /// The claim that an echo stands for, if the actor may act on that too.
    fn root_of(&mut self, at: Ref, action: &str) -> Result<Ref> {
        let (record, judge) = (self.record(at)?, Judge::nearby_only(self.lens()));
        let claim_set = judge.beside(record).claim_set_of(&[record.scope()], record);
        let (root, scope) = (claim_set.holder(record).map_or(at, |claim| claim.at()), record.scope().to_owned());
        drop((claim_set, judge));
        self.permit(
            Permit::AuthorityOrWriter,
            &format!("{action} the claim that this record repeats"),
            &scope,
            Some(root),
        )?;
        Ok(root)
    }

    pub fn confirm(&mut self, request: &Confirm) -> Result<Changed> {
        let named = self.target_at(Confirm::PERMIT, "confirm", &request.id, request.if_position)?;
        self.require_kept(named)?;
        let (at, time) = (self.root_of(named, "confirm")?, request.at.map_or(self.now, |time| time.start));
        check_past("at", time, self.now)?;
        let record = self.record(at)?;
        if request.at.is_some_and(|at| record.terms().valid_from.is_some_and(|from| at.end() < from.start)) {
            return Err(Error::invalid("at", "that is before the record's `valid_from`")
                .help("to move its start, `correct` it"));
        }
        let claim_set = Judge::nearby_only(self.lens()).beside(record).claim_set_of(&[record.scope()], record);
        if let Some(claim) =
            claim_set.get(at).filter(|claim| claim.stop.cause == Cause::Ended && claim.stop.until <= time)
        {
            return Err(Error::invalid("id", format!("that record ended on {}", Timestamp(claim.stop.until).day()))
                .help("if it holds again, state it anew with `remember`; if it never ended, `correct` it"));
        }
        drop(claim_set);
        self.event(at, Event::Confirm { at: request.at.map(|time| time.start) });
        let found = Judge::nearby_only(self.lens().readable_only()).assess_alone(self.record(at)?);
        let caveat = match found.status {
            _ if found.reasons.contains(&Reason::AwaitingReview) => " It still awaits approval.",
            _ if found.reasons.contains(&Reason::SupportChanged) => {
                " What it rests on has changed, so it still needs approving again."
            }
            Status::Conflicted => " It conflicts with another claim: settle that with `resolve`.",
            Status::Superseded => {
                " It has been superseded since: to make it stand again, state it anew with `remember`."
            }
            _ => "",
        };
        Ok(self.changed(Some(named), &[], format!("Confirmed as of {}.{caveat}", Timestamp(time).minute())))
    }

    pub fn end(&mut self, request: &End) -> Result<Changed> {
        let named = self.target_at(End::PERMIT, "end", &request.id, request.if_position)?;
        self.require_kept(named)?;
        let at = self.root_of(named, "end")?;
        let record = self.record(at)?;
        if request.at.zip(record.terms().valid_from).is_some_and(|(end, from)| end.end() < from.start) {
            return Err(Error::invalid("at", "that is before the record's `valid_from`")
                .help("if it was never true, `retract` it"));
        }
        let policy = PolicyInForce::now(self.space, record.scope());
        let authority = self.is_authority(record.scope()) || is_own_authority(&self.lens(), &policy, record);
        let entry = self.event(at, Event::End { at: request.at, authority });
        self.explain(entry, request.reason.as_deref())?;
        let record = self.record(at)?;
        let claim_set = Judge::nearby_only(self.lens()).beside(record).claim_set_of(&[record.scope()], record);
        let reached = claim_set
            .claims
            .iter()
            .filter(|claim| claim.at() != at && claim.stop.cause == Cause::Ended && claim.stop.by == at);
        let when = request.at.map_or_else(|| Timestamp(self.now).minute(), |time| time.brief());
        let message = format!("Ended as of {when}. It stays the answer for its own period.");
        Ok(self.changed(Some(named), &reached.map(|claim| claim.at()).collect::<Vec<_>>(), message))
    }

    pub fn retract(&mut self, request: &Retract) -> Result<Changed> {
        let at = self.target_at(Retract::PERMIT, "retract", &request.id, request.if_position)?;
        let record = self.record(at)?;
        if record.events(self.space.position()).any(|logged| *logged.event == Event::Retract) {
            return Ok(self.changed(Some(at), &[], "Nothing was written: it is retracted already."));
        }
        if self.lens().acceptance(record).excluded == Some(Reason::Retracted) {
            self.require_kept(at)?;
        }
        let dependents: Vec<Ref> = record.dependents().map(|other| other.at).collect();
        let entry = self.event(at, Event::Retract);
        self.explain(entry, request.reason.as_deref())?;
        let message = "Retracted. What it had superseded stands again, and what rests on it is up for review.";
        Ok(self.changed(Some(at), &dependents, message))
    }

    pub fn resolve(&mut self, request: &Resolve) -> Result<Changed> {
        let named = self.target_at(Resolve::PERMIT, "resolve a conflict for", &request.id, request.if_position)?;
        self.require_kept(named)?;
        let at = self.root_of(named, "resolve a conflict for")?;
        let losers = self.losers(at)?;
        if losers.is_empty() {
            return Err(Error::invalid("id", "that record conflicts with nothing")
                .help("a challenge or a proposal is ruled on with `approve` or `reject`"));
        }
        let (others, source_state) = match request.others.unwrap_or(Others::Outdated) {
            Others::Outdated => (losers.clone(), "superseded"),
            Others::Wrong => (Vec::new(), "retracted"),
        };
        let retracted = if others.is_empty() { losers.as_slice() } else { &[] };
        retracted.iter().for_each(|&loser| _ = self.event(loser, Event::Retract));
        let entry = self.event(at, Event::Replace { others });
        self.explain(entry, request.reason.as_deref())?;
        Ok(self.changed(
            Some(named),
            &losers,
            format!("Resolved. This record stands, and its rivals are {source_state}."),
        ))
    }

    /// The rivals of a record's value on its own key, or else those under other conditions in its scope.
    fn losers(&self, at: Ref) -> Result<Vec<Ref>> {
        let record = self.record(at)?;
        let claim_set = Judge::new(self.lens()).beside(record).claim_set_of(&[record.scope()], record);
        let Some(claim) = claim_set.get(at) else { return Ok(Vec::new()) };
        let mut found = rivals(&claim_set, claim);
        found.retain(|rival| rival.layer.scope == claim.layer.scope);
        if found.iter().any(|rival| rival.layer.number == claim.layer.number) {
            found.retain(|rival| rival.layer.number == claim.layer.number);
        }
        Ok(found.iter().map(|rival| rival.at()).collect())
    }
}
