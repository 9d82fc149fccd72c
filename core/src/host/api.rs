//! The operations on a store or on a whole space, with their arguments and answers.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::api::{Position, answers, parse, requests, words};
use crate::error::{Code, Error, Result};
use crate::handle::Handle;
use crate::ingest::api::*;
use crate::names::Role;

/// Who may call an operation of this table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HostPermit {
    /// Any actor. Each record that it reads or writes is authorised by itself.
    Anyone,
    /// `host` or one of its jobs, on a handle that reads everything.
    Host,
    /// The host or a person, likewise.
    HostOrPerson,
}

impl HostPermit {
    /// Refuses a handle that may not do `what`.
    pub fn check(self, handle: &Handle, what: &str) -> Result<()> {
        let (allowed, who) = match self {
            Self::Anyone => return Ok(()),
            Self::Host => (handle.role() == Role::Host, "the host"),
            Self::HostOrPerson => (handle.role() != Role::Agent, "the host or a person"),
        };
        if allowed && handle.scopes.is_none() && handle.sensitive {
            return Ok(());
        }
        Err(Error::new(Code::Forbidden, format!("`{what}` is for {who}, on a handle that reads the whole space"))
            .help("call it on the handle that `open` returned"))
    }
}

/// What an operation takes from its caller, beside its arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Needs {
    Nothing,
    /// Input or output, for which each package writes its typed methods by hand.
    Stream,
    Model,
    OptionalModel,
}

/// A row of the table, for the generators.
#[derive(Debug, Clone, Copy)]
pub struct HostOperation {
    pub name: &'static str,
    pub doc: &'static str,
    pub writes: bool,
    pub permit: HostPermit,
    /// The arguments that the typed methods take by position.
    pub positional: &'static [&'static str],
    pub needs: Needs,
    #[cfg(feature = "schema")]
    pub args: fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
    #[cfg(feature = "schema")]
    pub answer: fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
}

macro_rules! host_operations {
    ($(
        #[doc = $doc:literal]
        $name:literal $args:ident($($positional:ident),*) -> $answer:ident, $permit:ident,
            writes: $writes:literal, needs: $needs:ident;
    )*) => {
        /// A parsed request of this table.
        #[derive(Debug, Clone)]
        pub enum HostRequest { $($args($args),)* }

        impl HostRequest {
            /// Authorises and parses a call. `None` if `op` is not in this table.
            pub fn parse(handle: &Handle, op: &str, args: &Value) -> Result<Option<Self>> {
                match op {
                    $($name => {
                        HostPermit::$permit.check(handle, op)?;
                        Ok(Some(Self::$args(parse(args)?)))
                    })*
                    _ => Ok(None),
                }
            }
        }

        /// Every operation on a store or on a whole space.
        pub const HOST_OPERATIONS: &[HostOperation] = &[$(HostOperation {
            name: $name,
            doc: $doc.trim_ascii(),
            writes: $writes,
            permit: HostPermit::$permit,
            positional: &[$(stringify!($positional)),*],
            needs: Needs::$needs,
            #[cfg(feature = "schema")]
            args: schemars::SchemaGenerator::subschema_for::<$args>,
            #[cfg(feature = "schema")]
            answer: schemars::SchemaGenerator::subschema_for::<$answer>,
        },)*];
    };
}

host_operations! {
    /// Reads the space's whole log from the store, and reports edited and missing entries.
    "verify_store" VerifyStore() -> Verification, HostOrPerson, writes: false, needs: Nothing;
    /// Salvages what it can of a damaged log, and records that it did.
    "repair" Repair() -> Repaired, HostOrPerson, writes: true, needs: Nothing;
    /// Runs the work that was deferred while an embedder or a model was failing, or another process held the files.
    "resume" Resume() -> Resumed, HostOrPerson, writes: true, needs: OptionalModel;
    /// Drops the space's vectors, and embeds every record again with this handle's embedder.
    "reembed" Reembed() -> Resumed, Host, writes: true, needs: Nothing;
    /// Lists the spaces of the store, a page at a time.
    "spaces" Spaces() -> SpacePage, Host, writes: false, needs: Nothing;
    /// Erases a whole space. Handles that are open on it go on with an empty one.
    "drop_space" DropSpace(id) -> SpaceDropped, Host, writes: true, needs: Nothing;
    /// Writes the whole space as JSON Lines.
    "export" Export() -> Exported, Host, writes: false, needs: Stream;
    /// Reads an export, a rule table, a chat log or another memory's file into this space: all of it, or nothing.
    "import" Import() -> Imported, Anyone, writes: true, needs: Stream;
    /// Writes the keyed facts and directives that stand as a CSV table, which `import` reads back.
    "export_csv" ExportCsv() -> CsvTable, Anyone, writes: false, needs: Nothing;
    /// Stores each turn of a conversation once. With a model, it also extracts facts and preferences.
    "ingest" Ingest(messages) -> Ingested, Anyone, writes: true, needs: OptionalModel;
    /// Has a model turn a change in plain words into a proposal with a diff.
    "draft" Draft(text) -> Suggestion, Anyone, writes: true, needs: Model;
    /// Has a model compact a thread's older turns into summaries. The turns stay as they are.
    "summarise" Summarise(thread) -> Summarised, Anyone, writes: true, needs: Model;
    /// Has a model propose patterns that several independent episodes show.
    "consolidate" Consolidate(scope) -> Consolidated, Anyone, writes: true, needs: Model;
    /// Has a model derive again the summaries, patterns and extracted facts whose sources have changed.
    "rebuild" Rebuild() -> Rebuilt, Anyone, writes: true, needs: Model;
}

words! {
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

    pub struct Export {}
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
    pub embedder: Option<EmbedderSettings>,
    /// The policy of a new space.
    pub defaults: Option<crate::api::SetPolicy>,
    /// A `head` token that the log must hold.
    pub expect: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct EmbedderSettings {
    pub name: String,
    /// Whether it may be given the text of sensitive records.
    pub sensitive: Option<bool>,
}
