//! The arguments and answers of the operations on a store or on a whole space.

use serde::Deserialize;

use super::Position;

words! {
    /// The form in which a person's data is written.
    pub enum ExportFormat {
        /// JSON Lines: one record to a line, with its status and what was done to it.
        Json = "json",
        /// Plain text, for a person to read.
        Text = "text",
    }

    /// What is wrong with a store.
    pub enum ProblemCode {
        /// An entry's bytes are not those that were written.
        Edited = "edited",
        /// An entry, or content that no erasure accounts for, is gone.
        Missing = "missing",
        /// The log ends before its recorded end.
        Truncated = "truncated",
        /// The store no longer holds what this handle read from it: it was reset, or restored from a backup.
        Replaced = "replaced",
        /// Content that was erased is in the store again.
        Unerased = "unerased",
    }
}

requests! {
    pub struct VerifyStore {}

    pub struct Repair {}

    pub struct Resume {}

    pub struct Reembed {}

    pub struct Spaces {
        /// Only spaces with work due: deferred work for `resume`, or expired records for `sweep`.
        pub due: Option<bool>,
        /// The `next` of the page before.
        pub cursor: Option<String>,
        /// 1,000 by default.
        pub limit: Option<u32>,
    }

    pub struct DropSpace {
        /// The space.
        pub id: String,
    }

    /// With none of these, the whole space. With one, all that `erase` would take for it, in a form to hand over.
    pub struct Export {
        /// Every record in or below this scope.
        pub scope: Option<String>,
        /// Every record with this subject.
        pub subject: Option<String>,
        /// Every record from this source.
        pub source: Option<String>,
        /// Every record that this actor wrote.
        pub actor: Option<String>,
        /// `json` by default.
        pub format: Option<ExportFormat>,
    }
}

impl Export {
    pub fn is_whole_space(&self) -> bool {
        let Self { scope, subject, source, actor, format } = self;
        format.is_none() && [scope, subject, source, actor].iter().all(|name| name.is_none())
    }
}

answers! {
    /// What a check of the log found.
    pub struct Verification {
        pub ok: bool,
        /// The first 1,000.
        pub problems: Vec<Problem>,
        pub message: String,
        pub position: Position,
    }

    /// One piece of damage.
    #[derive(PartialEq, Eq)]
    pub struct Problem {
        pub code: ProblemCode,
        /// The entry at fault, or the first of several.
        pub position: Position,
        /// The record that it held, where that can be told.
        pub id: Option<String>,
        pub message: String,
    }

    /// What a repair did.
    pub struct Repaired {
        /// What was wrong: the first 1,000. With none, nothing was written.
        pub problems: Vec<Problem>,
        /// How many entries could not be salvaged.
        pub lost: u32,
        /// The ids of the claims that a lost entry may have displaced. They are stale until confirmed.
        pub doubted: Vec<String>,
        pub message: String,
        pub position: Position,
    }

    /// What became of deferred work.
    pub struct Resumed {
        /// How many records were given a vector.
        pub embedded: u32,
        /// How many of a model's jobs were finished.
        pub finished: u32,
        /// The ids of the records that a user asked to have forgotten. They are now suppressed or erased.
        pub forgotten: Vec<String>,
        /// What went wrong with the model or its output.
        pub problems: Vec<String>,
        /// How many pieces of work still wait.
        pub pending: u32,
        pub message: String,
        pub position: Position,
    }

    /// One page of spaces.
    pub struct SpacePage {
        pub spaces: Vec<SpaceInfo>,
        /// The cursor of the next page. Null on the last.
        pub next: Option<String>,
        /// That of the handle's own space, as last seen.
        pub position: Position,
    }

    /// A space that holds something.
    pub struct SpaceInfo {
        pub id: String,
        /// The length of its log.
        pub position: Position,
    }

    /// The receipt of a dropped space.
    pub struct SpaceDropped {
        pub id: String,
        /// Whether it held anything.
        pub existed: bool,
        /// False while another process keeps the bytes from leaving the files. They go at the next chance.
        pub complete: bool,
        pub position: Position,
    }

    /// What an export wrote.
    pub struct Exported {
        /// The records that it holds the content of.
        pub records: u32,
        pub position: Position,
    }
}

/// What a host says of itself when it makes an engine.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Settings {
    pub preset: Option<super::Preset>,
    pub options: Option<super::Options>,
    pub embedder: Option<EmbedderSettings>,
    /// The policy of a new space.
    pub defaults: Option<crate::api::SetPolicy>,
    /// A `head` token that the log must hold.
    pub expect: Option<String>,
    /// The bytes of RAM above which a large space lets go of what it can fetch again.
    pub memory_limit: Option<f64>,
    #[serde(skip)]
    pub paging: Paging,
    /// The prefixes of the sources that the host can read, one for each of its readers.
    #[serde(default)]
    pub sources: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct EmbedderSettings {
    pub name: String,
    /// Whether it may be given the text of sensitive records.
    pub sensitive: Option<bool>,
}

/// The sizes by which a space is kept in segments. Only tests change them.
#[derive(Debug, Clone, Copy)]
pub struct Paging {
    /// A shorter log is loaded whole, which takes a few milliseconds.
    pub from_entries: Position,
    /// No segment holds more. This bounds the work of a merge and of an erasure; a read looks into every segment.
    pub segment_entries: Position,
    /// A shorter tail is not worth a commit.
    pub tail_entries: Position,
    /// The most that a page takes on average.
    pub page_bytes: usize,
}

impl Default for Paging {
    fn default() -> Self {
        Self { from_entries: 8192, segment_entries: 1 << 17, tail_entries: 128, page_bytes: 1024 }
    }
}
