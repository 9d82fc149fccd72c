//! What can be told from text alone: its words, what is relevant to it, what it may change, and whether it is a secret.

pub mod search;
pub mod secret;
pub mod statements;
pub mod words;

use stillso_types::error;
