//! A set of positions, kept as runs of neighbours so that a whole table takes a few bytes.

use serde::{Deserialize, Serialize};
use stillso_types::limits::BATCH_ITEMS;

use super::Ref;

/// It is stored as a list of numbers that say in turn how many positions to skip and how many to take, from position 1:
/// `[3, 2, 4, 1]` is 4, 5 and 10.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Box<[u32]>")]
pub struct Runs(Box<[u32]>);

impl Runs {
    /// At most [`BATCH_ITEMS`] positions, in any order. [`Ref::NONE`] is left out.
    pub fn of(positions: impl IntoIterator<Item = Ref>) -> Self {
        let mut positions: Vec<u32> = positions.into_iter().map(Ref::position).filter(|&at| at != 0).collect();
        positions.sort_unstable();
        positions.dedup();
        let (mut numbers, mut reached) = (Vec::new(), 0);
        for at in positions {
            match numbers.last_mut() {
                Some(taken) if at - 1 == reached => *taken += 1,
                _ => numbers.extend([at - 1 - reached, 1]),
            }
            reached = at;
        }
        Self(numbers.into())
    }

    /// The positions, ascending.
    pub fn iter(&self) -> impl Iterator<Item = Ref> {
        let mut reached = 0;
        self.0.as_chunks().0.iter().flat_map(move |&[skipped, taken]| {
            reached += skipped + taken;
            Ref::between(reached - taken, reached)
        })
    }

    /// The bytes that it takes in RAM.
    pub fn size(&self) -> usize {
        size_of_val(&*self.0)
    }
}

impl TryFrom<Box<[u32]>> for Runs {
    type Error = &'static str;

    fn try_from(numbers: Box<[u32]>) -> Result<Self, Self::Error> {
        let (pairs, odd) = numbers.as_chunks();
        let taken: u64 = pairs.iter().map(|&[_, taken]| u64::from(taken)).sum();
        let last: u64 = numbers.iter().map(|&number| u64::from(number)).sum();
        if !odd.is_empty() || taken > BATCH_ITEMS as u64 || last >= u64::from(u32::MAX) {
            return Err("not a list of runs");
        }
        Ok(Self(numbers))
    }
}
