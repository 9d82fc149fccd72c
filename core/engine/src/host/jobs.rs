//! Work that waits for a model. It is kept beside the log until `resume` has done it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde_json::Value;
use stillso_space::log::seal;
use stillso_types::error::Result;
use stillso_types::limits;

use super::commit::PendingCommit;
use super::side::JOBS;
use super::{Pair, Session};

impl Session {
    /// Keeps a job for `resume`, and returns its key. Erasure does not look into jobs, so one holds no text or name.
    pub async fn defer(&self, job: &Value) -> Result<String> {
        self.catch_up().await?;
        let number = AtomicU64::default();
        let keep = |_: &_, pending: &mut PendingCommit| {
            pending.add_job(job);
            number.store(pending.head.revision, Relaxed);
            true
        };
        self.amend(&keep).await.map(|_| JOBS.key(number.load(Relaxed)))
    }

    /// The oldest jobs that wait, each with its key.
    pub async fn jobs(&self) -> Result<Vec<(String, Value)>> {
        self.catch_up().await?;
        if self.engine.head().jobs.is_none() { Ok(Vec::new()) } else { self.stored_jobs().await }
    }

    pub(crate) async fn stored_jobs(&self) -> Result<Vec<(String, Value)>> {
        let jobs = self.get(JOBS.all(), limits::BATCH_ITEMS as u32).await?;
        Ok(jobs.into_iter().map(|Pair(key, job)| (key, seal::parse(&job).unwrap_or_default())).collect())
    }

    /// Removes a job.
    pub async fn finish(&self, key: &str) -> Result<()> {
        let last = self.engine.head().jobs;
        let alone = self.get(JOBS.all(), 2).await?.iter().all(|Pair(other, _)| other == key);
        let remove = |_: &_, pending: &mut PendingCommit| {
            pending.head.jobs.take_if(|newest| alone && Some(*newest) == last);
            pending.change.remove.push((key.to_owned(), key.to_owned()));
            true
        };
        self.amend(&remove).await.map(drop)
    }
}

impl PendingCommit {
    /// A job's number is a revision, so it is never used again.
    pub(crate) fn add_job(&mut self, job: &Value) {
        self.head.revision += 1;
        self.head.jobs = Some(self.head.revision);
        self.change.put.push(Pair(JOBS.key(self.head.revision), seal::to_json(job)));
    }
}
