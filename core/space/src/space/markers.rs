//! Markers: salted hashes by which erased content is recognised if it comes again.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};
use stillso_types::names::{fold, fold_attribute};

use crate::log::Body;

/// For each salt, how many erasures left each marker. A space keeps to one salt, but an import may bring others.
#[derive(Default)]
pub struct Markers(BTreeMap<String, FxHashMap<String, u32>>);

impl Markers {
    pub(super) fn file(&mut self, salt: &str, marker: &str, add: bool) {
        let counts = self.0.entry(salt.to_owned()).or_default();
        let count = counts.remove(marker).unwrap_or(0).saturating_add_signed(if add { 1 } else { -1 });
        if count > 0 {
            counts.insert(marker.to_owned(), count);
        }
        if counts.is_empty() {
            self.0.remove(salt);
        }
    }

    /// The salt to use again, so that a write is hashed once however many erasures there were.
    pub fn salt(&self) -> Option<&str> {
        self.0.keys().next().map(String::as_str)
    }

    pub fn holds(&self, scope: &str, body: &Body) -> bool {
        self.0.iter().any(|(salt, counts)| markers_of(salt, scope, body).any(|marker| counts.contains_key(&marker)))
    }
}

/// The marker of a record's text, and that of its key and value.
pub fn markers_of(salt: &str, scope: &str, body: &Body) -> impl Iterator<Item = String> + use<> {
    let hash = |parts: &[&str]| {
        let mut hasher = Sha256::new();
        for part in [salt, scope].iter().chain(parts) {
            hasher.update((part.len() as u64).to_le_bytes());
            hasher.update(part);
        }
        hasher.finalize().iter().take(16).map(|byte| format!("{byte:02x}")).collect::<String>()
    };
    let text = body.text.as_deref().map(|text| hash(&[&fold(text)]));
    let claim = body
        .key()
        .map(|key| hash(&[&fold(&key.subject), &fold_attribute(&key.attribute), &fold(&key.value.to_string())]));
    text.into_iter().chain(claim)
}
