//! The work around the calls: opening and closing, scrubbing, deferred work, and listing and dropping spaces.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde_json::Value;

use super::api::{DropSpace, Resumed, Settings, SpaceDropped, SpaceInfo, SpacePage, Spaces};
use super::catch_up::PAGE_ROWS;
use super::commit::Draft;
use super::embedding::BATCH_TEXTS;
use super::engine::check_space_name;
use super::head::{Head, replaced};
use super::side::JOBS;
use super::{Effect, Engine, Pair, Reply, Session};
use crate::error::{Code, Error, Result};
use crate::limits::{self, at_most};
use crate::log::Ref;
use crate::log::seal::{self, Tip};

/// An erasure waits this long, in all, for readers to let go of the files.
const SCRUB_PAUSES_MS: [u32; 5] = [5, 15, 40, 100, 200];
/// A writer saves a snapshot each time that it has doubled the log, from this size on.
const SNAPSHOT_WRITES: Ref = 8 * PAGE_ROWS;
/// Opening and closing save one when this part of the log, or more, is not in the last.
const SNAPSHOT_SHARE: Ref = 50;
const SPACES_PER_PAGE: u32 = 1000;

impl Session {
    pub(super) async fn open(&self) -> Result<()> {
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
        self.close().await;
        Ok(())
    }

    /// Whether the store's log passes through `tip`.
    pub(super) async fn holds(&self, tip: Tip) -> Result<bool> {
        let Some(before) = tip.position.checked_sub(1) else { return Ok(true) };
        let (_, rows) = self.rows(before, 1).await?;
        Ok(rows.first().and_then(|row| seal::stamp_of(&row.1)) == Some(tip.hash))
    }

    pub(super) async fn close(&self) {
        let session = self.impatient();
        session.scrub(&[]).await;
        let worthwhile = self.engine.state().is_ok_and(|state| {
            let saved = state.head.snapshot.filter(|_| state.saved > 0).map_or(0, |snapshot| snapshot.tip.position);
            let length = state.head.tip.position;
            length.saturating_sub(saved) >= PAGE_ROWS.max(length / SNAPSHOT_SHARE)
        });
        if worthwhile {
            _ = session.save_snapshot().await;
        }
    }

    /// Does what may wait, after a write of some `records`. False if erased bytes are still in the files.
    pub(super) async fn after_write(&self, records: usize, erased: bool) -> bool {
        let session = self.impatient();
        let scrubbed = session.scrub(if erased { &SCRUB_PAUSES_MS } else { &[] }).await;
        if records > 0 {
            _ = session.embed_waiting(records.max(BATCH_TEXTS)).await;
        }
        if self.engine.state().is_ok_and(|state| state.written >= SNAPSHOT_WRITES.max(state.saved)) {
            _ = session.save_snapshot().await;
        }
        scrubbed
    }

    /// Makes erased bytes leave the files, if any may be there, trying again after each pause. False if they stay.
    pub(super) async fn scrub(&self, pauses_ms: &[u32]) -> bool {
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
        _ = self.amend(&|_, draft| std::mem::take(&mut draft.head.unscrubbed) && draft.head.keeps(&known)).await;
        true
    }

