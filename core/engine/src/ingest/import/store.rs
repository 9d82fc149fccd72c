//! Stores what a file holds. What is here already stays as it is, and what was erased here stays out.

use rustc_hash::FxHashSet;
use stillso_rules::derived_ids::{Copies, digest};
use stillso_types::api::{ImportFormat, Imported};
use stillso_types::api::{Origin, Remember, RememberMany, RowAction, Standing, SyncTable, Write, WriteEffect};
use stillso_types::error::{Code, Error, Result};
use stillso_types::handle::Handle;

use super::InputLocation;
use super::found::{Found, Item};
use crate::ingest::messages::{Conversation, Party};
use crate::ingest::steps::{Steps, answer};
use crate::ingest::thread::{Placed, Thread};

/// How many records go into one `remember_many`. One that was erased costs a second look at those before it.
const BATCH: usize = 128;

struct Importer<'a, 'b> {
    steps: &'a mut Steps<'b>,
    handle: &'a Handle,
    found: &'a Found<'a>,
    done: Imported,
    /// The records that are about to be written, each with its place and whether it was redacted.
    batch: Vec<(Remember, InputLocation, bool)>,
    /// The digests of the records in `batch`.
    batched: FxHashSet<String>,
    /// The ids that the file gives to records that stayed out.
    refused: FxHashSet<String>,
}

/// Also returns the ids of the users' new turns. The answer's `message` holds only a table's warning, if it has one.
pub fn store(steps: &mut Steps, handle: &Handle, found: &Found, dry_run: bool) -> Result<(Imported, Vec<String>)> {
    let (done, batch, batched, refused) = Default::default();
    let mut importer = Importer { steps, handle, found, done, batch, batched, refused };
    for item in &found.items {
        if let Some(id) = &item.record.id {
            importer.steps.refuse_reserved_id(handle, id).map_err(|error| item.place.locate(error))?;
        }
    }
    let is_row = |item: &&Item| found.format == ImportFormat::Csv && item.record.subject.is_some();
    let (rows, others): (Vec<&Item>, Vec<&Item>) = found.items.iter().partition(is_row);
    if !rows.is_empty() {
        importer.sync(&rows, dry_run)?;
    }
    others.into_iter().try_for_each(|item| importer.item(item))?;
    importer.flush()?;
    let mut said = Vec::new();
    for (name, conversation) in &found.conversations {
        said.extend(importer.conversation(name.as_deref(), conversation)?);
    }
    Ok((importer.done, said))
}

/// The index in a path such as `records[3].value`, and the error as it would be for that record alone.
fn record_at(error: &Error) -> Option<(usize, Error)> {
    let (index, field) = error.path.as_deref()?.strip_prefix("records[")?.split_once(']')?;
    let mut alone = error.clone();
    alone.path = field.strip_prefix('.').map(str::to_owned);
    Some((index.parse().ok()?, alone))
}

impl Importer<'_, '_> {
    /// Makes the table's rules match its rows.
    fn sync(&mut self, rows: &[&Item], dry_run: bool) -> Result<()> {
        let source = self.found.source.clone().ok_or_else(|| {
            Error::invalid("source", "the table has no name, so its next version could not be compared with it")
                .help("set `source` (--source) to a name for the table")
        })?;
        let records = rows.iter().map(|row| row.record.clone()).collect();
        let table = SyncTable { source, records, scope: Some(self.found.scope.to_owned()), dry_run: None };
        let synced = self.steps.write(self.handle, &Write::SyncTable(table.into())).map_err(|error| {
            let located = record_at(&error).and_then(|(index, error)| Some(rows.get(index)?.place.locate(error)));
            let mut error = located.unwrap_or(error);
            let other = error.message.rsplit_once(" as row ").and_then(|(start, index)| {
                Some(format!("{start} as {}", rows.get(index.parse::<usize>().ok()?)?.place))
            });
            if let Some(other) = other {
                error.message = other;
            }
            if error.code == Code::Erased { error.help("remove the row from the table") } else { error }
        })?;
        let mut synced = answer!(Synced, synced)?;
        let space = &*self.steps.space;
        for row in synced.diff.iter_mut().filter(|row| matches!(row.action, RowAction::Add | RowAction::Revise)) {
            let written = row.id.as_ref().and_then(|id| space.record(space.find(id)?));
            let awaits = !synced.applied || written.is_some_and(|record| record.head.standing == Standing::Proposed);
            self.done.proposed += u32::from(awaits);
            row.id.take_if(|_| dry_run);
        }
        self.done = Imported {
            added: synced.added,
            revised: synced.revised,
            unchanged: synced.confirmed,
            ended: synced.ended,
            conflicts: synced.conflicts,
            message: synced.warning.unwrap_or_default(),
            proposed: self.done.proposed + if synced.applied { 0 } else { synced.ended },
            redacted: rows.iter().filter(|row| row.redacted).count() as u32,
            diff: synced.diff,
            draft: synced.id.filter(|_| !dry_run),
            ..Imported::default()
        };
        Ok(())
    }

