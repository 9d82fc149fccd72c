//! What a task works with: who is calling, the space, and the effects as `async` methods.

use std::sync::Arc;

use serde_json::Value;
use stillso_rules::ops::{Call, Citations};
use stillso_space::log::seal::{Hash, Row};
use stillso_space::space::Space;
use stillso_types::api::Position;
use stillso_types::error::{Error, Result};
use stillso_types::handle::Handle;
use stillso_types::time::Millis;

use super::state::Shared;
use super::task::{Port, Work};
use super::{Effect, Fault, Lock, Pair, Reply, Shape};

/// With the pauses below, a store that keeps failing is given about eleven seconds.
const RETRIES: u32 = 14;
const FIRST_PAUSE_MS: u32 = 10;
const LONGEST_PAUSE_MS: u32 = 2000;

/// One caller's view of an engine, for the length of a task.
#[derive(Clone)]
pub struct Session {
    pub handle: Handle,
    pub now: Millis,
    /// Whether the host has a model for this call.
    pub has_model: bool,
    /// Whether a passing fault of the store is waited out. Optional work does not wait.
    pub(crate) patient: bool,
    pub(crate) engine: Arc<Shared>,
    port: Port,
    seed: Hash,
}

impl Session {
    pub(crate) fn new(engine: Arc<Shared>, port: Port, now: Millis, seed: Hash) -> Self {
        Self { handle: Handle::default(), now, has_model: false, patient: true, engine, port, seed }
    }

    /// The options of `open`, with those of its preset.
    pub fn options(&self) -> Option<&stillso_types::api::Options> {
        self.engine.settings.options.as_ref()
    }

    /// The same task under another handle. It is the caller's job to see that this is allowed.
    pub fn acting_as(&self, handle: Handle) -> Self {
        Self { handle, ..self.clone() }
    }

    pub(crate) fn impatient(&self) -> Self {
        Self { patient: false, ..self.clone() }
    }

    pub(crate) fn on(&self, engine: Arc<Shared>) -> Self {
        Self { engine, ..self.clone() }
    }

    /// Looks at the space as it now is in the store.
    pub async fn look<T>(&self, look: impl Fn(&Space) -> T) -> Result<T> {
        self.catch_up().await?;
        self.paging(|state| look(&state.space)).await
    }

    /// Asks the caller's model for JSON that fits `schema`, which is text so that its fields keep their order.
    pub async fn model(&self, prompt: String, schema: String) -> Result<Value> {
        if !self.has_model {
            return Err(Error::invalid("model", "this needs a model").help("pass `model`"));
        }
        let answer = match self.ask(Effect::Model { prompt, schema }).await {
            Reply::Text(text) => {
                serde_json::from_str(&crate::host::surrogates::mend(&text)).map_err(|_| Fault::misshapen(Shape::Text))
            }
            other => Err(other.into_fault(Shape::Text)),
        };
        answer.map_err(|fault| Error::from(fault).at("model"))
    }

    /// The next chunk of the caller's input, or `None` at its end.
    pub async fn pull(&self) -> Result<Option<Vec<u8>>> {
        match self.ask(Effect::Pull).await {
            Reply::Chunk(chunk) => Ok(chunk),
            other => Err(other.into_fault(Shape::Chunk).into()),
        }
    }

    /// Hands lines to the caller.
    pub async fn push(&self, lines: Vec<String>) -> Result<()> {
        self.tell(Effect::Push { lines }).await
    }

    pub(crate) fn ask(&self, effect: Effect) -> impl Future<Output = Reply> {
        self.port.ask(effect)
    }

    async fn tell(&self, effect: Effect) -> Result<()> {
        match self.ask(effect).await {
            Reply::Fault(fault) => Err(fault.into()),
            _ => Ok(()),
        }
    }

    /// The other spaces that the handle shares, each once.
    pub(crate) fn shared_engines(&self) -> Vec<Arc<Shared>> {
        let mut names = std::collections::BTreeSet::new();
        let mailbox = self.port.mailbox();
        mailbox.shared.iter().filter(|it| it.name != self.engine.name && names.insert(&it.name)).cloned().collect()
    }

