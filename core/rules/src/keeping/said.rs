//! What the erased records said, in the form in which a copy or a quotation of it is recognised.

use std::collections::BTreeSet;
use std::ops::Bound;

use rustc_hash::{FxHashMap, FxHashSet};
use stillso_space::log::Ref;
use stillso_space::space::{Key, Lookup, Space, StoredRecord};
use stillso_types::api::Kind;
use stillso_types::names::fold;
use stillso_types::sorting::Collecting;

/// Folded texts, which can be looked for in another all at once.
#[derive(Default)]
struct Phrases(BTreeSet<String>);

impl Phrases {
    /// Those that a folded text holds as whole words.
    fn quoted_by(&self, text: &str) -> Vec<&str> {
        let joins = |place: usize| text.as_bytes().get(place).is_some_and(u8::is_ascii_alphanumeric);
        let mut found = Vec::new();
        for (start, _) in text.char_indices().filter(|&(start, _)| !joins(start.wrapping_sub(1))) {
            // Any phrase that starts here also starts the last phrase that sorts before the rest of the text.
            let mut end = Bound::Included(text.get(start..).unwrap_or_default());
            while let Some(phrase) = self.0.range::<str, _>((Bound::Unbounded, end)).next_back() {
                let rest = text.get(start..).unwrap_or_default();
                let pairs = phrase.chars().zip(rest.chars());
                let shared: usize = pairs.take_while(|(one, other)| one == other).map(|(one, _)| one.len_utf8()).sum();
                if shared < phrase.len() {
                    end = Bound::Included(rest.get(..shared).unwrap_or_default());
                    continue;
                }
                if !joins(start + shared) {
                    found.push(phrase.as_str());
                }
                end = Bound::Excluded(phrase);
            }
        }
        found
    }

    fn are_quoted_by(&self, text: &str) -> bool {
        !self.quoted_by(text).is_empty()
    }
}

/// What was said in one scope.
#[derive(Default)]
struct InScope {
    texts: Phrases,
    subjects: Phrases,
    values_by_subject: FxHashMap<String, Phrases>,
    values_by_key: FxHashMap<Key, Phrases>,
}

#[derive(Default)]
pub(super) struct Said(FxHashMap<Ref, InScope>);

pub(super) fn text_of(record: StoredRecord) -> Option<String> {
    record.body.text.as_deref().filter(|_| record.kind() != Kind::Draft).map(fold)
}

pub(super) fn value_of(record: StoredRecord) -> Option<String> {
    record.key().map(|key| fold(&key.value.to_string()))
}

/// The entries that may repeat what was said, gathered list by list. Many phrases lead to one list.
#[derive(Default)]
pub(super) struct Suspects {
    pub entries: BTreeSet<Ref>,
    lists: FxHashSet<*const Ref>,
    keys: FxHashSet<(Ref, Key)>,
}

impl Suspects {
    pub fn add(&mut self, list: &[Ref]) {
        if self.lists.insert(list.as_ptr()) {
            self.entries.extend(list);
        }
    }
}

impl Said {
    /// Notes what a record says, and where else that may be said.
    pub fn add(&mut self, space: &Space, record: StoredRecord, suspects: &mut Suspects) {
        let said = self.0.entry(record.head.scope).or_default();
        if let Some(text) = text_of(record) {
            for lookup in [Lookup::SameText(record), Lookup::Argument(&text), Lookup::Quoting(&text)] {
                suspects.add(space.lookup(lookup));
            }
            said.texts.0.insert(text);
        }
        let Some((key, value)) = Key::of(record).zip(value_of(record)) else { return };
        suspects.add(space.lookup(Lookup::Quoting(&value)));
        let drafts = [&value, &key.subject].map(|text| space.lookup(Lookup::Argument(text)));
        suspects.add(drafts.into_iter().min_by_key(|list| list.len()).unwrap_or_default());
        if suspects.keys.insert((record.head.scope, key.clone()))
            && let Some(lists) = space.claims_on(record.scope(), &key)
        {
            suspects.entries.extend(lists.vouched.iter().chain(&lists.unvouched).map(|&(_, at)| at));
        }
        said.subjects.0.insert(key.subject.clone());
        said.values_by_subject.entry(key.subject.clone()).or_default().0.insert(value.clone());
        said.values_by_key.entry(key).or_default().0.insert(value);
    }

    pub fn is_repeated_by(&self, record: StoredRecord) -> bool {
        let Some(said) = self.0.get(&record.head.scope) else { return false };
        let values = Key::of(record).and_then(|key| said.values_by_key.get(&key));
        values.zip(value_of(record)).is_some_and(|(values, value)| values.0.contains(&value))
            || text_of(record).is_some_and(|text| said.texts.0.contains(&text))
    }

    /// Whether a draft's calls or reason give an erased text, an erased value with its subject, or the `named` thing.
    pub fn is_held_by(&self, space: &Space, draft: StoredRecord, named: Option<&str>) -> bool {
        let others = draft.details().scopes.iter().flatten().filter_map(|scope| space.find_name(scope));
        let touched: Vec<&InScope> = others.chain([draft.head.scope]).filter_map(|scope| self.0.get(&scope)).collect();
        if touched.is_empty() && named.is_none() {
            return false;
        }
        let reason = draft.body.text.as_deref().map(fold).unwrap_or_default();
        let words: BTreeSet<String> =
            draft.arguments().iter().map(|text| fold(text)).chain([reason.clone()]).collect_set();
        let holds = |said: &InScope| {
            let mut values = words.iter().filter_map(|subject| said.values_by_subject.get(subject));
            !said.texts.0.is_disjoint(&words)
                || said.texts.are_quoted_by(&reason)
                || values.any(|values| !values.0.is_disjoint(&words))
        };
        named.is_some_and(|name| words.contains(name)) || touched.into_iter().any(holds)
    }

    /// Whether a reason about a surviving record quotes an erased text of its scope, an erased value of its key, or an
    /// erased value with its subject.
    pub fn is_quoted_by(&self, reason: &str, about: StoredRecord) -> bool {
        let Some(said) = self.0.get(&about.head.scope) else { return false };
        let reason = fold(reason);
        let subjects: BTreeSet<&str> = said.subjects.quoted_by(&reason).into_iter().collect_set();
        let of_subjects = subjects.into_iter().filter_map(|subject| said.values_by_subject.get(subject));
        let of_key = Key::of(about).and_then(|key| said.values_by_key.get(&key));
        [&said.texts].into_iter().chain(of_key).chain(of_subjects).any(|phrases| phrases.are_quoted_by(&reason))
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;

    #[test]
    fn phrases_are_found_as_if_each_were_tried_at_every_place() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut text = |length| (0..rng.usize(1..length)).map(|_| rng.choice(['a', 'b', ' ', 'é']).unwrap()).collect();
        for _ in 0..2000 {
            let (phrases, reason): (_, String) = (Phrases((0..6).map(|_| text(4)).collect()), text(12));
            let is_quoted = |phrase: &&str| {
                reason.char_indices().any(|(start, _)| {
                    let (before, rest) = reason.split_at(start);
                    let after = rest.strip_prefix(phrase);
                    !before.ends_with(['a', 'b']) && after.is_some_and(|after| !after.starts_with(['a', 'b']))
                })
            };
            let naive: BTreeSet<&str> = phrases.0.iter().map(String::as_str).filter(is_quoted).collect();
            assert_eq!(phrases.quoted_by(&reason).into_iter().collect::<BTreeSet<_>>(), naive, "{reason:?}");
        }
    }
}
