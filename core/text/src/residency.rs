//! Which parts of a large space are in RAM, and which parts a read has lacked.
//!
//! Reading stays synchronous. A read that lacks something notes a **miss**, and goes on as if there were nothing. What
//! it returns is then worthless, so every read runs inside [`unless_missed`], which throws that away. The engine fetches
//! what was lacking, and runs the read again.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use stillso_types::api::Position;

thread_local! {
    /// Whether the read that this thread is running has missed. `None` outside a read.
    static MISSED: Cell<Option<bool>> = const { Cell::new(None) };
}

/// Runs a read, and returns its result unless it lacked something.
pub fn unless_missed<T>(read: impl FnOnce() -> T) -> Option<T> {
    let outer = MISSED.replace(Some(false));
    let result = read();
    let missed = MISSED.replace(outer) == Some(true);
    (!missed).then_some(result)
}

/// Whether the present read has missed already, so that it may as well stop.
pub fn has_missed() -> bool {
    MISSED.get() == Some(true)
}

pub fn note_miss() {
    debug_assert!(MISSED.get().is_some(), "a miss outside `unless_missed` would pass for an erased record");
    MISSED.set(Some(true));
}

/// What reads have lacked of one table since the last fetch.
#[derive(Debug, Default)]
pub struct Wanted {
    /// Each group, with the position after which its items are needed.
    pub groups: BTreeMap<u64, Position>,
    pub all: bool,
}

/// How much of one table of lists is in RAM. Lists are fetched by **group**, which is a hash of their name.
///
/// What the entries after `saved` add to a list is always there. Older items are put in front of it.
pub struct Residency {
    /// How many entries lie in segments.
    saved: Position,
    /// The bits of a hash that make a group.
    mask: u64,
    /// For each group, the position after which all its items are in RAM.
    loaded_after: FxHashMap<u64, Position>,
    is_whole: bool,
    wanted: Mutex<Wanted>,
}

impl Residency {
    pub fn new(saved: Position, mask: u64) -> Self {
        Self { saved, mask, loaded_after: FxHashMap::default(), is_whole: false, wanted: Mutex::default() }
    }

    pub fn group(&self, hash: u64) -> u64 {
        hash & self.mask
    }

    pub fn loaded_after(&self, group: u64) -> Position {
        if self.is_whole { 0 } else { self.loaded_after.get(&group).copied().unwrap_or(self.saved) }
    }

    /// Whether what the entries `after` a position add to a list is in RAM. If not, this notes a miss.
    pub fn need(&self, hash: u64, after: Position) -> bool {
        let group = self.group(hash);
        if self.loaded_after(group) <= after {
            return true;
        }
        note_miss();
        let mut wanted = self.wanted.lock().unwrap_or_else(PoisonError::into_inner);
        let earliest = wanted.groups.entry(group).or_insert(after);
        *earliest = after.min(*earliest);
        false
    }

    /// Notes a miss unless the whole table is in RAM.
    pub fn need_all(&self) {
        if !self.is_whole {
            note_miss();
            self.wanted.lock().unwrap_or_else(PoisonError::into_inner).all = true;
        }
    }

    pub fn take_wanted(&self) -> Wanted {
        std::mem::take(&mut self.wanted.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn set_loaded(&mut self, group: u64, after: Position) {
        self.loaded_after.insert(group, after.min(self.loaded_after(group)));
    }

    pub fn set_whole(&mut self) {
        self.is_whole = true;
        self.loaded_after = FxHashMap::default();
    }
}