    /// Random bytes that this task has not drawn before.
    pub(crate) fn draw(&self) -> Hash {
        let mut mailbox = self.port.mailbox();
        mailbox.draws += 1;
        Hash::of(&[&self.seed.0, &mailbox.draws.to_le_bytes()])
    }

    pub(crate) fn rules_call<'a>(&'a self, seed: Hash, citations: &'a Citations) -> Call<'a> {
        let settings = &self.engine.settings;
        let citations = Some(citations).filter(|_| !settings.sources.is_empty());
        Call {
            handle: &self.handle,
            space: &self.engine.name,
            now: self.now,
            seed: seed.0,
            defaults: settings.defaults.as_ref(),
            citations,
        }
    }

    /// Sleeps for between half of `ms` and all of it, so that rivals fall out of step.
    pub(crate) async fn pause(&self, ms: u32) -> Result<()> {
        let [chance, ..] = Hash::of(&[&self.seed.0, &ms.to_le_bytes()]).0;
        self.sleep(ms - ms * u32::from(chance) / 512).await
    }

    pub(crate) async fn sleep(&self, ms: u32) -> Result<()> {
        self.tell(Effect::Sleep { ms }).await
    }

    /// What tells this task from all others, without giving away its seed.
    pub(crate) fn task_id(&self) -> Hash {
        Hash::of(&[&self.seed.0])
    }

    /// Random bytes for the keys of a commit's pages. They are stored nowhere, and change no other draw.
    pub(crate) fn secret(&self, revision: u64) -> Hash {
        Hash::of(&[&self.seed.0, b"pages", &revision.to_le_bytes()])
    }

    /// Does `work` under a mutex, which this task may already hold.
    pub(crate) async fn locked<T>(&self, name: Lock, work: Work<'_, T>) -> Result<T> {
        if self.port.mailbox().held.contains(&name) {
            return work.await;
        }
        self.tell(Effect::Lock { name }).await?;
        self.port.mailbox().held.push(name);
        let result = work.await;
        self.port.mailbox().held.pop();
        self.ask(Effect::Unlock { name }).await;
        result
    }

    /// Waits before the next attempt, or returns the fault if there is to be none.
    pub(crate) async fn wait_out(&self, fault: Fault, attempt: u32) -> Result<()> {
        if fault.retry != Some(true) || !self.patient || attempt >= RETRIES {
            return Err(fault.into());
        }
        self.pause((FIRST_PAUSE_MS << attempt).min(LONGEST_PAUSE_MS)).await
    }

    /// Asks the store for something that is safe to ask for again.
    pub(crate) async fn ask_store(&self, effect: Effect) -> Result<Reply> {
        let mut attempt = 0;
        loop {
            match self.ask(effect.clone()).await {
                Reply::Fault(fault) => self.wait_out(fault, attempt).await?,
                reply => return Ok(reply),
            }
            attempt += 1;
        }
    }

    /// The head's bytes, and the `count` rows after a position.
    pub(crate) async fn rows(&self, after: Position, count: Position) -> Result<(Option<Vec<u8>>, Vec<Row>)> {
        let read = Effect::Read { space: self.engine.name.clone(), after, until: after.saturating_add(count) };
        match self.ask_store(read).await? {
            Reply::Page(head, rows) => Ok((head, rows)),
            other => Err(other.into_fault(Shape::Page).into()),
        }
    }

    pub(crate) async fn pairs(&self, effect: Effect) -> Result<Vec<Pair>> {
        match self.ask_store(effect).await? {
            Reply::Pairs(pairs) => Ok(pairs),
            other => Err(other.into_fault(Shape::Pairs).into()),
        }
    }
}

impl Reply {
    /// What is wrong with a reply that is not of the expected shape.
    pub(crate) fn into_fault(self, expected: Shape) -> Fault {
        match self {
            Self::Fault(fault) => fault,
            _ => Fault::misshapen(expected),
        }
    }
}
