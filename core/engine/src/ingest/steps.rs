//! Several ordinary operations, perhaps by several actors, decided one after the other and committed as one.

use stillso_rules::ops::{self, Aids, Call, Forget};
use stillso_space::space::Space;
use stillso_types::api::{
    Answer, GetPolicy, Inspect, Inspection, List, Listed, Listing, Policy, Position, Read, Remember, Remembered, Write,
};
use stillso_types::error::{Error, Result};
use stillso_types::handle::Handle;
use stillso_types::limits::PAGE_ITEMS;

use crate::host::Session;

/// Takes the answer that an operation is known to give out of its `Answer`.
macro_rules! answer {
    ($type:ident, $answer:expr) => {
        match $answer {
            stillso_types::api::Answer::$type(answer) => Ok(*answer),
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

    /// Does what a user's turn asks to have forgotten, and returns the ids of what went.
    pub fn forget(&mut self, handle: &Handle, request: &Forget) -> Result<Vec<String>> {
        let (ids, entries) = ops::forget(self.space, &Call { handle, ..self.call }, request)?;
        for entry in entries {
            self.space.stage(entry);
        }
        Ok(ids)
    }

    /// As [`Self::forget`], for each of these turns that asks for it in so many words.
    pub fn forget_as_asked(&mut self, handle: &Handle, turns: &[String]) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for turn in turns {
            ids.extend(self.forget(handle, &Forget { turn, ..Forget::default() })?);
        }
        Ok(ids)
    }

    /// See [`ops::is_users_own`].
    pub fn is_users_own(&self, handle: &Handle, name: &str, id: &str) -> bool {
        ops::is_users_own(self.space, &Call { handle, ..self.call }, name, id)
    }

    /// See [`ops::own_word_of`].
    pub fn own_word_of(&self, handle: &Handle, turn: &str) -> Option<String> {
        ops::own_word_of(self.space, &Call { handle, ..self.call }, turn)
    }

    pub fn inspect(&self, handle: &Handle, id: &str) -> Result<Inspection> {
        answer!(Inspection, self.read(handle, &Read::Inspect(Inspect { id: id.to_owned(), space: None }.into()))?)
    }

    pub fn policy(&self, handle: &Handle, scope: &str) -> Result<Policy> {
        answer!(Policy, self.read(handle, &Read::GetPolicy(GetPolicy { scope: Some(scope.to_owned()) }.into()))?)
    }

    /// What is written does not depend on the cited sources, so none is looked at.
    fn read(&self, handle: &Handle, request: &Read) -> Result<Answer> {
        ops::read(self.space, &Call { handle, citations: None, ..self.call }, request, &Aids::default())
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

    fn page(&self, handle: &Handle, filter: List) -> Result<Listing> {
        answer!(Listing, self.read(handle, &Read::List(filter.into()))?)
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