    fn item(&mut self, item: &Item) -> Result<()> {
        let mut record = item.record.clone();
        record.scope.get_or_insert_with(|| self.found.scope.to_owned());
        record.source = record.source.or_else(|| self.found.source.clone());
        if record.id.is_none() {
            if !self.batched.insert(item.digest.clone()) {
                self.flush()?;
                self.batched.insert(item.digest.clone());
            }
            let (space, scope) = (&*self.steps.space, record.scope.as_deref().unwrap_or_default());
            let is_import = |at| {
                let origin = |stored: stillso_space::space::StoredRecord| stored.body.origin;
                space.record(at).is_none_or(|stored| Some(origin(stored)) == record.origin)
            };
            let mut copies = Copies::find(space, self.handle, scope, &item.digest, &is_import);
            let Some(versions) = copies.stored.iter().map(|&at| space.record(at)).collect::<Option<Vec<_>>>() else {
                self.done.refused += 1;
                return Ok(());
            };
            if let Some(latest) = versions.last() {
                let older = record.stated_at.zip(latest.body.stated_at).is_some_and(|(new, old)| new.start < old);
                if !item.revisable || older || latest.body.text.as_deref() == record.text.as_deref() {
                    self.done.unchanged += 1;
                    return Ok(());
                }
                record.replaces = Some(vec![latest.id().to_owned()]);
            }
            record.id = Some(copies.next_id());
        }
        self.push(record, item.place, item.redacted)
    }

    /// Stores the turns that are new, and returns the ids of the users'.
    fn conversation(&mut self, own_name: Option<&str>, conversation: &Conversation) -> Result<Vec<String>> {
        let Conversation { turns, skipped, .. } = conversation;
        self.done.skipped += skipped;
        // A log that has grown, or was renamed, still opens with the same turns.
        let opening: Vec<&str> = turns.iter().take(2).map(|turn| turn.text.as_str()).collect();
        let own_name = own_name.map_or_else(|| format!("chat-{}", digest(&opening)), str::to_owned);
        let name = match self.found.thread {
            Some(given) if self.found.conversations.len() == 1 => given.to_owned(),
            Some(given) => format!("{given}/{own_name}"),
            None => own_name,
        };

        let thread = Thread { scope: self.found.scope, name: Some(&name), caller: self.handle, caller_speaks: false };
        let mut said = Vec::new();
        for (turn, Placed { record, is_new }) in turns.iter().zip(thread.place(self.steps.space, turns)) {
            let space = &*self.steps.space;
            if is_new {
                said.extend(record.id.clone().filter(|_| turn.party == Party::User));
                self.push(Remember { origin: Some(Origin::Imported), ..record }, turn.place, turn.redacted)?;
            } else if record.id.and_then(|id| space.record(space.find(&id)?)).is_some() {
                self.done.unchanged += 1;
            } else {
                self.done.refused += 1;
            }
        }
        self.flush().map(|()| said)
    }

    fn push(&mut self, record: Remember, place: InputLocation, redacted: bool) -> Result<()> {
        self.batch.push((record, place, redacted));
        if self.batch.len() < BATCH { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<()> {
        self.batched.clear();
        let mut rest = std::mem::take(&mut self.batch);
        let mut count = rest.len();
        while !rest.is_empty() {
            let records = rest.iter().take(count).map(|(record, ..)| record.clone()).collect();
            match self.steps.write(self.handle, &Write::RememberMany(RememberMany { records }.into())) {
                Ok(written) => {
                    for (result, (.., redacted)) in
                        answer!(RememberedMany, written)?.results.iter().zip(rest.drain(..count))
                    {
                        self.count(result.effect, redacted);
                    }
                    count = rest.len();
                }
                Err(error) => match record_at(&error) {
                    Some((0, error)) => {
                        let (record, place, _) = rest.remove(0);
                        self.refuse(record, place.locate(error))?;
                        count = rest.len();
                    }
                    Some((index, _)) if index < count => count = index,
                    _ => return Err(error),
                },
            }
        }
        Ok(())
    }

    fn count(&mut self, effect: WriteEffect, redacted: bool) {
        let is_new = effect != WriteEffect::Duplicate;
        self.done.unchanged += u32::from(!is_new);
        self.done.added += u32::from(is_new);
        self.done.conflicts += u32::from(effect == WriteEffect::Conflict);
        self.done.proposed += u32::from(effect == WriteEffect::Proposed);
        self.done.redacted += u32::from(is_new && redacted);
    }

    /// Passes over a record that was erased here, or is based on one. Any other fault fails the import.
    fn refuse(&mut self, record: Remember, error: Error) -> Result<()> {
        if error.code != Code::Erased && !record.based_on.iter().flatten().any(|id| self.refused.contains(id)) {
            return Err(error);
        }
        self.refused.extend(record.id);
        self.done.refused += 1;
        Ok(())
    }
}
