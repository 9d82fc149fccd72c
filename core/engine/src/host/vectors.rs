//! Vectors in the side table: chunks of them, each under the position of its last record.

use std::collections::BTreeSet;

use stillso_space::log::Ref;
use stillso_types::api::Position;
use stillso_types::error::Result;
use stillso_types::sorting::Collecting;
use stillso_types::time::Millis;

use super::commit::PendingCommit;
use super::head::Head;
use super::side::{self, VECTORS};
use super::{Lock, Pair, Session};

/// No chunk reaches across a multiple of this, so an erasure knows where to look.
const BLOCK_POSITIONS: Position = 256;
/// Chunks are cut to about this size, which every store can hold in one value.
const CHUNK_BYTES: usize = 1 << 20;
const CHUNKS_PER_GET: u32 = 64;

/// A record's position, and the bytes of [`stillso_text::search::encode_vector`].
pub(crate) type Item<'a> = (Ref, &'a [u8]);

/// How far the index holds the side table's vectors.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Loaded {
    /// The generation and epoch that they belong to.
    set: (Millis, u64),
    through: Position,
    /// Some could not be read.
    pub damaged: bool,
}

impl Loaded {
    /// What is loaded once the index has all that `head` speaks of.
    fn wanted(head: &Head) -> Self {
        let (epoch, through) = head.vectors.as_ref().map_or((0, 0), |vectors| (vectors.epoch, vectors.through));
        Self { set: (head.generation, epoch), through, damaged: false }
    }

    fn covers(self, other: Self) -> bool {
        self.set == other.set && self.through >= other.through
    }
}

/// Side values for vectors of one size, in ascending order of position.
pub(crate) fn chunks(items: &[Item], epoch: u64) -> Vec<Pair> {
    let per_chunk = (CHUNK_BYTES / items.first().map_or(1, |item| item.1.len().max(1))).max(1);
    let blocks = items.chunk_by(|a, b| a.0.position() / BLOCK_POSITIONS == b.0.position() / BLOCK_POSITIONS);
    let encode = |chunk: &[Item]| {
        let items: Vec<_> = chunk.iter().map(|&(at, vector)| (at, serde_bytes::Bytes::new(vector))).collect();
        let bytes = postcard::to_allocvec(&items).ok()?;
        Some(Pair(VECTORS.key(chunk.last()?.0.position().into()), side::frame(bytes, epoch)))
    };
    blocks.flat_map(|block| block.chunks(per_chunk)).filter_map(encode).collect()
}

fn items(chunk: &[u8], epoch: u64) -> Option<Vec<Item<'_>>> {
    postcard::from_bytes(side::unframe(chunk, epoch)?).ok()
}

impl Session {
    /// Gives the index the vectors that the store has and it lacks.
    pub(crate) async fn load_vectors(&self) -> Result<()> {
        let wanted = Loaded::wanted(&self.engine.head());
        if self.engine.peek().vectors.covers(wanted) {
            return Ok(());
        }
        let pages = async {
            while self.load_page().await? {}
            Ok(())
        };
        self.locked(Lock::Write, Box::pin(pages)).await
    }

    /// Whether there may be more.
    async fn load_page(&self) -> Result<bool> {
        let (loaded, wanted) = {
            let mut state = self.engine.state_mut();
            let wanted = Loaded::wanted(&state.head);
            if state.vectors.set != wanted.set {
                state.space.clear_vectors();
                state.vectors = Loaded { through: 0, ..wanted };
            }
            (state.vectors, wanted)
        };
        if loaded.covers(wanted) {
            return Ok(false);
        }
        let page =
            self.get(VECTORS.range(u64::from(loaded.through) + 1, wanted.through.into()), CHUNKS_PER_GET).await?;
        let mut state = self.engine.state_mut();
        if state.vectors != loaded {
            return Ok(true);
        }
        for Pair(_, chunk) in &page {
            let items = items(chunk, wanted.set.1);
            state.vectors.damaged |= items.is_none();
            state.bytes += chunk.len();
            state.least_bytes += chunk.len();
            state.vector_bytes += chunk.len();
            for (at, vector) in items.unwrap_or_default() {
                state.space.set_vector(at, vector);
            }
        }
        let last = page.last().filter(|_| page.len() >= CHUNKS_PER_GET as usize);
        let reached = last.and_then(|Pair(key, _)| Position::try_from(VECTORS.number(key)?).ok());
        state.vectors.through = reached.filter(|&reached| reached > loaded.through).unwrap_or(wanted.through);
        Ok(state.vectors.through < wanted.through)
    }

    /// Makes a draft rewrite the chunks that hold the vectors of `erased`.
    pub(crate) async fn erase_vectors(&self, erased: &BTreeSet<Ref>, pending: &mut PendingCommit) -> Result<()> {
        let Some(vectors) = pending.head.vectors.as_ref().filter(|vectors| vectors.dimensions.is_some()) else {
            return Ok(());
        };
        let blocks: BTreeSet<Position> =
            erased.range(..=Ref::new(vectors.through)).map(|at| at.position() / BLOCK_POSITIONS).collect_set();
        for block in blocks {
            let first = u64::from(block * BLOCK_POSITIONS);
            let range = VECTORS.range(first, first + u64::from(BLOCK_POSITIONS) - 1);
            for Pair(key, chunk) in self.get(range, BLOCK_POSITIONS).await? {
                let mut items = items(&chunk, vectors.epoch).unwrap_or_default();
                let before = items.len();
                items.retain(|(at, _)| !erased.contains(at));
                if before == 0 {
                    // It is damaged, and may hold anything. An empty value still tells readers of the damage.
                    pending.change.put.push(Pair(key, Vec::new()));
                } else if items.len() < before {
                    // The key stays, since other handles go by it to tell what they have loaded.
                    let rest = chunks(&items, vectors.epoch).pop();
                    pending.change.put.extend(rest.map(|Pair(_, value)| Pair(key.clone(), value)));
                    pending.change.remove.push((key.clone(), key));
                }
            }
        }
        Ok(())
    }
}
