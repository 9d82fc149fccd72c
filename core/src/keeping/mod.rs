//! Keeping and forgetting: availability, exceptions, expiry and erasure.

mod availability;
mod erase;
mod reach;
mod traces;

pub(crate) use reach::select;
