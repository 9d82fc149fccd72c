//! A large space's segments in the store: opening on them, adding to them, and erasing from them.
//!
//! They lie under `cache/`, and the head lists them. Each step is one commit, so what the head lists is always whole.
//! They can be built again from the log, so any that are damaged or from another release are passed over in silence.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stillso_space::log::seal::{self, Tip};
use stillso_space::log::{Entry, Ref};
use stillso_space::space::segment::{Contents, Edits, Encoded, Opening, PageId, SEGMENT_LAYOUT, Summary};
use stillso_text::residency::unless_missed;
use stillso_text::search::INDEX_LAYOUT;
use stillso_types::api::Position;
use stillso_types::error::Result;
use xxhash_rust::xxh64::xxh64;

use super::commit::PendingCommit;
use super::head::Head;
use super::paging::Rounds;
use super::side::{self, CACHE};
use super::snapshot::{PADDING_BYTES, RELEASE};
use super::state::{Reload, State};
use super::{Lock, Pair, Session};

/// A new segment takes in the one before it if that is at most this many times larger. So few segments are small, and
/// each entry is rewritten a few times only.
const MERGE_RATIO: Position = 4;
/// What a saved entry costs in RAM before it is fetched: its traits for search, and its place in its scope's lists.
const SAVED_ENTRY_BYTES: usize = 24;
/// Summaries are fetched for about this many entries at a time, since each is copied twice on its way in.
const ENTRIES_PER_TRIP: Position = 1 << 17;

/// The segments of a space, as its head lists them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Segments {
    /// Stands for the release and the layouts that wrote them.
    layout: u32,
    /// The log up to the end of the last.
    pub tip: Tip,
    /// Each one's last position, and the revision of the commit that last wrote it.
    list: Vec<(Position, u64)>,
}

fn layout() -> u32 {
    xxh64(RELEASE.as_bytes(), u64::from(INDEX_LAYOUT) << 32 | u64::from(SEGMENT_LAYOUT)) as u32
}

/// All of a segment's keys start with this, and its summary's is this alone.
fn prefix(after: Position, until: Position) -> String {
    format!("{}{after:x}-{until:x}/", CACHE.prefix())
}

pub(super) fn page_key(PageId { after, until, table, number }: PageId) -> String {
    format!("{}{}{number:05x}", prefix(after, until), table as u8)
}

/// Ties a summary to its log and its commit.
fn seed(head: &Head, revision: u64) -> u64 {
    xxh64(&head.generation.to_le_bytes(), revision)
}

impl Head {
    /// The segments, if this release can read them.
    pub fn usable_segments(&self) -> Option<&Segments> {
        self.segments
            .as_ref()
            .filter(|segments| segments.layout == layout() && segments.tip.position <= self.tip.position)
    }
}

impl Segments {
    /// The segment at an index holds the entries after the first of these positions, up to the second.
    fn range(&self, index: usize) -> (Position, Position) {
        let end = |index: usize| self.list.get(index).map_or(0, |&(until, _)| until);
        (end(index.wrapping_sub(1)), end(index))
    }

    /// How many of them stay as they are when a segment is added up to `until`.
    fn unmerged(&self, until: Position, most_entries: Position) -> usize {
        let mut kept = self.list.len();
        while kept > 0 {
            let (after, end) = self.range(kept - 1);
            let is_small = end.saturating_sub(after) / MERGE_RATIO <= until.saturating_sub(end);
            if !is_small || until.saturating_sub(after) > most_entries {
                break;
            }
            kept -= 1;
        }
        kept
    }
}

impl PendingCommit {
    /// Stores a segment's summary and these of its pages, and returns its line for the head.
    fn put_segment(&mut self, Encoded { summary, pages }: &Encoded) -> (Position, u64) {
        let ((after, until), revision) = (summary.range(), self.head.revision);
        let padded = [vec![0; PADDING_BYTES], summary.encode()].concat();
        self.change.put.push(Pair(prefix(after, until), side::frame(padded, seed(&self.head, revision))));
        self.change.put.extend(pages.iter().map(|(id, page)| Pair(page_key(*id), page.clone())));
        (until, revision)
    }
}

impl Session {
    /// The summaries of the segments at these indices. `None` if one is missing or damaged.
    async fn summaries(&self, head: &Head, segments: &Segments, indices: Vec<usize>) -> Result<Option<Vec<Summary>>> {
        let keys = indices.iter().map(|&index| segments.range(index)).map(|(after, until)| prefix(after, until));
        let (Some(stored), _) = self.get_many(keys.collect(), &[]).await? else { return Ok(None) };
        let decode = |(index, framed): (usize, Vec<u8>)| {
            let &(_, revision) = segments.list.get(index)?;
            let summary = Summary::decode(side::unframe(&framed, seed(head, revision))?.get(PADDING_BYTES..)?)?;
            (summary.range() == segments.range(index)).then_some(summary)
        };
        Ok(indices.into_iter().zip(stored).map(decode).collect())
    }

