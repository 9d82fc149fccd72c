//! The work around the calls: opening and closing, scrubbing, and resuming what was deferred.

use std::sync::atomic::Ordering::Relaxed;

use stillso_space::log::seal::{self, Tip};
use stillso_types::api::{Position, Resumed};
use stillso_types::error::{Code, Error, Result};

use super::catch_up::PAGE_ROWS;
use super::embedding::BATCH_TEXTS;
use super::head::replaced;
use super::task::Work;
use super::{Effect, Reply, Session};

/// An erasure waits this long, in all, for readers to let go of the files.
pub(crate) const SCRUB_PAUSES_MS: [u32; 5] = [5, 15, 40, 100, 200];
/// Fewer entries than this are replayed about as quickly as a snapshot is fetched.
const SNAPSHOT_ENTRIES: Position = 256;

/// A write saves a tail that is this many times the least that is saved on closing.
const UNCLOSED_TAILS: Position = 8;

/// Whether a log of this length has outgrown a snapshot of `saved` entries: by a quarter if it is short, and by a
/// fiftieth if it is long.
fn outgrows(length: Position, saved: Position) -> bool {
    length.saturating_sub(saved) >= (length / 4).clamp(SNAPSHOT_ENTRIES, PAGE_ROWS).max(length / 50)
}

impl Session {
    pub(crate) async fn open(&self) -> Result<()> {
        // A file that is not ours fails here. A log of ours that is damaged does not, so that it can be repaired.
        let caught_up = self.catch_up().await;
        if let Err(error) = &caught_up
            && (error.code != Code::Corrupt || self.rows(0, 0).await.is_err())
        {
            return caught_up;
        }
        if let Some(expected) = self.engine.expect
            && !self.holds(expected).await?
        {
            return Err(Error::new(
                Code::Corrupt,
                format!("the store is not as expected: {}", replaced(expected).message),
            )
            .at("expect")
            .help("check that it is the right store and space; to accept it as it is, open it without `expect`"));
        }
        if self.impatient().others_await_scrub().await {
            self.engine.owes_scrub.store(true, Relaxed);
        }
        self.tidy().await;
        Ok(())
    }

    /// Whether the store's log passes through `tip`.
    pub(crate) async fn holds(&self, tip: Tip) -> Result<bool> {
        let Some(before) = tip.position.checked_sub(1) else { return Ok(true) };
        let (_, rows) = self.rows(before, 1).await?;
        Ok(rows.first().and_then(|row| seal::stamp_of(&row.1)) == Some(tip.hash))
    }

    /// Finishes an erasure that a crash cut short, and saves a snapshot. It is done on loading and on closing, so that
    /// no call in between waits for a large one.
    pub(crate) async fn tidy(&self) {
        self.impatient().scrub(&[]).await;
        self.save_snapshot_if_behind().await;
    }

    /// For a large space, it adds to the segments.
    async fn save_snapshot_if_behind(&self) {
        if self.is_large(&self.engine.head()) {
            _ = self.impatient().save_segments(self.engine.settings.paging.tail_entries).await;
            return;
        }
        let worthwhile = self.engine.state().is_ok_and(|state| {
            let saved = state.head.snapshot.filter(|_| state.saved > 0).map_or(0, |snapshot| snapshot.tip.position);
            outgrows(state.head.tip.position, saved)
        });
        if worthwhile {
            _ = self.impatient().save_snapshot().await;
        }
    }

    /// Does what may wait, after a write of some `records`. False if erased bytes are still in the files.
    pub(crate) async fn after_write(&self, records: usize, erased: bool) -> bool {
        let session = self.impatient();
        let scrubbed = session.scrub(if erased { &SCRUB_PAUSES_MS } else { &[] }).await;
        if records > 0 {
            _ = session.embed_waiting(records.max(BATCH_TEXTS)).await;
        }
        // A process that is never closed must not leave the next a long tail to read.
        let is_paged = self.engine.peek().opened_on.is_some();
        if is_paged {
            _ = session.save_segments(UNCLOSED_TAILS * self.engine.settings.paging.tail_entries).await;
        }
        // Small spaces are many, and are evicted without being closed. Their snapshots cost a write little.
        let (length, saved) = self.engine.state().map_or((0, 0), |state| (state.head.tip.position, state.saved));
        if !erased && length <= PAGE_ROWS && outgrows(length, saved) {
            self.save_snapshot_if_behind().await;
        }
        scrubbed
    }

    /// Makes erased bytes leave the files, if any may be there, trying again after each pause. False if they stay.
    pub(crate) async fn scrub(&self, pauses_ms: &[u32]) -> bool {
        let known = self.engine.head();
        let owed = self.engine.owes_scrub.swap(false, Relaxed);
        if !known.unscrubbed && !owed {
            return true;
        }
        let mut pauses = pauses_ms.iter();
        while !matches!(self.ask(Effect::Scrub).await, Reply::Flag(true)) {
            let Some(&ms) = pauses.next() else {
                self.engine.owes_scrub.fetch_or(owed, Relaxed);
                return false;
            };
            _ = self.pause(ms).await;
        }
        // If this fails, the files are only scrubbed once more.
        _ = self.amend(&|_, pending| std::mem::take(&mut pending.head.unscrubbed) && pending.head.keeps(&known)).await;
        true
    }

    /// Does the deferred work. `model_jobs` runs the model's part, and gives how many it finished and what went wrong.
    pub(crate) async fn resume(&self, model_jobs: Work<'_, (u32, Vec<String>, Vec<String>)>) -> Result<Resumed> {
        self.catch_up().await?;
        if self.engine.settings.embedder.is_some() {
            self.check_embedder(&self.engine.head())?;
            self.load_vectors().await?;
            if self.engine.peek().vectors.damaged {
                self.restart_vectors().await?;
            }
        }
        let scrubbed = self.scrub(&SCRUB_PAUSES_MS).await;
        let (finished, problems, forgotten) = model_jobs.await?;
        let progress = self.embed_waiting(usize::MAX).await?;
        self.save_snapshot_if_behind().await;
        let jobs = self.jobs().await?.len();

        let (unembedded, position) =
            self.paging(|state| (self.unembedded(state).count(), state.space.position())).await?;
        let cause = progress.fault.map_or("this handle has no embedder".into(), |fault| format!("it failed: {fault}"));
        let waiting = [
            (unembedded > 0).then(|| format!(" {unembedded} wait for the embedder ({cause}).")),
            (finished > 0).then(|| format!(" Jobs that the model finished: {finished}.")),
            (jobs > 0).then(|| format!(" Jobs that wait for a model: {jobs}.")),
            (!scrubbed).then(|| " Another process keeps erased bytes from leaving the files.".to_owned()),
        ];
        let waiting: String = waiting.into_iter().flatten().collect();
        let pending = (unembedded + jobs + usize::from(!scrubbed)) as u32;
        let rest = if pending == 0 { waiting + " Nothing waits." } else { waiting };
        Ok(Resumed {
            embedded: progress.embedded,
            finished,
            forgotten,
            problems,
            pending,
            message: format!("Records embedded: {}.{rest}", progress.embedded),
            position,
        })
    }

    pub(crate) async fn reembed(&self, model_jobs: Work<'_, (u32, Vec<String>, Vec<String>)>) -> Result<Resumed> {
        if self.engine.settings.embedder.is_none() {
            return Err(Error::invalid("embedder", "this handle has no embedder").help("pass `embedder` to `open`"));
        }
        self.catch_up().await?;
        self.restart_vectors().await?;
        self.resume(model_jobs).await
    }
}
