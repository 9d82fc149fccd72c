//! What is stored: the entries of a log, their bytes, and the lookups that find a record. It holds no rules.

pub mod log;
pub mod space;
