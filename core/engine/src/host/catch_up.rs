//! Brings the space in memory up to the store's head, and notices when the store is not what it was.

use std::sync::Arc;

use super::head::{Head, corrupt, replaced};
use super::state::{State, weight};
use super::{Lock, Session};
use crate::api::Position;
use crate::error::Result;
use crate::log::Entry;
use crate::log::chain::Chain;
use crate::log::seal::Tip;

/// The rows of one read. A space no larger loads in one round trip.
pub(crate) const PAGE_ROWS: Position = 2048;

impl Session {
    /// After this, the state holds every commit that was acknowledged before it began.
    pub(crate) async fn catch_up(&self) -> Result<()> {
        loop {
            let loaded = self.engine.peek().loaded;
            let advance = Box::pin(self.advance());
            if if loaded { advance.await? } else { self.locked(Lock::Write, advance).await? } {
                break;
            }
        }
        let is_set = self.engine.peek().space.is_set_to(self.now);
        if !is_set {
            self.engine.state_mut().space.set_clock(self.now);
        }
        Ok(())
    }

    /// False if the log was replaced meanwhile, and it must start over.
    async fn advance(&self) -> Result<bool> {
        let (known, loaded) = {
            let state = self.engine.peek();
            (state.head.clone(), state.loaded)
        };
        let (bytes, mut rows) = self.rows(known.tip.position, PAGE_ROWS).await?;
        if loaded && bytes == known.bytes {
            return Ok(true);
        }
        let mut head = Head::decode(bytes)?;
        let afresh = known.tip.position == 0 || head.generation > known.generation;
        if !afresh && (head.generation < known.generation || !may_extend(head.tip, known.tip)) {
            return Err(corrupt(&replaced(known.tip)));
        }

        let generation = head.generation;
        let mut fresh = if afresh { Some(self.load_snapshot(&head).await?.unwrap_or_default()) } else { None };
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
                if head.generation != generation {
                    return Ok(false);
                }
            }
            let page_end = chain.position().saturating_add(PAGE_ROWS);
            for row in &rows {
                entries.extend(chain.take(row)?);
            }
            let last_page = chain.end_page(page_end, head.tip).map_err(corrupt)?;
            if let Some(state) = &mut fresh {
                state.apply(entries.drain(..))?;
            }
            if last_page {
                break;
            }
            fetched = false;
        }

        let mut state = self.engine.state_mut();
        let untouched = Arc::ptr_eq(&state.head, &known);
        match fresh {
            _ if !untouched && state.loaded && age(&state.head) >= age(&head) => return Ok(true),
            Some(fresh) => *state = State { loaded: true, head: Arc::new(head), ..fresh },
            None if state.advance(&known, Arc::new(head), entries)? => state.contended = true,
            None => return Ok(false),
        }
        Ok(true)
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

    /// Moves to `head` by the entries that lead there from `known`, some of which another call may have applied.
    /// False if the state is no longer on that path.
    pub(crate) fn advance(&mut self, known: &Arc<Head>, head: Arc<Head>, entries: Vec<Entry>) -> Result<bool> {
        if !self.loaded || self.head.generation != head.generation {
            return Ok(false);
        }
        if !Arc::ptr_eq(&self.head, known) && self.head.revision >= head.revision {
            return Ok(true);
        }
        let Some(applied) = self.head.tip.position.checked_sub(known.tip.position) else { return Ok(false) };
        if let Err(error) = self.apply(entries.into_iter().skip(applied as usize)) {
            *self = Self::default();
            return Err(error);
        }
        self.head = head;
        Ok(true)
    }
}
