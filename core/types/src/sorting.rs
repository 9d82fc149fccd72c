//! Sorting, and collecting into B-trees, in ways that add little to the WASM build.
//!
//! The standard sorts are compiled anew, at several kilobytes, for each type and closure. In WASM these methods share
//! one copy, which sorts the items' places and compares through a pointer. Elsewhere they are the standard sorts.
//! Use them unless a profile shows the sort, or the items are plain `u32`s or `Ref`s, whose sorts are there anyway.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

/// As the methods of a slice that are named `sort`: equal items keep their order.
pub trait Sorting<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|one, other| key(one).cmp(&key(other)));
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Sorting<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        if cfg!(target_family = "wasm") { sort_through_places(self, compare) } else { self.sort_by(compare) }
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        if self.len() < 2 {
            return;
        }
        let keys: Vec<K> = self.iter().map(key).collect();
        for (one, other) in sorting_swaps(keys.len(), &|one, other| keys.get(one).cmp(&keys.get(other))) {
            self.swap(one, other);
        }
    }
}

/// As `collect`, but by inserting: the standard way into a B-tree brings a copy of the standard sort with it.
pub trait Collecting: Iterator + Sized {
    fn collect_set(self) -> BTreeSet<Self::Item>
    where
        Self::Item: Ord,
    {
        let mut set = BTreeSet::new();
        for item in self {
            set.insert(item);
        }
        set
    }

    fn collect_map<K: Ord, V>(self) -> BTreeMap<K, V>
    where
        Self: Iterator<Item = (K, V)>,
    {
        let mut map = BTreeMap::new();
        for (key, value) in self {
            map.insert(key, value);
        }
        map
    }
}

impl<I: Iterator> Collecting for I {}

fn sort_through_places<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let compare_places = |one: usize, other: usize| match (items.get(one), items.get(other)) {
        (Some(one), Some(other)) => compare(one, other),
        _ => Ordering::Equal,
    };
    for (one, other) in sorting_swaps(items.len(), &compare_places) {
        items.swap(one, other);
    }
}

/// The swaps that put `count` items in order.
#[inline(never)]
fn sorting_swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut swaps = Vec::new();
    if (1..count).all(|place| compare(place - 1, place).is_le()) {
        return swaps;
    }
    // For each place, where the item that belongs there is.
    let mut sources: Vec<usize> = (0..count).collect();
    sources.sort_by(|&one, &other| compare(one, other));
    // Goes round each cycle once: a place takes its item, and is then marked as its own source.
    for start in 0..count {
        let mut place = start;
        while let Some(source) = sources.get_mut(place).map(|source| std::mem::replace(source, place)) {
            if source == start || source == place {
                break;
            }
            swaps.push((place, source));
            place = source;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorts_every_short_list_as_the_standard_sort_does() {
        const KEYS: usize = 5;
        for length in 0..=6 {
            for number in 0..KEYS.pow(length) {
                let mut items: Vec<_> = (0..length).map(|place| (number / KEYS.pow(place) % KEYS, place)).collect();
                let mut expected = items.clone();
                expected.sort_by_key(|&(key, _)| key);
                let mut cached = items.clone();
                cached.order_by_cached_key(|&(key, _)| key);
                assert_eq!(cached, expected);
                sort_through_places(&mut items, |one, other| one.0.cmp(&other.0));
                assert_eq!(items, expected);
            }
        }
    }
}
