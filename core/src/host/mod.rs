//! Drives a store without doing any IO, so that hosts hold no rules.
//!
//! Each call is a [`Task`]: an `async` function that the host steps by hand. Wherever it needs the world, it yields an
//! [`Effect`], and goes on with the [`Reply`]. No lock on the [`Engine`] is held across an effect, so a task may be
//! dropped at any step, which to the store looks like a crash.

pub mod api;
mod catch_up;
mod commit;
mod dispatch;
mod embedder;
mod embedding;
mod engine;
#[cfg(any(test, feature = "testing"))]
pub mod fuzzing;
mod head;
mod jobs;
mod lines;
mod merge;
mod protocol;
mod reading;
mod receipts;
mod repair;
mod scratch;
mod session;
mod side;
mod snapshot;
mod spaces;
pub(crate) mod surrogates;
mod task;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
#[cfg(test)]
mod tests;
mod transfer;
mod turns;
mod upkeep;
mod vectors;
mod writing;

pub use dispatch::{check_space, narrow, root_handle};
pub use engine::Engine;
pub use lines::Lines;
pub use protocol::{Change, Effect, Fault, Lock, Pair, Reply, Role, Shape};
pub use session::Session;
pub use task::Task;
