//! Finds the claims that may supersede one, without trying every pair. A key may have thousands of claims.
//!
//! It holds no rule: `takeovers.rs` tests each claim that it offers. The property tests compare the result with a plain
//! walk over all pairs, in tests/src/properties/naive.rs.

use rustc_hash::FxHashMap;
use stillso_types::sorting::Sorting;
use stillso_types::time::{DAY, Millis, NEVER};

use super::claim::{Claim, Voice};
use super::times::Moment;

/// Longer than the longest period that a date can stand for, which is a leap year.
const LONGEST_VAGUE_DATE: Millis = 367 * DAY;

/// What a claim has that may let it supersede another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Ground<'a> {
    /// A `valid_from` that is a day or an instant.
    ExactDate,
    /// A `valid_from` that is a month or a year.
    VagueDate,
    Voice(Voice<'a>),
    /// A start, which is all that it takes against a claim that has none.
    AnyStart,
}

/// Claims that can supersede the same claims.
#[derive(PartialEq, Eq, Hash)]
struct Group<'a> {
    layer: u32,
    vouched: bool,
    ground: Ground<'a>,
    /// Whether the old claim says `many`. Only a claim that does not can supersede it.
    against_many: bool,
}

pub(super) struct Successors<'c, 'a>(FxHashMap<Group<'a>, ByStart<'c, 'a>>);

impl<'c, 'a> Successors<'c, 'a> {
    pub fn new(claims: &'c [Claim<'a>], can_supersede: impl Fn(&Claim) -> bool) -> Self {
        let some_lack_a_start = claims.iter().any(|claim| claim.has_no_start);
        let some_say_many = claims.iter().any(Claim::is_many);
        let mut by_start: Vec<&Claim> = claims.iter().filter(|claim| can_supersede(claim)).collect();
        by_start.order_by_key(|claim| (claim.times.start, claim.at()));

        let mut groups: FxHashMap<Group, ByStart> = FxHashMap::default();
        for claim in by_start {
            let date = if claim.times.started_by > claim.start() { Ground::VagueDate } else { Ground::ExactDate };
            let date = claim.times.has_valid_from.then_some(date);
            let any_start = some_lack_a_start.then_some(Ground::AnyStart);
            for ground in date.into_iter().chain(any_start).chain(claim.voices().map(Ground::Voice)) {
                let group =
                    Group { layer: claim.layer.number, vouched: claim.is_vouched(), ground, against_many: false };
                if some_say_many && !claim.is_many() {
                    groups.entry(Group { against_many: true, ..group }).or_default().push(claim);
                }
                groups.entry(group).or_default().push(claim);
            }
        }
        Self(groups)
    }

    /// For each ground, the claims of other values that may supersede `old` on it, earliest first.
    pub fn of(&self, old: &Claim<'a>) -> impl Iterator<Item = impl Iterator<Item = &'c Claim<'a>>> {
        let mut last_seen = old.times.start.bound();
        if let Some(sighted) = old.times.sighted {
            last_seen = last_seen.max(sighted.bound());
        }
        let grounds: &[Ground] =
            if old.has_no_start { &[Ground::AnyStart] } else { &[Ground::ExactDate, Ground::VagueDate] };
        grounds.iter().copied().chain(old.voices().map(Ground::Voice)).filter_map(move |ground| {
            let group =
                Group { layer: old.layer.number, vouched: old.is_vouched(), ground, against_many: old.is_many() };
            let after = match ground {
                Ground::AnyStart => Moment::given(-NEVER),
                // A sighting inside a vague date does not contradict it, so such a claim may start earlier.
                Ground::VagueDate => Moment::given(last_seen.time - LONGEST_VAGUE_DATE).max(old.times.start),
                Ground::ExactDate | Ground::Voice(_) => last_seen,
            };
            Some(self.0.get(&group)?.after(after, old.value))
        })
    }
}

/// Claims in order of their start, with the runs of one value marked, so that a search can step over its own value.
#[derive(Default)]
struct ByStart<'c, 'a> {
    claims: Vec<&'c Claim<'a>>,
    /// The index at which each run begins.
    runs: Vec<usize>,
}

impl<'c, 'a> ByStart<'c, 'a> {
    fn push(&mut self, claim: &'c Claim<'a>) {
        debug_assert!(self.claims.last().is_none_or(|last| last.times.start <= claim.times.start));
        if self.claims.last().is_none_or(|last| last.value != claim.value) {
            self.runs.push(self.claims.len());
        }
        self.claims.push(claim);
    }

    /// The claims that start after a moment, but for those of one value.
    fn after(&self, moment: Moment, skipped_value: u32) -> impl Iterator<Item = &'c Claim<'a>> {
        let mut index = self.claims.partition_point(|claim| claim.times.start <= moment);
        std::iter::from_fn(move || {
            if self.claims.get(index)?.value == skipped_value {
                let next_run = self.runs.partition_point(|&start| start <= index);
                index = *self.runs.get(next_run)?;
            }
            let claim = *self.claims.get(index)?;
            index += 1;
            Some(claim)
        })
    }
}
