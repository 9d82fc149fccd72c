//! Tells the turns of a conversation that are new from those that are stored, so that each is stored once.
//!
//! Callers send the whole history, a window of it or just the latest turns, and people do say "yes" twice. A turn's id
//! is therefore a hash of its content, and then a count. Ids outlast erasure, so an erased turn is known again too.

use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

use super::messages::Turn;
use crate::api::{Kind, Remember};
use crate::handle::Handle;
use crate::log::Ref;
use crate::space::Space;

/// A turn of this length is unlikely to be said again word for word, so it is known even when it comes out of order.
const DISTINCT_BYTES: usize = 40;
/// How far back in the log a speaker's latest turn is looked for.
const RECENT_ENTRIES: Ref = 10_000;

/// A short name for some content, the same in every store.
pub fn digest(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let bits = hasher.finalize().iter().take(8).fold(0, |bits, byte| bits << 8 | u64::from(*byte));
    (0..12).filter_map(|place| char::from_digit((bits >> (5 * place) & 31) as u32, 32)).collect()
}

/// The id of the record that has this digest after `earlier` others had it.
pub fn nth_id(digest: &str, earlier: usize) -> String {
    if earlier == 0 { digest.to_owned() } else { format!("{digest}-{earlier}") }
}

/// A conversation's place in a space.
pub struct Thread<'a> {
    pub scope: &'a str,
    pub name: Option<&'a str>,
    pub caller: &'a Handle,
}

/// A turn as an episode.
pub struct Placed {
    pub record: Remember,
    pub is_new: bool,
}

/// The stored turns with one digest, and how many more are about to be.
struct Sayings {
    stored: Vec<Ref>,
    added: usize,
}

impl Thread<'_> {
    /// Gives each turn its id.
    pub fn place(&self, space: &Space, turns: &[Turn]) -> Vec<Placed> {
        let speaker = |turn: &Turn| turn.speaker(self.caller);
        let mut sayings = FxHashMap::<String, Sayings>::default();
        let (mut matched, mut cursor) = (FxHashSet::<Ref>::default(), 0);
        let digests: Vec<String> = turns.iter().map(|turn| self.digest(turn, &speaker(turn))).collect();
        let followed = digests.get(1).is_some_and(|second| space.find(second).is_some());
        let place = |(index, (turn, digest)): (usize, (&Turn, &String))| {
            let Sayings { stored, added } = sayings.entry(digest.clone()).or_insert_with(|| Sayings {
                stored: (0..).map_while(|earlier| space.find(&nth_id(digest, earlier))).collect(),
                added: 0,
            });
            let identified = turn.id.is_some() || turn.at.is_some();
            let free = |nth: &usize| stored.get(*nth).is_some_and(|at| !matched.contains(at));
            let in_order = (stored.partition_point(|at| *at <= cursor)..stored.len()).find(free);
            let gone = |nth: &usize| stored.get(*nth).is_some_and(|at| space.record(*at).is_none());
            let anywhere = |nth: &usize| identified || turn.text.len() >= DISTINCT_BYTES || gone(nth);
            let mut known = in_order.or_else(|| (0..stored.len()).filter(free).find(anywhere));
            if index == 0 && !identified && !followed {
                // With nothing to line it up by, it is a retry only if nothing has been said since. A long turn may
                // have had an answer, which is now being made again.
                let is_retry = |at: &&Ref| is_last_word(space, **at, turn.text.len() >= DISTINCT_BYTES);
                known = stored.last().filter(is_retry).map(|_| stored.len() - 1);
            }
            cursor = known.and_then(|nth| stored.get(nth)).copied().unwrap_or(Ref::MAX);
            matched.insert(cursor);
            let nth = known.unwrap_or(stored.len() + *added);
            *added += usize::from(known.is_none());
            let record = Remember {
                id: Some(nth_id(digest, nth)),
                kind: Some(Kind::Episode),
                text: Some(turn.text.clone()),
                source: Some(speaker(turn)),
                scope: Some(self.scope.to_owned()),
                thread: self.name.map(str::to_owned),
                stated_at: turn.at,
                ..Remember::default()
            };
            Placed { record, is_new: known.is_none() }
        };
        turns.iter().zip(&digests).enumerate().map(place).collect()
    }

    fn digest(&self, turn: &Turn, speaker: &str) -> String {
        let at = turn.at.map(|at| at.to_string()).unwrap_or_default();
        let id = turn.id.as_deref().unwrap_or_default();
        digest(&[self.scope, self.name.unwrap_or_default(), turn.party.word(), speaker, id, &at, &turn.text])
    }
}

/// Whether the turn at `at` is its thread's latest, or its speaker's there. An erased one counts, and so stays out.
fn is_last_word(space: &Space, at: Ref, of_speaker: bool) -> bool {
    let Some(turn) = space.record(at) else { return true };
    let later = (at.max(space.position().saturating_sub(RECENT_ENTRIES)) + 1..=space.position()).rev();
    !later.filter_map(|at| space.record(at)).any(|other| {
        other.kind() == Kind::Episode
            && other.head.scope == turn.head.scope
            && (!of_speaker || other.head.source == turn.head.source)
            && other.body.thread == turn.body.thread
    })
}
