//! What every layer speaks: requests and answers, time, names, limits and errors.

#[macro_use]
mod macros;

pub mod api;
pub mod conditions;
pub mod error;
pub mod handle;
pub mod limits;
pub mod names;
pub mod sorting;
pub mod time;
