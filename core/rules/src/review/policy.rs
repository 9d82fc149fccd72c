//! `set_policy`, `get_policy` and `end_session`.

use stillso_space::log::{Act, Content, PolicyChange, Ref, Settings};
use stillso_space::space::{Lookup, Space};
use stillso_types::api::{EndSession, GetPolicy, Kind, Policy, Position, Remember, SessionEnded, SetPolicy};
use stillso_types::error::{Code, Error, Result};
use stillso_types::handle::Handle;
use stillso_types::limits::{self, at_most};
use stillso_types::names::{self, DEFAULT_SCOPE, Role};
use stillso_types::sorting::Sorting;

use crate::authority::{allows, refusal};
use crate::lens::Lens;
use crate::policy::PolicyInForce;
use crate::writing::{Mode, Writer, check_word};

/// A list to choose from is of no use past this length.
const MOST_AREAS: usize = 1000;

/// The scopes in use that a handle can write in, each with its owners. With none in use, the handle's own.
pub(crate) fn areas(space: &Space, handle: &Handle) -> Vec<(String, Vec<String>)> {
    let mut scopes = crate::reading::scopes_in(&Lens::new(space, handle, 0), handle.scopes.as_deref());
    scopes.extend(handle.scopes.iter().flatten().map(String::as_str));
    if scopes.is_empty() {
        scopes.push(DEFAULT_SCOPE);
    }
    scopes.order();
    scopes.dedup();
    let with_owners = |scope: &str| (scope.to_owned(), PolicyInForce::now(space, scope).owner_names());
    scopes.into_iter().take(MOST_AREAS).map(with_owners).collect()
}

pub(crate) fn get_policy(lens: &Lens, request: &GetPolicy, position: Position) -> Result<Policy> {
    let whole = request.scope.is_none() && lens.handle.scopes.is_none();
    let scope = Some(lens.handle.scope(request.scope.as_deref())?).filter(|_| !whole);
    let policy = PolicyInForce::at(lens.space, scope, lens.known);
    let defaults = [Kind::Fact, Kind::Lesson].map(|kind| (kind, policy.freshness(kind)));
    Ok(Policy {
        scope: scope.map(Into::into),
        owners: policy.owner_names(),
        trusted: policy.trusted.iter().map(|&actor| actor.to_owned()).collect(),
        fresh_for: policy.fresh_for.into_iter().chain(defaults).collect(),
        keep_for: policy.keep_for,
        while_challenged: policy.while_challenged,
        challenge_after: policy.challenge_after,
        share: policy.share,
        accept_quoted: policy.accept_quoted,
        write_through: policy.write_through,
        own_word: policy.own_word,
        forget_requests: policy.forget_requests,
        fresh_by_words: policy.fresh_by_words,
        version: PolicyInForce::version(lens.space, lens.known),
        position,
    })
}

fn check_policy(request: &SetPolicy) -> Result<()> {
    for (field, actors) in [("owners", &request.owners), ("trusted", &request.trusted)] {
        at_most(field, actors.as_ref().map_or(0, Vec::len), limits::SMALL_ITEMS, "actors")?;
        for (index, actor) in actors.iter().flatten().enumerate() {
            let path = format!("{field}[{index}]");
            names::check_actor(&path, actor).and_then(|()| check_word(&path, actor))?;
            if field == "owners" && Role::of(actor) != Role::Person {
                return Err(Error::invalid(&path, "an owner is a person")
                    .help("write person:NAME; a feed or an agent goes in `trusted`"));
            }
        }
    }
    if request.challenge_after == Some(0) {
        return Err(Error::invalid("challenge_after", "it takes at least one observation to challenge a fact"));
    }
    request
        .scope
        .iter()
        .try_for_each(|scope| names::check_scope("scope", scope).and_then(|()| check_word("scope", scope)))
}

impl Writer<'_> {
    pub fn set_policy(&mut self, request: &SetPolicy) -> Result<Policy> {
        check_policy(request)?;
        let (permit, action) = (SetPolicy::PERMIT, "set the policy");
        let whole = PolicyInForce::at(self.space, None, self.space.position());
        match &request.scope {
            Some(scope) => self.permit(permit, action, scope, None)?,
            None if self.handle.scopes.is_some() => {
                return Err(Error::new(Code::Forbidden, "a bounded handle cannot set the policy of the whole space")
                    .at("scope")
                    .help("name one of this handle's scopes"));
            }
            None if matches!(self.mode, Mode::Rehearsal(_)) => self.permit(permit, action, DEFAULT_SCOPE, None)?,
            None if allows(&self.lens(), permit, &whole, None) => {}
            None => return Err(refusal(&self.handle.actor, action, permit, &whole)),
        }
        self.stage_policy(request);
        get_policy(&self.lens(), &GetPolicy { scope: request.scope.clone() }, self.position())
    }

    /// A change that repeats the scope's last one is not written, so an application may set its policy at every start.
    fn stage_policy(&mut self, request: &SetPolicy) {
        let SetPolicy { while_challenged, challenge_after, share, accept_quoted, write_through, .. } = *request;
        let (fresh_for, keep_for) = (request.fresh_for.clone(), request.keep_for.clone());
        let settings = Settings {
            fresh_for,
            keep_for,
            while_challenged,
            challenge_after,
            share,
            accept_quoted,
            write_through,
            own_word: request.own_word,
            forget_requests: request.forget_requests,
            fresh_by_words: request.fresh_by_words,
        };
        if settings == Settings::default() && request.owners.is_none() && request.trusted.is_none() {
            return;
        }
        let scope = request.scope.as_deref().map(|scope| self.name(scope));
        let [owners, trusted] = [&request.owners, &request.trusted]
            .map(|actors| Some(actors.as_ref()?.iter().map(|actor| self.name(actor)).collect()));
        let (act, content) = (
            Act::Policy(Box::new(PolicyChange { scope, owners, trusted })),
            Some(Content::Settings(Box::new(settings))),
        );
        let earlier = self.space.lookup(Lookup::PoliciesOf(request.scope.as_deref()));
        let last = earlier.last().and_then(|&at| self.space.entry(at)).filter(|_| self.position() > 0);
        if last.is_none_or(|last| (&last.act, &last.content) != (&act, &content)) {
            self.push(act, content);
        }
    }

    pub fn end_session(&mut self, request: &EndSession) -> Result<SessionEnded> {
        check_word("session", &request.session)?;
        let scope = self.handle.scope(request.scope.as_deref())?.to_owned();
        check_word("scope", &scope)?;
        self.permit(EndSession::PERMIT, "end a session", &scope, None)?;
        let (lens, listed) = (self.lens(), self.space.lookup(Lookup::Session(&request.session)));
        let kept = listed.iter().filter_map(|&at| self.space.record(at));
        let records: Box<[Ref]> = kept
            .filter(|record| self.handle.covers(record.scope()) && !record.is_expired(self.now))
            .map(|record| record.at)
            .collect();
        let expired = lens.ids(records.iter().copied());
        let name = self.name(&scope);
        // The close comes first, so that its updates count as written since.
        self.push(Act::Close { scope: name, records }, None);
        let updates = request.updates.as_deref().unwrap_or_default();
        let results = self.each("updates", updates, |writer, update| {
            writer.remember(&Remember { scope: update.scope.clone().or_else(|| Some(scope.clone())), ..update.clone() })
        })?;
        Ok(SessionEnded { expired, results, position: self.position() })
    }
}
