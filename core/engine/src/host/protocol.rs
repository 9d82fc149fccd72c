//! The contract between the core and a host: what a task may ask for, and what it expects back.
//!
//! A host performs each effect and passes the result to the next step. If performing it fails, the host passes a
//! [`Fault`] instead, and the core decides whether to try again, defer the work or fail the call.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stillso_space::log::seal::Row;
use stillso_types::api::Position;
use stillso_types::error::{Code, Error};
use stillso_types::time::Millis;

/// Something that only the host can do. The first six are the methods of a store.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Effect {
    /// The head, and the rows with `after < position <= until`, as of one instant.
    Read {
        space: Arc<str>,
        after: Position,
        until: Position,
    },
    /// The first `limit` side values with `first <= key <= last`.
    Get {
        space: Arc<str>,
        first: String,
        last: String,
        limit: u32,
    },
    /// The side values with these keys and the rows at these positions, in any order. None if the store has no such
    /// method, and must be asked for each.
    GetMany {
        space: Arc<str>,
        keys: Vec<String>,
        positions: Vec<Position>,
    },
    /// Whether the change was applied. It is not, if the head is not the expected one.
    Commit {
        space: Arc<str>,
        change: Arc<StoreChange>,
    },
    /// The names and heads of the first `limit` spaces after a name; with `due`, of those with work due by then.
    Spaces {
        after: String,
        due: Option<Millis>,
        limit: u32,
    },
    /// Whether erased bytes have left the store's files.
    Scrub,
    /// Waits for one of the engine's mutexes. The host releases whatever is still held when the task ends.
    Lock {
        name: Lock,
    },
    Unlock {
        name: Lock,
    },
    Sleep {
        ms: u32,
    },
    /// A vector for each text.
    Embed {
        texts: Vec<String>,
        role: EmbedAs,
    },
    /// The model's JSON for a prompt and a JSON Schema.
    Model {
        prompt: String,
        schema: String,
    },
    /// The bytes of a cited source, from the host's reader of that number. None if the source is gone.
    Source {
        reader: u32,
        source: String,
    },
    /// The next chunk of the caller's input, cut anywhere. None at its end.
    Pull,
    /// Lines for the caller.
    Push {
        lines: Vec<String>,
    },
    /// The task is over. `answer` is JSON.
    Done {
        answer: String,
    },
}

/// Mutexes keep the calls of one process in order, and from repeating one another's work. Safety comes from commits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Lock {
    Write,
    /// Never asked for while `Write` is held.
    Embed,
    /// For loading shared spaces. It is the first shared space's mutex, and is never asked for while another is held.
    Shared,
}

/// What a text is embedded as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EmbedAs {
    Query,
    Document,
}

/// One atomic change to a space. Its parts apply in the order of these fields.
#[derive(Debug, Clone, Default, Serialize)]
pub struct StoreChange {
    /// The head that the space must have. `None`: it must not exist yet.
    #[serde(with = "serde_bytes")]
    pub expected: Option<Vec<u8>>,
    #[serde(with = "serde_bytes")]
    pub head: Vec<u8>,
    /// When the space next has work due.
    pub due: Option<Millis>,
    /// First remove all of the space's rows and side values.
    pub clear: bool,
    pub rows: Vec<Row>,
    /// The positions whose payloads go.
    pub erase: Vec<Position>,
    /// Inclusive ranges of side keys.
    pub remove: Vec<(String, String)>,
    pub put: Vec<Pair>,
}

/// A side key and its value, or a space's name and its head.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pair(pub String, #[serde(with = "serde_bytes")] pub Vec<u8>);

/// The result of an effect.
#[derive(Debug)]
pub enum Reply {
    Nothing,
    Page(Option<Vec<u8>>, Vec<Row>),
    Pairs(Vec<Pair>),
    Many(Option<(Vec<Pair>, Vec<Row>)>),
    Flag(bool),
    Vectors(Vec<Vec<f32>>),
    Text(String),
    Chunk(Option<Vec<u8>>),
    Fault(Fault),
}

/// Which [`Reply`] an effect expects, so that a binding knows how to read the host's value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Shape {
    #[default]
    Nothing,
    Page,
    Pairs,
    Many,
    Flag,
    Vectors,
    Text,
    Chunk,
}

impl Effect {
    pub fn expects(&self) -> Shape {
        match self {
            Self::Read { .. } => Shape::Page,
            Self::Get { .. } | Self::Spaces { .. } => Shape::Pairs,
            Self::GetMany { .. } => Shape::Many,
            Self::Commit { .. } | Self::Scrub => Shape::Flag,
            Self::Embed { .. } => Shape::Vectors,
            Self::Model { .. } => Shape::Text,
            Self::Pull | Self::Source { .. } => Shape::Chunk,
            Self::Lock { .. } | Self::Unlock { .. } | Self::Sleep { .. } | Self::Push { .. } | Self::Done { .. } => {
                Shape::Nothing
            }
        }
    }
}

/// Why an effect failed.
#[derive(Debug, Clone, Deserialize)]
pub struct Fault {
    pub message: String,
    /// `storage` by default.
    pub code: Option<Code>,
    /// Whether it may pass, as a lost connection does.
    pub retry: Option<bool>,
}

impl Fault {
    /// A reply that is not of the expected shape.
    pub fn misshapen(shape: Shape) -> Self {
        let expected = match shape {
            Shape::Page => "the store's `read` must return a head and rows of position, envelope and payload",
            Shape::Pairs => "the store's `get` and `spaces` must return pairs of text and bytes",
            Shape::Many => "the store's `get_many` must return pairs of text and bytes, and then rows",
            Shape::Flag => "the store's `commit` and `scrub` must return a boolean",
            Shape::Vectors => "the embedder must return one list of finite numbers for each text, all of one size",
            Shape::Text => "the model must return JSON",
            Shape::Chunk => "the input must be bytes",
            Shape::Nothing => "the host's reply could not be read",
        };
        Self { message: expected.to_owned(), code: None, retry: None }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let code = fault.code.unwrap_or(Code::Storage);
        let help = match code {
            Code::Storage => "remove the cause, then repeat the call",
            Code::Corrupt => "check that this is the right store, or restore it from a backup",
            Code::NewerFormat => "upgrade stillso",
            Code::Closed => "open it again",
            _ => return Self::new(code, fault.message),
        };
        Self::new(code, fault.message).help(help)
    }
}
