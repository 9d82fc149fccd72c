//! What is stored: the entries of a log, their bytes, and the lookups that find a record. It holds no rules.

pub mod log;
pub mod space;

use stillso_text::{residency, search};
use stillso_types::{api, conditions, error, limits, names, time};
