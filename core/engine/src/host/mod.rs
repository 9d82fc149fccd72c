//! Drives a store without doing any IO, so that hosts hold no rules.
//!
//! Each call is a [`Task`]: an `async` function that the host steps by hand. Wherever it needs the world, it yields an
//! [`Effect`], and goes on with the [`Reply`]. No lock on the space is held across an effect, so a task may be
//! dropped at any step, which to the store looks like a crash.

mod catch_up;
mod commit;
mod embedder;
mod embedding;
pub(crate) mod head;
mod jobs;
mod lines;
mod merge;
mod paging;
mod protocol;
mod reading;
mod receipts;
mod repair;
mod scratch;
mod segments;
mod session;
mod sharing;
mod side;
pub(crate) mod snapshot;
mod sources;
mod spaces;
pub(crate) mod state;
pub(crate) mod surrogates;
pub(crate) mod task;
#[cfg(test)]
mod tests;
mod transfer;
mod turns;
mod upkeep;
mod vectors;
mod writing;

pub use lines::Lines;
pub use protocol::{Effect, EmbedAs, Fault, Lock, Pair, Reply, Shape, StoreChange};
pub use session::Session;
pub use task::Task;
