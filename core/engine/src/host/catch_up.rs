//! Brings the space in memory up to the store's head, and notices when the store is not what it was.

use std::sync::Arc;

use stillso_space::log::chain::Chain;
use stillso_space::log::seal::Tip;
use stillso_space::log::{Act, Entry};
use stillso_text::residency::unless_missed;
use stillso_types::api::Position;
use stillso_types::error::Result;

use super::head::{Head, corrupt, replaced};
use super::paging::Rounds;
use super::segments::Segments;
use super::state::{Reload, State, weight};
use super::{Lock, Session};

/// The rows of one read. A space no larger loads in one round trip.
pub(crate) const PAGE_ROWS: Position = 2048;

impl Session {
    /// After this, the state holds every commit that was acknowledged before it began.
    pub(crate) async fn catch_up(&self) -> Result<()> {
        let mut rounds = Rounds::default();
        loop {
            let is_loaded = {
                let state = self.engine.peek();
                state.loaded && state.reload == Reload::No
            };
            let advance = Box::pin(self.advance(&mut rounds));
            let is_current = if is_loaded { advance.await? } else { self.locked(Lock::Write, advance).await? };
            if is_current {
                break;
            }
        }
        let is_set = self.engine.peek().space.is_set_to(self.now);
        if !is_set {
            self.engine.state_mut().space.set_clock(self.now);
        }
        Ok(())
    }

    /// False if it must start over: the log was replaced meanwhile, or something had to be fetched first.
    async fn advance(&self, rounds: &mut Rounds) -> Result<bool> {
        let (known, loaded, reload) = {
            let state = self.engine.peek();
            (state.head.clone(), state.loaded, state.reload.clone())
        };
        let (bytes, mut rows) = self.rows(known.tip.position, PAGE_ROWS).await?;
        if loaded && reload == Reload::No && bytes == known.bytes {
            return Ok(true);
        }
        let mut head = Head::decode(bytes)?;
        let afresh = known.tip.position == 0 || head.generation > known.generation;
        if !afresh && (head.generation < known.generation || !may_extend(head.tip, known.tip)) {
            return Err(corrupt(&replaced(known.tip)));
        }

        let first_head = head.clone();
        let mut fresh = None;
        if afresh || reload != Reload::No {
            let Some(saved) = self.load_saved(&head, &reload).await? else { return Ok(false) };
            fresh = Some(saved);
        }
        let opened_on = fresh.as_ref().and_then(|state| state.opened_on.clone());
        let start = fresh.as_ref().map_or(known.tip, |state| state.head.tip);
        let (mut chain, mut entries) = (Chain::after(start), Vec::new());
        let mut fetched = start.position == known.tip.position;
        if known.tip.position == 0 && head.tip.position <= PAGE_ROWS {
            rows.retain(|row| row.0 > start.position || start.position == 0);
            fetched = true;
        }
        loop {
            if !fetched {
                let bytes;
                (bytes, rows) = self.rows(chain.position(), PAGE_ROWS).await?;
                head = Head::decode(bytes)?;
                // An erasure rewrites the segments, so the summaries that were read may hold what it erased.
                if head.generation != first_head.generation || (opened_on.is_some() && !head.keeps(&first_head)) {
                    return Ok(false);
                }
            }
            let page_end = chain.position().saturating_add(PAGE_ROWS);
            for row in &rows {
                entries.extend(chain.take(row)?);
            }
            let last_page = chain.end_page(page_end, head.tip).map_err(corrupt)?;
            if let Some(state) = fresh.as_mut().filter(|_| opened_on.is_none()) {
                state.apply(entries.drain(..))?;
            }
            if last_page {
                break;
            }
            fetched = false;
        }

        let Some(mut fresh) = fresh else {
            let is_applied = self.engine.state_mut().advance_after_rival(&known, Arc::new(head), entries)?;
            if !is_applied && self.engine.peek().loaded {
                self.try_fetch_missed(rounds).await?;
            }
            return Ok(is_applied);
        };
        if let Some(segments) = opened_on
            && !self.apply_tail(&mut fresh, entries).await?
        {
            self.engine.state_mut().reload = Reload::Without(Segments::clone(&segments));
            return Ok(false);
        }
        Ok(self.engine.state_mut().replace(&known, State { loaded: true, head: Arc::new(head), ..fresh }))
    }

