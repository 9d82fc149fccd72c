//! Follows a log row by row, and notes each place where it is not as it was written.

use std::collections::{BTreeMap, BTreeSet};

use stillso_types::api::{Position, Problem, ProblemCode};
use stillso_types::error::Result;

use super::seal::{Hash, Kept, Row, Tip, Unsealed};
use super::{Act, Entry, Ref};

const PROBLEMS_KEPT: usize = 1000;

/// The state of one pass over a log.
#[derive(Debug)]
pub struct Chain {
    position: Position,
    /// `None` after an entry whose hash is unknown.
    hash: Option<Hash>,
    /// The entries with no payload that no erasure has accounted for yet, with their records' ids.
    gone: BTreeMap<Position, Option<String>>,
    /// If it is set, the entries with a payload are gathered here, to find erased content that has come back.
    present: Option<BTreeSet<Position>>,
    pub problems: Vec<Problem>,
}

impl Chain {
    /// A pass over what follows `tip`. An erasure may overtake it, so it expects to see some content that goes later.
    pub fn after(tip: Tip) -> Self {
        Self { position: tip.position, hash: Some(tip.hash), gone: BTreeMap::new(), present: None, problems: vec![] }
    }

    /// A pass over a whole log that is not being erased from.
    pub fn strict() -> Self {
        Self { present: Some(BTreeSet::new()), ..Self::after(Tip::default()) }
    }

    pub fn position(&self) -> Position {
        self.position
    }

    pub fn tip(&self) -> Tip {
        Tip { position: self.position, hash: self.hash.unwrap_or_default() }
    }

    fn note(&mut self, code: ProblemCode, position: Position, id: Option<String>, message: String) {
        if self.problems.len() < PROBLEMS_KEPT {
            self.problems.push(Problem { code, position, id, message });
        }
    }

    /// Moves on to `position`, noting that the entries up to it are absent.
    fn skip_to(&mut self, position: Position, code: ProblemCode) {
        if position > self.position {
            let first = self.position + 1;
            let message = match position - first {
                0 => format!("entry {first} is missing"),
                _ => format!("entries {first} to {position} are missing"),
            };
            self.note(code, first, None, message);
            (self.position, self.hash) = (position, None);
        }
    }

    /// Reads the next row. `None` if its envelope is unusable.
    pub fn take(&mut self, row: &Row) -> Result<Option<Entry>> {
        let at = row.0;
        if at <= self.position {
            self.note(ProblemCode::Edited, at, None, format!("entry {at} is repeated or out of order"));
            return Ok(None);
        }
        self.skip_to(at - 1, ProblemCode::Missing);
        self.position = at;
        let expected = self.hash.take();
        let Some(Unsealed { tip, previous, entry, payload }) = row.unseal()? else {
            self.note(ProblemCode::Edited, at, None, format!("entry {at} is not as it was written"));
            return Ok(None);
        };
        self.hash = Some(tip.hash);
        let id = || if let Act::Assert(header) = &entry.act { Some(header.id.to_string()) } else { None };
        if expected.is_some_and(|expected| expected != previous) {
            self.note(ProblemCode::Replaced, at, id(), format!("entry {at} belongs to another history"));
        }
        match (payload, &mut self.present) {
            (Kept::Intact, Some(present)) if entry.content.is_some() => _ = present.insert(at),
            (Kept::Intact, _) => {}
            (Kept::Gone, _) => _ = self.gone.insert(at, id()),
            (Kept::Edited, _) => {
                self.note(ProblemCode::Edited, at, id(), format!("the content of entry {at} is not as it was written"));
            }
        }
        for &erased in entry.act.erases() {
            self.gone.remove(&erased.position());
            if self.present.as_mut().is_some_and(|present| present.remove(&erased.position())) {
                self.note(
                    ProblemCode::Unerased,
                    erased.position(),
                    None,
                    format!("entry {erased} was erased, yet has content"),
                );
            }
        }
        Ok(Some(entry))
    }

    /// For a reader that accepts no damage: ends a page that should reach `page_end`, and says if the log ends in it.
    pub fn end_page(&mut self, page_end: Position, end: Tip) -> Result<bool, &Problem> {
        let last_page = end.position <= page_end;
        match last_page {
            true => self.finish(Some(end)),
            false => self.skip_to(page_end, ProblemCode::Missing),
        }
        self.problems.first().map_or(Ok(last_page), Err)
    }

    /// Ends the pass. The log should have reached `end`, if that is known.
    pub fn finish(&mut self, end: Option<Tip>) {
        if let Some(end) = end {
            self.skip_to(end.position, ProblemCode::Truncated);
            if self.position > end.position || self.hash.is_some_and(|hash| hash != end.hash) {
                let message = format!("the log does not end at entry {}, as was recorded", end.position);
                self.note(ProblemCode::Replaced, end.position, None, message);
            }
        }
        for (at, id) in std::mem::take(&mut self.gone) {
            self.note(ProblemCode::Missing, at, id, format!("the content of entry {at} is gone, and was not erased"));
        }
    }
}

impl Act {
    /// The entries whose payloads this act deletes.
    pub fn erases(&self) -> &[Ref] {
        match self {
            Self::Erase(deletion) => &deletion.entries,
            _ => &[],
        }
    }
}
