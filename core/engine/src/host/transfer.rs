//! Export and import: a space's log, receipts and jobs as JSON Lines, between a header and a line that marks the end.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use stillso_rules::ops::{self, Call, Disclosure};
use stillso_space::log::chain::Chain;
use stillso_space::log::seal::{self, FORMAT, Hash, Kept, Row, Tip};
use stillso_space::log::{Act, Entry, Ref};
use stillso_space::space::Space;
use stillso_types::api::Imported;
use stillso_types::api::Receipt;
use stillso_types::api::{Export, Exported, Position};
use stillso_types::error::{Code, Error, Result};
use stillso_types::limits::{self, at_most};
use stillso_types::sorting::Collecting;

use super::catch_up::PAGE_ROWS;
use super::commit::PendingCommit;
use super::head::{Head, corrupt};
use super::merge::{Merger, Tally};
use super::turns::Contest;
use super::writing::is_record;
use super::{Lines, Session};

/// Any line of an export.
#[derive(Deserialize)]
struct Line<'a> {
    /// In the header: the format.
    stillso: Option<u32>,
    #[serde(borrow)]
    envelope: Option<&'a RawValue>,
    #[serde(borrow)]
    payload: Option<&'a RawValue>,
    receipt: Option<Receipt>,
    job: Option<Value>,
    end: Option<Tip>,
}

/// A whole export, checked.
#[derive(Default)]
pub(crate) struct File {
    rows: Vec<Row>,
    pub entries: Vec<Entry>,
    /// The line of each entry.
    pub lines: Vec<usize>,
    receipts: Vec<Receipt>,
    jobs: Vec<Value>,
    tip: Tip,
}

impl Session {
    /// Exports what concerns one scope, subject, source or actor, as of one instant.
    pub(crate) async fn export_part(&self, request: &Export) -> Result<Exported> {
        let citations = self.citations();
        let call = Call { citations: None, ..self.rules_call(Hash::default(), &citations) };
        let disclose = |space: &Space| (ops::disclose(space, &call, request), space.position());
        let (disclosure, position) = self.look(disclose).await?;
        let Disclosure { lines, records } = disclosure?;
        for page in lines.chunks(PAGE_ROWS as usize) {
            self.push(page.to_vec()).await?;
        }
        Ok(Exported { records, position })
    }

