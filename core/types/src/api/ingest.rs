//! The arguments and answers of the model helpers, of `import` and of `export_csv`.

use super::{Diff, Json, Position, Remembered, RowChange};

words! {
    /// What a file holds.
    #[derive(Default)]
    pub enum ImportFormat {
        /// An export of a space.
        #[default]
        Stillso = "stillso",
        /// JSON Lines, each the arguments of `remember`.
        Records = "records",
        /// The file of the MCP reference memory server.
        Mcp = "mcp",
        /// Memories from mem0.
        Mem0 = "mem0",
        /// Messages, each with `role` and `content`.
        Chat = "chat",
        /// The `conversations.json` of ChatGPT's data export.
        Chatgpt = "chatgpt",
        /// The `conversations.json` or `memories.json` of Claude's data export.
        Claude = "claude",
        /// An agent file of Letta's.
        Letta = "letta",
        /// A rule table, with columns named like the fields of `remember`.
        Csv = "csv",
        /// A Markdown file, such as CLAUDE.md, AGENTS.md, a Cursor rule or a handbook.
        Markdown = "markdown",
        /// A session log of Claude Code.
        ClaudeCode = "claude_code",
        /// A session log of Codex.
        Codex = "codex",
    }

    /// How a table writes dates such as 03/04/2026.
    pub enum DateOrder {
        /// Day first.
        Dmy = "dmy",
        /// Month first.
        Mdy = "mdy",
    }

    /// What a table writes before the fraction of a number.
    pub enum DecimalMark {
        Point = "point",
        Comma = "comma",
    }
}

requests! {
    pub struct Ingest {
        /// Messages with `role` and `content`: the whole conversation, or its latest turns.
        pub messages: Vec<Json>,
        /// The conversation's name.
        pub thread: Option<String>,
        /// By default the handle's first scope, else `default`.
        pub scope: Option<String>,
        /// Hide the turns, and what is drawn from them, from agent handles that were not opened with `sensitive`.
        pub sensitive: Option<bool>,
        /// If false, return once the turns are stored, and ask the model afterwards. `resume` waits for that.
        pub wait: Option<bool>,
    }

    pub struct Draft {
        /// The change, in plain words.
        pub text: String,
        /// Where the rules are looked for, and where a new one goes. By default the handle's.
        pub scope: Option<String>,
        /// Return the edits and their diff, and store no draft.
        pub dry_run: Option<bool>,
    }

    /// What to summarise: give `thread` or `ids`.
    pub struct Summarise {
        pub thread: Option<String>,
        /// The ids of episodes.
        pub ids: Option<Vec<String>>,
        /// Only the thread's turns in or below this scope. By default the handle's.
        pub scope: Option<String>,
        /// How many of the thread's latest turns to keep whole: 4 by default.
        pub keep_recent: Option<u32>,
    }

    pub struct Consolidate {
        /// By default the handle's first scope, else `default`.
        pub scope: Option<String>,
        /// Store each pattern as a proposal. True by default.
        pub persist: Option<bool>,
    }

    pub struct Rebuild {}

    pub struct Import {
        /// By default it is told from the content.
        pub format: Option<ImportFormat>,
        /// Return what would happen, and change nothing.
        pub dry_run: Option<bool>,
        /// Where the records go. By default the handle's first scope, else `default`.
        pub scope: Option<String>,
        /// Where they come from. For a table, its name: only rows of that name are revised or ended.
        pub source: Option<String>,
        /// The name of a chat log's conversation.
        pub thread: Option<String>,
        /// For a table, the field that each of your columns gives, such as `{"Product": "subject"}`.
        pub columns: Option<std::collections::BTreeMap<String, String>>,
        /// Settles a table's dates, such as 03/04/2026, if no other date does.
        pub date_order: Option<DateOrder>,
        /// Settles a table's numbers, such as 1,234, if no other number does.
        pub decimal: Option<DecimalMark>,
        /// The name or path of the file. It names a table that has no other name, and Markdown's records cite it.
        pub file_name: Option<String>,
        /// Approve the rules of a Markdown file, all at once. It needs a person's handle.
        pub approve: Option<bool>,
    }

    pub struct ExportCsv {
        /// Only rules in or below this scope. By default the handle's.
        pub scope: Option<String>,
        /// Only rules from this source, such as the name of an imported table.
        pub source: Option<String>,
    }
}

