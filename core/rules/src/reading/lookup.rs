//! How well a record answers what a person typed into a search box.

use stillso_space::space::StoredRecord;
use stillso_text::words::{Cut, each_word};
use stillso_types::names::DEFAULT_SCOPE;
use stillso_types::sorting::Sorting;

/// A text's words without case, accents or signs, with a space on either side of each.
fn spaced(text: &str) -> String {
    let mut all = String::from(" ");
    each_word(text, |word, cut| {
        if cut == Cut::Whole {
            all.extend([word, " "]);
        }
    });
    all
}

pub(super) struct Typed {
    phrase: String,
    /// For text that has no words, such as a lone character or a sign.
    raw: String,
}

impl Typed {
    pub fn new(text: &str) -> Self {
        Self { phrase: spaced(text), raw: text.trim().to_owned() }
    }

    /// The records that match and whose place comes after `cursor`, in order.
    pub fn best_first<'a>(
        &self,
        records: impl Iterator<Item = StoredRecord<'a>>,
        cursor: Option<i64>,
    ) -> std::vec::IntoIter<StoredRecord<'a>> {
        let placed = records.filter_map(|record| Some((self.place(record)?, record)));
        let mut placed: Vec<_> = placed.filter(|&(place, _)| Some(place) > cursor).collect();
        placed.order_by_key(|&(place, _)| place);
        placed.into_iter().map(|(_, record)| record).collect::<Vec<_>>().into_iter()
    }

    /// A record's place in the results: by rank, and then newest first.
    pub fn place(&self, record: StoredRecord) -> Option<i64> {
        Some((i64::from(self.rank(record)?) << 32) + i64::from(u32::MAX - record.at.position()))
    }

    /// The lower, the better. `None` if the record lacks one of the words.
    fn rank(&self, record: StoredRecord) -> Option<u8> {
        let (text, phrase) = (record.text(), self.phrase.as_str());
        if phrase.trim().is_empty() {
            return text.contains(&self.raw).then_some(0);
        }
        let (subject, name) = match record.key() {
            Some(key) => (spaced(&key.subject), spaced(&format!("{} {}", key.subject, key.attribute))),
            None => (String::new(), spaced(&text)),
        };
        // The review page calls the default scope "General".
        let scope = spaced(if record.scope() == DEFAULT_SCOPE { "general" } else { record.scope() });
        let value = record.key().map(|key| spaced(&key.value.to_string())).unwrap_or_default();
        // A row is shown as "Subject: attribute is value".
        let own = if record.key().is_some() { format!("{name}is{value}{}", spaced(&text)) } else { name.clone() };
        let all = format!("{own}{scope}");
        let words = || phrase.split_whitespace();
        let tests: [&dyn Fn() -> bool; 7] = [
            &|| name == phrase,
            &|| subject == phrase,
            &|| scope.ends_with(phrase),
            &|| name.contains(phrase),
            &|| own.contains(phrase),
            &|| words().all(|word| all.contains(&format!(" {word} "))),
            &|| words().all(|word| all.contains(word)),
        ];
        (0..).zip(tests).find(|(_, test)| test()).map(|(rank, _)| rank)
    }
}
