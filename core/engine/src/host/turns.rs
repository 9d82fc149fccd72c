//! Lets a slow write through. A write is decided again whenever another commits first, so one that takes longer to
//! decide than the gap between other writers' commits would never land. It then claims a turn in the head, and the
//! others wait for its commit.
//!
//! A turn is only a courtesy: safety comes from the commits. A writer waits for one no longer than it says, and any
//! commit ends it, so a crash holds the others up once.

use stillso_space::log::{Act, Entry};
use stillso_types::error::Result;

use super::head::{Head, Turn};
use super::task::Work;
use super::{Lock, Session};

/// A write with more entries than this, or one that erases, counts as slow.
const QUICK_ENTRIES: usize = 100;
/// A write that looks quick claims a turn once it has been beaten this often: it may have read much to write little.
const QUICK_ATTEMPTS: u32 = 4;
/// Enough for a `sync` of 20,000 rows on a slow machine. Each further attempt doubles it.
const FIRST_TURN_MS: u32 = 4000;
const LONGEST_TURN_MS: u32 = 256_000;
const LONGEST_POLL_MS: u32 = 50;

/// How a write has fared against other writers.
#[derive(Default)]
pub(crate) struct Contest {
    attempts: u32,
    turns: u32,
}

impl Session {
    /// Waits while the head that was last seen gives the turn to another task.
    pub(crate) async fn await_turn(&self) -> Result<()> {
        let (mut awaited, mut waited_ms) = (None, 0);
        while let Some(turn) = self.engine.head().turn.filter(|turn| turn.holder != self.task_id()) {
            if awaited != Some(turn) {
                (awaited, waited_ms) = (Some(turn), 0);
            }
            if waited_ms >= turn.ms.min(LONGEST_TURN_MS) {
                break;
            }
            let ms = (waited_ms / 4).clamp(2, LONGEST_POLL_MS);
            self.sleep(ms).await?;
            waited_ms += ms;
            self.catch_up().await?;
        }
        Ok(())
    }

    /// Readies the state for another attempt at a write that was beaten on `known`, claiming a turn if it needs one.
    pub(crate) async fn contend(&self, known: &Head, is_slow: bool, contest: &mut Contest) -> Result<()> {
        self.rebase(known, contest.attempts).await?;
        contest.attempts += 1;
        // The first attempt may only have started from a state that was behind.
        if contest.attempts >= if is_slow { 2 } else { QUICK_ATTEMPTS } {
            self.claim_turn(contest).await?;
        }
        Ok(())
    }

    pub(crate) async fn claim_turn(&self, contest: &mut Contest) -> Result<()> {
        let ms = FIRST_TURN_MS.saturating_mul(2_u32.saturating_pow(contest.turns)).min(LONGEST_TURN_MS);
        contest.turns += 1;
        self.amend(&|_, pending| {
            pending.head.turn = Some(Turn { holder: self.task_id(), ms });
            true
        })
        .await
        .map(drop)
    }

    /// Does a write under the engine's mutex, and leaves no turn behind.
    pub(crate) async fn in_turn<T: Send>(&self, write: Work<'_, T>) -> Result<T> {
        let work = async {
            let result = write.await;
            Box::pin(self.end_turn()).await;
            result
        };
        self.locked(Lock::Write, Box::pin(work)).await
    }

    /// Gives up a turn that no commit has ended. If this fails, the others wait it out.
    async fn end_turn(&self) {
        let is_own = |turn: Option<Turn>| turn.is_some_and(|turn| turn.holder == self.task_id());
        if is_own(self.engine.head().turn) {
            _ = self.impatient().amend(&|_, pending| is_own(pending.known.turn)).await;
        }
    }
}

/// Whether deciding on these entries, or committing them, is likely to have taken long.
pub(crate) fn is_slow(entries: &[Entry]) -> bool {
    entries.len() > QUICK_ENTRIES || entries.iter().any(|entry| matches!(entry.act, Act::Erase(_)))
}
