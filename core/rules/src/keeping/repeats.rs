//! For the preview of an erasure: the records that would stay, and that say much the same in other words around it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use stillso_space::log::Ref;
use stillso_space::space::StoredRecord;
use stillso_text::words::{Cut, each_word, is_stop_word};
use stillso_types::api::Kind;
use stillso_types::sorting::Collecting;

use crate::lens::Lens;

/// A preview is for a person to read, so it looks for repeats of only this many records.
const COMPARED: usize = 100;

fn words_of(text: &str) -> FxHashSet<String> {
    let mut words = FxHashSet::default();
    each_word(text, |word, cut| {
        if cut == Cut::Whole && !is_stop_word(word) {
            words.insert(word.to_owned());
        }
    });
    words
}

/// A record's words, its key and value among them.
fn all_words(record: StoredRecord) -> FxHashSet<String> {
    let key = record.key().map(|key| format!("{} {}", key.subject, key.value)).unwrap_or_default();
    words_of(&format!("{} {key}", record.text()))
}

/// The readable records that hold the subject and value of one that goes, or three quarters of the words of its text.
pub(super) fn repeating(lens: &Lens, gone: &FxHashSet<Ref>) -> BTreeSet<Ref> {
    let in_order: BTreeSet<Ref> = gone.iter().copied().collect_set();
    let going = in_order.into_iter().filter_map(|at| lens.shown(at)).filter(|record| record.kind() != Kind::Draft);
    // For each record that goes, how many of its words a repeat holds; and for each word, the records that have it.
    let (mut needed, mut holders) = (Vec::new(), FxHashMap::<String, Vec<usize>>::default());
    for record in going.take(COMPARED) {
        let (words, share) = match record.key() {
            Some(key) => (words_of(&format!("{} {}", key.subject, key.value)), 4),
            None => (words_of(&record.text()), 3),
        };
        let enough = (words.len() * share).div_ceil(4).max(1);
        words.into_iter().for_each(|word| holders.entry(word).or_default().push(needed.len()));
        needed.push(enough);
    }
    let repeats = |record: &StoredRecord| {
        let mut missing = needed.clone();
        for &index in all_words(*record).iter().filter_map(|word| holders.get(word)).flatten() {
            if let Some(count) = missing.get_mut(index) {
                *count = count.saturating_sub(1);
            }
        }
        missing.contains(&0)
    };
    let staying = Ref::between(0, lens.known).filter(|at| !gone.contains(at)).filter_map(|at| lens.shown(at));
    staying.filter(repeats).map(|record| record.at).collect()
}
