//! A person's rulings: `approve`, `reject` and `revoke`.

use stillso_space::log::{Event, Ref};
use stillso_space::space::StoredRecord;
use stillso_types::api::{Approve, Changed, Json, Kind, Permit, Position, Reason, Reject, Revoke, Standing, WriteCall};
use stillso_types::error::{Error, Result};

use super::diff::about;
use super::difference::{Made, difference};
use super::grant::{fellow_proposals, may_match, same_proposals};
use crate::claims::replaced_by;
use crate::judge::Judge;
use crate::wording;
use crate::writing::{Writer, check_conditions, last_touch};

/// The last entry that bears on a record's inbox item.
pub(super) fn item_version<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> Position {
    let others = match record.kind() {
        Kind::Draft => record.links().based_on.iter().filter_map(|&at| judge.lens.shown(at)).collect(),
        _ if record.key().is_none() => fellow_proposals(judge, record),
        _ => Vec::new(),
    };
    others.into_iter().chain([record]).map(|other| last_touch(judge, other)).max().unwrap_or(record.at.position())
}

impl Writer<'_> {
    /// Finds a record that this person may rule on, as they last saw it.
    fn ruling_target(&mut self, permit: Permit, action: &str, id: &str, version: Option<Position>) -> Result<Ref> {
        let at = self.target(permit, action, id)?;
        for scope in self.record(at)?.details().scopes.clone().into_iter().flatten() {
            self.permit(permit, &format!("{action} a change to `{scope}`"), &scope, None)?;
        }
        let record = self.record(at)?;
        version
            .into_iter()
            .try_for_each(|seen| self.check_unchanged("version", seen, |judge| item_version(judge, record)))?;
        Ok(at)
    }

    pub fn approve(&mut self, request: &Approve) -> Result<Changed> {
        let start = self.space.position();
        let (changed, _) = self.approve_and_compare(request)?;
        if request.dry_run != Some(true) {
            return Ok(changed);
        }
        self.space.truncate(start);
        let message = "Nothing was written: this was a dry run.";
        Ok(Changed { diff: changed.diff, ..self.changed(self.space.find(&request.id), &[], message) })
    }

    /// A judge for diffs. What the handle cannot read plays no part, so that no rehearsal can probe it.
    pub(super) fn comparing(&self) -> Judge<'_> {
        Judge::new(if self.handle.sensitive { self.lens() } else { self.lens().readable_only() })
    }

    /// Stages an approval. Also returns the version of what a draft's diff depends on.
    pub(super) fn approve_and_compare(&mut self, request: &Approve) -> Result<(Changed, Position)> {
        let from = self.space.position();
        let mut at = self.ruling_target(Approve::PERMIT, "approve", &request.id, request.version)?;
        let (record, lens) = (self.record(at)?, self.lens());
        let acceptance = lens.best_acceptance(record);
        if acceptance.excluded != Some(Reason::Rejected) || record.kind() == Kind::Draft {
            self.require_kept(at)?;
        }
        match record.kind() {
            Kind::Draft => return self.approve_draft(at, request),
            Kind::Task => {
                return Err(Error::invalid("id", "a task needs no approval").help("change it with `set_task`"));
            }
            _ => {}
        }
        let is_replaced =
            |found: &crate::claims::Replacement| !found.temporary && found.times.takeover().0.time <= lens.now;
        if replaced_by(&lens, record, &acceptance).iter().any(is_replaced) {
            return Err(Error::invalid("id", "that record has been replaced")
                .help("to bring its value back, state it anew with `remember`"));
        }
        request.when.iter().try_for_each(|when| check_conditions("when", when))?;
        if request.expires_at.is_some_and(|end| end.start <= self.now) {
            return Err(Error::invalid("expires_at", "that time has passed").help("to refuse a proposal, `reject` it"));
        }
        // Approving again is a review, and keeps the limits of the approval that holds.
        let when = request
            .when
            .clone()
            .or(acceptance.grant.and_then(|grant| grant.when.cloned()))
            .filter(|when| !when.is_empty());
        let earlier_end = acceptance.grant.and_then(|grant| grant.terms.expires_at).filter(|&end| end > self.now);
        let expires_at = request.expires_at.map(|end| end.start).or(earlier_end);
        let is_first = !acceptance.is_vouched();
        let was_vouched = record.head.standing == Standing::Vouched;
        if let Some(changes) = request.changes.as_ref().filter(|changes| !changes.0.is_empty()) {
            let copy = self.changed_copy(at, changes, true)?;
            self.permit(Approve::PERMIT, "approve a record", &copy.scope, None)?;
            at = self.store(copy, Some(if was_vouched { Standing::Vouched } else { Standing::Proposed }))?;
        }
        let (entry, replaced) =
            self.grant_over(at, &self.handle.actor.clone(), when, expires_at, request.replace_declared == Some(true))?;
        self.explain(entry, request.reason.as_deref())?;
        let found = Judge::new(self.lens()).assess_alone(self.record(at)?);
        let caveat = match found.reasons.first() {
            Some(Reason::Overridden) => {
                " Another directive outranks it: to take that one's place, approve it with `replace_declared`."
            }
            Some(Reason::Conflicted) => " It conflicts with another directive: settle that with `resolve`.",
            _ if replaced.is_empty() => "",
            _ => " It replaces what stood before.",
        };
        let record = self.record(at)?;
        let described = vec![about("approve", record, format!("Approve {}.", wording::claim(record)))];
        let made = Made { op: "approve", from, to: self.space.position(), described };
        let revoke = WriteCall { op: "revoke".to_owned(), args: Json(serde_json::json!({"id": record.id()})) };
        let changed = Changed {
            diff: Some(difference(&self.comparing(), &[made])),
            undo: is_first.then(|| vec![revoke]),
            ..self.changed(Some(at), &replaced, format!("Approved.{caveat}"))
        };
        Ok((changed, from))
    }

    pub fn reject(&mut self, request: &Reject) -> Result<Changed> {
        let at = self.ruling_target(Reject::PERMIT, "reject", &request.id, request.version)?;
        let (record, judge) = (self.record(at)?, Judge::new(self.lens()));
        let acceptance = judge.lens.best_acceptance(record);
        if acceptance.excluded == Some(Reason::Rejected) {
            return Ok(self.changed(Some(at), &[], "Nothing was written: it is rejected already."));
        }
        self.require_kept(at)?;
        let reviewed = record.kind().is_claim() || matches!(record.kind(), Kind::Lesson | Kind::Draft);
        let under_review = judge.support(record).is_some_and(|support| support.needs_review());
        let is_history = matches!(record.kind(), Kind::Decision | Kind::Outcome);
        if is_history || !(under_review || (reviewed && !acceptance.is_vouched())) {
            let help = if acceptance.grant.is_some() {
                "to withdraw its approval, `revoke` it"
            } else {
                "if it is wrong, `retract` it"
            };
            return Err(Error::invalid("id", format!("that {} is not a proposal", record.kind())).help(help));
        }
        let alike = same_proposals(&judge, record).into_iter().filter(|&other| may_match(record, other));
        let alike: Vec<Ref> = alike.map(|other| other.at).collect();
        drop(judge);
        let entry = self.event(at, Event::Reject);
        self.explain(entry, request.reason.as_deref())?;
        alike.iter().for_each(|&other| _ = self.event(other, Event::Reject));
        Ok(self.changed(Some(at), &alike, "Rejected. What it was drawn from is untouched."))
    }

    pub fn revoke(&mut self, request: &Revoke) -> Result<Changed> {
        let at = self.ruling_target(Revoke::PERMIT, "revoke the approval of", &request.id, None)?;
        let record = self.record(at)?;
        if record.kind() == Kind::Draft {
            return Err(Error::invalid("id", "a draft's changes are made when it is approved")
                .help("undo them with another change"));
        }
        let Some(grant) = self.lens().best_acceptance(record).grant else {
            return Err(Error::invalid("id", "that record has no approval to withdraw")
                .help("`reject` a proposal; `end` or `retract` what was declared"));
        };
        let restored = grant.terms.replaces.clone();
        let entry = self.event(at, Event::Revoke);
        self.explain(entry, request.reason.as_deref())?;
        Ok(self.changed(Some(at), &restored, "Revoked. What stood before stands again."))
    }
}