    /// The state as of the end of the segments, if they can be used.
    pub(super) async fn open_segments(&self, head: &Head, segments: &Segments) -> Result<Option<State>> {
        let indices: Vec<usize> = (0..segments.list.len()).collect();
        let trip_of = |&index: &usize| segments.range(index).0 / ENTRIES_PER_TRIP;
        let trips: Vec<&[usize]> = indices.chunk_by(|one, next| trip_of(one) == trip_of(next)).collect();
        let mut opening = Opening::new(segments.tip.position);
        for trip in trips {
            let summaries = self.summaries(head, segments, trip.to_vec()).await?;
            if summaries.and_then(|all| all.into_iter().try_for_each(|summary| opening.add(summary))).is_none() {
                return Ok(None);
            }
        }
        let space = Some(opening.finish()).filter(|space| space.position() == segments.tip.position);
        Ok(space.map(|space| State {
            head: Arc::new(Head { tip: segments.tip, ..Head::default() }),
            saved: space.position(),
            bytes: SAVED_ENTRY_BYTES * space.position() as usize,
            least_bytes: SAVED_ENTRY_BYTES * space.position() as usize,
            opened_on: Some(Arc::new(segments.clone())),
            space,
            ..State::default()
        }))
    }

    /// Applies the tail to a state that was just opened on segments. False if they no longer fit the log.
    pub(super) async fn apply_tail(&self, state: &mut State, tail: Vec<Entry>) -> Result<bool> {
        state.space.expect_erasures(&tail);
        let mut rounds = Rounds::default();
        while !state.space.can_apply(&tail) {
            let Some(fetch) = rounds.next(&state.space) else { return Ok(false) };
            if self.fetch(&fetch).await?.and_then(|fetched| state.add(&fetch, fetched)).is_none() {
                return Ok(false);
            }
        }
        unless_missed(|| state.apply(tail.into_iter())).transpose().map(|applied| applied.is_some())
    }

    /// Moves the tail into segments, one commit for each, while it has at least `least_tail` entries.
    pub(super) async fn save_segments(&self, least_tail: Position) -> Result<()> {
        while Box::pin(self.save_one_segment(least_tail.max(1))).await? {}
        Ok(())
    }

    /// Whether it saved one.
    async fn save_one_segment(&self, least_tail: Position) -> Result<bool> {
        let sizes = self.engine.settings.paging;
        let (known, old) = {
            let state = self.engine.state()?;
            (state.head.clone(), state.sound_segments().cloned().unwrap_or_default())
        };
        let after = old.tip.position;
        if known.tip.position - after < least_tail {
            return Ok(false);
        }
        let until = known.tip.position.min(after + sizes.segment_entries);
        let tip = if until == known.tip.position { Some(known.tip) } else { self.tip_at(until).await? };
        let is_in_tail = |state: &State| state.space.saved_position() <= after && state.head.keeps(&known);
        let newest = self.paging(|state| is_in_tail(state).then(|| Contents::of(&state.space, after, until))).await?;
        let (Some(tip), Some(newest)) = (tip, newest) else { return Ok(false) };

        let kept = old.unmerged(until, sizes.segment_entries);
        let Some(contents) = self.merge_segments(&known, &old, kept, newest).await? else {
            let mut state = self.engine.state_mut();
            if state.opened_on.is_some() {
                state.reload = Reload::Without(old.clone());
            }
            state.unsound = Some(old);
            return Ok(false);
        };
        let encoded = contents.encode(sizes.page_bytes, self.secret(known.revision));
        self.amend(&|_, pending| {
            if old.list.is_empty() {
                pending.change.remove.push(CACHE.all());
            }
            for (after, until) in (kept..old.list.len()).map(|index| old.range(index)) {
                pending.change.remove.push((prefix(after, until), prefix(after, until) + "~"));
            }
            let list = old.list.iter().take(kept).copied().chain([pending.put_segment(&encoded)]).collect();
            pending.head.segments = Some(Segments { layout: layout(), tip, list });
            pending.head.snapshot = None;
            pending.head.keeps(&known) && pending.known.segments == known.segments
        })
        .await
    }

