//! Runs calls against a store, a model and the caller's files. It has no IO, clock, randomness or threads: it asks a
//! host for them, one effect at a time.

mod dispatch;
mod engine;
mod eviction;
#[cfg(any(test, feature = "testing"))]
pub mod fuzzing;
pub mod host;
mod ingest;
mod langgraph;
mod page;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
mod tools;

pub use dispatch::{check_space, narrow, root_handle};
pub use engine::Engine;
pub use eviction::Eviction;
pub use langgraph::{langgraph_filters, langgraph_record};
