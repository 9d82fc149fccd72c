//! Reads dates as people write them. Queries, tables and a model's quotes all come here.
//!
//! | the words | read by |
//! |---|---|
//! | are one date and nothing else: `18.03.2026`, `Wed 18 Mar 2026 2:30 pm` | [`Dates`] |
//! | start with a date: `8th of May 2023 at the lake` | [`CalendarDate`] |
//! | count from today: `last week`, `three days ago`, `Monday` | [`Relative`] |

mod calendar;
mod names;
mod relative;
mod written;

pub use calendar::CalendarDate;
pub use names::{count_named, is_weekday};
pub use relative::{Direction, Relative, Unit};
pub use written::{Dates, order_shown};