    /// The stored segments from the index `first` on, joined with the `newest`. `None` if one cannot be read.
    async fn merge_segments(
        &self,
        head: &Head,
        old: &Segments,
        first: usize,
        newest: Contents,
    ) -> Result<Option<Contents>> {
        let Some(summaries) = self.summaries(head, old, (first..old.list.len()).collect()).await? else {
            return Ok(None);
        };
        let mut merged = newest;
        for summary in summaries.into_iter().rev() {
            let pages = self.pages(&summary.pages()).await?;
            let Some(mut earlier) = pages.and_then(|pages| Contents::decode(summary, pages)) else { return Ok(None) };
            earlier.append(merged);
            merged = earlier;
        }
        Ok(Some(merged))
    }

    /// What differs between the stored segments and one built from the log. `None` if there are none.
    #[cfg(any(test, feature = "testing"))]
    pub(crate) async fn compare_segments_with_log(&self) -> Result<Option<Vec<String>>> {
        self.catch_up().await?;
        self.load_whole().await?;
        let head = self.engine.head();
        let Some(segments) = head.usable_segments() else { return Ok(None) };
        let end = segments.tip.position;
        let [rebuilt, empty] =
            self.paging(|state| [0, end].map(|after| Contents::of(&state.space, after, end))).await?;
        let stored = self.merge_segments(&head, segments, 0, empty).await?;
        Ok(Some(stored.map_or(vec!["a page that cannot be read".to_owned()], |stored| stored.differences(&rebuilt))))
    }

    async fn tip_at(&self, position: Position) -> Result<Option<Tip>> {
        let (_, rows) = self.rows(position - 1, 1).await?;
        Ok(rows.first().and_then(|row| seal::stamp_of(&row.1)).map(|hash| Tip { position, hash }))
    }

    /// Adds to an erasure's commit the rewriting of the pages that it touches. False if the segments must go instead.
    pub(super) async fn erase_from_segments(
        &self,
        erased: &BTreeSet<Ref>,
        pending: &mut PendingCommit,
    ) -> Result<bool> {
        let known = pending.known.clone();
        let Some(mut segments) = known.usable_segments().filter(|_| !pending.change.clear).cloned() else {
            return Ok(false);
        };
        let ends: Vec<Position> = segments.list.iter().map(|&(until, _)| until).collect();
        let mut rounds = Rounds::default();
        let edits = loop {
            let edits = {
                let mut state = self.engine.state_mut();
                if state.head.bytes != known.bytes || state.sound_segments().is_none() {
                    return Ok(false);
                }
                unless_missed(|| Edits::by_segment(&mut state.space, erased, &ends))
            };
            match edits {
                Some(edits) => break edits,
                None => self.fetch_missed(&mut rounds).await?,
            }
        };

        let Some(summaries) = self.summaries(&known, &segments, edits.keys().copied().collect()).await? else {
            return Ok(false);
        };
        let mut rewritten = Vec::new();
        for ((&index, edits), summary) in edits.iter().zip(summaries) {
            let pages = self.pages(&edits.pages(&summary)).await?;
            let Some(encoded) = pages.and_then(|pages| edits.apply(summary, pages, self.secret(known.revision))) else {
                return Ok(false);
            };
            rewritten.push((index, encoded));
        }
        for (index, encoded) in rewritten {
            if let Some(line) = segments.list.get_mut(index) {
                *line = pending.put_segment(&encoded);
            }
        }
        pending.head.segments = Some(segments);
        Ok(true)
    }

    /// Lets go of all that can be fetched again, if a large space has outgrown `memory_limit` by itself.
    pub(crate) async fn keep_within_limit(&self) {
        let Some(limit) = self.engine.settings.memory_limit else { return };
        let is_over = self.engine.state().is_ok_and(|state| {
            let (bytes, limit) = (state.footprint(), limit as usize);
            // Opening again frees nothing of the least that it takes.
            self.is_large(&state.head) && bytes > limit && bytes.saturating_sub(state.least_bytes) >= limit / 4
        });
        if !is_over {
            return;
        }
        let session = self.impatient();
        let shrink = async {
            session.save_segments(session.engine.settings.paging.tail_entries).await?;
            let has_segments = session.engine.state()?.sound_segments().is_some();
            if has_segments {
                session.engine.state_mut().reload = Reload::Yes;
                session.catch_up().await?;
            }
            Ok(())
        };
        _ = session.locked(Lock::Write, Box::pin(shrink)).await;
    }

    /// Whether a space is kept in segments, and not in a snapshot.
    pub(super) fn is_large(&self, head: &Head) -> bool {
        head.tip.position >= self.engine.settings.paging.from_entries
    }

    /// Brings all of the space into RAM, for the few operations that walk its whole log.
    pub(crate) async fn load_whole(&self) -> Result<()> {
        while self.engine.peek().opened_on.is_some() {
            self.engine.state_mut().reload = Reload::Whole;
            self.catch_up().await?;
        }
        Ok(())
    }
}
