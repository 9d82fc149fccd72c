//! Tells the turns of a conversation that are new from those that are stored, so that each is stored once.
//!
//! Callers send the whole history, a window of it or just the latest turns, and people do say "yes" twice. A turn's id
//! is therefore a hash of its content, and then a count. Ids outlast erasure, so an erased turn is known again too.

use rustc_hash::{FxHashMap, FxHashSet};
use stillso_rules::derived_ids::Copies;
pub use stillso_rules::derived_ids::digest;
use stillso_space::log::Ref;
use stillso_space::space::Space;
use stillso_types::api::{Kind, Origin, Position, Remember};
use stillso_types::handle::Handle;
use stillso_types::names::Role;

use super::messages::{Party, Turn};

/// A turn of this length is unlikely to be said again word for word, so it is known even when it comes out of order.
const DISTINCT_BYTES: usize = 40;
/// How far back in the log a speaker's latest turn is looked for.
const RECENT_ENTRIES: Position = 10_000;
/// The most turns in a row that may be missing from a stored history, as the results of parallel tool calls are.
const GAP_TURNS: usize = 32;

/// A conversation's place in a space.
pub struct Thread<'a> {
    pub scope: &'a str,
    pub name: Option<&'a str>,
    pub caller: &'a Handle,
    /// Whether a user with no name is the caller, as is not so in an imported log.
    pub caller_speaks: bool,
}

/// A turn as an episode.
pub struct Placed {
    pub record: Remember,
    pub is_new: bool,
}

impl Thread<'_> {
    /// Gives each turn its id.
    pub fn place(&self, space: &Space, turns: &[Turn]) -> Vec<Placed> {
        let digests: Vec<String> = turns.iter().map(|turn| self.digest(turn)).collect();
        let mut copies = FxHashMap::<&str, Copies>::default();
        for (turn, digest) in turns.iter().zip(&digests) {
            let is_genuine = |at| self.is_genuine(space, at, turn);
            copies.entry(digest).or_insert_with(|| Copies::find(space, self.caller, self.scope, digest, &is_genuine));
        }
        let stored = |digest: &String| copies.get(digest.as_str()).map_or(&[][..], |copies| &copies.stored);
        let known = line_up(space, turns, &digests.iter().map(stored).collect::<Vec<_>>());

        let mut placed = Vec::new();
        for ((turn, digest), known) in turns.iter().zip(&digests).zip(known) {
            let id = match known {
                Some(at) => space.log.header(at).map(|head| head.id.to_string()),
                None => copies.get_mut(digest.as_str()).map(Copies::next_id),
            };
            let record = Remember {
                id,
                kind: Some(Kind::Episode),
                text: Some(turn.text.clone()),
                source: Some(self.speaker(turn)),
                scope: Some(self.scope.to_owned()),
                thread: self.name.map(str::to_owned),
                stated_at: turn.at,
                ..Remember::default()
            };
            placed.push(Placed { record, is_new: known.is_none() });
        }
        placed
    }

    fn speaker(&self, turn: &Turn) -> String {
        turn.speaker(Some(self.caller).filter(|_| self.caller_speaks).unwrap_or(&Handle::default()))
    }

    /// Whether the record at `at` is this turn. What an agent wrote never passes for a user's turn from anyone else.
    fn is_genuine(&self, space: &Space, at: Ref, turn: &Turn) -> bool {
        let Some(record) = space.record(at) else { return true };
        let by_agent = Role::of(record.writer()) == Role::Agent && record.body.origin != Origin::Imported;
        record.kind() == Kind::Episode
            && record.body.text.as_deref() == Some(&turn.text)
            && (!by_agent || turn.party != Party::User || self.caller.role() == Role::Agent)
    }

    fn digest(&self, turn: &Turn) -> String {
        let at = turn.at.map(|at| at.to_string()).unwrap_or_default();
        let id = turn.id.as_deref().unwrap_or_default();
        digest(&[
            self.scope,
            self.name.unwrap_or_default(),
            turn.party.word(),
            &self.speaker(turn),
            id,
            &at,
            &turn.text,
        ])
    }
}

