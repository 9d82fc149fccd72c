//! "Forget that": takes a matter out of every bundle, keeps what stood beside it, and brings back nothing older.

mod finding;

use finding::{Cut, Plan};
use stillso_space::log::{Body, Event, Links, Ref};
use stillso_space::space::StoredRecord;
use stillso_types::api::{Availability, Erase, ForgetRequests, Kind, Standing};
use stillso_types::error::Result;
use stillso_types::time::Time;

use crate::authority::user_of;
use crate::derived_ids::digest;
use crate::policy::PolicyInForce;
use crate::writing::{Prepared, Writer};

/// A user's turn that may ask to forget. With no records and no words, the turn's own wording says what.
#[derive(Default)]
pub struct Forget<'a> {
    pub turn: &'a str,
    /// The sentence that asks, the ids of the records meant, and the words that give the matter away, by a model.
    pub quote: &'a str,
    pub records: &'a [String],
    pub words: &'a [String],
}

/// The id under which the rest of a turn is kept, once a matter was cut out of it.
pub fn id_of_rest(turn: &str) -> String {
    let mark = if turn.starts_with("a.") { "a." } else { "c." };
    format!("{mark}{}", digest(&[turn, "rest"]))
}

impl Writer<'_> {
    /// Does what the policy says, and returns the ids of what went.
    pub fn forget(&mut self, request: &Forget) -> Result<Vec<String>> {
        let lens = self.lens();
        let Some(turn) = self.space.find(request.turn).and_then(|at| lens.shown(at)) else { return Ok(Vec::new()) };
        let how = PolicyInForce::now(self.space, turn.scope()).forget_requests;
        let is_open = how != ForgetRequests::Ignore && lens.availability(turn) != Availability::Suppressed;
        let Some(name) = user_of(&lens, turn).filter(|_| is_open) else { return Ok(Vec::new()) };
        let Some(plan) = Plan::find(&lens, turn, name, request) else { return Ok(Vec::new()) };
        let (person, ids) = (format!("person:{name}"), lens.ids(plan.gone.iter().copied()));

        for &(at, time) in &plan.outdated {
            let event = Event::End { at: Some(Time::exact(time)), authority: true };
            self.event_as(&person, at, event);
        }
        for cut in &plan.cuts {
            self.keep_rest(cut, &person)?;
        }
        if how == ForgetRequests::Erase && !ids.is_empty() {
            // The host has allowed this by its policy, so the erasure has the host's reach.
            let caller = std::mem::take(&mut self.handle);
            let erased = self.erase(&Erase { ids: Some(ids.clone()), marker: Some(false), ..Erase::default() });
            self.handle = caller;
            erased?;
        } else {
            for &at in &plan.gone {
                self.event_as(&person, at, Event::Availability(Availability::Suppressed));
            }
        }
        Ok(ids)
    }

    fn event_as(&mut self, person: &str, record: Ref, event: Event) {
        self.push_as(person, stillso_space::log::Act::Event { record, event: Box::new(event) }, None);
    }

    /// Writes what is left of a turn, and the facts on other matters that were drawn from it. The originals can then be
    /// erased, which takes all that is based on them.
    fn keep_rest(&mut self, cut: &Cut, person: &str) -> Result<()> {
        let turn = self.record(cut.turn)?;
        let id = id_of_rest(turn.id());
        let mut rest = None;
        if !cut.rest.is_empty() && self.space.find(&id).is_none() {
            let mut copy = copy_of(turn);
            (copy.id, copy.body.text) = (Some(id), Some(cut.rest.as_str().into()));
            rest = self.store(copy, Some(turn.head.standing)).ok();
        }
        for &at in &cut.facts {
            let fact = self.record(at)?;
            let was_approved = self.lens().best_acceptance(fact).is_vouched();
            let mut copy = copy_of(fact);
            let details = copy.body.details.get_or_insert_default();
            details.quote.take_if(|quote| rest.is_none() || !cut.rest.contains(quote.as_str()));
            copy.links.based_on.extend(rest);
            copy.links.replaces.clone_from(&fact.links().replaces);
            let standing = if fact.kind() == Kind::Fact { Standing::Reported } else { Standing::Proposed };
            let copy = self.store(copy, Some(standing))?;
            if was_approved {
                self.grant(copy, person, None, None)?;
            }
        }
        Ok(())
    }
}

/// A record with its writer and its time, and no links.
fn copy_of(record: StoredRecord) -> Prepared {
    Prepared {
        id: None,
        writer: record.writer().to_owned(),
        scope: record.scope().to_owned(),
        source: record.source().map(str::to_owned),
        sensitive: record.is_sensitive(),
        links: Links::default(),
        body: Body { stated_at: Some(record.stated_at()), ..record.body.clone() },
    }
}
