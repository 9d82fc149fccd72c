//! Snapshots: a small space's entries and the search index, in a form that loads quickly. They are only caches, so one that is
//! damaged, half written or from another release is passed over in silence.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stillso_space::log::seal::{self, Tip};
use stillso_space::log::{Act, Body, Content, Entry, Header, Ref};
use stillso_space::space::Space;
use stillso_text::search::INDEX_LAYOUT;
use stillso_types::api::{Kind, Origin, Position, Standing};
use stillso_types::error::Result;
use stillso_types::time::Millis;
use xxhash_rust::xxh64::xxh64;

use super::head::{Head, Snapshot};
use super::side::{self, CACHE};
use super::state::{State, weight};
use super::{Pair, Session};

/// A release trusts only its own snapshots, and of those only the ones with its layout of the index.
pub(super) const RELEASE: &str = env!("CARGO_PKG_VERSION");
const PIECE_BYTES: usize = 1 << 20;
/// The pieces of one commit or one get, which bounds the memory that they take.
const PIECES_AT_ONCE: u32 = 4;
/// Databases keep the start of a large value in a page of their tree, and leave copies behind when they rearrange it.
/// An erasure could not reach those, so the start holds nothing.
pub(super) const PADDING_BYTES: usize = 4096;

#[derive(Serialize, Deserialize)]
enum Piece<'a> {
    Entries(#[serde(borrow)] Vec<Packed<'a>>),
    /// Part of the serialised index.
    Index(#[serde(borrow, with = "serde_bytes")] &'a [u8]),
}

/// An entry. A record's common fields are spelt out, and all that is rare is JSON.
#[derive(Serialize, Deserialize)]
struct Packed<'a> {
    time: Millis,
    actor: Ref,
    #[serde(borrow)]
    form: Form<'a>,
}

#[derive(Serialize, Deserialize)]
enum Form<'a> {
    Record {
        id: &'a str,
        scope: Ref,
        source: Ref,
        standing: Standing,
        sensitive: bool,
        kind: Kind,
        origin: Origin,
        text: Option<&'a str>,
        stated_at: Option<Millis>,
        thread: Option<&'a str>,
        /// Its links, terms and details, if it has any.
        rare: Option<serde_bytes::ByteBuf>,
    },
    /// The act and the content.
    Other(serde_bytes::ByteBuf),
}

impl<'a> Packed<'a> {
    fn of(Entry { time, actor, act, content }: &'a Entry) -> Self {
        let form = match (act, content) {
            (Act::Assert(header), Some(Content::Record(body))) => {
                let Header { id, scope, source, standing, sensitive, links } = header;
                let Body { kind, origin, text, stated_at, thread, terms, details } = body;
                let plain = links.is_none() && terms.is_none() && details.is_none();
                Form::Record {
                    id,
                    scope: *scope,
                    source: *source,
                    standing: *standing,
                    sensitive: *sensitive,
                    kind: *kind,
                    origin: *origin,
                    text: text.as_deref(),
                    stated_at: *stated_at,
                    thread: thread.as_deref(),
                    rare: (!plain).then(|| seal::to_json(&(links, terms, details)).into()),
                }
            }
            _ => Form::Other(seal::to_json(&(act, content)).into()),
        };
        Self { time: *time, actor: *actor, form }
    }

    fn size(&self) -> usize {
        let lengths = match &self.form {
            Form::Record { id, text, thread, rare, .. } => {
                id.len() + text.map_or(0, str::len) + thread.map_or(0, str::len) + rare.as_ref().map_or(0, |r| r.len())
            }
            Form::Other(json) => json.len(),
        };
        lengths + 32
    }

    fn unpack(self) -> Option<Entry> {
        let (act, content) = match self.form {
            Form::Other(json) => seal::parse(&json)?,
            Form::Record { id, scope, source, standing, sensitive, kind, origin, text, stated_at, thread, rare } => {
                let (links, terms, details) = rare.map_or(Some((None, None, None)), |json| seal::parse(&json))?;
                let (text, thread) = (text.map(Box::from), thread.map(Box::from));
                (
                    Act::Assert(Header { id: id.into(), scope, source, standing, sensitive, links }),
                    Some(Content::Record(Body { kind, origin, text, stated_at, thread, terms, details })),
                )
            }
        };
        Some(Entry { time: self.time, actor: self.actor, act, content })
    }
}

/// Ties a piece to its release, its layout, its log and its place.
fn seed(tip: Tip, number: u32) -> u64 {
    xxh64(&[RELEASE.as_bytes(), &INDEX_LAYOUT.to_le_bytes(), &tip.hash.0].concat(), number.into())
}

/// Cuts a space into pieces, a few at a time, while the log may grow.
struct Cutter<'a> {
    tip: Tip,
    /// What is left of the index.
    index: &'a [u8],
    /// How many entries and pieces are done.
    entries: Position,
    pieces: u32,
}

