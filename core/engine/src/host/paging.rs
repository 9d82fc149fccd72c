//! Runs the rules on a space that is only partly in RAM: fetch what a run lacked, and run it again.

use std::collections::BTreeMap;

use stillso_space::log::Ref;
use stillso_space::log::seal::{Kept, Row};
use stillso_space::space::Space;
use stillso_space::space::segment::{Fetch, PageId};
use stillso_text::residency::unless_missed;
use stillso_types::api::Position;
use stillso_types::error::Result;
use stillso_types::sorting::{Collecting, Sorting};

use super::segments::{Segments, page_key};
use super::state::{Reload, State, weight};
use super::{Effect, Pair, Reply, Session, Shape};

/// A run that lacks one entry may ask for all that follow it, and need few of them. So a round fetches this many, and
/// four times more whenever that was not enough, up to the most that one round trip should carry.
const FIRST_ENTRIES: usize = 256;
const MOST_ENTRIES: usize = 1 << 18;
/// Each link of a chain of records takes a round. After this many, it is quicker to load the whole space.
const MOST_ROUNDS: u32 = 1024;

/// How one call's fetching has gone so far.
pub(crate) struct Rounds {
    count: u32,
    entries: usize,
}

impl Default for Rounds {
    fn default() -> Self {
        Self { count: 0, entries: FIRST_ENTRIES }
    }
}

/// The store's answer to a [`Fetch`], in its order.
pub(super) struct Fetched {
    rows: Vec<Row>,
    pages: Vec<Vec<u8>>,
}

impl Rounds {
    pub(super) fn next(&mut self, space: &Space) -> Option<Fetch> {
        self.count += 1;
        let fetch = space.take_wanted(self.entries);
        if fetch.is_cut_short {
            self.entries = MOST_ENTRIES.min(self.entries * 4);
        }
        (self.count <= MOST_ROUNDS).then_some(fetch)
    }
}

impl State {
    /// Takes in what was fetched. `None` if the store no longer has what the segments led to.
    pub(super) fn add(&mut self, fetch: &Fetch, fetched: Fetched) -> Option<()> {
        for row in fetched.rows {
            let (at, unsealed) = (Ref::new(row.0), row.unseal().ok()??);
            if unsealed.payload != Kept::Intact && self.space.erased_by(at).is_none() {
                return None;
            }
            self.bytes += weight(&unsealed.entry);
            self.space.add_entry(at, unsealed.entry).then_some(())?;
        }
        self.bytes += self.space.add_pages(fetch, fetched.pages)?;
        Some(())
    }
}

impl Session {
    /// Runs a read of the space until it lacks nothing.
    pub(crate) async fn paging<T>(&self, read: impl Fn(&State) -> T) -> Result<T> {
        let mut rounds = Rounds::default();
        loop {
            if let Some(result) = unless_missed(|| self.engine.state().map(|state| read(&state))) {
                return result;
            }
            self.fetch_missed(&mut rounds).await?;
        }
    }

    /// Fetches what reads have lacked. If the segments have changed meanwhile, it opens the space again.
    pub(crate) async fn fetch_missed(&self, rounds: &mut Rounds) -> Result<()> {
        Box::pin(async {
            self.try_fetch_missed(rounds).await?;
            let must_reload = self.engine.peek().reload != Reload::No;
            if must_reload { self.catch_up().await } else { Ok(()) }
        })
        .await
    }

    /// As [`Self::fetch_missed`], but only notes if the space must be opened again.
    pub(super) async fn try_fetch_missed(&self, rounds: &mut Rounds) -> Result<()> {
        let (opened_on, fetch) = {
            let state = self.engine.state()?;
            let Some(opened_on) = state.opened_on.clone() else { return Ok(()) };
            (opened_on, rounds.next(&state.space))
        };
        let fetched = match &fetch {
            Some(fetch) => self.fetch(fetch).await?,
            None => None,
        };
        let mut state = self.engine.state_mut();
        if !state.opened_on.as_ref().is_some_and(|now| std::sync::Arc::ptr_eq(now, &opened_on)) {
            return Ok(());
        }
        let Some(fetch) = fetch else {
            state.reload = Reload::Whole;
            return Ok(());
        };
        if fetched.and_then(|fetched| state.add(&fetch, fetched)).is_none() {
            state.reload = Reload::Without(Segments::clone(&opened_on));
        }
        Ok(())
    }

    /// `None` if the store lacks any of it.
    pub(super) async fn fetch(&self, fetch: &Fetch) -> Result<Option<Fetched>> {
        let (pages, rows) = self.get_many(fetch.pages.iter().copied().map(page_key).collect(), &fetch.entries).await?;
        let has_every_row = rows.iter().map(|row| row.0).eq(fetch.entries.iter().copied());
        Ok(pages.filter(|_| has_every_row).map(|pages| Fetched { rows, pages }))
    }

    /// `None` if the store lacks one.
    pub(super) async fn pages(&self, pages: &[PageId]) -> Result<Option<Vec<Vec<u8>>>> {
        Ok(self.get_many(pages.iter().copied().map(page_key).collect(), &[]).await?.0)
    }

    /// The side values in the order of their keys, unless one is missing, and the rows at some ascending positions.
    pub(super) async fn get_many(
        &self,
        keys: Vec<String>,
        positions: &[Position],
    ) -> Result<(Option<Vec<Vec<u8>>>, Vec<Row>)> {
        if keys.is_empty() && positions.is_empty() {
            return Ok((Some(Vec::new()), Vec::new()));
        }
        let effect =
            Effect::GetMany { space: self.engine.name.clone(), keys: keys.clone(), positions: positions.to_vec() };
        let (pairs, mut rows) = match self.ask_store(effect).await? {
            Reply::Many(Some(found)) => found,
            Reply::Many(None) => self.get_one_by_one(&keys, positions).await?,
            other => return Err(other.into_fault(Shape::Many).into()),
        };
        rows.order_by_key(|row| row.0);
        let mut values: BTreeMap<String, Vec<u8>> =
            pairs.into_iter().map(|Pair(key, value)| (key, value)).collect_map();
        Ok((keys.iter().map(|key| values.remove(key)).collect(), rows))
    }

    /// For a store that has no `get_many`.
    async fn get_one_by_one(&self, keys: &[String], positions: &[Position]) -> Result<(Vec<Pair>, Vec<Row>)> {
        let (mut pairs, mut rows) = (Vec::new(), Vec::new());
        for key in keys {
            pairs.extend(self.get((key.clone(), key.clone()), 1).await?);
        }
        let runs: Vec<&[Position]> = positions.chunk_by(|one, next| one + 1 == *next).collect();
        for run in runs {
            let after = run.first().map_or(0, |first| first - 1);
            rows.extend(self.rows(after, run.len() as Position).await?.1);
        }
        Ok((pairs, rows))
    }
}
