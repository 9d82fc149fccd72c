//! Words: how a text is split into them, and what the lists in `words/` say of each.

/// One of the lists, joined over all languages by `build.rs`.
macro_rules! list {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

mod cues;
mod lexicon;
mod requests;
mod signs;
mod split;
mod topics;

pub use cues::Cue;
pub use lexicon::{Contrast, Meaning, Value, is_stop_word, meaning, stem};
pub use requests::{Asks, spelt_out};
pub use signs::{Sign, Signs, hints_at_lifetime, phrases_at};
pub use split::{Cut, each_word, prefix};
pub use topics::{Topic, TopicReader, TopicStem, topic_stem};

/// The lists that decide what the index holds for a text.
#[cfg(test)]
pub const INDEXED_LISTS: [&str; 5] =
    [list!("irregular"), list!("signs"), list!("time-words"), list!("topics"), list!("values")];
