//! How one entry of a log names another.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};
use stillso_types::api::Position;

/// One entry of a log, and so the record, name or event that it holds. The first entry is 1.
///
/// A [`Position`] is a length of the log. The two compare, so `at <= known` asks whether the entry `at` is among the
/// first `known`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Ref(Position);

impl Ref {
    /// No entry. It sorts before them all.
    pub const NONE: Self = Self(0);
    /// After every entry.
    pub const MAX: Self = Self(Position::MAX);

    /// The last entry of a log of this length.
    pub const fn new(position: Position) -> Self {
        Self(position)
    }

    /// The length of the log just after this entry.
    pub const fn position(self) -> Position {
        self.0
    }

    /// The length of the log just before this entry.
    pub const fn position_before(self) -> Position {
        self.0.saturating_sub(1)
    }

    /// The entry after this one.
    pub const fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    /// The first entry, the second, and so on.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::between(0, Position::MAX)
    }

    /// The entries that take a log from the length `after` to the length `until`.
    pub fn between(after: Position, until: Position) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (after..until).map(|before| Self(before + 1))
    }
}

impl PartialEq<Position> for Ref {
    fn eq(&self, position: &Position) -> bool {
        self.0 == *position
    }
}

impl PartialOrd<Position> for Ref {
    fn partial_cmp(&self, position: &Position) -> Option<Ordering> {
        self.0.partial_cmp(position)
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
