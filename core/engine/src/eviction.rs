//! Which spaces leave RAM when together they pass `memory_limit`. Leaving loses nothing: the next call loads them again.

use std::collections::BTreeMap;

/// What even an empty space costs, in the core and in the host.
const OVERHEAD_BYTES: usize = 4096;

/// The spaces that one `open` holds in RAM.
pub struct Eviction {
    limit_bytes: usize,
    /// It never leaves, since it alone knows the head that `open` was told to expect.
    opened: String,
    total_bytes: usize,
    uses: u64,
    /// The number of each space's last use, and its bytes.
    spaces: BTreeMap<String, (u64, usize)>,
    by_last_use: BTreeMap<u64, String>,
}

impl Eviction {
    pub fn new(opened: &str, limit_bytes: usize) -> Self {
        let (spaces, by_last_use) = Default::default();
        Self { limit_bytes, opened: opened.to_owned(), total_bytes: 0, uses: 0, spaces, by_last_use }
    }

    /// Notes a use of a space and its footprint, and returns the spaces that must now go, least recently used first.
    ///
    /// That space stays, even if it alone is over the limit. So do the `busy` ones, which the host cannot let go of yet.
    pub fn after_use(&mut self, space: &str, footprint: usize, busy: &[String]) -> Vec<String> {
        self.forget(space);
        let bytes = footprint.saturating_add(OVERHEAD_BYTES);
        self.uses += 1;
        self.total_bytes = self.total_bytes.saturating_add(bytes);
        self.spaces.insert(space.to_owned(), (self.uses, bytes));
        self.by_last_use.insert(self.uses, space.to_owned());

        let mut evicted = Vec::new();
        while self.total_bytes > self.limit_bytes {
            let may_go = |other: &&String| *other != space && **other != self.opened && !busy.contains(other);
            let Some(oldest) = self.by_last_use.values().find(may_go).cloned() else { break };
            self.forget(&oldest);
            evicted.push(oldest);
        }
        evicted
    }

    fn forget(&mut self, space: &str) {
        if let Some((last_use, bytes)) = self.spaces.remove(space) {
            self.by_last_use.remove(&last_use);
            self.total_bytes = self.total_bytes.saturating_sub(bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NONE: [&str; 0] = [];

    #[test]
    fn the_least_recently_used_go_but_never_the_opened_the_busy_or_the_last() {
        let mut eviction = Eviction::new("opened", 4 * OVERHEAD_BYTES);
        for space in ["opened", "a", "b", "c", "a"] {
            assert_eq!(eviction.after_use(space, 0, &[]), NONE);
        }
        assert_eq!(eviction.after_use("d", 0, &[]), ["b"]);
        assert_eq!(eviction.after_use("e", 0, &["c".into()]), ["a"]);
        assert_eq!(eviction.after_use("d", 1_000_000, &[]), ["c", "e"]);
        assert_eq!(eviction.after_use("d", 1_000_000, &[]), NONE);
        assert_eq!(eviction.after_use("opened", 0, &[]), ["d"]);
    }
}
