//! `erase` and `sweep`: content leaves storage, and nothing that it had displaced comes back.

use std::collections::BTreeSet;

use stillso_space::log::{Act, Content, Deletion, Event, Ref};
use stillso_space::space::{Lookup, StoredRecord, markers_of};
use stillso_types::api::{Erase, Erasure, Kind, Sweep};
use stillso_types::error::Result;
use stillso_types::names::{Role, fold, within};
use stillso_types::sorting::{Collecting, Sorting};
use stillso_types::time::NEVER;

use super::displacing::doubts;
use super::reach::Reach;
use super::repeats::repeating;
use super::selection::select;
use super::traces::Traces;
use crate::authority::{allows, refusal};
use crate::lens::Lens;
use crate::policy::PolicyInForce;
use crate::wording::count;
use crate::writing::{Mode, Writer};

impl Writer<'_> {
    pub fn erase(&mut self, request: &Erase) -> Result<Erasure> {
        let log = &self.space.log;
        let mut named = Vec::new();
        for at in select(&self.lens(), request)? {
            // A swept record's scope may have lost its name, and with it any policy of its own.
            let scope =
                log.header(at).and_then(|head| log.text(head.scope)).map_or_else(|| self.handle.scope(None), Ok)?;
            if self.is_approved_in(scope) {
                named.push((at, scope.to_owned(), log.actor(at) == self.handle.actor));
            }
        }
        self.refuse_agents(
            "erase",
            named.first().map(|(_, scope, _)| scope).or(request.scope.as_ref()).map(String::as_str),
        )?;
        // One record speaks for all of its scope that the actor wrote, and one for all the rest.
        let mut checked = BTreeSet::new();
        for (at, scope, own) in &named {
            // A swept record needs a permit only for what others drew from it.
            let is_own = *own && matches!(self.mode, Mode::Direct);
            let is_free = self.space.record(*at).is_none() && (is_own || self.space.log.based_on(*at).next().is_none());
            if !is_free && (request.ids.is_some() || checked.insert((scope, own))) {
                self.permit(Erase::PERMIT, "erase this record", scope, Some(*at))?;
            }
        }
        let selected: Vec<Ref> = named.iter().map(|&(at, ..)| at).collect();
        let reach = Reach::of(&self.lens(), &selected, request);
        let mut erasure = self.delete(&reach, Some(request), request.dry_run == Some(true));
        let mut scopes = request.scope.iter().flat_map(|scope| self.space.scopes_within(Some(scope)));
        if scopes.any(|scope| !self.space.lookup(Lookup::PoliciesOf(Some(scope))).is_empty()) {
            erasure.message += " A scope that has a policy keeps it, and so keeps its name.";
        }
        Ok(erasure)
    }

    pub fn sweep(&mut self, request: &Sweep) -> Result<Erasure> {
        self.refuse_agents("sweep", None)?;
        let lens = self.lens();
        // Expiries are filed by the times that were written. Another writer's clock alone never ends a lifetime.
        let filed = self.space.expired_by(if self.space.log.has_wrong_times() { NEVER } else { self.now });
        let due = filed
            .filter_map(|(_, at)| self.space.record(at))
            .filter(|record| record.is_expired(self.clock) || record.closed_at().is_some());
        let (allowed, denied): (Vec<StoredRecord>, Vec<StoredRecord>) =
            due.filter(|&record| self.handle.covers(record.scope()) && lens.reads(record)).partition(|&record| {
                allows(&lens, Sweep::PERMIT, &PolicyInForce::now(self.space, record.scope()), Some(record))
            });
        let reach = Reach { gone: allowed.iter().map(|record| record.at).collect(), ..Reach::default() };
        if let Some(scope) = denied.first().filter(|_| allowed.is_empty()).map(|record| record.scope().to_owned()) {
            self.permit(Sweep::PERMIT, "sweep", &scope, None)?;
        }
        Ok(self.delete(&reach, None, request.dry_run == Some(true)))
    }

    /// An agent is refused before anything is counted, so that it learns nothing from the attempt.
    fn refuse_agents(&self, action: &str, scope: Option<&str>) -> Result<()> {
        if self.handle.role() != Role::Agent || matches!(self.mode, Mode::Rehearsal(_)) {
            return Ok(());
        }
        let policy = PolicyInForce::now(self.space, scope.map_or_else(|| self.handle.scope(None), Ok)?);
        Err(refusal(&self.handle.actor, action, Erase::PERMIT, &policy))
    }

    /// A draft reaches only the scopes that its approver was shown.
    fn is_approved_in(&self, scope: &str) -> bool {
        match &self.mode {
            Mode::Applying { scopes, .. } => scopes.iter().any(|approved| within(scope, approved)),
            _ => true,
        }
    }

    /// Erases what a request reaches. With no request, it is a sweep.
    fn delete(&mut self, reach: &Reach, request: Option<&Erase>, dry_run: bool) -> Erasure {
        let lens = self.lens();
        let gone = self.in_order(reach);
        let erased = lens.ids(gone.iter().filter(|record| !record.is_past_state(lens.known)).map(|record| record.at));
        let is_person = self.handle.role() == Role::Person;
        let unseen = gone.iter().filter(|&&record| is_person && !lens.reads(record)).count() as u32;
        let mut review: BTreeSet<Ref> =
            request.into_iter().flat_map(|request| to_review(&lens, reach, request)).collect_set();
        if dry_run && request.is_some() && matches!(self.mode, Mode::Direct) {
            review.extend(repeating(&lens, &reach.gone));
        }
        let review = lens.ids(review);
        if !dry_run {
            self.stage_deletion(reach, request);
        }
        let verb = if dry_run { "Nothing was written: this was a dry run. It would erase" } else { "Erased" };
        let mut message = format!("{verb} {}.", count(erased.len(), "record"));
        if !review.is_empty() {
            let records = count(review.len(), "record");
            message += &format!(" Look at the {records} in `review`, which may hold the same content.");
        }
        Erasure { erased, unseen, review, dry_run, complete: true, message, position: self.position() }
    }

    fn in_order(&self, reach: &Reach) -> Vec<StoredRecord<'_>> {
        let mut gone: Vec<StoredRecord> = reach.gone.iter().filter_map(|&at| self.space.record(at)).collect();
        gone.order_by_key(|record| record.at);
        gone
    }

    fn stage_deletion(&mut self, reach: &Reach, request: Option<&Erase>) {
        for (survivor, doubt) in doubts(&self.lens(), &self.in_order(reach), &reach.gone, request.is_none()) {
            self.event(survivor, Event::Doubt(doubt));
        }
        let (lens, gone) = (self.lens(), self.in_order(reach));
        let may_erase_in = |scope: &str| {
            self.handle.covers(scope)
                && self.is_approved_in(scope)
                && allows(&lens, Erase::PERMIT, &PolicyInForce::now(self.space, scope), None)
        };
        let mut traces = Traces::new(self.space, reach, request);
        let mut entries = traces.find(&self.handle.actor, &may_erase_in);
        entries.extend(&reach.gone);
        if entries.is_empty() {
            return;
        }
        let salt = self.space.marker_salt().map_or_else(|| hex::encode(self.seed), str::to_owned);
        let (mut markers, mut subjects) = (BTreeSet::new(), Vec::new());
        for record in gone {
            match (request, record.key()) {
                (Some(request), _) if request.marker != Some(false) && record.kind() != Kind::Draft => {
                    markers.extend(markers_of(&salt, record.scope(), record.body));
                }
                (None, Some(key)) if traces.has_heirs(record.at) => subjects.push((record.at, fold(&key.subject))),
                _ => {}
            }
        }
        let deletion = Deletion {
            entries: entries.into_iter().collect(),
            expired: request.is_none(),
            salt: if markers.is_empty() { String::new() } else { salt },
            markers: markers.into_iter().collect(),
        };
        self.push(Act::Erase(Box::new(deletion)), None);
        for (about, subject) in subjects {
            self.push(Act::Note { about }, Some(Content::Text(subject.into())));
        }
    }
}

