//! Several ordinary operations, perhaps by several actors, decided one after the other and committed as one.

use crate::api::{Answer, Remember, Remembered, Write};
use crate::error::{Error, Result};
use crate::handle::Handle;
use crate::host::Session;
use crate::ops::{self, Call};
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
        let (answer, entries) = ops::write(self.space, &Call { handle, ..self.call }, request)?;
        for entry in entries {
            self.space.stage(entry);
        }
        Ok(answer)
    }

    pub fn remember(&mut self, handle: &Handle, record: Remember) -> Result<Remembered> {
        answer!(Remembered, self.write(handle, &Write::Remember(Box::new(record)))?)
    }
}

/// Commits all that `decide` writes, unless it fails or this is a dry run. It runs again if another writer came first.
pub async fn together<T: Send>(
    session: &Session,
    dry_run: bool,
    decide: &(dyn Fn(&mut Steps) -> Result<T> + Sync),
) -> Result<T> {
    session
        .transact(&|space: &mut Space, call: &Call| {
            let start = space.position();
            let outcome = decide(&mut Steps { space, call: *call });
            let entries = space.truncate(start);
            Ok((outcome?, if dry_run { Vec::new() } else { entries }))
        })
        .await
}