    pub(crate) async fn export(&self) -> Result<Exported> {
        self.catch_up().await?;
        let (mut chain, mut records, generation) = (Chain::after(Tip::default()), 0, self.engine.head().generation);
        let mut lines = vec![format!(r#"{{"stillso":{FORMAT}}}"#)];
        loop {
            let page_end = chain.position().saturating_add(PAGE_ROWS);
            let (bytes, rows) = self.rows(chain.position(), PAGE_ROWS).await?;
            let head = Head::decode(bytes)?;
            if generation != head.generation {
                let message = "the space was dropped or repaired during the export";
                return Err(Error::new(Code::Outdated, message).help("export it again"));
            }
            for row @ Row(at, envelope, payload) in &rows {
                let Some(mut entry) = chain.take(row)? else { continue };
                // A restore of part of the store may have put back what was erased.
                entry.content.take_if(|_| self.engine.peek().space.erased_by(Ref::new(*at)).is_some());
                records += u32::from(is_record(&entry));
                // An entry of a later release that this one skips keeps its payload.
                let kept = entry.content.is_some() || entry.act == Act::Skip;
                let payload = payload.as_deref().filter(|bytes| kept && bytes.starts_with(b"{")).unwrap_or(b"null");
                let line = [br#"{"envelope":"#, &envelope[..], br#","payload":"#, payload, b"}"].concat();
                lines.push(String::from_utf8_lossy(&line).into_owned());
            }
            // Following the head to its end takes in any erasure that has emptied a page on the way.
            let last_page = chain.end_page(page_end, head.tip).map_err(corrupt)?;
            if last_page {
                let receipts = self.stored_receipts(0, head.receipts).await?;
                lines.extend(receipts.iter().map(|(_, receipt)| line_of("receipt", receipt)));
                lines.extend(self.stored_jobs().await?.iter().map(|(_, job)| line_of("job", job)));
                lines.push(line_of("end", &head.tip));
            }
            self.push(std::mem::take(&mut lines)).await?;
            if last_page {
                return Ok(Exported { records, position: head.tip.position });
            }
        }
    }

    /// Reads an export into this space: all of it, or nothing.
    pub(crate) async fn import(&self, lines: Lines, dry_run: bool) -> Result<Imported> {
        let file = self.read_file(lines).await?;
        let Tally { added, unchanged, refused, erased } = self.in_turn(Box::pin(self.take_in(&file, dry_run))).await?;
        drop(file);
        if !dry_run {
            self.after_write(added as usize, true).await;
        }
        let message = format!(
            "Records added: {added}. Here already: {unchanged}. Kept out by an erasure: {refused}. Erased: {erased}."
        );
        let position = self.engine.head().tip.position;
        Ok(Imported { added, unchanged, refused, erased, dry_run, message, position, ..Imported::default() })
    }

    async fn read_file(&self, mut lines: Lines) -> Result<File> {
        let (mut file, mut chain) = (File::default(), Chain::after(Tip::default()));
        let header = lines.next(self).await?;
        let header = header.ok_or_else(|| Error::invalid("", "the input is empty").help("pass what `export` wrote"))?;
        match serde_json::from_str(&header) {
            Ok(Line { stillso: Some(FORMAT), .. }) => {}
            Ok(Line { stillso: Some(_), .. }) => return Err(seal::newer_format("this export")),
            _ => return Err(lines.error("it is not the header of an export").help("pass what `export` wrote")),
        }
        let bad = |lines: &Lines, message: &str| lines.error(message).help("use the file as `export` wrote it");
        while let Some(text) = lines.next(self).await? {
            let line = serde_json::from_str(&text).ok();
            let ended = matches!(line, Some(Line { end: Some(_), .. }));
            match line {
                Some(Line { end: end @ Some(_), .. }) => chain.finish(end),
                Some(Line { envelope: Some(envelope), payload, .. }) => {
                    at_most("", file.rows.len(), limits::SPACE_ENTRIES, "entries in one space")?;
                    let row = row_of(chain.position() + 1, envelope, payload);
                    file.entries.extend(chain.take(&row)?);
                    file.rows.push(row);
                    file.lines.push(lines.number);
                }
                Some(Line { receipt: Some(receipt), .. }) => file.receipts.push(receipt),
                Some(Line { job: Some(job), .. }) => file.jobs.push(job),
                _ => return Err(bad(&lines, "it is not a line of an export")),
            }
            if let Some(problem) = chain.problems.first() {
                return Err(bad(&lines, &format!("{}, or a line before it is missing", problem.message)));
            }
            if ended {
                return match lines.next(self).await? {
                    Some(_) => Err(bad(&lines, "it follows the end of the export")),
                    None => Ok(File { tip: chain.tip(), ..file }),
                };
            }
        }
        Err(bad(&lines, "the export is cut short after it"))
    }

    async fn take_in(&self, file: &File, dry_run: bool) -> Result<Tally> {
        let (rules_seed, salt_seed) = (self.draw(), self.draw());
        let mut contest = Contest::default();
        loop {
            self.await_turn().await?;
            let waiting = self.jobs().await?;
            self.load_whole().await?;
            let (mut pending, tally) = {
                let state = self.engine.state()?;
                let mut pending = PendingCommit::on(&state);
                let tally = match file.continues(state.head.tip) {
                    true => file.append_to(&mut pending, &state.space)?,
                    false => {
                        let (entries, tally) =
                            Merger::merge(&state.space, file, &self.rules_call(rules_seed, &self.citations()))?;
                        pending.seal(entries, salt_seed);
                        tally
                    }
                };
                (pending, tally)
            };
            pending.add_receipts(&file.receipts);
            for job in file.jobs.iter().filter(|&job| waiting.iter().all(|(_, other)| other != job)) {
                pending.add_job(job);
            }
            let known = pending.known.clone();
            if dry_run || pending.entries.is_empty() || self.append(pending).await? {
                return Ok(tally);
            }
            self.contend(&known, true, &mut contest).await?;
        }
    }
}

fn line_of(name: &str, value: &impl Serialize) -> String {
    format!(r#"{{"{name}":{}}}"#, String::from_utf8_lossy(&seal::to_json(value)))
}

/// The row that a line holds, as it was before any tool respaced or reordered its JSON.
fn row_of(position: Position, envelope: &RawValue, payload: Option<&RawValue>) -> Row {
    #[derive(Deserialize)]
    struct Stamped {
        hash: Hash,
    }
    let row = Row(position, envelope.get().into(), payload.map(|payload| payload.get().into()));
    if row.unseal().is_ok_and(|unsealed| unsealed.is_some_and(|unsealed| unsealed.payload != Kept::Edited)) {
        return row;
    }
    let written = seal::parse::<Stamped>(&row.1).map(|stamped| stamped.hash);
    row.respelt().filter(|respelt| seal::stamp_of(&respelt.1) == written).unwrap_or(row)
}

impl File {
    /// Whether the file's log passes through `tip`, as any does through that of an empty space.
    fn continues(&self, tip: Tip) -> bool {
        let Some(last) = (tip.position as usize).checked_sub(1) else { return true };
        self.rows.get(last).and_then(|row| seal::stamp_of(&row.1)) == Some(tip.hash)
    }

    /// Adds the rest of the file to a log that it continues, byte for byte.
    fn append_to(&self, pending: &mut PendingCommit, space: &Space) -> Result<Tally> {
        let here = space.position();
        let erased: BTreeSet<Ref> = self.entries.iter().flat_map(|entry| entry.act.erases()).copied().collect_set();
        let mut tally = Tally::default();
        for ((at, entry), line) in Ref::all().zip(&self.entries).zip(&self.lines) {
            match (at <= here, erased.contains(&at)) {
                (true, true) => tally.erased += u32::from(space.record(at).is_some()),
                (true, false) => tally.unchanged += u32::from(is_record(entry)),
                (false, gone) => {
                    tally.added += u32::from(is_record(entry) && !gone);
                    pending.entries.push(checked(entry, at, *line)?);
                }
            }
        }
        pending.change.rows.extend(self.rows.iter().skip(here as usize).cloned());
        pending.head.tip = self.tip;
        Ok(tally)
    }
}

/// A copy of the entry at `at`, unless it refers forwards. The log would not load with such an entry in it.
pub(crate) fn checked(entry: &Entry, at: Ref, line: usize) -> Result<Entry> {
    let (mut entry, mut latest) = (entry.clone(), entry.actor);
    entry.act.map_refs(&mut |other| latest = latest.max(*other));
    if latest < at {
        return Ok(entry);
    }
    Err(Error::invalid(&format!("line {line}"), format!("the entry on line {line} refers to a later one")))
}
