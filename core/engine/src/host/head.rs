//! A space's head: the one value that every commit swaps. It says where the log ends, and what lies beside it.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use stillso_space::log::seal::{self, FORMAT, Hash, Tip};
use stillso_types::api::{Position, Problem, ProblemCode};
use stillso_types::error::{Code, Error, Result};
use stillso_types::limits;
use stillso_types::time::Millis;

use super::segments::Segments;

/// A full space can still be erased from, record by record, so its log may grow to this.
pub(crate) const LONGEST_LOG: Position = 8 * limits::SPACE_ENTRIES as Position;

#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Head {
    pub format: u32,
    /// Grows when the log is dropped or repaired, which tells other handles to start afresh rather than raise alarm.
    pub generation: Millis,
    /// Grows with every commit, so that no two heads are equal.
    pub revision: u64,
    pub tip: Tip,
    pub erasures: u32,
    /// Erased bytes may still be in the store's files.
    pub unscrubbed: bool,
    pub snapshot: Option<Snapshot>,
    /// A large space has these in place of a snapshot.
    pub segments: Option<Segments>,
    pub vectors: Option<Vectors>,
    /// The number of the last receipt.
    pub receipts: u64,
    /// While any job waits, the number of the last one.
    pub jobs: Option<u64>,
    pub turn: Option<Turn>,
    /// The head as the store has it. `None` for a space that does not exist.
    #[serde(skip)]
    pub bytes: Option<Vec<u8>>,
}

/// A task's request that other writers wait for its commit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub holder: Hash,
    /// How long they should wait at most.
    pub ms: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub tip: Tip,
    pub pieces: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Vectors {
    pub embedder: String,
    /// `None` until the first vector is stored.
    pub dimensions: Option<usize>,
    /// The revision at which this set of vectors was begun.
    pub epoch: u64,
    /// Every record up to here has had its turn.
    pub through: Position,
}

impl Head {
    pub fn decode(bytes: Option<Vec<u8>>) -> Result<Self> {
        let Some(stored) = &bytes else { return Ok(Self::default()) };
        seal::stamp_of(stored).ok_or_else(|| corrupt(&Self::damage()))?;
        let head = seal::parse::<Self>(stored).filter(|head| head.format == FORMAT);
        let head = head.ok_or_else(|| seal::newer_format("this space"))?;
        if head.tip.position > LONGEST_LOG || head.revision.max(head.receipts) >= 1 << 53 {
            return Err(corrupt(&Self::damage()));
        }
        Ok(Self { bytes, ..head })
    }

    /// As [`Self::decode`], for those who mean to replace the head. A damaged one is `None`.
    pub fn salvage(bytes: &Option<Vec<u8>>) -> Result<Option<Self>> {
        match Self::decode(bytes.clone()) {
            Err(error) if error.code == Code::Corrupt => Ok(None),
            other => other.map(Some),
        }
    }

    pub fn damage() -> Problem {
        let message = "the record of where the log ends is not as it was written".to_owned();
        Problem { code: ProblemCode::Edited, position: 0, id: None, message }
    }

    /// The head of the next commit, to be changed and then encoded.
    pub fn next(&self) -> Self {
        Self { format: FORMAT, revision: self.revision + 1, turn: None, ..self.clone() }
    }

    /// The head of a log that replaces this one, whose bytes must leave the files.
    pub fn successor(&self, now: Millis) -> Self {
        Self {
            format: FORMAT,
            // The clock stands in for a count that may have been lost with a damaged head.
            generation: now.max(self.generation.saturating_add(1)),
            revision: self.revision + 1,
            unscrubbed: true,
            bytes: self.bytes.clone(),
            ..Self::default()
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        seal::stamp(&seal::to_json(self)).1
    }

    /// Whether all that `earlier` held is still there: nothing has been erased since.
    pub fn keeps(&self, earlier: &Self) -> bool {
        (self.generation, self.erasures) == (earlier.generation, earlier.erasures)
    }

    /// When `resume` or `sweep` next has something to do.
    pub fn due(&self, next_expiry: Option<Millis>) -> Option<Millis> {
        let unembedded = self.vectors.as_ref().is_some_and(|vectors| vectors.through < self.tip.position);
        if self.unscrubbed || self.jobs.is_some() || unembedded { Some(0) } else { next_expiry }
    }
}

/// The error of an ordinary call on a damaged log.
pub(crate) fn corrupt(problem: &Problem) -> Error {
    Error::new(Code::Corrupt, format!("the store was changed from outside: {}", problem.message))
        .help("`verify_store` lists the damage, and `repair` salvages what it can")
}

/// That the store no longer holds the log up to `seen`.
pub(crate) fn replaced(seen: Tip) -> Problem {
    let position = seen.position;
    let message = format!("it was reset or restored, and no longer holds the log up to entry {position} that was seen");
    Problem { code: ProblemCode::Replaced, position, id: None, message }
}
