//! One space's state in memory, shared by every call on it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use stillso_space::log::seal::{self, Tip};
use stillso_space::log::{Act, ClaimTerms, Content, Details, Entry};
use stillso_space::space::Space;
use stillso_types::api::{Position, Receipt, Settings};
use stillso_types::error::{Code, Error, Result};
use stillso_types::names;

use super::head::Head;
use super::segments::Segments;
use super::vectors::Loaded;

/// What an entry costs in memory beside its text, with its share of the lookups.
const ENTRY_BYTES: usize = 400;
/// Likewise, what a key adds.
const KEY_BYTES: usize = 400;
/// What each distinct term adds to the index. In a small space, that is most of the total.
const TERM_BYTES: usize = 112;

pub(crate) struct Shared {
    pub name: Arc<str>,
    pub settings: Settings,
    pub expect: Option<Tip>,
    /// A space that was dropped through this engine may still have bytes in the files.
    pub owes_scrub: AtomicBool,
    /// The state's size when it was last looked at.
    footprint: AtomicUsize,
    state: RwLock<State>,
}

/// A head, and the space as of that head.
#[derive(Default)]
pub(crate) struct State {
    pub loaded: bool,
    pub head: Arc<Head>,
    pub space: Space,
    /// The last look at the store found another writer's commit.
    pub contended: bool,
    /// The entries that came from a snapshot, or went into one.
    pub saved: Position,
    pub vectors: Loaded,
    /// The receipts that were fetched, and the number of the last.
    pub receipts: (Vec<Receipt>, u64),
    pub bytes: usize,
    /// The part of `bytes` that opening the space again would not free.
    pub least_bytes: usize,
    /// The part of both that is vectors.
    pub vector_bytes: usize,
    /// The segments that the space was opened on. `None` if it is all in RAM.
    pub opened_on: Option<Arc<Segments>>,
    /// Segments that could not be read. If the head still lists them, they are to be built again.
    pub unsound: Option<Segments>,
    pub reload: Reload,
}

/// Whether the next catching up must open the space afresh.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Reload {
    #[default]
    No,
    Yes,
    /// Yes, and not on these segments, which could not be read. Mostly the head lists others by now.
    Without(Segments),
    /// Yes, and all of it into RAM.
    Whole,
}

impl State {
    /// Roughly how many bytes it takes.
    pub fn footprint(&self) -> usize {
        self.bytes + TERM_BYTES * self.space.index().vocabulary()
    }

    /// The segments that the head lists, unless they are known to be of no use.
    pub fn sound_segments(&self) -> Option<&Segments> {
        self.head.usable_segments().filter(|&segments| self.unsound.as_ref() != Some(segments))
    }
}

/// Roughly what an entry takes in memory.
pub(crate) fn weight(entry: &Entry) -> usize {
    if let Act::ConfirmAll { records, .. } = &entry.act {
        return ENTRY_BYTES + records.size();
    }
    let Some(Content::Record(body)) = &entry.content else { return ENTRY_BYTES };
    let text = body.text.as_ref().map_or(0, |text| text.len());
    let terms = body.terms.as_ref().map_or(0, |_| size_of::<ClaimTerms>() + KEY_BYTES);
    let details = body.details.as_ref().map_or(0, |details| size_of::<Details>() + 2 * seal::to_json(details).len());
    ENTRY_BYTES + 2 * text + terms + details
}

impl Shared {
    pub fn new(space: &str, settings: Settings, expect: Option<Tip>) -> Arc<Self> {
        let (owes_scrub, footprint, state) = Default::default();
        Arc::new(Self { name: space.into(), settings, expect, owes_scrub, footprint, state })
    }

    /// Roughly how many bytes the state takes. While a write holds it, the last figure.
    pub fn footprint(&self) -> usize {
        if let Ok(state) = self.state.try_read() {
            self.footprint.store(state.footprint(), Relaxed);
        }
        self.footprint.load(Relaxed)
    }

    /// The state, loaded or not. What a panic left half changed is forgotten, and will be read from the log again.
    pub fn peek(&self) -> RwLockReadGuard<'_, State> {
        if self.state.is_poisoned() {
            drop(self.state_mut());
        }
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn state_mut(&self) -> RwLockWriteGuard<'_, State> {
        self.state.write().unwrap_or_else(|poisoned| {
            let mut state = poisoned.into_inner();
            *state = State::default();
            self.state.clear_poison();
            state
        })
    }

    /// The state, for answering from.
    pub fn state(&self) -> Result<RwLockReadGuard<'_, State>> {
        Some(self.peek()).filter(|state| state.loaded).ok_or_else(unloaded)
    }

    pub fn head(&self) -> Arc<Head> {
        self.peek().head.clone()
    }
}

pub(crate) fn unloaded() -> Error {
    Error::new(Code::Storage, "another call failed in a way that unloaded this space").help("repeat the call")
}

pub(crate) fn check_space_name(path: &str, name: &str) -> Result<()> {
    names::check_name(path, name)?;
    if name.contains(char::is_control) {
        return Err(Error::invalid(path, "a space's name has no control characters").help("remove them"));
    }
    Ok(())
}
