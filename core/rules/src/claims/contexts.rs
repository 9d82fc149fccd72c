//! Finds the claims of a claim set that may apply in a context, without testing each. A key such as a discount may have
//! one set of conditions for every customer.

use rustc_hash::FxHashMap;
use stillso_types::api::{NamedValues, Scalar};
use stillso_types::sorting::Sorting;

use super::claim::{Claim, Rank};

/// A claim set's claims by their places in it. One with conditions is filed under just one of their names: the one whose
/// values the fewest claims share.
#[derive(Default)]
pub(super) struct ByContext<'a> {
    unconditional: Vec<usize>,
    by_value: FxHashMap<(&'a str, &'a Scalar), Vec<usize>>,
    /// A constraint also applies where the context does not give the name.
    constraints: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> ByContext<'a> {
    pub fn new(claims: &[std::rc::Rc<Claim<'a>>]) -> Self {
        let mut counts: FxHashMap<(&str, &Scalar), usize> = FxHashMap::default();
        for (name, values) in claims.iter().filter_map(|claim| claim.layer.when).flatten() {
            for value in values.as_slice() {
                *counts.entry((name, value)).or_default() += 1;
            }
        }
        let mut index = Self::default();
        for (place, claim) in claims.iter().enumerate() {
            let rarest = claim.layer.when.into_iter().flatten().min_by_key(|(name, values)| {
                values.as_slice().iter().filter_map(|value| counts.get(&(name.as_str(), value))).sum::<usize>()
            });
            let Some((name, values)) = rarest else {
                index.unconditional.push(place);
                continue;
            };
            for value in values.as_slice() {
                index.by_value.entry((name, value)).or_default().push(place);
            }
            if claim.layer.rank == Rank::Constraint {
                index.constraints.entry(name).or_default().push(place);
            }
        }
        index
    }

    /// The places, ascending, of all claims that apply and perhaps some others.
    pub fn places(&self, context: Option<&NamedValues>) -> Vec<usize> {
        let mut places = self.unconditional.clone();
        for (name, value) in context.into_iter().flatten() {
            places.extend(self.by_value.get(&(name.as_str(), value)).into_iter().flatten());
        }
        for (name, list) in &self.constraints {
            if context.is_none_or(|context| !context.contains_key(*name)) {
                places.extend(list);
            }
        }
        places.order();
        places.dedup();
        places
    }
}
