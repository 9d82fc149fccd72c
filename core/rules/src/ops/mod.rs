//! The operations: each takes a request and a space, asks the rules, and returns an answer.

mod shared;

use stillso_space::log::Entry;
use stillso_space::space::Space;
use stillso_types::api::{Answer, Batched, Export, Inbox, Read, RememberedMany, SetPolicy, Write};
use stillso_types::error::Result;
use stillso_types::handle::Handle;
use stillso_types::limits::{self, at_most};
use stillso_types::time::Millis;

pub use self::shared::reads_shared_spaces;
pub use crate::aids::{Aids, SharedSpace};
pub use crate::authority::RECONCILED;
pub use crate::citations::Citations;
pub use crate::keeping::Disclosure;
pub use crate::keeping::{Forget, id_of_rest};
use crate::lens::Lens;
pub use crate::quoting::{name, quote};
use crate::writing::{Mode, Writer};
use crate::{bundle, keeping, reading, review};

/// Who is calling and when: all that the core is told of the world.
#[derive(Debug, Clone, Copy)]
pub struct Call<'a> {
    pub handle: &'a Handle,
    /// The name of the space.
    pub space: &'a str,
    /// The host's clock. Before a read, pass it to [`Space::set_clock`] too.
    pub now: Millis,
    /// Random bytes, for the salt of markers.
    pub seed: [u8; 16],
    /// The policy that a new space starts with.
    pub defaults: Option<&'a SetPolicy>,
    /// What the host has read of the sources that records cite. `None` if it reads none.
    pub citations: Option<&'a Citations<'a>>,
}

/// Answers `inbox`. Each proposal is approved in a rehearsal, which needs the space to itself, and leaves it as it was.
pub fn inbox(space: &mut Space, call: &Call, request: &Inbox) -> Result<Answer> {
    let lens = Lens { citations: call.citations, ..Lens::new(space, call.handle, call.now) };
    let mut page = review::inbox(lens, request)?;
    let mut writer = begin(space, &Call { defaults: None, citations: None, ..*call })?;
    writer.rehearse_items(&mut page.items);
    Ok(page.into())
}

/// The first 1,000 scopes that a handle can write in and that hold a claim or a policy, each with its owners.
pub fn areas(space: &Space, handle: &Handle) -> Vec<(String, Vec<String>)> {
    review::areas(space, handle)
}

/// Answers a read. For `inbox`, use [`inbox`]: here its diffs are not rehearsed.
pub fn read(space: &Space, call: &Call, request: &Read, aids: &Aids) -> Result<Answer> {
    if let Some(answer) = shared::read(space, call, request, aids)? {
        return Ok(answer);
    }
    let lens = Lens { citations: call.citations, ..Lens::new(space, call.handle, call.now) };
    Ok(match request {
        Read::Check(request) => reading::check(lens, request)?.into(),
        Read::Recall(request) => bundle::recall(lens, request, aids)?.into(),
        Read::Why(request) => bundle::why(lens, request, aids)?.into(),
        Read::History(request) => reading::history(lens, request)?.into(),
        Read::Inspect(request) => reading::inspect(lens, request, aids.receipts)?.into(),
        Read::List(request) => reading::list(lens, request)?.into(),
        Read::Report(request) => reading::report(lens, request, aids.head)?.into(),
        Read::Inbox(request) => review::inbox(lens, request)?.into(),
        Read::ChangesSince(request) => review::changes(lens, request)?.into(),
        Read::GetPolicy(request) if space.position() == 0 => {
            let mut unborn = Space::default();
            begin(&mut unborn, call)?;
            review::get_policy(&Lens::new(&unborn, call.handle, call.now), request, 0)?.into()
        }
        Read::GetPolicy(request) => review::get_policy(&lens, request, space.position())?.into(),
    })
}

/// Writes out all that is held about one scope, subject, source or actor.
pub fn disclose(space: &Space, call: &Call, request: &Export) -> Result<Disclosure> {
    keeping::disclose(Lens::new(space, call.handle, call.now), request)
}

/// Decides a write, and returns its answer with the entries to commit. The space is left as it was.
pub fn write(space: &mut Space, call: &Call, request: &Write) -> Result<(Answer, Vec<Entry>)> {
    decide(space, call, request, false)
}

/// As [`write`], for a request whose ids were derived from its content and not chosen by the caller.
pub fn write_derived(space: &mut Space, call: &Call, request: &Write) -> Result<(Answer, Vec<Entry>)> {
    decide(space, call, request, true)
}

/// Decides a user's request to forget, as [`write`] does. It returns the ids of the records that go.
pub fn forget(space: &mut Space, call: &Call, request: &Forget) -> Result<(Vec<String>, Vec<Entry>)> {
    let base = space.position();
    let ids = begin(space, call).and_then(|mut writer| writer.forget(request));
    let entries = space.truncate(base);
    Ok((ids?, entries))
}

