//! The rules of stillso. This crate has no IO, clock, randomness or threads: a host supplies them.

pub mod api;
mod authority;
mod bundle;
mod claims;
mod conditions;
pub mod error;
pub mod handle;
pub mod host;
pub mod ingest;
mod judge;
mod keeping;
mod learning;
mod lens;
pub mod limits;
pub mod log;
pub mod names;
pub mod ops;
mod reading;
mod review;
pub mod search;
pub mod secret;
pub mod space;
pub mod time;
mod warnings;
mod wording;
mod writing;
