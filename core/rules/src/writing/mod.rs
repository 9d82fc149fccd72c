//! Writing: each operation checks its request, then stages entries on the space. The caller takes them back out.

mod amend;
mod correct;
mod effect;
mod fields;
mod likeness;
mod naming;
mod own_word;
mod prepare;
mod recalled;
mod remember;
mod sync;
mod sync_effects;
mod tasks;

use std::collections::BTreeSet;

pub(crate) use correct::restate;
pub(crate) use effect::rivals;
pub(crate) use fields::{check_conditions, check_named_values, check_phrase, check_word};
pub(crate) use likeness::{last_touch, rejected_alike, same_claim};
pub(crate) use prepare::Prepared;
use stillso_space::log::{Act, Content, Entry, Event, Ref};
use stillso_space::space::{Space, StoredRecord};
use stillso_types::api::{Changed, Permit, Position};
use stillso_types::error::Result;
use stillso_types::handle::Handle;
use stillso_types::time::Millis;
pub(crate) use sync::plan as plan_sync;

use crate::authority::{allows, refusal};
use crate::lens::Lens;
use crate::policy::PolicyInForce;
use crate::wording::latest;

pub(crate) enum Mode {
    Direct,
    /// A draft is being tried out. Every permit is assumed, and what the calls touch is noted.
    Rehearsal(Touched),
    /// A draft was approved, and its calls run on the approver's authority.
    Applying {
        proposer: String,
        scopes: Vec<String>,
    },
}

#[derive(Default)]
pub(crate) struct Touched {
    pub scopes: BTreeSet<String>,
    pub records: BTreeSet<Ref>,
    pub sensitive: bool,
}

pub(crate) struct Writer<'w> {
    pub space: &'w mut Space,
    pub handle: Handle,
    pub now: Millis,
    /// What the caller's clock says, which is before `now` if the log is ahead of it.
    pub clock: Millis,
    pub seed: [u8; 16],
    pub space_name: String,
    /// The length of the log before this request.
    pub base: Position,
    /// Its length once a new space's default policy is staged. That is stored only if something follows it.
    pub after_defaults: Position,
    pub mode: Mode,
    /// The request is too long for each record to get its `similar`.
    pub bulk: bool,
    /// The request's ids were derived from its content, so they may have the form that is kept for those.
    pub derived_ids: bool,
    /// A new record's quote is checked against these. Nothing else that is written depends on them.
    pub citations: Option<&'w crate::citations::Citations<'w>>,
}

impl Writer<'_> {
    pub fn lens(&self) -> Lens<'_> {
        let lens = Lens::new(self.space, &self.handle, self.now);
        if matches!(self.mode, Mode::Rehearsal(_)) { lens.readable_only() } else { lens }
    }

    /// The length of the log once what is staged so far is committed.
    pub fn position(&self) -> Position {
        if self.space.position() == self.after_defaults { self.base } else { self.space.position() }
    }

    /// The entry that introduces a name, staged if need be.
    pub fn name(&mut self, name: &str) -> Ref {
        let entry =
            Entry { time: self.now, actor: Ref::NONE, act: Act::Name, content: Some(Content::Text(name.into())) };
        self.space.find_name(name).unwrap_or_else(|| self.space.stage(entry))
    }

    pub fn push_as(&mut self, actor: &str, act: Act, content: Option<Content>) -> Ref {
        let actor = self.name(actor);
        self.space.stage(Entry { time: self.now, actor, act, content })
    }

    pub fn push(&mut self, act: Act, content: Option<Content>) -> Ref {
        self.push_as(&self.handle.actor.clone(), act, content)
    }

    pub fn event(&mut self, record: Ref, event: Event) -> Ref {
        self.push(Act::Event { record, event: Box::new(event) }, None)
    }

    /// Gives the reason for an entry, if there is one.
    pub fn explain(&mut self, about: Ref, reason: Option<&str>) -> Result<()> {
        if let Some(reason) = reason.filter(|reason| !reason.trim().is_empty()) {
            check_phrase("reason", reason)?;
            self.push(Act::Note { about }, Some(Content::Text(reason.into())));
        }
        Ok(())
    }

    /// Refuses an action in a scope unless the actor holds the permit there.
    pub fn permit(&mut self, permit: Permit, action: &str, scope: &str, record: Option<Ref>) -> Result<()> {
        self.handle.require(if record.is_some() { "id" } else { "scope" }, scope)?;
        if let Mode::Rehearsal(touched) = &mut self.mode {
            touched.scopes.insert(scope.to_owned());
            touched.records.extend(record);
            return Ok(());
        }
        let policy = PolicyInForce::now(self.space, scope);
        if allows(&self.lens(), permit, &policy, record.and_then(|at| self.space.record(at))) {
            return Ok(());
        }
        Err(refusal(&self.handle.actor, action, permit, &policy))
    }

    /// Finds the record that a call names, if the actor may do this to it.
    pub fn target(&mut self, permit: Permit, action: &str, id: &str) -> Result<Ref> {
        let record = self.lens().find("id", id)?;
        let (at, scope) = (record.at, record.scope().to_owned());
        self.permit(permit, &format!("{action} this record"), &scope, Some(at)).map(|()| at)
    }

    /// A record that this request has already found or staged.
    pub fn record(&self, at: Ref) -> Result<StoredRecord<'_>> {
        self.space.record(at).ok_or_else(crate::lens::erased)
    }

    pub fn is_authority(&self, scope: &str) -> bool {
        matches!(self.mode, Mode::Rehearsal(_))
            || PolicyInForce::now(self.space, scope).is_authority(&self.handle.actor)
    }

    pub fn changed(&self, record: Option<Ref>, related: &[Ref], message: impl Into<String>) -> Changed {
        let lens = self.lens();
        Changed {
            id: record.and_then(|at| lens.id(at)).map(str::to_owned),
            related: lens.ids(latest(related).iter().copied()),
            message: message.into(),
            position: self.position(),
            ..Changed::default()
        }
    }
}
