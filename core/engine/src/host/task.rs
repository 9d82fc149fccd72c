//! Runs an `async` function one effect at a time, with no runtime.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use stillso_types::error::{Code, Error, Result};

use super::state::Shared;
use super::{Effect, Lock, Reply, Shape};

pub(crate) type Work<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;

/// Where a task and its host leave things for one another.
#[derive(Clone, Default)]
pub(crate) struct Port(Arc<Mutex<Mailbox>>);

#[derive(Default)]
pub(crate) struct Mailbox {
    effect: Option<Effect>,
    reply: Option<Reply>,
    pub held: Vec<Lock>,
    /// How many times the task has drawn on its seed.
    pub draws: u64,
    /// The other spaces that the caller's handle shares.
    pub shared: Vec<Arc<Shared>>,
}

impl Port {
    pub fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn ask(&self, effect: Effect) -> impl Future<Output = Reply> {
        self.mailbox().effect = Some(effect);
        std::future::poll_fn(|_| self.mailbox().reply.take().map_or(Poll::Pending, Poll::Ready))
    }
}

/// One call in progress.
pub struct Task {
    port: Port,
    work: Option<Work<'static, String>>,
    /// `None` before the first step.
    expects: Option<Shape>,
}

impl Task {
    pub(crate) fn new(port: Port, work: Work<'static, String>) -> Self {
        Self { port, work: Some(work), expects: None }
    }

    pub(crate) fn share(&self, space: Arc<Shared>) {
        self.port.mailbox().shared.push(space);
    }

    /// The shape of the reply that the next step takes.
    pub fn expects(&self) -> Shape {
        self.expects.unwrap_or_default()
    }

    /// Runs until the next effect. `reply` answers the one before.
    pub fn step(&mut self, reply: Reply) -> Result<Effect> {
        let over = || Error::new(Code::Closed, "this call has already ended");
        let mut work = self.work.take().ok_or_else(over)?;
        self.port.mailbox().reply = self.expects.map(|_| reply);
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result.map(|answer| Effect::Done { answer });
        }
        let effect = self.port.mailbox().effect.take().ok_or_else(over)?;
        (self.work, self.expects) = (Some(work), Some(effect.expects()));
        Ok(effect)
    }
}
