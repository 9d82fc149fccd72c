//! What can be told from text alone: its words and dates, what is relevant to it, what it may change, and whether it is a secret.

pub mod dates;
pub mod quotes;
pub mod residency;
pub mod search;
pub mod secret;
pub mod statements;
pub mod words;
