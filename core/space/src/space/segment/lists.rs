//! A page: some named lists of ascending numbers, which are entries or postings.
//!
//! Pages are small, and a database may leave copies of a small value behind when it rearranges its tree, where an erasure
//! could not reach them. So each page is encrypted with a key of its own. The key is kept in the segment's summary, which
//! is large enough to be wiped, and a page that an erasure rewrites gets a new one. This hides nothing from someone who
//! can read the store.

use std::collections::BTreeMap;

use chacha20::ChaCha8;
use chacha20::cipher::{KeyIvInit, StreamCipher};
use serde_bytes::Bytes;
use xxhash_rust::xxh64::xxh64;

use super::PageId;
use crate::log::seal::Hash;

pub(super) type Lists = BTreeMap<Vec<u8>, Vec<u32>>;

/// A list whose numbers are still encoded, as the differences between them.
pub(super) type PackedList<'a> = (&'a Bytes, &'a Bytes);

pub(super) fn pack(numbers: &[u32]) -> Vec<u8> {
    let mut last = 0;
    let differences: Vec<u32> = numbers.iter().map(|&number| number - std::mem::replace(&mut last, number)).collect();
    postcard::to_allocvec(&differences).unwrap_or_default()
}

pub(super) fn unpack(packed: &[u8]) -> Option<Vec<u32>> {
    let mut numbers = Vec::new();
    unpack_onto(packed, &mut numbers).map(|()| numbers)
}

pub(super) fn unpack_onto(mut packed: &[u8], numbers: &mut Vec<u32>) -> Option<()> {
    let count = take_number(&mut packed)? as usize;
    let start = numbers.len();
    numbers.resize(start + Some(count).filter(|&count| count <= packed.len())?, 0);
    let mut last = 0_u32;
    for number in numbers.get_mut(start..)? {
        last = last.checked_add(take_number(&mut packed)?)?;
        *number = last;
    }
    Some(())
}

/// Reads a number as postcard writes it: seven bits a byte, the low ones first. Opening a large space reads millions,
/// and postcard's own reader costs WASM a call for each.
#[inline(always)]
pub(super) fn take_number(bytes: &mut &[u8]) -> Option<u32> {
    let (mut number, mut shift) = (0, 0);
    while let [byte, rest @ ..] = *bytes {
        *bytes = rest;
        number |= u32::from(byte & 0x7f).checked_shl(shift)?;
        if *byte < 0x80 {
            return Some(number);
        }
        shift += 7;
    }
    None
}

pub(super) fn join(lists: &[(&[u8], Vec<u8>)]) -> Vec<u8> {
    let lists: Vec<PackedList> = lists.iter().map(|(name, packed)| (Bytes::new(name), Bytes::new(packed))).collect();
    postcard::to_allocvec(&lists).unwrap_or_default()
}

pub(super) fn split(page: &[u8]) -> Option<Vec<PackedList<'_>>> {
    postcard::from_bytes(page).ok()
}

pub(super) fn encode(lists: &Lists) -> Vec<u8> {
    join(&lists.iter().map(|(name, numbers)| (name.as_slice(), pack(numbers))).collect::<Vec<_>>())
}

pub(super) fn decode(page: &[u8]) -> Option<Lists> {
    split(page)?.into_iter().map(|(name, packed)| Some((name.to_vec(), unpack(packed)?))).collect()
}

/// A new key for a page. `secret` is random, and is stored nowhere.
pub(super) fn new_key(secret: Hash, page: PageId) -> Hash {
    Hash::of(&[&secret.0, &page.after.to_le_bytes(), &[page.table as u8], &page.number.to_le_bytes()])
}

pub(super) fn encrypt(mut page: Vec<u8>, key: Hash) -> Vec<u8> {
    page.extend(xxh64(&page, 0).to_le_bytes());
    apply_keystream(&mut page, key);
    page
}

/// `None` if the page is damaged, or has been rewritten under another key.
pub(super) fn decrypt(mut stored: Vec<u8>, key: Hash) -> Option<Vec<u8>> {
    apply_keystream(&mut stored, key);
    let (page, checksum) = stored.split_last_chunk()?;
    let (is_intact, length) = (xxh64(page, 0).to_le_bytes() == *checksum, page.len());
    stored.truncate(length);
    is_intact.then_some(stored)
}

/// A key encrypts only one text, so the nonce is zero.
fn apply_keystream(bytes: &mut [u8], key: Hash) {
    let mut long_key = [0; 32];
    long_key.as_chunks_mut().0.fill(key.0);
    ChaCha8::new(&long_key.into(), &[0; 12].into()).apply_keystream(bytes);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_length_read_as_postcard_wrote_them() {
        for number in (0..32).flat_map(|bits| [(1 << bits) - 1, 1 << bits]).chain([u32::MAX]) {
            let bytes = postcard::to_allocvec(&number).unwrap();
            assert_eq!(take_number(&mut bytes.as_slice()), Some(number));
            assert_eq!(take_number(&mut &bytes[..bytes.len() - 1]), None);
        }
    }
}
