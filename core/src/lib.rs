//! The rules of stillso. This crate has no IO, clock, randomness or threads: a host supplies them.

pub mod api;
pub mod error;
pub mod handle;
pub mod host;
pub mod limits;
pub mod log;
pub mod names;
pub mod ops;
pub mod search;
pub mod secret;
pub mod space;
pub mod time;
