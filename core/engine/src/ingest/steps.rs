//! Several ordinary operations, perhaps by several actors, decided one after the other and committed as one.

use crate::api::{Answer, List, Listed, Listing, Position, Read, Remember, Remembered, Write};
use crate::error::{Error, Result};
use crate::handle::Handle;
use crate::host::Session;
use crate::limits::PAGE_ITEMS;
use crate::ops::{self, Aids, Call};
use crate::space::Space;

/// Takes the answer that an operation is known to give out of its `Answer`.
macro_rules! answer {
    ($type:ident, $answer:expr) => {
        match $answer {
            $crate::api::Answer::$type(answer) => Ok(*answer),
            _ => Err($crate::ingest::steps::unexpected()),
        }
    };
}
pub(crate) use answer;

pub fn unexpected() -> Error {
    Error::invalid("op", "the operation gave another kind of answer")
}

/// A space in the middle of a commit. Each step sees the steps before it, and one that fails leaves no trace.
pub struct Steps<'a> {
    pub space: &'a mut Space,
    call: Call<'a>,
}

impl Steps<'_> {
    pub fn write(&mut self, handle: &Handle, request: &Write) -> Result<Answer> {
        let (answer, entries) = ops::write_derived(self.space, &Call { handle, ..self.call }, request)?;
        for entry in entries {
            self.space.stage(entry);
        }
        Ok(answer)
    }

    /// Steps may use the ids that are derived from content, so an id that a caller chose must pass this first.
    pub fn refuse_reserved_id(&self, handle: &Handle, id: &str) -> Result<()> {
        stillso_rules::derived_ids::refuse_reserved_id(self.space, handle, self.call.now, id)
    }

    pub fn remember(&mut self, handle: &Handle, record: Remember) -> Result<Remembered> {
        answer!(Remembered, self.write(handle, &Write::Remember(Box::new(record)))?)
    }

    /// One page of records.
    pub fn list(&self, handle: &Handle, filter: List) -> Result<Vec<Listed>> {
        self.page(handle, filter).map(|listing| listing.records)
    }

    /// Every page of records.
    pub fn list_all(&self, handle: &Handle, filter: List) -> Result<Vec<Listed>> {
        let (mut records, mut cursor) = (Vec::new(), None);
        loop {
            let page = self.page(handle, List { cursor, limit: Some(PAGE_ITEMS as u32), ..filter.clone() })?;
            records.extend(page.records);
            cursor = page.next;
            if cursor.is_none() {
                return Ok(records);
            }
        }
    }

    /// What is written does not depend on the cited sources, so none is looked at.
    fn page(&self, handle: &Handle, filter: List) -> Result<Listing> {
        let call = Call { handle, citations: None, ..self.call };
        answer!(Listing, ops::read(self.space, &call, &Read::List(filter.into()), &Aids::default())?)
    }
}

/// Commits all that `decide` writes, unless it fails or this is a dry run. It runs again if another writer came first.
pub async fn together<T: Send>(
    session: &Session,
    dry_run: bool,
    decide: &(dyn Fn(&mut Steps) -> Result<T> + Sync),
) -> Result<(T, Position)> {
    let in_steps = |space: &mut Space, call: &Call| {
        let start = space.position();
        let outcome = decide(&mut Steps { space, call: *call });
        let mut entries = space.truncate(start);
        if dry_run {
            entries.clear();
        }
        let position = start + entries.len() as Position;
        Ok(((outcome?, position), entries))
    };
    session.transact(in_steps).await
}

/// One page of records.
pub async fn list(session: &Session, filter: List) -> Result<Listing> {
    answer!(Listing, session.read(&Read::List(filter.into())).await?)
}

/// Every page of records.
pub async fn list_all(session: &Session, filter: List) -> Result<Listing> {
    let (mut records, mut cursor) = (Vec::new(), None);
    loop {
        let page = list(session, List { cursor, limit: Some(PAGE_ITEMS as u32), ..filter.clone() }).await?;
        records.extend(page.records);
        cursor = page.next;
        if cursor.is_none() {
            return Ok(Listing { records, next: None, position: page.position });
        }
    }
}

/// A message that gives each count but those of zero, such as "Added: 2. Ended: 1.".
pub fn counted(counts: &[(&str, usize)], otherwise: &str) -> String {
    let given = counts.iter().filter(|(_, count)| *count > 0).map(|(name, count)| format!("{name}: {count}."));
    Some(given.collect::<Vec<_>>().join(" ")).filter(|all| !all.is_empty()).unwrap_or_else(|| otherwise.to_owned())
}
