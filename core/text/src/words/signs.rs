//! Signs: the phrases that say how a sentence stands to what was said before.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::each_word;

/// The phrases by their first word.
static PHRASES: LazyLock<FxHashMap<&str, Vec<(&str, Sign)>>> = LazyLock::new(|| {
    let mut by_first_word = FxHashMap::<&str, Vec<_>>::default();
    for (phrase, sign) in phrases() {
        by_first_word.entry(phrase.split(' ').next().unwrap_or(phrase)).or_default().push((phrase, sign));
    }
    by_first_word
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// Something is different: "now", "switched".
    Change,
    /// Something has happened, which may or may not change anything: "new", "bought".
    News,
    /// What follows has stopped: "quit", "no longer".
    Ending,
    Negation,
    Liking,
    Disliking,
    /// It picks one of many: "prefer".
    Choice,
    /// A thing is in one such state at a time: "open", "down".
    State,
    /// It has not happened: "maybe", "thinking of".
    Wish,
    Future,
    /// It stands beside the rest: "also".
    Addition,
    /// Nothing is different: "still".
    Still,
    /// It is long over: "as a child".
    Past,
    /// It will soon be over: "this week".
    Passing,
    /// It surely will: "today", but not "until".
    Brief,
    /// It happened once, and may again: "spent", "last night".
    Occasion,
    /// It holds for life: "born".
    Lasting,
    /// It will not change, though it need not say who someone is: "immutable".
    Unchanging,
    /// A lasting matter is only mentioned: "party", beside "birthday".
    Errand,
    /// The speaker: "I", "my".
    Speaker,
    /// Someone else: "she".
    Other,
    /// "Is", and the verbs that are used like it.
    Copula,
    /// A verb in the past tense that does not end as most do: "took".
    PastTense,
    /// A number after it names a thing, and measures nothing: "ticket".
    Label,
    /// It opens a question that may lack its question mark: "how do".
    Question,
    /// It asks for a number: "how many".
    Quantity,
}

/// The name of each sign in `signs.txt`.
const NAMES: [(&str, Sign); 26] = [
    ("change", Sign::Change),
    ("news", Sign::News),
    ("ending", Sign::Ending),
    ("negation", Sign::Negation),
    ("liking", Sign::Liking),
    ("disliking", Sign::Disliking),
    ("choice", Sign::Choice),
    ("state", Sign::State),
    ("past-tense", Sign::PastTense),
    ("wish", Sign::Wish),
    ("future", Sign::Future),
    ("addition", Sign::Addition),
    ("still", Sign::Still),
    ("past", Sign::Past),
    ("passing", Sign::Passing),
    ("brief", Sign::Brief),
    ("occasion", Sign::Occasion),
    ("lasting", Sign::Lasting),
    ("unchanging", Sign::Unchanging),
    ("errand", Sign::Errand),
    ("speaker", Sign::Speaker),
    ("other", Sign::Other),
    ("copula", Sign::Copula),
    ("label", Sign::Label),
    ("question", Sign::Question),
    ("quantity", Sign::Quantity),
];

/// A set of signs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Signs(u32);

impl Signs {
    pub fn add(&mut self, sign: Sign) {
        self.0 |= 1 << sign as u32;
    }

    pub fn add_all(&mut self, others: Self) {
        self.0 |= others.0;
    }

    pub fn without(self, signs: &[Sign]) -> Self {
        Self(signs.iter().fold(self.0, |bits, &sign| bits & !(1 << sign as u32)))
    }

    pub fn has(self, sign: Sign) -> bool {
        self.0 >> sign as u32 & 1 == 1
    }

    pub fn has_any(self, signs: &[Sign]) -> bool {
        signs.iter().any(|&sign| self.has(sign))
    }
}

/// The sign and the number of words of each phrase that `words` start with.
pub fn phrases_at<'w>(words: impl Iterator<Item = &'w str> + Clone) -> impl Iterator<Item = (Sign, usize)> {
    let candidates = words.clone().next().and_then(|first| PHRASES.get(first));
    candidates.into_iter().flatten().filter_map(move |&(phrase, sign)| {
        let length = phrase.split(' ').count();
        phrase.split(' ').eq(words.clone().take(length)).then_some((sign, length))
    })
}

/// The longest word of each phrase that tells of a change. The index notes them, since it sees one word at a time.
pub(super) fn words_of_change() -> impl Iterator<Item = &'static str> {
    longest_words(&[Sign::Change, Sign::Ending, Sign::Negation, Sign::Disliking])
}

/// Whether a word, in any letter case, may be part of a phrase that says how long something lasts.
pub fn hints_at_lifetime(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| longest_words(&[Sign::Lasting, Sign::Unchanging, Sign::Past, Sign::Brief]).collect());
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return WORDS.contains(word);
    }
    let mut hints = false;
    each_word(word, |folded, _| hints |= WORDS.contains(folded));
    hints
}

fn longest_words(signs: &[Sign]) -> impl Iterator<Item = &'static str> {
    let wanted = phrases().filter(|(_, sign)| signs.contains(sign));
    wanted.filter_map(|(phrase, _)| phrase.split(' ').max_by_key(|word| word.len()))
}

fn phrases() -> impl Iterator<Item = (&'static str, Sign)> {
    let lines = list!("signs").lines().filter_map(|line| {
        let (name, phrases) = line.split_once(": ")?;
        let &(_, sign) = NAMES.iter().find(|(known, _)| *known == name)?;
        Some(phrases.split(", ").map(move |phrase| (phrase, sign)))
    });
    lines.flatten()
}

#[cfg(test)]
mod tests {
    use super::NAMES;

    #[test]
    fn every_line_names_a_sign() {
        for line in list!("signs").lines() {
            assert!(NAMES.iter().any(|(name, _)| line.starts_with(&format!("{name}: "))), "{line}");
        }
    }
}