impl Cutter<'_> {
    fn is_done(&self) -> bool {
        self.entries == self.tip.position && self.index.is_empty()
    }

    fn next(&mut self, space: &Space) -> Option<Pair> {
        let (mut entries, mut size) = (Vec::new(), 0);
        while self.entries < self.tip.position && size < PIECE_BYTES {
            self.entries += 1;
            let packed = Packed::of(space.entry(Ref::new(self.entries))?);
            size += packed.size();
            entries.push(packed);
        }
        let piece = match entries.is_empty() {
            false => Piece::Entries(entries),
            true if self.index.is_empty() => return None,
            true => Piece::Index(self.index.split_off(..PIECE_BYTES.min(self.index.len()))?),
        };
        self.pieces += 1;
        let bytes = postcard::to_extend(&piece, vec![0; PADDING_BYTES]).ok()?;
        Some(Pair(CACHE.key(self.pieces.into()), side::frame(bytes, seed(self.tip, self.pieces))))
    }
}

/// Puts a space together from its pieces.
#[derive(Default)]
pub(crate) struct Joiner {
    entries: Vec<Entry>,
    index: Vec<u8>,
}

/// The pieces of a snapshot of `space`, as [`Joiner::add`] takes them.
#[cfg(any(test, feature = "testing"))]
pub(crate) fn pieces_of(space: &Space) -> Vec<Vec<u8>> {
    let tip = Tip { position: space.position(), ..Tip::default() };
    let index = postcard::to_allocvec(space.index()).unwrap_or_default();
    let mut cutter = Cutter { tip, index: &index, entries: 0, pieces: 0 };
    let bare = |Pair(_, framed)| Some(framed.split_last_chunk::<8>()?.0.get(PADDING_BYTES..)?.to_vec());
    std::iter::from_fn(|| cutter.next(space).and_then(bare)).collect()
}

impl Joiner {
    /// Takes a piece whose checksum has passed.
    // WASM engines optimise a function between calls, so a long loop must not be inlined into a task.
    #[inline(never)]
    pub fn add(&mut self, piece: &[u8]) -> Option<()> {
        match postcard::from_bytes(piece).ok()? {
            Piece::Index(part) => self.index.extend_from_slice(part),
            Piece::Entries(entries) => {
                for packed in entries {
                    self.entries.push(packed.unpack()?);
                }
            }
        }
        Some(())
    }

    pub fn finish(self) -> Option<State> {
        let Self { entries, index: serialised } = self;
        let index = postcard::from_bytes(&serialised).ok()?;
        drop(serialised);
        let bytes = entries.iter().map(weight).sum();
        let space = Space::restore(entries, index).ok()?;
        Some(State { saved: space.position(), bytes, space, ..State::default() })
    }
}

impl Session {
    /// The state as of the snapshot that `head` names, if it can be used.
    pub(crate) async fn load_snapshot(&self, head: &Head) -> Result<Option<State>> {
        let Some(Snapshot { tip, pieces }) = head.snapshot else { return Ok(None) };
        let (mut joiner, mut number) = (Joiner::default(), 0);
        while number < pieces {
            let page = self.get(CACHE.range(u64::from(number) + 1, pieces.into()), PIECES_AT_ONCE).await?;
            let add = |Pair(_, framed): &Pair| {
                number += 1;
                joiner.add(side::unframe(framed, seed(tip, number))?.get(PADDING_BYTES..)?)
            };
            if page.is_empty() || page.iter().try_for_each(add).is_none() {
                return Ok(None);
            }
        }
        let state = joiner.finish().filter(|state| state.saved == tip.position);
        Ok(state.map(|state| State { head: Arc::new(Head { tip, ..Head::default() }), ..state }))
    }

    /// Replaces the store's snapshot with one of the present state. It gives up if anything is erased meanwhile.
    pub(crate) async fn save_snapshot(&self) -> Result<()> {
        let (known, index) = {
            let state = self.engine.state()?;
            (state.head.clone(), postcard::to_allocvec(state.space.index()).unwrap_or_default())
        };
        self.engine.state_mut().saved = known.tip.position;
        let mut cutter = Cutter { tip: known.tip, index: &index, entries: 0, pieces: 0 };
        while !cutter.is_done() {
            let first = cutter.pieces == 0;
            let pieces: Vec<Pair> = {
                let state = self.engine.state()?;
                (0..PIECES_AT_ONCE).map_while(|_| cutter.next(&state.space)).collect()
            };
            let stored = self
                .amend(&|_, pending| {
                    pending.change.remove.extend(first.then(|| CACHE.all()));
                    pending.change.put.clone_from(&pieces);
                    pending.head.snapshot =
                        cutter.is_done().then_some(Snapshot { tip: known.tip, pieces: cutter.pieces });
                    pending.head.keeps(&known) && !pieces.is_empty()
                })
                .await?;
            if !stored {
                break;
            }
        }
        Ok(())
    }
}
