//! The keys of a space's side table, and the framing of its binary values.

use stillso_types::error::Result;
use xxhash_rust::xxh64::xxh64;

use super::{Effect, Pair, Session};

/// One sort of side keys: a prefix, and a number in hexadecimal so that keys sort as the numbers do.
#[derive(Clone, Copy)]
pub(crate) struct KeyPrefix(&'static str);

/// Whatever can be rebuilt from the log. Every erasure removes all that has this prefix, from any release.
pub(crate) const CACHE: KeyPrefix = KeyPrefix("cache/");
pub(crate) const JOBS: KeyPrefix = KeyPrefix("job/");
pub(crate) const RECEIPTS: KeyPrefix = KeyPrefix("receipt/");
pub(crate) const VECTORS: KeyPrefix = KeyPrefix("vector/");

impl KeyPrefix {
    pub fn prefix(self) -> &'static str {
        self.0
    }

    pub fn key(self, number: u64) -> String {
        format!("{}{number:016x}", self.0)
    }

    pub fn number(self, key: &str) -> Option<u64> {
        u64::from_str_radix(key.strip_prefix(self.0)?, 16).ok()
    }

    pub fn range(self, first: u64, last: u64) -> (String, String) {
        (self.key(first), self.key(last))
    }

    pub fn all(self) -> (String, String) {
        (self.0.to_owned(), format!("{}~", self.0))
    }
}

impl Session {
    pub(crate) async fn get(&self, (first, last): (String, String), limit: u32) -> Result<Vec<Pair>> {
        self.pairs(Effect::Get { space: self.engine.name.clone(), first, last, limit }).await
    }
}

/// Appends a checksum. `seed` ties the value to its place, so that one from another time does not pass.
pub(crate) fn frame(mut bytes: Vec<u8>, seed: u64) -> Vec<u8> {
    let checksum = xxh64(&bytes, seed);
    bytes.extend(checksum.to_le_bytes());
    bytes
}

/// What [`frame`] was given, if it is intact.
pub(crate) fn unframe(framed: &[u8], seed: u64) -> Option<&[u8]> {
    let (bytes, checksum) = framed.split_last_chunk()?;
    (xxh64(bytes, seed).to_le_bytes() == *checksum).then_some(bytes)
}
