//! Keeping and forgetting: availability, exceptions, expiry and erasure.

mod availability;
mod disclosure;
mod displacing;
mod erase;
mod forgetting;
mod reach;
mod repeats;
mod said;
mod selection;
mod traces;

pub use disclosure::Disclosure;
pub(crate) use disclosure::disclose;
pub use forgetting::{Forget, id_of_rest};
pub(crate) use selection::select;
