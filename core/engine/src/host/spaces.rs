//! The operations that look past one space: listing the spaces of a store, and dropping one.

use std::sync::atomic::Ordering::Relaxed;

use stillso_types::api::{DropSpace, Settings, SpaceDropped, SpaceInfo, SpacePage, Spaces};
use stillso_types::error::{Error, Result};
use stillso_types::limits::{self, at_most};

use super::commit::PendingCommit;
use super::head::Head;
use super::state::Shared;
use super::state::check_space_name;
use super::upkeep::SCRUB_PAUSES_MS;
use super::{Effect, Pair, Session};

const SPACES_PER_PAGE: u32 = 1000;

impl Session {
    /// Whether an erasure in another space was cut short. A scrub cleans the whole store, so any space can finish it.
    pub(crate) async fn others_await_scrub(&self) -> bool {
        let due = self.pairs(Effect::Spaces { after: String::new(), due: Some(0), limit: SPACES_PER_PAGE }).await;
        let unscrubbed = |Pair(_, head)| Head::decode(Some(head)).is_ok_and(|head| head.unscrubbed);
        due.is_ok_and(|due| due.len() == SPACES_PER_PAGE as usize || due.into_iter().any(unscrubbed))
    }

    pub(crate) async fn spaces(&self, request: &Spaces) -> Result<SpacePage> {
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

    pub(crate) async fn drop_space(&self, DropSpace { id }: &DropSpace) -> Result<SpaceDropped> {
        check_space_name("id", id)?;
        let own = **id == *self.engine.name;
        let target = if own { self.clone() } else { self.on(Shared::new(id, Settings::default(), None)) };
        let mut bytes = target.rows(0, 0).await?.0;
        let existed = loop {
            if bytes.is_none() {
                break false;
            }
            let found = Head::salvage(&bytes)?;
            let existed = found.as_ref().is_none_or(|head| head.tip.position > 0);
            let known = found.unwrap_or(Head { bytes, ..Head::default() });
            if target.commit(PendingCommit::replacing(known.clone(), self.now)).await? {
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
