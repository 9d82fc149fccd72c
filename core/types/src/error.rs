//! The one error type: a stable code, the cause, where in the request it lies, and what to do about it.

use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

/// The result of anything that a caller's input or a store's bytes can make fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Programs may branch on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ErrorCode"))]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// The request is malformed, has an unknown field, or makes no sense for its target.
    Invalid,
    /// No record that this handle can read has that id.
    NotFound,
    /// This handle may not do that.
    Forbidden,
    /// The id already holds other content.
    IdTaken,
    /// The record, or the same content, was erased.
    Erased,
    /// The text looks like a credential.
    Secret,
    /// What the call was based on has changed since.
    Outdated,
    /// A stated limit was passed.
    TooLarge,
    /// The constraints and instructions alone do not fit the budget.
    BudgetTooSmall,
    /// The stored vectors come from another embedder.
    EmbedderMismatch,
    /// The store is damaged, was changed from outside, or is not a stillso store.
    Corrupt,
    /// A newer release wrote the store.
    NewerFormat,
    /// The store could not be read or written.
    Storage,
    /// The handle was closed.
    Closed,
}

/// A failed call. It changed nothing.
///
/// It is boxed so that each `?` moves one pointer, which keeps the WASM small.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Error(Box<Details>);

/// The fields of an [`Error`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Details {
    pub code: Code,
    pub message: String,
    /// The field at fault, such as `records[1].valid_from`.
    pub path: Option<String>,
    pub help: Option<String>,
}

impl Deref for Error {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Error {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Details { code, message: message.into(), path: None, help: None }))
    }

    /// A fault in the field at `path`.
    pub fn invalid(path: &str, message: impl Into<String>) -> Self {
        Self::new(Code::Invalid, message).at(path)
    }

    /// Puts `field` in front of the path, as the error travels out of a nested request.
    #[must_use]
    pub fn at(mut self, field: &str) -> Self {
        if !field.is_empty() {
            self.path = Some(match self.path.take() {
                Some(inner) if inner.starts_with('[') => format!("{field}{inner}"),
                Some(inner) => format!("{field}.{inner}"),
                None => field.to_owned(),
            });
        }
        self
    }

    /// Blames another field, when a check is shared.
    #[must_use]
    pub fn renamed(mut self, path: &str) -> Self {
        self.path = Some(path.to_owned());
        self
    }

    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{path}: ")?;
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, " ({help})"))
    }
}

impl std::error::Error for Error {}

/// Help for a name that is not among `known`: the near spelling if there is one, else all of them.
pub fn suggest<'a>(given: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let plain = |name: &str| name.chars().take(64).filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    let given = plain(given);
    let nearest = known.clone().map(|name| (strsim::osa_distance(&given, &plain(name)), name)).min();
    match nearest {
        Some((distance, name)) if distance <= (given.len() / 3).max(1) => format!("did you mean `{name}`?"),
        _ => format!("use one of: {}", known.collect::<Vec<_>>().join(", ")),
    }
}
