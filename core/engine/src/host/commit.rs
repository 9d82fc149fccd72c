//! Commits a change exactly once, through contention and lost acknowledgements.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use stillso_space::log::Entry;
use stillso_types::error::{Code, Error, Result};
use stillso_types::time::Millis;

use super::head::Head;
use super::state::State;
use super::{Effect, Lock, Reply, Session, Shape, StoreChange};

/// The attempts that follow a rival's commit at once. Later ones wait, up to `LONGEST_BACKOFF_MS`.
const EAGER_ATTEMPTS: u32 = 2;
const LONGEST_BACKOFF_MS: u32 = 32;

/// A commit in the making.
pub(crate) struct PendingCommit {
    /// The head that it was decided on.
    pub known: Arc<Head>,
    pub head: Head,
    pub change: StoreChange,
    /// What the change's rows hold.
    pub entries: Vec<Entry>,
    pub next_expiry: Option<Millis>,
}

impl PendingCommit {
    /// A commit on `state` that changes nothing yet.
    pub fn on(state: &State) -> Self {
        Self { next_expiry: state.space.next_expiry(), ..Self::of(state.head.clone(), state.head.next()) }
    }

    /// A commit that replaces the whole space with an empty one.
    pub fn replacing(known: Head, now: Millis) -> Self {
        let head = known.successor(now);
        Self { change: StoreChange { clear: true, ..StoreChange::default() }, ..Self::of(Arc::new(known), head) }
    }

    fn of(known: Arc<Head>, head: Head) -> Self {
        Self { known, head, change: StoreChange::default(), entries: Vec::new(), next_expiry: None }
    }
}

impl Session {
    /// Commits, and then applies. False if another commit came first.
    pub(crate) async fn commit(&self, pending: PendingCommit) -> Result<bool> {
        let PendingCommit { known, mut head, mut change, entries, next_expiry } = pending;
        (change.expected, change.head, change.due) = (known.bytes.clone(), head.encode(), head.due(next_expiry));
        head.bytes = Some(change.head.clone());
        let clears = change.clear;
        if !self.send(Arc::new(change)).await? {
            return Ok(false);
        }
        if clears {
            *self.engine.state_mut() = State::default();
            return Ok(true);
        }
        let must_scrub = head.unscrubbed;
        let is_applied = self.engine.state_mut().advance(&known, Arc::new(head), entries)?;
        let is_paged = self.engine.peek().opened_on.is_some();
        // The write is stored, so a failure to read it back is not its failure.
        if !is_applied && is_paged && Box::pin(self.catch_up()).await.is_err() {
            self.engine.owes_scrub.fetch_or(must_scrub, Relaxed);
        }
        Ok(true)
    }

    /// A commit that failed may still have been applied, or may be yet. Sending the very same one again is safe, since
    /// only one of them can meet the expected head.
    async fn send(&self, change: Arc<StoreChange>) -> Result<bool> {
        let mut attempt = 0;
        loop {
            let fault = match self.ask(Effect::Commit { space: self.engine.name.clone(), change: change.clone() }).await
            {
                Reply::Flag(applied) if applied || attempt == 0 => return Ok(applied),
                Reply::Flag(_) => return self.landed(&change).await.map_err(in_doubt),
                other => other.into_fault(Shape::Flag),
            };
            let may_yet_land = attempt > 0 || fault.retry == Some(true);
            if let Err(error) = self.wait_out(fault, attempt).await {
                return match self.impatient().landed(&change).await {
                    Ok(true) => Ok(true),
                    Ok(false) if !may_yet_land => Err(error),
                    _ => Err(in_doubt(error)),
                };
            }
            attempt += 1;
        }
    }

    /// Whether a change is in the store. One with no rows leaves no sign once another follows it, and may be repeated.
    async fn landed(&self, change: &StoreChange) -> Result<bool> {
        let last = change.rows.last();
        let (head, rows) = self.rows(last.map_or(0, |row| row.0 - 1), last.map_or(0, |_| 1)).await?;
        if change.clear {
            let generation = |bytes| Head::decode(bytes).ok().map(|head| head.generation);
            return Ok(generation(head) == generation(Some(change.head.clone())));
        }
        Ok(head.as_ref() == Some(&change.head) || last.zip(rows.first()).is_some_and(|(ours, found)| ours.1 == found.1))
    }

    /// Readies the state for another attempt, after a commit on `known` was beaten.
    pub(crate) async fn rebase(&self, known: &Head, attempt: u32) -> Result<()> {
        if let Some(waits) = attempt.checked_sub(EAGER_ATTEMPTS) {
            self.pause((1 << waits.min(LONGEST_BACKOFF_MS.ilog2())) + waits % 4).await?;
        }
        self.catch_up().await?;
        known.expect_moved(&self.engine.head().bytes)
    }

    /// Changes what lies beside the log. `edit` sees the very state that its commit is conditional on, so it cannot
    /// write back what was erased. It returns false to commit nothing, and so does this.
    pub(crate) async fn amend(&self, edit: &(dyn Fn(&State, &mut PendingCommit) -> bool + Sync)) -> Result<bool> {
        let attempts = async {
            let mut attempt = 0;
            loop {
                self.await_turn().await?;
                let pending = {
                    let state = self.engine.state()?;
                    let mut pending = PendingCommit::on(&state);
                    edit(&state, &mut pending).then_some(pending)
                };
                let Some(pending) = pending else { return Ok(false) };
                let known = pending.known.clone();
                if self.commit(pending).await? {
                    return Ok(true);
                }
                self.rebase(&known, attempt).await?;
                attempt += 1;
            }
        };
        self.locked(Lock::Write, Box::pin(attempts)).await
    }
}

impl Head {
    /// A store that refuses a commit on its own head would be asked for ever.
    pub(crate) fn expect_moved(&self, found: &Option<Vec<u8>>) -> Result<()> {
        if self.bytes != *found {
            return Ok(());
        }
        Err(Error::new(Code::Storage, "the store refused a commit although its head was the expected one")
            .help("check the store with the store test kit"))
    }
}

fn in_doubt(error: Error) -> Error {
    error.help("the write may or may not have been applied: read before repeating it, or repeat it with its `id`")
}
