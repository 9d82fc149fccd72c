//! One space's state in memory, shared by every call on it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::api::Settings;
use super::head::Head;
use super::task::{Port, Work};
use super::vectors::Loaded;
use super::{Session, Task, dispatch};
use crate::api::{self, Receipt, Write};
use crate::error::{Code, Error, Result};
use crate::handle::Handle;
use crate::log::seal::{self, Hash, Tip};
use crate::log::{Content, Details, Entry, Ref, Terms};
use crate::names;
use crate::ops::{self, Call};
use crate::space::Space;
use crate::time::{self, Millis};

/// What an entry costs in memory beside its text, with its share of the lookups.
const ENTRY_BYTES: usize = 400;
/// Likewise, what a key adds.
const KEY_BYTES: usize = 400;
/// What each distinct term adds to the index. In a small space, that is most of the total.
const TERM_BYTES: usize = 112;

/// A space, loaded on first use. Clones share it.
#[derive(Clone)]
pub struct Engine(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub name: Arc<str>,
    pub settings: Settings,
    pub expect: Option<Tip>,
    /// A space that was dropped through this engine may still have bytes in the files.
    pub owes_scrub: AtomicBool,
    /// The state's size when it was last looked at.
    footprint: AtomicUsize,
    state: RwLock<State>,
}

/// A head, and the space as of that head.
#[derive(Default)]
pub(super) struct State {
    pub loaded: bool,
    pub head: Arc<Head>,
    pub space: Space,
    /// The last look at the store found another writer's commit.
    pub contended: bool,
    /// The entries that came from a snapshot, or went into one.
    pub saved: Ref,
    pub vectors: Loaded,
    /// The receipts that were fetched, and the number of the last.
    pub receipts: (Vec<Receipt>, u64),
    pub bytes: usize,
}

/// Roughly what an entry takes in memory.
pub(super) fn weight(entry: &Entry) -> usize {
    let Some(Content::Record(body)) = &entry.content else { return ENTRY_BYTES };
    let text = body.text.as_ref().map_or(0, |text| text.len());
    let terms = body.terms.as_ref().map_or(0, |_| size_of::<Terms>() + KEY_BYTES);
    let details = body.details.as_ref().map_or(0, |details| size_of::<Details>() + 2 * seal::to_json(details).len());
    ENTRY_BYTES + 2 * text + terms + details
}

impl Shared {
    /// The state, loaded or not. What a panic left half changed is forgotten, and will be read from the log again.
    pub fn peek(&self) -> RwLockReadGuard<'_, State> {
        if self.state.is_poisoned() {
            drop(self.state_mut());
        }
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn state_mut(&self) -> RwLockWriteGuard<'_, State> {
        self.state.write().unwrap_or_else(|poisoned| {
            let mut state = poisoned.into_inner();
            *state = State::default();
            self.state.clear_poison();
            state
        })
    }

    /// The state, for answering from.
    pub fn state(&self) -> Result<RwLockReadGuard<'_, State>> {
        Some(self.peek()).filter(|state| state.loaded).ok_or_else(unloaded)
    }

    pub fn head(&self) -> Arc<Head> {
        self.peek().head.clone()
    }
}

pub(super) fn unloaded() -> Error {
    Error::new(Code::Storage, "another call failed in a way that unloaded this space").help("repeat the call")
}

impl Engine {
    /// Does no IO. `settings` is the JSON of [`Settings`].
    pub fn new(space: &str, settings: &str) -> Result<Self> {
        check_space_name("space", space)?;
        let settings: Settings = api::parse(&dispatch::json(settings)?)?;
        if let Some(embedder) = &settings.embedder {
            names::check_name("embedder.name", &embedder.name)?;
        }
        if let Some(defaults) = &settings.defaults {
            let call = Call { handle: &Handle::default(), now: 0, seed: [0; 16], defaults: None };
            let trial = ops::write(&mut Space::default(), &call, &Write::SetPolicy(Box::new(defaults.clone())));
            trial.map_err(|error| error.at("defaults"))?;
        }
        let not_a_token = || Error::invalid("expect", "not a head token").help("pass the `head` that `report` gave");
        let expect =
            settings.expect.as_ref().map(|token| Tip::from_token(token).ok_or_else(not_a_token)).transpose()?;
        Ok(Self::with(space, settings, expect))
    }

    pub(super) fn with(space: &str, settings: Settings, expect: Option<Tip>) -> Self {
        let (owes_scrub, footprint, state) = Default::default();
        Self(Arc::new(Shared { name: space.into(), settings, expect, owes_scrub, footprint, state }))
    }

    /// Begins an operation. `handle` and `args` are JSON, and `model` says whether the host has one for this call.
    pub fn start(&self, handle: &str, op: String, args: String, now: Millis, seed: &[u8], model: bool) -> Task {
        let handle = dispatch::handle(handle);
        self.task(now, seed, |mut session| {
            Box::pin(async move {
                (session.handle, session.has_model) = (handle?, model);
                dispatch::run(&session, &op, args).await
            })
        })
    }

    /// Loads the space, and finishes what a crash interrupted. Damage to the log is left for the first call to report.
    pub fn open(&self, now: Millis, seed: &[u8]) -> Task {
        self.task(now, seed, |session| Box::pin(async move { session.open().await.map(|()| "null".to_owned()) }))
    }

    /// Leaves the store ready for the next open, as far as it allows. It never fails.
    pub fn close(&self, now: Millis, seed: &[u8]) -> Task {
        self.task(now.clamp(0, *time::WRITABLE.end()), seed, |session| {
            Box::pin(async move {
                session.tidy().await;
                Ok("null".to_owned())
            })
        })
    }

    /// Roughly how many bytes the space takes in memory. It does not wait for a write that another thread is deciding.
    pub fn footprint(&self) -> usize {
        if let Ok(state) = self.0.state.try_read() {
            self.0.footprint.store(state.bytes + TERM_BYTES * state.space.index().vocabulary(), Relaxed);
        }
        self.0.footprint.load(Relaxed)
    }

    pub(super) fn task(&self, now: Millis, seed: &[u8], work: impl FnOnce(Session) -> Work<'static, String>) -> Task {
        let port = Port::default();
        if !time::WRITABLE.contains(&now) {
            let error = Error::invalid("clock", "the clock gave no time between the years 1 and 9999");
            return Task::new(port, Box::pin(async { Err(error.help("return a valid date from `clock`")) }));
        }
        Task::new(port.clone(), work(Session::new(self.0.clone(), port, now, Hash::of(&[seed]))))
    }
}

pub(super) fn check_space_name(path: &str, name: &str) -> Result<()> {
    names::check_name(path, name)?;
    if name.contains(char::is_control) {
        return Err(Error::invalid(path, "a space's name has no control characters").help("remove them"));
    }
    Ok(())
}