/// For each turn, the stored record that it is, if any. `copies` holds the records with each turn's content.
fn line_up(space: &Space, turns: &[Turn], copies: &[&[Ref]]) -> Vec<Option<Ref>> {
    let mut matched = FxHashSet::<Ref>::default();
    // By a content's first copy, how many of its copies can no longer be matched out of order.
    let mut passed = FxHashMap::<Ref, usize>::default();
    let (mut lined_up, mut cursor) = (Vec::new(), Ref::NONE);
    let mut later_turns = turns.iter().zip(copies).skip(1);
    let second = later_turns.find(|(turn, stored)| turn.party != Party::Tool || !stored.is_empty());
    let is_followed = second.is_some_and(|(_, stored)| !stored.is_empty());
    for (index, (turn, stored)) in turns.iter().zip(copies).enumerate() {
        let is_identified = turn.id.is_some() || turn.at.is_some();
        let is_long = turn.text.len() >= DISTINCT_BYTES;
        let mut later = stored.iter().copied().skip(stored.partition_point(|&at| at <= cursor));
        let mut known = later.find(|at| !matched.contains(at));
        if index == 0 && !is_identified && !is_followed {
            // With nothing to line it up by, it is a retry only if nothing has been said since. A long turn may
            // have had an answer, which is now being made again.
            known = stored.last().copied().filter(|&at| is_last_word(space, at, is_long));
        } else if known.is_none()
            && let Some(&first) = stored.first()
        {
            let passed = passed.entry(first).or_default();
            let fits = |at: &Ref| !matched.contains(at) && (is_identified || is_long || space.record(*at).is_none());
            *passed += stored.iter().skip(*passed).take_while(|at| !fits(at)).count();
            known = stored.get(*passed).copied();
        }
        match known {
            Some(at) if !fills_gap(copies, index, at, cursor) => cursor = at,
            Some(_) => {}
            None if cursor > Ref::NONE && (turn.party == Party::Tool || goes_on(copies, index, cursor)) => {}
            // What follows a new turn is new too, however often it was said before.
            None => cursor = Ref::MAX,
        }
        matched.extend(known);
        lined_up.push(known);
    }
    lined_up
}

/// Whether the two turns after the one at `index` are both stored after `cursor`. That one then fills a gap in a
/// history that is stored, as when its text was once read differently.
fn goes_on(copies: &[&[Ref]], index: usize, cursor: Ref) -> bool {
    let next = copies.get(index + 1..index + 3);
    next.is_some_and(|next| next.iter().all(|stored| stored.last().is_some_and(|&at| at > cursor)))
}

/// Whether the turn at `index` was stored at `at` to fill such a gap: one of the next few lies before it.
fn fills_gap(copies: &[&[Ref]], index: usize, at: Ref, cursor: Ref) -> bool {
    let is_earlier = |stored: &&[Ref]| stored.last().is_some_and(|&last| cursor < last && last < at);
    cursor > Ref::NONE && copies.iter().skip(index + 1).take(GAP_TURNS).any(is_earlier)
}

/// Whether the turn at `at` is its thread's latest, or its speaker's there. An erased one counts, and so stays out.
fn is_last_word(space: &Space, at: Ref, of_speaker: bool) -> bool {
    let Some(turn) = space.record(at) else { return true };
    let later =
        Ref::between(at.position().max(space.position().saturating_sub(RECENT_ENTRIES)), space.position()).rev();
    !later.filter_map(|at| space.record(at)).any(|other| {
        other.kind() == Kind::Episode
            && other.head.scope == turn.head.scope
            && (!of_speaker || other.head.source == turn.head.source)
            && other.body.thread == turn.body.thread
    })
}