/// The surviving records that may hold erased content: its sources, what cites it, and what says the same.
fn to_review(lens: &Lens, reach: &Reach, request: &Erase) -> Vec<Ref> {
    let log = lens.log();
    let mut near = reach.twins.clone();
    for record in reach.gone.iter().filter_map(|&at| log.record(at)).filter(|record| record.kind() != Kind::Draft) {
        near.extend(record.sources().chain(record.dependents().map(|other| other.at)));
    }
    for &swept in reach.passed.iter().filter(|&&at| log.is_swept(at)) {
        let cites = |&&other: &&Ref| log.links(other).supported_by.contains(&swept);
        near.extend(log.referrers(swept).iter().filter(cites).copied().chain(log.correction(swept, log.len())));
    }
    // Some stores have swept records that kept no names, so nothing says whether they were this actor's or source's.
    if request.actor.is_some() || request.source.is_some() {
        let lacks_a_name = |at: Ref| {
            let (actor, source) = (log.entry(at).map(|entry| entry.actor), log.header(at).map(|head| head.source));
            actor.into_iter().chain(source).any(|name| name != Ref::NONE && log.text(name).is_none())
        };
        let nameless = lens.space.lookup(Lookup::Erased).iter().filter(|&&at| log.is_swept(at) && lacks_a_name(at));
        near.extend(nameless.filter(|&&at| lens.id(at).is_some()).flat_map(|&at| log.based_on(at)));
    }
    near.into_iter().filter(|at| !reach.gone.contains(at) && lens.shown(*at).is_some()).collect()
}
