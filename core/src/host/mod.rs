//! Drives a store.

pub mod api;