    pub(super) async fn resume(&self) -> Result<Resumed> {
        self.catch_up().await?;
        if self.engine.settings.embedder.is_some() {
            self.check_embedder(&self.engine.head())?;
            self.load_vectors().await?;
            if self.engine.peek().vectors.damaged {
                self.restart_vectors().await?;
            }
        }
        let scrubbed = self.scrub(&SCRUB_PAUSES_MS).await;
        let (finished, problems) = Box::pin(crate::ingest::resume(self)).await?;
        let progress = self.embed_waiting(usize::MAX).await?;
        let jobs = self.jobs().await?.len();

        let state = self.engine.state()?;
        let unembedded = self.unembedded(&state).count();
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
            problems,
            pending,
            message: format!("Records embedded: {}.{rest}", progress.embedded),
            position: state.space.position(),
        })
    }

    pub(super) async fn reembed(&self) -> Result<Resumed> {
        if self.engine.settings.embedder.is_none() {
            return Err(Error::invalid("embedder", "this handle has no embedder").help("pass `embedder` to `open`"));
        }
        self.catch_up().await?;
        self.restart_vectors().await?;
        self.resume().await
    }

    /// Keeps a job for `resume`, and returns its key. Erasure does not look into jobs, so one must hold no text or name.
    pub async fn defer(&self, job: &Value) -> Result<String> {
        self.catch_up().await?;
        let revision = AtomicU64::default();
        let keep = |_: &_, draft: &mut Draft| {
            revision.store(draft.head.revision, Relaxed);
            draft.head.jobs = Some(draft.head.revision);
            draft.change.put.push(Pair(JOBS.key(draft.head.revision), seal::to_json(job)));
            true
        };
        self.amend(&keep).await.map(|_| JOBS.key(revision.load(Relaxed)))
    }

    /// The oldest jobs that wait, each with its key.
    pub async fn jobs(&self) -> Result<Vec<(String, Value)>> {
        self.catch_up().await?;
        if self.engine.head().jobs.is_none() {
            return Ok(Vec::new());
        }
        let jobs = self.get(JOBS.all(), limits::BATCH_ITEMS as u32).await?;
        Ok(jobs.into_iter().map(|Pair(key, job)| (key, seal::parse(&job).unwrap_or_default())).collect())
    }

    /// Removes a job.
    pub async fn finish(&self, key: &str) -> Result<()> {
        let last = self.engine.head().jobs;
        let alone = self.get(JOBS.all(), 2).await?.iter().all(|Pair(other, _)| other == key);
        let remove = |_: &_, draft: &mut Draft| {
            draft.head.jobs.take_if(|newest| alone && Some(*newest) == last);
            draft.change.remove.push((key.to_owned(), key.to_owned()));
            true
        };
        self.amend(&remove).await.map(drop)
    }

    pub(super) async fn spaces(&self, request: &Spaces) -> Result<SpacePage> {
        let limit = request.limit.unwrap_or(SPACES_PER_PAGE);
        at_most("limit", limit as usize, limits::PAGE_ITEMS, "spaces")?;
        if limit == 0 {
            return Err(Error::invalid("limit", "a page holds at least one space").help("pass 1 or more"));
        }
        let due = (request.due == Some(true)).then_some(self.now);
        let (mut spaces, mut after) = (Vec::new(), request.cursor.clone().unwrap_or_default());
        loop {
            let page = self.pairs(Effect::Spaces { after: after.clone(), due, limit: limit + 1 }).await?;
            let more = page.len() > limit as usize && page.last().is_some_and(|Pair(name, _)| *name != after);
            for Pair(id, head) in page {
                after.clone_from(&id);
                // A space that cannot be read is listed, so that it can be found and repaired.
                let position = Head::decode(Some(head)).ok().map(|head| head.tip.position);
                if position != Some(0) || due.is_some() {
                    spaces.push(SpaceInfo { id, position: position.unwrap_or_default() });
                }
            }
            let full = spaces.len() > limit as usize;
            if full || !more {
                spaces.truncate(limit as usize);
                let next = spaces.last().filter(|_| full).map(|space| space.id.clone());
                return Ok(SpacePage { spaces, next, position: self.engine.head().tip.position });
            }
        }
    }

    pub(super) async fn drop_space(&self, DropSpace { id }: &DropSpace) -> Result<SpaceDropped> {
        check_space_name("id", id)?;
        let own = **id == *self.engine.name;
        let target = if own { self.clone() } else { self.on(Engine::with(id, Settings::default(), None).0) };
        let mut bytes = target.rows(0, 0).await?.0;
        let existed = loop {
            if bytes.is_none() {
                break false;
            }
            let found = Head::salvage(&bytes)?;
            let existed = found.as_ref().is_none_or(|head| head.tip.position > 0);
            let known = found.unwrap_or(Head { bytes, ..Head::default() });
            if target.commit(Draft::replacing(known.clone(), self.now)).await? {
                break existed;
            }
            bytes = target.rows(0, 0).await?.0;
            known.expect_moved(&bytes)?;
        };
        if own {
            *self.engine.state_mut() = <_>::default();
        }
        target.catch_up().await?;
        let complete = target.scrub(&SCRUB_PAUSES_MS).await;
        self.engine.owes_scrub.fetch_or(!complete, Relaxed);
        Ok(SpaceDropped { id: id.clone(), existed, complete, position: self.engine.head().tip.position })
    }
}
