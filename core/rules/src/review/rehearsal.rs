//! Rehearsals: an approval is made in full, its difference is read, and it is taken back.

use rustc_hash::FxHashMap;
use stillso_space::log::Ref;
use stillso_space::space::Key;
use stillso_types::api::{Approve, Diff, InboxItem, ItemType, Kind, Position};
use stillso_types::error::{Error, Result};
use stillso_types::names::Role;

use super::diff::joined;
use crate::policy::PolicyInForce;
use crate::wording::capitalised;
use crate::writing::Writer;

/// Who approves in a rehearsal, where any person could.
const ANY_PERSON: &str = "person:reviewer";
/// Of the values that are proposed for one key, this many of the latest are rehearsed. Each takes the whole key's time.
const REHEARSED_VALUES: usize = 5;
/// A key has an item for each `when`, and each item's rehearsal goes through all of the key's claims. Once a page's have
/// gone through this many, the key's further items only describe their proposals. A key with 100 claims never gets there.
const REHEARSED_CLAIMS: usize = 10_000;

impl Writer<'_> {
    /// What approving a record would do now, and the version of what that depends on. The handle reads no more for it
    /// than it otherwise may.
    pub(super) fn rehearse_approval(&mut self, at: Ref) -> Result<(Diff, Position)> {
        let request = Approve { id: self.record(at)?.id().to_owned(), dry_run: Some(true), ..Approve::default() };
        let (approver, start) = (self.approver_of(at)?, self.space.position());
        let actor = std::mem::replace(&mut self.handle.actor, approver);
        let bulk = std::mem::replace(&mut self.bulk, true);
        let approved = self.approve_and_compare(&request);
        (self.handle.actor, self.bulk) = (actor, bulk);
        self.space.truncate(start);
        approved.map(|(changed, version)| (changed.diff.unwrap_or_else(|| joined(Vec::new())), version))
    }

    /// The handle's own actor if they may approve a record, and otherwise someone who may.
    fn approver_of(&self, at: Ref) -> Result<String> {
        let record = self.record(at)?;
        let scopes = record.details().scopes.iter().flatten().map(String::as_str).chain([record.scope()]);
        let policies: Vec<PolicyInForce> = scopes.map(|scope| PolicyInForce::now(self.space, scope)).collect();
        let owners = policies.iter().flat_map(|policy| policy.owners.iter().copied());
        let may_approve = |actor: &&str| {
            Role::of(actor) == Role::Person
                && policies.iter().all(|policy| policy.owners.is_empty() || policy.owners.contains(actor))
        };
        let found = [self.handle.actor.as_str()].into_iter().chain(owners).chain([ANY_PERSON]).find(may_approve);
        found.map(str::to_owned).ok_or_else(|| Error::invalid("", "no one person owns every scope that it changes"))
    }

    /// Gives the proposals on a page of the inbox the diffs that approving them would have now.
    pub fn rehearse_items(&mut self, items: &mut [InboxItem]) {
        let mut claims_rehearsed: FxHashMap<(String, Key), usize> = FxHashMap::default();
        for item in items.iter_mut().filter(|item| item.r#type == ItemType::Proposal) {
            if let (Some(subject), Some(attribute)) = (&item.subject, &item.attribute) {
                let key = Key::new(item.kind.is_directive(), subject, attribute);
                let lists = self.space.claims_on(&item.scope, &key);
                let claims = lists.map_or(0, |lists| lists.vouched.len() + lists.unvouched.len());
                let rehearsed = claims_rehearsed.entry((item.scope.clone(), key)).or_default();
                if *rehearsed >= REHEARSED_CLAIMS {
                    continue;
                }
                *rehearsed += claims;
            }
            self.rehearse_item(item);
        }
    }

    fn rehearse_item(&mut self, item: &mut InboxItem) {
        if item.kind == Kind::Draft {
            let Some(at) = item.ids.last().and_then(|id| self.space.find(id)) else { return };
            match self.rehearse_approval(at) {
                Ok((diff, version)) => (item.diff, item.version) = (diff, version.max(item.version)),
                Err(error) => item.diff = impossible(&error),
            }
            return;
        }
        let mut lines = std::mem::take(&mut item.diff.changes);
        for line in lines.iter_mut().rev().take(REHEARSED_VALUES) {
            let Some(at) = line.id.as_deref().and_then(|id| self.space.find(id)) else { continue };
            let Some(mut real) = self.rehearse_approval(at).ok().and_then(|(diff, _)| diff.changes.into_iter().next())
            else {
                continue;
            };
            if real.timeline_after.is_empty() {
                continue;
            }
            let candidate = item.candidates.iter().find(|candidate| candidate.ids.last() == line.id.as_ref());
            let times = candidate.map_or(item.ids.len(), |candidate| candidate.ids.len());
            if real.timeline_before == real.timeline_after {
                real.sentence = format!("{} Approval alone has no effect. {}", line.sentence, real.sentence);
            } else if times > 1 {
                real.sentence += &format!(" It was seen {times} times.");
            }
            *line = real;
        }
        item.diff = joined(lines);
    }
}

/// The diff of a draft that cannot be approved.
pub(super) fn impossible(error: &Error) -> Diff {
    let sentence = format!("{}.", capitalised(&error.message));
    Diff { changes: Vec::new(), sentence, problem: Some(error.message.clone()) }
}
