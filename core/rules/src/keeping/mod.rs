//! Keeping and forgetting: availability, exceptions, expiry and erasure.

mod availability;
mod displacing;
mod erase;
mod reach;
mod said;
mod selection;
mod traces;

pub(crate) use selection::select;
