//! The index as it goes into a snapshot. Loading checks it, so that damage cannot break what the rest relies on.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Index;
use super::docs::{Docs, Traits};
use super::terms::{Posting, TermDictionary};

/// The version of what the index holds for a text, and of its bytes. An erasure finds a record's postings by splitting
/// its text again, so an index that was built by other rules would keep some. `tests/layout.rs` fails until this is
/// raised after a change.
pub const INDEX_LAYOUT: u32 = 3;

/// Postings as differences from the one before, which a variable-length encoding keeps short.
struct Gaps<'a>(&'a [Posting]);

impl Serialize for Gaps<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut last = 0;
        serializer.collect_seq(self.0.iter().map(|posting| posting.0 - std::mem::replace(&mut last, posting.0)))
    }
}

impl Serialize for Index {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let traits: Vec<_> = (0..self.len()).map(|doc| self.docs.traits(doc)).collect();
        let terms: Vec<_> = self.terms.in_ram().map(|(term, list)| (term, Gaps(list))).collect();
        (traits, terms).serialize(serializer)
    }
}

type SavedIndex = (Vec<Option<Traits>>, Vec<(Box<str>, Vec<u32>)>);

impl<'de> Deserialize<'de> for Index {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (traits, terms) = SavedIndex::deserialize(deserializer)?;
        let mut docs = Docs::default();
        traits.into_iter().for_each(|traits| docs.push(traits));
        let lists = terms.into_iter().map(|(term, gaps)| Some((term, postings(gaps, &docs)?)));
        let lists = lists.collect::<Option<_>>().ok_or_else(|| D::Error::custom("the search index is damaged"))?;
        Ok(Self { docs, terms: TermDictionary::from_lists(lists), vectors: Default::default() })
    }
}

/// The postings, if they name ascending documents that are not past the last.
fn postings(gaps: Vec<u32>, docs: &Docs) -> Option<Vec<Posting>> {
    let (mut last, mut next_doc, mut sound) = (0u32, 0, true);
    let list = gaps.into_iter().map(|gap| {
        last = last.wrapping_add(gap);
        sound &= Posting(last).doc() >= next_doc && Posting(last).count() > 0;
        next_doc = Posting(last).doc() + 1;
        Posting(last)
    });
    let list = list.collect();
    (sound && next_doc <= docs.len()).then_some(list)
}