/// Whether the record with this id is the own of the user with this name, so that their word may change it.
pub fn is_users_own(space: &Space, call: &Call, name: &str, id: &str) -> bool {
    let lens = Lens::new(space, call.handle, call.now);
    lens.find("id", id).is_ok_and(|record| crate::authority::is_users_own(&lens, name, record))
}

/// The name of the user who speaks in the turn with this id, if the policy makes them the authority on themselves.
pub fn own_word_of(space: &Space, call: &Call, turn: &str) -> Option<String> {
    let lens = Lens::new(space, call.handle, call.now);
    let turn = lens.find("id", turn).ok().filter(|turn| turn.body.origin != stillso_types::api::Origin::Imported)?;
    let has_say = crate::policy::PolicyInForce::now(space, turn.scope()).own_word;
    crate::authority::user_of(&lens, turn).filter(|_| has_say).map(str::to_owned)
}

fn decide(space: &mut Space, call: &Call, request: &Write, derived_ids: bool) -> Result<(Answer, Vec<Entry>)> {
    let base = space.position();
    let decided = begin(space, call).and_then(|mut writer| {
        writer.derived_ids = derived_ids;
        Ok((writer.run(request)?, writer.position()))
    });
    let mut entries = space.truncate(base);
    let (answer, position) = decided?;
    entries.truncate((position - base) as usize);
    if !entries.is_empty() && !matches!(request, Write::Erase(_) | Write::Sweep(_)) {
        at_most("", position as usize, limits::SPACE_ENTRIES, "entries in one space")
            .map_err(|error| error.help("spread the records over several spaces"))?;
    }
    Ok((answer, entries))
}

/// Starts a write. A new space first gets its default policy, from the host.
fn begin<'w>(space: &'w mut Space, call: &Call<'w>) -> Result<Writer<'w>> {
    space.set_clock(call.now);
    let (base, now) = (space.position(), Lens::new(space, call.handle, call.now).now);
    let mut writer = Writer {
        space,
        handle: Handle::default(),
        now,
        clock: call.now,
        seed: call.seed,
        space_name: call.space.to_owned(),
        base,
        after_defaults: base,
        mode: Mode::Direct,
        bulk: false,
        derived_ids: false,
        citations: call.citations,
    };
    call.defaults.filter(|_| base == 0).into_iter().try_for_each(|defaults| writer.set_policy(defaults).map(drop))?;
    Ok(Writer { handle: call.handle.clone(), after_defaults: writer.space.position(), ..writer })
}

impl Writer<'_> {
    pub(crate) fn run(&mut self, write: &Write) -> Result<Answer> {
        Ok(match write {
            Write::Remember(request) => self.remember(request)?.into(),
            Write::RememberMany(request) => {
                let results = self.each("records", &request.records, Self::remember)?;
                RememberedMany { results, position: self.position() }.into()
            }
            Write::Batch(request) => {
                let results = self.each("calls", &request.calls, |writer, call| {
                    writer.run(&call.parse()?).map_err(|error| error.at("args"))
                })?;
                Batched { results, position: self.position() }.into()
            }
            Write::Confirm(request) => self.confirm(request)?.into(),
            Write::End(request) => self.end(request)?.into(),
            Write::Correct(request) => self.correct(request)?.into(),
            Write::Retract(request) => self.retract(request)?.into(),
            Write::Resolve(request) => self.resolve(request)?.into(),
            Write::Alias(request) => self.alias(request)?.into(),
            Write::SyncTable(request) => self.sync(request)?.into(),
            Write::SetTask(request) => self.set_task(request)?.into(),
            Write::SetPolicy(request) => self.set_policy(request)?.into(),
            Write::Propose(request) => self.propose(request)?.into(),
            Write::Approve(request) => self.approve(request)?.into(),
            Write::Reject(request) => self.reject(request)?.into(),
            Write::Revoke(request) => self.revoke(request)?.into(),
            Write::EndSession(request) => self.end_session(request)?.into(),
            Write::SourceChanged(request) => self.source_changed(request)?.into(),
            Write::SetAvailability(request) => self.set_availability(request)?.into(),
            Write::AddException(request) => self.add_exception(request)?.into(),
            Write::Erase(request) => self.erase(request)?.into(),
            Write::Sweep(request) => self.sweep(request)?.into(),
            Write::Decide(request) => self.decide(request)?.into(),
            Write::RecordOutcome(request) => self.record_outcome(request)?.into(),
            Write::Reflect(request) => self.reflect(request)?.into(),
        })
    }
}
