//! The way in for a binding: an engine is one space, and each call on it is a task.

use std::sync::Arc;

use stillso_rules::ops::{self, Call};
use stillso_space::log::seal::{Hash, Tip};
use stillso_space::space::Space;
use stillso_types::api::{self, Settings, Write};
use stillso_types::error::{Error, Result};
use stillso_types::handle::Handle;
use stillso_types::names;
use stillso_types::time::{self, Millis};

use crate::dispatch;
use crate::host::state::{Shared, check_space_name};
use crate::host::task::{Port, Work};
use crate::host::{Session, Task};

/// A space, loaded on first use. Clones share it.
#[derive(Clone)]
pub struct Engine(pub(crate) Arc<Shared>);

impl Engine {
    /// Does no IO. `settings` is the JSON of [`Settings`].
    pub fn new(space: &str, settings: &str) -> Result<Self> {
        check_space_name("space", space)?;
        let mut given = dispatch::json(settings)?;
        let mut settings: Settings = api::parse(&given)?;
        if let Some(preset) = settings.preset {
            preset.fill(&mut given);
            settings = api::parse(&given)?;
        }
        if let Some(embedder) = &settings.embedder {
            names::check_name("embedder.name", &embedder.name)?;
        }
        if let Some(text) = settings.options.as_ref().and_then(|options| options.instructions.as_ref()) {
            stillso_types::limits::at_most(
                "options.instructions",
                text.len(),
                stillso_types::limits::PHRASE_BYTES,
                "bytes",
            )?;
        }
        if let Some(defaults) = &settings.defaults {
            let call =
                Call { handle: &Handle::default(), space, now: 0, seed: [0; 16], defaults: None, citations: None };
            let trial = ops::write(&mut Space::default(), &call, &Write::SetPolicy(Box::new(defaults.clone())));
            trial.map_err(|error| error.at("defaults"))?;
        }
        let not_a_token = || Error::invalid("expect", "not a head token").help("pass the `head` that `report` gave");
        let expect =
            settings.expect.as_ref().map(|token| Tip::from_token(token).ok_or_else(not_a_token)).transpose()?;
        Ok(Self::with(space, settings, expect))
    }

    pub(crate) fn with(space: &str, settings: Settings, expect: Option<Tip>) -> Self {
        Self(Shared::new(space, settings, expect))
    }

    /// Begins an operation. `handle` and `args` are JSON, and `model` says whether the host has one for this call.
    pub fn start(&self, handle: &str, op: String, args: String, now: Millis, seed: &[u8], model: bool) -> Task {
        let handle = dispatch::handle(handle);
        self.task(now, seed, |mut session| {
            Box::pin(async move {
                (session.handle, session.has_model) = (handle?, model);
                let answer = dispatch::run(&session, &op, args).await;
                session.keep_within_limit().await;
                answer
            })
        })
    }

    /// Lets a task on another space read this one too. Call it before the task's first step.
    pub fn share_with(&self, task: &Task) {
        task.share(self.0.clone());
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
        self.0.footprint()
    }

    pub(crate) fn task(&self, now: Millis, seed: &[u8], work: impl FnOnce(Session) -> Work<'static, String>) -> Task {
        let port = Port::default();
        if !time::WRITABLE.contains(&now) {
            let error = Error::invalid("clock", "the clock gave no time between the years 1 and 9999");
            return Task::new(port, Box::pin(async { Err(error.help("return a valid date from `clock`")) }));
        }
        Task::new(port.clone(), work(Session::new(self.0.clone(), port, now, Hash::of(&[seed]))))
    }
}