answers! {
    /// What came of storing a conversation.
    #[derive(Default)]
    pub struct Ingested {
        /// The ids of the new turns.
        pub episodes: Vec<String>,
        /// The turns that were stored before, or were stored and then erased.
        pub unchanged: u32,
        /// The messages that are not memory: system prompts, reasoning, tool calls and recalled text.
        pub skipped: u32,
        /// The new turns from which a credential was removed.
        pub redacted: u32,
        /// What came of each fact and preference that the model found.
        pub results: Vec<Remembered>,
        /// The ids of the claims that a speaker said had stopped.
        pub ended: Vec<String>,
        /// The ids of the records that a user asked to have forgotten. They are now suppressed or erased.
        pub forgotten: Vec<String>,
        /// What went wrong with the model or its output. The turns are stored all the same.
        pub problems: Vec<String>,
        /// Whether some of the model's work waits for `resume`.
        pub deferred: bool,
        pub message: String,
        pub position: Position,
    }

    /// A change that a model drafted from plain words.
    #[derive(Default)]
    pub struct Suggestion {
        /// Pass it to `approve` or `reject`. Null if nothing could be drafted, and after a dry run.
        pub id: Option<String>,
        pub diff: Option<Diff>,
        /// What the model made of the words, as `propose` takes it.
        pub edits: Vec<super::Edit>,
        /// The model gave no answer at all, so the same words may work later.
        pub model_failed: bool,
        /// Who can approve it. If empty, any person.
        pub owners: Vec<String>,
        /// What went wrong with the model or its output.
        pub problems: Vec<String>,
        pub message: String,
        pub position: Position,
    }

    /// What came of summarising.
    #[derive(Default)]
    pub struct Summarised {
        /// The ids of the new summaries. A long conversation gets several.
        pub ids: Vec<String>,
        /// The ids of the episodes that they stand in for.
        pub episodes: Vec<String>,
        /// What went wrong with the model or its output. No episode is changed either way.
        pub problems: Vec<String>,
        /// Whether some of the model's work waits for `resume`.
        pub deferred: bool,
        pub message: String,
        pub position: Position,
    }

    /// The patterns that a model found in a scope's episodes.
    #[derive(Default)]
    pub struct Consolidated {
        pub patterns: Vec<Pattern>,
        /// What went wrong with the model or its output. No episode is changed either way.
        pub problems: Vec<String>,
        /// Whether the model's work waits for `resume`.
        pub deferred: bool,
        pub message: String,
        pub position: Position,
    }

    /// Something that several independent episodes show.
    pub struct Pattern {
        /// The proposal. Null if it was not stored, or was proposed or rejected before.
        pub id: Option<String>,
        pub text: String,
        /// The ids of the episodes that show it.
        pub supported_by: Vec<String>,
        /// The ids of the episodes that go against it.
        pub exceptions: Vec<String>,
    }

    /// What came of deriving records again.
    #[derive(Default)]
    pub struct Rebuilt {
        /// The ids of the new records.
        pub ids: Vec<String>,
        /// The ids of the records that were derived again, and are now withdrawn.
        pub replaced: Vec<String>,
        /// The ids of the records that are still up for review.
        pub left: Vec<String>,
        /// What went wrong with the model or its output.
        pub problems: Vec<String>,
        pub message: String,
        pub position: Position,
    }

    /// What an import did, or would do.
    #[derive(Default)]
    pub struct Imported {
        pub format: ImportFormat,
        /// The records that were added.
        pub added: u32,
        /// The records that were here already. A table confirms them.
        pub unchanged: u32,
        /// The rows of a table that have a new value, and the passages of Markdown that were reworded.
        pub revised: u32,
        /// The rows or passages that the file no longer has.
        pub ended: u32,
        /// The added and revised records that await a person's approval.
        pub proposed: u32,
        /// The records that `approve` approved.
        pub approved: u32,
        /// The file's records that conflict with another. Neither side is taken as true until someone rules.
        pub conflicts: u32,
        /// The records that stayed out because they, or what they are based on, were erased here.
        pub refused: u32,
        /// The records here that an erasure in the file took.
        pub erased: u32,
        /// The messages of a chat log that are not memory, such as system prompts.
        pub skipped: u32,
        /// The records from which a credential was removed.
        pub redacted: u32,
        /// What a table does to each row.
        pub diff: Vec<RowChange>,
        /// The draft that holds a table's changes, if the caller is not an authority.
        pub draft: Option<String>,
        /// Anything else worth knowing about how the file was read.
        pub notes: Vec<String>,
        /// The ids of the records that a user asked to have forgotten. They are now suppressed or erased.
        pub forgotten: Vec<String>,
        /// What came of each fact and preference that a model found in a chat log.
        pub results: Vec<Remembered>,
        /// What went wrong with the model or its output.
        pub problems: Vec<String>,
        /// Whether some of the model's work waits for `resume`.
        pub deferred: bool,
        pub dry_run: bool,
        pub message: String,
        pub position: Position,
    }

    /// Rules as a table that a spreadsheet opens safely, and that `import` reads back.
    pub struct CsvTable {
        pub text: String,
        pub rows: u32,
        pub position: Position,
    }
}