    /// The state as of the segments or the snapshot, or else an empty one. `None` if another process has rewritten the
    /// segments since `head` was read.
    async fn load_saved(&self, head: &Head, reload: &Reload) -> Result<Option<State>> {
        let Some(segments) = head.usable_segments().filter(|_| *reload != Reload::Whole) else {
            return Ok(Some(self.load_snapshot(head).await?.unwrap_or_default()));
        };
        let has_failed = matches!(reload, Reload::Without(failed) if failed == segments);
        if !has_failed {
            if let Some(state) = self.open_segments(head, segments).await? {
                return Ok(Some(state));
            }
            if Head::decode(self.rows(0, 0).await?.0)?.segments != head.segments {
                return Ok(None);
            }
        }
        Ok(Some(State { unsound: Some(segments.clone()), ..State::default() }))
    }
}

fn age(head: &Head) -> (i64, u64) {
    (head.generation, head.revision)
}

fn may_extend(later: Tip, earlier: Tip) -> bool {
    later.position > earlier.position || later == earlier
}

impl State {
    pub(crate) fn apply(&mut self, entries: impl Iterator<Item = Entry>) -> Result<()> {
        for entry in entries {
            self.bytes += weight(&entry);
            self.space.apply(entry)?;
        }
        Ok(())
    }

    /// Gives way to a state that was loaded from the store when this one was at `known`. False if neither is of use.
    fn replace(&mut self, known: &Arc<Head>, mut fresh: Self) -> bool {
        let was_moved = self.loaded && !Arc::ptr_eq(&self.head, known);
        if was_moved && age(&self.head) >= age(&fresh.head) {
            return self.reload == Reload::No;
        }
        if self.loaded && self.head.generation == fresh.head.generation {
            fresh.space.take_vectors(&mut self.space);
            (fresh.vectors, fresh.vector_bytes) = (self.vectors, self.vector_bytes);
            fresh.bytes += self.vector_bytes;
            fresh.least_bytes += self.vector_bytes;
        }
        *self = fresh;
        true
    }

    /// As [`Self::advance`], for entries that another writer committed.
    fn advance_after_rival(&mut self, known: &Arc<Head>, head: Arc<Head>, entries: Vec<Entry>) -> Result<bool> {
        let is_overtaken = self.loaded && !Arc::ptr_eq(&self.head, known) && age(&self.head) >= age(&head);
        if is_overtaken {
            return Ok(true);
        }
        let is_applied = self.advance(known, head, entries)?;
        self.contended |= is_applied;
        Ok(is_applied)
    }

    /// Moves to `head` by the entries that lead there from `known`, some of which another call may have applied.
    /// False if the state is no longer on that path, or is paged and cannot take them as it is.
    pub(crate) fn advance(&mut self, known: &Arc<Head>, head: Arc<Head>, mut entries: Vec<Entry>) -> Result<bool> {
        if !self.loaded || self.head.generation != head.generation {
            return Ok(false);
        }
        if !Arc::ptr_eq(&self.head, known) && self.head.revision >= head.revision {
            return Ok(true);
        }
        let Some(applied) = self.head.tip.position.checked_sub(known.tip.position) else { return Ok(false) };
        entries.drain(..entries.len().min(applied as usize));
        if self.opened_on.is_some() {
            // An erasure has rewritten the segments, and a release that does not know them drops them from the head.
            let has_lost_segments =
                head.usable_segments().is_none_or(|now| now.tip.position < self.space.saved_position());
            if has_lost_segments || entries.iter().any(|entry| matches!(entry.act, Act::Erase(_))) {
                self.reload = Reload::Yes;
                return Ok(false);
            }
            if !self.space.can_apply(&entries) {
                return Ok(false);
            }
        }
        match unless_missed(|| self.apply(entries.into_iter())) {
            Some(Ok(())) => {}
            failed => {
                debug_assert!(failed.is_some(), "`can_apply` has fetched all that applying reads");
                *self = Self::default();
                return failed.transpose().map(|_| false);
            }
        }
        self.head = head;
        Ok(true)
    }
}
