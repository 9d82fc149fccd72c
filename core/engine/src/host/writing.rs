//! A write's way to the store: decide, seal, commit, apply, and then the work that can wait.

use std::collections::BTreeSet;

use stillso_rules::ops::{self, Call};
use stillso_space::log::seal::{Hash, Row};
use stillso_space::log::{Act, Content, Entry, Ref};
use stillso_space::space::Space;
use stillso_text::residency::unless_missed;
use stillso_types::api::{Answer, Write};
use stillso_types::error::Result;
use stillso_types::limits::{self, at_most};
use stillso_types::sorting::Collecting;
use stillso_types::time::Millis;

use super::commit::PendingCommit;
use super::paging::Rounds;
use super::state::unloaded;
use super::turns::{Contest, is_slow};
use super::{Session, side};

/// Decides which entries a write appends, and leaves the space as it was.
type Decision<'a> = dyn FnMut(&mut Space, &Call) -> Result<Vec<Entry>> + Send + 'a;

/// What the work after a commit needs to know of it.
#[derive(Clone, Copy)]
struct Committed {
    records: usize,
    /// This write was what loaded the space.
    was_cold: bool,
}

impl Session {
    /// Runs a write as one atomic commit.
    pub async fn write(&self, request: &Write) -> Result<Answer> {
        let (mut answer, committed) = self.commit_outcome(|space, call| ops::write(space, call, request)).await?;
        if !self.finish_write(committed, erases(&answer)).await {
            mark_incomplete(&mut answer);
        }
        Ok(answer)
    }

    /// Commits the entries that `decide` returns, and gives back what it returns beside them. It is asked again
    /// whenever another writer gets in first.
    pub async fn transact<T: Send>(
        &self,
        decide: impl Fn(&mut Space, &Call) -> Result<(T, Vec<Entry>)> + Sync,
    ) -> Result<T> {
        let (outcome, committed) = self.commit_outcome(decide).await?;
        self.finish_write(committed, false).await;
        Ok(outcome)
    }

    /// Only this is compiled for each `T`, which keeps the WASM small.
    async fn commit_outcome<T: Send>(
        &self,
        decide: impl Fn(&mut Space, &Call) -> Result<(T, Vec<Entry>)> + Sync,
    ) -> Result<(T, Committed)> {
        let was_cold = !self.engine.peek().loaded;
        let mut last_outcome = None;
        let mut decision = |space: &mut Space, call: &Call| {
            let (outcome, entries) = decide(space, call)?;
            last_outcome = Some(outcome);
            Ok(entries)
        };
        let records = self.in_turn(Box::pin(self.decide_and_commit(&mut decision))).await?;
        Ok((last_outcome.ok_or_else(unloaded)?, Committed { records, was_cold }))
    }

    /// False if erased bytes could not yet be removed from the files.
    async fn finish_write(&self, committed: Committed, erases: bool) -> bool {
        let is_scrubbed = self.after_write(committed.records, erases).await;
        if committed.was_cold {
            Box::pin(self.tidy()).await;
        }
        is_scrubbed
    }

