//! The ways in for what nobody types field by field: conversations, files, and what a model draws from them.
//!
//! Nothing here is a rule. Each helper turns its input into ordinary operations, which are authorised as any others.

mod conversation;
mod import;
pub(crate) mod messages;
mod model;
mod parts;
pub(crate) mod steps;
mod table;
mod thread;

pub(crate) use conversation::ingest;
pub(crate) use import::import;
pub(crate) use model::{consolidate, draft, is_plain_sentence, rebuild, remember, resume, summarise};
pub(crate) use table::export_csv;
