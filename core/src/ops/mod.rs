//! The operations: each takes a request and a space, asks the rules, and returns an answer.

use crate::api::{Answer, Read, Receipt, SetPolicy, Write};
use crate::error::{Error, Result};
use crate::handle::Handle;
use crate::log::Entry;
use crate::space::Space;
use crate::time::Millis;

/// Who is calling and when: all that the core is told of the world.
#[derive(Debug, Clone, Copy)]
pub struct Call<'a> {
    pub handle: &'a Handle,
    /// The host's clock. If the log is ahead of it, the log's last time is used.
    pub now: Millis,
    /// Random bytes, for the salt of markers.
    pub seed: [u8; 16],
    /// The policy that a new space starts with.
    pub defaults: Option<&'a SetPolicy>,
}

/// What a read needs that is not in the log.
#[derive(Debug, Clone, Copy, Default)]
pub struct Aids<'a> {
    /// The query's embedding.
    pub vector: Option<&'a [f32]>,
    /// The embedder failed, or some records still lack a vector.
    pub degraded: bool,
    /// For `inspect`, the logged recalls that admitted the record; for `why`, the one that it names.
    pub receipts: &'a [Receipt],
    /// The token that `report` returns.
    pub head: &'a str,
}

/// Answers a read.
pub fn read(_space: &Space, _call: &Call, request: &Read, _aids: &Aids) -> Result<Answer> {
    Err(Error::invalid("op", format!("unknown operation `{}`", request.name())))
}

/// Decides a write, and returns its answer with the entries to commit. The space is left as it was.
pub fn write(space: &mut Space, _call: &Call, request: &Write) -> Result<(Answer, Vec<Entry>)> {
    space.truncate(space.position());
    Err(Error::invalid("op", format!("unknown operation `{}`", request.name())))
}