    /// Returns how many records were written.
    async fn decide_and_commit(&self, decide: &mut Decision<'_>) -> Result<usize> {
        let (rules_seed, salt_seed) = (self.draw(), self.draw());
        // A lone writer skips the read: if its state is behind, the commit says so.
        let mut current = {
            let mut state = self.engine.state_mut();
            let was_contended = std::mem::take(&mut state.contended);
            was_contended || !state.loaded
        };
        if current {
            self.catch_up().await?;
        }
        let (mut contest, citations) = (Contest::default(), self.citations());
        let mut rounds = Rounds::default();
        loop {
            self.await_turn().await?;
            let (decided, mut pending) = {
                let mut state = Some(self.engine.state_mut()).filter(|state| state.loaded).ok_or_else(unloaded)?;
                let decided = unless_missed(|| decide(&mut state.space, &self.rules_call(rules_seed, &citations)));
                (decided, PendingCommit::on(&state))
            };
            let Some(decided) = decided else {
                self.fetch_missed(&mut rounds).await?;
                continue;
            };
            if !self.citations_hold(&citations).await {
                continue;
            }
            let decided = decided.and_then(|entries| {
                let records = entries.iter().filter(|entry| is_record(entry)).count();
                if records > 0 {
                    self.check_embedder(&pending.known)?;
                }
                Ok((entries, records))
            });
            let known = pending.known.clone();
            match decided {
                Ok((entries, records)) if !entries.is_empty() => {
                    let is_slow = is_slow(&entries);
                    pending.seal(entries, salt_seed);
                    if self.append(pending).await? {
                        return Ok(records);
                    }
                    self.contend(&known, is_slow, &mut contest).await?;
                }
                // An error, or an answer with nothing to commit, stands only if the state was up to date.
                outcome => {
                    if !current {
                        self.catch_up().await?;
                    }
                    if current || self.engine.head().bytes == known.bytes {
                        return outcome.map(|_| 0);
                    }
                }
            }
            current = true;
        }
    }

    /// Commits a pending commit's entries, along with the removal of every copy of what they erase.
    pub(crate) async fn append(&self, mut pending: PendingCommit) -> Result<bool> {
        let erased: BTreeSet<Ref> = pending.entries.iter().flat_map(|entry| entry.act.erases()).copied().collect_set();
        if erased.is_empty() {
            at_most("", pending.head.tip.position as usize, limits::SPACE_ENTRIES, "entries in one space")?;
        } else {
            if !Box::pin(self.erase_from_segments(&erased, &mut pending)).await? {
                pending.drop_cache();
            }
            pending.erase(&erased);
            self.erase_vectors(&erased, &mut pending).await?;
        }
        self.note_unembedded(&mut pending);
        pending.next_expiry = pending.entries.iter().filter_map(expiry).chain(pending.next_expiry).min();
        self.commit(pending).await
    }
}

impl PendingCommit {
    /// Adds entries to the commit.
    pub(crate) fn seal(&mut self, entries: Vec<Entry>, seed: Hash) {
        self.change.rows.extend(entries.iter().map(|entry| self.head.tip.seal(entry, seed)));
        self.entries.extend(entries);
    }

    fn drop_cache(&mut self) {
        self.change.remove.push(side::CACHE.all());
        (self.head.snapshot, self.head.segments) = (None, None);
    }

    fn erase(&mut self, erased: &BTreeSet<Ref>) {
        for Row(_, _, payload) in self.change.rows.iter_mut().filter(|row| erased.contains(&Ref::new(row.0))) {
            *payload = None;
        }
        if !self.change.clear {
            self.change.erase.extend(erased.range(..=Ref::new(self.known.tip.position)).map(|at| at.position()));
        }
        self.head.erasures = self.head.erasures.wrapping_add(1);
        self.head.unscrubbed = true;
    }
}

pub(crate) fn is_record(entry: &Entry) -> bool {
    matches!(entry.content, Some(Content::Record(_)))
}

/// When an entry gives `sweep` something to do.
fn expiry(entry: &Entry) -> Option<Millis> {
    match (&entry.act, &entry.content) {
        (Act::Close { records, .. }, _) if !records.is_empty() => Some(entry.time),
        (_, Some(Content::Record(body))) => body.terms.as_ref()?.expires_at,
        _ => None,
    }
}

fn erases(answer: &Answer) -> bool {
    match answer {
        Answer::Erasure(erasure) => !erasure.dry_run,
        Answer::Batched(batch) => batch.results.iter().any(erases),
        _ => false,
    }
}

fn mark_incomplete(answer: &mut Answer) {
    match answer {
        Answer::Erasure(erasure) if !erasure.dry_run => {
            erasure.complete = false;
            erasure.message += " Another process is using the files, so the bytes will leave them at the next chance.";
        }
        Answer::Batched(batch) => batch.results.iter_mut().for_each(mark_incomplete),
        _ => {}
    }
}
