//! The rules of stillso. This crate has no IO, clock, randomness or threads: a host supplies them.

pub mod search;
